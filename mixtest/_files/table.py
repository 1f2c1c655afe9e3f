"""The cells under a header, and what each means: a number, a missing value or a word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy import pandas as pd

from .._base.checks import Array
from .._base.messages import InputError, Option
from .source import HEAD

#: A dataclass evaluates its annotations, but not an alias, so pandas is not yet imported.
type Cells = pd.DataFrame

MISSING = {"", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", ".", "-", "?"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
#: Minus signs, full-width forms, and the spaces and apostrophes that group digits.
_PLAIN = str.maketrans("−–—－＋．，\u00a0\u202f\u2009’", "----+.,   '")
_CURRENCY = re.compile(r"(?<![\d.,])[$€£¥₹] ?(?=[-\d.,])|(?<=\d) ?[$€£¥₹]$")
#: A number with a decimal point. One with a decimal comma is the same once the marks are swapped.
_NUMBER = re.compile(
    r"(?i)[-+]?(((\d+|[1-9]\d?\d?(?P<group>[,' ])\d{3}((?P=group)\d{3})*)(\.\d*)?|\.\d+)"
    r"(e[-+]?\d+)?|inf(inity)?)"
)
_SWAP = str.maketrans(".,", ",.")
#: Digits that start a date, a time, or a title such as "2024 survey".
_DATE = re.compile(r"\d+([-./])\w+\1\d|\d\d?:\d\d|(19|20)\d\d(-\d\d$| [^\W\d]{4})")


def tidy(cell: str) -> str:
    """A cell without padding, quotes or a currency sign, and with plain signs."""
    text = cell.translate(_PLAIN).strip(" \t\r\n'\"\u200b\ufeff")
    return _CURRENCY.sub("", text).replace("<=", "≤").replace(">=", "≥")


def readings(cell: str) -> dict[str, float]:
    """The cell's value, or its limit, under each decimal mark that makes a number of it.

    >>> readings("1,234"), readings("< −1,5"), readings("tall")
    ({'.': 1234.0, ',': 1.234}, {',': -1.5}, {})
    """
    text = re.sub(r"^[<>≤≥] *", "", tidy(cell))
    texts = {".": text, ",": text.translate(_SWAP)}
    return {m: float(re.sub("[,' ]", "", t)) for m, t in texts.items() if _NUMBER.fullmatch(t)}


def looks_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, even one that we refuse, such as 12% or 12 cm."""
    text = tidy(cell)
    return bool(readings(text) or (re.match(r"[-+<>≤≥~=(. ]*\d", text) and not _DATE.match(text)))


def is_word(cell: str) -> bool:
    return tidy(cell).lower() not in MISSING and not looks_numeric(cell)


def mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that is a number under only one."""
    return next((min(values) for values in map(readings, cells) if len(values) == 1), None)


@dataclass(frozen=True)
class Table:
    #: The rows that are not empty, indexed by their numbers in the file. A cell is a number,
    #: NaN, or text that has yet to be judged.
    body: Cells
    #: "" where the header has no name.
    header: list[str]
    #: The number of rows above the data.
    start: int
    #: The decimal mark that the user gave, that the file shows, and that such files tend to have.
    decimal: str | None
    shown_mark: str | None = None
    customary_mark: str = "."

    @cached_property
    def names(self) -> list[str]:
        return [name or f"V{j + 1}" for j, name in enumerate(self.header)]

    def holds_numbers(self, j: int) -> bool:
        return any(looks_numeric(str(cell)) for cell in self.body[j].dropna().iloc[:HEAD])

    def mark(self, cells: Iterable[str]) -> str | None:
        """The decimal mark of a column, or None if it is in doubt."""
        if mark := self.decimal or mark_shown(cells) or self.shown_mark:
            return mark
        # Beside 987, the mark in 1.234 looks like a separator of thousands.
        in_all = all(self.customary_mark in cell for cell in cells if readings(cell))
        return self.customary_mark if in_all else None

    def column(self, j: int, *, censored: bool = False, strict: bool = True) -> tuple[Array, Array]:
        """Column `j` as numbers, and the sign of each that is censored, as "<" for <0.5.

        Unless `strict`, a cell that is not a number gives NaN.
        """
        cells, signs = self.body[j].to_numpy(), np.zeros(len(self.body), "U1")
        if cells.dtype.kind in "iuf":
            return cells.astype(float, copy=False), signs
        typed = np.array([type(cell) in (int, float) for cell in cells.astype(object)], bool)
        values, places = np.where(typed, cells, np.nan).astype(float), np.flatnonzero(~typed)
        texts = list(map(str, cells[places]))
        mark = self.mark(dict.fromkeys(texts))
        if mark:  # pandas converts the plain spellings.
            plain = texts if mark == "." else [text.translate(_SWAP) for text in texts]
            values[places] = pd.to_numeric(np.array(plain, object), errors="coerce")
        odd = {i: str(cells[i]) for i in places[np.isnan(values[places])]}
        # A separator of thousands is believed only if some cell proves it, as 1,234.5 does.
        proofs = (text for text in odd.values() if (mark or "").translate(_SWAP) in text)
        grouped = bool(self.decimal or mark_shown(proofs))
        for i, text in odd.items():
            if tidy(text).lower() in MISSING:
                continue
            values[i] = readings(text).get(mark or ".", np.nan)
            signs[i] = tidy(text)[0] if tidy(text)[0] in "<>≤≥" else ""
            if strict and (fault := _fault(text, mark, grouped, signs[i] != "" and not censored)):
                where = f"holds {text.strip()[:40]!r} in row {self.body.index[i]}, "
                raise InputError(fault[0], f"Column {self.names[j]!r} {where}", *fault[1:])
        return values, signs


def _fault(text: str, mark: str | None, grouped: bool, censored: bool) -> tuple | None:
    """The code and the end of the message for a cell that cannot be taken as a number."""
    options = readings(text)
    if not options:
        remedy = "Correct it, write NA if it is missing, or leave the row out with "
        return "not-a-number", "which is not a number. ", remedy, Option("skip_rows", ...), "."
    if censored:
        remedy = "The command `mixtest select` takes it so in the column of values; in Python, "
        return "censored", "a censored value. ", remedy, "use Sample.from_intervals."
    if mark and mark not in options:
        remedy = f"though the decimal mark is {mark!r}. Use one mark throughout, or change "
        return "wrong-decimal", remedy, Option("decimal", ...), "."
    if len(set(options.values())) > 1 and not (mark and (mark in text or grouped)):
        doubt = f"which may mean {options['.']:g} or {options[',']:g}. Pass "
        return "ambiguous-decimal", doubt, *either("decimal", ".", ",")
    return None


def either(option: str, first: object, second: object) -> tuple:
    """The end of a message that offers two readings."""
    return Option(option, first), " for the first, or ", Option(option, second), " for the second."
