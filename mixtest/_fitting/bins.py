"""Bins in which samples from a fitted mixture are counted, as the data were recorded.

A replicate records a value in a bin, or in one of the wide intervals that the data hold. Either
is a range of nodes, over which its probability is summed by the midpoint rule.

Wide intervals are taken to arise by coarsening at random: a value that lies in one is reported as
that interval with a chance that belongs to the interval alone. That covers a fixed limit, random
censoring, open classes and inspection times.
"""

from dataclasses import replace

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch, LeastSpread, Observations
from .._data.data import Data
from .._data.grid import Grid
from .._data.turnbull import totals_at, totals_over, turnbull
from .._families import Family
from .intervals import probability
from .layout import Layout

#: Observations outside every bin get up to this many points of their own.
STRAYS = 32
#: Up to this many ends of intervals become edges. The ends of more move to the nearest edge.
OWN_EDGES = 32
#: A chance under this is rounding error.
NEVER = 1e-9


class Bins:
    """The bins for samples of `n` from the mixture `theta`, recorded like `data` or exactly."""

    def __init__(
        self, family: Family, theta: Array, n: int, width: float, data: Data | None
    ) -> None:
        self.family, self.n = family, n
        self.grid, self.window = (data.grid, data.window) if data else (None, None)
        self.seen = data.observations if data else Observations(*np.empty((4, 0)))
        layout = Layout.following(family, theta[..., 0], n, width, self.window)
        #: Which of the data's observations are wide intervals. A rounded value has its bin.
        self.wide = self.seen.width > 0
        if data and self.wide.any():
            spans = layout.position(self.seen.upper) - layout.position(self.seen.lower)
            self.wide = (spans > 0.5) & ~(data.single & bool(self.grid))

        bin_edges, edges = self._edges(layout)
        used = layout.occupied(edges)
        #: The nodes' own intervals.
        self.lower, self.upper = edges[:-1][used], edges[1:][used]
        x, widths = self._midpoints()
        bins = np.unique(np.searchsorted(bin_edges, x), return_inverse=True)[1]
        members = self._recording(x, bins)
        chances = members @ self._chances(theta)
        #: The mixture as a sample whose counts are probabilities.
        self.expected = self._as_batch(x, widths, members, chances / chances.sum())

    def _edges(self, layout: Layout) -> tuple[Array, Array]:
        """The edges of the bins, and those of the nodes, which are finer where bins are wide."""
        support = self.family.support
        if self.grid is None:
            edges = self._with_ends(layout.edges)
            return edges, edges
        bins = np.clip(layout.on_grid(self.grid, self.n), *self.window or (-np.inf, np.inf))
        if support.step:  # Counts are not subdivided, but bins that pool several of them are.
            whole = layout.on_grid(Grid.regular(-0.5, 1), self.n)
            return bins, self._with_ends(np.union1d(whole, bins.clip(whole[0], whole[-1])))
        # The midpoint rule runs on the link's scale, where an end of the support is infinitely far.
        low, high = layout.edges[[0, -1]]
        edges = np.where(bins <= support.low, low, np.where(bins >= support.high, high, bins))
        return bins, self._with_ends(layout.subdivided(np.unique(edges)))

    def _with_ends(self, edges: Array) -> Array:
        """The edges, and those ends of wide intervals that are few, or shared by many."""
        wide = self.seen[self.wide]
        ends, inverse = np.unique(np.r_[wide.lower, wide.upper], return_inverse=True)
        weights = np.bincount(inverse, np.tile(wide.counts, 2))
        position = np.interp(ends, edges, np.arange(len(edges)))
        new = np.abs(position - np.round(position)) > 1e-3
        ends, weights = ends[new], weights[new]
        return np.union1d(edges, ends[(len(ends) <= OWN_EDGES) | (weights > self.n / OWN_EDGES)])

    def _midpoints(self) -> tuple[Array, Array]:
        """The nodes and the weights of the midpoint rule."""
        link = self.family.support.link
        low, high = link.forward(self.lower), link.forward(self.upper)
        middle = low / 2 + high / 2
        return link.inverse(middle), (high - low) * link.slope(middle)

    def _chances(self, theta: Array) -> Array:
        """The nodes' probabilities. The two tails and any voids give theirs to their neighbours."""
        low, high = self.window or (-np.inf, np.inf)
        cuts = np.r_[low, self.upper[:-1] / 2 + self.lower[1:] / 2, high][:, None]
        values = self.family.to_values(theta[1:, :, 0])
        return probability(self.family, cuts[:-1], cuts[1:], values) @ np.exp(theta[0, :, 0])

    def _recording(self, x: Array, bins: Array) -> Array:
        """The chance that a value at each node (a column) is recorded in each way (a row).

        Also notes the row of each node's bin, or −1, and that of each wide observation.
        """
        nodes, in_bin = np.arange(len(x)), bins == np.arange(bins[-1] + 1)[:, None]
        ranges = np.searchsorted(x, [self.seen.lower[self.wide], self.seen.upper[self.wide]])
        self.wide[self.wide] = covering = ranges[0] < ranges[1]
        self.row_of_node = bins
        if not self.wide.any():
            return in_bin.astype(float)
        (first, last), which = np.unique(ranges[:, covering], axis=1, return_inverse=True)
        narrow = self.seen[~self.wide]
        node = np.maximum(np.searchsorted(self.lower, narrow.x) - 1, 0)
        at_nodes = np.bincount(node, narrow.counts, len(x))
        in_ranges = np.bincount(which.ravel(), self.seen.counts[self.wide])

        # An interval's chance is its share of the observations over its probability under
        # Turnbull's estimate. With right censoring that is Kaplan–Meier for the censoring times.
        filled = np.flatnonzero(at_nodes)
        counts = np.r_[at_nodes[filled], in_ranges]
        masses = turnbull(np.r_[filled, first], np.r_[filled + 1, last], counts, len(x))
        reported = in_ranges / self.n / totals_over(masses, first, last)
        total = totals_at(reported, first, last, len(x))
        reported, rest = reported / max(total.max(), 1), 1 - total / max(total.max(), 1)

        # A bin that is always reported within a wider interval has no row.
        kept = in_bin @ ((rest > NEVER) | (at_nodes > 0))
        self.row_of_node = np.where(kept, np.cumsum(kept) - 1, -1)[bins]
        self.row_of_wide = kept.sum() + which.ravel()
        in_range = (first[:, None] <= nodes) & (nodes < last[:, None])
        return np.vstack([in_bin[kept] * np.maximum(rest, NEVER), in_range * reported[:, None]])

    def _as_batch(self, x: Array, widths: Array, members: Array, chances: Array) -> Batch:
        # A node of one whole number is exact, and resolves any component.
        least = LeastSpread.of_bins(x, np.where(widths > 1.5 * self.family.support.step, widths, 0))
        quadrature = None
        if self.wide.any() or len(members) < len(x):
            # A factor in a row changes no estimate. This one keeps single precision in range.
            quadrature = members / members.max(axis=1, keepdims=True) * widths
        window = self.window and Batch(x[None], np.ones((1, 1)), 1, quadrature=widths[None])
        return Batch(x[None], chances[None], 1, least, quadrature=quadrature, window=window or None)

    def count_data(self) -> Batch:
        """The data in the form that their replicates take."""
        narrow = self.seen[~self.wide] if self.wide.any() else self.seen
        batch = self.count(narrow.x[None], narrow.counts)
        if self.wide.any():
            np.add.at(batch.counts[0], self.row_of_wide, self.seen.counts[self.wide])
        return batch

    def count(self, x: Array, counts: Array) -> Batch:
        """Rows of values as counts in the bins, and then at any points outside them all."""
        node = np.searchsorted(self.lower, x, side="right") - 1
        column = self.row_of_node[node]
        stray = (node < 0) | (x > self.upper[node]) | (column < 0)
        values, inverse = np.unique(x[stray], return_inverse=True)
        group = np.arange(len(values)) * min(len(values), STRAYS) // max(len(values), 1)
        batch = _with_points(self.expected, np.bincount(group, values) / np.bincount(group))
        column[stray] = self.expected.counts.size + group[inverse]
        columns, counts = batch.counts.size, np.broadcast_to(counts, x.shape)
        column += columns * np.arange(len(x))[:, None]
        totals = np.bincount(column.ravel(), counts.ravel(), columns * len(x)).astype(float)
        window = batch.window and batch.window.of_size(self.n)
        return replace(batch, counts=totals.reshape(len(x), -1), n=self.n, window=window)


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
