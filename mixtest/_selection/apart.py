"""Values that are not groups: lone outliers and point masses."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._base.checks import Array
from .._base.messages import Message
from .._data.piles import LEAST_PILE, piles
from .._data.recording import Recording, used_counts
from .._data.sample import Sample
from .._fitting.fit import Fit
from .._fitting.likelihood import contributions
from .._fitting.model import PENALTY_CAP
from .._fitting.sums import normalise

#: A component of fewer observations is not a group. It is also too small to have a width of its
#: own under the penalty on spikes.
LEAST_GROUP = 2 * PENALTY_CAP
#: A value that is this many times as common as its neighbours is a point mass, whatever the fit.
PLAIN_MASS = 25
#: That is, if the other values are spread so thinly that none is more than this share of them.
THINLY = 0.1
#: Beside components that put more than this in one cell, another such is a group like them.
COARSELY = 0.5
#: A point mass may seem to spill into its neighbours by this many standard errors of their counts.
SPILL = 2.5
#: A note lists at most this many values.
LISTED = 8


@dataclass(frozen=True)
class Apart:
    """A sample less the values that are set apart from its components."""

    rest: Sample
    outliers: tuple[float, ...] = ()
    point_masses: dict[float, int] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.outliers) + sum(self.point_masses.values())

    def without_masses(self, masses: dict[float, int]) -> Apart:
        sample, counts = self.rest, used_counts(self.rest)
        for value, count in masses.items():
            # Where the components explain some of the equal values, each row keeps that share.
            rows = (sample.lower == value) & (sample.upper == value)
            counts[rows] *= 1 - count / counts[rows].sum()
        both = {
            v: self.point_masses.get(v, 0) + masses.get(v, 0) for v in self.point_masses | masses
        }
        return Apart(self._keeping(counts), self.outliers, dict(sorted(both.items())))

    def without_outliers(self, rows: Array) -> Apart:
        sample, counts = self.rest, used_counts(self.rest)
        values = np.where(np.isinf(sample.lower), sample.upper, sample.lower)[rows]
        outliers = *self.outliers, *np.repeat(values, counts[rows].round().astype(int)).tolist()
        counts[rows] = 0
        return Apart(self._keeping(counts), tuple(sorted(outliers)), self.point_masses)

    def _keeping(self, counts: Array) -> Sample:
        sample = self.rest
        given = np.ones(len(sample)) if sample.counts is None else sample.counts
        kept = np.divide(counts, given, out=np.ones(len(given)), where=given > 0)
        return sample._with(_kept=np.where(sample._missing, np.nan, kept))

    def notes(self) -> list[Message]:
        notes = []
        if count := len(self.outliers):
            # A whole number may be a code, and keeps its digits.
            listed = ", ".join(f"{v:.{5 if v % 1 else 10}g}" for v in self.outliers[:LISTED])
            some = "One observation stands" if count == 1 else f"{count} observations stand"
            text = (
                f"{some} alone, at {listed}{', …' * (count > LISTED)}, and "
                f"{'is' if count == 1 else 'are'} not counted as a component. Check for an error "
                "or a code for a missing value."
            )
            notes.append(Message("outliers", text))
        for value, count in list(self.point_masses.items())[:LISTED]:
            text = (
                f"A point mass of {count:,} observations at exactly {value:.10g} is not counted as "
                "a component. Check whether that is a code, a default or a true zero."
            )
            notes.append(Message("point-mass", text))
        return notes


def plain_masses(recording: Recording) -> dict[float, int]:
    """The point masses that show without a fit."""
    (first, counts), support = recording.pooled, recording.support
    if recording.sample._covariate not in (None, "errors") or not len(first):
        return {}
    found = piles(recording.cells[first], counts, PLAIN_MASS)
    found[[0, -1]] &= [limit is None for limit in recording.limits]
    rest = counts[~found]
    found &= len(rest) > 0 and rest.max() <= THINLY * rest.sum()
    # Repeated exact values on an edge that the family excludes can be nothing else.
    values = recording.values[first]
    on_edge = ((values == support.low) | (values == support.high)) & ~support.contains(values)
    found |= on_edge & (counts > 1) & (not recording.rounding)
    return {
        value: count for value, count in (_commonest(recording, i) for i in np.flatnonzero(found))
    }


def _commonest(recording: Recording, cell: Any) -> tuple[float, int]:
    """The commonest value in one of the pooled cells, and its count."""
    first = np.r_[recording.pooled[0], len(recording.values)]
    i = first[cell] + np.argmax(recording.totals[first[cell] : first[cell + 1]])
    return float(recording.values[i]), round(recording.totals[i])


def from_fit(apart: Apart, fit: Fit) -> Apart:
    """Set apart the components of a fit that are no groups."""
    data = fit._search.data
    batch = fit._search.coarse
    shares, _, counts = contributions(data.family, batch, fit._theta)
    normalise(shares, counts)
    sizes = shares[:, 0].sum(axis=1)
    if sizes.min() < LEAST_GROUP and (rows := _lone_rows(fit, sizes < LEAST_GROUP)).size:
        return apart.without_outliers(rows)
    if data.covariates or (not batch.intervals and not data.family.support.step):
        return apart
    masses = _masses(fit)
    return apart.without_masses(masses) if masses else apart


def _lone_rows(fit: Fit, small: Array) -> Array:
    """The rows that belong to the `small` components, if they lie clear of all the others."""
    data, mixture = fit._search.data, fit._as_measured
    rows = np.flatnonzero(
        (fit.membership[:, small].sum(axis=1) > 0.5) & (used_counts(data.sample) > 0)
    )
    x = np.where(np.isinf(data.sample.lower), data.sample.upper, data.sample.lower)[rows, None]
    if data.covariates:
        return rows
    # A chance cluster within a group is no outlier. Others would have been expected beyond it.
    beyond = np.minimum(
        *(tail(x, *mixture._values) for tail in (mixture.family.cdf, mixture.family.sf))
    )
    return (
        rows[fit.n * beyond[:, ~small] @ mixture.weights[~small] < 1]
        if not small.all()
        else rows[:0]
    )


def _masses(fit: Fit) -> dict[float, int]:
    """The components that lie on one value, beside others that spread over several."""
    data, recording = fit._search.data, fit._search.data.recording
    first, counts = recording.pooled
    if not len(first):
        return {}
    held = _shares_of_cells(fit) * counts
    sizes, top = held.sum(axis=1), held.argmax(axis=1)
    most = held.max(axis=1)
    if not (most < COARSELY * sizes).any() and not data.family.support.step:
        return {}
    found, cells = {}, recording.cells[first]
    for j, i in enumerate(top):
        beside = np.abs(cells - cells[i]) == 1
        others = (counts - held[j])[beside].sum()
        at_limit = recording.values[first[i]] in recording.limits
        spilt = sizes[j] - most[j] > min(1 + SPILL * np.sqrt(others), most[j] / 4)
        if most[j] >= LEAST_PILE - 0.5 and not spilt and not at_limit:
            value, count = _commonest(recording, i)
            found[value] = min(count, round(most[j]))
    return found if len(found) < fit.k else {}


def _shares_of_cells(fit: Fit) -> Array:
    """Each component's share of each of the pooled cells."""
    data = fit._search.data
    batch, places = data.batch_of(*(end[data.recording.pooled[0]] for end in data.recording.ends))
    shares = contributions(data.family, batch, fit._theta)[0][:, 0]
    normalise(shares)
    return shares[:, np.argsort(places)]
