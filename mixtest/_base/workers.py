"""Spreading tasks over joblib's workers, which may be Dask's."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

lazy from joblib import Parallel, delayed
lazy from joblib.parallel import get_active_backend

from . import checks as check
from .messages import InputError, Option
from .progress import progress


def check_jobs(n_jobs: int | None) -> None:
    if n_jobs is not None and not check.integer("n_jobs", n_jobs, -1024, 1024):
        rule = " must not be 0; use 1 for one worker, or -1 for all cores."
        raise InputError("range", Option("n_jobs"), rule)


def schedule(
    n_jobs: int | None, label: str, tasks: Iterable[Callable[[], Any]], count: int
) -> Iterator[Any]:
    """The results of `count` tasks, in order."""
    # Results are used as they come, where the backend can hand them over one by one.
    one_by_one = get_active_backend()[0].supports_return_generator
    parallel = Parallel(n_jobs, return_as="generator" if one_by_one else "list")
    return progress(parallel(delayed(task)() for task in tasks), count, label)
