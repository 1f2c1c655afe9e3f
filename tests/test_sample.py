"""`Sample` in all its forms, against likelihoods that are written out on SciPy's distributions."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import stats
from support import METHODS, SCIPY, assert_rate, ideal, maximum, seeds, two_groups

import mixtest as mt

INF = np.inf
EDGES = np.array([-INF, -1, 0, 0.5, 2, 4, 5, 6.5, INF])
X = two_groups(200)


def estimates(fit):
    return np.array([getattr(fit.mixture, name) for name in fit.mixture.family.names]).ravel()


def lifetimes(rng, n=150, apart=1):
    life = 100 * rng.weibull(2, n) * np.where(np.arange(n) % 2, 1, apart)
    end = rng.uniform(20, 250 * apart, n)
    return mt.Sample(np.minimum(life, end), censored=life > end), "weibull"


def classes(rng, n=150, apart=1):
    return mt.Sample(
        pd.cut(rng.normal(size=n) + np.arange(n) % 2 * 5 * (apart > 1), EDGES)
    ), "normal"


def truncated(rng, n=150, apart=1):
    x = rng.normal(size=3 * n) + np.arange(3 * n) % 2 * (apart - 1)
    return mt.Sample(x[x > -0.5][:n], truncation=(-0.5, None)), "normal"


def with_errors(rng, n=150, apart=1):
    errors = rng.uniform(0.2, 2, n)
    x = rng.normal(np.arange(n) % 2 * (apart - 1), np.hypot(0.5, errors))
    return mt.Sample(x, errors=errors), "normal"


def with_trials(rng, n=150, apart=1):
    trials = rng.integers(10, 80, n)
    x = rng.binomial(trials, 0.08 * np.where(np.arange(n) % 2, 1, apart))
    return mt.Sample(x, trials=trials), "binomial"


def with_exposure(rng, n=150, apart=1):
    exposure = rng.uniform(0.5, 20, n)
    x = rng.poisson(0.4 * exposure * np.where(np.arange(n) % 2, 1, apart))
    return mt.Sample(x, exposure=exposure), "poisson"


each_kind = pytest.mark.parametrize(
    "kind", [lifetimes, classes, truncated, with_errors, with_trials, with_exposure]
)


@settings(max_examples=10)
@given(seeds)
def test_rounded_values_have_the_likelihood_of_their_intervals(seed):
    step = [0.5, 1, 2][seed % 3]
    x = step * np.round(np.random.default_rng(seed).normal(0.3, 1.5, 300) / step)

    def loglik(loc, scale):
        upper, lower = stats.norm.cdf([x + step / 2, x - step / 2], loc, scale)
        return np.log((upper - lower) / step).sum()

    best, value = maximum(loglik, [0, 1.5])
    for resolution in (None, step):
        fit = mt.fit(mt.Sample(x, resolution=resolution, censored=False), 1)
        assert estimates(fit) == pytest.approx(best, abs=1e-4)
        assert fit.loglik == pytest.approx(value)
        assert f"{step:g}" in repr(fit).split("taken as")[1]
    exact = mt.fit(mt.Sample(x, resolution=0, censored=False), 1)
    assert estimates(exact) == pytest.approx([x.mean(), x.std()])


def test_an_unrelated_gap_leaves_the_likelihood_alone():
    x = np.r_[two_groups(200, gap=0) + 5, [0] * 40]
    wide, narrow = (mt.fit(np.r_[x, x[0] + gap], 2).loglik for gap in (1e-3, 1e-8))
    assert wide == pytest.approx(narrow, abs=0.01)


def test_all_forms_of_classes_agree_with_their_likelihood():
    cut = pd.cut(pd.Series(X), EDGES)
    table = cut.value_counts()
    counts = np.histogram(X, EDGES)[0]
    best, value = maximum(lambda *p: counts @ np.log(np.diff(stats.norm.cdf(EDGES, *p))), [2, 3])
    for fit in (
        mt.fit(mt.Sample.from_intervals(EDGES[:-1], EDGES[1:], counts=counts), 1),
        mt.fit(pd.IntervalIndex.from_breaks(EDGES), 1, counts=counts),
        mt.fit(pd.IntervalIndex.from_breaks(EDGES), 1, counts=table),
        mt.fit(table.index, 1, counts=table),
        mt.fit(cut, 1),
        mt.fit(pd.cut(X, EDGES), 1),
    ):
        assert (fit.n, fit.loglik) == (200, pytest.approx(value))
        assert estimates(fit) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(
    ("family", "theirs", "held"),
    [
        ("normal", stats.norm, {}),
        ("weibull", stats.weibull_min, {"floc": 0}),
        ("lognormal", stats.lognorm, {"floc": 0}),
        ("gamma", stats.gamma, {"floc": 0}),
        ("exponential", stats.expon, {"floc": 0}),
    ],
)
def test_censored_data_as_scipy_fits_them(family, theirs, held):
    x = 10 * np.random.default_rng(0).weibull(2.5, 120)
    between = np.c_[0.8 * x[100:], 1.3 * x[100:]]
    data = stats.CensoredData(x[:60], left=1.2 * x[60:70], right=x[70:100], interval=between)

    def optimizer(loss, start, args, disp):
        return maximum(lambda *p: -loss(np.array(p), *args), start)[0]

    expected = theirs(*theirs.fit(data, optimizer=optimizer, **held))
    found = mt.fit(data, 1, family=family).mixture
    assert [*found.means, *found.sds] == pytest.approx([expected.mean(), expected.std()], rel=1e-4)


def test_three_ways_to_say_censored():
    x = np.random.default_rng(0).exponential(size=50)
    flags = np.arange(50) % 3 == 0
    for sample in (
        mt.Sample(x, censored=flags),
        mt.Sample(pd.Series(x), censored=pd.Series(flags)[::-1]),
        mt.Sample.from_intervals(x, np.where(flags, INF, x)),
        stats.CensoredData.right_censored(x, flags),
    ):
        fit = mt.fit(sample, 1, family="exponential")
        mean, deaths = x.sum() / np.sum(~flags), np.sum(~flags)
        assert fit.mixture.scale == pytest.approx([mean], rel=1e-5)
        assert fit.standard_errors.scale == pytest.approx([mean / deaths**0.5], rel=1e-3)


def test_truncation():
    x = X[(X > -0.5) & (X < 2)]

    def loglik(loc, scale):
        return stats.truncnorm.logpdf(x, (-0.5 - loc) / scale, (2 - loc) / scale, loc, scale).sum()

    best, value = maximum(loglik, [0, 1])
    fit = mt.fit(mt.Sample(x, truncation=(-0.5, 2)), 1)
    assert estimates(fit) == pytest.approx(best, abs=1e-3)
    assert fit.loglik == pytest.approx(value)


def test_counts_without_their_zeros():
    x = np.random.default_rng(0).poisson(1.5, 300)
    mean = mt.fit(mt.Sample(x[x > 0], truncation=(1, None)), 1, family="poisson").mixture.loc[0]
    assert mean / -np.expm1(-mean) == pytest.approx(x[x > 0].mean(), rel=1e-5)


def test_a_class_of_counts_that_starts_at_zero():
    lower, upper = np.array([0, 2, 10, 50]), np.array([1, 9, 49, 999])
    counts = np.array([800, 100, 70, 30])
    sample = mt.Sample.from_intervals(lower - 0.5, upper + 0.5, counts=counts)
    fit = mt.fit(sample, 1, family=mt.NegativeBinomial(shape=0.05))
    theirs = stats.nbinom(0.05, 0.05 / (0.05 + fit.mixture.loc[0]))
    assert fit.loglik == pytest.approx(counts @ np.log(theirs.cdf(upper) - theirs.cdf(lower - 1)))


def test_known_errors():
    sample, _ = with_errors(np.random.default_rng(0))
    x, errors = sample.lower, sample.errors
    best, value = maximum(lambda m, s: stats.norm.logpdf(x, m, np.hypot(s, errors)).sum(), [0, 1])
    fit = mt.fit(sample, 1)
    assert estimates(fit) == pytest.approx(best, abs=1e-3)
    assert fit.loglik == pytest.approx(value)


def test_an_outlier_among_values_with_errors():
    sample = mt.Sample(np.r_[X, 99], errors=0.3)
    selection = mt.select_order(sample, family="normal", n_resamples=19, rng=0)
    assert (selection.k, selection.outliers.tolist()) == (2, [99])


def test_errors_that_explain_all_the_spread():
    rng = np.random.default_rng(0)
    errors = rng.uniform(0.5, 2, 80)
    x = rng.normal(7, 0.7 * errors)
    fit = mt.fit(mt.Sample(x, errors=errors), 1)
    assert estimates(fit) == pytest.approx([np.average(x, weights=errors**-2), 0], abs=2e-3)
    error = np.sum(errors**-2) ** -0.5
    assert fit.standard_errors.loc == pytest.approx([error], rel=1e-3)
    assert f"± {error:#.2g} " in repr(fit)


@pytest.mark.parametrize("family", ["binomial", "beta-binomial", "poisson", "negative-binomial"])
def test_trials_and_exposure(family):
    rng = np.random.default_rng(0)
    size = rng.integers(5, 60, 200)
    x = rng.binomial(size, rng.beta(2, 6, 200))
    logpmf, start, name = {
        "binomial": (lambda p: stats.binom.logpmf(x, size, p), [0.3], "trials"),
        "beta-binomial": (
            lambda p, s: stats.betabinom.logpmf(x, size, p * s, (1 - p) * s),
            [0.3, 8],
            "trials",
        ),
        "poisson": (lambda rate: stats.poisson.logpmf(x, rate * size), [0.3], "exposure"),
        "negative-binomial": (
            lambda rate, s: SCIPY["negative-binomial"](rate * size, s).logpmf(x),
            [0.3, 5],
            "exposure",
        ),
    }[family]
    best, value = maximum(lambda *p: logpmf(*p).sum(), start)
    fit = mt.fit(mt.Sample(x, **{name: size}), 1, family=family)
    assert estimates(fit) == pytest.approx(best, rel=1e-3)
    assert fit.loglik == pytest.approx(value)


def test_fit_takes_fractional_weights_and_the_tests_say_why_not():
    weights = np.random.default_rng(0).uniform(0.1, 2, 200)
    mean = np.average(X, weights=weights)
    sd = np.average((X - mean) ** 2, weights=weights) ** 0.5
    assert estimates(mt.fit(X, 1, counts=weights)) == pytest.approx([mean, sd])
    for call in (mt.order_test, mt.select_order):
        with pytest.raises(ValueError, match=r"independent observations.*only fit"):
            call(mt.Sample(X, counts=weights))


def test_a_series_of_counts_is_matched_by_its_labels():
    x = pd.Series(two_groups(300).round() + 10)
    table, expected = x.value_counts(), mt.fit(x, 2).loglik
    assert mt.fit(np.unique(x), 2, counts=table).loglik == expected
    assert mt.fit(table.index, 2, counts=table).loglik == expected
    frame = table.rename_axis("x").reset_index().sort_values("x")
    assert mt.fit(frame.x, 2, counts=frame["count"][::-1]).loglik == expected


@each_kind
def test_two_groups_are_found_reported_and_drawn(kind):
    sample, family = kind(np.random.default_rng(0), apart=8)
    selection = mt.select_order(sample, family=family, k_max=2, n_resamples=39, rng=0)
    assert selection.k == 2
    membership = selection.fit.membership
    assert membership.sum(axis=1) == pytest.approx(np.ones(150))
    assert "taken as" in repr(selection) and "nan" not in repr(selection)
    copy = pickle.loads(pickle.dumps(selection))
    assert repr(copy) == repr(selection) and (copy.fit.membership == membership).all()
    for ax in (selection.plot(), selection.fit.plot_qq()):
        assert all(np.isfinite(line.get_xydata()).all() for line in ax.lines)
    plt.close("all")


@each_kind
@pytest.mark.parametrize("method", METHODS[1:])
def test_every_method_takes_every_kind(kind, method, request):
    if kind is truncated and method == "addition":
        request.applymarker(pytest.mark.xfail(reason="the null fit is not identified", strict=True))
    sample, family = kind(np.random.default_rng(0), apart=8)
    assert mt.order_test(sample, family=family, method=method, n_resamples=19, rng=0).pvalue <= 0.05


@each_kind
@pytest.mark.parametrize("k", [1, 2])
def test_replicates_are_recorded_as_the_data_were(kind, k):
    """If they were not, the p-values would not be uniform."""
    rng, p = np.random.default_rng(0), []
    for _ in range(100):
        sample, family = kind(rng, 60, apart=1 if k == 1 else 8)
        p.append(mt.order_test(sample, k, family=family, n_resamples=9, rng=rng).pvalue)
    assert_rate(np.array(p) <= 0.3, 0.3)


def test_classes_are_drawn_with_their_own_widths():
    counts = np.histogram(X, EDGES)[0]
    ax = mt.fit(pd.cut(X, EDGES), 2).plot()
    bars = ax.patches[0].get_data()
    assert bars.edges == pytest.approx(EDGES[1:-1])
    assert bars.values == pytest.approx((counts / 200 / np.diff(EDGES))[1:-1])
    plt.close("all")


def test_lifetimes_are_drawn_as_scipys_kaplan_meier_curve():
    sample, family = lifetimes(np.random.default_rng(0))
    data = stats.CensoredData.right_censored(sample.lower, np.isinf(sample.upper))
    x, above = mt.fit(sample, 1, family=family).plot().lines[0].get_data()
    assert above[1:] == pytest.approx(stats.ecdf(data).sf.evaluate(x[1:] + 1e-9), abs=1e-4)
    plt.close("all")


def test_a_truncated_density_is_drawn_on_the_scale_of_its_data():
    x = ideal(stats.truncnorm(0, 2), 200)
    at, density = mt.fit(mt.Sample(x, truncation=(0, 2)), 1).plot().lines[0].get_data()
    assert density == pytest.approx(stats.truncnorm.pdf(at.clip(0, 2), 0, 2), rel=0.02)
    plt.close("all")


@pytest.mark.parametrize(
    ("kind", "family"),
    [
        (with_errors, "normal"),
        (with_trials, "binomial"),
        (with_trials, "beta-binomial"),
        (with_exposure, "poisson"),
        (with_exposure, "negative-binomial"),
    ],
)
def test_unlike_rows_are_drawn_so_that_a_right_fit_looks_right(kind, family):
    sample, _ = kind(np.random.default_rng(0), 5000)
    fit = mt.fit(sample, 1, family=family)
    bars = fit.plot().patches[0].get_data()
    reached = np.cumsum(bars.values * np.diff(bars.edges))
    # Kolmogorov's distance exceeds 1.95/√n once in 1,000 samples.
    assert reached == pytest.approx(fit._as_measured.cdf(bars.edges[1:]), abs=1.95 / 5000**0.5)
    plt.close("all")


def test_windows_of_censored_values():
    sample, family = lifetimes(np.random.default_rng(0))
    windows = mt.fit_windows(sample, 1, 100, step=50, family=family)
    for i, rows in enumerate([slice(100), slice(50, 150)]):
        part = mt.Sample.from_intervals(sample.lower[rows], sample.upper[rows])
        fit = mt.fit(part, 1, family=family)
        assert windows.loglik[i] == pytest.approx(fit.loglik, abs=1e-3)
        assert windows.shape[i] == pytest.approx(fit.mixture.shape, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"errors": [1, -1, 1]}, ValueError, "errors must .* not negative; position 1 holds -1"),
        ({"trials": [5, 1, 5]}, ValueError, "not exceed its trials; position 1"),
        ({"trials": 5.5}, ValueError, "trials must be whole"),
        ({"exposure": [1, 0, 1]}, ValueError, "exposure must .* positive"),
        ({"exposure": [1, 1]}, ValueError, "has 2 entries and x has 3"),
        ({"exposure": 1, "trials": 5}, ValueError, "not both"),
        ({"errors": 1, "censored": [0, 1, 0]}, ValueError, "cannot be combined"),
        ({"truncation": (2, None)}, ValueError, "within the truncation limits.*position 0"),
        ({"truncation": (5, 0)}, ValueError, "low limit below"),
        ({"truncation": 0}, TypeError, "pair"),
        ({"censored": [0, 2, 0]}, ValueError, "True or False; position 1"),
        ({"censored": True}, ValueError, "wholly censored"),
        ({"resolution": -1}, ValueError, "resolution must .* above 0"),
        ({"counts": [1, -1, 1]}, ValueError, "counts must .* not negative"),
        ({"trials": 5}, ValueError, "normal components cannot use trials.*'binomial'"),
        ({"errors": [1, np.nan, 1]}, ValueError, "errors must have no missing values"),
    ],
)
def test_bad_samples(options, error, message):
    with pytest.raises(error, match=message):
        mt.fit(mt.Sample([1, 2, 4], **options), 1)


def test_reversed_intervals():
    with pytest.raises(ValueError, match="lower must not exceed upper; position 1"):
        mt.Sample.from_intervals([0, 3], [1, 2])


@pytest.mark.parametrize("name", ["exposure", "censored", "errors", "truncation", "resolution"])
@pytest.mark.parametrize(
    "call", [mt.select_order, mt.order_test, lambda x, **options: mt.fit(x, 1, **options)]
)
def test_a_misplaced_argument_is_shown_its_sample(call, name):
    with pytest.raises(TypeError, match=rf"mt\.Sample\(x, {name}={name}\)"):
        call(X, **{name: np.ones(200)})
