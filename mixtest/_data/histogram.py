"""A histogram that adapts to the data's shape, and never splits a cell of their recording."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._base.checks import Array
from .._base.messages import DATA, InputError, Option
from .._families import Support
from .grid import Grid
from .recording import Recording, used_counts
from .sample import Sample

#: Each section between two quantiles is cut into this many bins of equal width, so that a gap
#: inside it shows as empty bins, and the bins' edges do not follow the noise.
BINS_A_SECTION = 4
#: An end section holds at least this many observations. Fewer say nothing about a density.
LEAST_IN_TAIL = 3
#: An edge midway between two of the recording's moves up by this share of a cell, in any units.
NUDGE = 1e-4


@dataclass(frozen=True)
class Cells:
    """Sorted intervals that do not overlap, with positive counts. Exact values have no width."""

    lower: Array
    upper: Array
    counts: Array
    grid: Grid | None
    #: The number of observations in open end classes or piled at a limit, which are in no cell.
    n_open: int

    @classmethod
    def of(cls, recording: Recording) -> Cells:
        rows, lower, upper = recording.given
        if len(rows):
            counts = used_counts(recording.sample)[rows]
            ends, inverse = np.unique(np.c_[lower, upper], axis=0, return_inverse=True)
            (lower, upper), counts = ends.T, np.bincount(inverse.ravel(), counts)
            if len(recording.values) or not _are_classes(lower, upper):
                problem = (
                    " has censored values or overlapping intervals, whose modes cannot be counted. "
                    "Give plain values, or classes that do not overlap; order_test takes the rest."
                )
                raise InputError("unsupported", DATA, problem)
            # Ends that were computed may miss the next class by a rounding error.
            upper = np.r_[np.where(_meet(lower, upper), lower[1:], upper[:-1]), upper[-1]]
            edges = np.unique(np.r_[lower, upper])
            edges = edges[np.isfinite(edges)]
            grid = Grid(edges, np.arange(len(edges), dtype=float))
        else:
            first, counts = recording.pooled
            lower, upper = (end[first] for end in recording.ends)
            grid = recording.grid  # type: ignore[assignment]
        closed = np.isfinite(lower) & np.isfinite(upper)
        kept = closed & (counts > 0)
        return cls(lower[kept], upper[kept], counts[kept], grid, round(counts[~closed].sum()))

    def histogram(self, sections: int) -> tuple[Array, Array]:
        """The edges and counts of the bins, without the least and the greatest observation.

        Those two fix the range, so they would lift the end bins of any sample.
        """
        edges = self._edges(sections)
        counts = self.counts.copy()
        counts[0] -= 1
        counts[-1] -= 1
        middles = self.lower + (self.upper - self.lower) / 2
        bins = np.searchsorted(edges[1:-1], middles, side="right")
        return edges, np.bincount(bins, counts, len(edges) - 1).astype(int)

    def _edges(self, sections: int) -> Array:
        knots = self._quantiles(sections)
        shares = np.arange(BINS_A_SECTION) / BINS_A_SECTION
        edges = np.append(knots[:-1, None] + np.diff(knots)[:, None] * shares, knots[-1])
        if self.grid is None:
            return np.unique(edges)
        numbers = np.round(self.grid.number(edges) + NUDGE)
        if numbers[-1] - numbers[0] <= BINS_A_SECTION * sections:
            numbers = np.arange(numbers[0], numbers[-1] + 1)
        return np.unique(self.grid.value(numbers))

    def _quantiles(self, sections: int) -> Array:
        """The range's ends, and cuts at evenly spaced normal scores, which resolve the tails."""
        below, n = np.cumsum(self.counts), self.counts.sum()
        scores = np.linspace(1, -1, sections + 1)[1:-1] * special.ndtri(1 / n)
        ranks = np.clip(np.round(n * special.ndtr(scores)), LEAST_IN_TAIL, n - LEAST_IN_TAIL)
        last = np.unique(np.searchsorted(below, ranks))
        last = last[last < len(below) - 1]
        cuts = self.upper[last] + (self.lower[last + 1] - self.upper[last]) / 2
        return np.r_[self.lower[0], cuts, self.upper[-1]]


def plain_recording(sample: Sample) -> Recording:
    """How a sample was recorded, if each row had the same chance to be seen as it is."""
    if name := "truncation" if sample.truncation else sample._covariate:
        problem = ", so its modes cannot be counted. Leave that out to test the values as seen."
        raise InputError("unsupported", DATA, " comes with ", Option(name), problem)
    return Recording.of(sample, Support())


def _meet(lower: Array, upper: Array) -> Array:
    """Whether each interval ends where the next begins."""
    widths = upper - lower
    narrower = np.nan_to_num(np.minimum(widths[:-1], widths[1:]), posinf=0)
    return np.abs(lower[1:] - upper[:-1]) <= NUDGE * narrower


def _are_classes(lower: Array, upper: Array) -> bool:
    return bool(((upper[:-1] <= lower[1:]) | _meet(lower, upper)).all())
