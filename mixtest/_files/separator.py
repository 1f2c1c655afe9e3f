"""Finding what separates the cells of a text file."""

import csv
import re
from collections.abc import Iterable, Iterator

from .._base.messages import InputError, Option
from .numerals import UNIT, is_missing, is_word, looks_numeric, readings

#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"


def split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \r\n") for line in lines)
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The first of the separators that sets a number apart in the lines of data."""
    data = [i for i, line in enumerate(lines) if re.search(r"\d", line)]

    def header_above(i: int) -> str:
        words = (line.strip() for line in reversed(lines[:i]) if not is_missing(line))
        return next((line for line in words if not looks_numeric(line)), "")

    for separator in "\t;|, ":
        rows = {i: next(split([lines[i]], separator)) for i in data}
        divided = [i for i, row in rows.items() if len(row) > 1 and any(map(looks_numeric, row))]
        if not any(separator in line.strip() for line in lines):
            continue
        if not divided:  # A table of words has as many cells in each line.
            widths = {len(row) for row in split(lines, separator) if row}
            if separator != " " and len(widths) == 1 and widths != {1}:
                return separator
            continue
        header = header_above(divided[0])
        names = next(split([header], separator), [])
        if separator == "," and _decimal_commas(lines, data, divided, header, decimal):
            continue
        if separator == " " and len(divided) < len(data) and all(readings(lines[i]) for i in data):
            continue  # 1 234 beside 987.
        if separator == " " and len(names) == 1:
            # Under one name, "1 234" is one number, unless each line starts with its own label.
            labels = {rows[i][0] for i in data}
            if len(labels) < len(data) or any(is_word(rows[i][-1]) for i in divided):
                continue
        if 2 * len(divided) > len(data) or (len(names) > 1 and separator != " "):
            return separator
    return NO_SEPARATOR


def _decimal_commas(
    lines: list[str], data: list[int], divided: list[int], header: str, decimal: str | None
) -> bool:
    """Whether the commas in lines such as 12,26 are inside numbers, and not between them."""
    words = [word for i in divided for word in lines[i].split() if "," in word]
    inside = [word for word in words if looks_numeric(word) and word.count(",") == 1]
    inside = [word for word in inside if word[-1] != "," and not re.search(r",\d*\.\d", word)]
    grouped = [word for word in words if re.search(r"\d,\d\d\d", word) and "." in readings(word)]
    names = next(split([header], ","), [])
    if 2 * len({*inside, *grouped}) <= len(set(words)):
        return False
    if len(names) == 1:
        return True
    single = any("," not in lines[i] for i in data if i > divided[0] or readings(lines[i]))
    single = single or any(re.search(r",0\d(?!\d*\.)", word) for word in inside)
    with_unit = len(names) == 2 and ", " in header and (single or re.fullmatch(UNIT, names[1]))
    if names and not with_unit:
        return False
    if decimal:
        return decimal == "," or (single and not names)
    if single and not names:
        return True
    raise InputError(
        "ambiguous-decimal",
        f"In row {divided[0] + 1}, {lines[divided[0]].strip()[:40]!r} may be one number or two. ",
        "Pass ",
        Option("decimal", ","),
        " for one number with a decimal comma, or ",
        Option("decimal", "."),
        " for two columns.",
    )
