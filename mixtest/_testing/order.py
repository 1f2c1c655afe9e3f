"""The test of k components against k + 1."""

from typing import Any

from numpy.typing import ArrayLike

from .._base import checks as check
from .._base.checks import Seed
from .._data.data import require_whole_counts
from .._data.sample import Sample, as_sample
from .._data.table import as_table, has_columns
from .._families.elliptical import as_elliptical
from .._fitting.multivariate.search import Search
from .._fitting.prepare import prepare
from .methods import as_method
from .result import OrderTest
from .runner import run_test


def order_test(
    x: ArrayLike | Sample,
    k: int = 1,
    *,
    family: Any = "normal",
    method: str = "auto",
    n_resamples: int = 999,
    counts: ArrayLike | None = None,
    nan_policy: str = "raise",
    rng: Seed = None,
    **method_options: Any,
) -> OrderTest:
    """Test whether `k` components are enough, against `k` + 1.

    Parameters
    ----------
    x : array_like or Sample
        The observations, as for `fit`.
    k : int
        The number of components under the null hypothesis.
    family : str or Family
        As for `fit`.
    method : str
        ``"auto"``: ``"alr"``, the average likelihood ratio, for one component of a pivotal family
        and for several finely recorded normal or lognormal ones with free widths, else ``"mlrt"``,
        the modified likelihood ratio. ``"lrt"``: the likelihood ratio. ``"addition"``,
        ``"splitting"``: Gorshenin's score tests. ``"d"``: the D-test. ``"divergence"``:
        Nakanishi's tests. ``"em"``: the EM-test. ``"lmr"``: Lo–Mendell–Rubin.
        Only ``"mlrt"`` and ``"lrt"`` take several columns.
    n_resamples : int
        The number B of replicates. If b of them reach the observed statistic, the p-value is
        (b + 1)/(B + 1). If none of 999 or more does, the likelihood-ratio tests take a smaller one
        from a χ² tail fitted to them.
    counts : array_like, optional
        How often each value of `x` was seen.
    nan_policy : {"raise", "omit"}
        As for `fit`.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same p-value. The statistic does not depend on it.
    **method_options
        `alpha` or `beta`, for ``"divergence"``; by default ``alpha=0``.
        `penalty`, for ``"mlrt"``, ``"d"`` and ``"divergence"``: the strength C of the penalty
        C Σ log(k w) on the weights, by default log 10. With 0 the fits are the plain ones.
        `iterations`, for ``"em"``; by default 3.
        `calibration`, for ``"mlrt"`` and ``"em"``: ``"limit"``, ``"simulated"``, or by default
        ``"auto"``, which uses the published limiting distribution where that is accurate.

    Returns
    -------
    OrderTest

    References
    ----------
    Gorshenin (2012). Computer Research and Modeling 4(1), 45–53.

    Nakanishi (2011). Master's thesis summary, University of Tokyo.

    Chen, Li and Fu (2012). Journal of the American Statistical Association 107, 1096–1105.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.order_test(mt.datasets.load("acidity"), k=1, rng=0).pvalue < 0.001
    True
    """
    k = check.integer("k", k, 1, check.MAX_COMPONENTS)
    n_resamples = check.integer("n_resamples", n_resamples, 1, check.MAX_RESAMPLES)
    test, generator = as_method(method, method_options), check.generator(rng)
    if has_columns(x, family):
        table = Search(as_table(x, counts, nan_policy), as_elliptical(family))
        table.data.require_room(k + 1)
        return run_test(table, k, test, n_resamples, generator)
    sample = as_sample(x, counts, nan_policy)
    require_whole_counts(sample)
    search = prepare(sample, family)
    test.check(search.family, k, truncated=bool(sample.truncation))
    search.data.require_room(k + 1)
    return run_test(search, k, test, n_resamples, generator)
