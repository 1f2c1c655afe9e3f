"""What the plots of a fit show, as plain arrays."""

import numpy as np

from .._base.checks import Array
from .._data.condensing import merged
from .._data.data import Data
from .._data.mixture import Mixture
from .._data.turnbull import turnbull

#: A histogram has from the first to the second of these numbers of bars.
BARS = 8, 120
#: A survival curve has at most about this many steps.
STEPS = 2000
#: Counts with a covariate are drawn as about this many shares, enough for smooth bars.
SHARES = 20_000
#: The multiples of this number fill the interval from 0 to 1 most evenly.
GOLDEN = (5**0.5 - 1) / 2
#: A rank this near 0 or 1 has too few digits left to tell how far out its value lies.
FAR_TAIL = 1e-12


def histogram(data: Data, mixture: Mixture, theta: Array) -> tuple[Array, Array, float]:
    """The edges and heights of bars, and how many observations they leave out.

    Those are the censored ones, and a few that lie far from the rest.
    """
    x, counts, bounded = _sorted_values(data, mixture, theta)
    inner = x[np.searchsorted(np.cumsum(counts), data.n * np.array([0.025, 0.975]))]
    span = np.ptp(inner) or np.ptp(x)
    shown = (inner[0] - span <= x) & (x <= inner[1] + span) & bounded
    x, counts = x[shown], counts[shown]
    # Freedman and Diaconis's width, for the quartiles within components.
    quartiles = mixture._quantiles(np.array([0.25, 0.75]))
    within = mixture.weights @ (quartiles[1] - quartiles[0]) / data.unit
    narrowest, widest = np.ptp(x) / np.array(BARS[::-1])
    width = np.clip(2 * within * data.n ** (-1 / 3), narrowest, widest) or 1.0
    edges = _edges(data, x, width)
    totals = np.histogram(np.clip(x, edges[0], edges[-1]), edges, weights=counts)[0]
    edges = np.unique(np.clip(data.origin + data.unit * edges, *data.recording.window))
    return edges, totals[: len(edges) - 1] / data.n / np.diff(edges), data.n - counts.sum()


def _edges(data: Data, x: Array, width: float) -> Array:
    """Bars of about this width. They end with the values, and so never reach past a limit."""
    if not (grid := data.grid):
        span = np.ptp(x) or width
        return x[0] + np.linspace(0, span, round(span / width) + 1)
    first, last = np.floor(grid.number(x[[0, -1]])) + np.array([0, 1])
    if not data.single.any() and last - first <= BARS[1]:  # Each class has its own bar.
        return grid.value(np.arange(first, last + 1))
    # Each bar covers whole cells: fewer of them where the rounding is coarser.
    lower, upper = grid.cell(x)
    step = (upper - lower).min()
    width = step * max(round(width / step), 1)
    # What is left over joins the last bar, since a sliver would make one value look tall.
    wanted = np.arange(lower[0] + step / 2, max(upper[-1] - (width - step) / 2, upper[0]), width)
    return grid.value(np.union1d(np.floor(grid.number(wanted)), last))


def _sorted_values(data: Data, mixture: Mixture, theta: Array) -> tuple[Array, Array, Array]:
    """The values as at a typical covariate, their counts, and which of them are not censored."""
    seen = data.observations
    x, counts, bounded = seen.x, seen.counts, np.isfinite(seen.width)
    if data.covariates:
        x, counts = _at_typical_covariate(data, mixture, theta)
        bounded = np.ones(len(x), bool)
    order = np.argsort(x, kind="stable")
    return x[order], counts[order], bounded[order]


def _at_typical_covariate(data: Data, typical: Mixture, theta: Array) -> tuple[Array, Array]:
    """The values that rank in a typical row as these do in their own, and their counts.

    Under a right fit they follow `typical`. Rates would not, being noisier in the smaller rows.
    """
    seen, family, step = data.observations, data.family, data.family.support.step
    values = *family.to_values(theta[1:]), data.covariates[0].T
    below, upto = (
        family.cdf(x[:, None], *values) @ np.exp(theta[0]) for x in (seen.x - step, seen.x)
    )
    # A count holds a range of ranks, and is shared out over it.
    parts = max(SHARES // len(seen), 1) if step else 1
    offsets = (np.arange(len(seen))[:, None] * GOLDEN % 1 + np.arange(parts)) / parts
    ranks = below[:, None] + offsets * (upto - below)[:, None]
    points = typical._points(*typical.ppf([FAR_TAIL, 1 - FAR_TAIL]))
    moved = np.interp(ranks, typical.cdf(points), points)
    moved = (np.ceil(moved) if step else moved) - data.origin
    plain = family.comparable(seen.x[None], *data.covariates).T
    x = np.where(np.minimum(ranks, 1 - ranks) > FAR_TAIL, moved / data.unit, plain)
    return x.ravel(), np.repeat(seen.counts / parts, parts)


def overlapping(data: Data) -> bool:
    """Whether intervals overlap other observations, as lifetimes do. Bars cannot show it."""
    seen = data.observations
    order = np.argsort(seen.lower, kind="stable")
    slack = 1e-6 * np.where(np.isfinite(seen.width), seen.width, 0)[order]
    reach = np.maximum.accumulate(seen.upper[order] - slack)
    return not data.single.all() and bool((reach[:-1] > seen.lower[order][1:] + slack[1:]).any())


def survival(data: Data) -> tuple[Array, Array]:
    """Values, and the share of the sample above each, by Kaplan and Meier's or Turnbull's rule."""
    seen = merged(data.observations, STEPS, data.n)[0]
    # A single value takes place at its point. Those censored there outlive it.
    single = seen.width < np.ptp(seen.x) / BARS[1]
    lower, upper = np.where(single, seen.x, seen.lower), np.where(single, seen.x, seen.upper)
    places = np.unique(upper)
    at, past = np.searchsorted(places, lower), np.searchsorted(places, lower, "right")
    first = np.where(single, at, past)
    masses = turnbull(first, np.searchsorted(places, upper) + 1, seen.counts, len(places))
    above = np.r_[1, 1 - np.cumsum(masses)].clip(min=0)
    if np.isinf(places[-1]):  # The curve ends, level, at the last observation.
        places[-1], above[-1] = seen.x.max(), above[-2]
    start = lower[np.isfinite(lower)].min()
    return data.origin + data.unit * np.r_[start, places], above


def quantile_pairs(data: Data, mixture: Mixture, theta: Array) -> tuple[Array, Array]:
    """The fit's quantiles and the data's: at every rank, or in a large sample all the extremes."""
    n = max(round(data.n), len(data.observations))
    ranks = np.unique(np.round(np.r_[np.geomspace(1, n, 300), np.linspace(1, n, min(n, 600))]))
    q = (np.union1d(ranks, n + 1 - ranks) - 0.5) / n
    if overlapping(data):
        x, above = survival(data)
        steps = np.flatnonzero(-np.diff(above) > 0.1 / n) + 1
        observed, q = x[steps], 1 - (above[steps] + above[steps - 1]) / 2
    else:
        x, counts, bounded = _sorted_values(data, mixture, theta)
        index = np.searchsorted(np.cumsum(counts), q * data.n)
        kept = bounded[index]
        observed, q = data.origin + data.unit * x[index][kept], q[kept]
    low, high = mixture.cdf(data.recording.window) if data.window else (0, 1)
    return mixture.ppf(low + q * (high - low)), observed
