"""A table from a sheet of an xlsx, xls or ods workbook."""

import io
import zipfile
from typing import Any

lazy import pandas as pd
lazy import python_calamine as calamine

from .._base.messages import InputError, Option
from .header import Rows, find_header, head_of
from .source import Settings, check_bytes, check_size, key, listed
from .table import Table, looks_numeric

#: How an xlsx or ods file starts, and an xls file.
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def from_workbook(content: bytes, settings: Settings) -> Table:
    sheets = _sheets(content, settings.sheet)
    heads = {name: head_of(map(_as_text, rows), settings) for name, rows in sheets.items()}
    name = _choose(heads, set(map(key, settings.wanted)))
    header, start = find_header(heads[name], settings)
    rows = {number: row for number, row in enumerate(sheets[name][start:], start + 1) if row}
    body = pd.DataFrame(list(rows.values()), list(rows), dtype=object)
    header = header or [""] * body.shape[1]
    body = body.reindex(columns=range(len(header)))
    filled = body.notna() & ~body.map(lambda cell: isinstance(cell, str) and not cell.strip())
    body = body.where(filled)[filled.any(axis=1) & ~body.index.isin(list(settings.skip_rows))]
    return Table(body, header, start, settings.decimal)


def _sheets(content: bytes, wanted: str | None) -> dict[str, list[list[Any]]]:
    # The engine itself, since pandas would build a sheet before we could refuse its size.
    def plain(cell: Any) -> Any:
        return "#N/A" if isinstance(cell, calamine.CellError) else cell

    sheets, cells = {}, 0
    try:
        if content.startswith(ZIP):
            parts = zipfile.ZipFile(io.BytesIO(content)).filelist
            check_bytes(sum(part.file_size for part in parts))
        book = calamine.load_workbook(io.BytesIO(content))
        for name in book.sheet_names:
            if wanted is None or key(name) == key(wanted):
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                height, width = (last + 1 for last in sheet.end or (0, 0))
                check_size(height + cells // width, width)
                cells += height * width
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                sheets[name] = [[*map(plain, row)] if row.count("") < width else [] for row in rows]
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        found = f"The file is not a readable xlsx, xls or ods workbook ({error})."
        raise ValueError(f"{found} Save the table again, as xlsx or CSV.") from None
    if not sheets:
        found, choices = f"There is no sheet {wanted!r}. Pass ", listed(book.sheet_names)
        raise InputError("unknown-sheet", found, Option("sheet", ...), f" one of {choices}.")
    return sheets


def _as_text(row: list[Any]) -> list[str]:
    return [f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip() for cell in row]


def _choose(heads: dict[str, Rows], wanted: set[str]) -> str:
    """The only sheet with the columns that are wanted, or else with numbers."""
    cells = {name: {cell for row in head.values() for cell in row} for name, head in heads.items()}
    useful = [name for name in heads if any(map(looks_numeric, cells[name]))]
    named = [name for name in useful if wanted <= set(map(key, cells[name]))]
    choices = named or useful or list(heads)[:1]
    if len(choices) > 1:
        found = f"The workbook has the sheets {listed(choices)}. Name one with "
        raise InputError("several-sheets", found, Option("sheet", ...), ".")
    return choices[0]
