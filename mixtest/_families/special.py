"""Special functions that an E-step needs in pairs, and far more quickly than SciPy gives them."""

from functools import cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import special

from .._base.checks import Array


@cache
def _log_erfcx_coefficients() -> list[float]:
    """A polynomial for log(erfcx(u)/t) in t = 1/(1 + u/2), good to single precision."""
    series = Chebyshev.interpolate(lambda t: np.log(special.erfcx(2 / t - 2) / t), 9, (0, 1))
    return series.convert(kind=Polynomial).coef[::-1].tolist()


def log_ndtr(z: Array) -> tuple[Array, Array]:
    """The logarithm of the normal distribution function, and its derivative."""
    half_square = z * z / 2
    if z.dtype == np.float32:
        t = 1 / (1 + np.abs(z) * 8**-0.5)
        scaled = np.zeros_like(t)
        for coefficient in _log_erfcx_coefficients():
            scaled *= t
            scaled += coefficient
        scaled = t / 2 * np.exp(scaled)
    else:
        scaled = special.erfcx(np.abs(z) * 0.5**0.5) / 2
    # The tail beyond z is scaled × exp(−z²/2). Below 0 the factor stays apart, as it may underflow.
    factor, below = np.exp(-np.minimum(half_square, 60)), (z < 0).astype(z.dtype)
    above = 1 - below
    rest = below * scaled + above * (1 - scaled * factor)
    return np.log(rest) - below * half_square, (below + above * factor) * (2 * np.pi) ** -0.5 / rest


@cache
def _log_factorials() -> Array:
    return special.gammaln(1 + np.arange(2**13) / 2)


def log_factorial(x: Array) -> Array:
    """The logarithm of x!. Many small counts are looked up, with the midpoints of their bins."""
    table = _log_factorials()
    if np.size(x) > len(table) and x.min() >= 0 and 2 * x.max() < len(table):
        return table[(2 * x).astype(int)]
    return special.gammaln(np.add(x, 1, dtype=float))


def log_gamma(z: Array) -> tuple[Array, Array]:
    """The logarithm of the gamma function and its derivative, to about 1e-10, for z above 0."""
    # Four steps of the recurrence make Stirling's series accurate. z(z+3) + 2 is (z+1)(z+2).
    outer, w = z * (z + 3), z + 4
    product, log_w, r = outer * (outer + 2), np.log(w), 1 / w
    s = r * r
    value = r * (1 / 12 + s * (-1 / 360 + s * (1 / 1260 + s * (-1 / 1680 + s / 1188))))
    slope = s * (1 / 12 + s * (-1 / 120 + s * (1 / 252 + s * (-1 / 240 + s / 132))))
    value += (w - 0.5) * log_w - w - np.log(product) + np.log(2 * np.pi) / 2
    return value, log_w - r / 2 - slope - (4 * z + 6) * (outer + 1) / product


def log_gamma_past(shape: Array, counts: Array) -> tuple[Array, Array]:
    """`log_gamma(shape + counts)`. Where a row's counts repeat, each is worked out only once."""
    points, shape = np.shape(counts)[-1:], np.asarray(shape)
    if points and shape.shape[-1:] == (1,) and 0 <= counts.min() <= counts.max() < points[0] / 2:
        whole = counts.astype(int)
        if (whole == counts).all():
            size = whole.max() + 1
            index = whole + size * np.arange(shape.size).reshape(shape.shape)
            value, slope = log_gamma(shape + np.arange(size))
            return value.take(index), slope.take(index)
    return log_gamma(shape + counts)
