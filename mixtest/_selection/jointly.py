"""`select_order` for a table of several columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special
lazy from matplotlib.axes import Axes
lazy from scipy.spatial import KDTree

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, Message, Option, Part, Position
from .._base.report import Table as Cells
from .._data.table import Table
from .._families.elliptical import FAMILIES, Elliptical, MultivariateNormal
from .._fitting.fit import Fit
from .._fitting.multivariate.search import Search
from .._testing.runner import resolved
from .apart import LEAST_GROUP, LISTED
from .groups import Groups
from .result import Selection
from .sequence import MOST_ROUNDS, Chosen, Sequence, stopped_at

#: A skewed group takes several components, so at least this many are allowed before merging.
MOST_PIECES = 10
#: A fit describes the groups if it classifies no more than this share of rows less alike than the
#: most faithful fit does. Another may be likelier only because it mends one group's shape.
STRAYING = 0.1
#: Only a component that holds under this share of the rows can be made of outliers.
SMALL = 0.05
#: A few rows that lie this many typical deviations out are set apart before any fit, which would
#: lose its digits to them.
EXTREME = 1e5
#: A value that a small component shares is a code, such as −999, if it is this many of them out.
CODE = 10
#: The default's tests draw all their replicates up to this product of rows, second moments and k²,
#: which takes about a second. Beyond it they draw proportionally fewer, down to two over the level.
TEST_WORK = 30_000


class Shapes:
    """Every family's fit of the same groups, given which rows are `members` of each."""

    #: None of them serves as a rival for the interval of a cut-off.
    candidates = ()
    basis = (
        "Mixtures of multivariate t components were compared by a penalised likelihood, and "
        "components were merged where one group with transformed columns fitted as well. The "
        "family and the covariance structure were then chosen by BIC (Schwarz, 1978)."
    )

    def __init__(self, table: Table, members: Array) -> None:
        self.fits: dict[str, Fit] = {}
        agreement = {}
        for name, family in FAMILIES.items():
            search = Search(table, family, rough=True)
            if len(members) <= search.data.most_components():
                self.fits[name] = fit = Fit._at(search, search.from_members(members))
                classes = fit.mixture.responsibilities(table.x).argmax(axis=1)
                counts = np.array([np.bincount(classes[rows], minlength=fit.k) for rows in members])
                agreement[name] = min(counts.max(axis=a).sum() for a in (0, 1)) / len(classes)
        least = max(agreement.values()) - STRAYING
        faithful = (fit for name, fit in self.fits.items() if agreement[name] >= least)
        # One tied matrix is a full one, which comes first and keeps the name.
        rough: Any = min(faithful, key=lambda fit: round(fit.bic, 3))
        search = Search(table, rough.mixture.family)
        self.best = Fit._at(search, search.converge(rough._model, rough._theta[:, :, None]))

    def by_family(self) -> dict[str, Fit]:
        return dict(self.fits)


def select_jointly(table: Table, family: Elliptical | None, sequence: Sequence) -> Selection:
    """The number of components of `family`, or else of groups, less any lone outliers."""
    if (extreme := table.deviations.max(axis=1) > EXTREME).mean() < SMALL:
        table = table.without(extreme)
    first = Search(table, family or MultivariateNormal())
    resolved(sequence.method, first.family, sequence.k_min)
    first.data.require_room(min(sequence.k_min + 1, sequence.k_max))
    shapes, most = None, min(max(2 * sequence.k_max, MOST_PIECES), check.MAX_COMPONENTS)
    for rounds in range(MOST_ROUNDS + 1):
        if family:
            chosen = sequence.run(search := Search(table, family))
            fit = Fit._at(search, search.best(chosen.k))
        else:
            shapes = Shapes(table, Groups(table, most).members)
            fit = shapes.best
        if rounds == MOST_ROUNDS or not (lone := _lone_rows(fit)).any():
            break
        try:
            Search(table.without(lone), first.family).data.require_room(sequence.k_min + 1)
        except InputError:  # Too little is left to be analysed without them.
            break
        table = table.without(lone)
    if shapes:
        shapes, chosen = _tested(table, shapes, sequence)
        fit = shapes.best
    return JointSelection._of(fit, chosen, Outliers(table), sequence.level, shapes)  # type: ignore[arg-type]


def _tested(table: Table, shapes: Shapes, sequence: Sequence) -> tuple[Shapes, Chosen]:
    """The groups, but no more than tests of normal components with their structure allow."""
    found, (n, d) = shapes.best.k, table.x.shape
    k = int(np.clip(found, sequence.k_min, sequence.k_max))
    affordable = int(sequence.n_resamples * TEST_WORK / (n * (d + 1) * (d + 2) / 2 * k**2))
    n_resamples = min(max(affordable, round(2 / sequence.level) - 1), sequence.n_resamples)
    sequence = replace(sequence, k_max=min(k + 1, sequence.k_max), n_resamples=n_resamples)
    runs: list[tuple[Chosen, Search]] = []
    # Under a tied matrix one more component may gain nothing, however many groups are left.
    for structure in dict.fromkeys([shapes.best.mixture.family.covariance, "full"]):
        if not runs or runs[0][0].k < k:
            search = Search(table, MultivariateNormal(structure))
            runs.append((sequence.run(search), search))
    tested, search = max(runs, key=lambda run: run[0].k)
    if (k := min(k, tested.k)) != found:
        shares = search.expectation(search.best(k).theta).shares[0, :, 0]
        shapes = Shapes(table, shares.argmax(axis=0) == np.arange(k)[:, None])
    return shapes, Chosen(k, tested.tests, stopped_at(k, k) if k == sequence.k_max else None)


def _lone_rows(fit: Any) -> Array:
    """The rows of small components, if beyond all the others, and scattered or on one code."""
    mixture, table = fit.mixture, fit._search.data.table
    x = table.x
    classes = mixture.responsibilities(x).argmax(axis=1)
    small = np.bincount(classes, minlength=fit.k) < max(LEAST_GROUP, SMALL * fit.n)
    lone, reach = np.zeros(fit.n, bool), special.chdtri(x.shape[1], 1 / fit.n)
    if small.all() or not small.any():
        return lone
    beyond = mixture._distances(x)[:, ~small].min(axis=1) > reach
    usual = np.average(mixture.covariance[~small], axis=0, weights=mixture.weights[~small])
    for rows in (classes == j for j in np.flatnonzero(small) if j in classes):
        z = np.linalg.solve(np.linalg.cholesky(usual), x[rows].T).T
        # A row is the nearest to itself, so this is the second of the others.
        alone = KDTree(z).query(z, [int(np.ceil(LEAST_GROUP))])[0] ** 2 > reach
        coded = (np.ptp(x[rows], axis=0) == 0) & (table.deviations[rows][0] > CODE)
        lone |= rows & beyond & (alone.mean() > 0.5 or coded.any())
    return lone


@dataclass(frozen=True)
class Outliers:
    """The rows that are set apart, with what a `Selection` asks of `Apart`."""

    table: Table
    point_masses = property(lambda self: {})
    outliers = property(lambda self: self.table.outliers)
    size = property(lambda self: len(self.outliers))

    def notes(self) -> Iterator[Message]:
        if rows := np.flatnonzero(~self.table.used & ~self.table.missing).tolist():
            places: list[Part] = [part for row in rows[:LISTED] for part in (Position(row), ", ")]
            some = "One row stands" if len(rows) == 1 else f"{len(rows):,} rows stand"
            rest = (
                f"{'…, ' * (len(rows) > LISTED)}and {'is' if len(rows) == 1 else 'are'} not "
                "counted as a component. Check for an error or a code for a missing value."
            )
            yield Message("outliers", f"{some} alone, at ", *places, rest)


class JointSelection(Selection):
    """What `select_order` returns for a table of several columns."""

    fit: Any
    _by_family_heading = "The same groups in each family:"

    @cached_property
    def modes(self) -> int:
        return self.fit.mixture._modes()

    def _doubts(self) -> Iterator[Message]:
        if (
            self._comparison
            and self.tests
            and self.tests[-1].k == self.k
            and self.tests[-1]._rejected
        ):
            text = (
                "A further normal component is detectable, but too slight to be told from the "
                "groups' shape. If you know that they are normal, pass "
            )
            family = self.tests[0]._reported.search.data.named.name
            yield Message("too-slight", text, Option("family", family), ".")

    def plot(self, *, cutoffs: Any = False) -> Axes:
        return self.fit.plot(cutoffs=cutoffs)

    def _components(self) -> list[str | Cells]:
        return [self.fit._table(), self.fit.mixture._legend()]
