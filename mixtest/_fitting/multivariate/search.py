"""The searches for the best mixture, with the interface of the one-dimensional ones."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..._base.checks import Array
from ..._data.multivariate import draw
from ..._data.table import Data, Table
from ..._families.elliptical import Elliptical
from ..model import Model
from ..optimiser import Optimum
from ..settings import BEAM, Stopping
from .em import Batch, Expectation, from_shares, maximise, parts
from .starts import grown

#: Each search's rule for stopping, and its greatest number of iterations. A replicate's is short:
#: four times as many iterations gained no power, as they mostly perfect chance clusters.
THOROUGH = Stopping(1e-3, {5: 40, 12: 16, 30: 8}), 60
ROUGH = Stopping(0.03, {4: 6, 10: 2}), 40
FINAL = Stopping(1e-7, {30: 1}), 2000
REPLICATE_NULL = Stopping(0.02), 12
REPLICATE_ALTERNATIVE = Stopping(0.02, {2: 2, 6: 1}), 14
#: The search's strength of penalty, under which a few rows near a plane make no good fit.
FIRM = 0.5
#: A larger table is searched on this many of its rows, and the best fits are finished on all.
SEARCH_ROWS = 3000
#: There a fit has converged once each row gains less than this.
ROW_TOLERANCE = 1e-8
#: A block of replicates holds about this many features and shares of rows.
BLOCK_VALUES = 4_000_000
#: Single precision resolves a row's log density to about 0.001 while the squared distance from
#: the origin to every component is under this.
SINGLE_REACH = 2000


class Search:
    """The best fits of 1, 2, ... components to one table, each found once, perhaps roughly."""

    def __init__(self, table: Table, family: Elliptical, rough: bool = False) -> None:
        self.data, self.rough = Data(table, family), rough
        self.family: Any = family
        self._candidates: dict[tuple[Model, int], Optimum] = {}
        self._best: dict[tuple[Model, int], Optimum] = {}

    @property
    def batch(self) -> Batch:
        return (
            self.coarse if self.data.n <= SEARCH_ROWS else Batch(self.data.z[None], self.data.steps)
        )

    @cached_property
    def coarse(self) -> Batch:
        z, n = self.data.z, self.data.n
        if n > SEARCH_ROWS:  # Evenly by their distance, whatever their order.
            ranks = ((np.arange(SEARCH_ROWS) + 0.5) * n / SEARCH_ROWS).astype(int)
            z = z[:, np.argsort(np.vecdot(z.T, z.T))[ranks]]
        return Batch(z[None], self.data.steps)

    def candidates(self, k: int, model: Model | None = None) -> Optimum:
        """The best few fits, grown from those of k − 1 under a penalty that discounts spikes."""
        model, coarse = replace(model or Model(self.family), scale_penalty=FIRM), self.coarse
        if (model, k) not in self._candidates:
            if k == 1:
                starts = from_shares(model, coarse, np.ones((1, 1, 1, coarse.n)))
            else:
                parents = np.moveaxis(self.candidates(k - 1, model).theta, 2, 0)
                starts = np.concatenate(
                    [grown(model, coarse, p, not self.rough) for p in parents], 2
                )
            found = maximise(model, coarse, starts, *(ROUGH if self.rough else THOROUGH))
            if self.data.n > SEARCH_ROWS:
                found = self._on_all_rows(k, model, found)
            self._candidates[model, k] = found.distinct(1 if self.rough else BEAM)
        return self._candidates[model, k]

    def _on_all_rows(self, k: int, model: Model, found: Optimum) -> Optimum:
        """The best of those fits, or else a new component on a row that the search did not see."""
        batch, starts = self.batch, found.best().theta[:, :, None]
        if k > 1:
            parent = self.candidates(k - 1, model).best().theta
            starts = np.concatenate([starts, grown(model, batch, parent, None)], axis=2)
        stopping = Stopping(1000 * ROW_TOLERANCE * batch.n, {6: 1})
        return maximise(model, batch, starts, stopping, ROUGH[1])

    def best(self, k: int, model: Model | None = None) -> Optimum:
        """The best fit, converged."""
        model = model or Model(self.family)
        if (model, k) not in self._best:
            self._best[model, k] = self.converge(model, self.candidates(k, model).theta)
        return self._best[model, k]

    converged = best

    def converge(self, model: Model, starts: Array) -> Optimum:
        """The best fit from these starts, with its components in order of the first column."""
        stopping, most = ROUGH if self.rough else FINAL
        if self.data.n > SEARCH_ROWS:
            stopping = stopping._replace(
                tolerance=max(stopping.tolerance, ROW_TOLERANCE * self.data.n)
            )
        found = maximise(model, self.batch, starts, stopping, most).best()
        order = np.argsort(self.data.unit[0] @ parts(found.theta)[2][..., 0], kind="stable")
        return found._replace(theta=found.theta[:, order])

    def from_members(self, members: Array) -> Optimum:
        """The fit that starts from components with these rows, of shape (k, n)."""
        model = Model(self.family, scale_penalty=FIRM)
        return self.converge(model, from_shares(model, self.batch, 1.0 * members[None, :, None]))

    def expectation(self, theta: Array) -> Expectation:
        return Expectation(self.family, self.batch, theta[:, :, None].copy(), keep=True)


def most_replicates(n: int, d: int, k: int) -> int:
    """How many make a block, if k components are to be fitted."""
    return max(BLOCK_VALUES // (n * (d * d // 2 + 5 * k * k)), 1)


class NullModel:
    """The mixture `theta`, of shape (·, k, 1), as a source of samples like `data`."""

    def __init__(self, data: Data, theta: Array) -> None:
        theta = theta[:, np.argsort(theta[0, :, 0])]  # No linear map changes this order.
        self.data, self.family, self.theta, self.n = data, data.family, theta, data.n
        log_weights, df, loc, matrices = parts(theta[..., 0])
        self.weights, self.df = np.exp(log_weights), float(df[0])
        # Rounding the replicates adds this variance again (Sheppard's correction).
        values, axes = np.linalg.eigh(matrices.T - data.steps.T @ data.steps / 12)
        least = np.linalg.eigvalsh(matrices.T)[:, :1]
        roots = (axes * np.sqrt(np.maximum(values, least / 2))[:, None]) @ axes.mT
        reach = (np.vecdot(data.z.T, data.z.T).max() + values.max()) / least.min()
        self.dtype = np.float32 if reach < SINGLE_REACH and not self.family._heavy else np.float64
        self.loc, self.roots = loc.T.astype(self.dtype), roots.astype(self.dtype)

    def fits(self, size: int, rng: np.random.Generator, with_data: bool = False) -> Fits:
        """Replicates, rounded as the data were, and perhaps after the data themselves."""
        data = self.data
        z = draw(self.weights, self.df, self.loc, self.roots, (size, self.n), rng)
        if (rounded := data.table.steps > 0).any():
            in_steps = data.unit[rounded] / data.table.steps[rounded, None]
            cells = in_steps @ (z - data.z[:, :1])
            z += data.steps.T @ (cells.round() - cells)
        if with_data:
            z = np.concatenate([data.z[None], z], dtype=self.dtype)
        return Fits(data.family, self.theta, Batch(z, data.steps))


class Fits:
    """The quick fits of k and more components to samples from, or near, the mixture `null`."""

    def __init__(self, family: Elliptical, null: Array, batch: Batch) -> None:
        self.family, self.null, self.k = family, null, null.shape[1]
        self.batch, self.kept = batch, dict[tuple[Model, int], Optimum]()

    @classmethod
    def of_one_normal(cls, family: Any, x: Array) -> Fits:
        """For exact samples of shape (samples, n, d), whose first fit needs no good start."""
        z = np.ascontiguousarray((x - x.mean(axis=1, keepdims=True)).mT)
        batch = Batch(z / z.std(axis=(1, 2), keepdims=True), np.empty((0, x.shape[2])))
        starts = from_shares(Model(family), batch, np.ones((len(x), 1, 1, batch.n)))
        return cls(family, starts[:, :, 0, :1], batch)

    def fit(self, k: int, model: Model) -> Optimum:
        if (model, k) not in self.kept:
            if k == self.k:
                starts = np.repeat(self.null[:, :, None], len(self.batch.z), axis=3)
            else:
                starts = grown(model, self.batch, self.fit(k - 1, model).theta, thorough=False)
            rule = REPLICATE_NULL if k == self.k else REPLICATE_ALTERNATIVE
            self.kept[model, k] = maximise(model, self.batch, starts, *rule).best()
        return self.kept[model, k]


class ReportedFits:
    """The same for the data themselves, from the thorough search."""

    def __init__(self, source: NullModel, search: Search) -> None:
        self.source, self.family, self.k = source, source.family, source.theta.shape[1]
        self.search, self.fit = search, search.best
