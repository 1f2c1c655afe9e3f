"""A progress bar that appears only when work turns out to be long."""

import os
import time
from collections.abc import Iterable, Iterator

lazy from tqdm.auto import tqdm

#: Seconds of work before a bar appears. The environment variable TQDM_DISABLE=1 hides it.
PATIENCE = 1.5


def progress[T](items: Iterable[T], total: int, label: str) -> Iterator[T]:
    hidden = bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar ignores it.
    began, remaining = time.monotonic(), iter(items)
    for done, item in enumerate(remaining, start=1):
        yield item
        if done < total and not hidden and time.monotonic() - began > PATIENCE:
            yield from tqdm(remaining, label, total, initial=done, leave=False)
