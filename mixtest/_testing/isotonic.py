"""The maximum likelihood histogram with a limited number of modes.

A histogram has at most k modes if it can be cut into 2k runs that rise and fall in turn, of which
any may be empty. The best fit to one run is an isotonic regression, and dynamic programming finds
the best cuts, so the maximum is exact.
"""

import numpy as np
from scipy import optimize, special

from .._base.checks import Array

RISING, FALLING = 0, 1


def fit_histogram(edges: Array, counts: Array, modes: int) -> Array:
    """The expected count of each bin under the best histogram with at most `modes` modes."""
    monotone, widths = _monotone(edges, counts), np.diff(edges)
    best, starts = np.r_[0, np.full(len(counts), -np.inf)], []
    for direction in (RISING, FALLING) * modes:
        totals = best[:, None] + monotone[direction]
        best = totals.max(axis=0)
        starts.append((direction, totals.argmax(axis=0)))

    heights, stop = counts / widths, len(counts)
    for direction, start in reversed(starts):
        run = slice(start[stop], stop)
        if run.start < run.stop:
            heights[run] = optimize.isotonic_regression(
                heights[run], weights=widths[run], increasing=direction == RISING
            ).x
        stop = run.start
    return heights * widths


def _monotone(edges: Array, counts: Array) -> Array:
    """The log-likelihood of the best monotone fit, by direction, first edge and last edge.

    The last level of a rising fit spans the final bins that together have the greatest height.
    What lies before those is a shorter rising fit, which is already known.
    """
    below = np.r_[0, np.cumsum(counts)]
    table = np.full((2, len(edges), len(edges)), -np.inf)
    table[:, np.arange(len(edges)), np.arange(len(edges))] = 0
    for stop in range(1, len(edges)):
        starts = np.arange(stop)[::-1]
        held, widths = below[stop] - below[starts], edges[stop] - edges[starts]
        heights = held / widths
        for direction, extreme in ((RISING, np.maximum), (FALLING, np.minimum)):
            is_record = heights == extreme.accumulate(heights)
            last = np.maximum.accumulate(np.where(is_record, np.arange(stop), 0))
            before = table[direction, starts, starts[last]]
            table[direction, starts, stop] = before + special.xlogy(held[last], heights[last])
    return table
