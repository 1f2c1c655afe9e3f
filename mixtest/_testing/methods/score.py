"""Gorshenin's score tests, made valid for estimated components.

Each candidate's score is projected off the scores of the fitted parameters (Neyman's C(α)) and
standardised. The statistic is the largest of these, and needs no fit of k + 1 components.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..._base.checks import Array
from ..._data.batch import Batch
from ..._families import Family
from ..._fitting.likelihood import at_points, joint
from ..._fitting.scores import score_vectors
from ..._fitting.search import Fits
from ..._fitting.settings import BLOCK_BYTES
from ..._fitting.starts import pieces
from ..._fitting.sums import normalise
from .base import Method
from .projection import Projection

#: No candidate is narrower than this multiple of the least spread that the bins resolve, since a
#: score, unlike a fit, is not held back by the data.
MARGIN = 4 / 3
#: A candidate whose efficient score has less variance, for each unit of weight, is all but a
#: combination of the fitted parameters' scores.
LEAST_VARIANCE = 1e-5


@dataclass(frozen=True)
class LargestScore(Method):
    compares_fits = False

    @abstractmethod
    def candidates(self, family: Family) -> tuple[Array, Array, Array]:
        """Pieces of a component, as normal scores and relative widths, and how they combine."""

    def wanted(self, fits: Fits, positions: Array) -> Array | bool:
        """Which components' candidates to try: shape (k, candidates)."""
        return True

    def statistic(self, fits: Fits) -> Array:
        family, batch, source = fits.family, fits.batch, fits.source
        positions, widths, blend = self.candidates(family)
        widths = _resolved_widths(fits, positions, widths)

        def scores(rows: Batch, theta: Array) -> tuple[Array, Array, Array]:
            """At each point: the pieces' weighted densities, the mixture's, and its scores."""
            density, nuisance = score_vectors(family, rows, theta)
            piece = pieces(family, theta, positions, widths)
            piece[0] = theta[0, :, None]
            g = joint(family, rows, piece.reshape(len(theta), -1, theta.shape[2]))[0]
            return np.exp(g, out=g), density, nuisance

        # The projection, variance and skewness of each score are those under the null model.
        project, weights = Projection(source), np.exp(source.theta[0])
        g, density, _ = scores(source.expected, source.theta)
        ratios = source.averaged(g[:, 0] * _reciprocal(density)).reshape(fits.k, len(positions), -1)
        slopes, residual = project(blend @ (ratios - weights[:, None]))
        variance, third = (residual**power @ project.chances for power in (2, 3))
        usable = (variance > LEAST_VARIANCE * weights) & self.wanted(fits, positions)

        def totals(rows: Batch, theta: Array) -> tuple[Array, Array]:
            g, density, nuisance = scores(rows, theta)
            counts = at_points(rows, density)[1]
            ratios = np.vecdot(g, counts * _reciprocal(density)).reshape(fits.k, len(positions), -1)
            return ratios, np.vecdot(nuisance, counts)

        null, sums = fits.fit(fits.k).theta, []
        height = max(1, 3 * BLOCK_BYTES // (fits.k * len(positions) * batch.x[0].nbytes))
        for top in range(0, len(batch), height):
            block, theta = batch[top : top + height], null[..., top : top + height]
            ratios, nuisance = totals(block, theta)
            # Each total is set against what the row's own fit expects of it.
            if block.window:
                expected, usual = totals(block.window, theta)
                score, nuisance = blend @ (ratios - expected), nuisance - usual
            else:
                score = blend @ (ratios - batch.n * np.exp(theta[0])[:, None])
                score -= batch.n * slopes[..., :1]
            sums.append(score - slopes[..., 1:] @ nuisance)
        variance = np.where(usable, variance, np.inf)[..., None]
        # A score's variance grows with its component's weight, which differs between replicates.
        growth = np.maximum(np.exp(null[0]) / weights, 0.2)[:, None]
        z = np.concatenate(sums, axis=-1) / np.sqrt(batch.n * variance * growth)
        skewness = third[..., None] / np.sqrt(batch.n * variance**3)
        return _skew_corrected(np.maximum(z, 0), np.maximum(skewness, 1e-3)).max(axis=(0, 1))


def _reciprocal(log_density: Array) -> Array:
    return np.exp(np.minimum(-log_density, 60))  # The bound suits single precision.


def _resolved_widths(fits: Fits, positions: Array, widths: Array) -> Array:
    """The pieces' relative widths, raised where the bins are too wide: shape (k, pieces, 1)."""
    family, source = fits.family, fits.source
    values = family.to_values(pieces(family, source.theta, positions)[1:])
    least = MARGIN * source.expected.least_spread(family.centre(*values))
    deviation = family.deviation(*values)
    return np.maximum(widths[:, None], least / deviation)


def _skew_corrected(z: Array, skewness: Array) -> Array:
    """The root deviance of a Poisson count with this z and skewness, which is closer to normal.

    Without it the candidates in the tails, which hinge on a point or two, would drown the rest.
    """
    t = z * skewness
    return np.sqrt(2 * np.maximum(special.xlog1py(1 + t, t) - t, 0)) / skewness


@dataclass(frozen=True)
class Addition(LargestScore):
    """A further component anywhere."""

    name = "addition"
    title = "Addition score"

    def candidates(self, family: Family) -> tuple[Array, Array, Array]:
        rows = [(np.linspace(-3.5, 3.5, 12), 1.0)]
        if family.allowed_widening(np.full(1, 0.5)) != 1:  # A width is estimated.
            rows = [(np.linspace(-2, 2, 11), 0.3), (np.linspace(-2.8, 2.8, 9), 0.6)]
            rows += [(np.array([-3, -1.5, 1.5, 3]), 1.0), (np.zeros(1), 1.4)]
        positions = np.concatenate([positions for positions, _ in rows])
        widths = np.concatenate([np.full(len(positions), width) for positions, width in rows])
        return positions, widths, np.eye(len(positions))

    def wanted(self, fits: Fits, positions: Array) -> Array:
        # Each component searches its own ground. A piece on a neighbour's is redundant, and its
        # variance changes too much from one replicate to the next to be taken from the null model.
        family, theta = fits.family, fits.source.theta
        x = family.ppf(special.ndtr(positions), *family.to_values(theta[1:]))
        shares = joint(family, Batch.of_rows(x), theta)[0]
        normalise(shares)
        return (np.diagonal(shares).T >= 0.75) | (np.abs(positions) < 1.3)


@dataclass(frozen=True)
class Splitting(LargestScore):
    """A piece of an existing component, or a symmetric pair of pieces: an even split."""

    name = "splitting"
    title = "Splitting score"

    def candidates(self, family: Family) -> tuple[Array, Array, Array]:
        positions = np.array([-0.75, 0.75, -1.3, 1.3, 0.0])
        widths = np.array([0.66, 0.66, 0.7, 0.7, 0.6])
        if family.allowed_widening(np.full(1, 0.5)) == 1:  # No width is estimated.
            # The wide piece sees a distant group that a heavy-tailed fit has simply left out.
            widths = np.array([1, 1, 1, 1, 1.3])
        return positions, widths, np.vstack([[0.5, 0.5, 0, 0, 0], np.eye(5)])
