"""A table from a text file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.messages import InputError, Option
from .header import UNIT, find_header, head_of
from .source import Settings, check_size
from .table import MISSING, Table, either, is_word, looks_numeric, mark_shown, readings

if TYPE_CHECKING:
    import pandas as pd

#: A longer line is a sample written across the page, or no table at all.
MAX_LINE = 100_000
#: What spreadsheets save, in the order in which a file that fits several is taken.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"
#: The usual spellings of a missing value, which pandas can then read at full speed.
_MISSING = sorted({*MISSING, *map(str.upper, MISSING), "NaN", "None", "\t"})


def from_text(content: bytes, settings: Settings) -> Table:
    data = _without_comments(_decode(content, settings.encoding)).encode()
    top = head_of(([line.strip(" \n")] for line in _lines(io.BytesIO(data))), settings)
    try:
        separator = _separator({n: line for n, (line,) in top.items()}, settings.decimal)
        if separator == NO_SEPARATOR and b'"' in data:
            data = re.sub(rb'(?m)^""$', b"NA", data)  # How pandas writes an empty cell.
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
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _separator(lines: dict[int, str], decimal: str | None) -> str:
    """The first of the separators that sets a number apart in most lines with digits."""
    data = {n: line for n, line in lines.items() if re.search(r"\d", line)}
    for separator in "\t;|, ":
        rows = {n: next(_split([line], separator)) for n, line in data.items()}
        divided = [n for n, row in rows.items() if len(row) > 1 and any(map(readings, row))]
        if not divided:
            if separator != " " and all(separator in line for line in lines.values()):
                return separator
            continue
        above = [line for n, line in lines.items() if n < divided[0] and is_word(line)]
        header = above[-1] if above else ""
        named = len(next(_split([header], separator))) > 1
        if separator == "," and _commas_in_numbers(data, divided, header, decimal):
            continue
        if separator == " " and all(readings(lines[n]) or is_word(rows[n][-1]) for n in divided):
            # "1 234" and "12 cm" are one cell under one name, or beside "987".
            serial = all(rows[n][0] == str(i) for i, n in enumerate(data, 1))
            if (header and not named and not serial) or any(len(row) == 1 for row in rows.values()):
                continue
        if 2 * len(divided) > len(data) or (named and separator != " "):
            return separator
    return NO_SEPARATOR


def _commas_in_numbers(
    data: dict[int, str], divided: list[int], header: str, decimal: str | None
) -> bool:
    """Whether the commas in lines such as 12,26 are inside numbers, and not between them."""
    words = [word for n in divided for word in data[n].split() if "," in word]
    if 2 * sum(bool(readings(word)) and word[-1] != "," for word in words) <= len(words):
        return False
    numbers = [line for n, line in data.items() if n >= divided[0] or readings(line)]
    single = any("," not in line or re.search(r",0\d+$", line) for line in numbers)
    names = next(_split([header], ","))
    with_unit = len(names) == 2 and ", " in header and (single or UNIT.fullmatch(names[1]))
    if (names or single) and not with_unit:  # As in "length, mm".
        return len(names) < 2
    if decimal:
        return decimal == ","
    found = f"In row {divided[0]}, {data[divided[0]][:40]!r} may be one number or two. Pass "
    raise InputError("ambiguous-decimal", found, *either("decimal", ",", "."))


def _table(data: bytes, separator: str, settings: Settings) -> Table:
    rows = head_of(_split(_lines(io.BytesIO(data)), separator), settings)
    header, start = find_header(rows, settings)
    head = [row for n, row in rows.items() if n > start]
    stream = io.BytesIO(data)
    list(islice(_split(_lines(stream), separator), start))  # A row may span several lines.
    above, rest = data[: stream.tell()], memoryview(data)[stream.tell() :]
    if header and _has_row_names(header, head, above.splitlines()[-1][:1] + rest[:1], separator):
        header = ["", *header]
    header = header or [""] * max(map(len, head), default=1)
    width = max(map(len, [header, *head]))
    # A made-up header of the full width keeps pandas from guessing at the shape.
    data = separator.join(map(str, range(width))).encode() + b"\n" + rest
    codes = np.frombuffer(data, np.uint8)
    breaks = codes[:-1] == ord("\n")
    check_size(lines := int(np.count_nonzero(breaks)), width)
    parse = partial(_parse, data, separator, start, settings.skip_rows)

    columns = [[row[j] for row in head if j < len(row)] for j in range(width)]
    marks = set(map(mark_shown, columns)) - {None}
    shown = marks.pop() if len(marks) == 1 else "." if separator == "," and not marks else None
    customary = "," if separator == ";" else "."
    mark = settings.decimal or shown or customary
    words = [j for j in range(width) if any(map(is_word, columns[j]))]
    missing = {j: ["", "\t"] if j in words else _MISSING for j in range(width)}
    body = parse(decimal=mark, na_values=missing, dtype=dict.fromkeys(words, object))
    table = Table(body, header, [], settings.decimal, shown, customary)
    for j in body.select_dtypes(float) if mark.encode() in data else []:
        # Where the top of a column leaves its mark in doubt, all of its text must be judged.
        if table.mark(list(filter(readings, columns[j])) or ["0"]) != mark:
            body[j] = parse(na_values=missing, dtype=object)[j]
    if len(body) < lines:
        _check_quotes(body, separator, settings.keep_rows)

    valued = body.notna().to_numpy().any(axis=1).all()
    no_gaps = valued or not np.isin(codes[1:][breaks], list(b'\n\t ,;|"')).any()
    if no_gaps and width == len(header) and separator != " ":
        return table
    initials = parse(na_filter=False, dtype="S1").to_numpy("S1")
    filled = (initials != b"") & (initials != b"\t")  # NA is not an empty cell.
    used = filled.any(axis=1)
    # In a row with a cell too many or too few, the others may have shifted.
    short = used & ~filled[:, len(header) - 1] & (separator == " ")
    if (uneven := short | filled[:, len(header) :].any(axis=1)).any():
        raise _uneven(body.index[uneven.argmax()])
    gaps = body.index[~used & (used.cumsum() > 0) & (used.cumsum() < used.sum())]
    if width == 1 and len(gaps):  # A spreadsheet saves an empty cell as such a line.
        found = f"Row {gaps[0]} holds no value ({len(gaps):,} such in all) and was skipped."
        table.notes.append(f"{found} Write NA where a value is missing.")
    return replace(table, body=body.iloc[used, : len(header)])


def _parse(
    data: bytes, separator: str, start: int, skip: frozenset[int], **options: Any
) -> "pd.DataFrame":
    """The rows that follow row `start`, indexed by their numbers in the file."""
    import pandas as pd

    skipped = sorted(row - start for row in skip if row > start)
    try:
        body = pd.read_csv(
            io.BytesIO(data),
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


def _has_row_names(header: list[str], head: list[list[str]], starts: bytes, separator: str) -> bool:
    """Whether rows have R's or pandas' unnamed labels. `starts` begin the header and next line."""
    if {len(row) for row in head} != {len(header) + 1} or not any(row[-1] for row in head):
        return False
    quoted = starts == b'""' and len({row[0] for row in head}) == len(head)
    # Between commas, the extra cell may as well come from a decimal comma.
    serial = separator != "," and all(row[0] == str(i) for i, row in enumerate(head, 1))
    return quoted or serial or (separator == " " and starts.startswith(b" "))


def _uneven(row: int) -> InputError:
    found = f"The cells of row {row} do not match the columns. Give each row one cell for each "
    found += "name, and quote any cell that holds the separator, such as a decimal comma. Or pass "
    skip, header = Option("skip_rows", [int(row)]), Option("header_row", ...)
    return InputError("uneven-row", found, skip, ", or name another header with ", header, ".")


def _check_quotes(body: "pd.DataFrame", separator: str, keep: frozenset[int]) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    for (row, _), cell in body.select_dtypes(exclude="number").stack().items():
        text = str(cell)
        wide = "\n" in text and text.count(separator) >= body.shape[1] - 1
        if wide and row not in keep and any(map(looks_numeric, re.split(f"[\n{separator}]", text))):
            found = f"A quoted cell in row {row} spans lines that look like rows of data. "
            remedy = "Remove its quotation marks, or if it is one cell pass "
            raise InputError("stray-quote", found, remedy, Option("keep_rows", [row]), ".")
