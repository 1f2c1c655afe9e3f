"""Reading a column of numbers from a text file or a workbook."""

import io
import os
import re
import warnings
import zipfile
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, InputTypeError, Option
from .layout import ONE_PER_ROW, Table, check_size, from_sheet, from_text, key
from .numerals import is_missing, is_name, is_number, is_word, marks_shown, readings

Source = str | os.PathLike[str] | IO[bytes]

MAX_BYTES = 200_000_000
_TOTAL = re.compile(
    r"\W*(grand |sub-?)?(totals?|sum|summe|gesamt\w*|totale|totaal|suma|somme|итого)\b.{0,30}", re.I
)
_STATISTIC = re.compile(r"(mean|average|avg|median|sd|st(d|andard)\.? ?(dev\w*)?|count)\W*", re.I)


class Columns(NamedTuple):
    """Aligned columns, with the name of the first and the row of the file for each entry."""

    values: Array
    counts: Array | None
    name: str
    rows: Array
    notes: list[str]


def read_sample(
    path: Source,
    column: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
) -> Array:
    """Read one column of numbers from a CSV, TSV, plain text or xlsx file.

    Parameters
    ----------
    path : str, Path or binary file
        The content tells the format, whatever the name.
    column : str, optional
        The column's name, in any case; needed if several columns hold numbers. Without a
        header the columns are called V1, V2 and so on.
    decimal : {".", ","}, optional
        The decimal mark, for a file that leaves it in doubt.
    sheet : str, optional
        The name of a workbook's sheet; needed if several could be meant.
    encoding : str
        The encoding of a text file.

    Returns
    -------
    ndarray
        One float for each row of data, with NaN where the cell is missing. Totals and
        footnotes under the data are left out with a warning.

    Examples
    --------
    >>> import io
    >>> read_sample(io.BytesIO(b"id;Length\\n1;12,26\\n2;NA\\n3;9,5\\n"), "length")
    array([12.26,   nan,  9.5 ])
    """
    columns = read_columns(path, column, decimal=decimal, sheet=sheet, encoding=encoding)
    for note in columns.notes:
        warnings.warn(note, stacklevel=2)
    return columns.values


def read_columns(
    path: Source,
    column: str | None = None,
    counts: str | None = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8-sig",
) -> Columns:
    """As `read_sample`, with an optional column of frequencies beside the values."""
    for name, value in {"column": column, "sheet": sheet, "encoding": encoding}.items():
        if not isinstance(value, str) and (value is not None or name == "encoding"):
            rule = f" must be a name, as a string; got {value!r}."
            raise InputTypeError("type", Option(name), rule)
    if decimal is not None:
        check.choice("decimal", decimal, [".", ","])
    content = _content(path)
    if content.startswith(b"PK\x03\x04"):
        table = _workbook(content, column, sheet)
    elif sheet is not None:
        raise InputError(
            "no-sheets",
            "The file is text and has no sheets. Leave out ",
            Option("sheet", sheet),
            ".",
        )
    else:
        table = from_text(_decode(content, encoding), column or counts, decimal)

    tally = None if counts is None else _named(table, counts)
    j = _only_numeric(table, tally) if column is None else _named(table, column)
    if j == tally:
        raise ValueError(f"{counts!r} cannot hold both the values and their counts.")
    rows, notes = _data_rows(table, j)
    values = _numbers(table, j, rows, decimal)
    if np.isnan(values).all():
        found = f"Column {table.names[j]!r} holds no numbers. "
        raise InputError("no-numbers", found, "Name another with ", Option("column", ...), ".")
    if tally is not None:
        frequencies = _numbers(table, tally, rows, decimal)
        return Columns(values, frequencies, table.names[j], rows, notes)
    _refuse_bare_total(values, rows)
    return Columns(values, None, table.names[j], rows, notes)


def _content(path: Source) -> bytes:
    if isinstance(path, str | os.PathLike):
        file = Path(path).expanduser()
        if file.is_dir():
            raise ValueError(f"{str(path)!r} is a folder. Name a file in it.")
        if not file.exists():
            raise FileNotFoundError(f"There is no file {str(path)!r}. Check its name and folder.")
        _check_bytes(file.stat().st_size)
        with file.open("rb") as stream:
            return _content(stream)
    if not hasattr(path, "read") or isinstance(path, io.TextIOBase):
        raise TypeError(
            f"path must be a file's name or a binary file; got {type(path).__name__}. "
            "Open a file with 'rb', or wrap bytes in io.BytesIO."
        )
    if getattr(path, "seekable", bool)():
        path.seek(0)  # So that an upload can be read again, for another column.
    content = path.read(MAX_BYTES + 1)
    _check_bytes(len(content))
    if content.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF")):
        raise ValueError(
            "The file is an old or protected workbook, an archive or a PDF. Save it as CSV or xlsx."
        )
    return content


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The file, unpacked, is past the limit of {MAX_BYTES / 1e6:g} MB. Save the column "
            "that you need in a file of its own, or its distinct values with their counts."
        )


def _decode(content: bytes, encoding: str) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except LookupError:
        rule = " is unknown. Try 'cp1252' or 'utf-16'."
        raise InputError("unknown-encoding", Option("encoding", encoding), rule) from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            "wrong-encoding",
            f"The file is not {encoding.removesuffix('-sig')} text. Save it as CSV UTF-8, or name "
            "its encoding: ",
            Option("encoding", "cp1252"),
            " for Excel's CSV on Western Windows, ",
            Option("encoding", "utf-16"),
            " for Unicode text.",
        )
    if not text or text.isspace():
        raise ValueError("The file is empty. Give one that holds a column of numbers.")
    return text


def _workbook(content: bytes, column: str | None, sheet: str | None) -> Table:
    tables = {name: from_sheet(cells, column) for name, cells in _sheets(content, sheet).items()}
    useful = {name: table for name, table in tables.items() if table.numeric}
    named = {n: t for n, t in tables.items() if column and key(column) in map(key, t.names)}
    choices = {name: useful[name] for name in named if name in useful} or useful or tables
    if len(choices) > 1:
        found = f"The workbook has the sheets {_listed(choices)}. "
        raise InputError("several-sheets", found, "Name one with ", Option("sheet", ...), ".")
    return next(iter(choices.values()))


def _sheets(content: bytes, sheet: str | None) -> dict[str, Any]:
    import pandas as pd

    def attempt(action: Any, *arguments: Any, **options: Any) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # About styles and extensions, never values.
                return action(*arguments, **options)
        except ImportError:
            raise
        except Exception as error:  # A damaged workbook can fail in any way.
            raise ValueError(
                "The file is not a readable xlsx workbook. Save it again as xlsx or CSV."
            ) from error

    def cells(page: Any) -> Any:
        # Not `book.parse`, which in some versions takes TRUE for 1 in a column that holds both.
        page.reset_dimensions()  # Some programs state them wrongly.
        grid = pd.DataFrame(page.iter_rows(values_only=True), dtype=object)
        return pd.DataFrame(np.where(grid.isna(), "", grid), dtype=object)

    parts = attempt(zipfile.ZipFile, io.BytesIO(content)).infolist()
    _check_bytes(sum(part.file_size for part in parts))
    with attempt(pd.ExcelFile, io.BytesIO(content), engine="openpyxl") as book:
        names = [name for name in book.sheet_names if sheet is None or key(name) == key(sheet)]
        if not names:
            raise InputError(
                "unknown-sheet",
                f"There is no sheet {sheet!r}. Pass ",
                Option("sheet", ...),
                f" one of {_listed(book.sheet_names)}.",
            )
        for name in names:
            check_size(book.book[name].max_row or 0, book.book[name].max_column or 0)
        return {name: attempt(cells, book.book[name]) for name in names}


def _listed(names: Any) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:20]) + (f" and {len(shown) - 20:,} more" if len(shown) > 20 else "")


def _named(table: Table, column: str) -> int:
    found = [j for j, name in enumerate(table.names) if key(name) == key(column)]
    found = [j for j in found if table.names[j] == column] or found
    if not found:
        raise ValueError(f"There is no column {column!r}. The columns are {_listed(table.names)}.")
    if len(found) > 1:
        raise ValueError(f"{len(found)} columns are called {column!r}. Rename all but one.")
    return found[0]


def _only_numeric(table: Table, tally: int | None) -> int:
    found = [j for j in table.numeric if j != tally]
    if found[:1] == [0] and len(table.names) > 1 and table.names[0] in ("", "Unnamed: 0"):
        labels = [row[0] for row in table.head if row and is_number(row[0])]
        found = found[all(map(str.isdigit, labels)) :]  # The index that pandas and R write.
    if len(table.names) == 1 and tally is None and len(table.body):
        return 0
    if not found:
        raise InputError(
            "no-numbers",
            f"No column of numbers was found among {_listed(table.names)}. Name one with ",
            Option("column", ...),
            " to see what stands in the way.",
        )
    if len(found) > 1:
        name_one = "Name one with ", Option("column", ...), "."
        raise InputError(
            "several-columns",
            f"Several columns hold numbers: {_listed(table.names[j] for j in found)}. ",
            *([ONE_PER_ROW] if len(table.body) == 1 else name_one),
        )
    return found[0]


def _data_rows(table: Table, j: int) -> tuple[Array, list[str]]:
    """The rows that are neither empty, nor totals, nor footnotes, and a note on those."""
    body = table.body
    filled = body.notna()
    words = body[[c for c in body if body[c].dtype.kind == "O"]]
    for c in words if len(body.columns) == 1 or not table.text else []:
        filled[c] &= ~words[c].map(lambda cell: str(cell).isspace()).astype(bool)
    rows = body.index[filled.any(axis=1)].to_numpy()

    end, notes = len(rows), list(table.doubts)
    while end > max(len(rows) - 20, 1):
        cells = {
            c: str(body.at[rows[end - 1], c]).strip() for c in body if filled.at[rows[end - 1], c]
        }
        first, label = next(iter(cells.items()))
        apart = rows[end - 1] - rows[end - 2] > 1
        # A label among numbers is out of place; among other labels it may be just one of them.
        odd = is_name(label) and first in table.numeric and first != j
        lone = is_name(label) and len(cells) == 1
        summary = any(
            (_TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell))
            and (body[c] == body.at[rows[end - 1], c]).sum() == 1
            for c, cell in cells.items()
        )
        extreme = odd and key(label) in ("min", "max", "minimum", "maximum", "n")
        prose = ":" in label or len(label.split()) > (2 if apart else 4)
        sentence = lone and prose and (first != j or apart)
        if not (summary or extreme or sentence or (lone and odd)):
            break
        end -= 1
        notes.append(f"Row {rows[end]}, {label[:40]!r}, was left out as a summary or a footnote.")
    rows = rows[:end]

    for c in (c for c in words if c != j):
        labels = words[c].loc[rows].dropna().astype(str)
        if re.search("total|sum|gesamt", "\n".join(labels.unique()).lower()):
            totals = labels[labels.map(lambda cell: bool(_TOTAL.fullmatch(cell)))]
            if 0 < len(totals) <= len(rows) / 3:
                notes.append(
                    f"Row {totals.index[0]} says {totals.iloc[0]!r} but was read as data. "
                    "Delete any totals that stand among the observations."
                )
    return rows, notes


def _numbers(table: Table, j: int, rows: Array, decimal: str | None) -> Array:
    import pandas as pd

    head = [row[j] for row in table.head if j < len(row)]
    column = table.typed(j)
    if column.dtype.kind in "iuf":
        settled = decimal or table.separator == "," or marks_shown(head) == {table.mark}
        if settled or column.dtype.kind != "f":
            return column.loc[rows].to_numpy(float, copy=True)

    # Each distinct text is judged once. A workbook's own numbers need no judging.
    cells = table.cells(j).loc[rows]
    values = np.full(len(rows), np.nan)
    typed = np.zeros(len(rows), bool)
    if not table.text:
        typed = np.array([type(cell) in (int, float) for cell in cells], bool)
        values[typed] = cells[typed]
    codes, distinct = pd.factorize(cells[~typed].astype("string").fillna(""))
    texts, places = list(distinct), rows[~typed]
    found = [readings(text) for text in texts]

    def offender(i: int) -> str:
        row = places[np.argmax(codes == i)]
        return f"Column {table.names[j]!r} holds {texts[i].strip()[:40]!r} in row {row}"

    for i, text in enumerate(texts):
        if not found[i] and is_word(text):
            raise ValueError(
                f"{offender(i)}, which is not a number. Correct it, or write NA if it is missing."
            )
    shown = (next(iter(options)) for options in found if len(options) == 1)
    mark = decimal or next(shown, None) or _customary_mark(table, texts)
    # A separator of thousands is believed only if some cell proves it, as 1,234.5 does.
    group = "," if mark == "." else "."
    grouped = decimal or any(
        group in text and len(options) == 1 for text, options in zip(texts, found, strict=True)
    )
    for i, options in enumerate(found):
        if options and mark and mark not in options:
            change = "Correct it, or change ", Option("decimal", ...), "."
            raise InputError(
                "wrong-decimal",
                f"{offender(i)}, though the decimal mark is {mark!r}. ",
                *(change if decimal else ["Use one mark throughout."]),
            )
        if len(set(options.values())) > 1 and not (mark and (mark in texts[i] or grouped)):
            raise InputError(
                "ambiguous-decimal",
                f"{offender(i)}, which may mean {options['.']:g} or {options[',']:g}. Pass ",
                Option("decimal", "."),
                " for the first, or ",
                Option("decimal", ","),
                " for the second.",
            )
    values[~typed] = np.array([options.get(mark or ".", np.nan) for options in found])[codes]
    return values


def _customary_mark(table: Table, texts: list[str]) -> str | None:
    """The decimal mark of a column like 1.234, which allows both, if the file speaks for one."""
    others = marks_shown(row[j] for row in table.head for j in table.numeric if j < len(row))
    if others and table.text:
        return others.pop() if len(others) == 1 else None
    if table.separator == ",":
        return "."
    # Beside 987, the mark in 1.234 looks like a separator of thousands.
    mark = "," if table.separator == ";" else "."
    return mark if all(mark in text or is_missing(text) for text in texts) else None


def _refuse_bare_total(values: Array, rows: Array) -> None:
    above, last = values[:-1][np.isfinite(values[:-1])], values[-1]
    if np.count_nonzero(above) < 5 or not np.isfinite(last):
        return
    with np.errstate(all="ignore"):
        total, largest = above.sum(), np.abs(above).max()
        if abs(last) > 3 * largest and abs(last - total) <= 1e-6 * abs(last):
            raise ValueError(
                f"The last value, {last:g} in row {rows[-1]}, is the sum of those above it. "
                "Delete it if it is a total, or move it up if it is an observation."
            )
