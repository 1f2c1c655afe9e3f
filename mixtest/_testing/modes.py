"""A test of the number of modes, which assumes no family."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from matplotlib.axes import Axes

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import DATA, InputError, Message, Option
from .._base.report import Table, figure
from .._data.data import require_whole_counts
from .._data.histogram import Cells, plain_recording
from .._data.recording import Recording
from .._data.sample import as_sample
from .bootstrap import Outcome, Simulation
from .isotonic import fit_histogram
from .valleys import Scan
lazy from .._base import drawing, drawing_modes

#: The histogram has a section for each doubling of n / 4, within these limits. Fewer would hide a
#: group, and more would cost time for detail that few densities have.
LEAST_SECTIONS, MOST_SECTIONS = 4, 12
#: Each further mode needs room for a peak and a valley.
SECTIONS_A_MODE = 2
#: Replicates are scanned this many at a time, which keeps the arrays in the processor's cache.
BLOCK = 128
#: The plot spans the valleys and the bins that hold all but this share at each end.
TAIL_OUT_OF_VIEW = 0.005


class ModeTest(Outcome):
    """The outcome of a test of at most so many modes against more, as `mode_test` returns it.

    Attributes
    ----------
    modes : int
        The greatest number of modes under the null hypothesis.
    statistic : float
        The z-score of the weakest slope of `modes` valleys, less a penalty for small scales. Large
        values speak for more modes. It may be negative.
    pvalue : float
        The chance of so large a statistic under the null fit.
    null_distribution : ndarray
        The statistics of the replicates.
    valleys : ndarray of shape (modes, 2)
        The ends of the intervals that look most like valleys. Unless the test rejects, at least
        one may be noise.
    n_dropped : int
        The number of missing values that ``nan_policy="omit"`` left out.

    Examples
    --------
    >>> import mixtest as mt
    >>> [(low, high)] = mt.mode_test(mt.datasets.load("faithful_waiting"), rng=0).valleys
    >>> bool(low < 66 < high)
    True
    """

    modes: int
    valleys: NDArray[np.float64]
    #: The histogram, and the bins' probabilities under the null fit.
    _edges: Array
    _counts: Array
    _shares: Array
    _n: int
    _remarks: list[str]

    @property
    def _null(self) -> str:
        return "one mode" if self.modes == 1 else f"at most {self.modes} modes"

    def plot(self) -> Axes:
        """Draw the histogram with the null fit and the valleys, and the null distribution.

        Returns
        -------
        matplotlib.axes.Axes
            The first of the figure's two.

        Examples
        --------
        >>> import mixtest as mt
        >>> mt.mode_test(mt.datasets.load("faithful_waiting"), rng=0).plot().get_ylabel()
        'density'
        """
        edges, shares = self._edges, self._counts / self._counts.sum()
        in_view = TAIL_OUT_OF_VIEW, 1 - TAIL_OUT_OF_VIEW
        first, last = np.searchsorted(np.cumsum(shares), in_view).tolist()
        after = np.searchsorted(edges, self.valleys[[0, -1], [0, 1]])
        if self.pvalue <= 0.05:  # Show the outer modes, however light.
            first = 0 if first >= after[0] else first
            last = len(shares) - 1 if last < after[1] else last
        view = edges[[min(first, after[0]), max(last + 1, after[1])]]
        left, (right,) = drawing.panels(1, 3.8, 1)
        label = f"null: {self._null}"
        drawing_modes.valleys(left, edges, shares, self._shares, self.valleys, view, label)
        self._plot_null(right, f"{self._null.capitalize()} against more")
        return left

    def _blocks(self) -> list[str | Table]:
        blocks: list[str | Table] = [
            f"Multiscale test of {self._null} against more",
            f"Statistic {figure(self.statistic)} from {self._n:,} observations; "
            f"{self._evidence()}.",
            self._verdict(self._null),
        ]
        if self.pvalue <= 0.05:
            spans = " and ".join(_span(low, high) for low, high in self.valleys)
            blocks.append(f"The density dips {spans}.")
        return [*blocks, *self._remarks]


def mode_test(
    x: Any,
    modes: int = 1,
    *,
    counts: ArrayLike | None = None,
    n_resamples: int = 999,
    nan_policy: str = "raise",
    rng: int | np.random.Generator | np.random.SeedSequence | None = None,
) -> ModeTest:
    """Test whether the density has at most `modes` modes, or more, without assuming a family.

    The test looks for `modes` valleys in a histogram, at every position and scale. Its p-value
    comes from samples of the best histogram that has no more modes than allowed.

    Parameters
    ----------
    x : array_like or Sample
        Exact or rounded values, or classes that do not overlap. Rounding is inferred, and never
        counts as modes. Censoring, truncation and covariates are refused.
    modes : int, default 1
        The greatest number of modes under the null hypothesis, up to 30.
    counts : array_like, optional
        How often each value was seen, in whole numbers.
    n_resamples : int, default 999
        The number of replicates.
    nan_policy : {"raise", "omit"}, default "raise"
        Whether missing values are an error or are left out.
    rng : int, numpy.random.Generator or numpy.random.SeedSequence, optional
        The source of the replicates. The statistic does not depend on it.

    Returns
    -------
    ModeTest
        With the `statistic`, the `pvalue`, the `null_distribution`, the `valleys` and a `plot`.

    See Also
    --------
    order_test : A test of the number of components, which may exceed the number of modes.

    References
    ----------
    Dümbgen, L. and Spokoiny, V. G. (2001). Multiscale testing of qualitative hypotheses.
    *Annals of Statistics* 29, 124–152.

    Dümbgen, L. and Walther, G. (2008). Multiscale inference about a density. *Annals of
    Statistics* 36, 1758–1785.

    Examples
    --------
    >>> import mixtest as mt
    >>> waiting = mt.datasets.load("faithful_waiting")
    >>> mt.mode_test(waiting, rng=0).pvalue < 0.01
    True
    >>> mt.mode_test(waiting, 2, rng=0).pvalue > 0.05
    True
    """
    modes = check.integer("modes", modes, 1, check.MAX_COMPONENTS)
    n_resamples = check.integer("n_resamples", n_resamples, 1, check.MAX_RESAMPLES)
    generator = check.generator(rng)
    sample = as_sample(x, counts, nan_policy)
    require_whole_counts(sample)
    recording = plain_recording(sample)
    cells = Cells.of(recording)
    edges, observed = _histogram(cells, modes)

    scaled = edges / np.median(np.diff(edges))  # Heights stay finite in any units.
    expected = fit_histogram(scaled, observed, modes)
    shares = expected / expected.sum()
    scan = Scan(scaled, shares, modes)
    simulation = Simulation(n_resamples, BLOCK)
    simulation.add(scan.statistics(observed[:, None]))
    for size in simulation:
        simulation.add(scan.statistics(generator.multinomial(observed.sum(), shares, size).T))

    return ModeTest._of(
        simulation.result(),
        modes=modes,
        valleys=edges[scan.valleys(observed)],
        n_dropped=sample._n_dropped,
        _limit=None,
        _edges=edges,
        _counts=observed,
        _shares=shares,
        _n=round(cells.counts.sum()),
        _remarks=_remarks(recording, cells.n_open),
    )


def _histogram(cells: Cells, modes: int) -> tuple[Array, Array]:
    """Edges and counts, if they could show more modes than this."""
    n = cells.counts.sum()
    # More modes need an observation each, besides the two that fix the range.
    if n >= modes + 3 and len(cells.counts) > modes:
        sections = int(np.clip(round(np.log2(n / 4)), LEAST_SECTIONS, MOST_SECTIONS))
        edges, counts = cells.histogram(sections + SECTIONS_A_MODE * (modes - 1))
        if len(counts) > 2 * modes:
            return edges, counts
    raise InputError(
        "too-few",
        DATA,
        " has too few values, or too few distinct ones, to show more modes than ",
        Option("modes", modes),
        f" allows. It has {n:,.0f} in {len(cells.counts):,} distinct values or classes.",
    )


def _remarks(recording: Recording, n_open: int) -> list[str]:
    """How the data were read, and which of them were left out."""
    remarks = []
    if len(recording.values) and (clauses := recording.describe()):
        remarks.append(f"The values are taken as {'; '.join(clauses)}.")
    if n_open:
        left_out = f"Note: open-ended classes have no density, so {n_open:,} values are left out."
        remedy = " If nothing is censored, give the Sample ", Option("censored", False), "."
        remarks.append(Message("open-ends", left_out, *(remedy if len(recording.values) else ())))
    return remarks


def _span(low: float, high: float) -> str:
    """An interval in words, to the second digit of its width."""
    decimals = 1 - int(np.floor(np.log10(high - low)))
    return "from {:.15g} to {:.15g}".format(*(round(float(end), decimals) for end in (low, high)))
