"""Families on the whole line: normal, Cauchy, t and skew-normal."""

# A family names the parameters that its base class takes as `*values`.
# mypy: disable-error-code="override"

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import special
lazy from scipy import stats

from .._base.checks import Array
from .base import Analytic, Family, Matrix, TailTerms, Terms, Values, like, on_power_scale
from .parameters import LOCATION, SCALE, Link, Parameter
from .special import log_ndtr

ROOT_TWO, ROOT_TWO_PI = 2**0.5, (2 * np.pi) ** 0.5
#: A table of informations has about this many nodes. Neighbours then differ by less than matters.
TABLE_NODES = 400


class LocationScale(Analytic):
    """A family whose first two parameters are a location and a scale."""

    parameters: tuple[Parameter, ...] = (LOCATION, replace(SCALE, width=1))

    def centre(self, *values: Any) -> Array:
        return values[0]

    def spread(self, *values: Any) -> Array:
        return values[1]

    deviation = spread

    def information(self, *values: Any) -> Matrix:
        # In units of the scale it depends on the shapes alone, so it is looked up.
        grids, table = _information_table(type(self))
        places = []
        for parameter, grid, value in zip(self.parameters[2:], grids, values[2:], strict=True):
            place = (parameter.link.forward(value) - grid[0]) / (grid[1] - grid[0])
            places.append(np.clip(np.round(place), 0, len(grid) - 1).astype(int))
        matrix = table[:, :, *places]
        matrix[0] /= values[1]
        matrix[:, 0] /= values[1]
        return matrix  # type: ignore[return-value]

    def widened(self, values: Values, factor: Array) -> Values:
        return values[0], values[1] * factor, *values[2:]


@cache
def _information_table(kind: type[LocationScale]) -> tuple[list[Array], Array]:
    """Grids of the linked shapes, and the information at their nodes for a scale of 1."""
    family, shapes = kind(), kind.parameters[2:]
    size = round(TABLE_NODES ** (1 / len(shapes)))
    ends = (p.link.forward(np.array(p.bounds, float)) for p in shapes)
    grids = [np.linspace(low, high, size) for low, high in ends]
    nodes = np.meshgrid(*grids, indexing="ij")
    values = [0.0, 1.0]
    values += [p.link.inverse(node)[..., None] for p, node in zip(shapes, nodes, strict=True)]
    # The trapezoid rule in the inverse sinh of x, which reaches heavy tails.
    u = np.linspace(-6, 6, 301)
    logs, statistics = family.terms(np.sinh(u), np.log(np.cosh(u)), *values)
    scores = np.array(family.scores(statistics, *values))
    chances = special.softmax(logs, axis=-1)
    return grids, np.einsum("p...x,q...x,...x->pq...", scores, scores, chances)


class Symmetric(LocationScale):
    """A family that is symmetric about its location."""

    def sf(self, x: Array, *values: Any) -> Array:
        return self.cdf(-x, -values[0], *values[1:])

    def isf(self, q: Array, *values: Any) -> Array:
        return -self.ppf(q, -values[0], *values[1:])


def advance_variance(linked: Array, step: Array, information: Array) -> Array:
    """A location after its step, and a log scale after its step is taken in the variance."""
    return linked + np.array([step[0], on_power_scale(step[1], 2)])


@dataclass(frozen=True)
class Normal(Symmetric):
    """Normal components: `loc` is the mean and `scale` the standard deviation.

    Parameters
    ----------
    scale : float, optional
        The known standard deviation of every component.
    equal_scale : bool
        Whether one standard deviation is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> x = mt.datasets.load("faithful_waiting")
    >>> mt.fit(x, 2, family=mt.Normal(equal_scale=True)).mixture.sds.round(1)
    array([5.9, 5.9])
    """

    scale: float | None = None
    equal_scale: bool = False
    name = "normal"
    covariate = "errors"

    @property
    def published(self) -> str:
        if self.scale:
            return "normal, known scale"
        return "normal, equal scales" if self.equal_scale else "normal"

    def terms(self, x: Array, offset: Any, loc: Any, scale: Any) -> Terms:
        z = x - like(x, loc + 0 * scale)  # The sum has the shape of both.
        z *= like(x, 1 / (ROOT_TWO * scale))
        square = z * z
        return like(x, offset - np.log(ROOT_TWO_PI * scale)) - square, (z, square)

    def scores(self, statistics: Values, loc: Any, scale: Any) -> Values:
        return ROOT_TWO / scale * statistics[0], 2 * statistics[1] - 1

    def information(self, loc: Any, scale: Any) -> Matrix:
        return (scale**-2.0, 0), (0, 2)

    def closed_form_scores(self, scores: Array, loc: Any, scale: Any) -> Values:
        # The new variance is taken about the new mean.
        return scores[0], scores[1] - (scale * scores[0]) ** 2

    advance = staticmethod(advance_variance)

    def from_medians(self, median: Array, deviation: Array) -> Values:
        return median, np.sqrt(np.pi / 2) * deviation

    def cdf(self, x: Array, loc: Any, scale: Any) -> Array:
        return special.ndtr((x - loc) / scale)

    def ppf(self, q: Array, loc: Any, scale: Any) -> Array:
        return loc + scale * special.ndtri(q)

    def draw(self, rng: np.random.Generator, loc: Any, scale: Any) -> Array:
        return loc + scale * rng.standard_normal(np.broadcast(loc, scale).shape)

    def moments(self, loc: Any, scale: Any) -> tuple[Array, Array]:
        return loc, scale

    def tail(self, side: int, loc: Any, scale: Any) -> TailTerms:
        return [(-0.5 / scale**2, 2, 0), (side * loc / scale**2, 1, 0)]

    def overlap(self, one: Values, two: Values) -> Array:
        return np.exp(self.logpdf(one[0], two[0], np.hypot(one[1], two[1])))

    def from_sample(self, covariate: Array, unit: float) -> Array:
        return (np.maximum(covariate, 1e-4 * covariate.mean()) / unit) ** -2.0  # 0 is all but 0.

    def in_frame(self, origin: float, unit: float, covariate: Array | None = None) -> Any:
        plain = super().in_frame(origin, unit)
        return plain if covariate is None else WithErrors(plain, covariate)


class WithErrors(LocationScale):
    """Normal components that are measured with a known error for each row.

    The covariate is the precision of each measurement, 1 / error². The scale is estimated as the
    log of its hypotenuse with the least error, so that it can reach 0.
    """

    pivotal = False

    def __init__(self, normal: Family, precision: Array) -> None:
        self.normal, self.precision = normal, np.median(precision)
        least = precision.max() ** -0.5
        link = Link(partial(_log_hypotenuse, least), partial(_other_side, least), 0)
        loc, scale = normal.parameters
        self.parameters = loc, replace(scale, link=link, start=1, bounds=(1e-6 * least, np.inf))
        self.least, self.name = least, normal.name  # type: ignore[misc]

    def typical_row(self, *values: Any) -> Values:
        """The mean and standard deviation of a measurement, of its own precision if given."""
        loc, scale, precision = (*values, self.precision)[:3]
        # A component without any observations has a mean precision of 0.
        return loc, np.sqrt(scale**2 + 1 / (precision + 1e-30))

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        loc, scale, precision = (like(x, value) for value in (*values, self.precision)[:3])
        inverse = 1 / (scale**2 + 1 / precision)
        for_loc = (x - loc) * inverse
        square, share = (x - loc) * for_loc, (scale**2 + like(x, self.least**2)) * inverse
        terms = like(x, offset - np.log(ROOT_TWO_PI)) + (np.log(inverse) - square) / 2
        return terms, (for_loc, share * (square - 1))

    def information(self, *values: Any) -> Matrix:
        inverse = self.typical_row(*values)[1] ** -2
        return (inverse, 0), (0, 2 * (values[1] ** 2 + self.least**2) * inverse)

    advance = staticmethod(advance_variance)

    def spread(self, *values: Any) -> Array:
        return self.typical_row(*values)[1]

    def cdf(self, x: Array, *values: Any) -> Array:
        return self.normal.cdf(x, *self.typical_row(*values))

    def ppf(self, q: Array, *values: Any) -> Array:
        return self.normal.ppf(q, *self.typical_row(*values))

    def tail(self, side: int, *values: Any) -> TailTerms:
        return self.normal.tail(side, *self.typical_row(*values))


def _log_hypotenuse(side: float, other: Array) -> Array:
    return np.log(np.hypot(side, other))


def _other_side(side: float, log_hypotenuse: Array) -> Array:
    return np.sqrt(np.maximum(np.exp(2 * log_hypotenuse) - side**2, (1e-6 * side) ** 2))


@dataclass(frozen=True)
class Cauchy(Symmetric):
    """Cauchy components: `loc` is the median and `scale` half the interquartile range.

    Parameters
    ----------
    scale : float, optional
        The known scale of every component.
    equal_scale : bool
        Whether one scale is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Cauchy(scale=2)).ppf([0.25, 0.75]).round(9)
    array([-2.,  2.])
    """

    scale: float | None = None
    equal_scale: bool = False
    name = "cauchy"

    def terms(self, x: Array, offset: Any, loc: Any, scale: Any) -> Terms:
        # A Cauchy variable is a normal one with a hidden precision, whose mean given x is 2u.
        z = (x - like(x, loc)) / like(x, scale)
        u = 1 / (1 + z * z)
        return like(x, offset - np.log(np.pi * scale)) + np.log(u), (u * z, u)

    def scores(self, statistics: Values, loc: Any, scale: Any) -> Values:
        return 2 / scale * statistics[0], 1 - 2 * statistics[1]

    def information(self, loc: Any, scale: Any) -> Matrix:
        return (scale**-2.0, 0), (0, 2)  # With the hidden precisions, as EM has it.

    def closed_form_scores(self, scores: Array, loc: Any, scale: Any) -> Values:
        for_loc = scores[0] / np.maximum(1 - scores[1], 1e-6)  # Over the mean hidden precision.
        return for_loc, scores[1] - scale**2 * scores[0] * for_loc

    advance = staticmethod(advance_variance)

    def cdf(self, x: Array, loc: Any, scale: Any) -> Array:
        return np.arctan2(scale, loc - x) / np.pi

    def ppf(self, q: Array, loc: Any, scale: Any) -> Array:
        with np.errstate(divide="ignore"):
            return loc + scale * (np.sign(q - 0.5) / np.tan(np.pi * np.minimum(q, 1 - q)))

    def moments(self, loc: Any, scale: Any) -> tuple[Array, Array]:
        return loc * np.nan, scale * np.nan

    def tail(self, side: int, loc: Any, scale: Any) -> TailTerms:
        return [(-2.0, 0, 1)]

    def overlap(self, one: Values, two: Values) -> Array:
        return np.exp(self.logpdf(one[0], two[0], one[1] + two[1]))


@dataclass(frozen=True)
class StudentT(Symmetric):
    """Student's t components, with `loc`, `scale` and `df` as in SciPy.

    Parameters
    ----------
    df : float, optional
        The known degrees of freedom of every component. An estimate lies from 0.5 to 10,000.
    scale : float, optional
        The known scale of every component.
    equal_df, equal_scale : bool
        Whether one value is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.StudentT(df=4), loc=[0, 6]).sds.round(3)
    array([1.414, 1.414])
    """

    df: float | None = None
    scale: float | None = None
    equal_df: bool = False
    equal_scale: bool = False
    name = "t"
    # With under ½ a degree of freedom, a component could close in on one point of three. Past
    # 10,000 no sample tells it from a normal.
    parameters = (*Symmetric.parameters, Parameter("df", "reciprocal", start=8, bounds=(0.5, 1e4)))

    def terms(self, x: Array, offset: Any, loc: Any, scale: Any, df: Any) -> Terms:
        width = scale * np.sqrt(df)
        z = (x - like(x, loc)) * like(x, 1 / width)
        square = z * z
        logs, uz = np.log1p(square), z / (1 + square)
        constant = offset - np.log(width) - special.betaln(0.5, df / 2)
        return like(x, constant) - like(x, (df + 1) / 2) * logs, (uz, uz * z, logs)

    def scores(self, statistics: Values, loc: Any, scale: Any, df: Any) -> Values:
        uz, uzz, logs = statistics
        for_scale = (df + 1) * uzz - 1
        for_df = special.digamma((df + 1) / 2) - special.digamma(df / 2) - logs + for_scale / df
        return (df + 1) / (scale * np.sqrt(df)) * uz, for_scale, -(df**2) / 2 * for_df

    def information(self, loc: Any, scale: Any, df: Any) -> Matrix:
        # The location's is that of EM, which cannot overshoot. The last is within 4% of exact.
        for_scale = 2 * df / (df + 3)
        both = for_scale * df / (df + 1)
        return (scale**-2.0, 0, 0), (0, for_scale, both), (0, both, 3.5 / (1 + 1.8 / df) ** 2)

    def cdf(self, x: Array, loc: Any, scale: Any, df: Any) -> Array:
        return special.stdtr(df, (x - loc) / scale)

    def ppf(self, q: Array, loc: Any, scale: Any, df: Any) -> Array:
        tail = np.minimum(q, 1 - q)
        distance = np.where(tail > 0, np.abs(special.stdtrit(df, tail)), np.inf)
        return loc + scale * np.copysign(distance, q - 0.5)

    def draw(self, rng: np.random.Generator, loc: Any, scale: Any, df: Any) -> Array:
        return loc + scale * rng.standard_t(df, np.broadcast(loc, scale, df).shape)

    def moments(self, loc: Any, scale: Any, df: Any) -> tuple[Array, Array]:
        with np.errstate(divide="ignore"):
            deviation = scale * np.sqrt(df / np.maximum(df - 2, 0))
        return np.where(df > 1, loc, np.nan), np.where(df > 1, deviation, np.nan)

    def tail(self, side: int, loc: Any, scale: Any, df: Any) -> TailTerms:
        return [(-df - 1, 0, 1)]


#: The mean of a half-normal variable, and its skewness, which no skew-normal reaches.
HALF_MEAN = (2 / np.pi) ** 0.5
MOST_SKEWNESS = (2 - np.pi / 2) * (2 / (np.pi - 2)) ** 1.5
#: An estimate keeps within this on the link's scale, where SciPy's shape is about 80. In a small
#: component the likelihood often rises all the way to a half-normal, with a cliff at one point.
SKEWNESS_LIMIT = 4.0


def _stretched(skewness: Array) -> Array:
    return np.arctanh(skewness / MOST_SKEWNESS)


def _skewness(stretched: Array | float) -> Array:
    return MOST_SKEWNESS * np.tanh(stretched)


SKEWNESS = Parameter(
    "skewness",
    Link(_stretched, _skewness, -MOST_SKEWNESS, MOST_SKEWNESS),
    bounds=(float(_skewness(-SKEWNESS_LIMIT)), float(_skewness(SKEWNESS_LIMIT))),
)


def _direct(mean: Any, deviation: Any, skewness: Any) -> tuple[Array, Array, Array]:
    """SciPy's loc, scale and shape."""
    shift = np.cbrt(skewness / (2 - np.pi / 2))
    shape = shift / np.sqrt(HALF_MEAN**2 - (1 - HALF_MEAN**2) * shift**2)
    return mean - deviation * shift, deviation * np.sqrt(1 + shift**2), shape


def _off_zero(skewness: Array) -> Array:
    """The scores' formula is 0/0 without skewness. So slight a one changes no likelihood."""
    return np.copysign(np.maximum(np.abs(skewness), 1e-4), skewness)


@dataclass(frozen=True)
class SkewNormal(LocationScale):
    """Skew-normal components, by their mean `loc`, standard deviation `scale` and `skewness`.

    These are Azzalini's centred parameters. SciPy's `skewnorm` has the same distributions, but
    its parameters have a singular information at the normal, and so no standard errors near it.

    Parameters
    ----------
    skewness : float, optional
        The known skewness of every component, between −0.995 and 0.995.
    scale : float, optional
        The known standard deviation of every component.
    equal_skewness, equal_scale : bool
        Whether one value is estimated for all components.

    References
    ----------
    Azzalini, A. (1985). A class of distributions which includes the normal ones. Scandinavian
    Journal of Statistics 12, 171–178.

    Examples
    --------
    >>> import mixtest as mt
    >>> float(mt.Mixture("skew-normal", skewness=0.8).cdf(0).round(2))
    0.56
    """

    skewness: float | None = None
    scale: float | None = None
    equal_skewness: bool = False
    equal_scale: bool = False
    name = "skew-normal"
    parameters = (*LocationScale.parameters, SKEWNESS)

    def logpdf(self, x: Array, *values: Any) -> Array:
        loc, scale, shape = _direct(*values)
        z = (x - loc) / scale
        return np.log(2 / (ROOT_TWO_PI * scale)) - z * z / 2 + special.log_ndtr(shape * z)

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        loc, scale, shape = _direct(values[0], values[1], _off_zero(values[2]))
        z = (x - like(x, loc)) * like(x, 1 / scale)
        square, (logs, ratio) = z * z, log_ndtr(like(x, shape) * z)
        logs += like(x, offset + np.log(2 / (ROOT_TWO_PI * scale))) - square / 2
        return logs, (z, square, ratio, ratio * z)

    def scores(self, statistics: Values, *values: Any) -> Values:
        z, square, ratio, for_shape = statistics
        deviation, skewness = values[1], _off_zero(values[2])
        loc, scale, shape = _direct(0.0, deviation, skewness)
        # The scores of SciPy's parameters, and then the chain rule through shift = −loc/deviation.
        for_loc, for_scale = (z - shape * ratio) / scale, square - 1 - shape * for_shape
        shift = -loc / deviation
        for_shift = shift / (1 + shift**2) * for_scale - deviation * for_loc
        for_shift = for_shift + HALF_MEAN**2 * (shape / shift) ** 3 * for_shape
        slope = shift / (3 * skewness) * (MOST_SKEWNESS - skewness**2 / MOST_SKEWNESS)
        return for_loc, for_scale + loc * for_loc, slope * for_shift

    def spread(self, loc: Any, scale: Any, skewness: Any) -> Array:
        # The short side falls over a distance of SciPy's scale over its shape.
        _, width, shape = _direct(loc, scale, skewness)
        return np.minimum(scale, 1.5 * width / np.hypot(1, shape))

    def resolved(self, values: Values, least: Array) -> Values:
        loc, scale, skewness = values
        scale = np.maximum(scale, least)
        # A half-normal's own scale is 1.66 standard deviations, so this bounds SciPy's shape.
        delta = np.sqrt(1 - (least / (1.66 * scale)) ** 2) * HALF_MEAN
        most = (2 - np.pi / 2) * (delta / np.sqrt(1 - delta**2)) ** 3
        return loc, scale, np.clip(skewness, -most, most)

    def shifted(self, scores: Array, loc: Any, scale: Any, skewness: Any) -> Values:
        # The Cornish–Fisher expansion, since the exact quantiles are dear.
        return loc + scale * (scores + skewness / 6 * scores**2), scale, skewness

    def cdf(self, x: Array, *values: Any) -> Array:
        loc, scale, shape = _direct(*values)
        z = (x - loc) / scale
        normal = special.ndtr(z)
        exact = np.minimum(normal - 2 * special.owens_t(z, shape), 1)
        # Far into the short tail the difference is all rounding error, and Mills' ratio takes over.
        with np.errstate(all="ignore"):
            mills = np.exp(self.logpdf(x, *values)) * scale / ((1 + shape**2) * np.abs(z))
        return np.where(exact < 1e-9 * normal, mills, exact)

    def sf(self, x: Array, loc: Any, scale: Any, skewness: Any) -> Array:
        return self.cdf(-x, -loc, scale, -skewness)

    def ppf(self, q: Array, *values: Any) -> Array:
        loc, scale, shape = _direct(*values)
        return loc + scale * stats.skewnorm.ppf(q, shape)

    def isf(self, q: Array, loc: Any, scale: Any, skewness: Any) -> Array:
        return -self.ppf(q, -loc, scale, -skewness)

    def draw(self, rng: np.random.Generator, *values: Any) -> Array:
        loc, scale, shape = _direct(*values)
        one, two = rng.standard_normal((2, *np.broadcast(*values).shape))
        return loc + scale * (shape * np.abs(one) + two) / np.hypot(1, shape)

    def moments(self, loc: Any, scale: Any, skewness: Any) -> tuple[Array, Array]:
        return loc, scale

    def tail(self, side: int, *values: Any) -> TailTerms:
        loc, scale, shape = _direct(*values)
        short = side * shape < 0
        precision = (1 + short * shape**2) / scale**2
        return [(-precision / 2, 2, 0), (side * loc * precision, 1, 0), (-1.0 * short, 0, 1)]
