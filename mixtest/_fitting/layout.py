"""Where to put the edges of bins, so that they follow a fitted mixture."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._base.checks import Array
from .._data.grid import Grid
from .._families import Family, Values

#: The usual width of a central bin in standard deviations. It costs the tests no visible power.
BIN_WIDTH = 0.16
#: A log-likelihood's error from counting in bins is of order n × width⁴, so above this n they
#: narrow to match.
WIDTH_HOLDS_TO = 10_000
#: The bins reach out until this many observations are expected beyond each end.
BEYOND = 1e-3
#: The bins widen outwards like the tangent of the normal score over this, as the data thin out.
TAPER = 3
#: Unequal numbers of cells in the bins show once n is this many times the cells in a bin, up to so
#: many cells.
LUMPY_N, LUMPY_CELLS = 4000, 6


@dataclass(frozen=True)
class Layout:
    """Edges that are everywhere as fine as the finest component there asks for."""

    edges: Array
    #: Each component's two ends, of shape (k, 2), between which nearly all its draws fall.
    ends: Array

    @classmethod
    def following(
        cls, family: Family, theta: Array, n: float, width: float, window: tuple | None
    ) -> Layout:
        width *= min(1, (WIDTH_HOLDS_TO / n) ** 0.25)
        reach = TAPER * np.arctan(-special.ndtri(max(BEYOND / n, 1e-13)) / TAPER)
        scores = TAPER * np.tan(np.linspace(-reach, reach, int(2 * reach / width) + 2) / TAPER)
        own = quantiles(family, family.to_values(theta[1:, :, None]), scores, window)
        if len(own) == 1 or family.support.step:
            return cls(np.unique(own), own[:, [0, -1]])
        points = np.unique(own)
        passed = np.diff([np.interp(points, row, np.arange(len(row))) for row in own]).max(axis=0)
        position = np.r_[0, np.cumsum(passed)]
        edges = np.interp(np.arange(position[-1]), position, points)
        gaps = np.flatnonzero(passed == 0)
        edges = np.unique(np.r_[edges, points[gaps], points[gaps + 1], points[-1]])
        return cls(edges, own[:, [0, -1]])

    def position(self, x: Array) -> Array:
        """How many bins lie below each value."""
        return np.interp(x, self.edges, np.arange(len(self.edges)))

    def on_grid(self, grid: Grid, n: float) -> Array:
        """Edges like these, of bins that each hold a whole number of the grid's cells."""
        outer = np.floor(grid.number(self.ends)) + np.array([0, 1])
        numbers, inner = grid.number(self.edges), []
        for low, high in outer:
            own = numbers[(low <= numbers) & (numbers <= high)]
            # Bins of now two cells and now three look lumpy to a large sample, which would blunt
            # the tests. So where they hold few cells, they all hold as many as the narrowest.
            cells = max(np.floor(np.diff(own).min(initial=high - low) + 0.25), 1)
            even = high - low < min(n / LUMPY_N, LUMPY_CELLS) * len(numbers) / len(outer)
            inner.append(np.arange(low, high, cells) if even else np.floor(own))
        return grid.value(np.union1d(outer, np.concatenate(inner)))

    def subdivided(self, edges: Array) -> Array:
        """The edges, and more within any bin that is nearly twice as wide as these or wider."""
        position = self.position(edges)
        parts = np.floor(np.diff(position) + 0.25).astype(int)
        wide = np.flatnonzero(parts > 1)
        cuts = [np.linspace(position[i], position[i + 1], parts[i] + 1)[1:-1] for i in wide]
        # A bin that reaches past a component's end is cut there, too.
        ends = self.ends[np.isin(np.searchsorted(edges, self.ends) - 1, wide)]
        inner = np.interp(np.concatenate([[], *cuts]), np.arange(len(self.edges)), self.edges)
        return np.unique(np.r_[edges, inner, ends])

    def occupied(self, edges: Array) -> Array:
        """Which bins a draw may fall in. Those between distant components are dropped."""
        meets = (edges[1:, None] > self.ends[:, 0]) & (edges[:-1, None] < self.ends[:, 1])
        return np.asarray(meets.any(axis=1))


def quantiles(family: Family, values: Values, scores: Array, window: tuple | None) -> Array:
    """Each component's quantiles at these normal scores, given that it lies in the window."""
    below, above = special.ndtr(scores), special.ndtr(-scores)
    if window is None:
        return family.ppf(below, *values)
    low, high = np.array(window[0]), np.array(window[1])
    under, over = family.cdf(low, *values), family.sf(high, *values)
    mass = np.maximum(family.cdf(high, *values) - under, family.sf(low, *values) - over)
    below, above = under + below * mass, over + above * mass
    found = np.where(below < 0.5, family.ppf(below, *values), family.isf(above, *values))
    finite = found[np.isfinite(found)]
    return np.clip(found, max(low, finite.min()), min(high, finite.max()))
