"""The one way in which p-values are simulated, and how a p-value is reported."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special
lazy from matplotlib.axes import Axes

from .._base.checks import Array
from .._base.progress import progress
from .._base.report import Report
from .limits import Limit, Tail
lazy from .._base import drawing

#: A simulation that stops early has seen at least this many replicates reach the statistic, so
#: that its p-value is good to about a quarter of itself.
LEAST_REACHED = 20
#: The first block is this many times that number, which is enough for p-values above a quarter.
FIRST_BLOCK = 4
#: A tail is drawn through the replicate that this share of them reach, if there are so many of them
#: that it is placed to about a fifth.
TAIL_SHARE, TAIL_REPLICATES = 0.02, 999
#: Simulations have checked such tails this far.
LEAST_CHECKED = 1e-6


def pvalues(statistics: Array, null: Array) -> Array:
    """(b + 1)/(B + 1), where b of the B sorted values in `null` reach the statistic."""
    if np.isnan(statistics).any() or np.isnan(null).any():
        raise FloatingPointError("A statistic came out as NaN. This is a fault in mixtest.")
    return (len(null) + 1 - np.searchsorted(null, statistics)) / (len(null) + 1)


def tail_of(null: Array, df: int | None) -> Tail | None:
    """What carries p-values beyond the sorted replicates `null`, for a tail like χ² on `df`."""
    if df is None or len(null) < TAIL_REPLICATES:
        return None
    start = null[-round(TAIL_SHARE * len(null)) :][:1]
    if not special.chdtrc(df, start[0]):  # Replicates so large are nothing like a χ².
        return None
    return Tail(df, float(start[0]), float(pvalues(start, null)[0]))


class Simulation:
    """The tally of one Monte Carlo test. Iterating gives the sizes of the blocks still to `add`.

    Given a `level`, it stops as soon as the test is sure to accept there (the rule of Besag and
    Clifford), which never changes the decision.
    """

    def __init__(self, n_resamples: int, block: int, level: float | None = None) -> None:
        self.enough = n_resamples + 1
        stops = {*range(block, n_resamples, block), n_resamples}
        if level is not None:
            self.enough = max(int(level * (n_resamples + 1)) + 1, LEAST_REACHED)
            stops.add(min(FIRST_BLOCK * self.enough, n_resamples))
        self.sizes = np.diff([0, *sorted(stops)]).tolist()
        self.blocks: list[Array] = []
        self.reached = -1  # The observed statistic, which comes first, reaches itself.

    def __iter__(self) -> Iterator[int]:
        for size in progress(self.sizes, len(self.sizes), "Simulating"):
            yield size
            if self.reached >= self.enough:
                break

    def add(self, statistics: Array) -> None:
        """Take a block of statistics. The very first of all is the observed one."""
        self.blocks.append(statistics)
        self.reached += int(np.count_nonzero(statistics >= self.blocks[0][0]))

    def result(self) -> tuple[float, Array, float]:
        """The observed statistic, its simulated null distribution, and the p-value."""
        observed, null = np.split(np.concatenate(self.blocks), [1])
        pvalue = float(pvalues(observed, np.sort(null))[0])
        if self.reached >= self.enough:
            null = null[: np.flatnonzero(null >= observed)[self.enough - 1] + 1]
            pvalue = self.enough / len(null)
        return float(observed[0]), null, pvalue


class Outcome(Report):
    """A statistic with its p-value, from replicates or else from a limiting distribution."""

    statistic: float
    null_distribution: Array
    pvalue: float
    n_dropped: int
    _limit: Limit | None

    @classmethod
    def _of(cls, result: tuple[float, Array, float], **attributes: Any) -> Any:
        outcome = cls()
        outcome.statistic, outcome.null_distribution, outcome.pvalue = result
        vars(outcome).update(attributes)
        return outcome

    @property
    def _from_tail(self) -> bool:
        return not self._limit and self.pvalue < 1 / (len(self.null_distribution) + 1)

    def _p(self, named: bool = False) -> str:
        """The p-value to the digits it deserves, and as a bound where it is the least possible."""
        text = f"{self.pvalue:.2g}" if self.pvalue >= 1e-12 else "< 1e-12"
        if self._from_tail:
            text = f"{self.pvalue:.0e}" if self.pvalue >= LEAST_CHECKED else f"< {LEAST_CHECKED:g}"
        elif not self._limit and (self.null_distribution < self.statistic).all():
            text = f"≤ {text}"
        return f"p {'= ' * text[0].isdigit()}{text}" if named else text

    def _source(self) -> str:
        return str(self._limit or f"simulated, {len(self.null_distribution):,} replicates")

    def _evidence(self) -> str:
        dropped = f"; {self.n_dropped:,} missing values dropped" if self.n_dropped else ""
        return f"{self._p(named=True)} ({self._source()}){dropped}"

    def _verdict(self, null: str) -> str:
        verdict = "rejects" if self.pvalue <= 0.05 else "does not reject"
        more = " Raise n_resamples to resolve a smaller p-value." * self._p().startswith("≤")
        return f"At the 5% level this {verdict} {null}.{more}"

    def _plot_null(self, ax: Axes | None, title: str) -> Axes:
        null, observed = self.null_distribution, self.statistic
        finite = null[np.isfinite(null)]
        if self._limit:
            t = np.geomspace(1e-9, 1e9, 2000)
            t = np.r_[-t[::-1], 0, t]
            low, high = map(float, np.interp([-0.9999, -0.002], -self._limit.sf(t), t))
        else:
            low, high = np.quantile(finite, [0, 0.998]) if finite.size else (0.0, 1.0)
        low, high = min(low, observed, 0), high if high > max(low, 0) else 1.0
        # A statistic far beyond the null distribution would squeeze that into one bar.
        high = max(high, observed) if observed < 3 * high else high
        edges = np.linspace(low, high, min(int(len(null) ** 0.5) + 6, 50) if len(null) else 50)
        if self._limit:
            shares = -np.diff(self._limit.sf(edges))
        else:
            shares = np.histogram(finite, edges)[0] / len(null)
        title = f"{title}: {self._p(named=True)}"
        return drawing.null_distribution(ax, edges, shares, observed, title)
