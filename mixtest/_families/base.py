"""What fitting and testing need to know about one kind of component."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import special

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, InputTypeError, Option
from .parameters import Parameter, Support

#: One array for each parameter, in the order of their declaration.
Values = Sequence[Any]
#: The rows of a matrix, whose entries broadcast against each other.
Matrix = Sequence[Values]
#: What `Family.terms` and `Family.tail` return.
Terms = tuple[Array, Values]
TailTerms = list[tuple[Any, Any, int]]
NAMED: dict[str, type[Family]] = {}

#: The step of a central difference: near the cube root of a double's precision, as is best.
DIFFERENCE = 2e-6
#: A scoring step trusts a quadratic approximation, which holds for about this many standard
#: deviations of one observation's estimate.
LONGEST_STEP = 1.0
#: Expectations are taken at these normal scores. Beyond 8 a probability rounds to 1. The
#: information is needed at every step, and may be rough.
MOMENT_SCORES, INFORMATION_SCORES = np.linspace(-8, 8, 161), np.linspace(-5, 5, 11)


class Family(ABC):
    """A kind of component. Subclass it to add one.

    A subclass declares its `parameters`, and defines `logpdf`, `cdf` and `ppf`. Each of those
    takes one array for each parameter, and these broadcast against its first argument. All other
    methods have defaults, which closed forms may replace for speed.

    In a subclass that is a frozen dataclass, a field with a parameter's name fixes that parameter
    unless it is None, and a field ``equal_<name>`` shares it between the components.

    Attributes
    ----------
    name : str
        By which `family=` finds the subclass.
    parameters : tuple of Parameter
        The first sets a component's position: a location, or for positive data a scale.
    support : Support
        The whole line by default.
    pivotal : bool
        Whether the tests of one component have the same null distribution whatever its
        parameters. By default, whether only a location and a scale are estimated.

    Examples
    --------
    >>> import mixtest as mt
    >>> from scipy import special, stats
    >>> class Logistic(mt.Family):
    ...     name = "logistic"
    ...     parameters = (
    ...         mt.Parameter("loc", unit="location"),
    ...         mt.Parameter("scale", "log", unit="scale", width=1),
    ...     )
    ...     logpdf = staticmethod(stats.logistic.logpdf)
    ...     cdf = staticmethod(stats.logistic.cdf)
    ...     ppf = staticmethod(stats.logistic.ppf)
    >>> mt.fit(mt.datasets.load("faithful_waiting"), 2, family=Logistic()).mixture.means.round()
    array([54., 80.])
    """

    name: ClassVar[str]
    parameters: tuple[Parameter, ...]
    support: Any = Support()
    #: The model under whose name the tuning and the limiting distributions of tests are published.
    published: Any = None
    #: The argument of `Sample` that gives each row a known number, if the family can use one.
    #: The methods then take those numbers after the parameters' values.
    covariate: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            NAMED[cls.name] = cls

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", tuple(map(self._tied, self.parameters)))

    def _tied(self, parameter: Parameter) -> Parameter:
        """The parameter as this instance's fields fix or share it."""
        name, link = parameter.name, parameter.link
        fixed = getattr(self, name, parameter.fixed)
        shared = check.flag(f"equal_{name}", getattr(self, f"equal_{name}", parameter.shared))
        if fixed is not None:
            fixed = check.number(name, fixed, link.low, link.high)
            if shared:
                known, estimated = Option(name), Option(f"equal_{name}", True)
                either = known, " (known) or ", estimated, " (estimated)"
                raise InputError("conflict", "Give ", *either, ", not both.")
        return replace(parameter, fixed=fixed, shared=shared)

    # The distribution of one component.

    @abstractmethod
    def logpdf(self, x: Array, *values: Any) -> Array:
        """The log density, or the log probability of a count."""

    @abstractmethod
    def cdf(self, x: Array, *values: Any) -> Array:
        """The distribution function."""

    @abstractmethod
    def ppf(self, q: Array, *values: Any) -> Array:
        """The quantile function."""

    def sf(self, x: Array, *values: Any) -> Array:
        """The chance of a value above `x`."""
        return 1 - self.cdf(x, *values)

    def isf(self, q: Array, *values: Any) -> Array:
        """The inverse of `sf`."""
        return self.ppf(1 - q, *values)

    def draw(self, rng: np.random.Generator, *values: Any) -> Array:
        """One random value for each entry of the parameters."""
        return self.ppf(rng.random(np.broadcast(*values).shape), *values)

    def moments(self, *values: Any) -> tuple[Array, Array]:
        """The mean and the standard deviation."""
        x, weights = self._nodes(MOMENT_SCORES, values)
        mean = x @ weights
        return mean, np.sqrt((x - mean[..., None]) ** 2 @ weights)

    def _nodes(self, scores: Array, values: Values) -> tuple[Array, Array]:
        """The trapezoid rule in normal scores, with the nodes along a new last axis."""
        x = self.ppf(special.ndtr(scores), *(np.asarray(v)[..., None] for v in values))
        return x, special.softmax(-(scores**2) / 2)

    def tail(self, side: int, *values: Any) -> TailTerms:
        """How the density behaves at the lower (`side` −1) or upper (+1) end of the support.

        The result lists terms (c, p, q), for a log density of Σ c tᵖ (log t)^q + O(1) as t grows.
        At an infinite end t is the absolute value of x, and at a finite end the reciprocal of the
        distance from it. Only the D- and divergence tests need this.
        """
        raise InputError(
            "no-tails",
            f"The {self.name} family does not describe its tails, so integrals of its densities "
            "cannot be shown to converge. Define its method tail, or use a likelihood test.",
        )

    def overlap(self, one: Values, two: Values) -> Array | None:
        """The integral of the product of two components' densities, if it has a closed form."""
        return None

    # The M-step. Scores and information refer to the parameters on their links' scales.

    def terms(self, x: Array, offset: Any, *values: Any) -> Terms:
        """`offset` plus the log density, and the statistics from which `scores` follow."""
        scores = self.derivatives(lambda *moved: self.logpdf(x, *moved), values)
        return offset + self.logpdf(x, *values), scores

    def scores(self, statistics: Values, *values: Any) -> Values:
        """The derivatives of the log density: linear in `statistics`, so that means give means."""
        return statistics

    def information(self, *values: Any) -> Matrix:
        """The matrix of one observation's Fisher information.

        It only sets the length of steps, so an approximation leaves the estimates as they are.
        """
        x, weights = self._nodes(INFORMATION_SCORES, values)
        wide = [np.asarray(v)[..., None] for v in values]
        scores = np.array(self.scores(self.terms(x, 0.0, *wide)[1], *wide))
        return (scores[:, None] * scores) @ weights

    def closed_form_scores(self, scores: Array, *values: Any) -> Values:
        """Mean scores, adjusted so that a scoring step lands on the M-step's closed form."""
        return scores  # type: ignore[return-value]

    def advance(self, linked: Array, step: Array, information: Array) -> Array:
        """Where a scoring step leads, for arrays whose first axis runs over the parameters."""
        # All components shrink alike, which keeps a shared parameter shared.
        length = np.sqrt(self.squared_length(step, information).max(axis=0))
        return linked + step / np.maximum(length / LONGEST_STEP, 1)

    def squared_length(self, step: Array, information: Array) -> Array:
        """The size of a step, to which a pure number adds even where the data say little of it."""
        length = ((information * step).sum(axis=1) * step).sum(axis=0)
        return length + sum(step[i] ** 2 for i, p in enumerate(self.parameters) if not p.unit)

    def derivatives(self, function: Callable[..., Array], values: Values) -> Values:
        """Central differences of a function of the values, in each parameter."""
        found = []
        for i, parameter in enumerate(self.parameters):
            step = DIFFERENCE * (self.spread(*values) if parameter.unit == "location" else 1)
            linked = parameter.link.forward(values[i])
            up, down = (
                function(*values[:i], parameter.link.inverse(linked + change), *values[i + 1 :])
                for change in (step, -step)
            )
            with np.errstate(invalid="ignore"):
                found.append(np.nan_to_num((up - down) / (2 * step), posinf=0, neginf=0))
        return found

    def from_medians(self, median: Array, deviation: Array) -> Values:
        """The values that give this median and this mean absolute deviation about it."""
        raise InputError(
            "algorithm",
            f"The median variants of EM are defined for normal components, not {self} ones. Use ",
            Option("algorithm", "em"),
            " or 'sem'.",
        )

    # Where a component lies and how wide it is, for starting points and for bins.

    def centre(self, *values: Any) -> Array:
        """A typical value."""
        return self.ppf(np.array(0.5), *values)

    def spread(self, *values: Any) -> Array:
        """The distance over which the density changes much: near the standard deviation."""
        low, high = (self.ppf(special.ndtr(np.array(score)), *values) for score in (-1, 1))
        return (high - low) / 2

    def deviation(self, *values: Any) -> Array:
        """The spread of the whole component, which exceeds `spread` if one side is steep."""
        return self.spread(*values)

    def moved(self, values: Values, start: Array, end: Array) -> Values:
        """The component after a move of its position that takes the point `start` to `end`."""
        link, position = self.support.link, self.parameters[0].link
        shift = link.forward(end) - link.forward(start)
        return position.inverse(position.forward(values[0]) + shift), *values[1:]

    def shifted(self, scores: Array, *values: Any) -> Values:
        """The component with its median moved to its own quantiles at these normal scores."""
        quantiles = self.ppf(special.ndtr(scores), *values)
        return self.moved(values, self.ppf(np.array(0.5), *values), quantiles)

    def widened(self, values: Values, factor: Array) -> Values:
        """The component about the same centre, `factor` times as wide if a parameter allows it."""
        pairs = zip(self.parameters, values, strict=True)
        new = [value * factor ** (1 / p.width) if p.width else value for p, value in pairs]
        return self.moved(new, self.centre(*new), self.centre(*values))

    def resolved(self, values: Values, least: Array) -> Values:
        """The component, widened where its spread is under the `least` allowed."""
        factor = least / self.spread(*values)
        return self.widened(values, np.maximum(factor, 1)) if factor.max() > 1 else values

    def transported(self, x: Array, one: Values, two: Values) -> Array:
        """For a pivotal family: the values that are to component `two` what `x` is to `one`."""
        link, stretch = self.support.link, 1.0
        for parameter, before, after in zip(self.parameters, one, two, strict=True):
            stretch = stretch * (after / before) ** parameter.width if parameter.width else stretch
        distance = link.forward(x) - link.forward(self.centre(*one))
        return link.inverse(link.forward(self.centre(*two)) + stretch * distance)

    # What follows from the declarations.

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the parameters."""
        return tuple(parameter.name for parameter in self.parameters)

    @property
    def pivotal(self) -> bool:
        """Whether the tests of one component have one null distribution for each sample size."""
        return all(p.unit or p.fixed is not None for p in self.parameters)

    def to_values(self, linked: Array) -> list[Array]:
        """The parameters' values, from the scales of their links."""
        return [p.link.inverse(row) for p, row in zip(self.parameters, linked, strict=True)]

    def to_linked(self, values: Values) -> Array:
        """The inverse of `to_values`, as one array."""
        rows = [p.link.forward(value) for p, value in zip(self.parameters, values, strict=True)]
        return np.array(np.broadcast_arrays(*rows))

    def standard(self) -> list[Array]:
        """The values of a component from which others are made by moving and widening it."""
        values = [p.start if p.fixed is None else p.fixed for p in self.parameters]
        pairs = zip(self.parameters, values, strict=True)
        return [np.array(p.link.inverse(0.0) if v is None else v, float) for p, v in pairs]

    def allowed_widening(self, factors: Array) -> Array:
        """The nearest factors, one for each component along axis 0, that the ties allow."""
        for parameter in self.parameters:
            if parameter.width and parameter.fixed is None:
                common = np.exp(np.log(factors).mean(axis=0))
                return np.broadcast_to(common, factors.shape) if parameter.shared else factors
        return np.ones_like(factors)

    def relative_widths(self, wanted: Any) -> Array:
        """The ratios of one component's width to another's that come nearest to those wanted."""
        one, other = self.allowed_widening(np.array([wanted, np.ones_like(wanted)], float))
        return one / other

    def spike_powers(self) -> list[tuple[int, float]]:
        """The index and the `width` of any parameter that could make the likelihood infinite."""
        return [(i, p.width) for i, p in enumerate(self.parameters) if p.width]

    def n_parameters(self, k: int) -> int:
        """The number of free parameters in a mixture of `k` components, weights included."""
        return k - 1 + sum(k * p.free + p.shared for p in self.parameters)

    def most_parameters(self) -> float:
        """How many parameters the distribution of one observation can identify."""
        return self.support.high - self.support.low if self.support.step else np.inf

    def frame(self, median: float, spread: float) -> tuple[float, float]:
        """The origin and the unit in which data with this median and spread are fitted."""
        units = {parameter.unit: parameter for parameter in self.parameters}
        origin = median if "location" in units else 0.0
        if "scale" not in units:
            return origin, 1.0
        return origin, units["scale"].fixed or median - origin + spread

    def in_frame(self, origin: float, unit: float, covariate: Array | None = None) -> Self:
        """The family for the data (x − origin) / unit, whose rows may each have a covariate."""
        parameters = (
            p if p.fixed is None else replace(p, fixed=p.in_frame(p.fixed, origin, unit))
            for p in self.parameters
        )
        return self._with(parameters=tuple(parameters))

    def with_trials(self, trials: float) -> Self:
        """The family for counts out of this many trials, if it has any."""
        return self

    def from_sample(self, covariate: Array, unit: float) -> Array:
        """A `Sample`'s column as the methods take it, for data in this unit."""
        return covariate

    def typical_row(self, *values: Any) -> Values:
        """The values with which the family without covariates describes a typical row."""
        return values

    def untied(self) -> Self:
        """The family with all its parameters free."""
        free = (replace(p, fixed=None, shared=False) for p in self.parameters)
        return self._with(parameters=tuple(free))

    def comparable(self, x: Array, covariate: Array) -> Array:
        """What each value would be at a typical covariate."""
        return x

    def _with(self, **attributes: Any) -> Self:
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def _remarks(self) -> Iterator[str]:
        for parameter in self.parameters:
            if parameter.fixed is not None:
                yield f"{parameter.name} {parameter.fixed:g}"
            elif parameter.shared:
                yield f"equal {parameter.name}{'s' * parameter.name.endswith('e')}"

    def __str__(self) -> str:
        remarks = ", ".join(self._remarks())
        return f"{self.name} ({remarks})" if remarks else self.name


class Analytic(Family):
    """A family that computes its log density together with its scores, in `terms`."""

    def logpdf(self, x: Array, *values: Any) -> Array:
        """The log density, or the log probability of a count."""
        with np.errstate(all="ignore"):
            inside = self.terms(np.asarray(x, float), 0.0, *values)[0]
        return np.where(self.support.contains(x) | np.isnan(x), inside, -np.inf)


def like(x: Array, value: Any) -> Array:
    """A value in the precision of `x`, which a double would otherwise raise."""
    return np.asarray(value, x.dtype)


def on_power_scale(step: Array, power: float) -> Array:
    """The change in a parameter's logarithm when a step is taken in that power of it instead.

    In an exponential family, a scoring step in the mean of a sufficient statistic is the M-step.
    """
    # In single precision a ratio under a millionth is rounding error. The next step goes on.
    return np.log(np.maximum(1 + power * step, 1e-6)) / power


def as_family(family: str | Family) -> Family:
    if isinstance(family, Family):
        return family
    if isinstance(family, type) and issubclass(family, Family):
        remedy = f" must be an instance; write {family.__name__}(...)."
        raise InputTypeError("type", Option("family"), remedy)
    return NAMED[check.choice("family", family, NAMED)]()
