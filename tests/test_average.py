"""The average likelihood ratio, and the default that starts with it."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import special, stats
from support import assert_rate, seeds, two_groups

import mixtest as mt
from mixtest._testing.methods import average

FAMILIES = [
    mt.Normal(),
    mt.Normal(equal_scale=True),
    mt.Normal(scale=1),
    mt.Cauchy(),
    mt.Cauchy(scale=1),
    mt.Exponential(),
    mt.Gamma(shape=0.3),
]


@pytest.mark.parametrize("gap", [0, 2.5, 3.5])
def test_statistic_is_the_stated_average(monkeypatch, gap):
    """Against an integral over the stated mixtures, on 65,536 points and from SciPy's densities."""
    monkeypatch.setattr(average, "KEPT", 10**6)
    monkeypatch.setattr(average, "TIGHT", 1e-300)
    x = two_groups(60, gap=gap)
    u = stats.qmc.Sobol(3, scramble=False).random(2**16).T[..., None]
    w, m, s = 0.5 * (2 / 60) ** u[0], 10 * u[1] - 5, 0.15 * 20 ** u[2]
    sd = np.sqrt(1 - w + w * s**2 + w * (1 - w) * m**2)
    y = w * m + sd * stats.zscore(x)
    density = sd * ((1 - w) * stats.norm.pdf(y) + w * stats.norm.pdf(y, m, s))
    ratios = np.exp((np.log(density) - stats.norm.logpdf(stats.zscore(x))).sum(axis=1))
    expected = 2 * np.log1p(np.average(ratios, weights=w.ravel() ** 1.25))
    found = mt.order_test(x, method="alr", n_resamples=1).statistic
    assert found == pytest.approx(expected, rel=0.1, abs=0.05)


@pytest.mark.parametrize("family", FAMILIES, ids=str)
@pytest.mark.parametrize("n", [25, 400])
def test_level_with_each_samples_own_bootstrap(family, n):
    rng = np.random.default_rng(n)
    samples = mt.Mixture(family).sample((100, n), rng)
    p = np.array([mt.order_test(x, family=family, n_resamples=19, rng=rng).pvalue for x in samples])
    for level in (0.1, 0.5):
        assert_rate(p <= level, level)


@settings(max_examples=20)
@given(seeds)
def test_distant_groups_are_never_missed(seed):
    rng, family = np.random.default_rng(seed), FAMILIES[seed % len(FAMILIES)]
    n, w, far = int(10 ** rng.uniform(2, 5)), rng.uniform(0.2, 0.8), 10 ** rng.uniform(2, 6)
    truth = mt.Mixture(family, [w, 1 - w], **{family.names[0]: [1, far]})
    x = truth.ppf((np.arange(n) + 0.5) / n)
    assert mt.order_test(x, family=family, n_resamples=99, rng=rng).pvalue == 0.01


def test_one_far_observation_among_many():
    x = np.r_[special.ndtri((np.arange(200_000) + 0.5) / 200_000), 9]
    assert mt.order_test(x, n_resamples=99, rng=0).pvalue == 0.01


@pytest.mark.parametrize(("n", "heaped"), [(30, 8), (92, 8), (200, 25), (5000, 150)])
def test_a_point_mass_inside_the_data_is_found_and_named(n, heaped):
    x = np.r_[special.ndtri((np.arange(n) + 0.5) / n), np.full(heaped, 0.123)]
    selection = mt.select_order(x, family="normal", n_resamples=199, rng=0)
    assert (selection.k, selection.point_masses) == (1, {0.123: heaped})
    assert "point mass" in selection.notes[0]


def test_cauchy_outliers_do_not_blind_the_default():
    """A mixture that the best tests of Nakanishi's design find 60% of the time (SE 1.3%)."""
    truth = mt.Mixture(mt.Cauchy(scale=1), loc=[-1, 1])
    assert mt.power(truth, 50, rng=0).high[0] > 0.6


def test_the_default_names_the_tests_that_ran():
    x = two_groups(200)
    selection = mt.select_order(x, family="normal", rng=0)
    assert [test.method for test in selection.tests] == ["alr", "mlrt"]
    assert "Average likelihood-ratio test, then modified likelihood-ratio tests" in repr(selection)
    second, named = mt.order_test(x, 2, rng=0), mt.order_test(x, 2, method="mlrt", rng=0)
    assert (second.statistic, second.pvalue) == (named.statistic, named.pvalue)
    # One test has one alternative, under whichever name it was asked for.
    assert second.alt_fit.loglik == named.alt_fit.loglik
    assert mt.order_test(np.arange(50) % 7, family="poisson").method == "mlrt"


def test_says_at_once_what_it_cannot_test():
    x = two_groups(200, gap=0)
    assert mt.select_order(x, method="alr", k_max=2, rng=0).tests[0].method == "alr"
    with pytest.raises(ValueError, match=r"k_max=2.*'auto'"):
        mt.select_order(x, method="alr", k_max=3)
    with pytest.raises(ValueError, match="not poisson ones"):
        mt.order_test(np.arange(50) % 7, family="poisson", method="alr")


def test_a_limiting_distribution_for_one_component_is_not_used_for_more():
    with pytest.raises(ValueError, match="at k = 1 only"):
        mt.select_order(two_groups(200), method="mlrt", calibration="limit")
