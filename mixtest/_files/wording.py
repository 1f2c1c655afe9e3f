"""Messages about the data, for someone who gave a file and never saw an array."""

from dataclasses import dataclass

from .._base.messages import DATA, Option, Wording
from .read import Columns


@dataclass(frozen=True)
class FileWording(Wording):
    """Names the data by their column, and an entry by its row."""

    #: None until the file has been read.
    data: Columns | None = None

    def option(self, option: Option) -> str:
        if self.data is not None and option == DATA:
            return f"column {self.data.name!r}"
        return super().option(option)

    def position(self, index: int) -> str:
        return super().position(index) if self.data is None else f"row {self.data.rows[index]}"
