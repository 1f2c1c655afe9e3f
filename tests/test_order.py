import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given, settings
from support import assert_rate, ideal, sample_file, seeds, two_groups

import mixtest as mt
from mixtest._base import progress


def test_old_faithful_has_two_components():
    selection = mt.select_order(mt.datasets.load("faithful_waiting"), family="normal", rng=0)
    assert (selection.k, selection.fit.k, selection.notes) == (2, 2, [])
    first = mt.order_test(mt.datasets.load("faithful_waiting"), method="lrt", rng=0)
    # Twice the difference of the best known log-likelihoods; the equal scales cost no penalty.
    assert first.statistic == pytest.approx(2 * (1095.289 - 1034.002), abs=0.01)
    assert first.pvalue < 1e-6 and (first.null_fit.k, first.alt_fit.k) == (1, 2)
    assert "< 1e-06" in repr(selection) and "<table" in selection._repr_html_()
    assert repr(pickle.loads(pickle.dumps(selection))) == repr(selection)


@settings(max_examples=10)
@given(seeds)
def test_p_value_follows_its_formula_and_its_seed(seed):
    x, k = two_groups(20 + seed % 300, seed, gap=seed % 4), 1 + seed % 2
    test = mt.order_test(x, k, n_resamples=49, rng=seed)
    null = test.null_distribution
    assert null.shape == (49,) and null.min() >= 0 and test.statistic >= 0
    assert test.pvalue == (1 + np.sum(null >= test.statistic)) / 50
    assert test.pvalue == mt.order_test(x, k, n_resamples=49, rng=seed).pvalue


@pytest.mark.parametrize("n", [80, 500])
def test_statistic_depends_on_neither_seed_nor_units(n):
    x = two_groups(n, gap=1)
    test = mt.order_test(x, rng=0)
    assert mt.order_test(x, rng=1).statistic == pytest.approx(test.statistic, abs=1e-3)
    moved = mt.order_test(1e-9 * (x + 1e4), rng=0)
    assert (moved.statistic, moved.pvalue) == pytest.approx((test.statistic, test.pvalue), abs=3e-3)


@pytest.mark.parametrize(
    ("k", "n", "step"), [(1, 30, 0), (1, 2000, 0), (1, 40, 1), (1, 2000, 1), (2, 300, 0)]
)
def test_p_values_are_uniform_under_the_null(k, n, step):
    pvalues = []
    for seed in range(200):
        x = two_groups(n, seed, gap=5 * (k - 1)) + seed / 7
        x = x.round() if step else x
        pvalues.append(mt.order_test(x, k, n_resamples=19, rng=1000 + seed).pvalue)
    for level in (0.1, 0.5):
        assert_rate(np.array(pvalues) <= level, level)


def test_the_search_keeps_up_with_a_huge_sample():
    """The modified LRT's replicates hardly depend on n. A poor search would shrink them."""
    edges = np.arange(-6, 12, 0.004)
    chances = np.diff(mt.Mixture("normal", loc=[0, 6]).cdf(edges))
    options = {"method": "mlrt", "n_resamples": 199}
    modest, huge = (
        mt.order_test(edges[1:], 2, counts=np.round(n * chances), rng=n, **options)
        for n in (10**4, 10**7)
    )
    assert_rate(huge.null_distribution > np.median(modest.null_distribution), 0.5, 199)


def test_stopping_early_keeps_the_decision():
    shortened = 0
    for seed in range(20):
        x = two_groups(300, seed, gap=1.9)
        early = mt.select_order(x, family="normal", k_max=2, rng=seed).tests[0]
        full = mt.order_test(x, rng=seed)
        assert (early.pvalue <= 0.05) == (full.pvalue <= 0.05)
        shortened += len(early.null_distribution) < 999
    assert 0 < shortened < 20


def test_says_when_it_stops_at_k_max():
    selection = mt.select_order(mt.datasets.load("galaxies"), family="normal", k_max=2, rng=0)
    assert selection.k == 2 and "k_max=2" in selection.notes[0]
    assert repr(selection).startswith("At least 2")


SYMMETRIC = mt.Mixture(mt.Normal(equal_scale=True), [0.15, 0.7, 0.15], [-3, 0, 3])


def test_the_default_finds_the_optimum_with_equal_scales():
    for x in SYMMETRIC.sample((5, 500), rng=0):
        assert mt.order_test(x, 2, family=SYMMETRIC.family, n_resamples=39, rng=0).pvalue <= 0.05


def test_the_search_sees_past_a_component_that_helps_little():
    samples = [sample_file("three_symmetric"), *SYMMETRIC.sample((19, 500), rng=0)]
    found = [mt.select_order(x, family=SYMMETRIC.family, n_resamples=99, rng=0).k for x in samples]
    assert found[0] == 3 and found.count(3) >= 17


def test_starts_at_k_min():
    assert mt.select_order(two_groups(200), family="normal", k_min=2, rng=0).tests[0].k == 2


def test_plots_show_the_observed_statistic():
    selection = mt.select_order(two_groups(200), family="normal", rng=0)
    for result in (selection, selection.tests[-1]):
        figure = result.plot().figure
        drawn = [line.get_xdata()[0] for ax in figure.axes for line in ax.lines]
        assert selection.tests[-1].statistic in drawn
        assert all(ax.get_xlabel() and ax.get_ylabel() for ax in figure.axes)
    plt.close("all")


def test_long_work_shows_a_progress_bar(monkeypatch):
    labels = []
    monkeypatch.delenv("TQDM_DISABLE")
    monkeypatch.setattr(
        progress, "tqdm", lambda items, label, *_, **__: labels.append(label) or items
    )
    mt.order_test(two_groups(50), n_resamples=99)
    assert not labels
    monkeypatch.setattr(progress, "PATIENCE", -1)
    assert len(mt.order_test(two_groups(50), n_resamples=2500).null_distribution) == 2500
    assert labels == ["Simulating"]


def test_a_pvalue_beyond_the_replicates_errs_a_little_on_the_large_side():
    """Against 99,999 replicates, of which a dozen or so reach the statistic."""
    x = ideal(mt.Mixture("normal", [0.7, 0.3], [0, 2.75]), 200)
    long = mt.order_test(x, n_resamples=99_999, rng=0)
    assert 5 <= np.count_nonzero(long.null_distribution >= long.statistic) <= 50
    short = [mt.order_test(x, rng=seed).pvalue for seed in range(1, 10)]
    assert long.pvalue < np.median(short) < min(8 * long.pvalue, 1e-3)


def test_the_floor_stays_where_no_tail_has_been_checked():
    x = mt.datasets.load("acidity")
    assert mt.order_test(x, n_resamples=199, rng=0).pvalue == 0.005
    assert "p ≤ 0.001" in repr(mt.order_test(x, method="splitting", rng=0))
