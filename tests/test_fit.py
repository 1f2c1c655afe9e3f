import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from support import REAL, ideal, maximum, seeds, two_groups

import mixtest as mt
from mixtest._base.report import measured

NORMAL = [name for name, entry in REAL.items() if entry["family"] == "normal"]


def parameters(fit):
    return np.array([fit.mixture.weights, fit.mixture.loc, fit.mixture.scale])


@pytest.mark.parametrize("name", NORMAL)
@pytest.mark.parametrize("equal", [False, True])
def test_reaches_the_best_known_likelihood(name, equal):
    x = mt.datasets.load(name)
    for k, best in REAL[name]["best_loglik" + "_equal_scale" * equal].items():
        fit = mt.fit(x, int(k), family=mt.Normal(equal_scale=equal))
        assert fit.loglik == pytest.approx(best, abs=0.5)
        assert fit.converged
        assert (np.diff(fit.mixture.loc) >= 0).all()


def test_one_component_has_its_closed_form():
    x = mt.datasets.load("faithful_waiting")
    fit = mt.fit(mt.Sample(x, resolution=0), 1)
    loglik = stats.norm(x.mean(), x.std()).logpdf(x).sum()
    assert parameters(fit).ravel() == pytest.approx([1, x.mean(), x.std()], rel=1e-9)
    assert (fit.loglik, fit.aic) == pytest.approx((loglik, 4 - 2 * loglik))
    assert fit.bic == pytest.approx(2 * np.log(272) - 2 * loglik)


@pytest.mark.parametrize("n", [60, 20_000])
def test_a_general_optimiser_finds_nothing_higher(n):
    x = 3 * two_groups(n, gap=1.2)
    fit = mt.fit(x, 2, family=mt.Normal(scale=3))

    def loss(p):
        w = special.expit(p[0])
        return -np.log(w * stats.norm.pdf(x, p[1], 3) + (1 - w) * stats.norm.pdf(x, p[2], 3)).sum()

    assert fit.loglik == pytest.approx(-optimize.minimize(loss, [0, -1, 4]).fun, abs=1e-4)
    assert fit.mixture.scale.tolist() == [3, 3]


@given(seeds, st.sampled_from([1e-9, 1, 2.54, 1e9]), st.sampled_from([0, 1e6]), st.booleans())
def test_units_offset_and_order_do_not_matter(seed, unit, offset, rounded):
    x = two_groups(40 + seed % 400, seed)
    x = x.round(1) if rounded else x
    moved = mt.fit(np.random.default_rng(seed).permutation(unit * (x + offset)), 2)
    expected = parameters(mt.fit(x, 2))
    assert parameters(moved) / [[1], [unit], [unit]] - [[0], [offset], [0]] == pytest.approx(
        expected, abs=1e-4
    )


@given(seeds)
def test_counts_equal_repeated_values(seed):
    x = two_groups(200, seed).round(1)
    values, counts = np.unique(x, return_counts=True)
    counted = mt.fit(np.r_[values, 99], 2, counts=np.r_[counts, 0])
    assert (parameters(counted) == parameters(mt.fit(x, 2))).all()


@pytest.mark.parametrize(("gap", "width"), [(1e4, 1), (1e10, 1), (0, 1e-3), (30, 100)])
def test_distant_and_unlike_groups_keep_their_own_scales(gap, width):
    rng = np.random.default_rng(0)
    one, two = rng.normal(0, 1, 200), rng.normal(gap, width, 200)
    scales = np.sort(mt.fit(np.r_[one, two], 2).mixture.scale)
    assert scales == pytest.approx(np.sort([one.std(), two.std()]), rel=0.06)


@given(seeds)
def test_another_component_never_lowers_the_likelihood(seed):
    x = np.random.default_rng(seed).standard_t(5, 50)
    logliks = [mt.fit(x, k, family=mt.Normal(equal_scale=True)).loglik for k in (1, 2, 3, 4)]
    assert (np.diff(logliks) > -1e-6).all()


def test_a_huge_sample_is_searched_as_well_as_its_replicates():
    """Else a rejection would add the wrong component, and the next test would reject again."""
    truth = mt.Mixture("normal", [0.6, 0.4], [0, 4])
    # The modified ratio is mostly 0 here, which any search would reach.
    options = {"method": "lrt", "n_resamples": 9, "rng": 0}
    tests = [mt.order_test(truth.sample(10**6, seed), 2, **options) for seed in range(3)]
    assert max(test.statistic for test in tests) > 2
    for test in tests:  # Counting in cells moves the statistic by up to about 1.
        assert 2 * (test.alt_fit.loglik - test.null_fit.loglik) > test.statistic - 1


@pytest.mark.parametrize("algorithm", ["sem", "median-em", "median-sem"])
def test_variants_recover_the_truth(algorithm):
    fit = mt.fit(two_groups(2000), 2, algorithm=algorithm, rng=0)
    # A median of 800 standard normals has a standard error of 0.044.
    assert parameters(fit) == pytest.approx(np.array([[0.6, 0.4], [0, 5], [1, 1]]), abs=0.15)
    assert fit.loglik == mt.fit(two_groups(2000), 2, algorithm=algorithm, rng=0).loglik
    assert fit.loglik < mt.fit(two_groups(2000), 2).loglik


def test_median_em_of_one_component_has_its_closed_form():
    x = np.random.default_rng(0).standard_t(2, 101)
    scale = np.sqrt(np.pi / 2) * np.abs(x - np.median(x)).mean()
    fit = mt.fit(x, 1, algorithm="median-em")
    assert parameters(fit).ravel() == pytest.approx([1, np.median(x), scale])


def test_errors_of_the_median_of_one_component():
    """The median's variance is π/2 of the mean's, and the mean deviation's π − 2 of the sd's."""
    fit = mt.fit(two_groups(1000, gap=0), 1, algorithm="median-em")
    expected = fit.mixture.scale * np.sqrt([np.pi / 2, (np.pi - 2) / 2]) / 1000**0.5
    errors = fit.standard_errors
    assert [*errors.loc, *errors.scale] == pytest.approx(expected, rel=0.01)


def test_errors_of_median_em_cover():
    truth = mt.Mixture("normal", [0.6, 0.4], [0, 5])
    fits = [mt.fit(x, 2, algorithm="median-em") for x in truth.sample((100, 300), rng=0)]
    z = [(fit.mixture.loc - truth.loc) / fit.standard_errors.loc for fit in fits]
    # The root mean square of 200 standard normals is 1 ± 0.05.
    assert np.sqrt(np.mean(np.square(z))) == pytest.approx(1, abs=0.175)


@pytest.mark.parametrize(
    ("value", "error", "size", "shown"),
    [
        (0.5, 84, 0.5, "0.50 ± 84.00"),
        (0.5, np.nan, 0.5, "0.5 ± unknown"),
        (54.614, 0.699, 5.9, "54.61 ± 0.70"),
        (-0.001, 0.12, 1, "0.00 ± 0.12"),
        (1700000003.21, 0.1, 1, "1700000003.21 ± 0.10"),
        (3, 0, 3, "3"),
    ],
)
def test_an_estimate_keeps_its_digits(value, error, size, shown):
    assert measured(value, error, size) == shown


def test_an_error_that_cannot_be_had_is_said_to_be_so():
    fit = mt.fit(ideal(stats.norm(), 200), 2, family=mt.Normal(scale=1))
    assert np.isnan(fit.standard_errors.weights).all()
    assert f"{fit.mixture.weights[0]:.3g} ± unknown" in repr(fit)


def test_held_values_against_a_general_optimiser():
    x = two_groups(200, gap=3)
    fit = mt.fit(x, 2, family=mt.Normal(scale=1), fixed={"loc": [None, 0.2]})

    def loglik(weight, loc):
        return np.log(stats.norm.pdf(x[:, None], [loc, 0.2]) @ [weight, 1 - weight]).sum()

    (weight, loc), value = maximum(loglik, [0.4, 3])
    assert parameters(fit)[:2].ravel() == pytest.approx([weight, 1 - weight, loc, 0.2], abs=1e-4)
    assert (fit.loglik, fit.aic) == pytest.approx((value, 4 - 2 * value))
    assert fit.standard_errors.loc[1] == 0 < fit.standard_errors.loc[0]


@given(seeds, st.sampled_from(["weights", "loc", "scale"]), st.sampled_from([1e-6, 1, 1e6]))
def test_holding_a_value_at_its_estimate_changes_nothing(seed, name, unit):
    x = unit * (two_groups(150, seed) + 100)
    free = mt.fit(x, 2)
    held = mt.fit(x, 2, fixed={name: [None, getattr(free.mixture, name)[1]]})
    assert parameters(held) == pytest.approx(parameters(free), rel=2e-3)
    assert held.aic == pytest.approx(free.aic - 2, abs=0.02)


def test_a_mean_count_held_at_zero_is_zero_inflation():
    x = np.r_[np.random.default_rng(0).poisson(3, 300), [0] * 100]
    mixture = mt.fit(x, 2, family="poisson", fixed={"loc": [0, None]}).mixture
    assert mixture.pdf(0) == pytest.approx(np.mean(x == 0), rel=1e-4)
    assert mixture.weights @ mixture.loc == pytest.approx(x.mean(), rel=1e-4)


def test_everything_held():
    x = two_groups(50)
    fit = mt.fit(x, 2, fixed={"weights": 0.5, "loc": [5, 0], "scale": 1})
    loglik = np.log(stats.norm.pdf(x[:, None], [0, 5]).mean(axis=1)).sum()
    assert fit.aic == pytest.approx(-2 * loglik) and "±" not in repr(fit)


def test_a_held_shape():
    x = np.random.default_rng(0).gamma(3, 2, 200)
    mixture = mt.fit(x, 1, family="gamma", fixed={"shape": 4}).mixture
    assert [*mixture.shape, *mixture.scale] == pytest.approx([4, x.mean() / 4])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fixed": [0, None]}, TypeError, "must be a dict"),
        ({"fixed": {"mean": [0, None]}}, ValueError, "must be one of 'loc'"),
        ({"fixed": {"loc": [0]}}, ValueError, "needs 2 values"),
        ({"fixed": {"scale": [-1, None]}}, ValueError, "between 0 and inf"),
        ({"fixed": {"weights": [0.5, 0.6]}}, ValueError, "sum to 1"),
        (
            {"fixed": {"scale": 1}, "family": mt.Normal(equal_scale=True)},
            ValueError,
            "already ties",
        ),
        ({"algorithm": "median-em", "family": "t"}, ValueError, "for normal components"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        mt.fit(two_groups(50), 2, **options)
