"""A multiscale statistic for the valleys of a histogram.

A density has more than k modes if there are 2k + 1 intervals, from left to right, whose mean
heights fall and rise in turn. Each fall or rise has a z-score, less a penalty for small intervals,
of which there are many to choose from. The statistic is the weakest of the 2k scores, for the
chain of intervals that makes it greatest.
"""

import numpy as np
from scipy import special

from .._base.checks import Array

#: The multiple of Dümbgen and Spokoiny's penalty. Their 1 weighs all scales alike. A little more
#: gains power against overlapping groups, and costs none against narrow ones.
PENALTY = 1.5
#: Intervals start at steps of this share of their length. Closer ones would be nearly alike.
STRIDE = 1 / 3
#: The statistic is rounded, so that tables that tie in exact arithmetic also do so here.
DECIMALS = 6


class Scan:
    """The intervals of bins that are compared. `shares` are the bins' null probabilities."""

    def __init__(self, edges: Array, shares: Array, valleys: int) -> None:
        self.steps = 2 * valleys
        self.start, self.stop = _intervals(len(shares))
        self.widths = edges[self.stop] - edges[self.start]
        # An interval is large if it holds much of the data, or else spans much of their range.
        self.sizes = np.maximum(self._held(shares), self.widths / (edges[-1] - edges[0]))
        #: For each interval, the number of those that lie to its left. They come first.
        self.n_left = np.searchsorted(self.stop, self.start, side="right")

    def statistics(self, counts: Array) -> Array:
        """The statistic of each column of `counts`."""
        return self._chains(*self._summaries(counts))[-1].max(axis=0).round(DECIMALS)

    def valleys(self, counts: Array) -> Array:
        """The first and last edge of each low interval in the best chain of one histogram."""
        held, loglik = self._summaries(counts[:, None])
        chains = self._chains(held, loglik)[..., 0]
        chain = [int(chains[-1].argmax())]
        for step in reversed(range(self.steps)):
            scores = self._scores(chain[-1], held, loglik)[step % 2][:, 0].round(DECIMALS)
            weakest = np.minimum(chains[step, : len(scores)].round(DECIMALS), scores)
            chain.append(np.lexsort([scores, weakest])[-1])
        low = chain[::-1][1::2]
        return np.column_stack([self.start[low], self.stop[low]])

    def _held(self, counts: Array) -> Array:
        below = np.insert(np.cumsum(counts, axis=0, dtype=float), 0, 0, axis=0)
        return below[self.stop] - below[self.start]

    def _summaries(self, counts: Array) -> tuple[Array, Array]:
        """Each interval's count, and its log-likelihood at a height of its own."""
        held = self._held(counts)
        return held, special.xlogy(held, held / self.widths[:, None])

    def _scores(self, right: int, held: Array, loglik: Array) -> tuple[Array, Array]:
        """The evidence of a fall, and of a rise, to one interval from each on its left."""
        left = slice(self.n_left[right])
        total, width = held[left] + held[right], self.widths[left, None] + self.widths[right]
        pooled = total * np.log(np.maximum(total, 1) / width)
        deviance = 2 * (loglik[left] + loglik[right] - pooled)
        fall = held[left] / self.widths[left, None] - held[right] / self.widths[right]
        z = np.copysign(np.sqrt(np.abs(deviance)), fall)
        size = 1 / (1 / self.sizes[left, None] + 1 / self.sizes[right])
        # The two halves of the data have the size 1/4, and go free.
        penalty = _penalty(size) - _penalty(1 / 4)
        return z - penalty, -z - penalty

    def _chains(self, held: Array, loglik: Array) -> Array:
        """The weakest score of the best chain, by its number of steps, last interval and column."""
        chains = np.full((self.steps + 1, *held.shape), -np.inf)
        chains[0] = np.inf
        for right in np.flatnonzero(self.n_left).tolist():
            scores = self._scores(right, held, loglik)
            for step in range(self.steps):
                weakest = np.minimum(chains[step, : self.n_left[right]], scores[step % 2])
                chains[step + 1, right] = weakest.max(axis=0)
        return chains


def _penalty(size: Array | float) -> Array | float:
    return PENALTY * np.sqrt(2 * np.log(np.e / size))


def _intervals(bins: int) -> tuple[Array, Array]:
    """The ends of intervals of 1, 2, 3, 4, 6, 8, 12, ... bins, in the order of their last edges."""
    lengths = {first * 2**power for first in (1, 3) for power in range(bins.bit_length())}
    ends = [
        (start + length, start)
        for length in lengths
        for start in range(0, bins - length + 1, max(1, round(STRIDE * length)))
    ]
    stop, start = np.array(sorted(ends)).T
    return start, stop
