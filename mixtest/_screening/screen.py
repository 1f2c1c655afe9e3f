"""Asking of every column of a table whether it holds more than one group."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy import stats

from .._base import checks as check
from .._base.checks import Array, Seed
from .._base.messages import BadInput, InputError, InputTypeError, Option
from .._base.workers import check_jobs, schedule
from .._families import Family, as_family
from .default import by_default
from .named import of_family
from .values import Answer, ColumnWording, usable

#: A worker's task holds about this many values. Fewer would leave NumPy waiting for Python.
BLOCK_VALUES = 200_000
#: A column that needs its own bootstrap is a hundred times the work, so then tasks are smaller.
SLOW_BLOCK_VALUES = 5000


def screen(
    table: Any,
    *,
    by: Any = None,
    family: str | Family | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Ask of every column, or of every group within it, whether it holds more than one group.

    Parameters
    ----------
    table : DataFrame, 2-D array or dict of columns
        A row for each observation. Missing values are left out of their own column alone.
    by : label or list of labels, optional
        The columns that divide the rows into groups, each of which is screened on its own.
    family : str or Family, optional
        Test one component of this family against two. By default the shape is chosen as in
        `select_order`, so that a skewed column is no discovery.
    rng : int or numpy.random.Generator, optional
        For a named family's null distributions. The default needs none.
    n_jobs : int, optional
        The number of workers, or -1 for all cores. The table does not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, and group. `n` counts the values and `n_dropped` the missing ones. `k`
        and `family` describe the best mixture. `pvalue` is for one group, and `qvalue` is the least
        false discovery rate at which the column is a discovery. `error` says why a column has none.

    References
    ----------
    Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate. Journal of the
    Royal Statistical Society B 57, 289–300.

    Examples
    --------
    >>> import mixtest as mt
    >>> names = "faithful_waiting", "coal_intervals"
    >>> found = mt.screen({name: mt.datasets.load(name) for name in names})
    >>> found.index[found.qvalue <= 0.05].tolist()
    ['faithful_waiting']
    """
    check_jobs(n_jobs)
    entropy, block = int(check.generator(rng).integers(2**62)), BLOCK_VALUES
    analyse: Callable[[Sequence[Array]], list[Answer]] = by_default
    if family is not None:
        family = as_family(family)
        check.identifiable(family, 2)
        analyse = partial(of_family, family, entropy)
        block = block if family.pivotal else SLOW_BLOCK_VALUES

    table = _as_frame(table)
    places, groups, index = _divided(table, by)
    ends = np.cumsum(np.tile([len(rows) for rows in groups], len(places)))
    sizes = np.unique(ends // block, return_counts=True)[1].tolist()
    samples = (column[rows] for column in _columns(table, places) for rows in groups)
    tasks = (partial(_rows, analyse, list(islice(samples, size))) for size in sizes)
    rows = [row for done in schedule(n_jobs, "Screening", tasks, len(sizes)) for row in done]

    found = pd.DataFrame(rows, index, ["n", "n_dropped", *Answer._fields]).astype({"k": "Int64"})
    found["qvalue"], tested = np.nan, found.pvalue.notna().to_numpy()
    found.loc[tested, "qvalue"] = stats.false_discovery_control(found.pvalue[tested])
    return found[["n", "k", "family", "pvalue", "qvalue", "error", "n_dropped"]]


def _as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, Mapping):  # Its columns may differ in length.
        table = {name: pd.Series(column) for name, column in table.items()}
    elif isinstance(table, np.ma.MaskedArray):
        table = np.ma.filled(table.astype(float), np.nan)
    elif not isinstance(table, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        rule = f" must be a DataFrame, an array or a dict of columns; got {type(table).__name__}."
        raise InputTypeError("type", Option("table"), rule, " Read a file with mt.read_table.")
    frame = pd.DataFrame(table, copy=False)
    if frame.empty:
        raise InputError("empty", Option("table"), f" is empty: its shape is {frame.shape}.")
    return frame


def _divided(table: pd.DataFrame, by: Any) -> tuple[Array, list[Array], pd.Index]:
    """The places of the columns to screen, the rows of each group, and the result's index."""
    names = table.columns.to_flat_index()
    if by is None:
        return np.arange(len(names)), [np.arange(len(table))], names.rename("column")
    keys = by if isinstance(by, list) else [by]
    for key in keys:
        if not isinstance(key, Hashable) or list(names).count(key) != 1:
            rule = f" must name one column of the table, or be a list of such names; got {key!r}."
            raise InputError("unknown-column", Option("by"), rule)
    places = np.flatnonzero(~names.isin(keys))
    if not len(places):
        raise InputError("empty", Option("by"), " leaves no column to screen.")
    grouped = table.groupby(keys, dropna=False, observed=True)
    counts = grouped.size()
    order = np.argsort(grouped.ngroup().to_numpy(), kind="stable")
    labels = counts.index.to_frame(index=False).iloc[np.tile(np.arange(len(counts)), len(places))]
    labels.insert(0, "column", names[places].repeat(len(counts)), allow_duplicates=True)
    return (
        places,
        np.split(order, counts.cumsum().to_numpy()[:-1]),
        pd.MultiIndex.from_frame(labels),
    )


def _columns(table: pd.DataFrame, places: Array) -> Iterator[Array]:
    """Each as an array. They are taken a block at a time, as one by one is far slower."""
    width = max(BLOCK_VALUES // len(table), 1)
    for first in range(0, len(places), width):
        block = table.iloc[:, places[first : first + width]]
        numeric = np.array([dtype.kind in "iuf" for dtype in block.dtypes])
        numbers = iter(block.loc[:, numeric].to_numpy(float, na_value=np.nan).T)
        for j, is_numeric in enumerate(numeric):
            yield next(numbers) if is_numeric else block.iloc[:, j].to_numpy(object, na_value=None)


def _rows(analyse: Callable[[Sequence[Array]], list[Answer]], block: list[Array]) -> list[tuple]:
    samples, answers, counts = {}, {}, []
    for i, column in enumerate(block):
        missing = np.isnan(column) if column.dtype == float else np.equal(column, None)  # type: ignore[call-overload]
        counts.append((len(column) - (dropped := np.count_nonzero(missing)), dropped))
        try:
            samples[i] = usable(column[~missing])
        except BadInput as error:
            answers[i] = Answer(error=ColumnWording()(error))
    answers.update(zip(samples, analyse(list(samples.values())), strict=True))
    return [(*count, *answers[i]) for i, count in enumerate(counts)]
