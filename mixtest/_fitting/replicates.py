"""Samples from a fitted mixture, recorded as the data were.

Small samples keep their values. Larger ones are counted in bins that the whole batch shares, so
a replicate is one multinomial draw and its cost does not grow with n.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch, LeastSpread, Observations
from .._data.data import Data
from .._data.grid import Grid
from .._data.mixture import draw_labels
from .._data.turnbull import totals_at, totals_over, turnbull
from .._families import Family
from .bins import Layout
from .intervals import probability
from .likelihood import log_density

#: Samples up to this size keep their values, which are then about as few as bins would be.
SMALL = 100
#: They do so if no observation is wider than this share of the narrowest component's spread.
NARROW = 0.25
#: Observations outside every bin get up to this many points of their own.
STRAYS = 32
#: Up to this many ends of intervals become edges. The ends of more move to the nearest edge.
OWN_EDGES = 32
#: Where rows have covariates, this many draws stand for the null hypothesis in expectations.
DRAWS = 4000
#: Single precision resolves a log-likelihood to about 0.001 up to this n, and while no value lies
#: further from 0 than this many spreads of a component.
SINGLE_N, SINGLE_REACH = 30_000, 300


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
        #: The widest observation, in spreads of the narrowest component.
        self.coarseness = 0.0
        if data:
            self.coarseness = data.observations.width.max() / family.spread(*self.values).min()
        self.covariates = data.covariates if data else ()
        fine = self.coarseness < NARROW and not self.window and not family.support.step
        self.binned = not self.covariates and not (n <= SMALL and fine)

    @cached_property
    def bins(self) -> "Bins":
        layout = Layout.following(
            self.family, self.theta[..., 0], self.n, self.bin_width, self.window
        )
        return Bins.of(self, layout)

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
        return self.bins.count_data(self.data.observations) if self.binned else self._values_of_data

    def record(self, x: Array) -> Batch:
        """Rows of exact values in the form that replicates take."""
        return self.bins.count(x, np.ones(1)) if self.binned else Batch.of_rows(x)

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

    def in_single_precision(self, batch: Batch) -> Batch:
        """The batch in single precision, which is up to twice as quick, if that is accurate."""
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


@dataclass(frozen=True)
class Bins:
    """What a replicate can record: bins, and then the wider intervals that the data hold.

    Each is a range of nodes, over which its probability is summed by the midpoint rule.
    """

    #: The nodes' own intervals.
    lower: Array
    upper: Array
    #: The bin that each node lies in, and the number under which that bin is recorded.
    recorded_as: Array
    #: Which of the data's observations are wide, and the number under which each is recorded.
    wide: Array
    wide_recorded_as: Array
    expected: Batch

    @classmethod
    def of(cls, null: NullModel, layout: Layout) -> "Bins":
        family, seen = null.family, null.data and null.data.observations
        wide = np.zeros(len(seen) if seen else 0, bool)
        if seen and null.data and null.coarseness:
            spans = layout.position(seen.upper) - layout.position(seen.lower)
            wide = ~(null.data.single & bool(null.grid)) & (spans > 0.5)
        intervals = seen[wide] if seen else Observations(*np.empty((4, 0)))
        bin_edges, edges = _edges(null, layout, intervals)
        used = layout.occupied(edges)
        lower, upper = edges[:-1][used], edges[1:][used]
        x, widths = _midpoints(family, lower, upper)
        bins = np.unique(np.searchsorted(bin_edges, x), return_inverse=True)[1]
        chances = _chances(null, lower, upper)

        # Observations are recorded as wide intervals by a mechanism that is taken to be coarsening
        # at random: a value is reported as an interval that holds it with that interval's chance.
        first, last = np.searchsorted(x, [intervals.lower, intervals.upper])
        wide[wide] = covering = first < last
        ranges, which = np.unique([first[covering], last[covering]], axis=1, return_inverse=True)
        reported = np.zeros(0)
        if seen and wide.any():
            node = np.clip(np.searchsorted(lower, seen.x[~wide], side="right") - 1, 0, None)
            narrow = np.bincount(bins[node], seen.counts[~wide], bins[-1] + 1)
            reported = _reporting(
                bins, narrow, ranges, np.bincount(which.ravel(), seen.counts[wide])
            )
        as_bin = np.maximum(1 - totals_at(reported, *ranges, len(x)), 0)
        # A bin that is always reported within a wider interval is never recorded by itself.
        kept = np.bincount(bins, as_bin > 1e-9) > 0
        if seen and wide.any():
            kept |= narrow > 0
        nodes = np.arange(len(x))
        members = np.vstack(
            [
                bins == np.flatnonzero(kept)[:, None],
                (ranges[0, :, None] <= nodes) & (nodes < ranges[1, :, None]),
            ]
        )
        chances = np.r_[
            np.bincount(bins, chances * as_bin)[kept], reported * totals_over(chances, *ranges)
        ]
        expected = _as_batch(null, x, widths, members, chances / chances.sum())
        recorded_as = np.where(kept, np.cumsum(kept) - 1, -1)[bins]
        return cls(lower, upper, recorded_as, wide, kept.sum() + which.ravel(), expected)

    def count_data(self, seen: Observations) -> Batch:
        if not self.wide.any():
            return self.count(seen.x[None], seen.counts)
        batch = self.count(seen.x[None, ~self.wide], seen.counts[~self.wide])
        np.add.at(batch.counts[0], self.wide_recorded_as, seen.counts[self.wide])
        return self._of_size(batch, seen.counts.sum())

    def count(self, x: Array, counts: Array) -> Batch:
        """Rows of values as counts in the bins, and then at any points outside them all."""
        node = np.searchsorted(self.lower, x, side="right") - 1
        column = self.recorded_as[node]
        stray = (node < 0) | (x > self.upper[node]) | (column < 0)
        values, inverse = np.unique(x[stray], return_inverse=True)
        group = np.arange(len(values)) * min(len(values), STRAYS) // max(len(values), 1)
        batch = _with_points(self.expected, np.bincount(group, values) / np.bincount(group))
        column[stray] = self.expected.counts.size + group[inverse]
        columns, counts = batch.counts.size, np.broadcast_to(counts, x.shape)
        column += columns * np.arange(len(x))[:, None]
        totals = np.bincount(column.ravel(), counts.ravel(), columns * len(x)).reshape(len(x), -1)
        return self._of_size(replace(batch, counts=totals.astype(float)), counts[0].sum())

    @staticmethod
    def _of_size(batch: Batch, n: float) -> Batch:
        return replace(batch, n=n, window=batch.window and batch.window.of_size(n))


def _edges(null: NullModel, layout: Layout, intervals: Observations) -> tuple[Array, Array]:
    """The edges of the bins, and those of the nodes, which are finer where bins are wide."""
    support = null.family.support
    ends, inverse = np.unique(np.r_[intervals.lower, intervals.upper], return_inverse=True)
    weights = np.bincount(inverse, np.tile(intervals.counts, 2))
    inside = (layout.edges[0] < ends) & (ends < layout.edges[-1])
    ends, weights = ends[inside], weights[inside]
    ends = ends if len(ends) <= OWN_EDGES else ends[weights > null.n / OWN_EDGES]
    if null.grid is None:
        edges = np.union1d(layout.edges, ends)
        return edges, edges
    bins = np.clip(layout.on_grid(null.grid, null.n), *null.window or (-np.inf, np.inf))
    if support.step:  # Counts are not subdivided, but bins that pool several of them are.
        whole = layout.on_grid(Grid.regular(-0.5, 1), null.n)
        return bins, np.union1d(whole, np.r_[bins[(bins > whole[0]) & (bins < whole[-1])], ends])
    # The midpoint rule runs on the link's scale, on which an end of the support is infinitely far.
    low, high = layout.edges[[0, -1]]
    edges = np.where(bins <= support.low, low, np.where(bins >= support.high, high, bins))
    return bins, np.union1d(layout.subdivided(np.unique(edges)), ends)


def _midpoints(family: Family, lower: Array, upper: Array) -> tuple[Array, Array]:
    """The nodes and the weights of the midpoint rule."""
    link = family.support.link
    low, high = link.forward(lower), link.forward(upper)
    middle = low / 2 + high / 2
    return link.inverse(middle), (high - low) * link.slope(middle)


def _chances(null: NullModel, lower: Array, upper: Array) -> Array:
    """The nodes' probabilities. The two tails and any voids give theirs to their neighbours."""
    low, high = null.window or (-np.inf, np.inf)
    cuts = np.r_[low, upper[:-1] / 2 + lower[1:] / 2, high][:, None]
    each = probability(null.family, cuts[:-1], cuts[1:], null.values)
    return each @ np.exp(null.theta[0, :, 0])


def _reporting(bins: Array, narrow: Array, ranges: Array, counts: Array) -> Array:
    """For each range of nodes, the chance that a value in it is reported as that range.

    That is its share of the observations over its probability under Turnbull's estimate. With
    right censoring this is the Kaplan–Meier estimate of the censoring times.
    """
    filled = np.flatnonzero(narrow)
    own = [np.searchsorted(bins, filled), np.searchsorted(bins, filled, side="right")]
    masses = turnbull(*np.hstack([own, ranges]), np.r_[narrow[filled], counts], len(bins))
    reported = counts / (narrow.sum() + counts.sum()) / totals_over(masses, *ranges)
    return reported / max(totals_at(reported, *ranges, len(bins)).max(), 1)


def _as_batch(null: NullModel, x: Array, widths: Array, members: Array, chances: Array) -> Batch:
    """The nodes, with the chances of the ranges that `members` lists for counts."""
    # A node of one whole number is exact, and resolves any component.
    least = LeastSpread.of_bins(x, np.where(widths > 1.5 * null.family.support.step, widths, 0))
    one_each = members.shape == (len(x), len(x)) and members.sum() == np.trace(members) == len(x)
    batch = Batch(
        x[None], chances[None], 1, least, quadrature=None if one_each else members * widths
    )
    if null.window:
        return replace(batch, window=Batch(x[None], np.ones((1, 1)), 1, quadrature=widths[None]))
    return batch


def _with_points(batch: Batch, x: Array) -> Batch:
    """The batch with further points, which hold nothing."""
    if not len(x):
        return batch
    quadrature, more = batch.quadrature, (0, len(x))
    if quadrature is not None:
        quadrature = np.pad(quadrature, more)
        quadrature[-len(x) :, -len(x) :] = np.eye(len(x))
    counts = np.pad(batch.counts, ((0, 0), more))
    return replace(batch, x=np.c_[batch.x, x[None]], counts=counts, quadrature=quadrature)
