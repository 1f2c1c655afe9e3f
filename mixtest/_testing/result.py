"""The outcome of a test of k components against more."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .._base.messages import Message, Option
from .._base.report import Table, figure
from .._data.mixture import components
from .._fitting.fit import Fit
from .._fitting.search import ReportedFits
from .bootstrap import Outcome
from .methods import Method

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class OrderTest(Outcome):
    """The outcome of a test of k components against k + 1, as `order_test` returns it.

    Attributes
    ----------
    k : int
        The number of components under the null hypothesis.
    statistic : float
        Large values speak against k components.
    pvalue : float
        The chance of so large a statistic if k components are enough.
    null_distribution : ndarray
        The statistics of the replicates; empty if a limiting distribution gave the p-value. Above
        n = 100 they, like the observed statistic, are of samples counted in bins.
    null_fit, alt_fit : Fit
        The fits of k and of k + 1 components, or of k + 2 where `select_order` looked ahead.
    n_dropped : int
        The number of missing values that ``nan_policy="omit"`` left out.

    Examples
    --------
    >>> import mixtest as mt
    >>> test = mt.order_test(mt.datasets.load("acidity"), rng=0)
    >>> test.method, test.calibration
    ('alr', 'simulated, 999 replicates')
    """

    k: int
    _method: Method
    _reported: ReportedFits
    #: The level at which it was to decide, if it was part of a selection.
    _level: float | None

    @property
    def method(self) -> str:
        """The name of the test that ran."""
        return self._method.name

    @property
    def calibration(self) -> str:
        """Where the p-value comes from."""
        return self._source()

    @property
    def notes(self) -> list[str]:
        """Anything else that bears on the result."""
        infinite = np.isinf(self.null_distribution)
        if infinite.sum() <= 0.01 * len(infinite):
            return []
        problem = (
            f"The statistic is infinite in {infinite.mean():.0%} of the null samples, so this test "
            "cannot reject at any level below that. Use "
        )
        return [Message("often-infinite", problem, Option("alpha", 0), ".")]

    @cached_property
    def details(self) -> dict[str, Any]:
        """Figures that belong to this method alone."""
        return self._method.details(self._reported)

    def _fit(self, k: int) -> Fit:
        search = self._reported.search
        return Fit._at(search, search.best(k, self._method.shown_model(search.family)))

    @cached_property
    def null_fit(self) -> Fit:
        """The fit of k components."""
        return self._fit(self.k)

    @cached_property
    def alt_fit(self) -> Fit:
        """The fit that it was tested against."""
        return self._fit(self._against)

    @property
    def _against(self) -> int:
        return self.k + self._method.more

    @property
    def _rejected(self) -> bool:
        return self.pvalue <= (self._level or 0)

    @property
    def _question(self) -> str:
        return f"{self.k} against {self._against}"

    def plot(self) -> "Axes":
        """Draw the data with both fits, and the null distribution.

        Returns
        -------
        matplotlib.axes.Axes
            The first of the figure's two.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.order_test(mt.datasets.load("acidity"), rng=0).plot().get_title()
        '2 normal components'
        """
        from .._base import drawing

        left, (right,) = drawing.panels(1, 3.8, 1)
        drawn = np.asarray(self.alt_fit.plot(left).lines[-1].get_xdata())
        x, parts = self.null_fit._drawn(drawn.min(), drawn.max())[:2]
        drawing.dashed(left, x, parts.sum(axis=1), f"null: {components(self.k)}")
        self._plot_null(right, self._question)
        return left

    def _blocks(self) -> list[str | Table]:
        data = self._reported.search.data
        return [
            f"{self._method.heading()} of {components(self.k, data.named)} against {self._against}",
            f"Statistic {figure(self.statistic)} from {data.n:,} observations; {self._evidence()}.",
            self._verdict(components(self.k)),
            *self.null_fit._recorded(),
            *self._method.remarks(self.details),
            *(Message("note", "Note: ", note) for note in self.notes),
        ]
