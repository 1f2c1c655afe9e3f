"""A user's data, with what is known about how they were recorded."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import DATA, InputError, InputTypeError, Option
from .._base.report import Report, Table
from .labels import index_of

COVARIATES = ("errors", "trials", "exposure")
#: The arguments of `Sample` that users may try on a function instead.
OPTIONS = ("resolution", "censored", "truncation", *COVARIATES)


class Sample(Report):
    """Observations with what the numbers alone cannot say. It goes wherever `x` does.

    Parameters
    ----------
    x : array_like
        The values. A pandas ``IntervalIndex``, the result of ``pandas.cut`` and a
        ``scipy.stats.CensoredData`` give intervals, as `from_intervals` does.
    counts : array_like, optional
        How often each value was seen. `fit` also takes fractional weights. A Series is matched
        by its labels: to the index of `x` if that is a Series too, and otherwise to the values.
    resolution : float, optional
        The step to which the values were rounded, or 0 if they are exact. By default it is
        inferred.
    censored : array_like of bool, optional
        True where the value is only known to exceed `x`.
    truncation : tuple, optional
        (low, high): values outside these limits were never seen. Either may be None or infinite.
    errors : array_like, optional
        Each row's known standard deviation of measurement, for normal components.
    trials : array_like, optional
        Each row's number of trials, for binomial and beta-binomial components.
    exposure : array_like, optional
        Each row's time or size at risk, for Poisson and negative binomial components.

    Attributes
    ----------
    lower, upper : ndarray
        The ends of each row's interval. Both are the value itself where one was given.
    counts, resolution, truncation, errors, trials, exposure
        As given.

    Examples
    --------
    >>> import mixtest as mt
    >>> lives = mt.Sample([2.5, 7.1, 9.0, 9.0], censored=[False, False, True, True])
    >>> mt.fit(lives, 1, family="exponential").mixture.means.round(1)
    array([13.8])
    """

    errors: Array | None = None
    trials: Array | None = None
    exposure: Array | None = None
    #: The share of each row that the components account for, once some values are set apart.
    _kept: Array | None = None
    #: The labels of the rows, if they came from pandas.
    _index: Any = None

    def __init__(
        self,
        x: Any,
        *,
        counts: ArrayLike | None = None,
        resolution: float | None = None,
        censored: ArrayLike | None = None,
        truncation: tuple[float | None, float | None] | None = None,
        errors: ArrayLike | None = None,
        trials: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
    ) -> None:
        self.lower, self.upper, self._closed = _ends(x)
        self._index = index_of(x)
        if not len(self):
            raise InputError("empty", DATA, " is empty; give at least a few observations.")
        self.counts = None if counts is None else _counts(counts, x, self.lower)
        self.resolution = resolution
        if resolution is not None and resolution != 0:
            self.resolution = check.number("resolution", resolution, 0)
        #: Whether the user has said which values are censored, so that none are inferred to be.
        self._censoring_given = censored is not None or bool((self.lower < self.upper).any())
        if censored is not None:
            self._censor(self._column("censored", _as_numbers(censored), x))
        self.truncation = self._limits(truncation)
        for name, values in zip(COVARIATES, (errors, trials, exposure), strict=True):
            if values is not None:
                self._add_covariate(name, self._column(name, values, x))

    @classmethod
    def from_intervals(
        cls,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        counts: ArrayLike | None = None,
        truncation: tuple[float | None, float | None] | None = None,
    ) -> Sample:
        """Observations that are only known to lie between two ends: classes, or censored values.

        Parameters
        ----------
        lower, upper : array_like
            Equal ends are an exact value, and an infinite end is censoring. For a family of
            counts, both ends belong to the interval.
        counts, truncation
            As for `Sample`.

        Returns
        -------
        Sample

        Examples
        --------
        >>> import mixtest as mt
        >>> inf = float("inf")
        >>> table = mt.Sample.from_intervals([-inf, -1, 1], [-1, 1, inf], counts=[159, 682, 159])
        >>> mt.fit(table, 1).mixture.sds.round(2)
        array([1.])
        """
        return cls(_Ends(lower, upper), counts=counts, truncation=truncation)

    def __len__(self) -> int:
        return len(self.lower)

    @property
    def _covariate(self) -> str | None:
        return next((name for name in COVARIATES if getattr(self, name) is not None), None)

    @property
    def _missing(self) -> Array:
        missing = np.isnan(self.lower) | np.isnan(self.upper)
        return missing | np.isnan(getattr(self, self._covariate)) if self._covariate else missing

    @property
    def _n_dropped(self) -> int:
        missing = self._missing
        return round(missing.sum() if self.counts is None else self.counts[missing].sum())

    def _with(self, **attributes: Any) -> Sample:
        other = copy.copy(self)
        vars(other).update(attributes)
        return other

    def _column(self, name: str, values: Any, x: Any) -> Array:
        """One number for each row, from as many or from one for all."""
        if np.ndim(values) == 0 and not isinstance(values, str):
            values = np.full(len(self), values)
        return _beside(name, values, x, len(self)).copy()

    def _censor(self, flags: Array) -> None:
        check.require("censored", flags, (flags == 0) | (flags == 1), "be True or False")
        self.upper = np.where(flags == 1, np.inf, self.upper)
        self._closed = self._closed[0] & (flags == 0), self._closed[1]

    def _limits(self, truncation: Any) -> tuple[float, float] | None:
        if truncation is None:
            return None
        try:
            low, high = truncation
            low = float(-np.inf if low is None else low)
            high = float(np.inf if high is None else high)
        except TypeError, ValueError:
            rule = f" must be a pair of numbers (low, high); got {truncation!r}."
            raise InputTypeError("type", Option("truncation"), rule) from None
        if not low < high:
            rule = f" must have its low limit below its high one; got ({low:g}, {high:g})."
            raise InputError("range", Option("truncation"), rule)
        stops_short = (self.upper == low) & ~self._closed[1]
        starts_past = (self.lower == high) & ~self._closed[0]
        outside = (self.upper < low) | (self.lower > high)
        outside |= (self.lower < self.upper) & (stops_short | starts_past)
        rule = f"lie within the truncation limits, {low:g} and {high:g}"
        shown = np.where(self.upper <= low, self.upper, self.lower)
        check.require("x", shown, ~outside, rule, "Correct the value or the limits.")
        return None if (low, high) == (-np.inf, np.inf) else (low, high)

    def _add_covariate(self, name: str, values: Array) -> None:
        if self._covariate:
            both = Option(self._covariate), " or ", Option(name)
            raise InputError("conflict", "Give ", *both, ", not both: no family uses the two.")
        if self.truncation or (self.lower < self.upper).any():
            raise InputError(
                "conflict",
                Option(name),
                " cannot be combined with censoring, intervals or truncation. Leave one out.",
            )
        missing = np.isnan(values) | np.isnan(self.lower)
        rule, usable = {
            "errors": ("be finite and not negative", values >= 0),
            "trials": ("be whole numbers from 1 up", (values >= 1) & (values == values.round())),
            "exposure": ("be finite and positive", values > 0),
        }[name]
        check.require(name, values, missing | (usable & np.isfinite(values)), rule)
        if name == "trials":
            remedy = "Each value counts the successes among its row's trials."
            check.require("x", self.lower, ~(self.lower > values), "not exceed its trials", remedy)
        setattr(self, name, values)

    def _blocks(self) -> list[str | Table]:
        weights = np.ones(len(self)) if self.counts is None else self.counts
        censored = np.isinf(self.lower) | np.isinf(self.upper)
        kinds = {"censored": censored, "in intervals": ~censored & (self.lower < self.upper)}
        remarks = [f"{weights @ rows:,.10g} {kind}" for kind, rows in kinds.items() if rows.any()]
        if self.truncation:
            remarks.append("truncated to ({:g}, {:g})".format(*self.truncation))
        if self._covariate:
            remarks.append(f"with each row's {self._covariate}")
        return [", ".join([f"Sample of {weights.sum():,.10g} observations", *remarks])]


class _Ends:
    """The arguments of `from_intervals`, under the names that pandas gives an interval's ends."""

    closed = "both"

    def __init__(self, lower: Any, upper: Any) -> None:
        self.left = check.vector("lower", lower)
        self.right = _beside("upper", upper, lower, len(self.left), "lower")
        if _is_series(lower):
            self.index = lower.index


def _ends(x: Any) -> tuple[Array, Array, tuple[Any, Any]]:
    """Each row's lower and upper end, and whether these belong to its interval."""
    if hasattr(x, "num_censored"):
        return _of_censored_data(x)
    if str(getattr(x, "dtype", "")).startswith(("category", "interval")):
        x = getattr(x, "array", x)
        categories: Any = getattr(x, "categories", None)
        if hasattr(categories, "left"):
            x = categories.array.take(x.codes, allow_fill=True)
    if not hasattr(x, "closed") or not hasattr(x, "left"):
        values = check.vector("x", x).copy()
        check.require("x", values, ~np.isinf(values), "not hold infinity", "Remove such values.")
        return values, values, (np.True_, np.True_)
    lower, upper = check.vector("lower", x.left).copy(), check.vector("upper", x.right).copy()
    remedy = "Each interval runs from its lower end to its upper one; exchange them."
    check.require("lower", lower, ~(lower > upper), "not exceed upper", remedy)
    at_infinity = np.isinf(lower) & (lower == upper)
    check.require("lower", lower, ~at_infinity, "differ from an infinite upper")
    closed = (np.bool_(x.closed in ("both", side)) for side in ("left", "right"))
    return lower, upper, tuple(closed)  # type: ignore[return-value]


def _of_censored_data(x: Any) -> tuple[Array, Array, tuple[Any, Any]]:
    # SciPy keeps the four kinds of value apart, and has no public way to read them.
    exact, left, right, between = x._uncensored, x._left, x._right, x._interval
    lower = np.r_[exact, np.full(len(left), -np.inf), right, between[:, 0]]
    upper = np.r_[exact, left, np.full(len(right), np.inf), between[:, 1]]
    return lower, upper, (lower == upper, np.True_)


def _as_numbers(flags: Any) -> Any:
    if _is_series(flags):
        return flags.astype(float) if flags.dtype.kind == "b" else flags
    return np.asarray(flags, float) if np.asarray(flags).dtype.kind == "b" else flags


def _is_series(values: Any) -> bool:
    return hasattr(values, "reindex") and values.ndim == 1 and hasattr(values, "index")


def _beside(name: str, values: Any, x: Any, length: int, other: str = "x") -> Array:
    """A column for the rows of `x`. Two Series with the same labels are matched by them."""
    index = index_of(x)
    if _is_series(values) and index is not None and _same_labels(values.index, index):
        values = values.reindex(index)
    column = check.vector(name, values)
    if len(column) != length:
        own, rule = f" has {len(column)} entries and ", f" has {length}; they must match."
        raise InputError("length", Option(name), own, Option(other), rule)
    return column


def _same_labels(index: Any, labels: Any) -> bool:
    """Whether `labels` are those of the index, each once, in any order."""
    if len(index) != len(labels) or not index.is_unique:
        return False
    found = index.get_indexer_for(labels) if not getattr(index, "is_overlapping", False) else [-1]
    return bool((np.sort(found) == np.arange(len(found))).all())


def _labelled_by(counts: Any, x: Any, values: Any) -> bool:
    """Whether a Series of counts has the values for its index, as `value_counts()` gives it."""
    index = counts.index
    # Row numbers may happen to equal the values too: a default index, or that of x's own table.
    row_numbers = getattr(index, "step", 0) == 1 or (_is_series(x) and index.equals(x.index))
    if isinstance(x, _Ends) or row_numbers or not _same_labels(index, values):
        return False
    shuffled_rows = _same_labels(index, np.arange(len(index))) and not np.array_equal(index, values)
    if shuffled_rows and index.name is None and counts.name != "count":
        raise InputError(
            "ambiguous-counts",
            "The index of ",
            Option("counts"),
            " could hold the values or row numbers. Pass the index as x for the first, or "
            "counts.to_numpy() for the second.",
        )
    return True


def _counts(counts: Any, x: Any, values: Array) -> Array:
    labels = x if hasattr(x, "left") else values
    if _is_series(counts) and _labelled_by(counts, x, labels):
        counts = counts.to_numpy()[counts.index.get_indexer_for(labels)]
    weights = _beside("counts", counts, x, len(values)).copy()
    usable = np.isfinite(weights) & (weights >= 0)
    check.require("counts", weights, usable, "be finite and not negative", "Pass frequencies.")
    if not 0 < weights.sum() <= check.MAX_TOTAL_COUNT:
        rule = f" must sum to between 1 and {check.MAX_TOTAL_COUNT:,}; got {weights.sum():g}."
        raise InputError("range", Option("counts"), rule)
    return weights


def as_sample(x: Any, counts: Any, nan_policy: str) -> Sample:
    """The arguments that every function takes, as one `Sample` whose missing values are allowed."""
    omit = check.choice("nan_policy", nan_policy, ["raise", "omit"]) == "omit"
    if not isinstance(x, Sample):
        sample = Sample(x, counts=counts)
    elif counts is not None and x.counts is not None:
        raise InputError(
            "conflict", "The Sample has its own ", Option("counts"), "; give them once."
        )
    else:
        sample = x if counts is None else x._with(counts=_counts(counts, None, x.lower))
    missing = sample._missing
    if not omit:
        remedy = "To drop them, pass ", Option("nan_policy", "omit"), "."
        rule = "have no missing values (NaN)"
        columns = [("x", sample.lower), ("x", sample.upper)]
        if name := sample._covariate:
            columns.append((name, getattr(sample, name)))
        for name, column in columns:
            check.require(name, column, ~np.isnan(column), rule, *remedy, code="missing")
    if missing.all() or (sample.counts is not None and not sample.counts[~missing].any()):
        raise InputError("empty", DATA, " holds nothing but NaN; give at least a few observations.")
    return sample


def refuse_misplaced(options: Mapping[str, Any]) -> None:
    """Raise for an argument that belongs to `Sample`, or that has another name here."""
    if misplaced := [name for name in OPTIONS if name in options]:
        arguments = "".join(f", {name}={name}" for name in misplaced)
        remedy = f" describes the data. Pass mt.Sample(x{arguments}) in place of x."
        raise InputTypeError("misplaced", Option(misplaced[0]), remedy)
    check.refuse_renamed(options)
