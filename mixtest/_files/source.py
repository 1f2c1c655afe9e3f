"""The bytes of a file, within the limits, and what the user has said about it."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

#: Reading takes several times this much memory.
MAX_BYTES = 200_000_000
#: About 400 MB as floats.
MAX_CELLS = 50_000_000
#: pandas takes seconds over this many columns, however short they are.
MAX_COLUMNS = 50_000
#: The layout is judged from this many filled rows at the top, which is ample for titles.
HEAD = 200
#: A message lists no more names than this.
MOST_LISTED = 20


@dataclass(frozen=True)
class Settings:
    """What the user has said about a file. `read_sample` describes each."""

    #: The columns asked for, which help to find the header and the sheet.
    wanted: tuple[str, ...] = ()
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    skip_rows: frozenset[int] = frozenset()
    keep_rows: frozenset[int] = frozenset()


def content_of(path: str | os.PathLike[str] | IO[bytes]) -> bytes:
    if isinstance(path, str | os.PathLike):
        file = Path(path).expanduser()
        if file.is_dir():
            raise ValueError(f"{str(path)!r} is a folder. Name a file in it.")
        if not file.exists():
            raise FileNotFoundError(f"There is no file {str(path)!r}. Check its name and folder.")
        with file.open("rb") as stream:
            return content_of(stream)
    if not hasattr(path, "read") or isinstance(path, io.TextIOBase):
        raise TypeError(
            f"path must be a file's name or a binary file; got {type(path).__name__}. "
            "Open a file with 'rb', or wrap bytes in io.BytesIO."
        )
    if getattr(path, "seekable", bool)():
        path.seek(0)  # So that an upload can be read again, for another column.
    content = path.read(MAX_BYTES + 1)
    check_bytes(len(content))
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except OSError, EOFError, zlib.error:
            raise ValueError("The gzip file is damaged or cut short. Copy it again.") from None
        check_bytes(len(content))
    return content


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"The file, unpacked, is past the limit of {MAX_BYTES / 1e6:g} MB. Save the column "
            "that you need in a file of its own, or its distinct values with their counts."
        )


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {rows:,} rows and {columns:,} columns, past the limit of {MAX_CELLS:,} "
            f"cells or {MAX_COLUMNS:,} columns. Save those that you need in a file of their own."
        )


def key(name: str) -> str:
    return " ".join(name.strip("#'\"\ufeff \t").casefold().split())


def listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    more = len(shown) - MOST_LISTED
    return ", ".join(shown[:MOST_LISTED]) + f" and {more:,} more" * (more > 0)
