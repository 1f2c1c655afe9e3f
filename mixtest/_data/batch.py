"""Many samples in one array, which is what every fit and statistic works on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Array

#: Where a point stands for a bin, no component may be narrower than this share of the bin. The
#: density of so narrow a normal, summed over such points, overstates its mass by 0.2% at most.
LEAST_SHARE_OF_BIN = 0.6
#: Nor is a component narrower than this share of its distance from 0: a few hundred floats.
LEAST_SHARE_OF_VALUE = 1e-13


class LeastSpread(NamedTuple):
    """The narrowest component that points at the sorted places `at` can resolve."""

    at: Array
    spread: Array

    @classmethod
    def of_bins(cls, at: Array, widths: Array) -> LeastSpread:
        if np.ptp(widths) == 0:
            at, widths = at[:1], widths[:1]
        return cls(at, LEAST_SHARE_OF_BIN * widths)

    def __call__(self, centre: Array) -> Array:
        spread = self.spread if len(self.at) == 1 else np.interp(centre, self.at, self.spread)
        return np.maximum(spread, LEAST_SHARE_OF_VALUE * np.abs(centre) + 1e-100)


EXACT = LeastSpread(np.zeros(1), np.zeros(1))


@dataclass(frozen=True)
class Observations:
    """Distinct observations, in the order of `x`: `counts[i]` lie from `lower[i]` to `upper[i]`.

    An exact value has equal ends. `x` is that value, or a finite point within the interval.
    """

    x: Array
    lower: Array
    upper: Array
    #: In a batch, it has a first axis over the rows.
    counts: Array

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, which: Array) -> Observations:
        return Observations(
            self.x[which], self.lower[which], self.upper[which], self.counts[..., which]
        )

    @cached_property
    def width(self) -> Array:
        return self.upper - self.lower


@dataclass(frozen=True)
class Batch:
    """Samples of `n` observations, one a row: `counts[r, i]` of them lie at `x[r, i]`.

    Either array may have a single row that all samples share.
    """

    x: Array
    counts: Array
    n: float
    least_spread: LeastSpread = EXACT
    #: What is known of each point besides its value, if anything: an array like one row of `x`.
    covariates: tuple[Array, ...] = ()
    #: Further observations, whose probabilities are found exactly.
    intervals: Observations | None = None
    #: If given, `x` holds the nodes of a quadrature, and `counts[r, i]` observations lie in the
    #: interval whose probability is `quadrature[i]` times the densities at the nodes.
    quadrature: Array | None = None
    #: For truncated data, `n` observations that are only known to lie between the limits.
    window: Batch | None = None

    @classmethod
    def of_rows(cls, x: Array) -> Batch:
        """Samples of exact values."""
        return cls(x, np.ones((1, x.shape[1])), x.shape[1])

    def __len__(self) -> int:
        return max(len(self.x), len(self.counts))

    def __getitem__(self, rows: Array | slice) -> Batch:
        if len(self) == 1:
            return self
        x, counts = (a if len(a) == 1 else a[rows] for a in (self.x, self.counts))
        intervals = self.intervals and replace(self.intervals, counts=self.intervals.counts[rows])
        rest = self.least_spread, self.covariates, intervals, self.quadrature, self.window
        return Batch(x, counts, self.n, *rest)

    def stacked(self, other: Batch) -> Batch:
        """These rows and then those of `other`, which shares the very same `x` or `counts`."""
        if self.x is other.x:
            return replace(self, counts=np.vstack([self.counts, other.counts]))
        return replace(self, x=np.vstack([self.x, other.x]))

    def of_size(self, n: float) -> Batch:
        """For a window: the same with `n` observations."""
        if self.intervals:
            return replace(self, n=n, intervals=replace(self.intervals, counts=np.full((1, 1), n)))
        return replace(self, n=n, counts=np.full((1, 1), n))

    def astype(self, dtype: Any) -> Batch:
        quadrature = None if self.quadrature is None else self.quadrature.astype(dtype)
        x, counts = self.x.astype(dtype), self.counts.astype(dtype)
        window = self.window and self.window.astype(dtype)
        return replace(self, x=x, counts=counts, quadrature=quadrature, window=window)

    @property
    def as_points(self) -> Batch:
        """The same with each of `intervals` at its point, which is enough for starting values."""
        if self.intervals is None:
            return self
        x = np.r_[self.x[0], self.intervals.x]
        order = np.argsort(x, kind="stable")
        counts = np.hstack([self.counts, self.intervals.counts])[:, order]
        return Batch(x[None, order], counts, self.n, self.least_spread)
