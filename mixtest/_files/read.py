"""Reading a table, or one column of numbers, from a text file or a workbook."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, InputTypeError, Option
from .source import MAX_BYTES, Settings, content_of, key, listed
from .summaries import observations
from .table import Table
from .text import from_text
from .workbook import OLE, ZIP, from_workbook


def read_sample(
    path: str | os.PathLike[str] | IO[bytes],
    column: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    skip_rows: Iterable[int] = (),
    keep_rows: Iterable[int] = (),
) -> NDArray[np.float64]:
    """Read one column of numbers from a text file or a workbook.

    Parameters
    ----------
    path : str, Path or binary file
        CSV, TSV or plain text, which may be gzipped, or xlsx, xls or ods. The content tells the
        format, whatever the name.
    column : str, optional
        The column's name, in any case; needed if several columns hold numbers. Columns without
        a name are called V1, V2 and so on.
    decimal : {".", ","}, optional
        The decimal mark, for a file that leaves it in doubt.
    sheet : str, optional
        The name of a workbook's sheet; needed if several could be meant.
    encoding : str, optional
        The encoding of a text file, if it is not UTF-8, UTF-16 or cp1252.
    header_row : int, optional
        The row that holds the names, or 0 if none does. Rows are counted from 1 at the top of the
        file, as a spreadsheet shows them.
    skip_rows : list of int
        The numbers of rows to leave out.
    keep_rows : list of int
        The numbers of rows that are observations, though they look like summaries or footnotes.

    Returns
    -------
    ndarray
        One float for each row of data, with NaN where the cell is missing. Summaries and
        footnotes are left out with a warning.

    Examples
    --------
    >>> import io
    >>> read_sample(io.BytesIO(b"id;Length\\n1;12,26\\n2;NA\\n3;9,5\\n"), "length")
    array([12.26,   nan,  9.5 ])
    """
    options = {"decimal": decimal, "sheet": sheet, "encoding": encoding, "header_row": header_row}
    table, notes = load(
        path, {"column": column}, skip_rows=skip_rows, keep_rows=keep_rows, **options
    )
    values = numbers(table, find_column(table, column))[0].copy()
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return values


def read_table(
    path: str | os.PathLike[str] | IO[bytes],
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    skip_rows: Iterable[int] = (),
    keep_rows: Iterable[int] = (),
) -> pd.DataFrame:
    """Read all the columns of a text file or a workbook.

    Parameters
    ----------
    path, decimal, sheet, encoding, header_row, skip_rows, keep_rows
        As for `read_sample`.

    Returns
    -------
    DataFrame
        The rows that `read_sample` reads. A column that it accepts holds the same numbers, and
        any other keeps its words, dates or censored values.

    Examples
    --------
    >>> import io
    >>> read_table(io.BytesIO(b"Survey\\n\\nsite;length\\nbay;12,26\\nreef;9,5\\n"))
       site  length
    0   bay   12.26
    1  reef    9.50
    """
    options = {"decimal": decimal, "sheet": sheet, "encoding": encoding, "header_row": header_row}
    table, notes = load(path, {}, skip_rows=skip_rows, keep_rows=keep_rows, **options)
    columns = {
        j: cells.array for j, cells in table.body.items() if table.header[j] or cells.count()
    }
    for j in columns.keys() & table.body.select_dtypes(exclude="number"):
        try:
            columns[j] = table.column(j)[0] if table.holds_numbers(j) else columns[j]
        except InputError as error:
            if error.code == "ambiguous-decimal":  # Left as text, 1.234 would pass for a number.
                notes.append(error.message)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return pd.DataFrame(columns).set_axis([table.names[j] for j in columns], axis=1).infer_objects()


def load(path: Any, columns: dict[str, str | None], **options: Any) -> tuple[Table, list[str]]:
    """The observations in a file, and warnings. `columns` holds each option's name for a column."""
    texts = columns | {name: options.get(name) for name in ("sheet", "encoding")}
    for name, value in texts.items():
        if not isinstance(value, str | None):
            rule = f" must be a name, as a string; got {value!r}."
            raise InputTypeError("type", Option(name), rule)
    if options.get("decimal") is not None:
        check.choice("decimal", options["decimal"], [".", ","])
    if options.get("header_row") is not None:
        check.integer("header_row", options["header_row"], 0, MAX_BYTES)
    for name in "skip_rows", "keep_rows":
        if not isinstance(rows := options.get(name, ()), Iterable):
            rule = f" must be a list of the rows' numbers, such as [2, 62]; got {rows!r}."
            raise InputTypeError("type", Option(name), rule)
        options[name] = frozenset(check.integer(name, row, 1, MAX_BYTES) for row in rows)
    settings = Settings(tuple(filter(None, columns.values())), **options)

    content = content_of(path)
    is_workbook = content.startswith((ZIP, OLE))
    if settings.sheet is not None and not is_workbook:
        found = "The file is text and has no sheets. Leave out "
        raise InputError("no-sheets", found, Option("sheet", settings.sheet), ".")
    table = from_workbook(content, settings) if is_workbook else from_text(content, settings)
    with np.errstate(all="ignore"):
        kept = observations(table, settings.keep_rows)
    body, left_out, notes = table.body, table.body.index[~kept].tolist(), []
    if left_out:
        body, rows = body[kept], f"Row{'s' * (len(left_out) > 1)} {', '.join(map(str, left_out))}"
        notes.append(f"{rows}: left out as a summary or a footnote.")
    one_column = (sum(map(bool, table.header)) or np.count_nonzero(body.count())) == 1
    if one_column and len(body) and body.index[-1] > table.start + len(body):
        filled = table.body.index.union(list(settings.skip_rows))
        gaps = np.setdiff1d(np.arange(table.start, body.index[-1]) + 1, filled, assume_unique=True)
        if is_workbook:  # An empty row is an empty cell.
            body = body.reindex(body.index.union(gaps))
        elif len(gaps):
            found = f"Row {gaps[0]} holds no value ({len(gaps):,} such in all) and was skipped."
            notes.append(f"{found} Write NA where a value is missing.")
    return replace(table, body=body), notes


def numbers(table: Table, j: int, *, censored: bool = False) -> tuple[Array, Array]:
    column = table.column(j, censored=censored)
    if np.isnan(column[0]).all():
        found = f"Column {table.names[j]!r} holds no numbers. Name another with "
        raise InputError("no-numbers", found, Option("column", ...), ".")
    return column


def find_column(table: Table, name: str | None, taken: Iterable[int] = ()) -> int:
    """The column of that name, or else the only one with numbers that is not `taken`."""
    names = table.names
    if name is not None:
        found = [j for j, other in enumerate(names) if key(other) == key(name)]
        found = [j for j in found if names[j] == name] or found
        if not found:
            problem = f"There is no column {name!r}. The columns are {listed(names)}."
            remedy = " If those are not the names, pass ", Option("header_row", ...), "."
            raise InputError("unknown-column", problem, *remedy)
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are called {name!r}. Rename all but one.")
        return found[0]

    free = [j for j in range(len(names)) if j not in taken]
    found = [j for j in free if table.holds_numbers(j) or (len(names) == 1 and len(table.body))]
    # An index as pandas and R write it, or notes at the side, are no rivals to a named column.
    found = [j for j in found if table.header[j] not in ("", "Unnamed: 0")] or found
    remedy = ". Name one with ", Option("column", ...), "."
    if len(found) > 1:
        problem = f"Several columns hold numbers: {listed(names[j] for j in found)}"
        hint = " Each observation needs a row of its own." * (len(table.body) == 1)
        raise InputError("several-columns", problem, *remedy, hint)
    if not found or (len(free) > 1 and _counts_rows(table, found[0])):
        problem = f"No column of measurements was found among {listed(names[j] for j in free)}"
        raise InputError("no-numbers", problem, *remedy)
    return found[0]


def _counts_rows(table: Table, j: int) -> bool:
    """Whether a column is called an identifier, or comes first and rises by 1."""
    serial = j == 0 and set(np.diff(table.column(j, strict=False)[0])) == {1}
    return serial or key(table.names[j].replace("_", " ")).split()[-1:] == ["id"]
