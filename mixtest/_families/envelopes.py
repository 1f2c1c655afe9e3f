"""Closed-form bounds on the tails of g and of g²/ψ, for components g and ψ of certain families.

Gorshenin derives them for normal components. They extend to Cauchy, exponential and gamma ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from .._base.checks import Array
from .base import Family, Values
from .positive import Exponential, Gamma
from .real import Cauchy, Normal

#: A chance whose logarithm is below this is too near underflow to be inverted.
LEAST_LOG_CHANCE = -600
#: Two precisions that agree to this relative error are equal: it is a few roundings.
ROUNDING = 4e-15


class Component(NamedTuple):
    """One distribution of a family."""

    family: Family
    values: Values

    def logpdf(self, x: Array | float) -> Array:
        return self.family.logpdf(np.asarray(x, float), *map(np.asarray, self.values))


def has_envelope(family: Family) -> bool:
    """Whether `tail_limit` and `ratio_limit` take this family's components."""
    return isinstance(family, Normal | Cauchy | Exponential | Gamma)


def has_published_envelope(family: Family) -> bool:
    """Whether Gorshenin's own derivation covers this family."""
    return isinstance(family, Normal)


def tail_limit(g: Component, log_mass: float, side: int) -> float:
    """A point with a chance of at most exp(`log_mass`) beyond it, on the lower or upper side."""
    log_mass = min(log_mass, np.log(0.5))
    if gamma := _as_gamma(g):
        scale, shape = gamma
        if side < 0:
            return 0.0
        if log_mass < LEAST_LOG_CHANCE:  # Chernoff: beyond z lies at most 2^shape exp(−z/2).
            return 2 * scale * (shape * np.log(2) - log_mass)
        return scale * special.gammainccinv(shape, np.exp(log_mass))
    loc, scale = g.values
    if isinstance(g.family, Normal):
        return loc - side * scale * special.ndtri_exp(log_mass)
    with np.errstate(over="ignore"):
        return loc + side * scale / np.pi * np.exp(-log_mass)


def ratio_limit(g: Component, psi: Component, log_mass: float, side: int) -> float:
    """A point beyond which g²/ψ has a mass of at most exp(`log_mass`), or the end of the line."""
    if isinstance(psi.family, Cauchy):
        return _over_cauchy(g, psi, log_mass, side)
    if isinstance(g.family, Normal) and isinstance(psi.family, Normal):
        return _normal_over_normal(g, psi, log_mass, side)
    if (top := _as_gamma(g)) and (bottom := _as_gamma(psi)):
        shape, rate = 2 * top[1] - bottom[1], 2 / top[0] - 1 / bottom[0]
        return _gamma_over_gamma(g, psi, shape, rate, log_mass) if side > 0 else 0.0
    return side * np.inf


def _as_gamma(g: Component) -> tuple[float, float] | None:
    """The scale and shape of a gamma or exponential component."""
    if isinstance(g.family, Exponential):
        return g.values[0], 1.0
    return (g.values[0], g.values[1]) if isinstance(g.family, Gamma) else None


def _log_multiple(g: Component, psi: Component, envelope: Component, x: float) -> float:
    """The log of the multiple of `envelope` that equals g²/ψ at x."""
    return float(2 * g.logpdf(x) - psi.logpdf(x) - envelope.logpdf(x))


def _normal_over_normal(g: Component, psi: Component, log_mass: float, side: int) -> float:
    """g²/ψ = exp(−q t² + b t + c), with t measured from the mean of g."""
    (loc, scale), (psi_loc, psi_scale) = g.values, psi.values
    q, b = 1 / scale**2 - 1 / (2 * psi_scale**2), (loc - psi_loc) / psi_scale**2
    if q * scale**2 >= ROUNDING:
        envelope = Component(g.family, (loc + b / (2 * q), (2 * q) ** -0.5))
        return tail_limit(envelope, log_mass - _log_multiple(g, psi, envelope, loc), side)
    if q * scale**2 > -ROUNDING and side * b < 0:
        c = 2 * g.logpdf(loc) - psi.logpdf(loc)
        return float(loc + (log_mass + np.log(abs(b)) - c) / b)
    return side * np.inf


def _gamma_over_gamma(
    g: Component, psi: Component, shape: float, rate: float, log_mass: float
) -> float:
    """The upper limit where g²/ψ is a multiple of x^(shape − 1) exp(−rate x)."""
    if rate <= 0:
        return np.inf
    # Without a positive shape that is no density, but it falls faster than an exponential one.
    envelope = Component(Gamma(), (1 / rate, shape if shape > 0 else 1.0))
    mean = envelope.values[1] / rate
    limit = tail_limit(envelope, log_mass - _log_multiple(g, psi, envelope, mean), 1)
    return limit if shape > 0 else max(limit, mean)


def _over_cauchy(g: Component, psi: Component, log_mass: float, side: int) -> float:
    """g/ψ = π (γ² + (x − m)²) g/γ is bounded, by bounds on g and on (x − loc)² g."""
    if gamma := _as_gamma(g):  # These bounds hold beyond x = scale.
        loc, (scale, shape) = 0.0, gamma
        mode, peak = scale * max(shape - 1, 1), scale * (shape + 1)
        height, moment = np.exp(g.logpdf(mode)), peak**2 * np.exp(g.logpdf(peak))
    else:
        loc, scale = g.values
        height = np.exp(g.logpdf(loc))
        moment = scale**2 * height
    psi_loc, psi_scale = psi.values
    ratio = np.pi * ((psi_scale**2 + 2 * (loc - psi_loc) ** 2) * height + 2 * moment) / psi_scale
    limit = tail_limit(g, log_mass - np.log(ratio), side)
    return max(limit, scale) if gamma and side > 0 else limit
