"""The test for the number of modes."""

from itertools import combinations, pairwise, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import mixtest as mt
from mixtest._testing.isotonic import fit_histogram
from mixtest._testing.valleys import Scan

WAITING = mt.datasets.load("faithful_waiting")


def quick(x, modes=1, **options):
    return mt.mode_test(x, modes, **{"n_resamples": 99, "rng": 0} | options)


def histograms(least, most):
    """Edges and counts."""
    bins = st.lists(
        st.tuples(st.integers(1, 5), st.integers(0, 30)), min_size=least, max_size=most
    ).filter(lambda bins: any(count for _, count in bins))
    return bins.map(np.array).map(lambda a: (np.r_[0.0, np.cumsum(a[:, 0])], a[:, 1]))


def count_modes(heights):
    steps = np.diff(np.r_[-1, heights, -1]).round(9)
    return np.count_nonzero(np.diff(np.sign(steps[steps != 0])) < 0)


@given(histograms(3, 8), st.integers(1, 3))
def test_the_null_fit_is_the_best_of_all_ways_to_pool_bins(histogram, modes):
    edges, counts = histogram
    widths, best = np.diff(edges), -np.inf
    for cuts in product([0, 1], repeat=len(counts) - 1):
        block = np.r_[0, np.cumsum(cuts)]
        heights = (np.bincount(block, counts) / np.bincount(block, widths))[block]
        if count_modes(heights) <= modes:
            best = max(best, special.xlogy(counts, heights).sum())
    fitted = fit_histogram(edges, counts, modes)
    assert fitted.sum() == pytest.approx(counts.sum())
    assert count_modes(fitted / widths) <= modes
    assert special.xlogy(counts, fitted / widths).sum() == pytest.approx(best)


@given(histograms(5, 6), st.integers(1, 2))
def test_the_statistic_is_that_of_the_best_of_all_chains(histogram, valleys):
    edges, counts = histogram
    shares = np.full(len(counts), 1 / len(counts))

    def fall(left, right):
        """A score from the binomial likelihood ratio of the two counts."""
        held, widths = np.array(
            [(counts[a:b].sum(), edges[b] - edges[a]) for a, b in (left, right)]
        ).T
        n, even = held.sum(), widths[0] / widths.sum()
        free, level = stats.binom.logpmf(held[0], n, [held[0] / max(n, 1), even])
        z = np.sign(held[0] - n * even) * np.sqrt(2 * abs(free - level))
        sizes = np.maximum([shares[a:b].sum() for a, b in (left, right)], widths / edges[-1])
        scales = np.sqrt(2 * np.log(np.e * np.array([sum(1 / sizes), 4])))
        return z - 1.5 * (scales[0] - scales[1])

    intervals = [(a, b) for a, b in combinations(range(len(edges)), 2) if b - a <= 4]
    falls = {(a, b): fall(a, b) for a, b in product(intervals, repeat=2)}
    chains = [[interval] for interval in intervals]
    for _ in range(2 * valleys):
        chains = [
            [*chain, last] for chain in chains for last in intervals if chain[-1][1] <= last[0]
        ]
    best = max(
        min(falls[pair[::-1] if i % 2 else pair] for i, pair in enumerate(pairwise(chain)))
        for chain in chains
    )
    found = Scan(edges, shares, valleys).statistics(counts[:, None])
    assert found == pytest.approx(best, abs=1e-5)


@given(
    st.integers(0, 1000),
    st.sampled_from([0, 0.05, 0.5]),
    st.sampled_from([1e-100, 0.3, 2.54, 1e100]),
    st.floats(-100, 100),
    st.integers(1, 2),
)
def test_the_statistic_ignores_the_seed_the_units_and_the_order(seed, step, unit, shift, modes):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=200) + 4 * (rng.random(200) < 0.2)
    x = np.round(x / step) * step if step else x
    moved = quick(unit * (rng.permutation(x) + shift), modes, n_resamples=1, rng=1)
    assert moved.statistic == pytest.approx(quick(x, modes, n_resamples=1).statistic, abs=1e-5)


@pytest.mark.parametrize("modes", [1, 2])
def test_flat_blocks_are_seldom_rejected(modes):
    rng = np.random.default_rng(0)
    data = rng.random((400, 100)) + 2 * rng.integers(modes, size=(400, 100))
    rejected = sum(quick(x, modes, n_resamples=19, rng=rng).pvalue <= 0.05 for x in data)
    assert rejected <= stats.binom.ppf(0.999, 400, 0.05)


@pytest.mark.parametrize("groups", [2, 3, 4, 8])
def test_separate_groups_are_counted_and_their_valleys_found(groups):
    x = (stats.norm.ppf(np.arange(0.5, 300) / 300) + 6.1 * np.arange(groups)[:, None]).ravel()
    test = quick(x, groups - 1)
    assert test.pvalue == 0.01
    assert test.valleys.mean(axis=1) == pytest.approx(6.1 * np.arange(0.5, groups - 1), abs=1.5)
    assert quick(x, groups).pvalue > 0.5


def test_a_light_group_is_found_and_an_outlier_is_not():
    x = np.random.default_rng(0).normal(size=5000)
    assert quick(np.r_[x, 7 + x[:40] / 2]).pvalue <= 0.05
    assert quick(np.r_[x, 1e9]).pvalue > 0.05


@pytest.mark.parametrize(
    "record",
    [
        np.round,
        lambda x: 10 * np.round(x / 10),
        lambda x: np.round(np.round(x / 2.54) * 2.54),
        lambda x: np.where(np.arange(len(x)) % 3, np.round(x), 5 * np.round(x / 5)),
    ],
    ids=["ones", "tens", "converted", "heaped"],
)
def test_rounding_and_combs_are_not_modes(record):
    x = np.random.default_rng(0).normal(170, 10, 20_000)
    assert quick(record(x)).pvalue > 0.05
    assert quick(record(x + 40 * (np.arange(len(x)) < 5000))).pvalue <= 0.05


def test_values_counts_and_classes_agree():
    values, counts = np.unique(WAITING, return_counts=True)
    every = np.arange(values[0], values[-1] + 1)
    table = (every[:, None] == WAITING).sum(axis=1)
    expected = quick(WAITING)
    for same in (
        quick(values, counts=counts),
        quick(mt.Sample(WAITING, resolution=1)),
        quick(mt.Sample.from_intervals(every - 0.5, every + 0.5, counts=table)),
        quick(pd.cut(WAITING, np.arange(40.5, 100))),
        quick(np.r_[WAITING, np.nan], nan_policy="omit"),
    ):
        assert (same.statistic, same.pvalue) == (expected.statistic, expected.pvalue)


def test_classes_are_judged_by_their_heights_and_open_ones_left_out():
    edges = np.array([0, 1, 5, 6, 10, 11, np.inf])
    table = mt.Sample.from_intervals(edges[:-1], edges[1:], counts=[100, 400, 100, 400, 100, 900])
    assert quick(table).pvalue > 0.05
    assert "900 values are left out" in repr(quick(table))


def test_a_pile_at_a_limit_is_a_mode_only_if_it_is_not_censoring():
    x = np.minimum(np.random.default_rng(0).normal(size=2000), 1.2).round(1)
    assert quick(x).pvalue > 0.05
    assert "censored=False" in repr(quick(x))
    assert quick(mt.Sample(x, censored=False)).pvalue <= 0.05


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (mt.Sample(WAITING, censored=WAITING > 90), {}, "censored"),
        (mt.Sample.from_intervals([0, 1, 2, 3], [2, 3, 4, 5]), {}, "overlap"),
        (mt.Sample(WAITING, truncation=(0, 100)), {}, "truncation"),
        (mt.Sample(WAITING, errors=1), {}, "errors"),
        ([1, 2, 3], {"counts": [1.5, 9, 9]}, "whole numbers"),
        ([1, 2, np.nan], {}, "nan_policy"),
        ([1, 2, 4], {}, "too few"),
        ([3] * 50, {}, "too few"),
        ([0, 1] * 50, {}, "too few"),
        (mt.Sample.from_intervals([-np.inf, 0], [0, np.inf]), {}, "too few"),
        (WAITING, {"modes": 0}, "modes"),
        (WAITING, {"n_resamples": 0}, "n_resamples"),
    ],
)
def test_unusable_input_is_refused(x, options, words):
    with pytest.raises(ValueError, match=words):
        mt.mode_test(x, **options)


def test_the_result_explains_and_draws_itself():
    test = quick(WAITING, n_resamples=199)
    assert len(test.null_distribution) == 199
    assert test.pvalue == (1 + np.sum(test.null_distribution >= test.statistic)) / 200
    for words in ("rejects one mode", "272 observations", "dips from", "steps of 1"):
        assert words in repr(test)
    for shown in (test, quick(WAITING, 3)):
        ax = shown.plot()
        heights, edges, _ = ax.patches[0].get_data()
        assert heights @ np.diff(edges) == pytest.approx(1)
        plt.close(ax.figure)
