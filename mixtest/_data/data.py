"""A sample as one family sees it: checked, in distinct intervals, and in standard units."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import DATA, InputError, Option
from .._families import Family, as_family
from .batch import Batch, Observations
from .condensing import as_batch, merged
from .grid import Grid
from .mixture import Mixture, components
from .recording import Recording, spread_of, used_counts
from .sample import Sample

#: A cell that holds less of the data than this, as nearly all do where the step is under a
#: thousandth of the spread, has the probability that its density gives, to seven digits.
NEGLIGIBLE_SHARE = 1 / 2500
#: Values may lie this many typical spreads from the median, so that their squares are finite.
MOST_SPREADS = 1e100


@dataclass(frozen=True)
class Data:
    """All fitting is done on (value − origin) / unit, with `family` adapted to those units."""

    recording: Recording
    #: The family as results show it.
    named: Family
    family: Family
    origin: float
    unit: float
    observations: Observations
    #: Which of them are single values, exact or rounded, so that they count as densities.
    single: Array
    covariates: tuple[Array, ...]
    n: Any

    @property
    def sample(self) -> Sample:
        return self.recording.sample

    @cached_property
    def n_dropped(self) -> int:
        return self.sample._n_dropped

    @cached_property
    def grid(self) -> Grid | None:
        return self.recording.grid and self.recording.grid.in_frame(self.origin, self.unit)

    @cached_property
    def window(self) -> tuple[float, float] | None:
        """The limits of truncation, if there are any."""
        low, high = (np.array(self.recording.window) - self.origin) / self.unit
        return (low, high) if self.sample.truncation else None

    @cached_property
    def _as_density(self) -> Array:
        """Which observations are exact, or as good as exact."""
        counts, exact = self.observations.counts, self.observations.width == 0
        light = self.single & (counts < NEGLIGIBLE_SHARE * self.n)
        return exact | light if counts @ light > self.n / 2 else exact

    @cached_property
    def batch(self) -> Batch:
        """The data themselves, as a batch of one."""
        batch = as_batch(self.observations, self._as_density, self.window)
        return replace(batch, covariates=self.covariates)

    def condensed(self, size: int) -> Batch | None:
        """The data in about `size` groups of neighbours, or None if they are that few."""
        if self.covariates:
            return None
        groups, as_point = merged(self.observations, size, self.n)
        return None if as_point is None else as_batch(groups, as_point, self.window)

    def offsets(self, as_density: Array) -> Array:
        """What puts each observation's log-likelihood on a density's scale, in data units."""
        rounded, widths = self.single & ~as_density, self.observations.width.copy()
        if self.recording.rounding and self.grid:
            # A cell that an end of the support cuts short still stands for a whole step.
            widths[[0, -1]] = np.diff(self.grid.cell(self.observations.x[[0, -1]]), axis=0)[0]
        return -np.log(np.where(rounded, widths, 1)) - self.single * np.log(self.unit)

    @cached_property
    def loglik_offset(self) -> float:
        return float(self.observations.counts @ self.offsets(self._as_density))

    def batch_of(self, lower: Array, upper: Array) -> tuple[Batch, Array]:
        """Intervals in the data's units as a batch, and their places in it. NaN has no place."""
        lower, upper = ((end - self.origin) / self.unit for end in (lower, upper))
        exact, wide = np.flatnonzero(lower == upper), np.flatnonzero(lower < upper)
        covariates: tuple[Array, ...] = ()
        if name := self.sample._covariate:
            covariates = (
                self.named.from_sample(getattr(self.sample, name)[exact], self.unit)[None],
            )
        ends = lower[wide], upper[wide]
        intervals = Observations(_point_within(*ends), *ends, np.ones((1, len(wide))))
        batch = replace(
            Batch.of_rows(lower[None, exact]), covariates=covariates, intervals=intervals
        )
        return batch, np.r_[exact, wide]

    def index_of_rows(self) -> Array:
        """Which of the distinct observations each row of the sample is."""
        seen = self.observations
        own, wanted = (
            _pairs(seen.lower, seen.upper),
            _pairs(*((end - self.origin) / self.unit for end in self.recording.rows())),
        )
        order = np.argsort(own)
        return order[np.searchsorted(own[order], wanted)]

    def values(self, theta: Array) -> dict[str, Array]:
        """The named parameters, in the data's units, of `theta`."""
        pairs = zip(self.family.parameters, self.family.to_values(theta[1:]), strict=True)
        return {p.name: p.in_units(value, self.origin, self.unit) for p, value in pairs}

    def mixture(self, theta: Array) -> Mixture:
        """The mixture with the parameters `theta`, of shape (1 + parameters, k)."""
        values, parameters = self.values(theta), self.named.parameters
        estimated = {p.name: values[p.name] for p in parameters if p.fixed is None}
        return Mixture(self.named, special.softmax(theta[0]), **estimated)

    def most_components(self) -> int:
        """The largest k with fewer parameters than observations, and a value for each."""
        ks = range(1, min(len(self.observations), check.MAX_COMPONENTS + 1) + 1)
        room = min(self._rows - 1, self.family.most_parameters())
        return max((k for k in ks if self.family.n_parameters(k) <= room), default=0)

    @property
    def _rows(self) -> int:
        """The number of observations. Fractional weights may sum to fewer than there are."""
        return max(self.n, len(self.observations))

    def require_room(self, k: int) -> None:
        if k <= self.most_components():
            return
        needed = self.family.n_parameters(k) + 1
        check.identifiable(self.family, k)
        lack, found = f"{k} distinct values", len(self.observations)
        if self._rows < needed:
            lack, found = f"{needed} observations", self._rows
        raise InputError(
            "too-few",
            f"Too few points: fitting {components(k, self.named)} needs at least {lack}; ",
            DATA,
            f" has {found}. Use more data or fewer components.",
        )


def require_whole_counts(sample: Sample) -> None:
    if sample.counts is not None:
        reason = (
            "A test's p-value rests on the number of independent observations, which weights do "
            "not give. Pass frequencies; only fit takes fractional weights."
        )
        whole = sample.counts == np.round(sample.counts)
        check.require("counts", sample.counts, whole, "be whole numbers", reason, code="weights")


def recording_for(sample: Sample, family: str | Family) -> tuple[Recording, Family]:
    """How a sample was recorded, and the family as results will show it."""
    family = as_family(family)
    name = sample._covariate
    if name and name != family.covariate:
        suited = {"errors": "normal", "trials": "binomial", "exposure": "poisson"}[name]
        raise InputError(
            "conflict",
            f"{family} components cannot use ",
            Option(name),
            ". Choose a family that can, such as ",
            Option("family", suited),
            ".",
        )
    if sample.errors is not None and not np.nansum(sample.errors):
        sample = sample._with(errors=None)
    if sample.trials is None:
        return Recording.of(sample, family.support), family
    # The support is that of the row with the most trials, and results describe a typical row.
    support = family.with_trials(np.nanmax(sample.trials)).support
    return Recording.of(sample, support), family.with_trials(np.nanmedian(sample.trials))


def as_data(recording: Recording, named: Family) -> Data:
    _require_possible(recording, named)
    lower, upper, counts, single, covariate = _distinct(recording)
    finite = lower if lower is upper else _point_within(lower, upper)
    _require_spread(recording, lower, upper, covariate)
    if single.all() and covariate is None:
        order, spread = slice(None), spread_of(finite)
    else:
        order = np.argsort(finite)  # type: ignore[assignment]
        spread = spread_of(np.unique(finite)) or np.abs(finite).max() or 1.0
    lower, upper, counts, single, finite = (
        a[order] for a in (lower, upper, counts, single, finite)
    )
    n = counts.sum()
    with np.errstate(over="ignore"):
        origin, unit = named.frame(finite[np.searchsorted(np.cumsum(counts), n / 2)], spread)
        if not max(finite[-1] - origin, origin - finite[0]) / MOST_SPREADS < unit < np.inf:
            raise InputError(
                "range",
                DATA,
                f" runs from {finite[0]:g} to {finite[-1]:g}, over 1e100 times its typical "
                "spread. Remove the extreme values, or take logarithms.",
            )
    covariates = () if covariate is None else (named.from_sample(covariate[order], unit)[None],)
    family = named.in_frame(origin, unit, *covariates)
    x = (finite - origin) / unit
    ends = (x, x) if (lower == upper).all() else ((lower - origin) / unit, (upper - origin) / unit)
    observations = Observations(x, *ends, counts)
    whole = int(n) if n == round(n) else float(n)
    return Data(recording, named, family, origin, unit, observations, single, covariates, whole)


def _distinct(recording: Recording) -> tuple[Array, Array, Array, Array, Array | None]:
    """The ends and counts of the distinct observations, which are single values, any covariate."""
    sample = recording.sample
    if sample._covariate:
        (values, covariate), counts = _unique(
            [sample.lower, getattr(sample, sample._covariate)], used_counts(sample)
        )
        return values, values, counts, np.ones(len(values), bool), covariate
    first, counts = recording.pooled
    lower, upper = (end if len(end) == len(first) else end[first] for end in recording.ends)
    single = np.ones(len(first), bool)
    for end, limit in zip((0, -1), recording.limits, strict=True):
        if limit is not None:
            single[end] = False
    rows, *ends = recording.given
    if not len(rows):
        return lower, upper, counts, single, None
    (low, high), more = _unique(ends, used_counts(sample)[rows])
    single = np.r_[single, np.zeros(len(more), bool)]
    return np.r_[lower, low], np.r_[upper, high], np.r_[counts, more], single, None


def _point_within(lower: Array, upper: Array) -> Array:
    """The midpoint of each interval, or its one finite end."""
    with np.errstate(invalid="ignore"):
        middle = np.where(lower == upper, lower, lower / 2 + upper / 2)
    return np.where(np.isinf(lower), upper, np.where(np.isinf(upper), lower, middle))


def _pairs(first: Array, second: Array) -> Array:
    """Pairs as complex numbers, which NumPy sorts and compares by the first and then the second."""
    pairs = np.empty(len(first), complex)
    pairs.real, pairs.imag = first, second
    return pairs


def _unique(columns: list[Array], counts: Array) -> tuple[Array, Array]:
    """The distinct pairs among those that have a count, and their totals."""
    first, second, counts = (array[counts > 0] for array in (*columns, counts))
    # Sorting on one mixed key is far quicker than on two, and still brings equal pairs together.
    order = np.argsort(np.nan_to_num(first, neginf=0) / 4 + np.nan_to_num(second, posinf=0) / np.pi)
    pairs = np.array([first[order], second[order]])
    starts = np.flatnonzero(np.r_[True, (pairs[:, 1:] != pairs[:, :-1]).any(axis=0)][: len(order)])
    return pairs[:, starts], np.add.reduceat(counts[order], starts) if len(starts) else counts


def _require_possible(recording: Recording, family: Family) -> None:
    """Raise unless every row could have come from the family."""
    support, sample, values = recording.support, recording.sample, recording.values
    # A value on the edge of the support is possible if it was rounded to there.
    on_edge = (values == support.low) | (values == support.high)
    lower, upper = recording.ends
    possible = support.contains(values) | (on_edge & bool(recording.rounding) & (lower < upper))
    rows, lower, upper = recording.given
    # An interval that covers the whole support says nothing, and leaves no point to start from.
    blank = (lower <= support.low) & (upper >= support.high) & np.isinf(upper)
    if blank.any():
        good = ~np.isin(np.arange(len(sample)), rows[blank])
        remedy = "Such a row says nothing; leave it out."
        check.require(
            "x", sample.lower, good, "not be censored at the least possible value", remedy
        )
    if not possible.all() or (lower >= upper).any():
        good = ~(np.isin(sample.lower, values[~possible]) & (sample.lower == sample.upper))
        good[rows] = lower < upper
        shown = np.where(np.isinf(sample.lower), sample.upper, sample.lower)
        rule = f"be {support} for {family.name} components"
        check.require("x", shown, good, rule, "Use another family.", code="support")


def _require_spread(recording: Recording, lower: Array, upper: Array, covariate: Any) -> None:
    """Raise if one point lies in every observation's interval, which then fixes no distribution."""
    if (covariate is not None and len(lower) > 1) or lower.max() > upper.min():
        return
    if len(recording.values) == 1 and len(lower) == 1:
        problem = f" is constant (every value is {recording.values[0]:g}); a mixture needs spread."
        raise InputError("constant", DATA, problem)
    low, high = recording.window
    if (upper >= high).all() or (lower <= low).all():
        problem = " is wholly censored on one side, so no estimate exists. Add uncensored values."
        raise InputError("wholly-censored", DATA, problem)
    if lower.max() < upper.min():
        problem = " has intervals that all overlap, so no estimate exists. Add narrower ones."
        raise InputError("wholly-censored", DATA, problem)
