"""The default for one sample: the families that suit its values, and their fits."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError
from .._data.data import recording_for
from .._data.recording import Recording
from .._data.sample import Sample
from .._families import as_family
from .._families.counts import MAX_COUNT
from .._fitting import settings
from .._fitting.fit import Fit
from .._fitting.model import Model
from .._fitting.optimiser import Optimum, maximise
from .._fitting.prepare import DIRECTION_EVIDENCE, search_for
from .._fitting.search import Search, in_order
from .._fitting.starts import in_the_tails
from .edges import truncated_aic
from .rule import Candidate, grow, leader, with_other_families

#: The families that are tried, by what the rows hold besides values. The first is the basic one.
FAMILIES = {
    None: ("normal", "t", "sinh-arcsinh", "lognormal", "gamma", "weibull", "beta"),
    "errors": ("normal",),
    "trials": ("binomial", "beta-binomial"),
    "exposure": ("poisson", "negative-binomial"),
}
#: Whole numbers may be rounded measurements or counts, so they get these as well.
COUNTS = FAMILIES["exposure"]

#: Up to this n, mending a shape gains too little to draw a component away from a rare group.
RARE_N = 1000
#: The rule judges many samples at once. This marks the one that there is.
ONE = np.array([True])


@dataclass(frozen=True)
class SampleCandidate(Candidate):
    search: Search
    fit: Fit

    @classmethod
    def at(cls, search: Search, optimum: Optimum, basic: bool) -> SampleCandidate:
        # Rounding down or up is one more thing that was chosen to fit.
        turned = search.data.recording.direction != "to the nearest"
        fit = Fit._at(search, optimum)
        n, loglik = np.array([fit.n]), np.array([fit.loglik - DIRECTION_EVIDENCE * turned])
        return cls(search.family, basic, n, ONE, optimum, loglik, search, fit)


def fit_sample(search: Search, basic: bool, k: int, rows: Array) -> SampleCandidate | None:
    fits = k <= search.data.most_components()
    return SampleCandidate.at(search, search.converged(k), basic) if fits else None


def basic_family(sample: Sample) -> str:
    return FAMILIES[sample._covariate][0]


class Comparison:
    """The candidates for one sample, from `k_min` components to `k_max`."""

    def __init__(self, basic: Search, k_min: int, k_max: int) -> None:
        self.basic, self.last = basic, min(k_max, basic.data.most_components())
        grown = grow(partial(fit_sample, basic, True), ONE, range(k_min, self.last + 1))
        others = [partial(fit_sample, search, False) for search in self._other_searches()]
        self.candidates = with_other_families(grown, others)
        while rare := self._with_rare_group(self.best()):
            self.candidates.append(rare)
            if self.best().k < rare.k:
                break

    def _other_searches(self) -> Iterator[Search]:
        recording = self.basic.data.recording
        sample, values = recording.sample, recording.values
        whole = len(values) > 0 and values[-1] <= MAX_COUNT and (values == np.round(values)).all()
        counts = (
            COUNTS if whole and not sample._covariate and sample.resolution in (None, 1) else ()
        )
        for family in map(as_family, (*FAMILIES[sample._covariate][1:], *counts)):
            with suppress(InputError):  # The values are impossible under this family.
                if family.name in counts or sample._covariate:
                    own, family = recording_for(sample, family)
                else:
                    own = replace(recording, support=family.support)
                # Likelihoods are comparable only if they treat the same values as densities.
                if own.limits == recording.limits or (whole and _step(recording) == 1):
                    yield search_for(own, family, rough=True)

    def _with_rare_group(self, best: SampleCandidate) -> SampleCandidate | None:
        """The best candidate with a further component in a tail, if that is an improvement.

        In a large sample the best fit of one more component may mend the shape, and miss this.
        """
        search, model = best.search, Model(best.search.family)
        if best.k >= self.last or best.fit.n <= RARE_N:
            return None
        batch, theta = search.coarse.as_points, best.optimum.theta
        starts = in_the_tails(search.family, batch, theta)
        found = maximise(model, search.coarse, starts, settings.RARE_GROUP).distinct(
            len(starts[0, 0])
        )
        for start in range(len(found.value)):
            end = found.pick(np.array([start]))
            if _stands_clear(replace(best, optimum=end), best):
                end = maximise(model, search.fine, end.theta[:, :, None], settings.ROUGH).best()
                candidate = SampleCandidate.at(search, end, best.basic)
                # Its place was the best of many, which costs as much as two more parameters.
                gains = candidate.margin(best.standing)[0] > 2 * np.log(best.fit.n)
                if gains and _stands_clear(candidate, best):
                    return candidate
        return None

    @cached_property
    def _truncated(self) -> float:
        data, seen = self.basic.data, self.basic.data.observations
        if data.covariates or not data.single.all():
            return np.inf
        return truncated_aic(seen.lower * data.unit, seen.upper * data.unit, seen.counts)

    def best(self, most: int | None = None) -> SampleCandidate:
        """The leading candidate among those with at most so many components."""
        allowed = [c for c in self.candidates if c.k <= (most or self.last)]
        k = leader(allowed, self._truncated).k[0]
        return min((c for c in allowed if c.k == k), key=lambda c: c.naming_score[0])

    def finished(self, chosen: SampleCandidate) -> Fit:
        """The fit that `fit` gives for that family and order, unless that lacks a group."""
        search = chosen.search if chosen.basic else Search(chosen.search.data)
        thorough = SampleCandidate.at(search, search.converged(chosen.k), chosen.basic)
        as_good = thorough.naming_score[0] < chosen.naming_score[0] + 1
        if as_good and not _stands_clear(chosen, thorough):
            return Fit._at(search, search.best(chosen.k))
        model = Model(search.family)
        own = search.converge(model, Optimum(*(a[..., None, :] for a in chosen.optimum)))
        own = search.polish(model, own)
        return Fit._at(search, own._replace(theta=in_order(search.family, own.theta)))

    def by_family(self) -> dict[str, Fit]:
        """For each family, the best of its candidates by plain BIC."""
        ranked = sorted(self.candidates, key=lambda candidate: candidate.fit.bic)
        return {c.name: c.fit for c in reversed(ranked)}


def _stands_clear(one: Candidate, other: Candidate) -> bool:
    """Whether the first has a further peak that is more clear than not."""
    return one.standing.clear[0] > other.standing.clear[0] + 0.5


def _step(recording: Recording) -> float:
    """The width of the first cell."""
    if recording.rounding is None:
        return 0
    lower, upper = recording.rounding.ends(recording.direction)
    return round(upper[0] - lower[0], 6)
