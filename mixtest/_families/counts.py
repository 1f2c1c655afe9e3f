"""Families of counts: Poisson, negative binomial, binomial and beta-binomial."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special
lazy from scipy import stats

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, Option
from .base import Analytic, Matrix, TailTerms, Terms, Values, on_power_scale
from .parameters import Parameter, Support
from .positive import MARGIN, PROPORTION, beta_shapes, shape_information
from .special import log_factorial, log_gamma, log_gamma_past

#: Past this, the terms of a log probability are so large that their sum has few digits left.
MAX_COUNT = 10**7
#: With a larger shape the overdispersion is beyond any sample's notice, and its score is noise.
MAX_SHAPE = 1e5
OVERDISPERSION = Parameter("shape", "reciprocal", start=20, bounds=(0.01, MAX_SHAPE), width=-0.5)


class Counts(Analytic):
    """A family on the whole numbers, whose first parameter is the mean for one unit of `size`.

    The size is an exposure or a number of trials. The methods take each row's own after the
    parameters' values, and otherwise use the family's.
    """

    size: Any

    def _sized(self, values: Values) -> Values:
        return values if len(values) > len(self.parameters) else (*values, self.size)

    def centre(self, *values: Any) -> Array:
        return values[0] * self.size

    def spread(self, *values: Any) -> Array:
        return self.moments(*values)[1]

    # Without overdispersion the link is canonical: the score is the count less its mean, and the
    # information is its variance.

    def scores(self, statistics: Values, *values: Any) -> Values:
        count, size = statistics
        return (count - values[0] * size,)

    def information(self, *values: Any) -> Matrix:
        return ((self.spread(*values) ** 2,),)

    def comparable(self, x: Array, covariate: Array) -> Array:
        return x * self.size / covariate

    def spike_powers(self) -> list[tuple[int, float]]:
        # No probability exceeds 1, so the likelihood is bounded.
        return []

    def resolved(self, values: Values, least: Array) -> Values:
        return super().resolved(values, least) if len(values) > 1 else values

    def widened(self, values: Values, factor: Array) -> Values:
        return values

    def ppf(self, q: Array, *values: Any) -> Array:
        return np.maximum(self._scipy("ppf", q, values), 0)

    def cdf(self, x: Array, *values: Any) -> Array:
        return self._scipy("cdf", x, values)

    def sf(self, x: Array, *values: Any) -> Array:
        return self._scipy("sf", x, values)

    def _scipy(self, method: str, points: Array, values: Values) -> Array:
        """Call a method of SciPy's distribution, without the cost of freezing it."""
        raise NotImplementedError


class Events(Counts):
    """Counts without an upper limit, whose mean is proportional to an exposure."""

    parameters: tuple[Parameter, ...] = (Parameter("loc", "log", bounds=(MARGIN, np.inf)),)
    support = Support(0, step=1, closed=True)
    covariate = "exposure"
    size = 1.0

    def in_frame(self, origin: float, unit: float, covariate: Array | None = None) -> Self:
        return self if covariate is None else self._with(size=np.median(covariate))

    def typical_row(self, *values: Any) -> Values:
        return self.centre(*values), *values[1:]

    def moved(self, values: Values, start: Array, end: Array) -> Values:
        # A mean of exactly 0 could never move again.
        return np.maximum(end, 0.05) / self.size, *values[1:]

    def shifted(self, scores: Array, *values: Any) -> Values:
        # The square root of a count is nearly normal. It must stay above 0.
        mean, deviation = self.moments(*values)
        ratio = np.maximum(1 + scores * deviation / (2 * mean), 1 / 8)
        return values[0] * ratio**2, *values[1:]


@dataclass(frozen=True)
class Poisson(Events):
    """Poisson components: `loc` is the mean, or with an exposure the rate.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Poisson(), loc=[1, 9]).sds
    array([1., 3.])
    """

    name = "poisson"
    published = "counts"

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        loc, exposure = self._sized(values)
        # The tiny term gives a mean of 0 the probability 1 at 0.
        terms = x * np.log(loc + 1e-300) + (offset - loc * exposure)
        terms += x * np.log(exposure) - log_factorial(x)
        return terms, (x, np.broadcast_to(exposure, x.shape))

    def advance(self, linked: Array, step: Array, information: Array) -> Array:
        return linked + on_power_scale(step, 1)

    def draw(self, rng: np.random.Generator, *values: Any) -> Array:
        return np.asarray(rng.poisson(self.moments(*values)[0]), float)

    def moments(self, *values: Any) -> tuple[Array, Array]:
        loc, exposure = self._sized(values)
        return loc * exposure, np.sqrt(loc * exposure)

    def tail(self, side: int, *values: Any) -> TailTerms:
        terms = [(-1.0, 1, 1), (np.log(self.centre(*values) + 1e-300) + 1, 1, 0), (-0.5, 0, 1)]
        return terms if side > 0 else []

    def _scipy(self, method: str, points: Array, values: Values) -> Array:
        return getattr(stats.poisson, method)(points, self.moments(*values)[0])


@dataclass(frozen=True)
class NegativeBinomial(Events):
    """Negative binomial components, with the mean `loc` and the variance loc + loc²/`shape`.

    Each is a Poisson count whose rate is gamma with that shape, which is SciPy's n.

    Parameters
    ----------
    shape : float, optional
        The known shape of every component. An estimate lies from 0.01 to 100,000.
    equal_shape : bool
        Whether one shape is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.NegativeBinomial(shape=2), loc=4).sds.round(2)
    array([3.46])
    """

    shape: float | None = None
    equal_shape: bool = False
    name = "negative-binomial"
    parameters = (*Events.parameters, OVERDISPERSION)

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        loc, shape, exposure = self._sized(values)
        odds = loc * exposure / shape + 1e-300
        logs, (top, slope) = np.log1p(odds), log_gamma_past(shape, x)
        top += x * (np.log(odds) - logs) - log_factorial(x)
        top += offset - log_gamma(shape)[0] - shape * logs
        return top, ((x - loc * exposure) / (1 + odds), slope - logs)

    def scores(self, statistics: Values, *values: Any) -> Values:
        (for_loc, slope), shape = statistics, values[1]
        return for_loc, shape * (for_loc - shape * (slope - log_gamma(shape)[1]))

    def information(self, *values: Any) -> Matrix:
        # About the shape, a gamma's information times the squared share of the variance it causes.
        loc, shape, exposure = self._sized(values)
        for_loc = loc * exposure / (1 + loc * exposure / shape)
        return (for_loc, 0), (0, for_loc**2 * shape_information(shape) + MARGIN)

    def widened(self, values: Values, factor: Array) -> Values:
        mean, deviation = self.moments(*values)
        excess = ((factor * deviation) ** 2 - mean) / mean**2
        return values[0], np.where(factor == 1, values[1], 1 / np.maximum(excess, 1 / MAX_SHAPE))

    def draw(self, rng: np.random.Generator, *values: Any) -> Array:
        loc, shape, exposure = self._sized(values)
        return np.asarray(rng.poisson(rng.gamma(shape, loc * exposure / shape)), float)

    def moments(self, *values: Any) -> tuple[Array, Array]:
        loc, shape, exposure = self._sized(values)
        mean = loc * exposure
        return mean, np.sqrt(mean + mean**2 / shape)

    def tail(self, side: int, *values: Any) -> TailTerms:
        loc, shape = self.centre(*values), values[1]
        return [(-np.log1p(shape / (loc + 1e-300)), 1, 0), (shape - 1, 0, 1)] if side > 0 else []

    def _scipy(self, method: str, points: Array, values: Values) -> Array:
        loc, shape, exposure = self._sized(values)
        chance = shape / (shape + loc * exposure)
        return getattr(stats.nbinom, method)(points, shape, chance)


class Successes(Counts):
    """Counts of successes in a known number of trials."""

    trials: int | None
    parameters: tuple[Parameter, ...] = (PROPORTION,)
    covariate = "trials"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.trials is not None:
            check.integer("trials", self.trials, 1, MAX_COUNT)

    @property
    def size(self) -> int:
        if self.trials is None:
            problem = f"The {self.name} family needs its number of trials. Give it "
            raise InputError("needs-trials", problem, Option("trials", ...), ".")
        return self.trials

    @property
    def support(self) -> Support:
        return Support(0, self.size, step=1, closed=True)

    def with_trials(self, trials: float) -> Self:
        return replace(self, trials=int(trials))  # type: ignore[type-var]

    def moved(self, values: Values, start: Array, end: Array) -> Values:
        # A probability of exactly 0 or 1 could never move again.
        return np.clip(end, 0.05, self.size - 0.05) / self.size, *values[1:]

    def shifted(self, scores: Array, *values: Any) -> Values:
        # The arcsine of the root of a proportion is nearly normal. It must stay within 0 and π/2.
        loc, deviation = values[0], self.spread(*values) / self.size
        angle = np.arcsin(np.sqrt(loc))
        moved = angle + scores * deviation / (2 * np.sqrt(loc * (1 - loc)))
        return np.sin(np.clip(moved, angle / 8, (3.5 * np.pi + angle) / 8)) ** 2, *values[1:]

    def tail(self, side: int, *values: Any) -> TailTerms:
        return []

    def _remarks(self) -> Iterator[str]:
        if self.trials:
            yield f"{self.trials} trials"
        yield from super()._remarks()


def _log_ways(x: Array, trials: Any) -> Array:
    return log_factorial(trials) - log_factorial(x) - log_factorial(trials - x)


@dataclass(frozen=True)
class Binomial(Successes):
    """Binomial components: `loc` is the probability of a success.

    Parameters
    ----------
    trials : int, optional
        The number of trials behind every count. Leave it out if a `Sample` gives each row's.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.Binomial(trials=12), loc=[0.25, 0.5]).means
    array([3., 6.])
    """

    trials: int | None = None
    name = "binomial"
    published = "counts"

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        loc, trials = self._sized(values)
        failure = np.log(1 - loc + 1e-300)
        terms = x * np.log(loc + 1e-300) + (trials - x) * failure + offset + _log_ways(x, trials)
        return terms, (x, np.broadcast_to(trials, x.shape))

    def advance(self, linked: Array, step: Array, information: Array) -> Array:
        loc = special.expit(linked)
        return linked + on_power_scale((1 - loc) * step, 1) - on_power_scale(-loc * step, 1)

    def draw(self, rng: np.random.Generator, *values: Any) -> Array:
        loc, trials = self._sized(values)
        return np.asarray(rng.binomial(np.asarray(trials, int), loc), float)

    def moments(self, *values: Any) -> tuple[Array, Array]:
        loc, trials = self._sized(values)
        return trials * loc, np.sqrt(trials * loc * (1 - loc))

    def _scipy(self, method: str, points: Array, values: Values) -> Array:
        loc, trials = self._sized(values)
        return getattr(stats.binom, method)(points, trials, loc)


@dataclass(frozen=True)
class BetaBinomial(Successes):
    """Beta-binomial components: successes whose probability is `Beta` with `loc` and `shape`.

    Parameters
    ----------
    trials : int, optional
        The number of trials behind every count. Leave it out if a `Sample` gives each row's.
    shape : float, optional
        The known precision a + b of every component. An estimate lies from 0.01 to 100,000.
    equal_shape : bool
        Whether one precision is estimated for all components.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Mixture(mt.BetaBinomial(trials=3), loc=0.5, shape=2).pdf([0, 1, 2, 3]).round(6)
    array([0.25, 0.25, 0.25, 0.25])
    """

    trials: int | None = None
    shape: float | None = None
    equal_shape: bool = False
    name = "beta-binomial"
    parameters = (PROPORTION, OVERDISPERSION)

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        loc, shape, trials = self._sized(values)
        a, b = beta_shapes(np.clip(loc, 1e-300, 1 - 2**-53), shape)
        (one, for_a), (two, for_b) = log_gamma_past(a, x), log_gamma_past(b, trials - x)
        total, slope = log_gamma_past(shape, trials)
        constant = log_gamma(shape)[0] - log_gamma(a)[0] - log_gamma(b)[0]
        one += two + (offset + constant - total) + _log_ways(x, trials)
        return one, (for_a - slope, for_b - slope)

    def scores(self, statistics: Values, *values: Any) -> Values:
        loc, shape = values[:2]
        (a, b), total = beta_shapes(loc, shape), log_gamma(shape)[1]
        for_a = a * (statistics[0] + (total - log_gamma(a)[1]))
        for_b = b * (statistics[1] + (total - log_gamma(b)[1]))
        return (1 - loc) * for_a - loc * for_b, -shape * (for_a + for_b)

    def information(self, *values: Any) -> Matrix:
        # What the mean and the variance of the count would tell, were it normal.
        loc, shape, trials = self._sized(values)
        effective = trials * (shape + 1) / (shape + trials)
        slope = (trials - 1) * shape**2 / ((shape + 1) * (shape + trials))
        for_shape = slope**2 * shape_information(shape * loc * (1 - loc)) + MARGIN
        return (effective * loc * (1 - loc), 0), (0, for_shape)

    def widened(self, values: Values, factor: Array) -> Values:
        loc, shape = values
        inflation = factor**2 * (shape + self.size) / (shape + 1)
        correlation = np.clip((inflation - 1) / max(self.size - 1, 1), 1 / MAX_SHAPE, 0.9)
        return loc, np.where(factor == 1, shape, 1 / correlation - 1)

    def draw(self, rng: np.random.Generator, *values: Any) -> Array:
        loc, shape, trials = np.broadcast_arrays(*self._sized(values))
        chance = rng.beta(*beta_shapes(loc, shape))
        return np.asarray(rng.binomial(trials.astype(int), chance), float)

    def moments(self, *values: Any) -> tuple[Array, Array]:
        loc, shape, trials = self._sized(values)
        return trials * loc, np.sqrt(trials * loc * (1 - loc) * (shape + trials) / (shape + 1))

    def _scipy(self, method: str, points: Array, values: Values) -> Array:
        # SciPy sums the probabilities anew for every point. Here each component's are summed once.
        points, *values = np.broadcast_arrays(points, *self._sized(values))
        components, which = np.unique(np.reshape(values, (3, -1)), axis=1, return_inverse=True)
        found, which = np.empty(points.shape), which.reshape(points.shape)
        for j, component in enumerate(components.T):
            trials = component[2]
            with np.errstate(all="ignore"):
                chances = np.exp(self.terms(np.arange(trials + 1.0), 0.0, *component)[0])
            chances, wanted = chances / chances.sum(), points[which == j]
            below, above = np.r_[0, np.cumsum(chances)], np.r_[np.cumsum(chances[::-1])[::-1], 0]
            if method == "ppf":
                found[which == j] = np.where(wanted < 1, below[1:-1].searchsorted(wanted), trials)
            else:
                table = below if method == "cdf" else above
                found[which == j] = table[np.clip(wanted + 1, 0, trials + 1).astype(int)]
        return found
