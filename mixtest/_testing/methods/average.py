"""The average likelihood ratio of many fixed mixtures of k + 1 components to the fit of k.

Against a known null distribution, no test has more power on average over a set of alternatives
than the mean of their likelihood ratios. Once a sample is standardised by its own fit, each log
ratio is a sum of one tabulated function. So a batch costs one matrix product, and no mixture of
k + 1 is ever fitted.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..._base.checks import Array
from ..._base.messages import InputError, Option
from ..._data.batch import LEAST_SHARE_OF_BIN, Batch
from ..._families import Family
from ..._fitting.likelihood import at_points, joint
from ..._fitting.replicates import NullModel
from ..._fitting.scores import score_vectors
from ..._fitting.search import Fits
from ..._fitting.sums import normalise
from .alternatives import NARROWEST, Alternatives
from .base import Method
from .projection import Projection

#: Only this many mixtures are averaged: those whose expected gain in twice the log-likelihood is
#: nearest to BORDERLINE. No test sees much fainter ones, and a plainer one resembles some of these.
KEPT, BORDERLINE = 512, 9
#: The share of the average that goes to clusters too tight for those mixtures.
TIGHT = 0.01
#: Among unbinned values, such a cluster is a run of about this many neighbours.
RUNS = 3, 5, 8, 13, 21
#: The ratios are tabulated at these normal scores, and at these multiples of the outermost.
NEAR_KNOTS, FAR_KNOTS = np.linspace(-5, 5, 125), (1.1, 1.25, 1.5, 2, 3, 5, 10)
#: A ratio is capped at e to this power, so that its moments are finite.
MOST_LOG_RATIO = 50


@dataclass(frozen=True)
class AverageRatio(Method):
    """Twice the logarithm of one plus the average ratio, which is never negative."""

    name = "alr"
    title = "Average likelihood-ratio"
    compares_fits = False
    bin_width = 0.1  # Finer bins keep a little more power, and cost this test next to nothing.

    @staticmethod
    def obstacle(family: Family, truncated: bool) -> str | None:
        """Why a sample cannot be standardised by its fit, if it cannot."""
        if not family.pivotal:
            return f"not {family} ones, whose shape changes with the estimates"
        if truncated:
            return "and not in truncated data, whose limits would move with the estimates"
        return None

    def check(self, family: Family, k: int, truncated: bool = False) -> None:
        if obstacle := self.obstacle(family, truncated):
            raise InputError(
                "method",
                Option("method", "alr"),
                f" only tests components of a location-scale family, {obstacle}. ",
                "The other methods have no such limit; ",
                Option("method", "auto"),
                " uses this one where it applies.",
            )

    def tail_df(self, added: int) -> int | None:
        return 2  # A ratio has mean 1, so the chance of reaching r falls like 1/r or faster.

    def statistic(self, fits: Fits) -> Array:
        family, null = fits.family, fits.source
        if self not in null.kept:
            null.kept[self] = _tabulate(null)
        knots, table, offset = null.kept[self]
        logs = _shared_out(family, *_standardised(fits), knots) @ table.T
        logs += offset
        top = logs.max(axis=1)
        logs -= top[:, None]
        # Exponentials that underflow are slow, and add nothing.
        average = top + np.log(np.exp(np.maximum(logs, -50, out=logs), out=logs).sum(axis=1))
        if family.relative_widths(NARROWEST) != 1:
            average = np.logaddexp(average, np.log(TIGHT) + _tightest(fits))
        # Equal samples must tie, whatever the order of their sums.
        return np.round(2 * np.logaddexp(0, average), 6)


def _standardised(fits: Fits) -> tuple[Array, Array]:
    """Each row's points and counts, with every component of its fit moved onto the null model's."""
    family, batch, theta = fits.family, fits.batch, fits.fit(fits.k).theta
    own, null = (family.to_values(each[1:, ..., None]) for each in (theta, fits.source.theta))
    x = family.transported(batch.x.astype(float), own, null)
    if fits.k == 1 and batch.quadrature is None:
        return x[0], batch.counts
    shares = joint(family, batch, theta)[0]
    counts = at_points(batch, normalise(shares))[1]
    # Dividing each count by its posterior probabilities would smooth the replicates, but not the
    # data, whose components stay put. So the parts get the noise of a multinomial draw, in its
    # normal form, which no rounding error can make jump. The seed is fixed: a statistic has none.
    noise = np.sqrt(counts * shares) * np.random.default_rng(0).standard_normal(shares.shape)
    divided = shares * (counts - noise.sum(axis=0)) + noise
    return np.hstack([*x]), np.hstack([*divided])


def _tightest(fits: Fits) -> Array:
    """The log ratio of each row's most crowded window, less the log of the number of windows.

    A window is a bin or two, or else the span of a few neighbouring observations.
    """
    batch, n = fits.batch, fits.batch.n
    if fits.source.binned:
        chances = fits.source.expected.counts[0]
        one = chances, batch.counts[:, : len(chances)]
        chance, held = (np.concatenate([a, a[..., 1:] + a[..., :-1]], axis=-1) for a in one)
        windows = len(chance)
    else:
        x, theta = np.sort(batch.x).astype(float), fits.fit(fits.k).theta[..., None]
        half_step = batch.least_spread(x) / (2 * LEAST_SHARE_OF_BIN)
        weights, own = np.exp(theta[0]), fits.family.to_values(theta[1:])
        ends = x - half_step, x + half_step
        low, high = ((weights * fits.family.cdf(end, *own)).sum(axis=0) for end in ends)
        held = np.array([m for m in RUNS if m < n])
        chance = np.transpose([(high[:, m:] - low[:, :-m]).min(axis=1) for m in held])
        windows = len(held) * int(n)
    expected = n * np.maximum(chance, 1e-15)
    held = np.maximum(held, expected)
    return (held * np.log(held / expected) - held + expected).max(axis=1) - np.log(windows)


def _tabulate(null: NullModel) -> tuple[Array, Array, Array]:
    """Knots, each mixture's log ratio there, and a constant to add to its sum."""
    family, nodes, project = null.family, null.expected.x, Projection(null)
    mixtures = Alternatives.around(null)

    # The gain is about 4n times the squared Hellinger distance to the nearest mixture of k.
    ratios = np.minimum(mixtures.ratios(nodes), np.exp(MOST_LOG_RATIO))
    gain = 4 * null.n * project(np.sqrt(null.averaged(ratios)))[1] ** 2 @ project.chances
    kept = mixtures[np.argsort(np.abs(np.log(gain / BORDERLINE + 1e-30)), kind="stable")[:KEPT]]
    knots = _knots(null)
    table = np.log(kept.ratios(knots[None]))

    # A ratio must average 1 under the null hypothesis as recorded, rounding included. Multiples
    # of the scores sum to 0 at every fit, so they may be taken off first if that costs less.
    to_nodes = _shared_out(family, nodes.T, np.ones((1, 1)), knots).T
    logs = null.averaged(table @ to_nodes)
    slopes, residuals = project(logs)
    both = logs, residuals + (logs @ project.chances)[:, None]
    cost = np.log(np.exp(np.minimum(both, MOST_LOG_RATIO)) @ project.chances).min(axis=0)
    if null.theta.shape[1] > 1:
        # Standardising cannot match the weights, so here the scores do not quite sum to 0.
        scores = score_vectors(family, Batch.of_rows(knots[None]), null.theta)[1][:, 0]
        scores -= (null.averaged(scores @ to_nodes) @ project.chances)[:, None]
        table -= slopes[:, 1:] @ scores
    return knots, table, special.log_softmax(kept.log_prior) - null.n * cost


def _knots(null: NullModel) -> Array:
    family, link = null.family, null.family.support.link
    values = family.to_values(null.theta[1:, :, 0])
    near = link.forward(family.ppf(special.ndtr(NEAR_KNOTS[:, None]), *values))
    middle = np.median(near, axis=0)
    with np.errstate(over="ignore"):
        far = link.inverse(middle + np.multiply.outer(FAR_KNOTS, near[[0, -1]] - middle))
    return np.union1d(link.inverse(near), far[np.abs(family.logpdf(far, *values)) < 1e6])


def _shared_out(family: Family, x: Array, counts: Array, knots: Array) -> Array:
    """Each row's counts, shared between the knots on either side: shape (rows, knots)."""
    link = family.support.link
    place = np.interp(link.forward(x), link.forward(knots), np.arange(len(knots)))
    below = np.minimum(place.astype(int), len(knots) - 2)
    upper, size = counts * (place - below), len(x) * len(knots)
    index = (below + len(knots) * np.arange(len(x))[:, None]).ravel()
    total = np.bincount(index, (counts - upper).ravel(), size)
    return (total + np.bincount(index + 1, upper.ravel(), size)).reshape(len(x), -1)
