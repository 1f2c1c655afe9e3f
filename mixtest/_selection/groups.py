"""The default in several dimensions: counting groups, whatever their shape.

Mixtures of t components are grown under every covariance structure. The components of the best are
then merged wherever one group, with its columns transformed, explains their rows as well.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.spatial import KDTree

from .._base.checks import Array
from .._base.messages import InputError
from .._data.table import Table
from .._families.elliptical import STRUCTURES, Elliptical, MultivariateNormal, MultivariateT
from .._fitting.multivariate.em import parts
from .._fitting.multivariate.johnson import normalised, skewed_axes
from .._fitting.multivariate.search import Search
from .._fitting.optimiser import Optimum

#: A further component must add this to the log-likelihood, and this for each of its parameters,
#: which is a little more than a test at the 5% level needs. BIC asks two or three times as much.
PER_COMPONENT, PER_PARAMETER = 3, 1.25
#: The first component's parameters cost about what AIC asks: at the price above, two spheres would
#: be a cheaper way than one ellipse to describe a correlation. So do those of components that have
#: already earned their place, when they are compared with one group of another shape.
PLAIN_PRICE = 0.9
#: Each parameter of a transformation costs this, about as in BIC. An axis that is not a column
#: costs this share more for each dimension.
PER_TRANSFORMATION, PER_DIMENSION = 3, 0.25
#: With few rows for each column, chance gains more. Prices rise by this many times d/n.
OVERFIT = 2
#: A few rows of a long tail can be picked out in many ways. A component under this share of the
#: rows pays this much more for each dimension, times the log of how far under it is.
FEW_SHARE, FEW_ROWS = 0.25, 0.5
#: Components are added until this many in a row have failed to improve the best score.
PATIENCE = 2
#: Two components stand clear if their centres are this many times the sum of their standard
#: deviations apart. The halves of a skewed group come to about 1.
CLEAR = 1.5
#: Unless they do, they must gain this much more for each row outside the largest: the first if
#: they are normal, and the second if their shape can bend. A misfit's gain grows like n.
RIGID_CHARGE, BENDING_CHARGE = 0.02, 0.3
#: Where transforming one group gains more than this, a string of uncorrelated components could
#: imitate it cheaply. Only correlated ones are then compared with it.
PLAINLY_BENT = 10
#: A row's nearest neighbour is sought among at most this many rows of each group.
NEIGHBOURS = 1000
#: Rows are not equal by chance if a cell of the rounding is expected to hold fewer rows than this.
CHANCE_TIES = 0.1
#: A group of at least so many rows lies on one value of a column if this share of them do.
LEAST_PILE, ONE_VALUE = 5, 0.9


class Candidate(NamedTuple):
    search: Search
    optimum: Optimum
    #: What a transformation of the table adds to the log-likelihood, net of its cost.
    jacobian: float = 0

    @property
    def k(self) -> int:
        return self.optimum.theta.shape[1]

    def score(self, price: float = PER_PARAMETER, each: float = PER_COMPONENT) -> float:
        """The log-likelihood less a `price` for further parameters, and for `each` component."""
        data = self.search.data
        first, every = (data.family._n_parameters(k, data.d) for k in (1, self.k))
        further = each * (self.k - 1) + price * (every - first)
        cost = PLAIN_PRICE * first + further * (1 + OVERFIT * data.d / data.n)
        return float(self.optimum.value[0] + data.loglik_offset + self.jacobian - cost)

    @property
    def clear(self) -> bool:
        """Whether the components fall into two sets that stand clear of each other."""
        _, _, loc, matrices = (part.T for part in parts(self.optimum.theta[..., 0]))
        gaps = loc[:, None] - loc
        axes = np.linalg.solve(matrices[:, None] + matrices, gaps[..., None])[..., 0]
        sds = np.sqrt(np.einsum("ija,iab,ijb->ij", axes, matrices, axes))
        touching = np.vecdot(axes, gaps) <= CLEAR * (sds + sds.T)
        return not np.linalg.matrix_power(touching, self.k).all()


class Groups:
    """The groups among the rows of a table, found from at `most` so many components."""

    def __init__(self, table: Table, most: int) -> None:
        # Equal rows that rounding cannot explain are copies or a point mass, and count once.
        copies: Any = slice(None)
        if np.prod(table.steps / table.typical) * len(table.x) < CHANCE_TIES:
            distinct, copies = np.unique(table.x, axis=0, return_inverse=True)
            table = Table.of(distinct)
        self.table = table
        # The seed is fixed, and the rows take their random numbers in order of their values.
        rng, place = np.random.default_rng(0), np.lexsort(table.x.T).argsort()
        #: The rows, spread over the cells to which they were rounded.
        self.x = table.x + table.steps * rng.uniform(-0.5, 0.5, table.x.shape)[place]
        best = self._grown(most)
        self.structure, theta = best.search.family.covariance, best.optimum.theta
        joint = [best.search.expectation(theta[:, [j]]).log_density[0, 0] for j in range(best.k)]
        self._known: dict[bytes, bool] = {}
        # With this noise, the greatest entry draws a row's component by its chances. Overlapping
        # components then keep their tails, which the likeliest component would cut off.
        labels = self._merged(np.argmax(joint + rng.gumbel(size=(best.k, len(place)))[:, place], 0))
        #: For each group, which rows are in it.
        self.members = labels[copies] == np.unique(labels)[:, None]

    def _grown(self, most: int) -> Candidate:
        """The best mixture of t components, in the columns as they are or transformed."""
        searches = [(Search(self.table, MultivariateT(s), rough=True), 0.0) for s in STRUCTURES]
        y, jacobian = normalised(self.x, PER_TRANSFORMATION)
        with suppress(InputError):  # The transformed columns are collinear.
            for structure in ("full", "tied"):
                searches.append(
                    (Search(Table.of(y), MultivariateT(structure), rough=True), jacobian)
                )
        found = []
        for k in range(1, most + 1):
            for search, jacobian in searches:
                if k <= search.data.most_components():
                    found.append(Candidate(search, search.candidates(k).best(), jacobian))
            best = max(found, key=Candidate.score)
            if k >= best.k + PATIENCE:
                break
        if not best.jacobian:
            return best
        # A test's price holds for normal components. Columns that need transforming get BIC's.
        return max(found, key=lambda candidate: candidate.score(np.log(len(y)) / 2))

    def _merged(self, labels: Array) -> Array:
        """Each row's group, given its component. The smallest groups are the first to be tried."""
        # Distances are measured in the spread within the components.
        centres = np.array([self.x[labels == j].mean(axis=0) for j in np.unique(labels)])
        within = np.abs(self.x - centres[np.unique(labels, return_inverse=True)[1]]).mean(axis=0)
        z = self.x / np.where(within > 0, within, 1)
        while len(groups := np.unique(labels)) > 1:
            rows = [np.flatnonzero(labels == group) for group in groups]
            some = np.concatenate([own[:: len(own) // NEIGHBOURS + 1] for own in rows])
            for group in groups[np.argsort(list(map(len, rows)), kind="stable")]:
                own, others = labels == group, some[labels[some] != group]
                dissolved = labels.copy()
                dissolved[own] = labels[others[KDTree(z[others]).query(z[own])[1]]]
                hosts, taken = np.unique(dissolved[own], return_counts=True)
                hosts = hosts[np.argsort(-taken, kind="stable")]
                # One wide component may hold the tails of several groups, so its rows may part.
                if all(self._are_one(dissolved == host, own) for host in hosts):
                    labels = dissolved
                    break
                if self._are_one(own | (labels == hosts[0]), own):
                    labels = np.where(own, hosts[0], labels)
                    break
            else:
                return labels * (not self._are_one(labels >= 0, labels))
        return labels

    def _are_one(self, rows: Array, labels: Array) -> bool:
        """Whether one group explains these rows as well as a component for each label does."""
        members = labels[rows] == np.unique(labels[rows])[:, None]
        if (key := np.packbits(rows).tobytes() + np.packbits(members).tobytes()) not in self._known:
            x = self.x[rows][:, _comparable(self.table.x[rows], members)]
            self._known[key] = x.shape[1] == 0 or self._explained_by_one(x, members)
        return self._known[key]

    def _explained_by_one(self, x: Array, members: Array) -> bool:
        (n, d), structures = x.shape, [self.structure, "full"]
        if n < d + 4:
            return False
        raw, transformed, whole = (x, 0.0), normalised(x, PER_TRANSFORMATION), np.ones((1, n))
        plain = max(
            (one.score() for one in _fits(MultivariateT, structures, *raw, whole)), default=-np.inf
        )
        bent = list(_fits(MultivariateT, structures, *transformed, whole))
        for values, jacobian in (raw, transformed):
            z, turning = skewed_axes(values)
            z, more = normalised(z, PER_TRANSFORMATION * (1 + PER_DIMENSION * d))
            bent += _fits(MultivariateT, ["full"], z, jacobian + turning + more, whole)
        target = max([plain, *(one.score() for one in bent)])
        if target > plain + PLAINLY_BENT:
            structures = ["full"]
        target += PLAIN_PRICE  # A group that is normal does not pay for its degrees of freedom.
        lesser = n - members.sum(axis=1).max()
        target += np.log(n / lesser) + FEW_ROWS * d * np.log(max(FEW_SHARE * n / lesser, 1))
        for kind, charge, space in (
            (MultivariateNormal, RIGID_CHARGE, raw),
            (MultivariateT, BENDING_CHARGE, raw),
            (MultivariateT, BENDING_CHARGE, transformed),
        ):
            for several in _fits(kind, (*structures, "tied"), *space, members):
                if several.score(PLAIN_PRICE, 0) - charge * lesser * (not several.clear) > target:
                    return False
        return True


def _fits(
    kind: type[Elliptical], structures: Any, x: Array, jacobian: float, members: Array
) -> Iterator[Candidate]:
    """Under each structure that the rows allow, the fit that starts from these components."""
    for structure in dict.fromkeys(structures):
        with suppress(InputError):
            search = Search(Table.of(x), kind(structure), rough=True)
            yield Candidate(search, search.from_members(members), jacobian)


def _comparable(x: Array, members: Array) -> Array:
    """The columns that vary, but for those in which only some of the groups lie on one value."""
    piled = [
        (x[rows] == np.median(x[rows], axis=0)).mean(axis=0) > ONE_VALUE
        for rows in members
        if rows.sum() >= LEAST_PILE
    ]
    return (np.all(piled, axis=0) | ~np.any(piled, axis=0)) & (np.ptp(x, axis=0) > 0)
