"""The EM-test, Lo–Mendell–Rubin, and the information criteria."""

import numpy as np
import pytest
from scipy import stats
from support import REAL, assert_rate, two_groups

import mixtest as mt
from mixtest._testing.methods.emtuning import overlaps
from mixtest._testing.methods.lmr import weighted_chi_squared_sf

M = mt.Mixture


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
    selection = mt.select_order(mt.datasets.load("faithful_waiting"), family="normal", rng=0)
    assert selection.criteria[2]["bic"] == pytest.approx(2 * 1034.002 + 5 * np.log(272), abs=0.01)
    assert list(selection.criteria) == [1, 2, 3] and "2096.0" in repr(selection)
