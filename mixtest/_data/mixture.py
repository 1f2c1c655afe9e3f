"""A finite mixture as a probability distribution."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
lazy from matplotlib.axes import Axes

from .._base import checks as check
from .._base import stored
from .._base.checks import Array, Seed
from .._base.report import Report, Table, measured
from .._families import Family, Parameter, as_family
from .._families.base import NAMED
from .._families.elliptical import Elliptical, is_multivariate
from .foreign import Foreign, is_distribution
lazy from .._base import drawing
lazy from .multivariate import MultivariateMixture
lazy from .scipy import frozen

#: What results give for a location or a scale that their family lacks, as SciPy's defaults do.
ABSENT = {"loc": 0.0, "scale": 1.0}
#: A plot cuts off a pole at this many times the greatest density at a component's quartiles.
TALLEST = 3
#: Enough steps of a bisection to cross every float. Some sixty are the rule.
MOST_HALVINGS = 2200


class Mixture(Report):
    """A weighted sum of distributions from one family.

    Parameters
    ----------
    family : str, Family or list
        The kind of component, such as ``"normal"`` or ``Normal(scale=1)``. Or a list of SciPy
        distributions, one for each component, and then no further parameters.
    weights : array_like, optional
        Non-negative, with sum 1. Equal by default.
    loc, scale, **others : array_like, optional
        The family's parameters, each with one value for each component or one for all. One that
        the family fixes has that value. Otherwise a location is 0 by default and a scale 1, and
        a shape, a mean count or a probability must be given. A multivariate family takes `loc` of
        shape (k, d), `covariance` of shape (k, d, d) or (d, d), by default the identity, and
        perhaps `df` and the names of the `columns`.

    Attributes
    ----------
    family : Family
        The kind of component.
    weights, loc, scale : ndarray
        One entry for each component, and likewise `shape`, `df` or any other parameter of the
        family. A family without `loc` gives 0, and one without `scale` gives 1.
    covariance, columns
        In several dimensions, in place of `scale`. A value is then a row of d numbers, and there
        is no `cdf`, `sf`, `ppf`, `isf` or `to_scipy`.

    Examples
    --------
    >>> f = Mixture("normal", weights=[0.6, 0.4], loc=[0, 3], scale=[1, 2])
    >>> round(float(f.cdf(3)), 3)
    0.799
    """

    weights: Array
    loc: Array
    scale: Array

    def __new__(
        cls,
        family: Any = None,
        weights: Any = None,
        loc: Any = None,
        scale: Any = None,
        **others: Any,
    ) -> Mixture:
        return super().__new__(MultivariateMixture if is_multivariate(family) else cls)

    def __init__(
        self,
        family: Any,
        weights: ArrayLike | None = None,
        loc: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        **others: ArrayLike,
    ) -> None:
        listed = isinstance(family, list | tuple)
        self.family: Any = Foreign(family) if listed else as_family(family)
        given = _arrays(self.family, {"weights": weights, "loc": loc, "scale": scale, **others})
        sizes = {name: array.size for name, array in given.items()}
        if listed:
            sizes["components"] = len(family)
        k = sizes.get("components") or sizes.get("weights", max(sizes.values(), default=1))
        if k == 0 or set(sizes.values()) - {1, k} or sizes.get("weights", k) != k:
            raise ValueError(f"Give one value for each component; got lengths {sizes}.")
        self.weights = _weights(given.get("weights", np.full(k, 1 / k)))
        vars(self).update({name: np.full(k, value) for name, value in ABSENT.items()})
        for parameter in self.family.parameters:
            values = _checked(self.family, parameter, given.get(parameter.name))
            setattr(self, parameter.name, np.broadcast_to(values, k).copy())
        self.family.support  # noqa: B018  (raises if a number of trials is missing)

    @property
    def _values(self) -> list[Array]:
        return [getattr(self, name) for name in self.family.names]

    @property
    def _of_scipy(self) -> bool:
        """Whether the components are SciPy's distributions, which hold their own parameters."""
        return not self.family.parameters

    @property
    def k(self) -> int:
        """The number of components."""
        return len(self.weights)

    @property
    def means(self) -> Array:
        """Each component's mean in the data's units, or NaN if it has none."""
        return np.array(self.family.moments(*self._values)[0], float)

    @property
    def sds(self) -> Array:
        """Each component's standard deviation in the data's units, which may be inf or NaN."""
        return np.array(self.family.moments(*self._values)[1], float)

    def component(self, index: int) -> Mixture:
        """One component, as a mixture of its own.

        Parameters
        ----------
        index : int
            Counted from 0.

        Returns
        -------
        Mixture

        Examples
        --------
        >>> Mixture("normal", loc=[0, 3]).component(1).loc
        array([3.])
        """
        if self._of_scipy:
            return Mixture([self.family.distributions[index]])
        return Mixture(self.family, **{p: getattr(self, p)[index] for p in self.family.names})

    def _joint(self, x: ArrayLike) -> Array:
        """log(weight × density), with the components along a new last axis."""
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            points = np.asarray(x, dtype=float)[..., None]
            joint = self.family.logpdf(points, *self._values) + np.log(self.weights)
        return np.where(np.isinf(points), -np.inf, joint)

    def logpdf(self, x: ArrayLike) -> Array:
        """The log density, or the log probability for a family of counts.

        Parameters
        ----------
        x : array_like
            Values of any shape.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Mixture("exponential").logpdf([1, 2])
        array([-1., -2.])
        """
        with np.errstate(invalid="ignore"):
            return np.logaddexp.reduce(self._joint(x), axis=-1)

    def pdf(self, x: ArrayLike) -> Array:
        """The density, or the probability for a family of counts.

        Parameters
        ----------
        x : array_like
            Values of any shape.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Mixture("exponential", scale=2).pdf([-1, 0])
        array([0. , 0.5])
        """
        return np.exp(self.logpdf(x))

    def responsibilities(self, x: ArrayLike) -> Array:
        """The probability that each value came from each component.

        Parameters
        ----------
        x : array_like
            n values.

        Returns
        -------
        ndarray
            Of shape (n, k).

        Examples
        --------
        >>> Mixture("normal", loc=[-1, 1]).responsibilities([0])
        array([[0.5, 0.5]])
        """
        return special.softmax(self._joint(x), axis=-1)

    def cdf(self, x: ArrayLike) -> Array:
        """The distribution function.

        Parameters
        ----------
        x : array_like
            Values of any shape.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Mixture("normal", loc=[-1, 1]).cdf([0])
        array([0.5])
        """
        return self._averaged(self.family.cdf, x)

    def sf(self, x: ArrayLike) -> Array:
        """The chance of a value above `x`, which keeps its digits far into the tail.

        Parameters
        ----------
        x : array_like
            Values of any shape.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> f"{Mixture('normal').sf(10):.2e}"
        '7.62e-24'
        """
        return self._averaged(self.family.sf, x)

    def _averaged(self, probability: Callable[..., Array], x: ArrayLike) -> Array:
        points = np.asarray(x, dtype=float)[..., None]
        return np.minimum(probability(points, *self._values) @ self.weights, 1.0)

    def ppf(self, q: ArrayLike) -> Array:
        """The quantile function: the least x with cdf(x) ≥ q.

        Parameters
        ----------
        q : array_like
            Probabilities. Those outside [0, 1] give NaN.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Mixture("poisson", loc=[1, 20]).ppf([0.25, 0.75])
        array([ 1., 20.])
        """
        return self._quantile(q, self.family.ppf, lambda x, q: (self.cdf(x) >= q) & (q < 1))

    def isf(self, q: ArrayLike) -> Array:
        """The inverse of `sf`: the least x with sf(x) ≤ q.

        Parameters
        ----------
        q : array_like
            Probabilities. Those outside [0, 1] give NaN.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Mixture("normal").isf([1e-20]).round(2)
        array([9.26])
        """
        return self._quantile(q, self.family.isf, lambda x, q: (self.sf(x) <= q) & (q > 0))

    def _quantile(
        self, wanted: ArrayLike, own: Callable[..., Array], reached: Callable[..., Array]
    ) -> Array:
        """The least x that has `reached` each probability, between the components' `own`."""
        q = np.asarray(wanted, dtype=float)
        valid = (q >= 0) & (q <= 1)
        ends = own(np.where(valid, q, 0.5)[..., None], *self._values)
        # A component's own quantile may give up in the far tail, where `reached` still answers.
        inner = ((q > 0) & (q < 1))[..., None]
        lost = inner & (~np.isfinite(ends) | (ends >= self.family.support.high))
        low = np.where(lost, -1e300, ends).min(axis=-1)
        high = np.where(lost, min(self.family.support.high, 1e300), ends).max(axis=-1)
        # Bisection, unlike faster root finders, copes with steps and with the flat stretch
        # between distant components.
        with np.errstate(over="ignore"):
            high = np.where(reached(low, q), low, high)
            for _ in range(MOST_HALVINGS):
                middle = low / 2 + high / 2
                if not ((low < middle) & (middle < high)).any():
                    break
                there = reached(middle, q)
                low, high = np.where(there, low, middle), np.where(there, middle, high)
        return np.where(valid, self.family.support.nearest(high), np.nan)[()]

    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> Array:
        """Draw values: first each one's component, then the value.

        Parameters
        ----------
        size : int or tuple of int
            The shape of the result.
        rng : int or numpy.random.Generator, optional
            The seed.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> Mixture("normal", loc=[0, 5]).sample((2, 3), rng=0).shape
        (2, 3)
        """
        for length in size if isinstance(size, tuple) else (size,):
            check.integer("size", length, 0, check.MAX_VALUES)
        generator = check.generator(rng)
        labels = draw_labels(self.weights, size, generator)
        if self._of_scipy:
            return self.family.draw_labelled(generator, labels)
        return self.family.draw(generator, *(value[labels] for value in self._values))

    def to_scipy(self) -> Any:
        """The same distribution as a frozen SciPy one, with `stats`, `expect` and so on.

        Returns
        -------
        scipy.stats.rv_continuous or rv_discrete, frozen

        Examples
        --------
        >>> float(Mixture("normal", loc=[-1, 1]).to_scipy().var())
        2.0
        """
        return frozen(self)

    def to_dict(self) -> dict[str, Any]:
        """The mixture as plain values, for `json.dump`. `from_dict` restores it.

        Returns
        -------
        dict
            The `format` and the `version` of mixtest, the `family` and its `options`, the
            `weights`, and each of the family's parameters.

        Examples
        --------
        >>> Mixture("poisson", loc=[1, 9]).to_dict()["loc"]
        [1.0, 9.0]
        """
        family = self.family
        if self._of_scipy or "name" not in vars(type(family)):
            raise TypeError(
                f"A mixture is stored under its family's name, and these {family.name} components "
                "have none of their own. Use a subclass of Family that sets name."
            )
        options = {name: getattr(family, name) for name in _options(family)}
        values = {name: getattr(self, name) for name in ("weights", *family.names)}
        return stored.record({"family": family.name, "options": options, **values})

    @classmethod
    def from_dict(cls, d: Mapping[str, Any]) -> Mixture:
        """Restore a mixture that this or any earlier version stored.

        Parameters
        ----------
        d : dict
            From the `to_dict` of a mixture, a fit or a selection, or from ``mixtest select
            --json``. A family of your own must be defined first.

        Returns
        -------
        Mixture

        Examples
        --------
        >>> Mixture.from_dict(Mixture("poisson", loc=[1, 9]).to_dict()).means
        array([1., 9.])
        """
        stored.require_readable(d)
        own = stored.field(d, "fit", dict) if "fit" in d else d
        if is_multivariate(own.get("family")):
            return MultivariateMixture._restored(own)
        # The first release names the family only among the settings.
        settings = stored.field(d, "settings", dict) if "settings" in d else {}
        kind = NAMED[check.choice("family", stored.field({**settings, **own}, "family"), NAMED)]
        options = {name: settings[name] for name in _options(kind) if name in settings}
        options = stored.field(own, "options", dict) if "options" in own else options
        if unknown := [name for name in options if name not in _options(kind)]:
            raise ValueError(f"The {kind.name} family has no option {unknown[0]!r}.")
        family = kind(**options)
        needed = [p.name for p in family.parameters if p.fixed is None or p.name in own]
        return cls(family, **{name: stored.field(own, name, list) for name in ("weights", *needed)})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the density and its components.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default a new one.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> Mixture("normal", loc=[0, 3]).plot().get_ylabel()
        'density'
        """
        ends = self._quantiles(np.array([0.03, 0.97]))
        margin = 0.4 * (ends[1] - ends[0])
        curves = self._curves((ends[0] - margin).min(), (ends[1] + margin).max())
        ax = drawing.density(ax, curves)
        if not self.family.support.step:
            usual = self.pdf(self._quantiles(np.array([0.25, 0.5, 0.75]))).max()
            ax.set_ylim(top=min(ax.get_ylim()[1], TALLEST * usual))
        return ax

    def _quantiles(self, q: Array) -> Array:
        """Each component's own: shape (len(q), k)."""
        return self.family.ppf(q[:, None], *self._values)

    def _points(self, low: float, high: float, each: int = 91) -> Array:
        """Enough possible values from `low` to `high` to show even the narrowest component."""
        own = self._quantiles(special.ndtr(np.linspace(-4.5, 4.5, each)))
        support = self.family.support
        evenly = np.linspace(max(low, float(self.ppf(0))), high, 400)
        x = support.nearest(np.append(evenly, own))
        return np.unique(x[(low <= x) & (x <= high) & support.contains(x)])

    def _curves(self, low: float, high: float) -> tuple[Array, Array, bool]:
        """What is drawn: values, the weighted components there, and whether they are counts."""
        x = self._points(low, high)
        return x, np.exp(self._joint(x)), bool(self.family.support.step)

    def _blocks(self) -> list[str | Table]:
        return [f"Mixture of {components(self.k, self.family)}", self._table()]

    def _table(self, errors: Mapping[str, Array] | None = None) -> Table:
        """The parameters, with their standard `errors` if there are any."""
        columns = {"component": [str(j) for j in range(self.k)]}
        for parameter in (Parameter("weights"), *self.family.parameters):
            sizes = values = getattr(self, parameter.name)
            own = errors[parameter.name] if errors else np.zeros(self.k)
            if parameter.unit == "location":
                # It needs more digits the further it lies from 0, in units of the spread. Known
                # errors can leave no spread at all, and then its own error is the unit.
                spreads = self.family.spread(*self._values)
                sizes = np.fmax(spreads, np.minimum(own, np.abs(values)))
            title = "weight" if parameter.name == "weights" else parameter.name
            columns[title] = list(map(measured, values, own, np.abs(sizes), strict=True))
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def _options(family: Any) -> list[str]:
    """The arguments of a family's class."""
    return [field.name for field in fields(family) if field.init] if is_dataclass(family) else []


def _arrays(family: Any, arguments: dict[str, Any]) -> dict[str, Array]:
    """The arguments that were given, as finite vectors."""
    given = {}
    for name, value in arguments.items():
        if value is None:
            continue
        if name not in ("weights", *family.names):
            takes = " and ".join(family.names) or "each distribution its own"
            raise ValueError(f"{family} components have no {name}; give {takes}.")
        given[name] = array = check.vector(name, [value] if np.ndim(value) == 0 else value)
        check.require(name, array, np.isfinite(array), "be finite")
    return given


def _weights(weights: Array) -> Array:
    check.require("weights", weights, weights >= 0, "not be negative")
    if abs(weights.sum() - 1) > 1e-6:
        raise ValueError(
            f"weights must sum to 1; they sum to {weights.sum():g}. Divide by the sum."
        )
    return weights / weights.sum()


def _checked(family: Any, parameter: Parameter, given: Array | None) -> Array:
    """One parameter's values, or its default, within its range and its ties."""
    name, low, high = parameter.name, parameter.link.low, parameter.link.high
    if given is None:
        if parameter.fixed is None and not parameter.unit:
            raise ValueError(f"{family} components need a {name}.")
        return family.standard()[family.names.index(name)]
    if parameter is family.parameters[0] and family.support.step:  # A count may be certain.
        check.require(name, given, (low <= given) & (given <= high), f"be from {low:g} to {high:g}")
    else:
        rule = "be positive" if high == np.inf else f"be strictly between {low:.4g} and {high:.4g}"
        check.require(name, given, (low < given) & (given < high), rule)
    if not parameter.free:
        tied = given[0] if parameter.shared else parameter.fixed
        same = np.isclose(given, tied, rtol=1e-9, atol=0)
        check.require(name, given, same, f"agree with the family, {family}")
    return given


def draw_labels(weights: Array, size: Any, rng: np.random.Generator) -> Array:
    """Which component each of `size` draws comes from."""
    return rng.choice(len(weights), size, p=weights) if len(weights) > 1 else np.zeros(size, int)


def as_mixture(name: str, value: Any) -> Mixture:
    if isinstance(value, Mixture):
        if is_multivariate(value.family):
            raise ValueError(
                f"{name} must be a one-dimensional mixture; got one of several columns."
            )
        return value
    if is_distribution(value):
        return Mixture([value])
    raise TypeError(
        f"{name} must be a Mixture or a SciPy distribution; got {type(value).__name__}. "
        "For a fit, pass its .mixture."
    )


def components(k: int, family: Family | Elliptical | None = None) -> str:
    """A count of components in words, such as "2 normal components (equal scales)"."""
    name, space, detail = str(family or "").partition(" ")
    name = name.title() if name in ("cauchy", "poisson", "weibull") else name
    return f"{k} {name} component{'s' * (k != 1)}{space}{detail}".replace("  ", " ")
