"""The outcome of a test of k components against more."""

from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from .._base import paper, stored
from .._base.messages import Message, Option
from .._base.report import Table, figure
from .._data.mixture import components
from .._families.elliptical import is_multivariate
from .._fitting.fit import Fit
from .._fitting.search import ReportedFits
from .bootstrap import Outcome
from .methods import Method
lazy from .._base import drawing

#: Where each published method comes from, as `paper.REFERENCES` names it.
SOURCES = {
    "addition": "after Gorshenin, 2012",
    "splitting": "after Gorshenin, 2012",
    "mlrt": "Chen, Chen and Kalbfleisch, 2001",
    "d": "Charnigo and Sun, 2004",
    "divergence": "Nakanishi, 2011",
    "em": "Chen, Li and Fu, 2012",
    "lmr": "Lo, Mendell and Rubin, 2001",
}
COLUMNS = ["k", "against", "family", "method", "statistic", "pvalue", "calibration"]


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

    @property
    def _options(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self._method).items() if value is not None}

    def _row(self) -> dict[str, Any]:
        own = {"against": self._against, "family": self._reported.search.data.named.name}
        return {name: own[name] if name in own else getattr(self, name) for name in COLUMNS}

    def to_frame(self) -> pd.DataFrame:
        """The test as a table of one row, for `pandas.concat`.

        Returns
        -------
        pandas.DataFrame
            `k`, `against`, `family`, `method`, `statistic`, `pvalue` and `calibration`.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.order_test(mt.datasets.load("acidity"), rng=0).to_frame().against.tolist()
        [2]
        """
        return pd.DataFrame([self._row()])

    def to_dict(self) -> dict[str, Any]:
        """The test as plain values for `json.dump`, without the data.

        Returns
        -------
        dict
            The columns of `to_frame`, the method's `options`, `null_fit`, `alt_fit` and `notes`.

        Examples
        --------
        >>> import mixtest as mt
        >>> saved = mt.order_test(mt.datasets.load("acidity"), rng=0).to_dict()
        >>> saved["method"], mt.Mixture.from_dict(saved["alt_fit"]).k
        ('alr', 2)
        """
        fits = {"null_fit": self.null_fit.to_dict(), "alt_fit": self.alt_fit.to_dict()}
        return stored.record({**self._row(), "options": self._options, **fits, "notes": self.notes})

    def describe(self) -> str:
        """The methods and results as a paragraph for a paper, with its references.

        Returns
        -------
        str

        Examples
        --------
        >>> import mixtest as mt
        >>> "p < 1e-06" in mt.order_test(mt.datasets.load("acidity"), rng=0).describe()
        True
        """
        null = components(self.k, self._reported.search.data.named)
        opening = (
            f"The hypothesis of {null} was tested against {self._against} in "
            f"{self.null_fit._observations()}, with {self._cited()}."
        )
        result = f"The test gave: {self._figures()}."
        recorded, source = self.null_fit._recorded(), calibration_in_words([self])
        return paper.paragraph([opening, *recorded, source, result])

    def _cited(self) -> str:
        """As in "the D-test (Charnigo and Sun, 2004; penalty 2.3)"."""
        name = self._method.heading()
        if name.split()[0][1:].islower() and name[1] != "-":  # Names and initials keep capitals.
            name = name[0].lower() + name[1:]
        numbers = [
            f"{option} {figure(value)}"
            for option, value in self._options.items()
            if not isinstance(value, str)
            and option not in ("alpha", "beta")  # The title has those.
        ]
        remarks = "; ".join(filter(None, [SOURCES.get(self.method), *numbers]))
        return f"the {name} ({remarks})" if remarks else f"the {name}"

    def _figures(self) -> str:
        return f"statistic {figure(self.statistic)}, {self._p(named=True)} ({self._source()})"

    def plot(self) -> Axes:
        """Draw the data with both fits (of several columns, the larger), and the null distribution.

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
        several = is_multivariate(self.alt_fit.mixture.family)
        left, (right,) = drawing.panels(1, *((5.5, 2) if several else (3.8, 1)))
        self._plot_null(right, self._question)
        if several:
            return self.alt_fit.plot(left)
        drawn = np.asarray(self.alt_fit.plot(left).lines[-1].get_xdata())
        x, parts = self.null_fit._drawn(drawn.min(), drawn.max())[:2]
        drawing.dashed(left, x, parts.sum(axis=1), f"null: {components(self.k)}")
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


def calibration_in_words(tests: list[OrderTest]) -> str:
    simulated = [test for test in tests if not test._limit]
    sources = ["the parametric bootstrap (McLachlan, 1987)"] * bool(simulated)
    if any(test._level and not test._rejected for test in simulated):
        sources[0] += ", which may stop once a test is sure to accept (Besag and Clifford, 1991)"
    if any(test._from_tail for test in tests):
        sources[0] += ", extended beyond its replicates by a χ² tail fitted to them"
    if len(simulated) < len(tests):
        sources.insert(0, "the statistic's limiting distribution")
    return f"P-values came from {' or '.join(sources)}."
