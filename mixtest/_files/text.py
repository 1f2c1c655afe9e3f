"""A table from a text file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from charset_normalizer import from_bytes

from .._base.messages import InputError, Option
from .header import UNIT, find_header, head_of
from .source import HEAD, Settings, check_size
from .table import MISSING, Table, either, is_word, looks_numeric, mark_shown, readings

#: A longer line is a sample written across the page, or no table at all.
MAX_LINE = 2_000_000
#: This much of a line shows its separator.
GLANCE = 2_000
#: What spreadsheets save, in the order in which a file that fits several is taken.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"


def from_text(content: bytes, settings: Settings) -> Table:
    data = _without_comments(_decode(content, settings.encoding)).encode()
    top = head_of(([line[:GLANCE].strip(" \n")] for line in _lines(io.BytesIO(data))), settings)
    separator = _separator([line for (line,) in top.values()], settings.decimal)
    rows = head_of(_split(_lines(io.BytesIO(data)), separator), settings)
    header, start = find_header(rows, settings)
    head = [row for n, row in rows.items() if n > start]
    stream = io.BytesIO(data)
    list(islice(_split(_lines(stream), separator), start))  # A row may span several lines.
    rest = stream.read()
    if header and _has_row_names(header, head, rest.startswith(b'"'), separator):
        header = ["", *header]
    if separator == NO_SEPARATOR and b'"' in rest:
        rest = re.sub(rb'(?m)^""$', b"NA", rest)  # How pandas writes an empty cell.
    header = header or [""] * max(map(len, head), default=1)
    width = max(map(len, [header, *head]))
    check_size(lines := int(np.count_nonzero(np.frombuffer(rest, np.uint8) == ord("\n"))), width)
    parse = partial(_parse, rest, separator, width, start, settings.skip_rows)

    columns = dict(enumerate(zip_longest(*head, fillvalue="")))
    marks = set(map(mark_shown, islice(columns.values(), HEAD))) - {None}
    shown = marks.pop() if len(marks) == 1 else "." if separator == "," and not marks else None
    customary = "," if separator == ";" else "."
    mark = settings.decimal or shown or customary
    words = {j: object for j in columns if not any(map(looks_numeric, columns[j]))}
    # pandas can read the file's usual spellings of a missing value at full speed.
    spellings = {cell for row in head for cell in row if cell.lower() in MISSING} | {"NA"}
    missing = {j: ["", "\t", *(() if j in words else spellings)] for j in range(width)}
    body = parse(decimal=mark, na_values=missing, dtype=words)
    table = Table(body, header, start, settings.decimal, shown, customary)
    # Where the top of a column leaves its mark in doubt, all of its text must be judged.
    floats = (
        body.select_dtypes(float)
        if not (settings.decimal or shown) and mark.encode() in rest
        else []
    )
    if doubtful := [j for j in floats if table.mark(columns.get(j, ())) != mark]:
        body[doubtful] = parse(na_values=missing, dtype=object)[doubtful]
    if len(body) < lines + (not rest.endswith(b"\n")):
        _check_quotes(body, separator, settings.keep_rows)

    if width == len(header) and separator != " " and body.notna().to_numpy().any(axis=1).all():
        return table
    initials = parse(na_filter=False, dtype="S1").to_numpy("S1")
    filled = (initials != b"") & (initials != b"\t")  # NA is not an empty cell.
    used = filled.any(axis=1)
    # In a row with a cell too many or too few, the others may have shifted.
    short = used & ~filled[:, len(header) - 1] & (separator == " ")
    if (uneven := short | filled[:, len(header) :].any(axis=1)).any():
        raise _uneven(body.index[uneven.argmax()])
    return replace(table, body=body.iloc[used, : len(header)])


def _decode(content: bytes, encoding: str | None) -> str:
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
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _without_comments(text: str) -> str:
    """Empty the lines that start with "# ", but for one that heads numbers as NumPy's does."""
    if "#" not in text:
        return text
    top = re.match(r"((?:#.*\n|\n)*)# +(?!of )(?=[^\W\d].*\n *[-+.]?\d)", text[:MAX_LINE])
    text = top[1] + text[top.end() :] if top else text
    return re.sub(r"(?m)^#( (?!of ).*)?$", "", text)


def _lines(stream: io.BytesIO) -> Iterator[str]:
    for line in map(bytes.decode, stream):
        if len(line) > MAX_LINE:
            limit = f"A line is past the limit of {MAX_LINE:,} characters."
            raise ValueError(f"{limit} Put each observation in a row of its own.")
        yield line


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            yield [cell.strip() for cell in row]
    except csv.Error:  # A cell is too long.
        raise ValueError("A quotation mark is never closed. Close or remove it.") from None


def _separator(lines: list[str], decimal: str | None) -> str:
    """The first of the separators that sets a number apart in most lines with digits."""
    data = [line for line in lines if re.search(r"\d", line)]
    for separator in "\t;|, ":
        rows = {line: next(_split([line], separator)) for line in lines}
        divided = [line for line in data if rows[line][1:] and any(map(readings, rows[line]))]
        if not divided:
            if separator != " " and all(separator in line for line in lines):
                return separator
            continue
        header = ["", *filter(is_word, lines[: lines.index(divided[0])])][-1]
        names = rows.get(header, [])
        # A comma or a space may stand inside a number, as in 12,26 and 1 234.
        parts = [p for line in divided for p in (line.split() if separator == "," else [line])]
        inside = [bool(readings(p)) and p[-1] != "," for p in parts if separator in p]
        row_names = separator == " " and _is_serial([rows[line][0] for line in divided])
        if separator in ", " and 2 * sum(inside) > len(inside) and not row_names:
            numbers = filter(readings, data)
            alone = any(separator not in x or re.search(r",0\d+$", x) for x in numbers)
            unit = len(names) == 2 and " " in header and (alone or UNIT.fullmatch(names[1]))
            if len(names) == 1 or (alone and not names) or (unit and separator == " "):
                continue
            if separator == "," and (unit or not names):
                if decimal is None:
                    found = f"The line {divided[0][:40]!r} may be one number or two. Pass "
                    raise InputError("ambiguous-decimal", found, *either("decimal", ",", "."))
                if decimal == ",":
                    continue
        if 2 * len(divided) > len(data) or (len(names) > 1 and separator != " "):
            return separator
    return NO_SEPARATOR


def _has_row_names(header: list[str], head: list[list[str]], quoted: bool, separator: str) -> bool:
    """Whether rows start with a label that has no name, as R and pandas write them."""
    if {len(row) for row in head} != {len(header) + 1} or not any(row[-1] for row in head):
        return False
    labels = [row[0] for row in head]
    distinct = len(set(labels)) == len(labels)
    # Between commas, the extra cell may as well come from a decimal comma.
    return (quoted and distinct) or (_is_serial(labels) and separator != ",")


def _is_serial(cells: list[str]) -> bool:
    """Whether cells count from 1 as R does, or from 0 as pandas does."""
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _parse(
    data: bytes, separator: str, width: int, start: int, skip: frozenset[int], **options: Any
) -> pd.DataFrame:
    """The rows that follow row `start`, indexed by their numbers in the file."""
    skipped = sorted(row - start for row in skip if row > start)
    try:
        body = pd.read_csv(
            # A made-up header of the full width keeps pandas from guessing at the shape.
            io.BytesIO(separator.join(map(str, range(width))).encode() + b"\n" + data),
            sep=r"\s+" if separator == " " else separator,
            skiprows=skipped or None,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            low_memory=False,
            **options,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _uneven(start + int(line[1]) - 1) from None
        row = start + int(re.findall(r"\d+", f"1 {error}")[-1])
        problem = f"A quotation mark in row {row} is never closed. Close or remove it."
        raise ValueError(problem) from None
    rows = pd.RangeIndex(start + 1, start + 1 + len(body) + len(skipped))
    body.index = rows.difference(list(skip))[: len(body)] if skipped else rows
    return body.rename(columns=int)


def _uneven(row: int) -> InputError:
    found = f"The cells of row {row} do not match the columns. Give each row one cell for each "
    found += "name, and quote any cell that holds the separator, such as a decimal comma. Or pass "
    skip, header = Option("skip_rows", [int(row)]), Option("header_row", ...)
    return InputError("uneven-row", found, skip, ", or name another header with ", header, ".")


def _check_quotes(body: pd.DataFrame, separator: str, keep: frozenset[int]) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for (row, _), cell in body.select_dtypes(exclude="number").stack().items():
        text = str(cell)
        wide = "\n" in text and text.count(separator) >= body.shape[1] - 1
        if wide and row not in keep and any(map(looks_numeric, re.split(f"[\n{separator}]", text))):
            found = f"A quoted cell in row {row} spans lines that look like rows of data. "
            remedy = "Remove its quotation marks, or if it is one cell pass "
            raise InputError("stray-quote", found, remedy, Option("keep_rows", [row]), ".")
