"""A table from a text file."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.messages import InputError, Option
from .header import Rows, find_header, head_of, numeric_columns
from .numerals import MISSING, column_mark, looks_numeric, marks_shown
from .separator import NO_SEPARATOR, find_separator, split
from .table import Settings, Table, check_size

if TYPE_CHECKING:
    import pandas as pd

#: A longer line is a sample written across the page, or no table at all.
MAX_LINE = 100_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MISSING = sorted({*MISSING, *map(str.upper, MISSING), "NaN", "None", "\t"})


def from_text(content: bytes, settings: Settings) -> Table:
    data = _without_comments(_decode(content, settings.encoding)).encode()
    top = head_of(([line] if line.strip() else [] for line in _lines(data)), settings)
    try:
        separator = find_separator(["".join(row).rstrip("\r\n") for row in top], settings.decimal)
        if (
            separator == NO_SEPARATOR and b'"' in data
        ):  # How pandas tells an empty cell from no row.
            data = re.sub(rb'\n""(?![^\r\n])', b"\nNA", data)
        return _table(data, separator, settings)
    except csv.Error:
        raise ValueError("A quotation mark is never closed. Close or remove it.") from None


def _decode(content: bytes, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    try:
        if encoding is not None:
            text = content.decode(encoding)
        else:  # A table is not prose, so our order counts and not how messy each result looks.
            matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=np.inf)
            text = str(min(matches, key=lambda m: ENCODINGS.index(m.encoding), default="\0"))
    except LookupError:
        rule = " is unknown. Try 'cp1252' or 'utf-16'."
        raise InputError("unknown-encoding", Option("encoding", encoding), rule) from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        found = f"The file is neither a workbook nor {encoding or 'UTF-8, UTF-16 or cp1252'} text."
        remedy = " Save it as CSV or xlsx, or name its encoding with "
        raise InputError("wrong-encoding", found, remedy, Option("encoding", ...), ".")
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    if not text or text.isspace():
        raise ValueError("The file is empty. Give one that holds a column of numbers.")
    return text


def _without_comments(text: str) -> str:
    """Empty the lines that start with "# ", but for one that heads numbers as NumPy's does."""
    if "#" not in text:
        return text
    top = re.match(r"((?:#.*\n|\r?\n)*)# +(?!of )(?=[^\W\d].*\n *[-+.]?\d)", text[:MAX_LINE])
    text = top[1] + text[top.end() :] if top else text
    return re.sub(r"\n#(?: (?!of )[^\r\n]*)?(?![^\r\n])", "\n", "\n" + text)[1:]


def _lines(data: bytes) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    while line := stream.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            limit = f"A line is past the limit of {MAX_LINE:,} characters."
            raise ValueError(f"{limit} Put each observation in a row of its own.")
        yield line


def _table(data: bytes, separator: str, settings: Settings) -> Table:
    rows = head_of(split(_lines(data), separator), settings)
    if separator == " " and settings.header_row is None:
        rows = _without_titles(rows)
    header, start, notes = find_header(rows, settings)
    head = [row for row in rows[start:] if row]
    top = list(islice(_lines(data), start + 1))
    if header and _has_row_names(header, head, top, separator):
        header = ["", *header]
    # In a row with a cell too many or too few, the others may have shifted.
    named = len(header) or max(map(len, head), default=1)
    width = max([named, *map(len, head)])
    lines = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n" if b"\n" in data else "\r"))
    check_size(int(lines), width)

    numeric = numeric_columns(head)
    cells = [[row[j] for row in head if j < len(row)] for j in range(width)]
    marks = set(marks_shown(cell for j in numeric for cell in cells[j]))
    shown = marks.pop() if len(marks) == 1 else "." if separator == "," and not marks else None
    customary = "," if separator == ";" else "."
    mark = settings.decimal or shown or customary

    def parse(**options: Any) -> "pd.DataFrame":
        return _parse(data, separator, start, width, settings.skip_rows, **options)

    words = [j for j in range(width) if j not in numeric and set(cells[j]) - set(_MISSING)]
    missing = {j: ["", "\t"] if j in words else _MISSING for j in range(width)}
    body = parse(decimal=mark, na_values=missing, dtype=dict.fromkeys(words, object))
    for j in set(range(width)) - set(words):
        # Where the top of a column leaves its mark in doubt, all of its text must be seen.
        settled = settings.decimal or (j in numeric and column_mark(cells[j], shown, customary))
        if body[j].dtype.kind == "b" or (body[j].dtype.kind != "i" and settled != mark):
            body[j] = parse(na_values=missing, dtype=object, usecols=[j])[j]

    filled = body.notna().to_numpy()
    if separator == " " or width > named or not filled.any(axis=1).all():
        initials = parse(na_filter=False, dtype="S1").to_numpy("S1")  # NA is not an empty cell.
        filled = filled | ((initials != b"") & (initials != b"\t"))
    uneven = filled[:, named:].any(axis=1) | (
        filled[:, 0] & ~filled[:, named - 1] & (separator == " ")
    )
    if uneven.any():
        raise _uneven(body.index[uneven.argmax()])
    if b'"' in data and start + len(body) < lines:
        _check_quotes(body, separator, settings.keep_rows)
    used = filled.any(axis=1)
    if width == 1 and not used.all():  # A spreadsheet saves an empty cell as such a line.
        gaps = body.index[~used & (used[::-1].cumsum()[::-1] > 0) & (used.cumsum() > 0)]
        if len(gaps):
            notes.append(
                f"Row {gaps[0]} holds no value ({len(gaps):,} such in all) and was skipped. "
                "Write NA where a value is missing."
            )
    body = body.iloc[slice(None) if used.all() else used, :named]
    header = header or [""] * named
    return Table(body, header, start + 1, notes, settings.decimal, shown, customary)


def _parse(
    data: bytes, separator: str, start: int, width: int, skip: frozenset[int], **options: Any
) -> "pd.DataFrame":
    """The rows after the first `start`, indexed by their numbers in the file."""
    import pandas as pd

    above: list[str] = []  # A row may span several lines.
    list(islice(split(_recorded(_lines(data), above), separator), start))
    # A made-up header of the full width keeps pandas from guessing at the shape.
    top = separator.join(map(str, range(width))).encode() + b"\n"
    rest = memoryview(data)[len("".join(above).encode()) :]
    skipped = sorted(row - start for row in skip if row > start)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            body = pd.read_csv(
                io.BytesIO(top + rest),
                sep=r"\s+" if separator == " " else separator,
                header=0,
                names=range(width),
                skiprows=skipped or None,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                **options,
            )
    except pd.errors.ParserError:
        number = start
        for number, row in enumerate(
            islice(split(_lines(data), separator), start, None), start + 1
        ):
            if len(row) > width and number not in skip:
                raise _uneven(number) from None
        problem = f"A quotation mark in row {number} is never closed. Close or remove it."
        raise ValueError(problem) from None
    rows = pd.RangeIndex(start + 1, start + 1 + len(body) + len(skipped))
    body.index = rows.difference(list(skip))[: len(body)] if skipped else rows
    return body


def _recorded(lines: Iterator[str], record: list[str]) -> Iterator[str]:
    for line in lines:
        record.append(line)
        yield line


def _without_titles(rows: Rows) -> Rows:
    """Between spaces a title has a cell for each word. Empty those too long to be a header."""
    widths = sorted(len(row) for row in rows if any(map(looks_numeric, row)))
    width = widths[len(widths) // 2] if widths else 1
    first = next((i for i, row in enumerate(rows) if 0 < len(row) <= width), 0)
    return [[] if not looks_numeric("".join(r[:1])) else r for r in rows[:first]] + rows[first:]


def _has_row_names(header: list[str], head: Rows, top: list[str], separator: str) -> bool:
    """Whether each row starts with a label that has no name, as R and pandas print them."""
    if {len(row) for row in head} != {len(header) + 1} or not any(row[-1] for row in head):
        return False
    quoted = top[-2][0] == top[-1][0] == '"' and len({row[0] for row in head}) == len(head)
    # Between commas, the extra cell may as well come from a decimal comma.
    serial = separator != "," and all(row[0] == str(i) for i, row in enumerate(head, 1))
    return quoted or serial or separator == top[-2][0] == " "


def _uneven(row: int) -> InputError:
    return InputError(
        "uneven-row",
        f"The cells of row {row} do not match the columns. Give each column a name and each row "
        "one cell for it, and quote any cell that holds the separator, such as a decimal comma. "
        "Or leave the row out with ",
        Option("skip_rows", [int(row)]),
        ".",
    )


def _check_quotes(body: "pd.DataFrame", separator: str, keep: frozenset[int]) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for j in body.select_dtypes(exclude="number"):
        for row, cell in body[j].items():
            text = str(cell)
            rows_within = "\n" in text and text.count(separator) >= body.shape[1] - 1
            parts = re.split(f"[\n{separator}]", text) if rows_within and row not in keep else []
            if any(map(looks_numeric, parts)):
                found = f"A quoted cell in row {row} spans lines that look like rows of data. "
                remedy = "Remove its quotation marks, or if it is one cell pass "
                raise InputError("stray-quote", found, remedy, Option("keep_rows", [row]), ".")
