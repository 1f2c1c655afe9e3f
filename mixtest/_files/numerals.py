"""What the text of a cell means: a number in some spelling, a missing value or a word."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

MISSING = {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", ".", "-", "?"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
#: A bare "m" or "s" might as well be a label, so it counts only beside one of these.
UNIT = r"[(\[]\D.*[)\]]|[kcmµμn]([mgslL]|mol)(/\w+)?|g/\w+|%|°[CF]|ppm|sec|years|days|units?"
#: A column holds numbers if this share of its filled cells do. Under a half, so that a column with
#: many words in it is not passed over for another.
LEAST_SHARE = 0.2
#: The cells at the top of a file are judged many times over.
CACHED = 4096
#: Minus signs, full-width forms, and the spaces and apostrophes that group digits.
_PLAIN = str.maketrans("−–—－＋．，\u00a0\u202f\u2009’", "----+.,   '")
_CURRENCY = re.compile(r"(?<![\d.,])[$€£¥₹] ?(?=[-\d.,])|(?<=\d) ?[$€£¥₹]$")
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d?\d?([{group}' ])\d\d\d(?:\1\d\d\d)*)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[-+]?\d+)?|[-+]?inf(?:inity)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_TO_FLOAT = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_DECORATED = re.compile(
    r"(?!\d\d?\.\d\d?\.\d)[-+<>≤≥~=( ]*\.?\d[\d.,]*+"  # Digits, but not a date,
    rf"( ?({UNIT}|±.*|[^\w\s]+|[gmsh])| [^\d\s]\S*)?"  # then a unit, signs or one word.
)


@lru_cache(CACHED)
def tidy(cell: str) -> str:
    """A cell without padding, quotes or a currency sign, and with plain signs and digits."""
    cell = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), cell.translate(_PLAIN))
    return _CURRENCY.sub("", cell.strip(" \t\r\n'\"\u200b\ufeff"))


def split_limit(cell: str) -> tuple[str, str]:
    """The sign of a censored value such as ``<0.5``, if there is one, and the rest."""
    text = tidy(cell).replace("<=", "≤").replace(">=", "≥")
    return (text[0], text[1:]) if text.startswith(("<", ">", "≤", "≥")) else ("", text)


def readings(cell: str) -> dict[str, float]:
    """The cell's value, or its limit, under each decimal mark that makes a number of it.

    >>> readings("1,234"), readings("< −1,5"), readings("tall")
    ({'.': 1234.0, ',': 1.234}, {',': -1.5}, {})
    """
    text = split_limit(cell)[1].lstrip()
    return {
        mark: float(text.translate(_TO_FLOAT[mark]))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def is_missing(cell: str) -> bool:
    return tidy(cell).lower() in MISSING


@lru_cache(CACHED)
def looks_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, even one that we refuse, such as 12% or 12 cm."""
    return bool(readings(cell) or _DECORATED.fullmatch(tidy(cell)))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not looks_numeric(cell)


def holds_numbers(cells: Iterable[str]) -> bool:
    numeric = [looks_numeric(cell) for cell in cells if not is_missing(cell)]
    return sum(numeric) >= max(LEAST_SHARE * len(numeric), 1)


def marks_shown(cells: Iterable[str]) -> Iterable[str]:
    """The decimal mark of each cell that is a number under only one."""
    return (next(iter(values)) for values in map(readings, cells) if len(values) == 1)


def column_mark(cells: Sequence[str], in_file: str | None, customary: str) -> str | None:
    """A column's decimal mark: its own, else the file's, else the customary one if all have it."""
    if mark := next(iter(marks_shown(cells)), in_file):
        return mark
    # Beside 987, the mark in 1.234 looks like a separator of thousands.
    return customary if all(customary in cell for cell in cells if readings(cell)) else None
