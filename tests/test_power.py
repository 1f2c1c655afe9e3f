import os
import signal
import tracemalloc

import joblib
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from scipy import stats
from support import assert_rate

import mixtest as mt

M = mt.Mixture
TRUTH = M("normal", loc=[0, 2.5])
F, G = M("normal"), M("normal", loc=0.5)
KNOWN = {"method": "addition", "f": F, "g": G, "calibration": "normal"}
MIXED = M("normal", [0.8, 0.2], [0, 0.5])


def study(truth=TRUTH, **options):
    methods = ["lrt", "em", "bic"]
    return mt.power(
        truth,
        [40, 150],
        method=methods,
        level=[0.05, 0.1],
        n_trials=30,
        n_resamples=99,
        rng=0,
        **options,
    )


def test_table():
    table = study()
    assert list(table) == ["n", "method", "level", "power", "low", "high"] and len(table) == 12
    row = table[table.method == "bic"].iloc[-1]
    wilson = stats.binomtest(round(30 * row.power), 30).proportion_ci(method="wilson")
    assert (row.low, row.high) == pytest.approx(wilson)
    assert len(mt.plot_power(table).containers) == 6
    plt.close("all")


def test_the_interval_includes_the_error_of_a_shared_null_distribution():
    """The real level at a critical value from 999 replicates varies as a share of 999 does."""
    options = KNOWN | {"calibration": "simulated", "n_resamples": 999, "n_trials": 20_000}
    (row,) = mt.power(F, 20, level=0.5, rng=0, **options).itertuples()
    half_width = 1.96 * (0.25 / 999 + 0.25 / 20_000) ** 0.5
    # Each side is a gap between order statistics 31 apart, and so varies by 18%.
    assert row.high - row.low == pytest.approx(2 * half_width, rel=0.4)


def predicted(n):
    """The normal approximation to the power of T1, with T1's exact mean and variance."""
    information, third = (
        0.2840254,
        0.2649237,
    )  # E(g/f − 1)² = e^¼ − 1, E(g/f − 1)³ = e^¾ − 3 e^¼ + 2
    variance = information + 0.2 * third - (0.2 * information) ** 2
    return stats.norm.sf(
        (1.6448536 * information**0.5 - 0.2 * information * n**0.5) / variance**0.5
    )


def test_power_and_sample_size_agree_with_theory():
    p = mt.simulate_pvalues(MIXED, 600, n_trials=4000, rng=0, **KNOWN)
    assert_rate(p.addition <= 0.05, predicted(600))
    n = mt.sample_size(MIXED, 0.8, n_trials=4000, rng=0, **KNOWN)
    assert predicted(n) == pytest.approx(0.8, abs=0.022)  # 3.5 Monte Carlo standard errors
    with pytest.raises(ValueError, match="n_max=100"):
        mt.sample_size(MIXED, n_max=100, **KNOWN)


def test_a_shared_null_distribution_gives_the_power_of_order_test():
    table = mt.power(TRUTH, 150, n_trials=4000, rng=0)
    samples = TRUTH.sample((150, 150), rng=1)
    hits = [mt.order_test(x, n_resamples=199, rng=i).pvalue <= 0.05 for i, x in enumerate(samples)]
    assert_rate(hits, table.power[0], reference_trials=2000)


def test_workers_do_not_change_the_table():
    pd.testing.assert_frame_equal(study(n_jobs=1), study(n_jobs=2))


def test_the_multiprocessing_backend_gives_the_same_table():
    with joblib.parallel_config(backend="multiprocessing", n_jobs=2):
        shared_out = study()
    pd.testing.assert_frame_equal(shared_out, study())


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="needs SciPy 1.16")
def test_scipys_new_discrete_distributions_are_counts():
    """Taken for exact values, their ties would be rejected every time."""
    new = mt.power(
        stats.Binomial(n=30, p=0.5), 200, family="normal", n_trials=40, n_resamples=19, rng=0
    )
    assert new.low[0] < 0.05


def test_dask_gives_the_same_table_though_a_worker_dies(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    marker, parent = tmp_path / "died", os.getpid()

    class Fatal(mt.Mixture):
        def sample(self, size, rng=None):
            if os.getpid() != parent and size[1] == 150 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().sample(size, rng)

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        whole = study()
        wounded = study(Fatal("normal", loc=[0, 2.5]))
    assert marker.exists()
    pd.testing.assert_frame_equal(whole, study())
    pd.testing.assert_frame_equal(wounded, whole)


def test_memory_does_not_grow_with_the_trials():
    def peak(n_trials):
        tracemalloc.start()
        mt.power(MIXED, 5, n_trials=n_trials, rng=0, **KNOWN)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    # Keeping one number for each trial would add 1.6 MB.
    assert peak(200_000) < peak(2000) + 300_000


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n": 3}, ValueError, "n must be from 6"),
        ({"n": []}, ValueError, "empty"),
        ({"level": 0}, ValueError, "level"),
        ({"n_trials": 10**9}, ValueError, "n_trials"),
        ({"n_jobs": 0}, ValueError, "n_jobs"),
        ({"method": "wald"}, ValueError, "method must be one of"),
        ({"iterations": 2}, TypeError, "None of the methods has the option 'iterations'"),
        ({"truth": [1, 2]}, TypeError, "truth must be a Mixture"),
        ({"truth": stats.t(3)}, ValueError, "family="),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        mt.power(**{"truth": TRUTH, "n": 50} | options)
