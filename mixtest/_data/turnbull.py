"""Turnbull's estimate of a distribution from intervals. For lifetimes it is Kaplan–Meier's."""

import numpy as np

from .._base.checks import Array

#: The iteration ends once no mass changes by this factor, which neither a plot nor a test can see.
TOLERANCE, MOST_ITERATIONS = 1e-6, 1000


def totals_over(masses: Array, first: Array, last: Array) -> Array:
    """The sum of the masses in each range of places, from `first` to just before `last`."""
    below = np.concatenate([[0], np.cumsum(masses)])
    return below[last] - below[first]


def totals_at(amounts: Array, first: Array, last: Array, places: int) -> Array:
    """For each place, the sum of the amounts of the ranges that cover it."""
    changes = np.bincount(first, amounts, places + 1) - np.bincount(last, amounts, places + 1)
    return np.cumsum(changes)[:-1]


def turnbull(first: Array, last: Array, counts: Array, places: int) -> Array:
    """The masses at the places that make these counts of ranges most likely, by EM."""
    masses, shares = np.full(places, 1 / places), counts / counts.sum()
    for _ in range(MOST_ITERATIONS):
        growth = totals_at(shares / totals_over(masses, first, last), first, last, places)
        masses *= growth
        if growth.max() < 1 + TOLERANCE:
            break
    return masses
