"""Finding the header and the first row of data, under any titles."""

import re
from collections.abc import Iterable
from itertools import islice, zip_longest

from .._base.messages import InputError, Option
from .numerals import UNIT, holds_numbers, is_missing, is_word, looks_numeric
from .table import Settings

Rows = list[list[str]]

#: The layout is judged from the top: this many filled rows, or fewer if they hold `HEAD_CELLS`,
#: within the first `HEAD_REACH`. That is ample for titles, and costs a few milliseconds.
HEAD, HEAD_CELLS, HEAD_REACH = 200, 200_000, 100_000
#: The most letters in a unit that is not listed, such as "min" or "Pa".
SHORT_UNIT = 3
_YEAR = re.compile(r"(19|20)\d\d")


def key(name: str) -> str:
    return " ".join(name.strip("#'\"\ufeff \t").casefold().split())


def head_of(rows: Iterable[list[str]], settings: Settings) -> Rows:
    """The top rows, with those emptied that the user has left out."""
    head, filled, cells = [], 0, 0
    for number, row in enumerate(islice(rows, HEAD_REACH), 1):
        used = any(row) and number >= (settings.header_row or 0)
        head.append(row if used and number not in settings.skip_rows else [])
        filled, cells = filled + bool(head[-1]), cells + len(head[-1])
        if filled == HEAD or cells > HEAD_CELLS:
            break
    return head


def numeric_columns(rows: Rows) -> list[int]:
    data = [row for row in rows if any(map(looks_numeric, row))]
    return [j for j, cells in enumerate(zip_longest(*data, fillvalue="")) if holds_numbers(cells)]


def find_header(rows: Rows, settings: Settings) -> tuple[list[str], int, list[str]]:
    """The header (empty if there is none), the number of rows above the data, and any notes."""
    given = settings.header_row
    notes: list[str] = []
    if given and not any(rows[given - 1 : given]):
        raise InputError("no-header", f"Row {given} is empty. Change ", Option("header_row"), ".")
    if given is None:
        given, notes = _search(rows, {key(name) for name in settings.wanted})
    width = max((len(row) for row in rows if any(map(looks_numeric, row))), default=1)
    numeric = numeric_columns(rows)

    def above_data(i: int) -> bool:
        if not rows[i] or i + 1 in settings.keep_rows:
            return False
        if given:
            return _is_units(rows[i], numeric)
        alone = not any(rows[i][1:]) and rows[i + 1 : i + 2] == [[]]
        return is_word(rows[i][0]) and (len(rows[i]) < width or (alone and width > 1))

    start = i = given
    while i < len(rows) and (not rows[i] or above_data(i)):
        start, i = i + 1 if rows[i] or not given else start, i + 1
    return rows[given - 1] if given else [], start, notes


def _is_units(row: list[str], numeric: list[int]) -> bool:
    """Whether a row has units over numbers, and else only letters such as the s for seconds."""
    others = [cell for cell in row if cell and not re.fullmatch(UNIT, cell)]
    dashes = len(row) > 1 and set(row) == {"", "-"}
    short = all(len(cell) <= SHORT_UNIT and not looks_numeric(cell) for cell in others)
    return dashes or (short and any(re.fullmatch(UNIT, row[j]) for j in numeric if j < len(row)))


def _search(rows: Rows, wanted: set[str]) -> tuple[int, list[str]]:
    """The number of the header's row, or 0: the last full row of names above the numbers."""
    numeric, width = numeric_columns(rows), max(map(len, rows), default=0)
    found = before = rival = size = 0
    # A rival is a row above the header that may be the true header, or data.
    numbers: list[int] = []  # The rows with a number since the header so far.
    named = False
    for number, row in enumerate(rows, 1):
        filled = [cell for cell in row if cell]
        has_number = any(map(looks_numeric, filled))
        asked = bool(wanted & set(map(key, filled)))
        by_pandas = width > 1 and row == ["", *map(str, range(width - 1))]
        if (asked and not (named and (numbers or len(filled) <= size))) or by_pandas:
            found, rival, size, numbers, named = number, 0, len(filled), [], True
        elif has_number:
            numbers.append(number)
            # Only a line such as "Year,2024", or one set apart, can still stand above the header.
            wide = len(filled) > 2 and any(rows[number : number + 1])
            if named or not is_word(filled[0]) or (wide and not wanted):
                break
        elif _names(row, numeric, width) and not (named or (found and _is_units(row, numeric))):
            set_apart = not rows[number - 2] and not (found and row == rows[found - 1])
            if len(filled) > size or (len(filled) == size and (set_apart or not numbers)):
                rival = (numbers[-1] if numbers else found) if not set_apart else 0
                before, found, size, numbers = found, number, len(filled), []
            if not numeric:
                break
    if named:
        return found, []
    if numbers and size <= 1:
        _check_first_row(rows, numbers[0], numeric, wanted, found)
    if rival and sum(map(bool, rows[rival - 1])) >= size and not wanted:
        if size > 1 or " " not in "".join(rows[rival - 1]):
            raise _ambiguous(rows, found, before)
        return found, [f"Row {found} was taken for the header, and row {rival} for a title."]
    return found, []


def _names(row: list[str], numeric: list[int], width: int) -> bool:
    """Whether a row of words can be a header: it names a column of numbers, and is no title."""
    if sum(map(bool, row)) == 1 and row[0] and width > len(row) + 1:
        return False
    over = [row[j] for j in numeric if j < len(row)] if numeric else row
    return any(map(is_word, over)) or (len(row) == width - 1 and any(map(is_word, row)))


def _check_first_row(rows: Rows, number: int, numeric: list[int], wanted: set, title: int) -> None:
    """Refuse a first row of numbers that could be names: years, or pandas' 0, 1, 2 and so on."""
    first, rest = rows[number - 1], rows[number:]
    if any(re.fullmatch(r"v\d+", name) for name in wanted) or (title and wanted):
        return
    for j in (j for j in numeric if j < len(first)):
        below = [row[j] for row in rest if j < len(row) and not is_missing(row[j])]
        year = _YEAR.fullmatch(first[j]) and not all(map(_YEAR.fullmatch, below))
        counted = first == [*map(str, range(len(first)))] and not any(map(str.isdigit, below))
        lone_name = (
            0 < title == number - 1 and len(first) == 1 and " " not in "".join(rows[title - 1])
        )
        if below and not lone_name and (year or counted or is_word(first[j])):
            raise _ambiguous(rows, number, title)


def _ambiguous(rows: Rows, number: int, other: int) -> InputError:
    shown = ", ".join(repr(cell[:40]) for cell in rows[number - 1][:5])
    return InputError(
        "ambiguous-header",
        f"Row {number} ({shown}) may be the header or data. Pass ",
        Option("header_row", number),
        " for the first, or ",
        Option("header_row", other),
        " for the second.",
    )
