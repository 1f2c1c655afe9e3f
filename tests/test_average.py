"""The average likelihood ratio, and the default that starts with it."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import special, stats
from support import assert_rate, ideal, seeds, two_groups

import mixtest as mt

FAMILIES = [
    mt.Normal(),
    mt.Normal(equal_scale=True),
    mt.Normal(scale=1),
    mt.Cauchy(),
    mt.Cauchy(scale=1),
    mt.Exponential(),
    mt.Gamma(shape=0.3),
]


def lattice(n):
    """The lighter component's weight, gap and relative width, and each mixture's prior weight."""
    u, v, t = np.tile((np.outer([1, 94, 668], np.arange(1021)) % 1021 + 0.5) / 1021, 2)
    t = t * np.sqrt(np.log(3)) - (1 - t) * np.sqrt(-np.log(0.15))
    w, gap, width = 0.5 * (2 / n) ** u**2, np.repeat([5, -5], 1021) * v**2, np.exp(t * abs(t))
    # The density w^¼ in the weight is w^1.25 in its logarithm. The rest is the Jacobian.
    return w, gap, width, w**1.25 * u * v * abs(t)


def average_ratio(x):
    """Over the 512 mixtures of mean 0 and variance 1 whose expected gain is nearest to 9."""
    n = len(x)
    w, gap, width, prior = lattice(n)
    sd = np.sqrt(1 - w + w * width**2 + w * (1 - w) * gap**2)

    def log_ratios(z):
        y = w * gap + sd * z[:, None]
        density = sd * ((1 - w) * stats.norm.pdf(y) + w * stats.norm.pdf(y, gap, width))
        return np.log(density) - stats.norm.logpdf(z[:, None])

    # Expectations take the tails to end where a thousandth of an observation lies beyond.
    grid, reach = np.linspace(-7, 7, 701), stats.norm.isf(0.001 / n)
    grid, chances = grid.clip(-reach, reach), stats.norm.pdf(grid) / stats.norm.pdf(grid).sum()
    scores = np.column_stack([grid, grid**2 - chances @ grid**2])
    scores /= np.sqrt(chances @ scores**2)

    def less_scores(values):
        return values - scores @ (scores.T * chances @ values)

    logs = log_ratios(grid)
    roots = less_scores(np.exp(logs / 2))
    gain = 4 * n * chances @ (roots - chances @ roots) ** 2
    kept = np.argsort(abs(np.log(gain / 9)))[:512]
    # The scores sum to 0 at the fit, so a ratio may be scaled to mean 1 with or without them.
    mean = np.minimum(chances @ np.exp(logs), chances @ np.exp(less_scores(logs)))
    ratios = np.exp(log_ratios(stats.zscore(x)).sum(axis=0)) / mean**n
    return np.average(ratios[kept], weights=prior[kept])


def poisson_ratio(held, expected):
    return stats.poisson.pmf(held, held) / stats.poisson.pmf(held, min(held, expected))


def crowded_run(x):
    """The ratio of the most crowded run of neighbours, over the number of runs."""
    expected, runs = len(x) * stats.norm.cdf(np.sort(stats.zscore(x))), (3, 5, 8, 13, 21)
    ratios = [poisson_ratio(m, (expected[m:] - expected[:-m]).min()) for m in runs]
    return max(ratios) / (len(runs) * len(x))


def statistic(x):
    return mt.order_test(x, method="alr", n_resamples=1).statistic


SMALL_SAMPLES = {
    "one group": lambda n: two_groups(n, gap=0),
    "overlapping": lambda n: two_groups(n, gap=3.5),
    "apart": lambda n: two_groups(n, gap=6),
    "two far out": lambda n: np.r_[two_groups(n - 2, gap=0), 4, 4.4],
    "a tight cluster": lambda n: np.r_[two_groups(n - 9, gap=0), 0.3 + two_groups(9, 1, 0) / 1000],
}


@pytest.mark.parametrize("n", [30, 60, 100])
@pytest.mark.parametrize("name", SMALL_SAMPLES)
def test_statistic_is_the_stated_average(name, n):
    """The library interpolates each log ratio in a table, which is good to about 0.001 a value."""
    x = SMALL_SAMPLES[name](n)
    expected = 2 * np.log1p(average_ratio(x) + 0.01 * crowded_run(x))
    assert statistic(x) == pytest.approx(expected, abs=0.002 * n)


@pytest.mark.parametrize(
    ("n", "w", "gap", "width"),
    [(400, 0.3, 2.2, 1), (400, 0.05, 3, 1), (3000, 0.3, 1.6, 1), (3000, 0.3, 0, 0.55)],
)
def test_bins_keep_the_stated_average_of_a_large_sample(n, w, gap, width):
    """An average over the whole lattice would be about 3 lower."""
    x = ideal(mt.Mixture("normal", [1 - w, w], [0, gap], [1, width]), n)
    assert statistic(x) == pytest.approx(2 * np.log1p(average_ratio(x)), abs=1)


def test_a_crowded_bin_has_its_share_of_the_average():
    x = np.r_[ideal(stats.norm(), 2000), [0.3] * 100].round(1)
    expected = len(x) * np.ptp(stats.norm.cdf([0.25, 0.35], x.mean(), x.std()))
    ratio = poisson_ratio(np.sum(x == 0.3), expected)
    # The range holds 50 to 100 bins, and as many pairs of them.
    low, high = 2 * np.log(0.01 * ratio / np.array([200, 100]))
    assert low < statistic(mt.Sample(x, resolution=0.1)) < high


@pytest.mark.parametrize("n", [25, 400])
def test_level_with_each_samples_own_bootstrap(n):
    """Each family alone shows a gross fault, and all together a slight one that they share."""
    rng = np.random.default_rng(n)

    def pvalues(family):
        samples = mt.Mixture(family).sample((100, n), rng)
        return [mt.order_test(x, family=family, n_resamples=19, rng=rng).pvalue for x in samples]

    found = np.array([pvalues(family) for family in FAMILIES])
    for p in (*found, found.ravel()):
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


SEVERAL = {
    "overlapping": (mt.Mixture("normal", loc=[0, 2.5]), 300),
    "nested": (mt.Mixture("normal", [0.6, 0.4], [0, 0.5], [1, 3]), 300),
    "few values": (mt.Mixture("normal", [0.6, 0.4], [0, 3.5]), 60),
    "three": (mt.Mixture("normal", loc=[0, 3, 6.5]), 1000),
}


def test_level_with_several_components():
    rng = np.random.default_rng(0)
    found = [
        [
            mt.order_test(x, truth.k, n_resamples=19, rng=rng).pvalue
            for x in truth.sample((80, n), rng)
        ]
        for truth, n in SEVERAL.values()
    ]
    for p in (*np.array(found), np.ravel(found)):
        for level in (0.1, 0.5):
            assert_rate(p <= level, level)


@settings(max_examples=20)
@given(seeds)
def test_a_further_distant_group_is_never_missed(seed):
    rng = np.random.default_rng(seed)
    k, n = rng.integers(3, 6), int(10 ** rng.uniform(2.5, 5))
    loc = np.cumsum(10 ** rng.uniform(1, 3, k))
    truth = mt.Mixture("normal", rng.dirichlet([20] * k), loc, 2 ** rng.uniform(-1, 1, k))
    assert mt.order_test(ideal(truth, n), k - 1, n_resamples=99, rng=rng).pvalue == 0.01


def test_beside_a_distant_group_a_split_is_about_as_evident_as_alone():
    """The distant group tells nothing of the split, and doubles the places to look."""
    split = ideal(mt.Mixture("normal", loc=[0, 2.5]), 500)
    alone = mt.order_test(split, rng=0).pvalue
    beside = mt.order_test(np.r_[split, ideal(stats.norm(50, 1.3), 500)], 2, rng=0).pvalue
    assert alone < 0.001 and alone / 10 < beside < 10 * alone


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
    assert [test.method for test in mt.select_order(x, family="normal").tests[:2]] == ["alr"] * 2
    family = mt.Normal(equal_scale=True)
    selection = mt.select_order(x, family=family, rng=0)
    assert [test.method for test in selection.tests] == ["alr", "mlrt"]
    assert "Average likelihood-ratio test, then modified likelihood-ratio tests" in repr(selection)
    second, named = (mt.order_test(x, 2, family=family, method=m, rng=0) for m in ("auto", "mlrt"))
    assert (second.statistic, second.pvalue) == (named.statistic, named.pvalue)
    # One test has one alternative, under whichever name it was asked for.
    assert second.alt_fit.loglik == named.alt_fit.loglik
    assert mt.order_test(np.arange(50) % 7, family="poisson").method == "mlrt"


def test_says_at_once_what_it_cannot_test():
    with pytest.raises(ValueError, match=r"truncated.*'auto'"):
        mt.select_order(mt.Sample(two_groups(200), truncation=(-9, None)), method="alr")
    with pytest.raises(ValueError, match="not poisson ones"):
        mt.order_test(np.arange(50) % 7, family="poisson", method="alr")


def test_a_limiting_distribution_for_one_component_is_not_used_for_more():
    with pytest.raises(ValueError, match="at k = 1 only"):
        mt.select_order(two_groups(200), method="mlrt", calibration="limit")


def test_the_default_finds_a_third_component_in_very_coarse_data():
    for x in mt.Mixture("normal", loc=[0, 1.5, 9]).sample((6, 100_000), 0):
        assert mt.order_test((x / 2.5).round(), 2, n_resamples=39, rng=0).pvalue <= 0.05
