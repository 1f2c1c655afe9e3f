"""Cut-offs between neighbouring components, with percentile intervals from the bootstrap.

The observations themselves are resampled, each with its rounding, censoring or covariate, and
refitted under the fit's own ties. So no kind of recording needs a formula of its own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
lazy import pandas as pd

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, Option
from .._base.progress import progress
from .._families import Family, Values
from .likelihood import contributions
from .model import Model
from .optimiser import maximise
from .search import Search
from .settings import REPLICATE_NULL

COLUMNS = ["cutoff", "low", "high", "sensitivity", "specificity"]
#: Crossings are sought between these normal scores of both components, out to a billionth.
SCORES = np.linspace(-6, 6, 25)
#: These narrow the interval that holds a crossing to the last digits of a double.
HALVINGS = 50
#: A resample with under this share of a component's observations has left it out, as one in twenty
#: does a group of three. Since k is taken as known, the sample itself stands in for it.
LEFT_OUT = 0.1
#: An extreme shape, such as a half-normal's cliff, is a local maximum in nearly every resample, and
#: alone would make the interval too short. A second start keeps this share of it.
MILDER = 0.3
#: A block of replicates holds about this many counts, which bounds the memory.
BLOCK_COUNTS = 200_000


@dataclass(frozen=True)
class Rule:
    """Where a cut-off is put. With none of these, it is where both components are as probable."""

    probability: float | None = None
    specificity: float | None = None
    sensitivity: float | None = None

    def __post_init__(self) -> None:
        given = [name for name, value in vars(self).items() if value is not None]
        for name in given:
            check.number(name, getattr(self, name), 0, 1)
        if len(given) > 1:
            both = Option(given[0]), " or ", Option(given[1])
            raise InputError("conflict", "Give ", *both, ", not both: each sets the cut-off.")

    def locate(self, family: Family, pair: Array) -> Array:
        """The cut-off in each row of `pair`, a `theta` of two. The first row is the estimate."""
        lower, upper = (family.to_values(pair[1:, j]) for j in (0, 1))
        if self.specificity:
            return family.ppf(np.array(self.specificity), *lower)
        if self.sensitivity:  # A count is positive only if it is above the cut-off.
            return family.isf(np.array(self.sensitivity), *upper) - family.support.step
        offset = pair[0, 1] - pair[0, 0] - special.logit(self.probability or 0.5)
        centres = family.centre(*family.to_values(pair[1:]))
        with np.errstate(all="ignore"):
            shared = family.ppf(special.ndtr(SCORES)[:, None], *family.to_values(pair[1:, :, 0]))
            shared = shared[family.support.contains(shared)][:, None]
            # A row's own centres keep a narrow component from slipping between the other points.
            points = np.vstack([shared.repeat(len(offset), axis=1), centres])
            points = np.sort(family.support.nearest(points), axis=0)
            log_odds = _log_odds(family, lower, upper, offset)
            found = _crossings(log_odds, points, centres[:, 0].mean())
        between = self.probability or centres[0, 0] <= found[0] <= centres[1, 0]
        return found if between and np.isfinite(found[0]) else np.full(len(found), np.nan)


def _log_odds(
    family: Family, lower: Values, upper: Values, offset: Array
) -> Callable[[Array], Array]:
    """The log odds on the upper component, as a function of x with the rows on its last axis."""

    def at(x: Array) -> Array:
        return offset + family.logpdf(x, *upper) - family.logpdf(x, *lower)

    def between_counts(x: Array) -> Array:
        # The line is exact for Poisson and binomial components, whose log odds are linear.
        return (1 - x % 1) * at(np.floor(x)) + x % 1 * at(np.ceil(x))

    return between_counts if family.support.step else at


def _crossings(function: Callable[[Array], Array], points: Array, near: float) -> Array:
    """Where each row of a function rises through 0, as `near` a place as it does.

    A row that never does so has −inf if it is positive there, and otherwise inf.
    """
    positive, rows = function(points) > 0, np.arange(points.shape[1])
    rising = positive[1:] & ~positive[:-1]
    distance = np.maximum(points[:-1] - near, near - points[1:])
    best = np.where(rising, distance, np.inf).argmin(axis=0)
    low, high = points[best, rows], points[best + 1, rows]
    for _ in range(HALVINGS):
        middle = low / 2 + high / 2
        past = function(middle) > 0
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    never = np.where(positive[distance.argmin(axis=0), rows], -np.inf, np.inf)
    return np.where(rising.any(axis=0), low, never)


def _starts(family: Family, theta: Array) -> Array:
    """The estimate and, if the family has a shape, the same with a milder one."""
    milder, standard = theta.copy(), family.to_linked(family.standard())
    for i, parameter in enumerate(family.parameters):
        if i and not parameter.unit and not parameter.width and parameter.fixed is None:
            milder[1 + i] = standard[i] + MILDER * (theta[1 + i] - standard[i])
    return np.stack([theta] if (milder == theta).all() else [theta, milder], axis=2)


def _refits(
    search: Search, model: Model, theta: Array, n_resamples: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Blocks of fits: first to the sample in its groups of neighbours, then to its replicates."""
    batch, size = search.coarse, round(search.data._rows)
    points = batch.counts.shape[1]
    terms, _, seen = contributions(model.family, batch, theta)
    shares = special.softmax(terms[:, 0], axis=0)
    blocks = np.diff([*range(0, n_resamples, max(BLOCK_COUNTS // seen.size, 1)), n_resamples])
    for i, rows in enumerate(progress(blocks, len(blocks), "Resampling")):
        counts = rng.multinomial(size, seen[0] / seen.sum(), rows) * (batch.n / size)
        counts[(counts @ shares.T < LEFT_OUT * (seen @ shares.T)).any(axis=1)] = seen
        counts = counts if i else np.vstack([seen, counts])
        intervals = batch.intervals and replace(batch.intervals, counts=counts[:, points:])
        drawn = replace(batch, counts=counts[:, :points], intervals=intervals)
        starts = _starts(model.family, theta).repeat(len(counts), axis=3)
        yield maximise(model, drawn, starts, REPLICATE_NULL).best().theta


def cutoff_table(
    search: Search,
    model: Model,
    theta: Array,
    rule: Rule,
    confidence_level: float,
    n_resamples: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A row for each pair of neighbours, under the number of its lower component."""
    data, family, k = search.data, search.family, theta.shape[1]
    # So many replicates lie at or beyond each end. Rounding undoes the error in 1 − 0.95.
    rank = int(round((n_resamples + 1) * (1 - confidence_level) / 2, 6))
    if not rank:
        too_few = Option("n_resamples", n_resamples), " is too few for "
        needed = f"; use at least {np.ceil(round(2 / (1 - confidence_level), 6)) - 1:,.0f}."
        level = Option("confidence_level", confidence_level)
        raise InputError("too-few-resamples", *too_few, level, needed)
    refits = _refits(search, model, theta, n_resamples, rng) if k > 1 else ()
    fits = np.concatenate([theta, *refits], axis=2)
    # Components with fixed values keep the user's order, which need not be that of position.
    order = np.argsort(family.centre(*family.to_values(theta[1:, :, 0])), kind="stable")
    rows = np.full((k - 1, len(COLUMNS)), np.nan)
    for j in range(k - 1):
        pair = order[j : j + 2]
        found = rule.locate(family, fits[:, pair])
        if np.isnan(found[0]):
            continue
        cutoff, grouped, replicates = found[0], found[1], np.sort(found[2:])
        # Grouping moves the replicates as it moves the sample's own cut-off.
        ends = replicates[[rank - 1, -rank]] + (cutoff - grouped if np.isfinite(grouped) else 0)
        ends = ends.clip(family.support.low - family.support.step, family.support.high)
        rows[j, :3] = data.origin + data.unit * np.r_[cutoff, ends]
        lower, upper = (family.to_values(fits[1:, i, 0]) for i in pair)
        rows[j, 3:] = family.sf(cutoff, *upper), family.cdf(cutoff, *lower)
    return pd.DataFrame(rows, pd.Index(order[:-1], name="lower"), COLUMNS)


def none_above(lower: int, rule: Rule) -> str:
    opening = f"There is no cut-off between component {lower} and the next above it: "
    if rule.probability:
        return f"{opening}the probability of the upper never rises through {rule.probability:g}."
    return (
        f"{opening}the upper does not overtake the lower between their centres. Pass "
        "probability=0.5 to look beyond the centres, or ask for a specificity."
    )
