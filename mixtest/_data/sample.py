"""A user's data, checked, sorted and put in standard units."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import Option
from .._families import Family, as_family
from .batch import FLOOR, Batch
from .grid import Grid, find_grid
from .mixture import Mixture, components


@dataclass(frozen=True)
class Sample:
    """Sorted distinct `values` with their `counts`.

    All fitting is done on `x` = (values − origin) / unit, where a fixed scale is 1.
    """

    family: Family
    values: Array
    counts: Array
    n: int
    origin: float
    unit: float
    #: The observations in their own order, with any NaN in place.
    given: Array
    n_dropped: int

    @cached_property
    def x(self) -> Array:
        return (self.values - self.origin) / self.unit

    @cached_property
    def grid(self) -> Grid | None:
        return Grid.regular(0, 1) if self.family.discrete else find_grid(self.x, self.counts)

    @cached_property
    def batch(self) -> Batch:
        """The data themselves, as a batch of one."""
        at, floor = np.zeros(1), np.full(1, 1e-12)
        if self.grid is not None:
            at = self.grid.knots if len(self.grid.knots) > 2 else at
            mean = np.average(self.x, weights=self.counts)
            spread = np.sqrt(np.average((self.x - mean) ** 2, weights=self.counts))
            floor = np.minimum(FLOOR * self.grid.step(at), spread)
        elif self.x[0] == 0 and not self.family.has_width:
            floor = FLOOR * self.x[1:2]  # Or a component of waiting times would close in on the 0.
        return Batch(self.x[None], self.counts[None], self.n, at, floor)

    def condensed(self, size: int) -> Batch:
        """The data in about `size` groups of neighbours, each at its mean."""
        x, counts = self.x, self.counts
        if len(x) <= 1.5 * size:
            return self.batch
        # Cut at even ranks, at even normal scores (for the tails) and at even distances, then
        # at the widest gaps, and on both sides of a value that would fill a group by itself.
        ranks = np.cumsum(counts) / self.n
        reach = -special.ndtri(0.5 / self.n)
        scores = special.ndtr(np.linspace(-reach, reach, size // 3))
        heavy = np.flatnonzero(counts > max(self.n / size, 1))
        cuts = np.r_[
            0,
            np.searchsorted(ranks, np.r_[np.arange(1, size // 2) / (size // 2) + 1e-11, scores]),
            np.searchsorted(x, x[0] + (np.arange(size // 4) + 2**-0.5) * np.ptp(x) / (size // 4)),
            heavy,
            heavy + 1,
        ]
        gaps = np.diff(x)
        cuts = np.r_[cuts, 1 + np.flatnonzero(gaps > 1.001 * np.partition(gaps, -12)[-12])]
        first = np.unique(cuts[cuts < len(x)])
        totals = np.add.reduceat(counts, first)
        means = np.add.reduceat(counts * x, first) / totals
        widths = x[np.r_[first[1:], len(x)] - 1] - x[first]
        # In a huge sample even the unevenness of the groups would pass for a narrow component.
        widths *= np.clip((self.n / 20_000) ** 0.5, 1, 3)
        floor = np.maximum(FLOOR * widths, self.batch.least_scale(means))
        return Batch(means[None], totals[None], self.n, means, floor, grouped=True)

    def mixture(self, theta: Array) -> Mixture:
        """The mixture in the data's own units with the parameters `theta`, of shape (3, k)."""
        loc, scale = self.origin + self.unit * theta[1], self.unit * np.exp(theta[2])
        values = {"loc": loc, "scale": scale}
        given = {name: values[name] for name in self.family.parameters}
        return Mixture(self.family, special.softmax(theta[0]), **given)

    def most_components(self) -> int:
        """The largest k with fewer parameters than observations, and a value for each."""
        ks = range(1, min(len(self.values), check.MAX_COMPONENTS + 1) + 1)
        room = min(self.n - 1, self.family.most_parameters)
        return max((k for k in ks if self.family.n_parameters(k) <= room), default=0)

    def require_room(self, k: int) -> None:
        if k <= self.most_components():
            return
        needed = self.family.n_parameters(k) + 1
        check.identifiable(self.family, k)
        lack = f"{k} distinct values; x has {len(self.values)}"
        if self.n < needed:
            lack = f"{needed} observations; x has {self.n}"
        raise ValueError(
            f"Too few points: fitting {components(k, self.family)} needs at least {lack}. "
            "Use more data or fewer components."
        )


class Observations(NamedTuple):
    """Data as given (`x`, with any NaN in place), and as distinct values with their totals."""

    x: Array
    values: Array
    totals: Array
    n_dropped: int


def observations(x: Any, counts: Any, nan_policy: str) -> Observations:
    omit = check.choice("nan_policy", nan_policy, ["raise", "omit"]) == "omit"
    data = check.vector("x", x)
    if data.size == 0:
        raise ValueError("x is empty; give at least a few observations.")
    missing = np.isnan(data)
    if not omit:
        remedy = "To drop them, pass ", Option("nan_policy", "omit"), "."
        check.require("x", data, ~missing, "not hold NaN", *remedy, code="missing")
    check.require("x", data, ~np.isinf(data), "not hold infinity", "Remove such values.")
    if counts is None:
        dropped = np.count_nonzero(missing)
        values, totals = np.unique(data[~missing] if dropped else data, return_counts=True)
    else:
        weights = _counts(counts, len(data))
        dropped, used = weights[missing].sum(), (weights > 0) & ~missing
        values, inverse = np.unique(data[used], return_inverse=True)
        totals = np.bincount(inverse, weights[used])
    if not len(values):
        raise ValueError("x holds nothing but NaN; give at least a few observations.")
    return Observations(data, values, totals.astype(float), int(dropped))


def as_sample(
    x: Any, family: str | Family, counts: Any = None, nan_policy: str = "raise"
) -> Sample:
    family = as_family(family)
    data, values, totals, dropped = observations(x, counts, nan_policy)
    family.check_data(np.where(np.isnan(data), values[0], data) if dropped else data)
    if len(values) == 1:
        raise ValueError(f"x is constant (every value is {values[0]:g}); a mixture needs spread.")
    n = int(totals.sum())
    median = values[np.searchsorted(np.cumsum(totals), n / 2)]
    with np.errstate(over="ignore"):
        quarter = (len(values) - 1) // 4
        origin, unit = family.frame(median, values[-1 - quarter] - values[quarter])
        if not max(values[-1] - origin, origin - values[0]) / 1e100 < unit < np.inf:
            raise ValueError(
                f"x runs from {values[0]:g} to {values[-1]:g}, over 1e100 times its typical "
                "spread. Remove the extreme values, or take logarithms."
            )
    return Sample(family, values, totals, n, float(origin), float(unit), data.copy(), dropped)


def _counts(counts: Any, length: int) -> Array:
    weights = check.vector("counts", counts)
    if len(weights) != length:
        raise ValueError(f"counts has {len(weights)} entries and x has {length}; they must match.")
    whole = np.isfinite(weights) & (weights >= 0) & (weights == np.round(weights))
    check.require("counts", weights, whole, "be whole numbers from 0 up", "Pass frequencies.")
    if not 0 < weights.sum() <= check.MAX_TOTAL_COUNT:
        raise ValueError(
            f"counts must sum to between 1 and {check.MAX_TOTAL_COUNT:,}; got {weights.sum():g}."
        )
    return weights
