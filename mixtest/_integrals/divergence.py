"""The α- and β-divergences.

Both are ∫ q^total φ(p/q), with φ(r) = (r^power − power r + power − 1) / (power (power − 1)).
The α-divergence has power α and total 1. The β-divergence has both equal to β + 1.
"""

from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from .._base import checks as check
from .._base.checks import Array
from .._data.mixture import Mixture
from .._families import Family, Parameter
from .density import LOG_ZERO, Density
from .quadrature import PRECISE, QUICK, Integral
from .tails import convergence

#: Rows that are integrated together: few enough for their arrays to stay in the cache.
BLOCK = 256
#: A power nearer 0 than this is 0, since its product with a log ratio could underflow.
LEAST_POWER = 1e-220
#: How far a nearby fit lies on a link's scale: far above rounding, and yet within every range.
NUDGE = 1e-6


class Index(NamedTuple):
    """Which divergence."""

    power: float
    total: float

    @classmethod
    def of(cls, alpha: float | None, beta: float | None) -> Index:
        if (alpha is None) == (beta is None):
            raise ValueError(f"Give one of alpha and beta; got alpha={alpha!r} and beta={beta!r}.")
        if beta is None:
            return cls(check.number("alpha", alpha), 1.0)
        return cls(check.number("beta", beta) + 1, beta + 1.0)

    def integrand(self, log_p: Array, log_q: Array, log_factor: Array | float = 0.0) -> Array:
        """A factor times q^total φ(p/q), accurate at every power and where p is near q."""
        power, total = self
        log_p, log_q = np.maximum(log_p, LOG_ZERO), np.maximum(log_q, LOG_ZERO)
        d = log_p - log_q

        def log_term(t: float) -> Array:
            """The log of p^t q^(total − t)."""
            if t in (0, total):
                return total * (log_q if t == 0 else log_p)
            return t * log_p + (total - t) * log_q

        # φ is the second divided difference of r^t at t = 0, 1 and the power. The first ones start
        # from whichever of 0 and 1 is nearer the power, so that the last divisor is not small.
        near, other = (1, 0) if power > 0.5 else (0, 1)
        at_near = log_term(near)

        def slope(t: float) -> Array:
            """A first divided difference, without overflow on the way."""
            gap = abs(t - near)
            if gap < LEAST_POWER:
                return d * np.exp(at_near + log_factor)
            rise = np.expm1(-gap * np.abs(d))
            rise *= np.exp(np.maximum(at_near, log_term(t)) + log_factor)
            return np.copysign(rise, d) / gap

        with np.errstate(over="ignore", invalid="ignore"):
            value = np.abs(slope(other) - slope(power)) / abs(other - power)
        overflowed = np.isnan(value)
        return (
            np.where(overflowed, np.where(d == 0, 0, np.inf), value) if overflowed.any() else value
        )


#: Twice this divergence is ∫ (p − q)².
SQUARED = Index(2, 2)


class Comparison:
    """Pairs of mixtures, one pair a row, whose densities are found once for all divergences."""

    def __init__(self, p: Density, q: Density) -> None:
        self.p, self.q = p, q

    @cached_property
    def _blocks(self) -> list[tuple[slice, Integral]]:
        blocks = [slice(top, top + BLOCK) for top in range(0, self.p.n_rows, BLOCK)]
        return [(rows, Integral([self.p.rows(rows), self.q.rows(rows)])) for rows in blocks]

    def divergence(self, index: Index, tolerance: float = QUICK) -> Array:
        """The divergence of each row, by default to a relative 1e-4."""
        infinite, cancellation = convergence(self.p, self.q, *index)
        values = [
            integral.of(index.integrand, tolerance, infinite[rows], cancellation[rows])
            for rows, integral in self._blocks
        ]
        return np.concatenate(values)

    def squared_distance(self) -> Array:
        """∫ (p − q)² for each row, for two densities of one family."""
        signed = np.vstack([self.p.weights, -self.q.weights])
        values = np.concatenate([self.p.values, self.q.values], axis=1)
        with np.errstate(all="ignore"):
            overlap = self.p.family.overlap(list(values[:, :, None]), list(values[:, None]))
            if overlap is None:
                return 2 * self.divergence(SQUARED)
            distance = np.maximum(np.einsum("ir,ijr,jr->r", signed, overlap, signed), 0)
        # A component whose square has no integral may yet cancel with its twin.
        unclear = ~np.isfinite(distance)
        if unclear.any():
            rest = Comparison(self.p.rows(unclear), self.q.rows(unclear))
            distance[unclear] = 2 * rest.divergence(SQUARED)
        return distance


def always_infinite(family: Family, index: Index) -> bool:
    """Whether a nearby fit of two components is infinitely far from every fit of one."""
    position, *others = family.parameters
    # At the bounds of a position, rounding could not tell nearby fits apart.
    parameters = replace(position, bounds=None), *others
    trials = map(_nearby_estimates, parameters, family.to_linked(family.standard()), strict=True)
    # Every combination is a row. The three components are the one, and then the two.
    linked = np.array(list(product(*trials))).transpose(1, 2, 0)
    log_weights = np.broadcast_to(np.log([[1.0], [0.5], [0.5]]), linked[:1].shape)
    theta = np.concatenate([log_weights, linked])
    one, two = Density.fitted(family, theta[:, :1]), Density.fitted(family, theta[:, 1:])
    return bool(convergence(two, one, *index).infinite.all())


def _nearby_estimates(parameter: Parameter, standard: float) -> list[Array]:
    """Linked values of one component, typical or extreme, and of two near it on any side."""
    if parameter.fixed is not None:
        return [np.full(3, standard)]
    bounds = [bound for bound in parameter.bounds or () if np.isfinite(bound)]
    # The moves are unequal, as those of estimates are. Symmetric ones could cancel in the tails.
    moves = [(0, 1, 1), (0, -1, -1)] if parameter.shared else [(0, 1, 2), (0, -1, -2), (0, 1, -2)]
    starts = [standard, *map(parameter.link.forward, bounds)]
    return [start + NUDGE * np.array(move) for start, move in product(starts, moves)]


def divergence(
    p: Mixture, q: Mixture, *, alpha: float | None = None, beta: float | None = None
) -> float:
    """The α- or β-divergence of `p` from `q`, for any real index.

    Parameters
    ----------
    p, q : Mixture
        Both continuous, or both of counts. Their families may differ.
    alpha : float, optional
        The index of ∫ {p^α q^(1−α) − α p + (α − 1) q} / (α (α − 1)). α = 1 gives the
        Kullback–Leibler divergence KL(p‖q), α = 0 gives KL(q‖p), and α = 2 half Pearson's χ².
    beta : float, optional
        The index of ∫ {p (p^β − q^β)/β − (p^(β+1) − q^(β+1))/(β + 1)}. β = 0 gives KL(p‖q), β = 1
        half the squared distance between the densities, and β = −1 the Itakura–Saito divergence.
        Give exactly one of `alpha` and `beta`.

    Returns
    -------
    float
        The integral, or for counts the sum, to a relative error of about 1e-8. It is `inf` where
        it diverges, which is decided from the form of the tails, or is past the largest float.

    References
    ----------
    Nakanishi (2011). Master's thesis summary, University of Tokyo.

    Examples
    --------
    >>> import mixtest as mt
    >>> round(mt.divergence(mt.Mixture("normal", loc=1), mt.Mixture("normal"), alpha=1), 9)
    0.5
    >>> mt.divergence(mt.Mixture("t", df=2), mt.Mixture("normal"), alpha=1)
    inf
    """
    index = Index.of(alpha, beta)
    pair = Comparison(_density("p", p), _density("q", q))
    if p.family.support.step != q.family.support.step:
        raise ValueError(
            f"p and q must both be continuous, or both be of counts; got {p.family} and {q.family}."
        )
    return float(pair.divergence(index, PRECISE)[0])


def _density(name: str, mixture: Mixture) -> Density:
    if not isinstance(mixture, Mixture) or not mixture.family.parameters:
        raise TypeError(
            f"{name} must be a Mixture of one of mixtest's families; got {type(mixture).__name__}. "
            "For a fit, pass its .mixture."
        )
    return Density.of(mixture)
