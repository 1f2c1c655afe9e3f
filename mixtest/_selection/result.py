"""The result of `select_order`."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .._base.checks import Array
from .._base.messages import Message
from .._base.report import Report, Table, figure
from .._data.mixture import components
from .._fitting.fit import Fit
from .._testing.result import OrderTest
from .apart import LISTED, Apart
from .modes import count_modes
from .rivals import better_alone
from .sequence import Chosen

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Selection(Report):
    """The chosen number of components, and the evidence for it, as `select_order` returns them.

    Attributes
    ----------
    k : int
        The first number of components that no test rejected.
    fit : Fit
        The fit of `k` components, to all the data but the outliers and point masses.
    tests : list of OrderTest
        The tests, in the order in which they ran.
    outliers : ndarray
        The values that stand alone, and are not counted as components.
    point_masses : dict
        For each value that is repeated beyond what the components explain, how many times.
    level : float
        The significance level of each test.

    Examples
    --------
    >>> import mixtest as mt
    >>> chosen = mt.select_order([*mt.datasets.load("faithful_waiting"), -9999], rng=0)
    >>> chosen.k, chosen.outliers
    (2, array([-9999.]))
    """

    k: int
    fit: Fit
    tests: list[OrderTest]
    outliers: Array
    point_masses: dict[float, int]
    level: float
    _apart: Apart
    _stopped: Message | None

    @classmethod
    def _of(cls, fit: Fit, chosen: Chosen, apart: Apart, level: float) -> "Selection":
        found = cls()
        found.k, found.tests, found._stopped = chosen
        found.fit, found.level, found._apart = fit, level, apart
        found.outliers, found.point_masses = np.array(apart.outliers), apart.point_masses
        return found

    @property
    def n_dropped(self) -> int:
        """The number of missing values that ``nan_policy="omit"`` left out."""
        return self.fit.n_dropped

    @cached_property
    def modes(self) -> int:
        """The number of peaks of the fitted density."""
        return count_modes(self.fit._as_measured)

    @cached_property
    def criteria(self) -> dict[int, dict[str, float]]:
        """For each number of components that was compared, its ``"aic"`` and ``"bic"``."""
        orders = sorted({self.k, *(k for test in self.tests for k in (test.k, test._against))})
        fits = (Fit._at(self.fit._search, self.fit._search.best(k)) for k in orders)
        return {fit.k: {"aic": fit.aic, "bic": fit.bic} for fit in fits}

    @cached_property
    def notes(self) -> list[str]:
        """What else bears on `k`. Each note is a string with a `code` that names its kind."""
        return [
            *([self._stopped] if self._stopped else []),
            *self._apart.notes(),
            *(better_alone(self.fit) if self.k > 1 else []),
            *(
                Message(getattr(note, "code", "note"), f"{test._question}: ", note)
                for test in self.tests
                for note in test.notes
            ),
        ]

    def plot(self) -> "Axes":
        """Draw the chosen fit, any values set apart, and the last tests' null distributions.

        Returns
        -------
        matplotlib.axes.Axes
            The one with the fit.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.select_order(mt.datasets.load("faithful_waiting"), rng=0).plot().get_title()
        '2 normal components'
        """
        from .._base import drawing

        tests = self.tests[-2:]
        ax, others = drawing.panels(len(tests), 4.2, 1.5) if tests else (None, [])
        for test, panel in zip(tests, others, strict=True):
            test._plot_null(panel, test._question)
        ax = self.fit.plot(ax)
        if count := len(self.outliers):
            label = f"outlier at {self.outliers[0]:.6g}" if count == 1 else f"{count} outliers"
            drawing.marks(ax, self.outliers, [label, *[""] * (count - 1)], "x")
        if masses := self.point_masses:
            labels = [f"point mass: {count:,} at {value:.6g}" for value, count in masses.items()]
            labels[LISTED:] = [""] * len(labels[LISTED:])
            drawing.marks(ax, np.array(list(masses)), labels, "^")
        return ax

    def _blocks(self) -> list[str | Table]:
        count = components(self.k, self.fit.mixture.family)
        apart = f", with {self._apart.size:,} more set apart" * bool(self._apart.size)
        blocks: list[str | Table] = [
            f"{'At least ' * bool(self._stopped)}{count} in {self.fit._observations()}{apart}",
            self.fit._table(),
            *self.fit._recorded(),
            f"The fitted density has {self.modes} mode{'s' * (self.modes > 1)}.",
        ]
        if methods := [test._method for test in self.tests if test._method.more == 1]:
            heading = methods[-1].heading("tests")
            if methods[0] != methods[-1]:
                heading = f"{methods[0].heading()}, then {heading[0].lower()}{heading[1:]},"
            blocks += [f"{heading} at the {100 * self.level:g}% level:", self._table()]
        if ahead := [test for test in self.tests if test._method.more > 1]:
            level = f"{100 * (ahead[0]._level or 0):g}%"
            blocks.append(
                f"Against two more components, the test is the likelihood ratio at {level}."
            )
        return [*blocks, *(Message("note", "Note: ", note) for note in self.notes)]

    def _table(self) -> Table:
        rows = [["k", "AIC", "BIC", "test", "statistic", "p-value", "verdict"]]
        for k, criteria in self.criteria.items():
            first = [str(k), f"{criteria['aic']:.1f}", f"{criteria['bic']:.1f}"]
            cells = [_cells(test) for test in self.tests if test.k == k] or [[""] * 4]
            rows += [[*first, *cells[0]], *([""] * 3 + more for more in cells[1:])]
        return rows


def _cells(test: OrderTest) -> list[str]:
    verdict, level = f"{'reject' if test._rejected else 'keep'} {test.k}", test._level or 0
    # Within two Monte Carlo errors of the level, another seed may decide otherwise.
    replicates = len(test.null_distribution)
    close = replicates * (test.pvalue - level) ** 2 < 4 * level * (1 - level)
    verdict += " (close call)" * bool(replicates and close and test._method.more == 1)
    return [test._question, figure(test.statistic), test._p(), verdict]
