"""Finding the table in a file: its separator, its header and its columns of numbers."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile, zip_longest
from typing import TYPE_CHECKING, Any

from .._base.messages import InputError, Option
from .numerals import MISSING, is_name, is_number, is_word, marks_shown, readings

if TYPE_CHECKING:
    import pandas as pd

Rows = list[list[str]]

MAX_CELLS = 50_000_000
MAX_LINE = 100_000
#: The layout is judged from this many rows at the top, not counting empty ones.
HEAD = 200
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"
_UNIT = re.compile(r"|[(\[]\D.*[)\]]|[kcmµμn](m|g|s|l|L)(/\w+)?|%|°[CF]|sec|years|days|units?")
ONE_PER_ROW = "Put each observation in a row of its own."


@dataclass(frozen=True)
class Table:
    """The rows under the header, labelled with their numbers in the file."""

    #: Typed by pandas where it could, with NaN in the empty cells only.
    body: "pd.DataFrame"
    #: The first rows of `body` as text.
    head: Rows
    names: list[str]
    numeric: list[int]
    #: The decimal mark with which `body` was read.
    mark: str
    doubts: list[str]
    #: A workbook has neither of these.
    text: str = ""
    separator: str = ""

    def cells(self, j: int) -> "pd.Series":
        """A column as it was written."""
        if not self.text or self.body[j].dtype.kind == "O":
            return self.body[j]
        return self._again(j, dtype=str)

    def typed(self, j: int) -> "pd.Series":
        """A column as numbers, if only the usual signs of a missing value stood in the way."""
        if not self.text or self.body[j].dtype.kind != "O":
            return self.body[j]
        missing = [*MISSING, *map(str.upper, MISSING), "NaN"]
        return self._again(j, decimal=self.mark, na_values=missing)

    def _again(self, j: int, **options: Any) -> "pd.Series":
        skip = self.body.index.start - 1
        return _parse(self.text, self.separator, skip, len(self.names), **options)[j]


def key(name: str) -> str:
    return " ".join(name.strip("#'\"\ufeff \t").casefold().split())


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table has {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells. Save the column that you need in a file of its own."
        )


def from_sheet(sheet: "pd.DataFrame", column: str | None) -> Table:
    sheet = sheet.where(sheet != "").set_axis(range(1, len(sheet) + 1))
    rows = _head([str(c).strip() if c == c else "" for c in row] for row in sheet.to_numpy())
    names, start, numeric, doubts = _describe(rows, _find_header(rows, column), column)
    return Table(sheet.iloc[start:], rows[start:], names, numeric, ".", doubts)


def from_text(text: str, column: str | None, decimal: str | None) -> Table:
    text = _without_comments(text)
    separator = _find_separator(text, decimal)
    rows = _head(_split(_lines(text), separator))
    header = _find_header(rows, column, spaced=separator == " ")
    if header is not None and _has_row_names(text, separator, rows, header):
        rows[header].insert(0, "")
    names, start, numeric, doubts = _describe(rows, header, column, spaced=separator == " ")
    shown = marks_shown(row[j] for row in rows[start:] for j in numeric if j < len(row))
    mark = decimal or (shown.pop() if len(shown) == 1 else "," if separator == ";" else ".")
    lines = text.count("\n")
    check_size(lines, len(names))
    body = _parse(text, separator, start, len(names), decimal=mark)

    # In a row with a cell too many or too few, the others may have shifted.
    filled = body.notna().to_numpy()
    uneven = filled[:, len(names if header is None else rows[header]) :].any(axis=1)
    if separator == " ":
        uneven |= filled[:, 0] & ~filled[:, -1]
    if uneven.any():
        raise _uneven(body.index[uneven.argmax()])
    if '"' in text and start + len(body) < lines:
        doubts += _swallowed(body, separator)
    return Table(body, rows[start:], names, numeric, mark, doubts, text, separator)


def _parse(text: str, separator: str, skip: int, width: int, **options: Any) -> "pd.DataFrame":
    import pandas as pd

    # A made-up first row of the full width keeps pandas from guessing at the shape.
    top = separator.join(map(str, range(width))) + "\n"
    text = text[_offset(text, separator, skip) :]
    if len(next(_split(_lines(text), separator), [])) > width:
        raise _uneven(skip + 1)
    try:
        body = pd.read_csv(
            io.BytesIO((top + text).encode()),
            sep=r"\s+" if separator == " " else separator,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            low_memory=False,
            **({"na_values": [""]} | options),
        )
    except pd.errors.ParserError as error:
        place = re.search(r"(line|row) (\d+)", str(error))
        if place and place[1] == "line":
            raise _uneven(skip + int(place[2]) - 1) from None
        raise ValueError(
            f"A quotation mark{f' in row {skip + int(place[2])}' if place else ''} is never "
            "closed. Close or remove it."
        ) from None
    body.index, body.columns = range(skip + 1, skip + 1 + len(body)), range(width)
    return body


def _offset(text: str, separator: str, rows: int) -> int:
    """Where the text goes on after so many rows, some of which may span several lines."""
    lengths: list[int] = []

    def counted() -> Iterator[str]:
        for line in _lines(text):
            lengths.append(len(line))
            yield line

    list(islice(_split(counted(), separator), rows))
    return sum(lengths)


def _uneven(row: int) -> ValueError:
    return ValueError(
        f"The cells of row {row} do not match the columns. Give each column a name and each row "
        "one cell for it, write NA for a missing value, and quote any cell that holds the "
        "separator, such as a decimal comma."
    )


def _swallowed(body: "pd.DataFrame", separator: str) -> list[str]:
    """Two stray quotation marks make one cell of all the rows between them."""
    for j in body.columns[body.dtypes.map(lambda dtype: dtype.kind == "O")]:
        for row, cell in body[j].items():
            if "\n" in str(cell) and cell.count(separator) >= max(body.shape[1] - 1, 1):
                return [f"A quoted cell in row {row} spans lines that look like rows of data."]
    return []


def _lines(text: str) -> Iterator[str]:
    for line in re.finditer(r".*\n|.+", text):
        if line.end() - line.start() > MAX_LINE:
            raise ValueError(f"A line is past the limit of {MAX_LINE:,} characters. {ONE_PER_ROW}")
        yield line[0]


def _split(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") for line in lines)
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            yield [cell.strip() for cell in row]
    except csv.Error:
        raise ValueError("A quotation mark is never closed. Close or remove it.") from None


def _head(rows: Iterator[list[str]]) -> Rows:
    head, filled, cells = [], 0, 0
    for row in islice(rows, 500 * HEAD):
        head.append(row)
        filled, cells = filled + any(row), cells + len(row) * any(row)
        if filled == HEAD or (filled > 20 and cells > 100 * HEAD):
            break
    return head


def _without_comments(text: str) -> str:
    """Empty the lines that start with "# ", but for one that heads numbers as NumPy's does."""
    if "#" not in text:
        return text
    top = re.match(r"(?:#.*\n|\n)*(# +[^\W\d].*\n)(?= *[-+.]?\d)", text[:MAX_LINE])
    if top:
        kept = "\n" * text.count("\n", 0, top.start(1)) + top[1][2:]
        return kept + re.sub(r"(?m)^#( .*)?$", "", text[top.end() :])
    return re.sub(r"(?m)^#( (?!of ).*)?$", "", text)


def _find_separator(text: str, decimal: str | None) -> str:
    numbered = enumerate(islice(_lines(text), 500 * HEAD), 1)
    lines = dict(islice(((i, line.strip(" \n")) for i, line in numbered if line.strip()), HEAD))
    top = list(takewhile(lambda line: not _holds_number(line[:1]), lines.values()))
    above = list(takewhile(lambda line: not _holds_number(line), lines.values()))
    if not above and len(top) > 1:  # A title may hold a year.
        above = top[: next((i + 1 for i, s in enumerate(top[:5]) if not _holds_number(s)), 0)]
    data = [line for line in list(lines.values())[len(above) :] if _holds_number(line)]
    header = above[-1] if above else ""

    def splits(separator: str) -> bool:
        rows = [next(_split(iter([line]), separator)) for line in data]
        divided = [len(row) > 1 and any(map(is_number, row)) for row in rows]
        return 2 * sum(divided) > len(rows) or (separator in header.strip() and any(divided))

    for separator in "\t;|":
        # A tab at the end of a line of another format is only padding.
        padding = separator == "\t" and not any("\t" in line.strip() for line in lines.values())
        if not padding and splits(separator):
            return separator
    data = [line.strip() for line in data]
    numbers = [line for line in data if is_number(line)]
    if 2 * len(numbers) > len(data) or (numbers and numbers == data[1:]):
        header = ["", *takewhile(lambda line: not is_number(line), lines.values())][-1]
        pairs = [line for line in numbers if "," in line and '"' not in line]
        spaced = [line.split()[0] for line in numbers if re.search(r"\d \d", line)]
        if pairs and _comma_divides(pairs, len(numbers), header, decimal, lines):
            return ","
        # "1 234" is two numbers if every line is like it and no lone name says otherwise.
        lone = len(header.split()) == 1 and len(set(spaced)) < len(spaced)
        return " " if len(spaced) == len(numbers) and not lone else NO_SEPARATOR
    if len(header.split()) == 1 and "," not in header and not any(map(is_name, data)):
        return NO_SEPARATOR
    tokens = [token for line in data for token in line.split() if "," in token]
    decimal_commas = "," not in header and all("," in readings(t) and t[-1] != "," for t in tokens)
    if splits(",") and not (decimal_commas and all(" " in line for line in data) and splits(" ")):
        return ","
    if 2 * sum(" " in line for line in data) > len(data) and splits(" ") and "," not in header:
        return " "
    return "," if "," in header or tokens else " " if splits(" ") else NO_SEPARATOR


def _holds_number(line: str) -> bool:
    return any(map(is_number, re.split(r"[\s,;|]+", line, maxsplit=1000)))


def _comma_divides(
    pairs: list[str], total: int, header: str, decimal: str | None, lines: dict[int, str]
) -> bool:
    """Whether lines such as 12,26 hold two numbers or one."""
    names = next(_split(iter([header]), ","), [])
    if len(names) == 1:
        return False
    if decimal:
        return decimal == "." and (bool(names) or len(pairs) == total)
    single = len(pairs) < total or any(re.search(r",0\d|e", pair, re.IGNORECASE) for pair in pairs)
    if names and not (single and ", " in header):
        return True
    if not names and single:
        return False
    if all("," not in readings(pair) for pair in pairs) and not names:
        return True
    row = next(i for i, line in lines.items() if line.strip() == pairs[0])
    raise InputError(
        "ambiguous-decimal",
        f"In row {row}, {pairs[0]!r} may be one number or two. Pass ",
        Option("decimal", ","),
        " for one number with a decimal comma, or ",
        Option("decimal", "."),
        " for two columns.",
    )


def _has_row_names(text: str, separator: str, rows: Rows, header: int) -> bool:
    """Whether each row starts with a label that has no header, as R and pandas print them."""
    below = [row for row in rows[header + 1 :] if any(row)]
    if {len(row) for row in below} != {len(rows[header]) + 1} or not all(r[-1] for r in below):
        return False
    top, first = islice(_lines(text[_offset(text, separator, header) :]), 2)
    serial = all(row[0] == str(i) for i, row in enumerate(below, 1))
    return top[0] == first[0] == '"' or (separator == " " and (top[0] == " " or serial))


def _width(rows: Rows, spaced: bool) -> int:
    widths = sorted(len(row) for row in rows if any(map(is_number, row))) or [1]
    return widths[len(widths) // 2 if spaced else -1]  # A title has as many cells as words.


def _numeric(rows: Rows) -> list[int]:
    """The columns that hold numbers, and no more words than numbers."""
    return [
        j
        for j, cells in enumerate(zip_longest(*rows, fillvalue=""))
        if sum(map(is_number, cells)) >= max(sum(map(is_word, cells)), 1)
    ]


def _holds(row: list[str], column: str | None) -> bool:
    return column is not None and key(column) in map(key, row)


def _is_units(row: list[str]) -> bool:
    """Whether a row is empty or holds only units. A bare "m" might be a label, so is not one."""
    return all(_UNIT.fullmatch(cell) or (cell == "-" and len(row) > 1) for cell in row)


def _find_header(rows: Rows, column: str | None, spaced: bool = False) -> int | None:
    """The first row to name `column`, or else the last row of names above the data."""
    width = _width(rows, spaced)
    fitting = [(i, r) for i, r in enumerate(rows) if any(r) and not (spaced and len(r) > width)]
    numeric = _numeric([row for _, row in fitting if any(map(is_number, row))])
    header = None
    for i, row in fitting:
        cells, named = (
            [cell for cell in row if cell],
            header is not None and _holds(rows[header], column),
        )
        found = 0 if header is None else sum(map(bool, rows[header]))
        if _holds(row, column) or (width > 1 and row == ["", *map(str, range(width - 1))]):
            header = i  # The latter are pandas' default names.
        elif named:
            break
        elif not any(map(is_number, row)) and any(map(is_name, cells)):
            over = not numeric or any(j < len(row) and is_name(row[j]) for j in numeric)
            title = len(cells) == 1 and row[0] and width > max(len(row) + 1, 2)
            if (over or len(row) == width - 1) and not title and not _is_units(row):
                header = i
                if not numeric:
                    break
            elif header is not None and len(cells) > 1 and not _is_units(row):
                break
        elif not _precedes_header(cells, rows[i + 1 : i + 30], numeric, column, found):
            break
    return header


def _precedes_header(
    cells: list[str], after: Rows, numeric: list[int], column: str | None, found: int
) -> bool:
    """Whether a row with a number in it is a line such as "Year,2024" above the table.

    `found` is the number of names in the best header so far.
    """
    if not is_word(cells[0]):
        return False
    for before, row in pairwise([cells, *after]):
        filled = [cell for cell in row if cell]
        if _holds(row, column):
            return True
        if filled and not is_word(filled[0]):
            break
        names = len(filled) > max(found, 1) and all(map(is_name, filled))
        if names and len(cells) <= 2 and (len(filled) > 2 or 0 in numeric or not any(before)):
            return True
    return False


def _describe(
    rows: Rows, header: int | None, column: str | None, spaced: bool = False
) -> tuple[list[str], int, list[int], list[str]]:
    """The columns' names, the number of rows above the data, the numeric columns, any doubts."""
    width, doubts = _width(rows, spaced), []
    start = 0 if header is None else header + 1

    def skipped(row: list[str]) -> bool:
        if header is not None:
            return _is_units(row)
        title = len(row) > width if spaced else len(row) < width
        return not any(row) or (title and is_name(row[0]))

    start += len(list(takewhile(skipped, rows[start:])))
    width = _width(rows[start:], spaced) if spaced else max(map(len, rows[start:]), default=1)
    names = [f"V{j + 1}" for j in range(max(width, 1))]
    if header is not None:
        names = rows[header] + [""] * (width - len(rows[header]))
    numeric = _numeric([row[: len(names)] for row in rows[start:]])
    if column is None and len(numeric) == 1:
        doubts = _doubt_header(rows, header, start, numeric[0])
    return names, start, numeric, doubts


def _doubt_header(rows: Rows, header: int | None, start: int, j: int) -> list[str]:
    """Stop or warn if the top of the only column of numbers can be read in two ways."""
    if header is None:
        first, *rest = ["".join(row[j : j + 1]) for row in rows[start:] if any(row)]
        # pandas calls an unnamed column 0, and people call one after its year.
        if re.fullmatch(r"0|(19|20)\d\d", first) and rest and not any(map(str.isdigit, rest)):
            raise InputError(
                "ambiguous-header",
                f"In row {start + 1}, {first!r} may be a name or a value. Pass ",
                Option("column", first),
                " for a name, or ",
                Option("column", f"V{j + 1}"),
                " for a value.",
            )
        return []
    above, name = rows[header - 1] if header else [], "".join(rows[header][j : j + 1])
    if sum(map(bool, above)) != sum(map(bool, rows[header])):
        return []
    if not any(" " in cell for cell in above):
        raise InputError(
            "ambiguous-header",
            f"In row {header + 1}, {name!r} is not a number. Correct it, or pass ",
            Option("column", name),
            " if it is the column's name.",
        )
    return [f"Row {header + 1}, {name!r}, was taken for the header, and row {header} for a title."]
