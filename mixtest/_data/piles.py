"""Values that are far more common than their neighbours: point masses, and pile-ups at a limit."""

import numpy as np
from scipy import special

from .._base.checks import Array

#: The chance that smooth data show a pile anywhere.
FALSE_ALARM = 0.001
#: Fewer equal values than this are a coincidence, or a row entered twice.
LEAST_PILE = 3
#: The cells on each side from which a cell's usual count is judged.
NEIGHBOURS = 5
#: In a table of at most this many cells a pile-up is too blunt to stand out.
FEW_CELLS = 30
#: An empty cell is no accident where this many observations were to be expected (p = 0.007).
MISSED = 5
#: Spread out at the density beside it, a pile-up is at most this many times as long as the rest of
#: the data, allowing for its share. For a normal that is under 1, and for an exponential 1.3.
LONGEST_TAIL = 6


def piles(cells: Array, counts: Array, times: float) -> Array:
    """Which of the sorted `cells` hold significantly more than `times` their neighbours' counts.

    Cells are numbered so that neighbours differ by 1. Exact values have no neighbours.
    """
    found, heavy = np.zeros(len(cells), bool), np.flatnonzero(counts >= LEAST_PILE)
    below = np.r_[0, np.cumsum(counts)]

    def held(low: int, high: int) -> Array:
        first = np.searchsorted(cells, cells[heavy] + low)
        last = np.searchsorted(cells, cells[heavy] + high, side="right")
        # Beyond 2⁵³ a cell's number is its neighbour's too.
        return np.maximum(
            below[last] - below[first] - counts[heavy] * (first <= heavy) * (heavy < last), 0
        )

    fuller = np.maximum(held(-NEIGHBOURS, -1), held(1, NEIGHBOURS))
    beside = np.maximum(held(-1, -1), held(1, 1))
    # Isolated values are judged against the chance of a tie anywhere else.
    ties = np.mean(counts[counts < LEAST_PILE] > 1) if len(heavy) < len(cells) else 1.0
    share = np.where(fuller > 0, 1 / (NEIGHBOURS + 1), min(ties, 1 / (NEIGHBOURS + 1)))
    chance = special.betainc(counts[heavy] - 1, fuller + 1, share)
    usual = np.maximum(fuller / NEIGHBOURS, beside)
    found[heavy] = (chance * len(cells) < FALSE_ALARM) & (counts[heavy] > times * usual)
    return found


def piles_up(x: Array, cells: Array, counts: Array, tabulated: bool) -> bool:
    """Whether the first value is a limit at which all those beyond it were recorded.

    The arrays run inwards from that end, so `x` and `cells` increase. A table's end classes are
    often open, so for `tabulated` data less evidence will do.
    """
    if len(x) < 5 or counts[0] < LEAST_PILE:
        return False
    if cells[3] - cells[0] == 3:  # The next cells are filled, and show a trend.
        # What the next cell outwards would hold if the logarithms of the counts went on bending.
        outer, inner = counts[:2] / counts[1:3]
        ratio = min(outer, inner, 1)
        missed = counts[0] * ratio * min(outer / inner, 1)
        # Many quantities end at 0 by their nature, and there only an excess is evidence.
        if cells[-1] - cells[0] < FEW_CELLS and x[0] != 0:
            return bool(missed >= MISSED or (tabulated and counts[0] * ratio >= LEAST_PILE))
        trend = counts[1] * max(counts[1] / counts[2], 1)
        if counts[0] - trend < 3 * np.sqrt(counts[0] + 2 * trend):
            return False
    # The other values run up to it: the gap is like the next few, and small beside their spread.
    inward, reached = x - x[0], np.cumsum(counts[1:])
    quartile = inward[1 + np.searchsorted(reached, 0.75 * reached[-1])]
    close = inward[1] <= min(3 * np.diff(inward[1:12]).max(), 0.4 * (quartile - inward[1]))
    # And they are dense enough there for the pile to be the rest of their distribution.
    nearest = np.searchsorted(reached, min(10, reached[-1] / 2))
    length = counts[0] / reached[nearest] * inward[1 + nearest]
    dense = length * reached[-1] / counts.sum() <= LONGEST_TAIL * quartile
    return bool(close and dense and piles(cells, counts, 1.5)[0])
