"""From the rows of a `Sample` to distinct intervals, in the data's own units."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._base.checks import Array
from .._families import Support
from .grid import Grid
from .piles import LEAST_PILE, piles_up
from .rounding import Rounding, find_rounding, refuse_uneven_classes
from .sample import Sample

#: A value that is repeated among exact ones gets an interval of this share of the data's spread,
#: since its density would be infinite. The share is arbitrary, and shifts `loglik` by a constant.
TIE_WIDTH = 1e-6
#: Exact values that seldom tie are numbered this far apart, so that none is another's neighbour.
APART = 100


@dataclass(frozen=True)
class Recording:
    """What a sample's rows say about the values before they were written down."""

    sample: Sample
    support: Support
    direction: str = "to the nearest"
    #: The distinct single values, how often each occurs, and their rounding.
    values: Array = field(default_factory=lambda: np.empty(0))
    totals: Array = field(default_factory=lambda: np.empty(0))
    rounding: Rounding | None = None

    @classmethod
    def of(cls, sample: Sample, support: Support) -> Recording:
        single = sample.lower == sample.upper
        totals: Array
        if sample.counts is None and sample._kept is None and not sample._covariate:
            values, totals = np.unique(sample.lower[single], return_counts=True)
        else:
            single &= used_counts(sample) > 0
            values, inverse = np.unique(sample.lower[single], return_inverse=True)
            totals = np.bincount(inverse, used_counts(sample)[single]).round(9)
        totals, rounding = totals.astype(float), None
        # Fractional weights say nothing about ties, and a covariate gives each row its own scale.
        if len(values) and not sample._covariate:
            ties = totals if (totals == np.round(totals)).all() else np.bincount(inverse) * 1.0
            if sample.counts is not None and sample.resolution is None and not support.step:
                refuse_uneven_classes(values, ties)
            rounding = find_rounding(values, ties, sample.resolution, support.step)
        return cls(sample, support, values=values, totals=totals, rounding=rounding)

    @cached_property
    def cells(self) -> Array:
        """A number for each of `values`, the same for those that are pooled."""
        if self.rounding:
            return self.rounding.cells
        if self.support.step:
            return self.values
        seldom_tied = np.count_nonzero(self.totals > 1) < len(self.values) / 10
        return np.arange(len(self.values), dtype=float) * (APART if seldom_tied else 1)

    @cached_property
    def pooled(self) -> tuple[Array, Array]:
        """The index of each cell's first value, and the cell's count."""
        first = np.flatnonzero(np.diff(self.cells, prepend=-np.inf))
        return first, np.add.reduceat(self.totals, first) if len(first) else self.totals

    @cached_property
    def limits(self) -> tuple[float | None, float | None]:
        """The lowest and the highest value, each if it stands for all that lie beyond it."""
        sample, (first, counts) = self.sample, self.pooled
        if sample._censoring_given or sample._covariate or counts[[0, -1]].max() < LEAST_PILE:
            return None, None
        x, cells, (lower, upper) = self.values[first], self.cells[first], self._cell_ends
        low, high = sample.truncation or (self.support.low, self.support.high)
        table = sample.counts is not None
        below = max(low, self.support.low) < lower[0] and piles_up(x, cells, counts, table)
        above = upper[-1] < min(high, self.support.high)
        above = above and piles_up(-x[::-1], -cells[::-1], counts[::-1], table)
        return self.values[0] if below else None, self.values[-1] if above else None

    @cached_property
    def _cell_ends(self) -> tuple[Array, Array]:
        if self.rounding:
            return self.rounding.ends(self.direction)
        values, support = self.values, self.support
        if support.step or self.sample._covariate or not len(values):
            return values, values
        half = TIE_WIDTH / 2 * spread_of(values) * (self.totals >= LEAST_PILE)
        if support.closed and len(values) > 1 and values[0] == support.low:
            # A component could close in on the edge, where the value is not likely to be exact.
            half[0] = (values[1] - values[0]) / 2
        return (values - half, values + half) if half.any() else (values, values)

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """The interval of each of `values`."""
        (lower, upper), (low, high) = self._cell_ends, self.limits
        half = self.support.step / 2 * (not self.rounding)
        if low is not None:
            at_limit = self.cells == self.cells[0]
            lower, upper = np.where(at_limit, -np.inf, lower), upper + half * at_limit
        if high is not None:
            at_limit = self.cells == self.cells[-1]
            lower, upper = lower - half * at_limit, np.where(at_limit, np.inf, upper)
        return self.clipped(lower, upper)

    @cached_property
    def given(self) -> tuple[Array, Array, Array]:
        """Which rows were given as intervals, and their ends."""
        sample = self.sample
        rows = np.flatnonzero(sample.lower < sample.upper)
        lower, upper = sample.lower[rows], sample.upper[rows]
        if self.support.step:  # An interval of counts runs from half below its first.
            left, right = (np.broadcast_to(side, len(sample))[rows] for side in sample._closed)
            lower = np.where(left, np.ceil(lower), np.floor(lower) + 1) - 0.5
            upper = np.where(right, np.floor(upper), np.ceil(upper) - 1) + 0.5
        elif not len(self.values):
            lower, upper = _class_boundaries(lower, upper)
        return rows, *self.clipped(lower, upper)

    @cached_property
    def window(self) -> tuple[float, float]:
        """The ends of the interval in which an observation could be made."""
        low, high = self.sample.truncation or (-np.inf, np.inf)
        low, high = max(low, self.support.low), min(high, self.support.high)
        if self.support.step:
            return np.ceil(low) - 0.5, np.floor(high) + 0.5
        return low, high

    def clipped(self, lower: Array, upper: Array) -> tuple[Array, Array]:
        if self.window == (-np.inf, np.inf):
            return lower, upper
        return np.maximum(lower, self.window[0]), np.minimum(upper, self.window[1])

    @cached_property
    def grid(self) -> Grid | None:
        """The cells that the recording tells apart, if it has any."""
        if self.rounding:
            return self.rounding.grid(self.direction)
        _, lower, upper = self.given
        edges = np.unique(np.r_[lower, upper])
        classes = (np.searchsorted(edges, upper) - np.searchsorted(edges, lower) == 1).all()
        edges = edges[np.isfinite(edges)]
        if classes and not len(self.values) and len(edges) > 1:
            return Grid(edges, np.arange(len(edges), dtype=float))
        return Grid.regular(-0.5, 1) if self.support.step else None

    def rows(self) -> tuple[Array, Array]:
        """The interval of every row of the sample, and NaN for one that is missing."""
        lower, upper = self.sample.lower.copy(), self.sample.upper.copy()
        if self.ends[0] is not self.ends[1]:
            index = np.minimum(np.searchsorted(self.values, lower), len(self.values) - 1)
            seen = (lower == upper) & (self.values[index] == lower) if len(self.values) else False
            lower[seen], upper[seen] = (end[index[seen]] for end in self.ends)
        rows, lower[rows], upper[rows] = self.given  # type: ignore[has-type]
        return lower, upper

    def rounded(self, direction: str) -> Recording:
        return replace(self, direction=direction)

    def describe(self) -> list[str]:
        """How the data were taken to be recorded, in clauses. None stands for exact values."""
        sample, words = self.sample, []
        if self.rounding:
            words.append(self.rounding.describe(self.direction))
        for limit, side, count in zip(self.limits, ("below", "above"), (0, -1), strict=True):
            if limit is not None:
                piled = f"{self.pooled[1][count]:,.10g} values"
                words.append(f"censored at {limit:.10g}, with {piled} at or {side} that limit")
        weights, (rows, *_) = used_counts(sample), self.given
        censored = np.isinf(sample.upper[rows] - sample.lower[rows])
        if len(rows) and not len(self.values) and self.grid:
            words.append("grouped in classes" + ", some of them open" * bool(censored.any()))
        else:
            for kind, which in {
                "censored": censored,
                "known within an interval": ~censored,
            }.items():
                if count := weights[rows] @ which:
                    words.append(f"{kind} in {count:,.10g} cases")
        if sample.truncation:
            sides = zip(("below", "above"), sample.truncation, strict=True)
            limits = (f"{side} {limit:g}" for side, limit in sides if np.isfinite(limit))
            words.append(f"truncated {' and '.join(limits)}")
        if sample._covariate:
            typical = ", and results describe a row with the median number" * (
                sample.trials is not None
            )
            words.append(f"measured with each row's own {sample._covariate}{typical}")
        return words


def used_counts(sample: Sample) -> Array:
    """Each row's count, less any that is set apart, and 0 where something is missing."""
    counts = 1.0 if sample.counts is None else sample.counts
    return np.where(sample._missing, 0.0, counts if sample._kept is None else counts * sample._kept)


def spread_of(values: Array) -> float:
    """The distance between the quartiles of sorted distinct values."""
    quarter = (len(values) - 1) // 4
    with np.errstate(over="ignore"):
        return values[-1 - quarter] - values[quarter]


def _class_boundaries(lower: Array, upper: Array) -> tuple[Array, Array]:
    """Classes such as 10–19 and 20–29 hold rounded values, and so meet at 19.5."""
    starts, stops = np.unique(lower), np.unique(upper)
    if len(starts) != len(stops) or len(starts) < 3:
        return lower, upper
    gaps = starts[1:] - stops[:-1]
    even = gaps.min() > 0 and np.ptp(gaps) < 1e-6 * gaps.min()
    half = gaps[0] / 2 if even and gaps[0] <= (stops - starts).min() * (1 + 1e-6) else 0.0
    return lower - half, upper + half
