"""Several columns of a file, to be analysed jointly."""

from typing import Any

lazy import pandas as pd

from .._base.messages import InputError, Option
from .._files.read import find_column, load, numbers
from .._files.sample import Columns


class JointColumns(Columns):
    """The columns with these `names`, as the values of one table."""

    def __init__(self, path: Any, names: list[str], **options: Any) -> None:
        table, self.notes = load(path, {f"column {i}": n for i, n in enumerate(names)}, **options)
        places = [find_column(table, name) for name in names]
        if repeated := [table.names[j] for j in places if places.count(j) > 1]:
            raise InputError("conflict", Option("column", repeated[0]), " is given twice.")
        self.frame = pd.DataFrame({table.names[j]: numbers(table, j)[0] for j in places})
        self.names, self.rows = {"column": list(self.frame)}, table.body.index  # type: ignore[dict-item]

    @property
    def title(self) -> str:
        return f"the table of {', '.join(map(repr, self.frame))}"

    def sample(self, **options: Any) -> Any:
        return self.frame
