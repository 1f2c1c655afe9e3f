"""A family that can be skewed either way, and heavy-tailed or flat-topped."""

# A family names the parameters that its base class takes as `*values`.
# mypy: disable-error-code="override"

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from .._base.checks import Array
from .base import TailTerms, Terms, Values, like
from .parameters import Parameter
from .real import ROOT_TWO_PI, LocationScale

#: The inverse sinh of a normal score is kept within this, so that the score's square is finite
#: in single precision.
FURTHEST = 15


@dataclass(frozen=True)
class SinhArcsinh(LocationScale):
    """Jones and Pewsey's sinh–arcsinh components: a normal variable Z, bent and stretched.

    With a the `asymmetry` and t the `tailweight`, a value is
    ``loc + scale * (sinh(t * arcsinh(Z) + a) - sinh(a)) / (t * cosh(a))``. So `loc` is the median,
    and `scale` the standard deviation of a normal with the same density there. The normal itself
    has a = 0 and t = 1.

    Parameters
    ----------
    asymmetry : float, optional
        The known asymmetry of every component: positive for a long right tail. An estimate lies
        from −3 to 3.
    tailweight : float, optional
        The known weight of every component's tails, which is above 1 for heavy ones. An estimate
        lies from 0.1 to 4.
    equal_asymmetry, equal_tailweight, equal_scale : bool
        Whether one value is estimated for all components.

    References
    ----------
    Jones, M. C. and Pewsey, A. (2009). Sinh-arcsinh distributions. Biometrika 96, 761–780.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.SinhArcsinh(asymmetry=1, tailweight=1)).ppf([0.1, 0.5, 0.9]).round(2)
    array([-0.81,  0.  ,  1.76])
    """

    asymmetry: float | None = None
    tailweight: float | None = None
    equal_asymmetry: bool = False
    equal_tailweight: bool = False
    equal_scale: bool = False
    name = "sinh-arcsinh"
    # Past these bounds the shape hardly changes, but for a spike at its edge.
    parameters = (
        *LocationScale.parameters,
        Parameter("asymmetry", bounds=(-3, 3)),
        Parameter("tailweight", "log", bounds=(0.1, 4)),
    )

    def _bent(self, x: Array, loc: Any, scale: Any, a: Any, t: Any) -> tuple[Array, Array, Array]:
        """The standardised value v, y = v + sinh(a), and the inverse sinh of the normal score."""
        v = (x - like(x, loc)) * like(x, t * np.cosh(a) / scale)
        y = v + like(x, np.sinh(a))
        return v, y, (np.arcsinh(y) - like(x, a)) / like(x, t)

    def terms(self, x: Array, offset: Any, loc: Any, scale: Any, a: Any, t: Any) -> Terms:
        v, y, u = self._bent(x, loc, scale, a, t)
        u = np.minimum(np.maximum(u, -FURTHEST), FURTHEST)
        z, cosh, inverse = np.sinh(u), np.cosh(u), 1 / np.sqrt(1 + y * y)
        terms = like(x, offset + np.log(np.cosh(a) / (ROOT_TWO_PI * scale))) - z * z / 2
        terms += np.log(cosh * inverse)
        # The derivatives of the log density in u, and in y.
        in_u = z / cosh - z * cosh
        in_y = (in_u / like(x, t) - y * inverse) * inverse
        return terms, (in_y, in_y * v, in_u, in_u * u)

    def scores(self, statistics: Values, loc: Any, scale: Any, a: Any, t: Any) -> Values:
        in_y, stretch, in_u, bend = statistics
        for_a = (stretch + 1) * np.tanh(a) + in_y * np.cosh(a) - in_u / t
        return -in_y * t * np.cosh(a) / scale, -stretch - 1, for_a, stretch - bend

    def spread(self, loc: Any, scale: Any, a: Any, t: Any) -> Array:
        # The short side is steeper: this is the slope of the quantiles at a normal score near 1.
        return scale * np.minimum(np.cosh(np.abs(a) - t) / np.cosh(a), 1)

    def resolved(self, values: Values, least: Array) -> Values:
        return values[0], np.maximum(values[1], least), *values[2:]

    def _normal_scores(self, x: Array, values: Values) -> Array:
        return np.sinh(np.clip(self._bent(np.asarray(x, float), *values)[2], -FURTHEST, FURTHEST))

    def _at_scores(self, z: Array, loc: Any, scale: Any, a: Any, t: Any) -> Array:
        return loc + scale * (np.sinh(t * np.arcsinh(z) + a) - np.sinh(a)) / (t * np.cosh(a))

    def cdf(self, x: Array, *values: Any) -> Array:
        return special.ndtr(self._normal_scores(x, values))

    def sf(self, x: Array, *values: Any) -> Array:
        return special.ndtr(-self._normal_scores(x, values))

    def ppf(self, q: Array, *values: Any) -> Array:
        return self._at_scores(special.ndtri(q), *values)

    def isf(self, q: Array, *values: Any) -> Array:
        return self._at_scores(-special.ndtri(q), *values)

    def tail(self, side: int, loc: Any, scale: Any, a: Any, t: Any) -> TailTerms:
        slope = t * np.cosh(a) / scale
        lead = -np.exp(2 / t * (np.log(2 * slope) - side * a)) / 8
        shift = side * (np.sinh(a) / slope - loc)
        return [(lead, 2 / t, 0), (lead * 2 / t * shift, 2 / t - 1, 0), (1 / t - 1, 0, 1)]
