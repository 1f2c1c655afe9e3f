"""The cells under a header, and their conversion to numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError, Option
from .numerals import column_mark, is_missing, readings, split_limit

if TYPE_CHECKING:
    import pandas as pd

#: About 400 MB as floats.
MAX_CELLS = 50_000_000


@dataclass(frozen=True)
class Settings:
    """What the user has said about a file. `read_sample` describes each."""

    #: The columns asked for, which help to find the header and the sheet.
    wanted: tuple[str, ...] = ()
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    skip_rows: frozenset[int] = frozenset()
    keep_rows: frozenset[int] = frozenset()


class Column(NamedTuple):
    values: Array
    #: The sign of each censored value, as "<" for <0.5, and "" for the others.
    signs: Array


@dataclass(frozen=True)
class Table:
    #: The rows that are not empty, indexed by their numbers in the file. A cell is a number,
    #: NaN, or text that has yet to be judged.
    body: "pd.DataFrame"
    #: "" where the header has no name.
    header: list[str]
    first_row: int
    notes: list[str]
    #: The decimal mark that the user gave, that the file shows, and that such files tend to have.
    decimal: str | None
    shown_mark: str | None = None
    customary_mark: str = "."
    #: In a sheet of one column, an empty row is an empty cell.
    gaps_are_missing: bool = False

    @property
    def names(self) -> list[str]:
        return [name or f"V{j + 1}" for j, name in enumerate(self.header)]

    def column(self, j: int, *, censored: bool = False, strict: bool = True) -> Column:
        """Column `j` as numbers. Unless `strict`, a cell that is not one gives NaN."""
        import pandas as pd

        cells, signs = self.body[j].to_numpy(), np.zeros(len(self.body), "U1")
        if cells.dtype.kind in "iuf":
            return Column(cells.astype(float, copy=False), signs)
        typed = np.array([type(cell) in (int, float) for cell in cells.astype(object)], bool)
        values = np.where(typed, cells, np.nan).astype(float)
        codes, texts = pd.factorize(np.array(list(map(str, cells[~typed])), object))
        mark = self.decimal or column_mark(texts, self.shown_mark, self.customary_mark)

        # pandas converts the plain spellings, and each of the others is judged once.
        plain = texts if mark != "," else [t.replace(".", "_").replace(",", ".") for t in texts]
        found = np.array(pd.to_numeric(plain, errors="coerce"), float) + (0 if mark else np.nan)
        odd = [i for i in np.flatnonzero(np.isnan(found)) if not is_missing(texts[i])]
        options = {i: readings(texts[i]) for i in odd}
        # A separator of thousands is believed only if some cell proves it, as 1,234.5 does.
        grouped = self.decimal or any(
            list(options[i]) == [mark] and {".": ",", ",": "."}[mark or "."] in texts[i]
            for i in odd
        )
        limits = np.zeros(len(texts), "U1")
        for i in sorted(odd, key=lambda i: bool(options[i])):
            limits[i], found[i] = split_limit(texts[i])[0], options[i].get(mark or ".", np.nan)
            if strict and (fault := _fault(texts[i], options[i], mark, bool(grouped), censored)):
                row = self.body.index[~typed][np.argmax(codes == i)]
                where = f"Column {self.names[j]!r} holds {texts[i].strip()[:40]!r} in row {row}, "
                raise InputError(fault[0], where, *fault[1:])
        values[~typed], signs[~typed] = found[codes], limits[codes]
        return Column(values, signs)


def _fault(
    text: str, options: dict[str, float], mark: str | None, grouped: bool, censored: bool
) -> tuple | None:
    """The code and the end of the message for a cell that cannot be taken as a number."""
    if not options:
        remedy = "Correct it, write NA if it is missing, or leave the row out with "
        return "not-a-number", "which is not a number. ", remedy, Option("skip_rows", ...), "."
    if split_limit(text)[0] and not censored:
        remedy = "The command `mixtest select` takes it so in the column of values; in Python, "
        return "censored", "a censored value. ", remedy, "use Sample.from_intervals."
    if mark and mark not in options:
        remedy = f"though the decimal mark is {mark!r}. Use one mark throughout, or change "
        return "wrong-decimal", remedy, Option("decimal", ...), "."
    if len(set(options.values())) > 1 and not (mark and (mark in text or grouped)):
        doubt = f"which may mean {options['.']:g} or {options[',']:g}. Pass "
        point, comma = Option("decimal", "."), Option("decimal", ",")
        return "ambiguous-decimal", doubt, point, " for the first, or ", comma, " for the second."
    return None


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table has {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells. Save the columns that you need in a file of their own."
        )
