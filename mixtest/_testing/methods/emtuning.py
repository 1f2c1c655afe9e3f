"""The EM-test's published tuning formulas and limiting distributions, and where those hold.

Each belongs to a model that a family names in its `published`. Others borrow the nearest tuning.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..._base.checks import Array
from ..._fitting.likelihood import joint
from ..._fitting.search import Fits
from ..._fitting.starts import pieces
from ..limits import ChiBar, Limit
from .base import finely_recorded
from .projection import Projection

#: The limiting distributions held their level with this many observations in each component.
LEAST_SIZE = 30


def penalties(fits: Fits, null: Array) -> tuple[float, Array | float]:
    """The strengths of the penalty on each β, and of that on the widths for each row."""
    published, k, n = fits.family.published, fits.k, fits.source.n
    if published == "normal" and k in (2, 3):
        logits = special.logit(overlaps(null)).sum(axis=0)
        a, b, c = (1.859, 0.577, 60.453) if k == 2 else (1.602, 0.240, 130.394)
        return 1.0, 0.35 * special.expit(-a - b * logits - c / n)
    for parameter in fits.family.parameters:
        if parameter.width and parameter.fixed is None:
            return 1.0, 1.0 if parameter.shared else 0.25 if k == 1 else 0.2
    if k > 3:
        return 0.5, 0.0
    rho = np.diagonal(correlations(fits), 1).sum()
    if published == "exponential":
        return special.expit([0.74 + 82 / n, 2.3 - 8.5 * rho, 2.2 - 5.9 * rho][k - 1]), 0.0
    scores = [5 - 10.6 * rho - 123 / n, 3.3 - 5.5 * rho - 165 / n]
    return 0.54 if k == 1 else 0.5 * special.expit(scores[k - 2]), 0.0


def overlaps(theta: Array) -> Array:
    """For each two neighbouring normals, the mean chance of taking one's draw for the other's."""

    def mistaken(own: Array, other: Array) -> Array:
        # In the units of `own`, `other` is the likelier where a z² + b z + c > 0.
        shift, ratio = (other[1] - own[1]) * np.exp(-own[2]), np.exp(2 * (own[2] - other[2]))
        a, b = (1 - ratio) / 2, shift * ratio
        c = other[0] - own[0] + own[2] - other[2] - shift * b / 2
        a = np.where(np.abs(a) < 1e-9, 1e-9, a)
        root = np.sqrt(np.maximum(b * b - 4 * a * c, 0))
        between = np.abs(special.ndtr((root - b) / (2 * a)) - special.ndtr((-root - b) / (2 * a)))
        return np.where(a > 0, 1 - between, between)

    left, right = theta[:, :-1], theta[:, 1:]
    return np.clip((mistaken(left, right) + mistaken(right, left)) / 2, 1e-16, 1 - 1e-16)


def correlations(fits: Fits) -> Array:
    """The correlations of the components' second-order scores, after projecting off the first."""
    family, null = fits.family, fits.source
    near = pieces(family, null.theta, np.array([-0.02, 0, 0.02])).reshape(len(null.theta), -1, 1)
    ratios = np.exp(joint(family, null.expected, near)[0][:, 0] - null.log_density)
    second = np.diff(null.averaged(ratios).reshape(fits.k, 3, -1), 2, 1)[:, 0]
    project = Projection(null)
    residual = project(second)[1] * np.sqrt(project.chances)
    residual /= np.linalg.norm(residual, axis=1, keepdims=True) + 1e-300
    return np.clip(residual @ residual.T, -1 + 1e-12, 1 - 1e-12)


@dataclass(frozen=True)
class EqualScaleLimit:
    """The larger of Z₁² + 2 log 0.6 and (Z₂⁺)², for independent standard normals."""

    def sf(self, t: Array) -> Array:
        one, two = special.chdtrc(1, t - 2 * np.log(0.6)), ChiBar((0.5, 0.5)).sf(t)
        return one + two - one * two

    def __str__(self) -> str:
        return "limiting distribution of Chen and Li"


def published_limit(fits: Fits) -> Limit | None:
    published, k = fits.family.published, fits.k
    if published == "normal":
        return ChiBar((0,) * 2 * k + (1,))
    if published == "normal, equal scales":
        return EqualScaleLimit() if k == 1 else None
    if fits.family.n_parameters(1) > 1:  # The rest holds for any family with one parameter.
        return None
    if k == 1 or k > 3:
        return ChiBar((0.5, 0.5)) if k == 1 else None
    rho = correlations(fits)
    if k == 2:
        both = np.arccos(rho[0, 1]) / (2 * np.pi)
        return ChiBar((0.5 - both, 0.5, both))
    r, s, t = (np.roll([rho[0, 1], rho[0, 2], rho[1, 2]], i) for i in range(3))
    partial = np.clip((r - s * t) / np.sqrt((1 - s**2) * (1 - t**2)), -1, 1)
    none, one = (
        0.5 - np.arccos(r).sum() / (4 * np.pi),
        0.75 - np.arccos(partial).sum() / (4 * np.pi),
    )
    return ChiBar((none, one, 0.5 - none, 0.5 - one))


def limit_is_accurate(fits: Fits) -> bool:
    """Whether the sample is like those in which the limit was found to hold its level."""
    smallest = fits.source.n * np.exp(fits.source.theta[0]).min()
    return (
        bool(fits.family.published)
        and finely_recorded(fits)
        and fits.k <= 3
        and smallest >= LEAST_SIZE
    )
