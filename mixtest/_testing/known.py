"""Gorshenin's score tests as published, for a mixture and a candidate known in advance."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes

from .._base import checks as check
from .._base.checks import Array, Seed
from .._base.messages import DATA, InputError
from .._base.report import Table, figure
from .._data.data import require_whole_counts
from .._data.recording import used_counts
from .._data.sample import Sample, as_sample
from .._integrals.information import Direction
from .bootstrap import Outcome, Simulation
from .limits import StandardNormal

CALIBRATIONS = ("auto", "normal", "simulated")
#: The most skewness and kurtosis of T for its normal limit. By Edgeworth's expansion, this much
#: skewness makes levels of 5% and 1% 5.15% and 1.1%.
NEARLY_NORMAL = 0.05
#: Above this n, replicates are counted in bins.
LARGE = 2000
#: A block of replicates holds about this many values, and no more than so many samples.
BLOCK_VALUES, BLOCK_SAMPLES = 200_000, 5000


class KnownScore:
    """The statistic T = Σ score(x)/√n, and its distribution when the sample comes from f."""

    def __init__(self, f: Any, g: Any, split: int | None, calibration: str) -> None:
        self.calibration = check.choice("calibration", calibration, CALIBRATIONS)
        self.direction = Direction(f, g, split)
        self.information = self.direction.moment(2, 1e-12)
        if self.information < 1e-24:
            base = "f" if split is None else f"component {split} of f"
            raise ValueError(f"g is the same as {base}, so there is nothing to test; change g.")

    def statistic(self, x: Array, counts: Array | float = 1.0) -> Array:
        """T for each row of `x`."""
        counts = np.broadcast_to(counts, x.shape[-1])
        with np.errstate(over="ignore"):
            return self.direction.score(x) @ counts / np.sqrt(counts.sum())

    def limit(self, n: int) -> StandardNormal | None:
        """The normal distribution of T, where it was asked for or is accurate at this n."""
        normal = StandardNormal(np.sqrt(self.information))
        if self.calibration != "auto":
            return normal if self.calibration == "normal" else None
        if not self.direction.exact or self.information > 1e50:
            return None
        third, fourth = (self.direction.moment(order, 1e-30) for order in (3, 4))
        skewness, kurtosis = third / self.information**1.5, fourth / self.information**2
        return normal if max(skewness / np.sqrt(n), kurtosis / n) < NEARLY_NORMAL else None

    def replicates(self, n: int, size: int, rng: np.random.Generator) -> Array:
        if n <= LARGE:
            return self.statistic(self.direction.f.sample((size, n), rng))
        chances, scores = self._bins
        return rng.multinomial(n, chances, size) @ scores / np.sqrt(n)

    @cached_property
    def _bins(self) -> tuple[Array, Array]:
        """The chances of narrow bins under f, and the score's exact mean in each."""
        direction = self.direction
        edges = direction.marks(np.linspace(-7, 7, 401))
        f, g, base = (
            np.diff(np.r_[0, m.cdf(edges), 1]) for m in (direction.f, direction.g, direction.base)
        )
        used = f > 1e-14
        return f[used] / f[used].sum(), (g - base)[used] / f[used]


class ScoreTest(Outcome):
    """The outcome of `addition_test` or `splitting_test`.

    Attributes
    ----------
    statistic : float
        T, the sum of the scores over √n.
    information : float
        The Fisher information I, which is the variance of T under the null hypothesis.
    zscore : float
        T/√I, or 0 where I is infinite.
    pvalue : float
        The chance of so large a T if the sample comes from f.
    calibration : str
        ``"normal"`` or ``"simulated"``.
    null_distribution : ndarray
        The simulated values of T, if there are any.
    n, n_dropped : int
        The observations used, and those dropped as missing.
    split : int or None
        The index of the component that was split.

    Examples
    --------
    >>> import mixtest as mt
    >>> test = mt.addition_test([0.3, 1.9, 2.4], mt.Mixture("normal"), mt.Mixture("normal", loc=1))
    >>> round(test.information, 3)
    1.718
    """

    information: float
    n: int
    split: int | None

    @property
    def zscore(self) -> float:
        """The standardised statistic."""
        return self.statistic / self.information**0.5 if self.information < np.inf else 0.0

    @property
    def calibration(self) -> str:
        """Where the p-value comes from."""
        return "normal" if self._limit else "simulated"

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the null distribution with the observed statistic.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default a new one.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> import mixtest as mt
        >>> f, g = mt.Mixture("normal"), mt.Mixture("normal", loc=1)
        >>> mt.addition_test([0.3, 1.9, 2.4], f, g).plot().get_xlabel()
        'statistic'
        """
        return self._plot_null(ax, "f against f with g")

    def _blocks(self) -> list[str | Table]:
        change = "added" if self.split is None else f"split off component {self.split}"
        blocks: list[str | Table] = [
            f"Score test of f against f with g {change}",
            f"T = {figure(self.statistic)} from {self.n:,} observations, information "
            f"{figure(self.information)}, z = {figure(self.zscore)}; {self._evidence()}.",
            self._verdict("f"),
        ]
        if self._limit and np.isinf(self.information):
            blocks.append("Note: the information is infinite, so the normal limit does not hold.")
        return blocks


def _test(
    x: ArrayLike | Sample,
    score: KnownScore,
    n_resamples: int,
    counts: ArrayLike | None,
    nan_policy: str,
    rng: Seed,
) -> ScoreTest:
    n_resamples = check.integer("n_resamples", n_resamples, 1, check.MAX_RESAMPLES)
    generator, direction = check.generator(rng), score.direction
    sample = as_sample(x, counts, nan_policy)
    require_whole_counts(sample)
    if (sample.lower < sample.upper).any() or sample.truncation or sample._covariate:
        problem = " must hold plain values for a test with known components. Use order_test."
        raise InputError("conflict", DATA, problem)
    values, weights = sample.lower, used_counts(sample)
    with np.errstate(invalid="ignore"):
        possible = np.maximum(direction.f.logpdf(values), direction.g.logpdf(values)) != -np.inf
    check.require("x", values, possible, "be possible under f or g", "Check the families.")
    n = int(weights.sum())
    observed = score.statistic(values[None, weights > 0], weights[weights > 0])
    if limit := score.limit(n):
        result = float(observed[0]), np.empty(0), float(limit.sf(observed[0]))
    else:
        simulation = Simulation(n_resamples, min(BLOCK_VALUES // min(n, LARGE), BLOCK_SAMPLES))
        simulation.add(observed)
        for size in simulation:
            simulation.add(score.replicates(n, size, generator))
        result = simulation.result()
    about = {"information": score.information, "n": n, "split": direction.split}
    return ScoreTest._of(result, _limit=limit, n_dropped=sample._n_dropped, **about)


def addition_test(
    x: ArrayLike | Sample,
    f: Any,
    g: Any,
    *,
    calibration: str = "auto",
    n_resamples: int = 999,
    counts: ArrayLike | None = None,
    nan_policy: str = "raise",
    rng: Seed = None,
) -> ScoreTest:
    """Test θ = 0 against θ > 0 in (1 − θ) f + θ g, with T1 = Σ (g/f − 1)/√n.

    `f` and `g` must not come from `x`. If they would, use ``order_test(x, method="addition")``.

    Parameters
    ----------
    x : array_like
        The observations.
    f, g : Mixture or SciPy distribution
        The mixture under the null hypothesis, and the candidate component.
    calibration : {"auto", "normal", "simulated"}
        ``"normal"`` is the paper's limit. ``"auto"`` uses it only where the score's skewness and
        kurtosis show that it is accurate at this n, and otherwise simulates from `f`.
    n_resamples, counts, nan_policy, rng
        As for `order_test`.

    Returns
    -------
    ScoreTest

    References
    ----------
    Gorshenin (2012). Computer Research and Modeling 4(1), 45–53.

    Examples
    --------
    >>> import mixtest as mt
    >>> x = mt.Mixture("normal", [0.9, 0.1], loc=[0, 2]).sample(500, rng=0)
    >>> mt.addition_test(x, mt.Mixture("normal"), mt.Mixture("normal", loc=2), rng=0).pvalue < 0.05
    True
    """
    return _test(x, KnownScore(f, g, None, calibration), n_resamples, counts, nan_policy, rng)


def splitting_test(
    x: ArrayLike | Sample,
    f: Any,
    g: Any,
    split: int = -1,
    *,
    calibration: str = "auto",
    n_resamples: int = 999,
    counts: ArrayLike | None = None,
    nan_policy: str = "raise",
    rng: Seed = None,
) -> ScoreTest:
    """Test θ = 0 against θ > 0 in f + θ (g − ψ), with T2 = Σ (g − ψ)/f/√n.

    Parameters
    ----------
    x : array_like
        The observations.
    f, g : Mixture or SciPy distribution
        The mixture under the null hypothesis, and the candidate component.
    split : int
        The index of ψ among the components of `f`, counted from 0; by default the last, as in the
        paper.
    calibration : {"auto", "normal", "simulated"}
        ``"normal"`` is the paper's limit. ``"auto"`` uses it only where the score's skewness and
        kurtosis show that it is accurate at this n, and otherwise simulates from `f`.
    n_resamples, counts, nan_policy, rng
        As for `order_test`.

    Returns
    -------
    ScoreTest

    References
    ----------
    Gorshenin (2012). Computer Research and Modeling 4(1), 45–53.

    Examples
    --------
    >>> import mixtest as mt
    >>> f, g = mt.Mixture("normal", loc=[0, 5]), mt.Mixture("normal", loc=6)
    >>> x = mt.Mixture("normal", [0.5, 0.3, 0.2], loc=[0, 5, 6]).sample(500, rng=0)
    >>> mt.splitting_test(x, f, g, rng=0).pvalue < 0.05
    True
    """
    split = check.integer("split", split, -check.MAX_VALUES, check.MAX_VALUES)
    return _test(x, KnownScore(f, g, split, calibration), n_resamples, counts, nan_policy, rng)
