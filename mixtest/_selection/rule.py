"""The default's rule: how many groups some fits of several families show, in each of many samples.

Fits are scored by BIC. One with a further component takes the lead if it also pays for its overlap
with the others. That charge grows with n, as does the gain from mending a slight misfit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from .._base.checks import Array
from .._families import Family
from .._fitting.optimiser import Optimum
from .modes import lesser_peaks

#: What a component without a peak of its own must add to each observation's log-likelihood. The
#: more shapes two components of a family can imitate, the more it is: on a uniform sample, two
#: sinh-arcsinh components gain 0.06 over one.
CHARGES = {"sinh-arcsinh": 0.1} | dict.fromkeys(
    ("normal", "poisson", "binomial", "beta-binomial"), 0.0004
)
USUAL_CHARGE = 0.015
#: A peak is deep if its valley is under this share of it. Those that imitate a flat top are not.
DEEP = 0.6
#: A group's gain is in proportion to its share, and so under this share is the charge on its peak,
#: unless the valley is above the second number: mending a tail may leave a ripple.
LIGHT, RIPPLE = 0.1, 0.8
#: Groups tend to share their shape, so beyond the first a shape costs this in BIC, and not log n.
FURTHER_SHAPE = 3
#: About the gain in log-likelihood that a test needs. A family is grown while it makes that.
SIGNIFICANT = 6
#: The basic family names a near tie: the others start this far behind in BIC.
HEAD_START = 4


class Standing(NamedTuple):
    """What the rule knows of a fit, with an entry for each sample."""

    k: Array
    #: On the scale of BIC, and infinite for a sample that was not fitted.
    score: Array
    #: The lesser peaks, each counted by how clear it stands, from 0 to 1.
    clear: Array
    #: The highest peak and the deep ones.
    peaks: Array


@dataclass(frozen=True)
class Candidate:
    """One family's fit of some number of components to those samples that `rows` marks."""

    family: Family
    basic: bool
    #: For every sample: its size, and whether it was fitted.
    n: Array
    rows: Array
    #: For those that were.
    optimum: Optimum
    loglik: Array

    @property
    def k(self) -> int:
        return self.optimum.theta.shape[1]

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def charge(self) -> Array:
        return self.n * CHARGES.get(self.name, USUAL_CHARGE)

    @property
    def deviance(self) -> Array:
        """−2 loglik for every sample, and infinity for one that was not fitted."""
        found = np.full(len(self.rows), np.inf)
        found[self.rows] = -2 * self.loglik
        return found

    @property
    def bic(self) -> Array:
        return self.deviance + self.family.n_parameters(self.k) * np.log(self.n)

    @cached_property
    def standing(self) -> Standing:
        shapes, size = max(self.family.n_parameters(1) - 2, 0) * (self.k - 1), len(self.rows)
        score = self.bic - shapes * np.maximum(np.log(self.n) - FURTHER_SHAPE, 0)
        row, valley, share = lesser_peaks(self.family, self.optimum.theta)
        row = np.flatnonzero(self.rows)[row]
        overlap = valley**2 * np.where(valley < RIPPLE, np.minimum(share / LIGHT, 1), 1)
        clear, lesser = (np.bincount(row, each, size) for each in (1 - overlap, valley < DEEP))
        return Standing(np.full(size, self.k), score, clear, 1 + lesser)

    @property
    def naming_score(self) -> Array:
        """Among fits of as many components, the lowest of these names the family."""
        return self.standing.score - HEAD_START * self.basic

    def margin(self, leader: Standing, truncated: Array | float = np.inf) -> Array:
        """By how much it beats a fit of fewer components, on the scale of BIC.

        It may add several at once if all its components but one make a deep peak. To beat one
        component, its deviance must also be under the AIC of a `truncated` shape.
        """
        own, added = self.standing, self.k - leader.k
        overlap = added - np.clip(own.clear - leader.clear, 0, added)
        margin = leader.score - own.score - 2 * self.charge * overlap
        with np.errstate(invalid="ignore"):
            margin = np.fmin(margin, np.where(leader.k == 1, truncated - self.deviance, np.inf))
        return np.where((added == 1) | (self.k <= own.peaks + 1), margin, -np.inf)


#: Fits k components of one family to the marked samples, if it can.
type Fitter[Fitted: Candidate = Candidate] = Callable[[int, Array], Fitted | None]


def lowest(candidates: Sequence[Candidate]) -> Standing:
    """For each sample, the standing of the candidate with the lowest score."""
    table = np.array([candidate.standing for candidate in candidates])
    which = np.argmin([candidate.standing.score for candidate in candidates], axis=0)
    return Standing(*table[which, :, np.arange(len(which))].T)


def leader(candidates: Sequence[Candidate], truncated: Array | float = np.inf) -> Standing:
    """Go up from the fewest components. If any fit of k beats the leader, the best of k leads."""
    ordered = sorted(candidates, key=lambda candidate: candidate.k)
    fewest, *more = (list(same) for _, same in groupby(ordered, lambda candidate: candidate.k))
    best = lowest(fewest)
    for rivals in more:
        won = np.any([rival.margin(best, truncated) > 0 for rival in rivals], axis=0)
        best = Standing(*np.where(won, lowest(rivals), best))
    return best


def grow[Fitted: Candidate](fitter: Fitter[Fitted], rows: Array, orders: range) -> list[Fitted]:
    """Fits of one family, for as long as a further component gains enough to matter."""
    found, previous = [], np.full(len(rows), -np.inf)
    for k in orders:
        if not rows.any() or (candidate := fitter(k, rows)) is None:
            break
        found.append(candidate)
        net = -candidate.deviance / 2 - candidate.charge * (k - candidate.standing.clear)
        rows = rows & (net >= previous + np.minimum(SIGNIFICANT, 1.5 * np.log(candidate.n)))
        previous = net
    return found


def with_other_families[Fitted: Candidate](
    basic: list[Fitted], others: Sequence[Fitter[Fitted]]
) -> list[Fitted]:
    """The basic family's fits, and those of the others that could come to lead."""
    candidates, k_min = list(basic), basic[0].k
    # A family that can bend never needs more components than the basic one.
    most = lowest(basic).k
    for i, k in enumerate(range(k_min, int(most.max()) + 1)):
        leading = leader([c for c in candidates if c.k < k]).k if i else k
        peaks = np.max([candidate.standing.peaks for candidate in basic[i:]], axis=0)
        rows = basic[i].rows & (k <= most) & ((k <= leading + 1) | (k <= peaks + 1))
        if rows.any():
            candidates += filter(None, (fitter(k, rows) for fitter in others))
    return candidates
