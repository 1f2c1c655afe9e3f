"""A fit in several dimensions."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from ..._base import stored
from ..._base.checks import Array
from ..._base.paper import listed
from ..._base.report import Table
from ..._data.labels import Membership, index_of
from ..._data.mixture import components
from ..._data.multivariate import MultivariateMixture, one_dimensional
from ..classes import likeliest
from ..fit import ALGORITHM_NAMES, Fit
from .em import parts


class MultivariateFit(Fit):
    """What `fit` returns for a table of several columns."""

    _search: Any
    cutoffs, plot_qq = map(one_dimensional, ["cutoffs", "plot_qq"])
    standard_errors = property(one_dimensional("standard_errors"))

    @cached_property
    def mixture(self) -> MultivariateMixture:
        data = self._search.data
        log_weights, df, loc, matrices = parts(self._theta[..., 0])
        covariance = data.unit @ matrices.T @ data.unit.T
        return MultivariateMixture(
            data.family,
            np.exp(log_weights),
            data.origin + loc.T @ data.unit.T,
            covariance=(covariance + covariance.mT) / 2,
            df=df,
            columns=data.table.names,
        )

    @cached_property
    def loglik(self) -> float:
        return float(self.mixture.logpdf(self._search.data.table.x).sum())

    @property
    def _n_parameters(self) -> int:
        return self._search.family._n_parameters(self.k, self._search.data.d)

    @property
    def membership(self) -> Array:
        return Membership.of(*self._chances(None))

    def _chances(self, x: Any) -> tuple[Array, Any]:
        table = self._search.data.table
        rows = table.values if x is None else np.atleast_2d(self.mixture._rows(x))
        with np.errstate(invalid="ignore"):
            chances = self.mixture.responsibilities(rows)
        for outlier in table.outliers:
            chances[(rows == outlier).all(axis=1)] = 0
        return chances, table.index if x is None else index_of(x) if np.ndim(x) > 1 else None

    def to_frame(self) -> pd.DataFrame:
        mixture = self.mixture
        levels, d = [range(self.k), mixture._names], len(mixture._names)
        columns = {"weight": mixture.weights.repeat(d), "loc": mixture.loc.ravel()}
        columns |= {"mean": mixture.means.ravel(), "sd": mixture.sds.ravel()}
        return pd.DataFrame(
            columns, pd.MultiIndex.from_product(levels, names=["component", "column"])
        )

    def to_dict(self) -> dict[str, Any]:
        names = "k", "n", "n_dropped", "loglik", "aic", "bic", "converged"
        return stored.record(self.mixture.to_dict() | {name: getattr(self, name) for name in names})

    def plot(self, ax: Axes | None = None, *, cutoffs: Any = False) -> Axes:
        if cutoffs is not False:
            self.cutoffs()
        table = self._search.data.table
        x, classes = table.values[~table.missing], likeliest(self.membership[~table.missing])
        return self.mixture._plot(ax, x, classes, components(self.k, self.mixture.family))

    def _observations(self) -> str:
        return f"{super()._observations()} of {self._search.data.d} columns"

    def _estimation(self) -> str:
        penalised = self.k > 1 and self._search.family.covariance != "tied"
        return ALGORITHM_NAMES["em"] + ", with a penalty on degenerate covariances" * penalised

    def _estimates(self) -> Iterator[str]:
        yield f"The weights were {listed(self._table()[1][1:])}."
        yield f"The log-likelihood was {self.loglik:.2f}, and BIC {self.bic:.1f}."
        if not self.converged:
            yield "The iteration had not converged."

    def _table(self) -> Table:
        return self.mixture._table()

    def _recorded(self) -> list[str]:
        return []

    def _blocks(self) -> list[str | Table]:
        headline, table, *rest = super()._blocks()
        return [headline, table, self.mixture._legend(), *rest]
