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


def histogram(data: Data, mixture: Mixture) -> tuple[Array, Array, float]:
    """The edges and heights of bars, and how many observations they leave out.

    Those are the censored ones, and a few that lie far from the rest.
    """
    seen = data.observations
    x, order = _sorted_values(data)
    x, counts = x[order], seen.counts[order]
    inner = x[np.searchsorted(np.cumsum(counts), data.n * np.array([0.025, 0.975]))]
    span = np.ptp(inner) or np.ptp(x)
    shown = (inner[0] - span <= x) & (x <= inner[1] + span) & np.isfinite(seen.width)[order]
    x, counts = x[shown], counts[shown]
    # Freedman and Diaconis's width, for the quartiles within components.
    quartiles = mixture._quantiles(np.array([0.25, 0.75]))
    within = mixture.weights @ (quartiles[1] - quartiles[0]) / data.unit
    width = np.clip(2 * within * data.n ** (-1 / 3), *np.ptp(x) / np.array(BARS[::-1])) or 1.0
    edges = x[0] + width * np.arange(np.ptp(x) // width + 2)
    if grid := data.grid:  # Each bar covers a whole number of cells, and a class has its own.
        numbers = np.floor(grid.number(x[[0, -1]]))
        each = max(round(np.ptp(numbers) * width / (np.ptp(x) or 1)), 1)
        each = 1 if not data.single.any() and np.ptp(numbers) < BARS[1] else each
        edges = grid.value(np.arange(numbers[0], numbers[1] + 1 + each, each))
    totals = np.histogram(np.clip(x, edges[0], edges[-1]), edges, weights=counts)[0]
    edges = np.unique(np.clip(data.origin + data.unit * edges, *data.recording.window))
    return edges, totals[: len(edges) - 1] / data.n / np.diff(edges), data.n - counts.sum()


def _sorted_values(data: Data) -> tuple[Array, Array]:
    """The values, as they would be at a typical covariate, and their order."""
    x = data.observations.x
    x = data.family.comparable(x[None], *data.covariates)[0] if data.covariates else x
    return x, np.argsort(x, kind="stable")


def overlapping(data: Data) -> bool:
    """Whether intervals overlap other observations, as censored lifetimes do. Bars cannot show it."""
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
    first = np.where(
        single, np.searchsorted(places, lower), np.searchsorted(places, lower, "right")
    )
    masses = turnbull(first, np.searchsorted(places, upper) + 1, seen.counts, len(places))
    above = np.r_[1, 1 - np.cumsum(masses)].clip(min=0)
    if np.isinf(places[-1]):  # The curve ends, level, at the last observation.
        places[-1], above[-1] = seen.x.max(), above[-2]
    start = lower[np.isfinite(lower)].min()
    return data.origin + data.unit * np.r_[start, places], above


def quantile_pairs(data: Data, mixture: Mixture) -> tuple[Array, Array]:
    """The fit's quantiles and the data's: at every rank, or in a large sample all the extremes."""
    seen, n = data.observations, max(round(data.n), len(data.observations))
    ranks = np.unique(np.round(np.r_[np.geomspace(1, n, 300), np.linspace(1, n, min(n, 600))]))
    q = (np.union1d(ranks, n + 1 - ranks) - 0.5) / n
    if overlapping(data):
        x, above = survival(data)
        steps = np.flatnonzero(-np.diff(above) > 0.1 / n) + 1
        observed, q = x[steps], 1 - (above[steps] + above[steps - 1]) / 2
    else:
        x, order = _sorted_values(data)
        index = order[np.searchsorted(np.cumsum(seen.counts[order]), q * data.n)]
        kept = np.isfinite(seen.width[index])
        observed, q = data.origin + data.unit * x[index][kept], q[kept]
    low, high = mixture.cdf(data.recording.window) if data.window else (0, 1)
    return mixture.ppf(low + q * (high - low)), observed
