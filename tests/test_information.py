import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from support import INTEGRALS, seeds

import mixtest as mt

M = mt.Mixture
STANDARD = M("normal")


@pytest.mark.parametrize("case", INTEGRALS["fisher_information"], ids=lambda case: case["note"])
def test_high_precision_references(case):
    value = mt.fisher_information(M(**case["f"]), M(**case["g"]), split=case["split"])
    assert value == pytest.approx(float(case["value"]), rel=1e-8, abs=0)


@given(st.floats(-4, 4), st.floats(0.01, 1.4), st.integers(-6, 6))
def test_closed_form_for_one_normal(a, sigma, exponent):
    unit = 10.0**exponent
    f, g = (
        M("normal", loc=3 * unit, scale=unit),
        M("normal", loc=(3 + a) * unit, scale=sigma * unit),
    )
    exact = np.expm1(a**2 / (2 - sigma**2) - np.log1p(-((1 - sigma**2) ** 2)) / 2)
    assert mt.fisher_information(f, g) == pytest.approx(exact, rel=1e-8, abs=2e-12)


@given(
    seeds,
    st.sampled_from(["normal", "cauchy", "exponential", mt.Gamma(2.5)]),
    st.integers(-6, 6),
    st.booleans(),
)
def test_envelope_dominates_and_tails_are_under_eps(seed, family, exponent, splitting):
    rng, unit, eps = np.random.default_rng(seed), 10.0**exponent, 1e-6
    k = rng.integers(1, 4)
    loc, scale = unit * rng.normal(0, 2, k + 1), unit * rng.lognormal(0, 0.5, k + 1)
    scale[k] = scale[:k].max() * rng.uniform(0.1, 1.25)
    located = family in ("normal", "cauchy")
    f = M(family, rng.dirichlet([2] * k), loc[:k] if located else None, scale[:k])
    g = M(family, None, loc[k] if located else None, scale[k])
    split = int(rng.integers(k)) if splitting else None
    base = f.component(split) if splitting else f

    def integrand(x):
        half = f.logpdf(x) / 2
        return (np.exp(g.logpdf(x) - half) - np.exp(base.logpdf(x) - half)) ** 2

    low, high = mt.integration_bounds(f, g, split=split, eps=eps)
    x = np.r_[np.linspace(low, high, 200)[1:], f.sample(200, rng), g.sample(200, rng)]
    assert (integrand(x) <= np.exp(mt.log_envelope(x, f, g, split=split)) * (1 + 1e-9)).all()
    t = np.linspace(-25, 25, 4001)
    away = unit * np.exp(t)
    tails = integrand(high + away) + (integrand(low - away) if located else 0)
    assert integrate.simpson(tails * away, x=t) < eps


@pytest.mark.parametrize(
    ("f", "g"),
    [
        (STANDARD, M("normal", scale=2**0.5)),
        (STANDARD, M("cauchy")),
        (STANDARD, M("exponential")),
        (M("exponential"), STANDARD),
        (M("exponential"), M("exponential", scale=2)),
        (M(mt.Gamma(2)), M("exponential")),
        (M("cauchy"), M(mt.Gamma(0.5))),
        (M("normal", [1, 0], scale=[1, 9]), M("normal", scale=2)),
        (M("t", df=4), M("t", df=2)),
        (M("weibull", shape=2), M("weibull", shape=1.99)),
        (M("poisson", loc=3), M("negative-binomial", loc=3, shape=100)),
        (M(mt.Binomial(5), loc=0.5), M(mt.Binomial(6), loc=0.5)),
        (stats.poisson(3), stats.nbinom(1, 0.3)),
        (stats.norm(), stats.t(5)),
        (stats.uniform(), stats.norm()),
    ],
)
def test_divergence_is_recognised(f, g):
    assert mt.fisher_information(f, g) == np.inf


@pytest.mark.parametrize(
    ("f", "g"),
    [
        (M("cauchy", loc=1), STANDARD),
        (M("cauchy", loc=-2), M(mt.Gamma(0.8), scale=2)),
        (M("exponential"), M(mt.Gamma(3), scale=0.7)),
        (M("normal", loc=[-1, 1]), M("normal", scale=2**0.5)),
        (M([stats.t(3), stats.laplace(2)], [0.7, 0.3]), M([stats.gamma(3)])),
        (M("gamma", scale=[0.1, 2], shape=[1, 6]), M("gamma", shape=2)),
        (M("t", df=3), M("skew-normal", skewness=0.9)),
        (M("exponential"), M("weibull", shape=2)),
        (M("weibull", shape=2), M("beta", loc=0.5, shape=6)),
        (M([stats.norm()]), M([stats.uniform(0, 1)])),
    ],
)
def test_unlike_families_against_plain_quadrature(f, g):
    def ratio(x):
        return g.pdf(x) and np.exp(2 * g.logpdf(x) - f.logpdf(x))

    pieces = [(-80, 0), (0, 1), (1, 2), (2, 80)]
    plain = sum(integrate.quad(ratio, *piece, epsrel=1e-10)[0] for piece in pieces) - 1
    assert mt.fisher_information(f, g) == pytest.approx(plain, rel=1e-7)


@pytest.mark.parametrize("f", [M("poisson", loc=2), stats.poisson(2)])
def test_poisson_closed_form(f):
    assert mt.fisher_information(f, M("poisson", loc=5)) == pytest.approx(np.expm1(9 / 2))


@pytest.mark.parametrize("sigma", [0.01, 1, 1.4])
def test_lognormal_information_is_that_of_the_logarithms(sigma):
    f, g = M("lognormal", shape=1), M("lognormal", scale=np.e, shape=sigma)
    exact = np.expm1(1 / (2 - sigma**2) - np.log1p(-((1 - sigma**2) ** 2)) / 2)
    assert mt.fisher_information(f, g) == pytest.approx(exact, rel=1e-8)


def test_limits_for_gamma_components_of_different_shapes():
    # Only the first component of f bounds g²/f near 0, and only the second far out.
    f, g = M("gamma", scale=[0.1, 2], shape=[1, 6]), M("gamma", shape=2)
    low, high = mt.integration_bounds(f, g, eps=1e-6)

    def integrand(x):
        null = (stats.expon.pdf(x, 0, 0.1) + stats.gamma.pdf(x, 6, 0, 2)) / 2
        return (stats.gamma.pdf(x, 2) - null) ** 2 / null

    assert low == 0 and high < 100
    assert integrate.quad(integrand, high, 500)[0] < 1e-6


def test_no_envelope_for_other_families():
    with pytest.raises(ValueError, match="envelope is for"):
        mt.log_envelope(0, M("t", df=3), STANDARD)


def test_the_papers_limits():
    # g²/f is e times the N(2, 1) density, and the 1e-12/(4e) normal quantile is −7.36.
    assert mt.integration_bounds(STANDARD, M("normal", loc=1), paper=True) == (-6, 10)
    with pytest.raises(ValueError, match="only case"):
        mt.integration_bounds(STANDARD, M("normal", loc=1), split=0, paper=True)
