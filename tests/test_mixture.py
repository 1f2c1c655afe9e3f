import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from support import seeds

import mixtest as mt

F = mt.Mixture("normal", weights=[0.6, 0.4], loc=[0, 3], scale=[1, 2])
X = np.linspace(-4, 9, 14)


def test_density_and_distribution_function():
    one, two = stats.norm(0, 1), stats.norm(3, 2)
    assert F.pdf(X) == pytest.approx(0.6 * one.pdf(X) + 0.4 * two.pdf(X))
    assert F.cdf(X) == pytest.approx(0.6 * one.cdf(X) + 0.4 * two.cdf(X))
    assert F.responsibilities(X)[:, 0] == pytest.approx(0.6 * one.pdf(X) / F.pdf(X))
    assert F.logpdf(1000) == pytest.approx(np.log(0.4) + two.logpdf(1000))
    assert F.pdf([-np.inf, np.inf]).tolist() == [0, 0]


@given(seeds)
def test_ppf_inverts_cdf(seed):
    rng = np.random.default_rng(seed)
    unit = 10 ** rng.uniform(-6, 6)
    f = mt.Mixture(
        "normal", rng.dirichlet([1] * 3), unit * rng.normal(0, 30, 3), unit * rng.lognormal(size=3)
    )
    q = np.r_[1e-12, rng.random(5)]
    assert f.cdf(f.ppf(q)) == pytest.approx(q, rel=1e-8, abs=0)


def test_ppf_at_the_ends():
    np.testing.assert_equal(F.ppf([0, 1, -0.1, 1.1]), [-np.inf, np.inf, np.nan, np.nan])


def test_samples_follow_the_distribution():
    assert stats.kstest(F.sample(20_000, rng=0), F.cdf).pvalue > 0.001
    assert (F.sample((2, 3), rng=1) == F.sample((2, 3), rng=1)).all()


def test_to_scipy():
    frozen = F.to_scipy()
    assert (frozen.mean(), frozen.var()) == pytest.approx((1.2, 0.6 + 0.4 * 13 - 1.44))
    assert frozen.sf(30) == pytest.approx(0.4 * stats.norm.sf(13.5), abs=0)
    assert frozen.rvs(5, random_state=0).shape == (5,)


def test_to_scipy_survives_pickling_and_keeps_its_digits():
    frozen = pickle.loads(pickle.dumps(F.to_scipy()))
    assert frozen.isf(1e-20) == pytest.approx(stats.norm.isf(1e-20 / 0.4, 3, 2))
    far = mt.Mixture("normal", loc=[1e9 - 1, 1e9 + 1]).to_scipy()
    assert far.var() == pytest.approx(2)


@pytest.mark.parametrize(
    ("mixture", "theirs"),
    [
        (mt.Mixture("gamma", shape=3), stats.gamma(3)),
        (mt.Mixture("poisson", loc=4), stats.poisson(4)),
        (mt.Mixture([stats.gamma(3)]), stats.gamma(3)),
    ],
)
def test_to_scipy_has_all_four_moments(mixture, theirs):
    frozen = pickle.loads(pickle.dumps(mixture.to_scipy()))
    assert frozen.stats("mvsk") == pytest.approx(theirs.stats("mvsk"), rel=1e-5)
    assert frozen.interval(0.9) == pytest.approx(theirs.interval(0.9))


def test_to_scipy_invents_no_moment_for_a_heavy_tail():
    assert np.isnan(mt.Mixture("t", df=3).to_scipy().stats("sk")).all()
    assert mt.Mixture("t", df=5).to_scipy().stats("k") == pytest.approx(stats.t(5).stats("k"))


def test_a_pole_does_not_flatten_the_plot():
    theirs = stats.beta(0.5, 0.5)
    top = mt.Mixture("beta", loc=0.5, shape=1).plot().get_ylim()[1]
    assert theirs.pdf(0.05) < top < theirs.pdf(0.001)
    plt.close("all")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": [0.5, 0.6]}, "sum to 1"),
        ({"weights": [1.5, -0.5]}, "not be negative"),
        ({"weights": [0.5, 0.5], "loc": [0, 1, 2]}, "one value for each"),
        ({"scale": [1, 0]}, "scale must be positive"),
        ({"loc": [np.nan]}, "loc must be finite"),
        ({"family": mt.Normal(scale=1), "scale": 2}, "agree with the family"),
    ],
)
def test_bad_parameters(arguments, message):
    with pytest.raises(ValueError, match=message):
        mt.Mixture(**{"family": "normal"} | arguments)
