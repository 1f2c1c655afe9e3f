"""One column: its values, made ready to share a batch with others, and its answer."""

from collections.abc import Iterator, Sequence
from numbers import Number
from typing import NamedTuple

import numpy as np
lazy import pandas as pd

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import DATA, InputError, Option, Wording
from .._data.data import MOST_SPREADS
from .._data.piles import LEAST_PILE, MISSED
from .._data.recording import Recording
from .._data.sample import Sample
from .._families import Support
from .._families.counts import MAX_COUNT
from .._selection.apart import LEAST_GROUP, plain_masses

#: Fewer values leave no room for two components of every family.
LEAST_N = 10
#: Columns share a batch if their lengths are within this factor.
ALIKE = 1.25
#: A count within so many standard deviations of its neighbours' is part of no comb or point mass.
PLAIN_Z = 3


class Answer(NamedTuple):
    k: int | None = None
    family: str | None = None
    pvalue: float = np.nan
    error: str | None = None


class ColumnWording(Wording):
    """Values are sorted, so their positions would mean nothing to the user."""

    def option(self, option: Option) -> str:
        return "The column" if option == DATA else super().option(option)

    def position(self, index: int) -> str:
        return "one row"


class Values(NamedTuple):
    #: Sorted, with the equal values of a rounded column spread evenly over their cell.
    x: Array
    #: Whether they are counts, each of which `x` rounds to.
    whole: bool
    #: The widest cell.
    step: float


def usable(column: Array) -> Array:
    """A column without missing values as sorted floats, if it can be screened."""
    x = np.sort(column if column.dtype == float else _as_numbers(column))
    if len(x) < LEAST_N:
        raise InputError("too-few", DATA, f" has {len(x)} values, and needs {LEAST_N}.")
    if not max(-x[0], x[-1]) < MOST_SPREADS:
        check.require("x", x, np.abs(x) < MOST_SPREADS, "be finite, and under 1e100")
    if x[0] == x[-1]:
        raise InputError("constant", DATA, f" is constant: every value is {x[0]:g}.")
    return x


def _as_numbers(column: Array) -> Array:
    others = [cell for cell in column if isinstance(cell, bool) or not isinstance(cell, Number)]
    if not others:
        return check.vector("x", column)
    # One word in a file makes a whole column text, so name that word, and not the first number.
    numbers = pd.to_numeric(pd.Series(map(str, others)), errors="coerce")
    cell = others[numbers.isna().argmax()]
    found = f" must hold numbers; it has {'the text ' * isinstance(cell, str)}{repr(cell)[:40]}."
    raise InputError("type", DATA, found)


def untied(x: Array) -> Values:
    """Sorted values less any point masses and pile-ups at a limit, and without ties."""
    if (x[1:] > x[:-1]).all():
        return Values(x, _are_counts(x), 0.0)
    lower, upper, counts = _plain_cells(x) or _recorded_cells(x)
    cell = np.repeat(np.arange(len(counts)), counts)
    place = (np.arange(len(x)) + 0.5 - (np.cumsum(counts) - counts)[cell]) / counts[cell]
    widths = (upper - lower)[cell]
    kept = np.isfinite(widths)
    x, spread = x[kept], lower[cell[kept]] + place[kept] * widths[kept]
    whole = _are_counts(x) and (np.round(spread) == x).all()
    return Values(spread, bool(whole), widths[kept].max(initial=0))


def _recorded_cells(x: Array) -> tuple[Array, Array, Array]:
    """The ends and counts of the cells. A pile-up or a point mass has an end that is not finite."""
    recording = Recording.of(Sample(x), Support())
    if not recording.rounding and _are_counts(x):  # Nearly all may be 0, and show no step.
        recording = Recording.of(Sample(x, resolution=1), Support())
    first, counts = recording.pooled
    lower, upper = (end[first] for end in recording.ends)
    masses = np.searchsorted(recording.values, list(plain_masses(recording)))
    upper[np.searchsorted(first, masses, side="right") - 1] = np.nan
    if not recording.rounding:
        upper[counts >= LEAST_PILE] = np.nan
    return lower, upper, counts.astype(int)


def _plain_cells(x: Array) -> tuple[Array, Array, Array] | None:
    """The same in a tenth of the time, if the steps are even and no count stands out."""
    gaps = np.diff(x)
    step = gaps[gaps > 0].min()
    if x[-1] - x[0] > step * len(x):
        return None
    numbers = (x - x[0]) / step
    counts = np.bincount((numbers + 0.5).astype(int))
    # Twice the root of a count has a standard deviation of 1, and their second differences of √6.
    uneven = np.abs(np.diff(2 * np.sqrt(counts), 2)).max(initial=0) > PLAIN_Z * 6**0.5
    if uneven or max(counts[0], counts[-1]) >= MISSED or np.ptp(numbers - np.round(numbers)) > 1e-6:
        return None
    edges = x[0] + step * (np.arange(len(counts) + 1) - 0.5)
    return edges[:-1], edges[1:], counts


def _are_counts(x: Array) -> bool:
    return len(x) > 0 and x[0] >= 0 and x[-1] <= MAX_COUNT and bool((x == np.round(x)).all())


def without_outliers(values: Values) -> Values:
    """Less those at either end, too few for a group, that lie further off than the rest extend."""
    x, few = values.x, int(LEAST_GROUP)
    if len(x) < LEAST_N + 2 * few:
        return values
    extent = x[-1 - few] - x[few]
    low = max((i for i in range(1, few + 1) if x[i] - x[i - 1] > extent), default=0)
    high = max((i for i in range(1, few + 1) if x[-i] - x[-i - 1] > extent), default=0)
    return values._replace(x=x[low : len(x) - high])


def alike(columns: Sequence[Values]) -> Iterator[Array]:
    """The columns that are long enough, in sets of about one length."""
    sizes = np.array([len(column.x) for column in columns])
    classes = np.floor(np.log(np.maximum(sizes, 1)) / np.log(ALIKE))
    for one in np.unique(classes[sizes >= LEAST_N]):
        yield np.flatnonzero((classes == one) & (sizes >= LEAST_N))
