"""The EM-test, Lo–Mendell–Rubin, and every method with every family."""

import numpy as np
import pytest
from scipy import stats
from support import METHODS, REAL, assert_rate, two_groups

import mixtest as mt
from mixtest._testing.methods.emtuning import overlaps
from mixtest._testing.methods.lmr import weighted_chi_squared_sf

M = mt.Mixture
TWO = [
    M("normal", loc=[0, 6], scale=[1, 1.5]),
    M(mt.Normal(equal_scale=True), loc=[0, 6]),
    M(mt.Normal(scale=2), loc=[0, 12]),
    M("cauchy", loc=[0, 15], scale=[1, 1.5]),
    M(mt.Cauchy(scale=1), loc=[0, 15]),
    M(mt.Cauchy(equal_scale=True), loc=[0, 15]),
    M("exponential", scale=[1, 30]),
    M(mt.Gamma(2), scale=[1, 15]),
    M("poisson", loc=[3, 18]),
    M(mt.Binomial(20), loc=[0.2, 0.7]),
]
each_family = pytest.mark.parametrize("truth", TWO, ids=lambda truth: str(truth.family))


@each_family
def test_families_agree_with_scipy(truth):
    x, frozen = truth.sample(3000, rng=0), truth.family.to_scipy(truth.loc, truth.scale)
    density = frozen.pmf if truth.family.discrete else frozen.pdf
    points = np.r_[x[:20], -1, 0.5]
    assert truth.pdf(points) == pytest.approx(density(points[:, None]).mean(axis=1))
    assert truth.cdf(points) == pytest.approx(frozen.cdf(points[:, None]).mean(axis=1))
    for point in truth.ppf([0.1, 0.4, 0.8]):
        assert_rate(x <= point, truth.cdf(point))
    fit = mt.fit(x, 2, family=truth.family)
    assert fit.loglik == pytest.approx(fit.mixture.logpdf(x).sum())
    for name in ("weights", *truth.family.names):
        error = np.abs(getattr(fit.mixture, name) - getattr(truth, name))
        assert (error <= 4 * getattr(fit.standard_errors, name) + 1e-12).all()


@each_family
@pytest.mark.parametrize("method", METHODS)
def test_every_pair_finds_two_clear_groups(truth, method):
    x = truth.ppf((np.arange(300) + 0.5) / 300)  # An ideal sample, free of chance clusters.
    selection = mt.select_order(x, family=truth.family, method=method, n_resamples=99, rng=0)
    assert selection.k == 2
    assert "nan" not in repr(selection) + repr(selection.tests[1])


@pytest.mark.parametrize("name", ["discoveries", "horsekicks", "federalist", "saxony12"])
def test_counts_reach_the_best_known_likelihood(name):
    family = mt.Binomial(trials=12) if name == "saxony12" else "poisson"
    for k, best in REAL[name]["best_loglik"].items():
        fit = mt.fit(mt.datasets.load(name), int(k), family=family)
        assert fit.loglik == pytest.approx(best, abs=0.05)


@pytest.mark.parametrize("name", [name for name in REAL if "em_test_k1" in REAL[name]])
def test_em_statistic(name):
    for iterations, expected in enumerate(REAL[name]["em_test_k1"], start=1):
        test = mt.order_test(mt.datasets.load(name), method="em", iterations=iterations)
        assert test.statistic == pytest.approx(expected, abs=0.05)
        assert test.pvalue == pytest.approx(stats.chi2.sf(test.statistic, 2), abs=0)


def test_overlap_against_simulation():
    f = M("normal", [0.7, 0.3], [0, 2], [1, 2])
    wrong = [f.responsibilities(f.component(j).sample(50_000, rng=j))[:, j] < 0.5 for j in (0, 1)]
    theta = np.array([np.log(f.weights), f.loc, np.log(f.scale)])[..., None]
    assert_rate(np.concatenate(wrong), overlaps(theta)[0, 0])


@pytest.mark.parametrize(
    ("weights", "scale", "published"),
    [([1 / 3] * 3, 1, 0.258), ([0.4, 0.2, 0.4], [0.6, 1.2, 0.6], 0.988)],
)
def test_em_power_as_published(weights, scale, published):
    """Chen, Li and Fu (2012), 1,000 samples of 200."""
    truth = M("normal", weights, [-2.5, 0, 2.5], scale)
    p = mt.simulate_pvalues(truth, 200, k=2, method="em", n_trials=100, rng=0)
    assert_rate(p.em <= 0.05, published, reference_trials=1000)


def test_ties_do_not_collapse_the_em_test():
    statistics = [
        mt.order_test(
            (2 * two_groups(1000, s)).round(), 2, method="em", calibration="limit"
        ).statistic
        for s in range(20)
    ]
    # The mean of twenty draws from χ²(4) is 4 ± 0.63.
    assert np.mean(statistics) == pytest.approx(4, abs=2.2)


@pytest.mark.parametrize("t", [0, 0.3, 4, 40])
def test_imhof(t):
    assert weighted_chi_squared_sf(t, np.full(3, 2.0)) == pytest.approx(
        stats.chi2.sf(t / 2, 3), abs=1e-7
    )
    # The difference of two χ²(2) variables is Laplace with scale 2.
    laplace = weighted_chi_squared_sf(t, np.array([1.0, 1, -1, -1]))
    assert laplace == pytest.approx(np.exp(-t / 2) / 2, abs=1e-7)


def test_lmr_eigenvalues_against_numerical_derivatives():
    x = mt.datasets.load("faithful_waiting")
    test = mt.order_test(x, method="lmr", n_resamples=19)

    def pieces(logpdf, p):
        def slope(f, p):
            return np.array([(f(p + h) - f(p - h)) / 2e-4 for h in 1e-4 * np.eye(len(p))])

        return slope(logpdf, p), np.linalg.inv(-slope(lambda p: slope(logpdf, p).sum(axis=1), p))

    def two(p):
        return np.log(
            p[0] * stats.norm.pdf(x, *p[1:4:2]) + (1 - p[0]) * stats.norm.pdf(x, *p[2::2])
        )

    m = test.alt_fit.mixture
    s1, v1 = pieces(two, np.r_[m.weights[0], m.loc, m.scale])
    s0, v0 = pieces(lambda p: stats.norm.logpdf(x, *p), np.array([x.mean(), x.std()]))
    w = np.block([[s1 @ s1.T @ v1, s1 @ s0.T @ v0], [-s0 @ s1.T @ v1, -s0 @ s0.T @ v0]])
    expected = np.sort(np.linalg.eigvals(w).real)[::-1]
    assert test.details["eigenvalues"] == pytest.approx(expected, abs=0.005)
    assert test.details["adjusted_statistic"] == pytest.approx(
        122.574 / (1 + 1 / (3 * np.log(272))), abs=0.01
    )
    assert test.pvalue == 0.05 and "lmr_pvalue" in repr(test)


def test_criteria_stand_beside_the_tests():
    selection = mt.select_order(mt.datasets.load("faithful_waiting"), rng=0)
    assert selection.criteria[2]["bic"] == pytest.approx(2 * 1034.002 + 5 * np.log(272), abs=0.01)
    assert list(selection.criteria) == [1, 2, 3] and "2096.0" in repr(selection)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2.5, 3, 4, 5], {"family": "poisson"}, "whole numbers.*position 1 holds 2.5"),
        ([1, 2, 3, 4, 13], {"family": mt.Binomial(12)}, "from 0 to 12"),
        ([0, 1, 2, 1, 1], {"family": mt.Binomial(2)}, "cannot be told apart"),
        ([1, -2, 3, 4, 5], {"family": "exponential"}, "0 or more"),
        ([1, 0, 3, 4, 5], {"family": mt.Gamma(2)}, "positive"),
        ([1, 2, 3, 4, 5], {"family": "gamma"}, r"Gamma\(shape="),
        (
            [1, 2, 3, 4, 5],
            {"family": mt.Gamma(0.4), "method": "d"},
            "always infinite.*'divergence'",
        ),
    ],
)
def test_data_that_do_not_suit_the_family(x, options, message):
    with pytest.raises(ValueError, match=message):
        mt.order_test(x, **options)
