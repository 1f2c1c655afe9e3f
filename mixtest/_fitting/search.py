"""The searches for the best mixture: a thorough one to report, and a quick one to repeat."""

from functools import cached_property
from typing import Any

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch
from .._data.data import Data
from .._families import Family
from . import settings
from .model import Model
from .optimiser import Optimum, maximise
from .replicates import NullModel
from .starts import grown, partitions


def thorough_starts(family: Family, batch: Batch, k: int, smaller: Optimum | None) -> Array:
    """Starts for k components in each row, from its best few fits of k − 1."""
    parents: Any = [] if smaller is None else np.moveaxis(smaller.theta, 2, 0)
    starts = [grown(family, batch, parent, parent, thorough=True) for parent in parents]
    return np.concatenate([partitions(family, batch, k), *starts], axis=2)


def search(
    model: Model, batch: Batch, k: int, smaller: Optimum | None, rough: bool = False
) -> Optimum:
    """The best few distinct fits of k components to each row."""
    starts = thorough_starts(model.family, batch, k, smaller)
    found = maximise(model, batch, starts, settings.ROUGH if rough else settings.thorough(k))
    return found.distinct(1 if rough else settings.BEAM)


class Search:
    """The best fits of 1, 2, ... components to one sample, found once, perhaps roughly."""

    def __init__(self, data: Data, rough: bool = False) -> None:
        self.data, self.family, self.rough = data, data.family, rough
        self._converged: dict[tuple[Model, int], Optimum] = {}
        self._candidates: dict[tuple[Model, int], Optimum] = {}
        self._best: dict[tuple[Model, int], Optimum] = {}

    @cached_property
    def coarse(self) -> Batch:
        return self.data.condensed(settings.search_groups(self.data.n)) or self.data.batch

    @cached_property
    def _fine(self) -> Batch | None:
        return self.data.condensed(settings.FINE_GROUPS)

    @property
    def fine(self) -> Batch:
        return self._fine or self.data.batch

    def candidates(self, k: int, model: Model | None = None) -> Optimum:
        """The best few fits on the coarse groups."""
        model = (model or Model(self.family)).of_order(k)
        if (model, k) not in self._candidates:
            smaller = self.candidates(k - 1, model) if k > 1 else None
            self._candidates[model, k] = search(model, self.coarse, k, smaller, self.rough)
        return self._candidates[model, k]

    def converged(self, k: int, model: Model | None = None) -> Optimum:
        """The fit on the fine groups, in order. No test can tell it from the best."""
        model = (model or Model(self.family)).of_order(k)
        if (model, k) not in self._converged:
            self._converged[model, k] = self._ordered(
                self.converge(model, self.candidates(k, model))
            )
        return self._converged[model, k]

    def best(self, k: int, model: Model | None = None) -> Optimum:
        """The fit on the data themselves, in order."""
        model = (model or Model(self.family)).of_order(k)
        if (model, k) not in self._best:
            self._best[model, k] = self.polish(model, self.converged(k, model))
        return self._best[model, k]

    def converge(self, model: Model, candidates: Optimum) -> Optimum:
        values, n = candidates.value[:, 0], self.data.n
        starts = candidates.theta[:, :, values >= values.max() - settings.contention(n)]
        if self.rough and self.fine is self.coarse:
            return candidates.best()
        stopping = settings.ROUGH if self.rough else settings.final(n)
        return maximise(model, self.fine, starts, stopping).best()

    def polish(self, model: Model, found: Optimum) -> Optimum:
        if self._fine is None:
            return found
        start, stopping = found.theta[:, :, None], settings.polish(self.data.n)
        return maximise(model, self.data.batch, start, stopping).best()

    def _ordered(self, found: Optimum) -> Optimum:
        return found._replace(theta=in_order(self.family, found.theta))


def in_order(family: Family, theta: Array) -> Array:
    """The components by their centres, and by their spreads where centres agree."""
    values = family.to_values(theta[1:])
    centres = np.round(family.support.link.forward(family.centre(*values)), 9)
    order = np.lexsort((family.spread(*values), centres), axis=0)
    return np.take_along_axis(theta, order[None], axis=1)


class Fits:
    """The fits of k and more components to every row of a batch, each found when first needed.

    The rows are samples from, or near, the null model.
    """

    def __init__(self, source: NullModel, batch: Batch) -> None:
        self.source, self.family, self.k = source, source.family, source.theta.shape[1]
        self.batch = batch
        #: The same rows in few points, for a statistic that makes a search of its own.
        self.coarse = batch
        #: Whatever one statistic has worked out that another on the same fits can use.
        self.kept: dict[Any, Any] = {}

    def fit(self, k: int, model: Model | None = None) -> Optimum:
        model = (model or Model(self.family)).of_order(k)
        if (model, k) not in self.kept:
            stopping = settings.replicate_alternative(k - 1)
            stopping = settings.REPLICATE_NULL if k == self.k else stopping
            self.kept[model, k] = maximise(
                model, self.batch, self._starts(k, model), stopping
            ).best()
        return self.kept[model, k]

    def _starts(self, k: int, model: Model) -> Array:
        batch, null = self.batch, self.source.theta
        if k == self.k:
            return np.repeat(null[:, :, None], len(batch), axis=3)
        smaller = self.fit(k - 1, model).theta
        # Rows that share their points can share the candidates for clusters.
        typical = null if len(batch.x) == 1 else smaller
        starts = grown(self.family, batch, smaller, typical, thorough=False)
        # Where widths are tied, no one component can narrow to make room for another. All must
        # move at once, and the best fit may then be far from any of k − 1.
        if k > 2 and (k > self.k + 1 or not model.ties(k).own_width.any()):
            starts = np.concatenate([starts, partitions(self.family, batch, k)], axis=2)
        return starts


class ReportedFits(Fits):
    """The same for the data themselves, from the thorough search."""

    def __init__(self, source: NullModel, search: Search) -> None:
        self.source, self.family, self.k = source, source.family, source.theta.shape[1]
        self.search, self.coarse, self.kept = search, search.coarse, {}

    @property
    def batch(self) -> Batch:  # type: ignore[override]
        return self.search.data.batch

    def fit(self, k: int, model: Model | None = None) -> Optimum:
        return self.search.best(k, model)
