"""The log-likelihood of a batch, and the E-step.

Parameters travel as an array `theta` of shape (1 + parameters, k, rows): for each row of a batch,
the k components' log weights and then each of the family's parameters on the scale of its link.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch
from .._families import Family, Values
from .intervals import interval_terms
from .settings import BLOCK_BYTES, BLOCK_POINTS
from .sums import normalise

#: Added to a component's size, so that an empty one has means.
EMPTY = 1e-30


class Expectation(NamedTuple):
    """What the E-step finds for each row."""

    loglik: Array
    #: The expected number of observations from each component: shape (k, rows).
    size: Array
    #: Their mean score in each parameter: shape (parameters, k, rows).
    scores: Array
    #: Their mean covariate, if they have one.
    covariates: tuple[Array, ...] = ()


def joint(family: Family, batch: Batch, theta: Array) -> tuple[Array, Values]:
    """log(weight × density) at the points, of shape (k, rows, points), and their statistics."""
    values = family.to_values(theta[1:, ..., None])
    return family.terms(batch.x, theta[0, ..., None], *values, *batch.covariates)


def log_density(family: Family, batch: Batch, theta: Array) -> Array:
    return normalise(joint(family, batch, theta)[0])


def at_points(batch: Batch, density: Array) -> tuple[Array, Array]:
    """Each row's log-likelihood, and its counts at the points, from the log density there.

    An observation in an interval is shared among the interval's nodes as the density suggests.
    """
    if batch.quadrature is None:
        return np.vecdot(density, batch.counts), batch.counts
    # The bound keeps a count over a probability finite.
    density = np.exp(np.maximum(density, 0.7 * np.log(np.finfo(density.dtype).tiny)))
    chances = density @ batch.quadrature.T
    counts = density * ((batch.counts / chances) @ batch.quadrature)
    return np.vecdot(np.log(chances), batch.counts), counts


def e_step(family: Family, batch: Batch, theta: Array) -> Expectation:
    values = family.to_values(theta[1:])
    found = None
    if batch.x.size:
        loglik, sums = _sums_over_points(family, batch, theta[0], values)
        size = sums[0] + EMPTY
        means = sums[1:] / size
        last = len(means) - len(batch.covariates)
        scores = np.array(family.scores(means[:last], *values))
        found = Expectation(loglik, size, scores, tuple(means[last:]))
    if batch.intervals:
        shares, scores = interval_terms(family, batch.intervals, theta)
        loglik = np.vecdot(normalise(shares, batch.intervals.counts), batch.intervals.counts)
        size = shares.sum(axis=-1) + EMPTY
        found = _combined(Expectation(loglik, size, np.vecdot(shares, scores) / size), found)
    assert found is not None
    if batch.window:
        found = _truncated(found, e_step(family, batch.window, theta), batch.n, theta)
    return found


def _sums_over_points(
    family: Family, batch: Batch, log_weights: Array, values: Values
) -> tuple[Array, Array]:
    """The log-likelihoods, and each component's sums of 1, the statistics and any covariate."""
    (k, rows), points = log_weights.shape, batch.x.shape[1]
    width = min(points, BLOCK_POINTS)
    height = max(1, BLOCK_BYTES // (k * width * batch.x.itemsize))
    loglik, blocks = np.zeros(rows), []
    for top in range(0, rows, height):
        part = slice(top, top + height)
        block = batch if rows <= height else batch[part]
        offset, *own = (array[:, part, None] for array in (log_weights, *values))
        sums = np.zeros(1)
        for left in range(0, points, width):
            piece = block if points == width else _columns(block, slice(left, left + width))
            shares, statistics = family.terms(piece.x, offset, *own, *piece.covariates)
            if piece.quadrature is None:
                loglik[part] += np.vecdot(normalise(shares, piece.counts), piece.counts)
            else:
                loglik[part], counts = at_points(piece, normalise(shares))
                shares *= counts
            size = shares @ np.ones(shares.shape[-1], shares.dtype)
            totals = (np.vecdot(shares, s) for s in (*statistics, *piece.covariates))
            sums = sums + np.array([size, *totals])
        blocks.append(sums)
    return loglik, np.concatenate(blocks, axis=-1)


def _columns(batch: Batch, part: slice) -> Batch:
    covariates = tuple(covariate[:, part] for covariate in batch.covariates)
    return replace(batch, x=batch.x[:, part], counts=batch.counts[:, part], covariates=covariates)


def _combined(one: Expectation, two: Expectation | None) -> Expectation:
    if two is None:
        return one
    size = one.size + two.size
    scores = (one.size * one.scores + two.size * two.scores) / size
    return Expectation(one.loglik + two.loglik, size, scores)


def _truncated(seen: Expectation, window: Expectation, n: float, theta: Array) -> Expectation:
    """Condition on the window. For EM, the observations outside it are missing data."""
    # Past this, so little of the mixture is in the window that the total would overflow.
    total = n * np.exp(np.minimum(-window.loglik / n, 50))
    size = seen.size + np.maximum(total * np.exp(theta[0]) - window.size, 0)
    scores = (seen.size * seen.scores - window.size * window.scores) / size
    return Expectation(seen.loglik - window.loglik, size, scores)


def contributions(family: Family, batch: Batch, theta: Array) -> tuple[Array, Array, Array]:
    """For each observation: log(weight × likelihood) and the scores under each component, and
    its count. The observations run along the last axis, the points before the intervals."""
    terms, statistics = joint(family, batch, theta)
    values = family.to_values(theta[1:, ..., None])
    scores = np.array([np.broadcast_to(s, terms.shape) for s in family.scores(statistics, *values)])
    if not batch.intervals:
        return terms, scores, batch.counts
    more = *interval_terms(family, batch.intervals, theta), batch.intervals.counts
    pairs = zip((terms, scores, batch.counts), more, strict=True)
    return tuple(np.concatenate(pair, axis=-1) for pair in pairs)  # type: ignore[return-value]
