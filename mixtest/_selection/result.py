"""The result of `select_order`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from .._base import paper, stored
from .._base.checks import Array
from .._base.messages import Message, Option
from .._base.report import Report, Table, figure, measured
from .._data.mixture import components
from .._fitting.fit import Fit
from .._testing.result import COLUMNS, OrderTest
from .apart import LISTED, Apart
from .diagnostics import dependence, misfit, shape_in_words
from .modes import count_modes
from .paper import sentences
from .sequence import Chosen
from .shapes import Comparison
lazy from .._base import drawing

#: A family is not ruled out if its BIC is within this of the chosen one's. It is about the 5% point
#: of twice a log-likelihood ratio.
RIVAL_MARGIN = 4


class Selection(Report):
    """The chosen number of components, and the evidence for it, as `select_order` returns them.

    Attributes
    ----------
    k : int
        The number of components.
    fit : Fit
        The fit of `k` components, to all the data but the outliers and point masses.
    tests : list of OrderTest
        The tests, in the order in which they ran. Where the family was chosen, they are those of
        normal components, or with an exposure or trials of Poisson or binomial ones.
    outliers : ndarray
        The values that stand alone, and are not counted as components. For several columns, rows.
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
    #: The families that were compared, unless one was named.
    _comparison: Comparison | None
    _stopped: Message | None
    _by_family_heading = "If the family were known:"
    #: The arguments of `select_order`, by name.
    _settings: dict[str, Any]

    @classmethod
    def _of(
        cls, fit: Fit, chosen: Chosen, apart: Apart, level: float, comparison: Comparison | None
    ) -> Selection:
        found = cls()
        found.k, found.tests, found._stopped = chosen
        found.fit, found.level, found._apart = fit, level, apart
        found._comparison = comparison
        fit._rivals = tuple(
            other.fit
            for other in (comparison.candidates if comparison else ())
            if other.k == fit.k
            and other.name != fit.mixture.family.name
            and other.fit.bic < fit.bic + RIVAL_MARGIN
        )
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
        """For each number of components that the tests compared, its ``"aic"`` and ``"bic"``."""
        search = self.tests[0]._reported.search if self.tests else self.fit._search
        orders = sorted({self.k, *(k for test in self.tests for k in (test.k, test._against))})
        fits = (Fit._at(search, search.best(k)) for k in orders)
        return {fit.k: {"aic": fit.aic, "bic": fit.bic} for fit in fits}

    @cached_property
    def _by_family(self) -> dict[str, Fit]:
        """The chosen fit, and then each other family's best in the order of their BIC."""
        others = self._comparison.by_family() if self._comparison else {}
        others.pop(name := self.fit.mixture.family.name, None)
        return {name: self.fit} | dict(sorted(others.items(), key=lambda item: item[1].bic))

    @property
    def by_family(self) -> pd.DataFrame:
        """The `k`, `loglik` and `bic` of each family that was tried, with the chosen one first."""
        rows = [(name, fit.k, fit.loglik, fit.bic) for name, fit in self._by_family.items()]
        return pd.DataFrame(rows, columns=["family", "k", "loglik", "bic"]).set_index("family")

    def _too_slight(self) -> Iterator[Message]:
        # Where the tests keep k, a better BIC for more is owed to a chance cluster.
        if self._comparison is None or self._stopped or not self.tests[-1]._rejected:
            return
        larger = [
            c for c in self._comparison.candidates if c.k > self.k and c.fit.bic < self.fit.bic
        ]
        name = min(larger, key=lambda candidate: candidate.fit.bic).name if larger else None
        if self.fit._search is self._comparison.basic:
            name = self.fit.mixture.family.name
        if name:
            text = (
                f"A further {name} component is detectable, but too slight to be told from the "
                "groups' shape. If you know that they have that family, pass "
            )
            yield Message("too-slight", text, Option("family", name), ".")

    def _doubts(self) -> Iterator[Message]:
        yield from self._too_slight()
        yield from misfit(self.fit)
        yield from dependence(self.fit)

    @cached_property
    def notes(self) -> list[str]:
        """What else bears on `k`. Each note is a string with a `code` that names its kind."""
        return [
            *([self._stopped] if self._stopped else []),
            *self._apart.notes(),
            *self._doubts(),
            *(
                Message(getattr(note, "code", "note"), f"{test._question}: ", note)
                for test in self.tests
                for note in test.notes
            ),
        ]

    def to_frame(self) -> pd.DataFrame:
        """The tests as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each test: the columns of `OrderTest.to_frame`, and whether it `rejected`.

        Examples
        --------
        >>> import mixtest as mt
        >>> chosen = mt.select_order(mt.datasets.load("faithful_waiting"), rng=0)
        >>> chosen.to_frame().rejected.tolist()
        [True, False]
        """
        return pd.DataFrame(self._rows(), columns=[*COLUMNS, "rejected"])

    def _rows(self) -> list[dict[str, Any]]:
        return [
            test._row() | {"rejected": test._rejected, "options": test._options}
            for test in self.tests
        ]

    def to_dict(self, *, outliers: bool = False) -> dict[str, Any]:
        """The result as plain values for `json.dump`, without the data.

        Parameters
        ----------
        outliers : bool
            Whether to list the outliers, each of which is one row's value. By default they are
            only counted.

        Returns
        -------
        dict
            What ``mixtest select --json`` prints, less what it says of the file.
            `Mixture.from_dict` restores the chosen mixture from it.

        Examples
        --------
        >>> import mixtest as mt
        >>> saved = mt.select_order(mt.datasets.load("faithful_waiting"), rng=0).to_dict()
        >>> saved["k"], mt.Mixture.from_dict(saved).means.round()
        (2, array([55., 80.]))
        """
        fit = self.fit.to_dict()
        return stored.record(
            {
                "settings": {"family": fit["family"], **fit["options"], **self._settings},
                **{name: fit[name] for name in ("n", "n_dropped", "k", "family")},
                "family_chosen": self._comparison is not None,
                "modes": self.modes,
                "n_outliers": len(self.outliers),
                "outliers": self.outliers if outliers else None,
                "point_masses": self.point_masses,
                "fit": fit,
                "tests": self._rows(),
                "by_family": {
                    name: {"k": own.k, "loglik": own.loglik, "bic": own.bic}
                    for name, own in self._by_family.items()
                },
                "criteria": self.criteria,
                "notes": [
                    note
                    for note in self.notes
                    if outliers or getattr(note, "code", None) != "outliers"
                ],
            }
        )

    def describe(self) -> str:
        """The methods and results as a paragraph for a paper, with its references.

        Returns
        -------
        str

        Examples
        --------
        >>> import mixtest as mt
        >>> text = mt.select_order(mt.datasets.load("faithful_waiting"), rng=0).describe()
        >>> "The selected model has 2 normal components" in text
        True
        """
        settings = ", ".join(f"{name}={value!r}" for name, value in self._settings.items())
        return paper.paragraph(sentences(self), settings)

    def plot(self, *, cutoffs: Any = False) -> Axes:
        """Draw the chosen fit, any values set apart, and the last tests' null distributions.

        Parameters
        ----------
        cutoffs : bool or pandas.DataFrame
            As for `Fit.plot`.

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
        tests = self.tests[-2:]
        ax, others = drawing.panels(len(tests), 4.2, 1.5) if tests else (None, [])
        for test, panel in zip(tests, others, strict=True):
            test._plot_null(panel, test._question)
        ax = self.fit.plot(ax, cutoffs=cutoffs)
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
            *self._components(),
            *self.fit._recorded(),
            f"The fitted density has {self.modes} mode{'s' * (self.modes > 1)}.",
        ]
        if len(self._by_family) > 1:
            rows = (
                [name, str(f.k), f"{f.loglik:.1f}", f"{f.bic:.1f}"]
                for name, f in self._by_family.items()
            )
            blocks += [self._by_family_heading, [["family", "k", "loglik", "BIC"], *rows]]
        if methods := [test._method for test in self.tests if test._method.more == 1]:
            first, *others = dict.fromkeys(methods)
            heading = (others or methods)[0].heading("tests")
            if others:
                heading = f"{first.heading()}, then {heading[0].lower()}{heading[1:]},"
            tested = self.tests[0]._reported.search.data.named
            of = f" of {tested.name} components" * (tested != self.fit.mixture.family)
            blocks += [f"{heading}{of} at the {100 * self.level:g}% level:", self._table()]
        if ahead := [test for test in self.tests if test._method.more > 1]:
            level = f"{100 * (ahead[0]._level or 0):g}%"
            blocks.append(
                f"Against two more components, the test is the likelihood ratio at {level}."
            )
        return [*blocks, *(Message("note", "Note: ", note) for note in self.notes)]

    def _components(self) -> list[str | Table]:
        if not self._comparison:
            return [self.fit._table()]
        mixture = self.fit.mixture
        rows = [["component", "share", "mean", "sd"]]
        spreads = mixture.family.spread(*mixture._values)
        for j, (share, mean, sd) in enumerate(
            zip(mixture.weights, mixture.means, mixture.sds, strict=True)
        ):
            # A mean needs more digits the further it lies from 0, in units of the spread.
            pairs = (share, share), (mean, spreads[j]), (sd, sd)
            rows.append(
                [str(j), *(measured(v, 0, size) if np.isfinite(v) else "none" for v, size in pairs)]
            )
        subject = "The group is" if self.k == 1 else "Each group is"
        return [f"{subject} {shape_in_words(self.fit._as_measured)}.", rows]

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
    # Beyond every replicate the p-value is only a bound, and says nothing of how close it was.
    close = close and test.statistic <= test.null_distribution.max(initial=0)
    verdict += " (close call)" * bool(close)
    return [test._question, figure(test.statistic), test._p(), verdict]
