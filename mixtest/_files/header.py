"""Finding the header and the first row of data, under any titles."""

import re
from collections.abc import Iterable
from itertools import islice

from .._base.messages import InputError, Option
from .source import Settings, key, listed
from .table import either, is_word, looks_numeric

#: The cells of the rows that are not empty, by the rows' numbers.
Rows = dict[int, list[str]]

#: The layout is judged from this many filled rows at the top, which is ample for titles.
HEAD = 200
UNIT = re.compile(r"[(\[]\D.*[)\]]|[kcmµμn]?([mgslL]|mol)(/\w+)?|%|°[CF]|ppm|sec|min|h|days|years")
_YEAR = re.compile(r"(19|20)\d\d")


def head_of(rows: Iterable[list[str]], settings: Settings) -> Rows:
    """The top rows, without those that the user has left out."""
    top = settings.header_row or 0
    filled = ((n, row) for n, row in enumerate(rows, 1) if n >= top and any(row))
    return dict(islice(((n, row) for n, row in filled if n not in settings.skip_rows), HEAD))


def find_header(rows: Rows, settings: Settings) -> tuple[list[str], int]:
    """The header (empty if there is none), and the number of rows above the data."""
    n = settings.header_row
    if n is None:
        rows = _without_title(rows, settings.wanted)
        n = _search(rows, settings.wanted)
    if not n:
        return [], min(rows, default=1) - 1
    if n not in rows:
        raise InputError("no-header", f"Row {n} is empty. Change ", Option("header_row"), ".")
    below = [m for m in rows if m > n]
    if len(below) > 1 and below[0] not in settings.keep_rows:
        row, data = rows[below[0]], rows[below[1]]
        units = all(UNIT.fullmatch(cell) for cell in row if cell) or set(row) == {"", "-"}
        if units and any(unit and not is_word(x) for unit, x in zip(row, data, strict=False)):
            return rows[n], below[0]
    return rows[n], n


def _without_title(rows: Rows, wanted: tuple[str, ...]) -> Rows:
    """Leave out a first row that is one cell of words, set apart above a wider table."""
    if len(rows) < 2:
        return rows
    (n, (first, *others)), (m, below) = islice(rows.items(), 2)
    alone = is_word(first) and not any(others) and key(first) not in map(key, wanted)
    return dict(islice(rows.items(), 1, None)) if alone and m > n + 1 and any(below[1:]) else rows


def _search(rows: Rows, wanted: tuple[str, ...]) -> int:
    """The fullest row above the numbers, from the first that names a wanted column; or 0."""
    named = [n for n, row in rows.items() if set(map(key, wanted)) & set(map(key, row))]
    data = [n for n in rows if n > min(named, default=0) and any(map(looks_numeric, rows[n]))]
    if not data:
        return min(named or rows, default=0)
    if named:
        return max((n for n in named if n < data[0]), key=lambda n: sum(map(bool, rows[n])))
    found, size, width = 0, 0, max(len(rows[n]) for n in data)
    for n in (n for n in rows if n < data[0]):
        words = sum(map(is_word, rows[n]))
        words = words if words <= width else 1  # Between spaces, a title has a cell for each word.
        if words > size or (words == size > 0 and n - 1 not in rows):
            found, size = n, words

    header, first = rows.get(found, []), rows[data[0]]
    over = [name for name, cell in zip(header, first, strict=False) if looks_numeric(cell)]
    if over and not any(map(is_word, over)):
        raise _ambiguous(rows, found, 0)
    may_be_title = size == 1 and (found + 1 < data[0] or " " in "".join(header))
    # To ask for V2 is to say that there is no header.
    if (may_be_title or not (found or wanted)) and _may_be_names([rows[n] for n in data]):
        raise _ambiguous(rows, data[0], found)
    return found


def _may_be_names(data: list[list[str]]) -> bool:
    """Whether the first row has a year above other numbers, or pandas' 0, 1, 2 above decimals."""
    counting = [cell for cell in data[0] if cell] == [*map(str, range(sum(map(bool, data[0]))))]
    for first, *others in zip(*data, strict=False):
        below = list(filter(looks_numeric, others))
        if _YEAR.fullmatch(first) and not all(map(_YEAR.fullmatch, below)):
            return True
        if counting and not (first and all(map(str.isdigit, below))):
            return True
    return False


def _ambiguous(rows: Rows, n: int, other: int) -> InputError:
    found = f"Row {n} ({listed(rows[n])}) may be the header or data. Pass "
    title = " If it is a title, pass ", Option("skip_rows", [n]), "."
    return InputError("ambiguous-header", found, *either("header_row", n, other), *title)
