"""Fitting a mixture with a given number of components."""

import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from .._base import checks as check
from .._base import paper, stored
from .._base.checks import Array, Seed
from .._base.messages import InputError, Option
from .._base.report import Report, Table
from .._data.labels import Membership, labelled
from .._data.mixture import ABSENT, Mixture, components
from .._data.sample import Sample, as_sample, refuse_misplaced
from .._data.table import as_table, has_columns
from .._families import Family
from .._families.elliptical import Elliptical, as_elliptical, is_multivariate
from . import classes, pictures
from .cutoffs import Rule, cutoff_table, none_above
from .fixed import as_held, fit_held
from .likelihood import e_step
from .model import Model
from .multivariate import search as several
from .optimiser import Optimum
from .prepare import prepare
from .scores import observed_information
from .search import Search, in_order
from .uncertainty import StandardErrors, standard_errors
from .variants import ALGORITHMS, check_algorithm, median_information, vary
lazy from .._base import drawing
lazy from .multivariate.fit import MultivariateFit

#: How a paper would name each algorithm.
ALGORITHM_NAMES = {
    "em": "by maximum likelihood, using the EM algorithm (Dempster, Laird and Rubin, 1977)",
    "sem": "by the stochastic EM algorithm (Celeux and Diebolt, 1985)",
    "median-em": "by a median variant of the EM algorithm (Dempster, Laird and Rubin, 1977)",
    "median-sem": "by a median variant of the stochastic EM algorithm (Celeux and Diebolt, 1985)",
}


class Fit(Report):
    """A mixture fitted to data, as `fit` returns it.

    Attributes
    ----------
    mixture : Mixture
        The estimate, with its components in order of position. It describes the values before
        any rounding, censoring, truncation or error of measurement.
    k, n : int
        The numbers of components and of observations.
    loglik : float
        The log-likelihood of the data as recorded, without any penalty. A rounded value adds the
        log of its interval's probability less the log of its width, as a density would.
    aic, bic : float
        −2 loglik plus 2, or log n, for each estimated parameter. Smaller is better.
    converged : bool
        Whether the iteration came to rest.

    Examples
    --------
    >>> import mixtest as mt
    >>> fit = mt.fit(mt.datasets.load("faithful_waiting"), 2)
    >>> round(fit.loglik), fit.membership.shape
    (-1034, (272, 2))
    """

    _search: Search
    _model: Model
    _theta: Array
    _algorithm: str
    #: If the family was chosen, the others' fits that the data cannot tell from this one.
    _rivals: tuple[Fit, ...] = ()
    converged: bool

    @classmethod
    def _at(
        cls, search: Any, optimum: Optimum, model: Model | None = None, algorithm: str = "em"
    ) -> Fit:
        fit = MultivariateFit() if is_multivariate(search.family) else cls()
        fit._search, fit._model = search, model or Model(search.family)
        fit._theta, fit.converged = optimum.theta, bool(optimum.converged[0])
        fit._algorithm = algorithm
        return fit

    @cached_property
    def mixture(self) -> Mixture:
        """The estimate."""
        return self._search.data.mixture(self._theta[..., 0])

    @cached_property
    def loglik(self) -> float:
        """The log-likelihood."""
        data = self._search.data
        return float(e_step(data.family, data.batch, self._theta).loglik[0] + data.loglik_offset)

    @property
    def k(self) -> int:
        """The number of components."""
        return self._theta.shape[1]

    @property
    def n(self) -> int:
        """The number of observations."""
        return self._search.data.n

    @property
    def _n_parameters(self) -> int:
        return len(self._model.ties(self.k).directions())

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * self._n_parameters - 2 * self.loglik

    @property
    def bic(self) -> float:
        """The Bayesian information criterion."""
        return float(np.log(self.n)) * self._n_parameters - 2 * self.loglik

    @property
    def n_dropped(self) -> int:
        """The number of missing values that ``nan_policy="omit"`` left out."""
        return self._search.data.n_dropped

    @cached_property
    def standard_errors(self) -> StandardErrors:
        """Arrays like the mixture's own, from the information at this fit. They take k as known."""
        zeros = {name: np.zeros(self.k) for name in ("weights", *ABSENT, *self._model.family.names)}
        if not self._n_parameters:
            return StandardErrors(zeros)
        if "median" in self._algorithm:
            information = median_information(self._model, self._theta, self.n)
        else:
            information = observed_information(self._model, self._search.fine, self._theta)
        errors = standard_errors(self._search.data, self._model, self._theta, information)
        return StandardErrors(zeros | errors)

    @property
    def membership(self) -> Array:
        """The chance that each entry of `x` came from each component: one row for each, in order.

        A missing value has a row of NaN, and one that `select_order` set apart a row of zeros.
        It is always an array. If `x` was a Series, it also has that `index`, and `to_frame()`.
        """
        data = self._search.data
        return Membership.of(classes.of_fitted_rows(data, self._theta), data.sample._index)

    def predict_proba(self, x: ArrayLike | Sample | None = None) -> Any:
        """The chance that each value came from each component.

        Values are read as the fitted ones were: as rounded if they lie on the same steps, as
        censored at the same detection limit, and as set apart if `select_order` set them apart.

        Parameters
        ----------
        x : array_like or Sample, optional
            By default the fitted data. If those had errors, trials or an exposure, so must these.

        Returns
        -------
        ndarray or pandas.DataFrame
            A row for each value and a column for each component, with the index of `x` if it has
            one. A missing value has a row of NaN, and one that is set apart a row of zeros.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).predict_proba([50, 68]).round(2)
        array([[1.  , 0.  ],
               [0.26, 0.74]])
        """
        return labelled(*self._chances(x))

    def predict(self, x: ArrayLike | Sample | None = None) -> Any:
        """The likeliest component of each value.

        A wide component may be the likeliest on both sides of a narrow one. For classes that are
        intervals, compare the values with `cutoffs`.

        Parameters
        ----------
        x : array_like or Sample, optional
            As for `predict_proba`.

        Returns
        -------
        ndarray or pandas.Series
            Components counted from 0, and −1 for a value that is missing or set apart.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).predict([50, 68, None])
        array([ 0,  1, -1])
        """
        chances, index = self._chances(x)
        return labelled(classes.likeliest(chances), index)

    def _chances(self, x: Any) -> tuple[Array, Any]:
        """Each row's chances, and the rows' labels."""
        data = self._search.data
        if x is None:
            return classes.of_fitted_rows(data, self._theta), data.sample._index
        sample = x if isinstance(x, Sample) else Sample([x] if np.isscalar(x) else x)
        return classes.of_new_rows(data, self._theta, sample), sample._index

    def cutoffs(
        self,
        confidence_level: float = 0.95,
        rng: Seed = None,
        *,
        probability: float | None = None,
        specificity: float | None = None,
        sensitivity: float | None = None,
        n_resamples: int = 999,
    ) -> pd.DataFrame:
        """The value that divides each pair of neighbouring components, with its interval.

        By default it is the value between their centres at which the two are equally probable.
        Where there is none, the row is NaN and a warning says so. A value above the cut-off counts
        as positive. The interval is the bootstrap's, and takes k as known. If `select_order` chose
        the family, it also spans the intervals of the families that fit about as well.

        Parameters
        ----------
        confidence_level : float
            Of the interval.
        rng : int or numpy.random.Generator, optional
            The seed. Only the interval depends on it.
        probability : float, optional
            Put the cut-off where the upper component's probability, as against the lower's, rises
            through this. That may be beyond a centre.
        specificity, sensitivity : float, optional
            Or put it where it has this specificity or sensitivity; for counts, at least this.
        n_resamples : int
            The number of replicates.

        Returns
        -------
        pandas.DataFrame
            A row for each pair, indexed by its lower component: `cutoff`; the interval's `low` and
            `high`; `sensitivity`, the upper component's share above the cut-off; and
            `specificity`, the lower's share at or below it.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).cutoffs(rng=0).cutoff.round(1).tolist()
        [66.6]
        """
        rule = Rule(probability, specificity, sensitivity)
        level = check.number("confidence_level", confidence_level, 0, 1)
        count = check.integer("n_resamples", n_resamples, 1, check.MAX_RESAMPLES)
        generator = check.generator(rng)
        table, *others = (
            cutoff_table(fit._search, fit._model, fit._theta, rule, level, count, generator)
            for fit in (self, *self._rivals)
        )
        for end, outer in (("low", np.fmin), ("high", np.fmax)):
            ends = outer.reduce([own[end] for own in (table, *others)])
            table[end] = np.where(table.cutoff.isna(), np.nan, ends)
        for lower in table.index[table.cutoff.isna()]:
            warnings.warn(none_above(lower, rule), stacklevel=2)
        return table

    def to_frame(self) -> pd.DataFrame:
        """The components as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each: its `weight` and parameters, each followed by its standard error as in
            `weight_se`, and then its `mean` and `sd`.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).to_frame().loc_se.round(1).tolist()
        [0.7, 0.5]
        """
        mixture, columns = self.mixture, {}
        for name in ("weights", *mixture.family.names):
            title = "weight" if name == "weights" else name
            columns[title] = getattr(mixture, name)
            columns[f"{title}_se"] = getattr(self.standard_errors, name)
        columns |= {"mean": mixture.means, "sd": mixture.sds}
        return pd.DataFrame(columns).rename_axis("component")

    def to_dict(self) -> dict[str, Any]:
        """The fit as plain values for `json.dump`, without the data.

        Returns
        -------
        dict
            What `Mixture.to_dict` gives, with the `standard_errors`, `k`, `n`, `n_dropped`,
            `loglik`, `aic`, `bic`, `converged`, and how the data were `recorded`.

        Examples
        --------
        >>> import mixtest as mt
        >>> saved = mt.fit(mt.datasets.load("faithful_waiting"), 2).to_dict()
        >>> saved["n"], mt.Mixture.from_dict(saved).k
        (272, 2)
        """
        names = "weights", *self.mixture.family.names
        figures = "k", "n", "n_dropped", "loglik", "aic", "bic", "converged"
        return stored.record(
            {
                **self.mixture.to_dict(),
                "standard_errors": {name: getattr(self.standard_errors, name) for name in names},
                **{name: getattr(self, name) for name in figures},
                "recorded": self._search.data.recording.describe(),
            }
        )

    def describe(self) -> str:
        """The methods and results as a paragraph for a paper, with its references.

        Returns
        -------
        str

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).describe()[:63]
        'A mixture of 2 normal components was fitted to 272 observations'
        """
        mixture = f"A mixture of {components(self.k, self.mixture.family)}"
        opening = f"{mixture} was fitted to {self._observations()} {self._estimation()}."
        return paper.paragraph([opening, *self._recorded(), *self._estimates()])

    def _estimation(self) -> str:
        model = self._model
        penalised = {
            "components of vanishing width": model.spike_powers(model.ties(self.k)),
            "small weights": model.weight_penalty,
        }
        against = " and ".join(name for name, applies in penalised.items() if applies)
        return ALGORITHM_NAMES[self._algorithm] + f", with a penalty on {against}" * bool(against)

    def _estimates(self) -> Iterator[str]:
        header, *rows = self._table()
        held = self._model.ties(self.k).fixed[..., 0].T
        each = [
            ", ".join(
                f"{name} {value}{' (fixed)' * bool(fixed)}"
                for name, value, fixed in zip(header[1:], row[1:], flags, strict=True)
            )
            for row, flags in zip(rows, held, strict=True)
        ]
        yield f"The estimates (± standard error), component by component, were: {'; '.join(each)}."
        yield f"The log-likelihood was {self.loglik:.2f}, and BIC {self.bic:.1f}."
        if not self.converged:
            yield "The iteration had not converged."

    def plot(self, ax: Axes | None = None, *, cutoffs: Any = False) -> Axes:
        """Draw the data, the fitted density and its components.

        Censored lifetimes and other overlapping intervals are drawn as a survival curve. Where
        rows have their own errors, trials or exposure, each value is drawn at the quantile that
        it has under the fit, in a row with the median of those.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default a new one.
        cutoffs : bool or pandas.DataFrame
            Whether to draw the cut-offs with their intervals: ``True`` for those of
            ``cutoffs(rng=0)``, or any table that `cutoffs` returned.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("acidity"), 2).plot().get_title()
        '2 normal components'
        """
        if not hasattr(cutoffs, "cutoff") and check.flag("cutoffs", cutoffs):
            cutoffs = self.cutoffs(rng=0)
        ax = self._plot_fit(ax)
        if hasattr(cutoffs, "cutoff"):
            drawing.cutoffs(ax, np.c_[cutoffs.cutoff, cutoffs.low, cutoffs.high])
        return ax

    def _plot_fit(self, ax: Axes | None) -> Axes:
        data, title = self._search.data, components(self.k, self.mixture.family)
        if pictures.overlapping(data):
            x, above = pictures.survival(data)
            return drawing.survival(ax, x, above, *self._drawn(x[0], x[-1])[:2], title)
        edges, heights, hidden = pictures.histogram(data, self._as_measured, self._theta[..., 0])
        margin = 0.05 * (edges[-1] - edges[0])
        curves = self._drawn(edges[0] - margin, edges[-1] + margin)
        ax = drawing.fit(ax, edges, heights, hidden, curves, title)
        if name := data.sample._covariate:
            ax.set_xlabel(f"x, as it would be with the median {name}")
        return ax

    @cached_property
    def _as_measured(self) -> Mixture:
        """The distribution of a row with a typical covariate."""
        data = self._search.data
        if not data.covariates:
            return self.mixture
        values = data.family.typical_row(*data.family.to_values(self._theta[1:, :, 0]))
        pairs = zip(data.named.parameters, values, strict=True)
        given = {p.name: p.in_units(v, data.origin, data.unit) for p, v in pairs}
        return Mixture(data.named.untied(), self.mixture.weights, **given)

    def _drawn(self, low: float, high: float) -> tuple[Array, Array, bool]:
        """The components' densities or survival curves, given any truncation of the data."""
        mixture, (first, last) = self._as_measured, self._search.data.recording.window
        x, parts, discrete = mixture._curves(max(low, first), min(high, last))
        if pictures.overlapping(self._search.data):
            above, top = (mixture.family.sf(np.c_[a], *mixture._values) for a in (x, [last]))
            parts = mixture.weights * (above - top)
        return x, parts / (mixture.sf(first) - mixture.sf(last)), discrete

    def plot_qq(self, ax: Axes | None = None) -> Axes:
        """Draw the data's quantiles against the fit's.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default a new one.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.fit(mt.datasets.load("acidity"), 2).plot_qq().get_xlabel()
        'quantile of the fit'
        """
        title = f"QQ plot against {components(self.k, self.mixture.family)}"
        pairs = pictures.quantile_pairs(self._search.data, self._as_measured, self._theta[..., 0])
        return drawing.qq(ax, *pairs, title)

    def _observations(self) -> str:
        dropped = f" ({self.n_dropped:,} missing dropped)" if self.n_dropped else ""
        return f"{self.n:,.10g} observations{dropped}"

    def _table(self) -> Table:
        return self.mixture._table(self.standard_errors._asdict())

    def _recorded(self) -> list[str]:
        """A sentence on how the data were taken to be recorded, unless they are exact."""
        clauses = self._search.data.recording.describe()
        return [f"The values are taken as {'; '.join(clauses)}."] if clauses else []

    def _blocks(self) -> list[str | Table]:
        return [
            f"Fit of {components(self.k, self.mixture.family)} to {self._observations()}",
            self._table(),
            *self._recorded(),
            f"Log-likelihood {self.loglik:.2f}, AIC {self.aic:.1f}, BIC {self.bic:.1f}."
            + ("" if self.converged else " The iteration had not converged."),
        ]


def fit(
    x: ArrayLike | Sample,
    k: int,
    *,
    family: str | Family | Elliptical = "normal",
    fixed: Mapping[str, Any] | None = None,
    algorithm: str = "em",
    counts: ArrayLike | None = None,
    nan_policy: str = "raise",
    rng: Seed = None,
    **unknown: Any,
) -> Fit:
    """Fit a mixture of `k` components by penalised maximum likelihood.

    By default the result is deterministic, and the same in any units and at any offset.

    Parameters
    ----------
    x : array_like or Sample
        The observations: a list, an array, a Series or a one-column frame. A `Sample` adds how
        they were recorded. A table of several columns is fitted jointly, with a row for each
        observation.
    k : int
        The number of components, from 1 to 30.
    family : str or Family
        A name such as ``"normal"``, or an object such as ``Normal(equal_scale=True)``. For several
        columns, ``"normal"``, ``"t"``, a `MultivariateNormal` or a `MultivariateT`.
    fixed : dict, optional
        Known values, such as ``{"loc": [0, None]}``: for ``"weights"`` or any parameter, one for
        each component, with None for those to estimate. The components keep this order.
    algorithm : str
        ``"em"``: accelerated EM from many starts. ``"sem"`` (stochastic EM), ``"median-em"``
        and ``"median-sem"`` go on from that fit; the last two are for normal components.
    counts : array_like, optional
        How often each value of `x` was seen, or its weight.
    nan_policy : {"raise", "omit"}
        Whether a missing value is an error, or is dropped and counted in the result.
    rng : int or numpy.random.Generator, optional
        The seed of ``"sem"`` and ``"median-sem"``.
    **unknown
        Any other argument is an error, which says where it belongs.

    Returns
    -------
    Fit

    References
    ----------
    Dempster, A. P., Laird, N. M. and Rubin, D. B. (1977). Maximum likelihood from incomplete data
    via the EM algorithm. Journal of the Royal Statistical Society B 39, 1–38.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).mixture.loc.round(1)
    array([54.6, 80.1])
    """
    refuse_misplaced(unknown)
    if unknown:
        raise TypeError(f"fit has no argument {next(iter(unknown))!r}.")
    k = check.integer("k", k, 1, check.MAX_COMPONENTS)
    check.choice("algorithm", algorithm, ALGORITHMS)
    generator = check.generator(rng)
    if has_columns(x, family):
        if fixed or algorithm != "em":
            refused = Option("fixed") if fixed else Option("algorithm", algorithm)
            raise InputError("one-dimensional", refused, " is one-dimensional; leave it out.")
        table = several.Search(as_table(x, counts, nan_policy), as_elliptical(family))
        table.data.require_room(k)
        return Fit._at(table, table.best(k))
    search = prepare(as_sample(x, counts, nan_policy), family)  # type: ignore[arg-type]
    data = search.data
    data.require_room(k)
    check_algorithm(algorithm, data)
    model = Model(data.family, held=as_held(fixed, data, k) if fixed else None)
    optimum = fit_held(search, model, k) if fixed else search.best(k)
    if algorithm != "em":
        optimum = vary(data, model, optimum.theta, algorithm, generator)
        optimum = optimum if fixed else optimum._replace(theta=in_order(data.family, optimum.theta))
    return Fit._at(search, optimum, model, algorithm)
