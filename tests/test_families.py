"""Every family against SciPy's own distributions, and with every method."""

import math
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import integrate, stats
from support import (
    METHODS,
    SCIPY,
    TRIALS,
    assert_rate,
    ideal,
    in_scipy,
    maximum,
    scipy_cdf,
    scipy_pdf,
)

import mixtest as mt

M = mt.Mixture
WITHOUT_SHAPE = [
    M("normal", loc=[0, 6], scale=[1, 1.5]),
    M(mt.Normal(equal_scale=True), loc=[0, 6]),
    M(mt.Normal(scale=2), loc=[0, 12]),
    M("cauchy", loc=[0, 15], scale=[1, 1.5]),
    M(mt.Cauchy(scale=1), loc=[0, 15]),
    M(mt.Cauchy(equal_scale=True), loc=[0, 15]),
    M("exponential", scale=[1, 30]),
    M(mt.Gamma(2), scale=[1, 15]),
    M("poisson", loc=[3, 18]),
    M(mt.Binomial(TRIALS), loc=[0.2, 0.7]),
]
WITH_SHAPE = [
    M("t", loc=[0, 12], scale=[1, 1.5], df=[4, 6]),
    M("skew-normal", loc=[0, 8], scale=[1, 1.5], skewness=[0.6, -0.4]),
    M("lognormal", scale=[1, 9], shape=[0.4, 0.25]),
    M("gamma", scale=[0.5, 1], shape=[4, 20]),
    M("weibull", scale=[1, 6], shape=[2, 6]),
    M("beta", loc=[0.15, 0.75], shape=[20, 25]),
    M("sinh-arcsinh", loc=[0, 12], scale=[1, 1.5], asymmetry=[0.5, -0.3], tailweight=[1.1, 0.7]),
    M("negative-binomial", loc=[4, 60], shape=[5, 15]),
    M(mt.BetaBinomial(TRIALS), loc=[0.15, 0.75], shape=[20, 25]),
]
SHARED_SHAPE = [
    M(mt.StudentT(equal_df=True), loc=[0, 12], df=4),
    M(mt.Weibull(equal_shape=True), scale=[1, 6], shape=3),
]


def all_estimated(family):
    return all(parameter.fixed is None for parameter in family.parameters)


def each(truths):
    return pytest.mark.parametrize("truth", truths, ids=lambda truth: str(truth.family))


@each(WITHOUT_SHAPE + WITH_SHAPE)
def test_a_mixture_agrees_with_scipy(truth):
    x = truth.sample(3000, rng=0)
    points = np.r_[x[:20], -1, 0.5]
    assert truth.pdf(points) == pytest.approx(scipy_pdf(truth, points))
    assert truth.cdf(points) == pytest.approx(scipy_cdf(truth, points))
    assert truth.sf(points) == pytest.approx(1 - scipy_cdf(truth, points))
    for point in truth.ppf([0.1, 0.4, 0.8]):
        assert_rate(x <= point, truth.cdf(point))
    theirs = in_scipy(truth)
    assert truth.component(1).ppf([0.01, 0.7]) == pytest.approx(theirs[1].ppf([0.01, 0.7]))
    assert truth.component(1).isf([0.01, 0.7]) == pytest.approx(theirs[1].isf([0.01, 0.7]))
    assert truth.means == pytest.approx([one.mean() for one in theirs], nan_ok=True)
    assert truth.sds == pytest.approx([one.std() for one in theirs], nan_ok=True)


def rising(a, x):
    return math.prod(a + i for i in range(x))


#: The textbook's probability of x. The library's own distribution functions for counts are SciPy's.
MASSES = {
    "poisson": lambda x, loc: math.exp(-loc) * loc**x / math.factorial(x),
    "binomial": lambda x, loc: math.comb(TRIALS, x) * loc**x * (1 - loc) ** (TRIALS - x),
    "negative-binomial": lambda x, loc, shape: (
        rising(shape, x) / math.factorial(x) * loc**x * shape**shape / (loc + shape) ** (x + shape)
    ),
    "beta-binomial": lambda x, loc, shape: (
        math.comb(TRIALS, x)
        * rising(loc * shape, x)
        * rising((1 - loc) * shape, TRIALS - x)
        / rising(shape, TRIALS)
    ),
}


@each([truth for truth in WITHOUT_SHAPE + WITH_SHAPE if truth.family.name in MASSES])
def test_counts_have_the_sums_of_their_written_out_probabilities(truth):
    family, x = truth.family, np.arange(TRIALS + 1)
    components = zip(*(getattr(truth, name).tolist() for name in family.names), strict=True)
    masses = [[MASSES[family.name](i, *values) for i in x.tolist()] for values in components]
    below = np.cumsum(truth.weights @ masses)
    for points in (x, x + 0.5):
        assert truth.cdf(points) == pytest.approx(below, rel=1e-9)
        assert truth.sf(points) == pytest.approx(1 - below, rel=1e-9)
    q = np.array([0.01, 0.2, 0.45])
    for mixture, sums in (truth, below), (truth.component(0), np.cumsum(masses[0])):
        expected = np.searchsorted(sums, q).tolist()
        assert mixture.ppf(q).tolist() == mixture.isf(1 - q).tolist() == expected


def test_skew_normal_quantiles_cut_off_their_share_of_the_density():
    """The library's quantiles are SciPy's here too."""
    one = M("skew-normal", loc=8, scale=1.5, skewness=-0.4)
    shares = [integrate.quad(one.pdf, -np.inf, end)[0] for end in one.ppf([0.01, 0.7])]
    assert shares == pytest.approx([0.01, 0.7])


@each(WITHOUT_SHAPE + WITH_SHAPE + SHARED_SHAPE)
def test_a_fit_recovers_the_truth_within_its_errors(truth):
    x = truth.sample(3000, rng=0)
    fit = mt.fit(x, 2, family=truth.family)
    assert fit.converged
    assert fit.loglik == pytest.approx(np.log(scipy_pdf(fit.mixture, x)).sum())
    assert fit.loglik > np.log(scipy_pdf(truth, x)).sum()
    for name in ("weights", *truth.family.names):
        error = np.abs(getattr(fit.mixture, name) - getattr(truth, name))
        assert (error <= 4 * getattr(fit.standard_errors, name) + 1e-12).all()
    assert fit.membership == pytest.approx(fit.mixture.responsibilities(x))
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


@each([truth for truth in WITHOUT_SHAPE + WITH_SHAPE if all_estimated(truth.family)])
def test_errors_are_those_of_scipys_curvature(truth):
    x, names = ideal(truth.component(0), 400), truth.family.names
    fit = mt.fit(x, 1, family=truth.family)
    top = np.array([getattr(fit.mixture, name)[0] for name in names])
    errors = np.array([getattr(fit.standard_errors, name)[0] for name in names])

    def loglik(values):
        one = SCIPY[truth.family.name](**dict(zip(names, values, strict=True)))
        return (one.logpmf(x) if hasattr(one, "logpmf") else one.logpdf(x)).sum()

    def slope(f, at):
        return np.array([(f(at + h) - f(at - h)) / (2 * h.max()) for h in np.diag(errors / 100)])

    covariance = np.linalg.inv(-slope(lambda at: slope(loglik, at), top))
    assert errors == pytest.approx(np.diag(covariance) ** 0.5, rel=0.01)
    # A Newton step from the fit goes nowhere.
    assert (np.abs(covariance @ slope(loglik, top)) < 0.01 * errors).all()


@each(WITHOUT_SHAPE)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_selects_two_clear_groups(truth, method):
    x = ideal(truth, 300)
    selection = mt.select_order(x, family=truth.family, method=method, n_resamples=39, rng=0)
    assert selection.k == 2
    assert "nan" not in repr(selection) + repr(selection.tests[1])


@each(WITH_SHAPE)
@pytest.mark.parametrize("method", METHODS)
def test_every_method_tells_two_shaped_groups_from_one(truth, method, request):
    if truth.family.name == "sinh-arcsinh" and method in ("addition", "splitting"):
        request.applymarker(pytest.mark.xfail(reason="the null fit is on its bounds", strict=True))
    options = {"family": truth.family, "method": method, "n_resamples": 19, "rng": 0}
    two, one = (mt.order_test(ideal(m, 120), **options) for m in (truth, truth.component(0)))
    assert two.pvalue <= 0.05 < one.pvalue
    assert "nan" not in repr(two) + repr(one)


@each(WITH_SHAPE)
def test_selection_and_its_plots(truth):
    selection = mt.select_order(ideal(truth, 150), family=truth.family, n_resamples=19, rng=0)
    assert selection.k == 2
    bars = selection.plot().patches[0].get_data()
    assert bars.values @ np.diff(bars.edges) == pytest.approx(1)
    x, density = truth.plot().lines[0].get_data()
    assert density == pytest.approx(scipy_pdf(truth, x))
    expected, observed = selection.fit.plot_qq().lines[1].get_data()
    assert np.corrcoef(expected, observed)[0, 1] > 0.99
    plt.close("all")


@each(WITH_SHAPE)
def test_power(truth):
    assert mt.power(truth, 100, n_trials=3, n_resamples=19, rng=0).power[0] == 1


@pytest.mark.parametrize("family", ["t", "skew-normal", "lognormal", "gamma", "weibull", "beta"])
def test_a_close_pair_is_no_spike(family):
    """Unprotected, a component would close in on the pair, to a width of about 1e-9."""
    x = np.r_[ideal(stats.beta(8, 8), 60), 0.3, 0.3 + 1e-9]
    mixture = mt.fit(mt.Sample(x, resolution=0), 2, family=family).mixture
    widths = [np.ptp(mixture.component(j).ppf([0.25, 0.75])) for j in range(2)]
    assert min(widths) > 1e-3


def test_a_shared_shape_against_a_general_optimiser():
    x = M("gamma", scale=[1, 6], shape=5).sample(300, rng=0)
    fit = mt.fit(x, 2, family=mt.Gamma(equal_shape=True))

    def loglik(weight, one, two, shape):
        return np.log(
            stats.gamma.pdf(x[:, None], shape, 0, [one, two]) @ [weight, 1 - weight]
        ).sum()

    assert fit.loglik == pytest.approx(maximum(loglik, [0.5, 1, 6, 5])[1], abs=0.01)
    assert fit.aic == pytest.approx(2 * 4 - 2 * fit.loglik)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2.5, 3, 4, 5], {"family": "poisson"}, "whole numbers.*position 1 holds 2.5"),
        ([1, 2.5, 3, 4, 5], {"family": "negative-binomial"}, "whole numbers"),
        ([1, 2, 3, 4, 13], {"family": mt.Binomial(12)}, "from 0 to 12"),
        ([1, 2, 3, 4, 13], {"family": "beta-binomial"}, "trials"),
        ([0, 1, 2, 1, 1], {"family": mt.Binomial(2)}, "cannot be told apart"),
        ([1, -2, 3, 4, 5], {"family": "exponential"}, "0 or more"),
        ([1.234, 0, 3.456, 4.567, 5.1], {"family": mt.Gamma(2)}, "positive"),
        ([1, -2, 3, 4, 5], {"family": "lognormal"}, "positive"),
        ([0.1, 0.2, 0.3, 0.4, 1.5], {"family": "beta"}, "between 0 and 1"),
        ([1, 2, 3, 4, 5], {"family": "gamma"}, "at least 6 observations"),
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
