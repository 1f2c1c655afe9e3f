"""Samples from a fitted mixture, recorded as the data were.

Small samples keep their values. Larger ones are counted in bins that the whole batch shares, so
a replicate is one multinomial draw and its cost does not grow with n.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch, LeastSpread
from .._data.data import Data
from .._data.mixture import draw_labels
from .._families import Family
from .bins import Bins
from .likelihood import log_density

#: Samples up to this size keep their values, which are then about as few as bins would be. With
#: more than two parameters each value costs more, and the size is lower in proportion.
SMALL = 100
#: They do so if no observation is wider than this share of the narrowest component's spread.
NARROW = 0.25
#: Where rows have covariates, this many draws stand for the null hypothesis in expectations.
DRAWS = 4000
#: Single precision resolves a log-likelihood to about 0.001 up to this n, and while no value lies
#: further from 0 than this many spreads of a component.
SINGLE_N, SINGLE_REACH = 30_000, 300


def coarseness(data: Data, theta: Array) -> float:
    """The widest observation, in spreads of the narrowest component."""
    spreads = data.family.spread(*data.family.to_values(theta[1:]))
    return float(data.observations.width.max() / spreads.min())


class NullModel:
    """The mixture `theta`, of shape (1 + parameters, k, 1), as a source of samples like `data`.

    Without `data`, the samples hold `n` exact values.
    """

    def __init__(
        self, family: Family, theta: Array, n: int, bin_width: float, data: Data | None = None
    ) -> None:
        self.family, self.theta, self.n, self.bin_width, self.data = (
            family,
            theta,
            n,
            bin_width,
            data,
        )
        self.values = family.to_values(theta[1:, :, 0])
        self.grid, self.window = (data.grid, data.window) if data else (None, None)
        self.coarseness = coarseness(data, theta) if data else 0.0
        self.covariates = data.covariates if data else ()
        fine = self.coarseness < NARROW and not self.window and not family.support.step
        small = n <= min(SMALL, 2 * SMALL / len(family.parameters))
        self.binned = not self.covariates and not (small and fine)
        #: Whatever a statistic has worked out that holds for every block of replicates.
        self.kept: dict[Any, Any] = {}

    @cached_property
    def bins(self) -> Bins:
        return Bins(self.family, self.theta, self.n, self.bin_width, self.data)

    @cached_property
    def expected(self) -> Batch:
        """The mixture as a sample whose counts are probabilities, for expectations."""
        if not self.covariates:
            return self.bins.expected
        # Every row's covariate comes up in its turn. The seed is fixed, as a statistic has none.
        rows = np.linspace(0, self.n - 1, DRAWS).round().astype(int)
        covariates = tuple(covariate[:, rows] for covariate in self._values_of_data.covariates)
        x = self._draw_values((1, DRAWS), covariates, np.random.default_rng(0))
        return Batch(x, np.full((1, DRAWS), 1 / DRAWS), 1, covariates=covariates)

    def averaged(self, values: Array) -> Array:
        """Functions on the points of `expected`, as their means within each of its observations."""
        if self.expected.quadrature is None:
            return values
        weights = self.expected.quadrature * np.exp(self.log_density) + 1e-300
        return values @ (weights / weights.sum(axis=1, keepdims=True)).T

    @cached_property
    def log_density(self) -> Array:
        """At the points of `expected`."""
        return log_density(self.family, self.expected, self.theta)

    @cached_property
    def _values_of_data(self) -> Batch:
        assert self.data
        seen = self.data.observations
        x, *covariates = (
            np.repeat(a, seen.counts.astype(int), axis=1) for a in (seen.x[None], *self.covariates)
        )
        least = LeastSpread.of_bins(seen.x, seen.width)
        return replace(Batch.of_rows(x), least_spread=least, covariates=tuple(covariates))

    @cached_property
    def observed(self) -> Batch:
        """The data in the form that their replicates take."""
        assert self.data
        return self.bins.count_data() if self.binned else self._values_of_data

    def record(self, x: Array) -> Batch:
        """Rows of exact values in the form that replicates take."""
        return self.bins.count(x, np.ones(x.shape[1])) if self.binned else Batch.of_rows(x)

    def draw(self, rows: int, rng: np.random.Generator) -> Batch:
        """Replicates, which share their points or their counts with `observed`."""
        if self.binned:
            like = self.observed if self.data else replace(self.expected, n=self.n)
            counts = np.zeros((rows, like.counts.shape[1]))
            chances = self.expected.counts[0]
            counts[:, : len(chances)] = rng.multinomial(self.n, chances, rows)
            return replace(like, counts=counts)
        if not self.data:
            return Batch.of_rows(self._draw_values((rows, self.n), (), rng))
        x = self._draw_values((rows, self.n), self.observed.covariates, rng)
        if self.grid and not self.covariates:
            x = np.clip(self.grid.cell(x), self.family.support.low, self.family.support.high).mean(
                0
            )
        return replace(self.observed, x=x)

    def _draw_values(self, shape: tuple, covariates: tuple, rng: np.random.Generator) -> Array:
        labels = draw_labels(np.exp(self.theta[0, :, 0]), shape, rng)
        return self.family.draw(rng, *(value[labels] for value in self.values), *covariates)

    def compact(self, batch: Batch) -> Batch:
        """Replicates in the quickest form that is accurate."""
        return self._single(self._tabulated(batch) if self.covariates else batch)

    @staticmethod
    def _tabulated(batch: Batch) -> Batch:
        """Counts and their trials repeat, so a table of the pairs may be shorter than a row."""
        (values, i), (known, j) = (
            np.unique(a, return_inverse=True) for a in (batch.x, *batch.covariates)
        )
        pairs, index = np.unique(i * len(known) + j, return_inverse=True)
        if len(pairs) > batch.n:
            return batch
        index = index.reshape(batch.x.shape) + len(pairs) * np.arange(len(batch))[:, None]
        counts = np.bincount(index.ravel(), minlength=len(pairs) * len(batch)).reshape(
            len(batch), -1
        )
        x, covariate = values[None, pairs // len(known)], known[None, pairs % len(known)]
        return replace(batch, x=x, counts=counts.astype(float), covariates=(covariate,))

    def _single(self, batch: Batch) -> Batch:
        """Single precision is up to twice as quick."""
        spreads, like = self.family.spread(*self.values), self.observed
        finest = min(spreads.min(), 1)
        # Far out in a heavy tail the bins are wide, and so is any component that lies there.
        widths = np.maximum(finest, like.least_spread(like.x) * self.binned)
        reach = max((np.abs(like.x) / widths).max(), max(spreads.max(), 1) / finest)
        if self.n > SINGLE_N or not reach < SINGLE_REACH:
            return batch
        with np.errstate(over="ignore"):
            single = batch.astype(np.float32)
        support = self.family.support
        return single if (support.contains(single.x) == support.contains(batch.x)).all() else batch
