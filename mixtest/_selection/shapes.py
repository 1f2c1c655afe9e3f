"""The default: choosing the components' shape together with their number.

Mixtures of every family that suits the values are compared by BIC, with a charge for each
component that no valley of the density sets off from the others. The charge grows with n, since
so does the gain from mending a slight misfit. Components are added one at a time while the best
score improves, and never past the point where the basic family's tests accept.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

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
from .modes import valleys

#: The families that are tried, by what the rows hold besides values. The first is the basic one.
FAMILIES = {
    None: ("normal", "t", "sinh-arcsinh", "lognormal", "gamma", "weibull", "beta"),
    "errors": ("normal",),
    "trials": ("binomial", "beta-binomial"),
    "exposure": ("poisson", "negative-binomial"),
}
#: Whole numbers may be rounded measurements or counts, so they get these as well.
COUNTS = FAMILIES["exposure"]

#: A group stands clear if the density falls to this share of its peak before any higher one.
#: Between two equal normals it does so from 3.9 standard deviations apart.
CLEAR = 0.3
#: The tail of a large group fills the valley before one that holds under this share. A component
#: that only mends the tail has no peak at all, so a shallower valley will do.
RARE, RARE_CLEAR = 0.01, 0.8
#: Any other component must add this to the log-likelihood, beyond what BIC asks.
OVERLAP_CHARGE = 2
#: And this much for each observation: less in a rigid family, whose mixtures imitate few shapes
#: better than one component does of a family that can bend.
RIGID_CHARGE, BENDING_CHARGE = 0.001, 0.005
#: Two components that can bend imitate almost any shape, as far as the uniform, on which they gain
#: 0.07. So to raise the number of groups, such a component must gain this much more.
BENDING_HURDLE = 0.07
RIGID = ("normal", "poisson", "binomial", "beta-binomial")
#: Groups tend to share their shape, so beyond the first a shape costs this in place of log n.
FURTHER_SHAPE = 4
#: The basic family wins a near tie: the others start this far behind in log-likelihood.
HEAD_START = 1
#: More than one component may be added at once for a peak whose valley falls to this share, if it
#: holds enough observations that chance would not dig so deep.
PEAK, PEAK_EVIDENCE = 0.5, 4
#: Up to this n, mending a shape gains too little to draw a component away from a rare group.
RARE_N = 1000
#: About the gain in log-likelihood that a test needs. The basic family is grown for as long as a
#: component makes it, net of its charge.
SIGNIFICANT = 6


@dataclass(frozen=True)
class Candidate:
    """One family's fit of some number of components."""

    search: Search
    optimum: Optimum
    basic: bool

    @cached_property
    def fit(self) -> Fit:
        return Fit._at(self.search, self.optimum)

    @property
    def k(self) -> int:
        return self.fit.k

    @property
    def name(self) -> str:
        return self.search.data.named.name

    @cached_property
    def _valleys(self) -> Array:
        return valleys(self.search.family, self.optimum.theta)

    def _peaks(self, depth: float) -> int:
        return 1 + int(np.sum(self._valleys < depth))

    @property
    def clear_groups(self) -> int:
        rare = int(np.sum(self.optimum.theta[0] < np.log(RARE)))
        return min(self._peaks(CLEAR) + rare, self._peaks(RARE_CLEAR), self.k)

    def charge(self, each: float) -> float:
        return (self.k - self.clear_groups) * (OVERLAP_CHARGE + each * self.fit.n)

    @cached_property
    def score(self) -> float:
        """On the scale of BIC: smaller is better."""
        shapes = max(self.search.family.n_parameters(1) - 2, 0) * (self.k - 1)
        discount = shapes * max(np.log(self.fit.n) - FURTHER_SHAPE, 0)
        charge = self.charge(RIGID_CHARGE if self.name in RIGID else BENDING_CHARGE)
        # Rounding down or up is one more thing that was chosen to fit.
        turned = self.search.data.recording.direction != "to the nearest"
        charge += HEAD_START * (not self.basic) + DIRECTION_EVIDENCE * turned
        return self.fit.bic - discount + 2 * charge

    def beats(self, other: "Candidate") -> bool:
        if self.basic and other.basic:
            # No other shape has shown an advantage, so the standard is a test's, and not BIC's.
            more_overlap = self.k - self.clear_groups - other.k + other.clear_groups
            needed = SIGNIFICANT * (self.k - other.k) + RIGID_CHARGE * self.fit.n * more_overlap
            if self.fit.loglik - other.fit.loglik > needed:
                return True
        # Roughly half the squared z-score of a valley's count against that of the smallest peak.
        evidence = self.fit.n * np.exp(self.optimum.theta[0].min()) * (1 - self._valleys**0.5) ** 2
        peaks = 1 + np.count_nonzero((self._valleys < PEAK) & (evidence > PEAK_EVIDENCE))
        within_reach = self.k <= other.k + 1 or peaks > other.k
        new_peaks = self._peaks(RARE_CLEAR) - other._peaks(RARE_CLEAR)
        unclear = self.k - other.k - max(min(self.clear_groups - other.clear_groups, new_peaks), 0)
        hurdle = BENDING_HURDLE * self.fit.n * max(unclear, 0) * (self.name not in RIGID)
        return bool(within_reach and self.score + 2 * hurdle < other.score)


def basic_family(sample: Sample) -> str:
    return FAMILIES[sample._covariate][0]


class Comparison:
    """The candidates for one sample, from `k_min` components to `k_max`."""

    def __init__(self, basic: Search, k_min: int, k_max: int) -> None:
        self.basic, self.k_min = basic, k_min
        self.last = min(k_max, basic.data.most_components())
        self.candidates = list(self._of_basic_family())
        # A family that can bend never needs more components than the basic one.
        most = min(self.candidates, key=lambda candidate: candidate.score).k
        others = list(self._other_searches())
        for k in range(k_min, most + 1):
            if k == k_min or self.best(k).k >= k - 1:
                fitting = (search for search in others if k <= search.data.most_components())
                self.candidates += [Candidate(s, s.converged(k), False) for s in fitting]
        while (clear := self._with_rare_group(self.best())) is not None:
            self.candidates.append(clear)

    def _of_basic_family(self) -> Iterator[Candidate]:
        previous = -np.inf
        for k in range(self.k_min, self.last + 1):
            yield (candidate := Candidate(self.basic, self.basic.converged(k), True))
            net = candidate.fit.loglik - candidate.charge(RIGID_CHARGE)
            if net - previous < min(SIGNIFICANT, 1.5 * np.log(candidate.fit.n)):
                return
            previous = net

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

    def _with_rare_group(self, best: Candidate) -> Candidate | None:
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
            if Candidate(search, end, best.basic).clear_groups > best.clear_groups:
                end = maximise(model, search.fine, end.theta[:, :, None], settings.ROUGH).best()
                if (candidate := Candidate(search, end, best.basic)).beats(best):
                    return candidate
        return None

    def best(self, most: int | None = None) -> Candidate:
        """The best candidate with at most so many components, going up from the fewest."""
        best, *others = sorted(self.candidates, key=lambda candidate: candidate.k)
        for candidate in others:
            if candidate.k <= (most or self.last) and candidate.beats(best):
                best = candidate
        return best

    def finished(self, chosen: Candidate) -> Fit:
        """The fit that `fit` gives for that family and order, unless it scores worse."""
        search = chosen.search if chosen.basic else Search(chosen.search.data)
        if Candidate(search, search.converged(chosen.k), chosen.basic).score < chosen.score + 1:
            return Fit._at(search, search.best(chosen.k))
        model = Model(search.family)
        own = search.converge(model, Optimum(*(a[..., None, :] for a in chosen.optimum)))
        own = search.polish(model, own)
        return Fit._at(search, own._replace(theta=in_order(search.family, own.theta)))

    def by_family(self) -> dict[str, Fit]:
        """For each family, the best of its candidates by plain BIC."""
        ranked = sorted(self.candidates, key=lambda candidate: candidate.fit.bic)
        return {c.name: c.fit for c in reversed(ranked)}


def _step(recording: Recording) -> float:
    """The width of the first cell."""
    if recording.rounding is None:
        return 0
    lower, upper = recording.rounding.ends(recording.direction)
    return round(upper[0] - lower[0], 6)
