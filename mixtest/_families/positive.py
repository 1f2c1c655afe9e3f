"""Families of positive values: gamma, exponential, lognormal and Weibull. And the beta."""

# A family names the parameters that its base class takes as `*values`.
# mypy: disable-error-code="override"

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from .._base.checks import Array
from .base import Analytic, Matrix, TailTerms, Terms, Values, like, on_power_scale
from .parameters import SCALE, Parameter, Support
from .real import Normal, advance_variance

NORMAL = Normal()


def _log(x: Array) -> Array:
    """The logarithm, and −∞ at 0 and below."""
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(x, 0))


def shape_information(shape: Array) -> Array:
    """shape² ψ′(shape) − shape within 4%: a gamma's information about log shape, given its mean."""
    return 0.5 + 1 / (6 * shape + 2)


@dataclass(frozen=True)
class Gamma(Analytic):
    """Gamma components, with `scale` and `shape` as in SciPy. The mean is their product.

    Parameters
    ----------
    shape : float, optional
        The known shape of every component. An estimate lies from 0.05 to 1e9.
    equal_shape : bool
        Whether one shape is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Gamma(shape=2), scale=[1, 10]).means
    array([ 2., 20.])
    """

    shape: float | None = None
    equal_shape: bool = False
    name = "gamma"
    # Below the lower bound the quantiles underflow. Above the upper the constant loses its digits.
    parameters = (SCALE, Parameter("shape", "log", bounds=(0.05, 1e9), width=-0.5))

    @property
    def support(self) -> Support:
        return Support(0, closed=self.shape == 1)

    @property
    def published(self) -> str | None:
        return "exponential" if self.shape else None

    def terms(self, x: Array, offset: Any, scale: Any, shape: Any) -> Terms:
        # In units of the mean, the large terms of a narrow component cancel before rounding.
        u = x * like(x, 1 / (scale * shape))
        excess, logs = u - 1, np.log(u + np.finfo(x.dtype).tiny)
        constant = (shape - 1) * np.log(shape) - shape - special.gammaln(shape) - np.log(scale)
        deviance = excess - logs
        terms = like(x, offset + constant) - like(x, shape - 1) * deviance - excess
        return terms, (excess, deviance)

    def scores(self, statistics: Values, scale: Any, shape: Any) -> Values:
        excess, deviance = statistics
        return shape * excess, shape * (np.log(shape) - special.digamma(shape) + excess - deviance)

    def information(self, scale: Any, shape: Any) -> Matrix:
        return (shape, shape), (shape, shape + shape_information(shape))

    def advance(self, linked: Array, step: Array, information: Array) -> Array:
        # The M-step is linear in the mean, and nearly so in the reciprocal of the shape.
        for_shape = on_power_scale(np.minimum(step[1], 0.9), -1)
        return linked + np.array([on_power_scale(step.sum(axis=0), 1) - for_shape, for_shape])

    def centre(self, scale: Any, shape: Any) -> Array:
        return scale * shape

    def spread(self, scale: Any, shape: Any) -> Array:
        return scale * np.sqrt(shape)

    def cdf(self, x: Array, scale: Any, shape: Any) -> Array:
        return special.gammainc(shape, np.maximum(x, 0) / scale)

    def sf(self, x: Array, scale: Any, shape: Any) -> Array:
        return special.gammaincc(shape, np.maximum(x, 0) / scale)

    def ppf(self, q: Array, scale: Any, shape: Any) -> Array:
        return scale * special.gammaincinv(shape, q)

    def isf(self, q: Array, scale: Any, shape: Any) -> Array:
        return scale * special.gammainccinv(shape, q)

    def draw(self, rng: np.random.Generator, scale: Any, shape: Any) -> Array:
        return scale * rng.standard_gamma(shape, np.broadcast(scale, shape).shape)

    def moments(self, scale: Any, shape: Any) -> tuple[Array, Array]:
        return self.centre(scale, shape), self.spread(scale, shape)

    def tail(self, side: int, scale: Any, shape: Any) -> TailTerms:
        return [(-1 / scale, 1, 0), (shape - 1, 0, 1)] if side > 0 else [(1 - shape, 0, 1)]

    def overlap(self, one: Values, two: Values) -> Array:
        (scale, shape), (scale2, shape2) = one, two
        both, rate = shape + shape2 - 1, 1 / scale + 1 / scale2
        logs = special.gammaln(both) - special.gammaln(shape) - special.gammaln(shape2)
        logs = logs - shape * np.log(scale * rate) - shape2 * np.log(scale2 * rate)
        return np.where(both > 0, rate * np.exp(logs), np.inf)


@dataclass(frozen=True)
class Exponential(Analytic):
    """Exponential components: `scale` is the mean.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Exponential(), scale=[1, 10]).sds
    array([ 1., 10.])
    """

    name = published = "exponential"
    parameters = (SCALE,)
    support = Support(0, closed=True)

    def terms(self, x: Array, offset: Any, scale: Any) -> Terms:
        z = x / like(x, scale)
        return like(x, offset - np.log(scale)) - z, (z,)

    def scores(self, statistics: Values, scale: Any) -> Values:
        return (statistics[0] - 1,)

    def information(self, scale: Any) -> Matrix:
        return ((1,),)

    def advance(self, linked: Array, step: Array, information: Array) -> Array:
        return linked + on_power_scale(step, 1)

    def centre(self, scale: Any) -> Array:
        return scale

    spread = centre

    def resolved(self, values: Values, least: Array) -> Values:
        return values

    def cdf(self, x: Array, scale: Any) -> Array:
        return -np.expm1(-np.maximum(x, 0) / scale)

    def sf(self, x: Array, scale: Any) -> Array:
        return np.exp(-np.maximum(x, 0) / scale)

    def ppf(self, q: Array, scale: Any) -> Array:
        return -scale * special.log1p(-q)

    def isf(self, q: Array, scale: Any) -> Array:
        return -scale * _log(q)

    def draw(self, rng: np.random.Generator, scale: Any) -> Array:
        return scale * rng.standard_exponential(scale.shape)

    def moments(self, scale: Any) -> tuple[Array, Array]:
        return scale, scale

    def tail(self, side: int, scale: Any) -> TailTerms:
        return [(-1 / scale, 1, 0)] if side > 0 else []

    def overlap(self, one: Values, two: Values) -> Array:
        return 1 / (one[0] + two[0])


class LogLocationScale(Analytic):
    """A family whose logarithms have a location, log `scale`, and a scale set by `shape`."""

    support = Support(0)
    pivotal = True

    def centre(self, scale: Any, shape: Any) -> Array:
        return scale

    def spread(self, scale: Any, shape: Any) -> Array:
        return scale * shape ** self.parameters[1].width


@dataclass(frozen=True)
class LogNormal(LogLocationScale):
    """Lognormal components: `scale` is the median, and `shape` the standard deviation of log x.

    Parameters
    ----------
    shape : float, optional
        The known shape of every component.
    equal_shape : bool
        Whether one shape is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.LogNormal(shape=1), scale=10).means.round(1)
    array([16.5])
    """

    shape: float | None = None
    equal_shape: bool = False
    name = "lognormal"
    parameters = (SCALE, Parameter("shape", "log", width=1))

    def terms(self, x: Array, offset: Any, scale: Any, shape: Any) -> Terms:
        logs = np.log(x)
        terms, statistics = NORMAL.terms(logs, offset, np.log(scale), shape)
        return terms - logs, statistics

    scores = staticmethod(NORMAL.scores)
    information = staticmethod(NORMAL.information)
    closed_form_scores = staticmethod(NORMAL.closed_form_scores)
    advance = staticmethod(advance_variance)

    def cdf(self, x: Array, scale: Any, shape: Any) -> Array:
        return special.ndtr(_log(x / scale) / shape)

    def sf(self, x: Array, scale: Any, shape: Any) -> Array:
        return special.ndtr(-_log(x / scale) / shape)

    def ppf(self, q: Array, scale: Any, shape: Any) -> Array:
        return scale * np.exp(shape * special.ndtri(q))

    def isf(self, q: Array, scale: Any, shape: Any) -> Array:
        return scale * np.exp(-shape * special.ndtri(q))

    def moments(self, scale: Any, shape: Any) -> tuple[Array, Array]:
        mean = scale * np.exp(shape**2 / 2)
        return mean, mean * np.sqrt(np.expm1(shape**2))

    def tail(self, side: int, scale: Any, shape: Any) -> TailTerms:
        return [(-0.5 / shape**2, 0, 2), (side * (np.log(scale) / shape**2 - 1), 0, 1)]


@dataclass(frozen=True)
class Weibull(LogLocationScale):
    """Weibull components, which exceed x with the chance exp(−(x/`scale`)^`shape`).

    Parameters
    ----------
    shape : float, optional
        The known shape of every component. An estimate is at least 0.05.
    equal_shape : bool
        Whether one shape is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Weibull(shape=2), scale=100).means.round(1)
    array([88.6])
    """

    shape: float | None = None
    equal_shape: bool = False
    name = "weibull"
    parameters = (SCALE, Parameter("shape", "log", bounds=(0.05, np.inf), width=-1))

    def _log_hazard(self, x: Array, scale: Any, shape: Any) -> Array:
        """The log of the cumulative hazard, kept from overflowing the sums that it enters."""
        logs = like(x, shape) * (_log(x) - like(x, np.log(scale)))
        return np.minimum(logs, np.log(np.finfo(x.dtype).max) / 4)

    def terms(self, x: Array, offset: Any, scale: Any, shape: Any) -> Terms:
        logs = self._log_hazard(x, scale, shape)
        hazard = np.exp(logs)
        terms = like(x, offset + np.log(shape)) - np.log(x) + logs - hazard
        return terms, (hazard, logs * (1 - hazard))

    def scores(self, statistics: Values, scale: Any, shape: Any) -> Values:
        return shape * (statistics[0] - 1), 1 + statistics[1]

    def information(self, scale: Any, shape: Any) -> Matrix:
        c = 1 - np.euler_gamma
        return (shape**2, -c * shape), (-c * shape, c**2 + np.pi**2 / 6)

    def cdf(self, x: Array, scale: Any, shape: Any) -> Array:
        return -np.expm1(-np.exp(self._log_hazard(np.asarray(x, float), scale, shape)))

    def sf(self, x: Array, scale: Any, shape: Any) -> Array:
        return np.exp(-np.exp(self._log_hazard(np.asarray(x, float), scale, shape)))

    def ppf(self, q: Array, scale: Any, shape: Any) -> Array:
        return scale * (-special.log1p(-q)) ** (1 / shape)

    def isf(self, q: Array, scale: Any, shape: Any) -> Array:
        return scale * (-_log(q)) ** (1 / shape)

    def moments(self, scale: Any, shape: Any) -> tuple[Array, Array]:
        one, two = (special.gammaln(1 + order / shape) for order in (1, 2))
        mean = scale * np.exp(one)
        return mean, mean * np.sqrt(np.abs(np.expm1(two - 2 * one)))

    def tail(self, side: int, scale: Any, shape: Any) -> TailTerms:
        if side < 0:
            return [(1 - shape, 0, 1)]
        return [(-np.exp(np.clip(-shape * np.log(scale), -700, 700)), shape, 0), (shape - 1, 0, 1)]


#: A mean of proportions or of counts stays this far inside its range, where its link is finite.
MARGIN = 1e-12
PROPORTION = Parameter("loc", "logit", bounds=(MARGIN, 1 - MARGIN))


def beta_shapes(loc: Any, shape: Any) -> tuple[Array, Array]:
    """SciPy's a and b."""
    return loc * shape, (1 - loc) * shape


@dataclass(frozen=True)
class Beta(Analytic):
    """Beta components: `loc` is the mean, and `shape` the precision, which is SciPy's a + b.

    Parameters
    ----------
    shape : float, optional
        The known precision of every component. An estimate lies from 0.1 to 1e9.
    equal_shape : bool
        Whether one precision is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Beta(), loc=0.1, shape=20).sds.round(3)  # a = 2 and b = 18
    array([0.065])
    """

    shape: float | None = None
    equal_shape: bool = False
    name = "beta"
    parameters = (PROPORTION, Parameter("shape", "log", start=4, bounds=(0.1, 1e9), width=-0.5))
    support = Support(0, 1)

    def terms(self, x: Array, offset: Any, loc: Any, shape: Any) -> Terms:
        # In double precision, since the terms of a narrow component are large and cancel.
        (a, b), x = beta_shapes(loc, shape), x.astype(float)
        logs = np.log(x), np.log1p(-x)
        return (a - 1) * logs[0] + (b - 1) * logs[1] + (offset - special.betaln(a, b)), logs

    def scores(self, statistics: Values, loc: Any, shape: Any) -> Values:
        (a, b), total = beta_shapes(loc, shape), special.digamma(shape)
        for_a = a * (statistics[0] + (total - special.digamma(a)))
        for_b = b * (statistics[1] + (total - special.digamma(b)))
        return (1 - loc) * for_a - loc * for_b, for_a + for_b

    def information(self, loc: Any, shape: Any) -> Matrix:
        a, b = beta_shapes(loc, shape)
        for_a, for_b = shape_information(a), shape_information(b)
        both = (1 - loc) * for_a - loc * for_b
        for_loc = a * (1 - loc) + (1 - loc) ** 2 * for_a + loc**2 * for_b
        return (for_loc, both), (both, for_a + for_b - shape_information(shape))

    def centre(self, loc: Any, shape: Any) -> Array:
        return loc

    def spread(self, loc: Any, shape: Any) -> Array:
        return np.sqrt(loc * (1 - loc) / shape)

    def shifted(self, scores: Array, loc: Any, shape: Any) -> Values:
        # The logit is nearly normal, and the exact quantiles are dear.
        deviation = np.minimum((loc * (1 - loc) * shape) ** -0.5, 3)
        return _inside(special.expit(special.logit(loc) + scores * deviation), True), shape

    def cdf(self, x: Array, loc: Any, shape: Any) -> Array:
        return special.betainc(*beta_shapes(loc, shape), np.clip(x, 0, 1))

    def sf(self, x: Array, loc: Any, shape: Any) -> Array:
        return self.cdf(1 - x, 1 - loc, shape)

    def ppf(self, q: Array, loc: Any, shape: Any) -> Array:
        return _inside(special.betaincinv(*beta_shapes(loc, shape), q), (q > 0) & (q < 1))

    def draw(self, rng: np.random.Generator, loc: Any, shape: Any) -> Array:
        return _inside(rng.beta(*beta_shapes(loc, shape)), True)

    def moments(self, loc: Any, shape: Any) -> tuple[Array, Array]:
        return loc, np.sqrt(loc * (1 - loc) / (shape + 1))

    def tail(self, side: int, loc: Any, shape: Any) -> TailTerms:
        return [(1 - beta_shapes(loc, shape)[side > 0], 0, 1)]


def _inside(x: Array, where: Any) -> Array:
    """Proportions, kept from rounding to 0 or 1."""
    return np.where(where, np.clip(x, 1e-300, 1 - 2**-53), x)
