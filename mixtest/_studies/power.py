"""Power studies."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import special
lazy import pandas as pd
lazy from matplotlib.axes import Axes

from .._base import checks as check
from .._base.checks import Array, Seed
from .._families import Family
from .trials import Study
lazy from .._base import drawing

#: The half-width of a 95% interval, in standard errors.
Z = -special.ndtri(0.025)
#: `sample_size` starts at this n, which is cheap, and doubles it to find the rough place.
FIRST_SIZE = 50
#: It then measures sizes in this ratio, over which the probit of the power is nearly straight.
SIZE_RATIO = 1.4


def power(
    truth: Any,
    n: Any,
    *,
    k: int = 1,
    family: str | Family | None = None,
    method: Any = "auto",
    level: Any = 0.05,
    n_trials: int = 1000,
    n_resamples: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    **method_options: Any,
) -> pd.DataFrame:
    """How often a test of `k` components rejects on samples of size `n` from `truth`.

    If `truth` has `k` components, that is the test's real level. All methods see the same samples.

    Parameters
    ----------
    truth : Mixture, or dict of them
        The source of the samples, in one dimension or several. A dict adds the column ``truth``,
        which holds its keys.
    n, level : number or list
        Sample sizes and significance levels.
    k : int
        The number of components under the null hypothesis.
    family : str or Family, optional
        The family to fit; by default the truth's.
    method : str, list or dict
        Methods of `order_test`, or ``"aic"`` or ``"bic"``, which reject when k + 1 components
        score better. A dict maps labels to options, such as
        ``{"KL": {"method": "divergence", "alpha": 1}}``. With the options `f` and `g`,
        ``"addition"`` and ``"splitting"`` are `addition_test` and `splitting_test`.
    n_trials : int
        The number of samples.
    n_resamples : int, optional
        Where one null distribution serves every sample (known f, or k = 1 for a pivotal family),
        it is simulated once, by default from 9,999 replicates. Otherwise each sample has its own
        bootstrap, by default of 199, or more for a level under 0.05.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same table, however the work is shared out.
    n_jobs : int, optional
        The number of joblib workers, or −1 for all cores. ``joblib.parallel_config`` applies too,
        so the same call runs on a Dask cluster.
    **method_options
        Each goes to every method that has it.

    Returns
    -------
    DataFrame
        The columns ``n``, ``method``, ``level``, ``power``, and ``low`` and ``high``: a 95%
        interval that includes the error of a shared null distribution. `plot_power` draws it.

    References
    ----------
    Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference.
    Journal of the American Statistical Association 22, 209–212.

    Examples
    --------
    >>> import mixtest as mt
    >>> truth = mt.Mixture("normal", [0.5, 0.5], loc=[0, 3])
    >>> table = mt.power(truth, [20, 400], n_trials=200, n_resamples=999, rng=0)
    >>> (table.power > 0.9).tolist()
    [False, True]
    """
    levels = np.array([check.number("level", v, 0, 1) for v in check.several("level", level)])
    study = Study(truth, n, k, family, method, levels, n_trials, n_resamples, method_options)
    rows = []
    for label, size, shared, blocks in study.run(rng, n_jobs):
        # The simulated critical value is uncertain too: count rejections to either side of it.
        slack = Z * np.sqrt(levels * (1 - levels)) * (shared / np.sqrt(study.n_shared))[:, None]
        limits = levels + np.array([-1, 0, 1])[:, None, None] * slack
        counts = sum((block.T[:, None] <= limits[..., None]).sum(axis=-1) for block in blocks)
        lower, share, upper = np.asarray(counts) / n_trials
        low, high = _wilson(share, n_trials)
        low = np.maximum(share - np.hypot(share - low, share - lower), 0)
        high = np.minimum(share + np.hypot(high - share, upper - share), 1)
        for (i, j), value in np.ndenumerate(share):
            rows.append((label, size, study.labels[i], levels[j], value, low[i, j], high[i, j]))
    table = pd.DataFrame(rows, columns=["truth", "n", "method", "level", "power", "low", "high"])
    return table if isinstance(truth, Mapping) else table.drop(columns="truth")


def _wilson(share: Array, trials: int) -> tuple[Array, Array]:
    half = Z * np.sqrt(share * (1 - share) / trials + Z**2 / (4 * trials**2))
    centre, shrink = share + Z**2 / (2 * trials), 1 + Z**2 / trials
    return (centre - half) / shrink, (centre + half) / shrink


def simulate_pvalues(
    truth: Any,
    n: Any,
    *,
    k: int = 1,
    family: str | Family | None = None,
    method: Any = "auto",
    n_trials: int = 1000,
    n_resamples: int | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
    **method_options: Any,
) -> pd.DataFrame:
    """Every p-value of the study that `power` sums up.

    Parameters
    ----------
    truth, n, k, family, method, n_trials, n_resamples, rng, n_jobs, **method_options
        As for `power`.

    Returns
    -------
    DataFrame
        A column for each method, indexed by ``n`` and ``trial`` (after ``truth``, if that is a
        dict). ``attrs["infinite"]`` maps each (n, method) that has a shared null distribution to
        the share of its replicates that are infinite.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.simulate_pvalues(mt.Mixture("normal"), 30, n_trials=5, n_resamples=99, rng=0).shape
    (5, 1)
    """
    study = Study(truth, n, k, family, method, None, n_trials, n_resamples, method_options)

    def frames() -> Iterator[tuple[Any, pd.DataFrame]]:
        for label, size, _, blocks in study.run(rng, n_jobs):
            yield (label, size), pd.DataFrame(np.vstack(list(blocks)), columns=study.labels)

    table = pd.concat(dict(frames()), names=["truth", "n", "trial"])
    table.attrs["infinite"] = study.infinite
    return table if isinstance(truth, Mapping) else table.droplevel("truth")


def sample_size(
    truth: Any,
    target: float = 0.8,
    *,
    level: float = 0.05,
    n_max: int = 100_000,
    rng: Seed = None,
    **options: Any,
) -> int:
    """The n at which one test reaches the power `target`.

    The answer is read off a simulated curve. With the default 1,000 trials, its Monte Carlo
    standard error is about 3%.

    Parameters
    ----------
    truth : Mixture
        The source of the samples.
    target : float
        The power that is wanted.
    level : float
        The significance level.
    n_max : int
        The largest size to try. It is an error if that falls short.
    rng : int or numpy.random.Generator, optional
        The seed.
    **options
        As for `power`, with one method.

    Returns
    -------
    int

    Examples
    --------
    >>> import mixtest as mt
    >>> truth = mt.Mixture("normal", loc=[0, 4])
    >>> 20 < mt.sample_size(truth, 0.8, n_trials=100, n_resamples=199, rng=0) < 80
    True
    """
    target, level = check.number("target", target, 0, 1), check.number("level", level, 0, 1)
    n_max, generator = check.integer("n_max", n_max, 20, check.MAX_STUDY_N), check.generator(rng)
    if target <= level:
        raise ValueError(f"target must exceed level={level:g}, which any n gives; got {target:g}.")
    n_trials = check.integer("n_trials", options.pop("n_trials", 1000), 10, check.MAX_RESAMPLES)

    def at(n: float, trials: int) -> float:
        table = power(truth, round(n), level=level, n_trials=trials, rng=generator, **options)
        if len(table) > 1:
            raise ValueError("sample_size takes one truth and one method; call it for each.")
        return float(table.power.iloc[0])

    # Find the rough place with few trials, then measure the curve around it.
    smallest = 4 * (check.integer("k", options.get("k", 1), 1, check.MAX_COMPONENTS) + 1)
    n, rough = float(max(smallest, min(FIRST_SIZE, n_max))), max(n_trials // 10, 10)
    while n < n_max and at(n, rough) < target:
        n = min(2 * n, n_max)
    curve = {n: at(n, n_trials)}
    while min(curve.values()) >= target and min(curve) > smallest:
        n = max(min(curve) / SIZE_RATIO, smallest)
        curve[n] = at(n, n_trials)
    while max(curve.values()) < target:
        if max(curve) >= n_max:
            raise ValueError(
                f"The power is only {curve[n_max]:.2f} at n_max={n_max:,}, short of {target:g}. "
                "Raise n_max, if truth really has more than k components."
            )
        n = min(max(curve) * SIZE_RATIO, n_max)
        curve[n] = at(n, n_trials)
    sizes = sorted(curve)
    # The probit of the power is close to linear in √n.
    probits = special.ndtri(np.clip([curve[n] for n in sizes], 0.5 / n_trials, 1 - 0.5 / n_trials))
    root = np.interp(special.ndtri(target), np.maximum.accumulate(probits), np.sqrt(sizes))
    return int(np.ceil(root**2 - 1e-9))


def plot_power(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a table from `power` against n, with its intervals.

    Parameters
    ----------
    table : DataFrame
        As `power` returns it, or some of its rows.
    ax : matplotlib.axes.Axes, optional
        By default a new one.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import mixtest as mt
    >>> table = mt.power(mt.Mixture("normal", loc=[0, 3]), [20, 50], n_trials=20, n_resamples=99)
    >>> mt.plot_power(table).get_xlabel()
    'sample size n'
    """
    return drawing.power_table(ax, table)
