import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from support import INTEGRALS, assert_rate, in_scipy, two_groups

import mixtest as mt
from mixtest._integrals.density import Density
from mixtest._integrals.divergence import Comparison, Index, always_infinite

M = mt.Mixture
STANDARD = M("normal")
SEVEN = [{"alpha": a} for a in (2, 1, 0, -1)] + [{"beta": b} for b in (1, 2, 3)]


def approx(value, rel=1e-8):
    return pytest.approx(value, rel=rel, abs=0)


@pytest.mark.parametrize("case", INTEGRALS["divergence"])
def test_high_precision_references(case):
    p, q, value = M(**case["p"]), M(**case["q"]), float(case["value"])
    index = {name: case.get(name) for name in ("alpha", "beta")}
    assert mt.divergence(p, q, **index) == approx(value)
    batched = Comparison(Density.of(p), Density.of(q)).divergence(Index.of(**index))
    assert batched[0] == approx(value, 1e-4)


@given(st.floats(-5, 5), st.floats(-6, 0.5), st.integers(-6, 6))
def test_closed_form_for_shifted_normals(alpha, log_shift, exponent):
    unit, shift = 10.0**exponent, 10**log_shift
    t = alpha * (alpha - 1) * shift**2 / 2
    exact = shift**2 / 2 * (np.expm1(t) / t if abs(t) > 1e-200 else 1)
    p, q = M("normal", loc=shift * unit, scale=unit), M("normal", scale=unit)
    assert mt.divergence(p, q, alpha=alpha) == approx(exact)


@pytest.mark.parametrize(("name", "at"), [("alpha", 0), ("alpha", 1), ("beta", 0), ("beta", -1)])
def test_continuous_through_the_limiting_cases(name, at):
    p, q = M("cauchy", [0.75, 0.25], [0, 3]), M("cauchy", loc=0.4)
    values = [mt.divergence(p, q, **{name: at + step}) for step in (-1e-11, 0, 1e-11)]
    assert values == approx([values[1]] * 3, 1e-6)
    assert 0 < values[1] < np.inf


@pytest.mark.parametrize("far", [1e2, 1e6, 1e12])
def test_a_cauchy_component_far_out(far):
    q = M("cauchy")
    assert mt.divergence(M("cauchy", loc=far), q, alpha=1) == approx(np.log1p(far**2 / 4))
    p = M("cauchy", [0.98, 0.02], [0, far])
    assert mt.divergence(p, q, alpha=2) == approx(0.02**2 * far**2 / 4)
    assert mt.divergence(p, q, beta=1) == approx(0.02**2 / (2 * np.pi) * (1 - 4 / (4 + far**2)))


def test_itakura_saito_between_cauchy_densities():
    # With p/q = (1 + x²)/(1 + (x − m)²), log(q/p) integrates to 0 and p/q − 1 to π m².
    assert mt.divergence(M("cauchy", loc=2), M("cauchy"), beta=-1) == approx(4 * np.pi, 1e-7)


@pytest.mark.parametrize(
    ("p", "q", "index"),
    [
        (M("normal", scale=2**0.5), STANDARD, {"alpha": 2}),
        (M("normal", scale=0.7), STANDARD, {"alpha": -1}),
        (M("cauchy"), STANDARD, {"alpha": 1}),
        (STANDARD, M("exponential"), {"alpha": 1}),
        (M("exponential"), STANDARD, {"alpha": 0}),
        (M("cauchy", scale=2), M("cauchy"), {"beta": -0.5}),
        (M("exponential", scale=2), M("exponential"), {"beta": -1}),
        (M(mt.Gamma(0.5), scale=2), M(mt.Gamma(0.5)), {"beta": 1}),
        (M("poisson", loc=2), M("poisson", loc=3), {"beta": -1}),
        (M("t", df=2), STANDARD, {"alpha": 1}),
        (M("t", df=2), M("t", df=4), {"alpha": 2}),
        (M("t", df=3, scale=2), M("t", df=3), {"beta": -0.75}),
        (STANDARD, M("skew-normal", skewness=0.9), {"alpha": 2}),
        (M("gamma", shape=1), M("gamma", shape=2), {"alpha": 2}),
        (M("lognormal", shape=1.5), M("lognormal", shape=1), {"alpha": 2}),
        (M("lognormal", shape=0.1), M("exponential"), {"alpha": 1.01}),
        (M("weibull", shape=1.99), M("weibull", shape=2), {"alpha": 2}),
        (M("beta", loc=0.9, shape=4), M("beta", loc=0.5, shape=4), {"beta": 1}),
        (M("exponential"), M("beta", loc=0.5, shape=4), {"alpha": 1}),
        (M("negative-binomial", loc=2, shape=5), M("poisson", loc=2), {"alpha": 2}),
        (M("poisson", loc=2), M(mt.Binomial(9), loc=0.2), {"alpha": 1}),
    ],
)
def test_divergent_integrals(p, q, index):
    assert mt.divergence(p, q, **index) == np.inf


def test_other_closed_forms():
    assert mt.divergence(STANDARD, STANDARD, beta=-1) == 0
    entropy_gap = np.log(2 * np.pi) / 2
    assert mt.divergence(M("exponential"), STANDARD, alpha=1) == approx(entropy_gap)
    assert mt.divergence(M("poisson", loc=9), M("poisson", loc=1), alpha=2) == approx(
        np.expm1(64) / 2
    )


def skew_normal(shape, loc, scale):
    """Our parameters of SciPy's distribution, and that distribution."""
    theirs = stats.skewnorm(shape, loc, scale)
    mean, variance, skewness = theirs.stats("mvs")
    return {"loc": mean, "scale": variance**0.5, "skewness": skewness}, theirs


#: For each family, a function of three numbers that gives a component in our terms and in SciPy's.
TWINS = {
    "normal": lambda a, b, c: ({"loc": a, "scale": b}, stats.norm(a, b)),
    "cauchy": lambda a, b, c: ({"loc": a, "scale": b}, stats.cauchy(a, b)),
    "t": lambda a, b, c: ({"loc": a, "scale": b, "df": c}, stats.t(c, a, b)),
    "skew-normal": lambda a, b, c: skew_normal(c, a, b),
    "exponential": lambda a, b, c: ({"scale": b}, stats.expon(0, b)),
    "gamma": lambda a, b, c: ({"scale": b, "shape": c}, stats.gamma(c, 0, b)),
    "lognormal": lambda a, b, c: ({"scale": c, "shape": b}, stats.lognorm(b, 0, c)),
    "weibull": lambda a, b, c: ({"scale": b, "shape": c}, stats.weibull_min(c, 0, b)),
    "beta": lambda a, b, c: ({"loc": a, "shape": 2 * c}, stats.beta(2 * a * c, 2 * (1 - a) * c)),
    "poisson": lambda a, b, c: ({"loc": 90 * a}, stats.poisson(90 * a)),
    "negative-binomial": lambda a, b, c: (
        {"loc": 90 * a, "shape": c},
        stats.nbinom(c, c / (c + 90 * a)),
    ),
    mt.Binomial(200): lambda a, b, c: ({"loc": a}, stats.binom(200, a)),
    mt.BetaBinomial(200): lambda a, b, c: (
        {"loc": a, "shape": c},
        stats.betabinom(200, a * c, (1 - a) * c),
    ),
}


def twins(family, weights, *components):
    """A mixture, and its log density by SciPy."""
    ours, theirs = zip(*(TWINS[family](*numbers) for numbers in components), strict=True)
    mixture = M(family, weights, **{name: [one[name] for one in ours] for name in ours[0]})
    logs = [one.logpmf if hasattr(one, "logpmf") else one.logpdf for one in theirs]
    return mixture, lambda x: special.logsumexp([log(x) for log in logs], 0, np.c_[weights])


def plain_integral(function, support):
    """A sum, or the trapezium rule after a substitution that makes the tails fall quickly."""
    if support.step:
        return function(np.arange(min(support.high, 5000) + 1)).sum()
    u, step = np.linspace(-30, 30, 6001, retstep=True)
    if support.low < 0:
        x, slope = np.sinh(u), np.cosh(u)
    elif support.high > 1:
        x, slope = np.exp(u), np.exp(u)
    else:
        x, slope = special.expit(u), special.expit(u) * special.expit(-u)
    return function(x) @ slope * step


@pytest.mark.parametrize("family", TWINS, ids=str)
def test_every_family_against_scipys_densities(family):
    p, log_p = twins(family, [0.3, 0.7], (0.35, 0.8, 4.0), (0.6, 1.1, 3.0))
    q, log_q = twins(family, [1.0], (0.5, 1.0, 3.3))

    def plain(function):
        return plain_integral(lambda x: function(log_p(x), log_q(x)), p.family.support)

    squared = plain(lambda a, b: (np.exp(a) - np.exp(b)) ** 2)
    pair = Comparison(Density.of(p), Density.of(q))
    for alpha, beta, value in [
        (1, None, plain(lambda a, b: np.exp(a) * (a - b))),
        (0, None, plain(lambda a, b: np.exp(b) * (b - a))),
        (0.5, None, plain(lambda a, b: 2 * (np.exp(a / 2) - np.exp(b / 2)) ** 2)),
        (None, 1, squared / 2),
    ]:
        assert mt.divergence(p, q, alpha=alpha, beta=beta) == approx(value)
        assert pair.divergence(Index.of(alpha, beta))[0] == approx(value, 1e-4)
    assert pair.squared_distance()[0] == approx(squared, 1e-4)


@pytest.mark.parametrize("alpha", [-1, 0.5, 2])
def test_a_batch_of_gamma_fits_against_the_closed_form(alpha):
    rng = np.random.default_rng(0)
    thetas = rng.normal(0, 0.7, (2, 3, 1, 600)) * np.array([0, 1, 2])[:, None, None]
    (scale, shape), (scale2, shape2) = np.exp(thetas[:, 1:, 0])
    both, rate = alpha * shape + (1 - alpha) * shape2, alpha / scale + (1 - alpha) / scale2
    with np.errstate(invalid="ignore", over="ignore"):
        logs = special.gammaln(both) - both * np.log(rate)
        logs -= alpha * (special.gammaln(shape) + shape * np.log(scale))
        logs -= (1 - alpha) * (special.gammaln(shape2) + shape2 * np.log(scale2))
        exact = np.where((both > 0) & (rate > 0), np.expm1(logs) / (alpha * (alpha - 1)), np.inf)
    pair = Comparison(*(Density.fitted(mt.Gamma(), theta) for theta in thetas))
    assert pair.divergence(Index.of(alpha, None)) == approx(exact, 1e-4)


def test_mass_closer_to_an_end_than_any_float():
    a, b, c, d = 0.004, 0.02, 0.3, 0.1
    p, q = M("beta", loc=a / (a + b), shape=a + b), M("beta", loc=c / (c + d), shape=c + d)
    affinity = (
        special.beta((a + c) / 2, (b + d) / 2) / (special.beta(a, b) * special.beta(c, d)) ** 0.5
    )
    assert mt.divergence(p, q, alpha=0.5) == approx(4 * (1 - affinity))


@pytest.mark.parametrize("df", [2.01, 2.5, 30])
def test_a_slowly_falling_tail(df):
    exact = np.log(2 * np.pi) / 2 + df / (df - 2) / 2 - stats.t(df).entropy()
    assert mt.divergence(M("t", df=df), STANDARD, alpha=1) == approx(exact)


def test_unlike_supports():
    p, theirs = M("beta", loc=0.25, shape=2), stats.beta(0.5, 1.5)
    assert mt.divergence(p, M("exponential"), alpha=1) == approx(0.25 - theirs.entropy())
    exact = np.log(2 * np.pi) / 2 + theirs.moment(2) / 2 - theirs.entropy()
    assert mt.divergence(p, STANDARD, alpha=1) == approx(exact)
    with pytest.raises(ValueError, match="both be of counts"):
        mt.divergence(p, M("poisson", loc=1), alpha=1)


@pytest.mark.parametrize(("one", "two"), [(0.001, 0.002), (3, 400), (1e5, 1.01e5)])
def test_poisson_closed_form(one, two):
    p, q = M("poisson", loc=one), M("poisson", loc=two)
    assert mt.divergence(p, q, alpha=1) == approx(one * np.log(one / two) - one + two)
    assert mt.divergence(p, q, alpha=2) == approx(np.expm1((one - two) ** 2 / two) / 2)


def test_power_tails_that_cancel():
    # For t densities with 3 degrees of freedom p/q is a ratio of polynomials, which tends to 1.
    def itakura_saito(x):
        excess = (2 * x - 1) / (3 + (x - 1) ** 2)
        return excess * (2 + excess) - 2 * np.log1p(excess)

    exact = integrate.quad(itakura_saito, -np.inf, np.inf, epsabs=0, epsrel=1e-10)[0]
    assert mt.divergence(M("t", df=3, loc=1), M("t", df=3), beta=-1) == approx(exact)


def test_power_tails_that_cancel_twice():
    # At β = −2 the integrand is (p − q)²/(2 p q²), and the means of the locations must agree too.
    def integrand(x):
        excess = (3 * x**2 - 2) / (x**4 + 4)
        return np.pi * (1 + x**2) * excess**2 / (1 + excess) / 2

    exact = integrate.quad(integrand, -np.inf, np.inf, epsabs=0, epsrel=1e-10)[0]
    assert mt.divergence(M("cauchy", loc=[-1, 1]), M("cauchy"), beta=-2) == approx(exact)
    assert mt.divergence(M("cauchy", loc=[-1, 1.001]), M("cauchy"), beta=-2) == np.inf


def test_squared_distance_with_a_pole():
    p, q = (Density.of(M(mt.Gamma(0.4), scale=scale)) for scale in (1, 2))
    assert Comparison(p, q).squared_distance()[0] == np.inf
    assert Comparison(p, p).squared_distance()[0] == 0


@pytest.mark.parametrize(
    ("family", "beta", "expected"),
    [
        (mt.Normal(), -1, True),
        (mt.Normal(scale=1), -1, True),
        (mt.Normal(), -0.9, False),
        (mt.Exponential(), -1, True),
        (mt.Cauchy(), -0.5, True),
        (mt.Cauchy(equal_scale=True), -1, True),
        (mt.Cauchy(scale=1), -1, False),
        (mt.Cauchy(scale=1), -2, True),
        (mt.StudentT(df=3), -0.8, True),
        (mt.StudentT(), -0.95, False),
        (mt.SkewNormal(), -1, True),
        (mt.Gamma(0.5), 1, True),
        (mt.Gamma(), 1, False),
        (mt.Weibull(0.5), 1, True),
        (mt.LogNormal(), -1, True),
        (mt.Beta(1), 1, True),
        (mt.Beta(), -2, False),
        (mt.Poisson(), -1, True),
        (mt.NegativeBinomial(), -1, True),
        (mt.Binomial(9), -1, False),
        (mt.BetaBinomial(9), -1, False),
    ],
    ids=str,
)
def test_always_infinite(family, beta, expected):
    assert always_infinite(family, Index.of(None, beta)) is expected
    for alpha in (-1, 0, 1, 2):
        assert not always_infinite(family, Index.of(alpha, None))


@pytest.mark.parametrize("index", [{}, {"alpha": 1, "beta": 1}, {"alpha": np.nan}])
def test_bad_index(index):
    with pytest.raises(ValueError, match="alpha"):
        mt.divergence(STANDARD, STANDARD, **index)


@pytest.mark.parametrize(
    "truth",
    [
        M("normal", loc=[0, 5], scale=[1, 2]),
        M("cauchy", loc=[0, 9], scale=[1, 2]),
        M("exponential", scale=[1, 30]),
        M(mt.Gamma(3), scale=[1, 9]),
    ],
    ids=lambda truth: truth.family.name,
)
def test_statistics_are_the_integrals_of_the_fits(truth):
    x, options = truth.sample(300, rng=0), {"family": truth.family, "n_resamples": 19, "rng": 0}
    test = mt.order_test(x, method="d", **options)
    p, q = test.alt_fit.mixture, test.null_fit.mixture
    parts, (null,) = in_scipy(p), in_scipy(q)

    def plain(function):
        def integrand(t):
            log_p = special.logsumexp([one.logpdf(t) for one in parts], 0, np.c_[p.weights])
            return function(np.exp(log_p), np.exp(null.logpdf(t)), log_p - null.logpdf(t))

        return plain_integral(integrand, q.family.support)

    assert test.statistic == approx(plain(lambda a, b, _: (a - b) ** 2) * q.scale[0], 1e-6)
    for index, value in [
        ({"alpha": 0}, plain(lambda a, b, log_ratio: -b * log_ratio)),
        ({"beta": 2}, plain(lambda a, b, _: (a - b) ** 2 * (a + 2 * b) / 6) * q.scale[0] ** 2),
    ]:
        statistic = mt.order_test(x, method="divergence", **options, **index).statistic
        assert statistic == approx(value, 1e-4)


@pytest.mark.parametrize("family", ["normal", mt.Normal(scale=1), "exponential", "cauchy"])
def test_an_always_infinite_statistic_is_refused(family):
    with pytest.raises(ValueError, match="always infinite"):
        mt.order_test(np.abs(two_groups(50)), family=family, method="divergence", beta=-1)


def test_an_often_infinite_statistic_says_that_it_cannot_reject():
    test = mt.order_test(two_groups(50), method="divergence", alpha=-1, rng=0)
    assert np.isinf(test.null_distribution).mean() > 0.05 and test.pvalue > 0.05
    assert "cannot reject" in repr(test)


@pytest.mark.parametrize(
    ("truth", "powers"),
    [
        (M(mt.Normal(scale=1), loc=[-0.7, 0.7]), [0.11, 0.58, 0.64, 0.66, 0.65, 0.65, 0.64]),
        (M("exponential", scale=[1, 3]), [0.00, 0.31, 0.36, 0.38, 0.06, 0.05, 0.04]),
        (M(mt.Cauchy(scale=1), loc=[-1, 1]), [0.05, 0.10, 0.49, 0.51, 0.52, 0.52, 0.52]),
    ],
    ids=["normal", "exponential", "cauchy"],
)
def test_power_with_the_plain_fit(truth, powers):
    """Against an independent program's 1,500 samples, rounded to 0.01.

    At a power of a half the two errors add up to about 0.02. They shrink as a binomial's does.
    """
    methods = {str(index): {"method": "divergence", **index} for index in SEVEN}
    table = mt.power(truth, 50, method=methods, penalty=0, n_trials=4000, rng=0)
    for found, expected in zip(table.power, powers, strict=True):
        error = 0.04 * np.sqrt(expected * (1 - expected))
        assert found == pytest.approx(expected, abs=max(3 * error, 0.005))


def test_modified_lrt_uses_its_limit_only_where_it_holds():
    x, known = two_groups(200, gap=0), mt.Normal(scale=1)
    assert "½ χ²(0) + ½ χ²(1)" in mt.order_test(x, family=known, method="mlrt").calibration
    for data, family in ((x.round(), known), (x, "normal"), (np.exp(x), "exponential")):
        test = mt.order_test(data, family=family, method="mlrt", n_resamples=19)
        assert test.calibration.startswith("simulated")
    p = mt.simulate_pvalues(M(known), [50, 1000], method="mlrt", n_trials=1500, rng=0)
    assert_rate(p.mlrt <= 0.05, 0.05)
