"""The likelihood of an observation that is only known to lie in an interval."""

import numpy as np

from .._base.checks import Array
from .._data.batch import Observations
from .._families import Family, Values
from .sums import normalise

#: Over an interval no wider than a component's spread, four Gauss–Legendre nodes give seven
#: digits. They cost far less than a distribution function, and do not underflow in the tails.
NODES, WEIGHTS = (a[:, None, None, None] / 2 for a in np.polynomial.legendre.leggauss(4))
#: A smaller probability has underflowed, and the nodes' estimate stands.
LEAST_PROBABILITY = 1e-300


def interval_terms(family: Family, intervals: Observations, theta: Array) -> tuple[Array, Array]:
    """log(weight × probability), of shape (k, rows, intervals), and the scores of each."""
    values, support = family.to_values(theta[1:, ..., None]), family.support
    lower, upper, bounded = intervals.lower, intervals.upper, np.isfinite(intervals.width)
    width = np.where(bounded, intervals.width, 0)
    nodes = intervals.x + NODES * width
    if support.step:  # A class of counts reaches half a step past the first and the last count.
        nodes = nodes.clip(support.low, support.high)
    shares, statistics = family.terms(nodes, np.log(WEIGHTS), *values)
    logs = normalise(shares) + np.log(np.where(bounded, width, 1))
    scores = np.array(family.scores([(shares * s).sum(axis=0) for s in statistics], *values))

    # A density may be steep near an end of its support, and counts are summed, not integrated.
    room = np.minimum(intervals.x - support.low, support.high - intervals.x) * (1 - support.step)
    wide = intervals.width > np.minimum(family.spread(*values), room / 2)
    wide = np.broadcast_to(wide, logs.shape)
    above = intervals.x > family.centre(*values)
    for side, which in {1: wide & above, -1: wide & ~above}.items():
        if which.any():
            ends, own = (
                [np.broadcast_to(a, logs.shape)[which] for a in arrays]
                for arrays in ((lower, upper), values)
            )
            exact, slopes = _from_tail(family, side, np.array(ends), own)
            usable = exact > np.log(LEAST_PROBABILITY)
            logs[which] = np.where(usable, exact, logs[which])
            scores[:, which] = np.where(usable, slopes, scores[:, which])
    return logs + theta[0, ..., None], scores


def _from_tail(family: Family, side: int, ends: Array, values: Values) -> tuple[Array, Values]:
    """Log probabilities and their scores, as differences of the tail on this side."""

    def log_probability(*values: Array) -> Array:
        lower, upper = (family.sf if side > 0 else family.cdf)(ends, *values)
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(side * (lower - upper), 0))

    return log_probability(*values), family.derivatives(log_probability, values)


def probability(family: Family, lower: Array, upper: Array, values: Values) -> Array:
    """Each component's probability of each interval, from the tail that keeps its digits."""
    below, above = family.cdf(upper, *values), family.sf(lower, *values)
    return np.where(
        below < above, below - family.cdf(lower, *values), above - family.sf(upper, *values)
    ).clip(min=0)
