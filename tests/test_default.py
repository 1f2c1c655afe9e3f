"""The default of `select_order`, which chooses the components' shape with their number."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from support import DATA, ideal, sample_file, scipy_cdf, seeds, two_groups

import mixtest as mt
from mixtest._selection.edges import truncated_aic
from mixtest._selection.modes import lesser_peaks


def select(x, **options):
    return mt.select_order(x, n_resamples=99, rng=0, **options)


def codes(selection):
    return [note.code for note in selection.notes]


def shuffled(x):
    return np.random.default_rng(0).permutation(x)


SHAPES = {
    "lognormal": stats.lognorm(0.7),
    "lognormal from −3": stats.lognorm(0.7, -3),
    "gamma, reflected": stats.pearson3(-1.2),
    "t": stats.t(3),
    "logistic": stats.logistic(),
    "Wald": stats.wald(),
    "triangular": stats.triang(0.5, 5, 2),
    "uniform": stats.uniform(2, 3),
    "beta": stats.beta(2, 9),
    "negative binomial": stats.nbinom(2, 0.1),
}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@each_shape
@pytest.mark.parametrize("n", [200, 20_000])
def test_one_group_of_any_shape(shape, n):
    assert select(ideal(shape, n)).k == 1


@each_shape
def test_two_groups_of_any_shape(shape):
    x = np.r_[ideal(shape, 360), ideal(shape, 240) + np.ceil(5 * shape.std() * 10) / 10]
    selection = select(x)
    assert selection.k == selection.fit.mixture.k == 2
    assert selection.fit.mixture.weights == pytest.approx([0.6, 0.4], abs=0.04)


MENDS = pytest.mark.xfail(strict=True, reason="Its component goes off to mend a large misfit.")


@pytest.mark.parametrize(
    "shape",
    [
        stats.norm(),
        stats.gumbel_l(),
        stats.triang(0.3),
        pytest.param(stats.halfnorm(2), marks=MENDS),
    ],
)
def test_a_rare_group_that_stands_clear_is_found_in_a_large_sample(shape):
    x = np.r_[ideal(shape, 60_000), ideal(shape, 60) + 8 * shape.std()]
    selection = select(x)
    assert selection.k == 2
    labels = selection.fit.membership.argmax(axis=1)
    assert labels[-60:].mean() > 0.9 and labels[:-60].mean() < 0.001


@pytest.mark.parametrize(
    "shape",
    [
        stats.uniform(-1, 3),
        stats.trapezoid(0.15, 0.85, 2),
        stats.beta(1.4, 1.4, -1, 2),
        stats.truncnorm(-1.6, 9),
        stats.gompertz(0.15),
    ],
)
@pytest.mark.parametrize("n", [300, 3000])
def test_ripples_on_a_flat_top_or_at_an_edge_are_no_groups(shape, n):
    assert select(ideal(shape, n)).k == 1


@pytest.mark.parametrize("shape", [stats.truncnorm(-1, 2.5, 4, 3), stats.truncexpon(9, -1, 1e-5)])
def test_the_truncated_shape_has_the_entropy_of_a_distribution_that_it_includes(shape):
    x = np.sort(ideal(shape, 20_000))
    assert truncated_aic(x, x, np.ones(len(x))) / 40_000 == pytest.approx(shape.entropy(), abs=2e-3)


@pytest.mark.parametrize("gap", [30, 3000])
def test_a_group_at_each_end_of_the_range_is_no_truncated_shape(gap):
    assert select(np.r_[ideal(stats.expon(), 7), gap - ideal(stats.expon(), 7)]).k == 2


def test_evenly_spaced_groups_are_not_taken_for_a_flat_top():
    x = ideal(mt.Mixture("normal", loc=6.0 * np.arange(6)), 600)
    assert select(x).k == 6
    assert repr(select(x, k_max=2)).startswith("At least")


def test_peaks_agree_with_scipys_prominences():
    truth = mt.Mixture("normal", [0.5, 0.05, 0.3, 0.15], [0, 4, 8, 11], [1, 0.5, 1.2, 0.6])
    density = truth.pdf(np.linspace(-5, 16, 20_001))
    peaks = signal.find_peaks(density)[0][1:]
    expected = 1 - signal.peak_prominences(density, peaks)[0] / density[peaks]
    theta = np.array([np.log(truth.weights), truth.loc, np.log(truth.scale)])[..., None]
    _, valleys, shares = lesser_peaks(mt.Normal(), theta)
    assert valleys == pytest.approx(expected, abs=0.01)
    assert shares == pytest.approx(truth.weights[1:])


def test_overlapping_normal_groups_are_still_found():
    assert select(ideal(mt.Mixture("normal", [0.8, 0.2], [0, 3]), 1000)).k == 2


@pytest.mark.parametrize(
    ("name", "k"),
    {
        **{"two_groups": 2, "far_apart": 2, "rare_third": 3, "eight_points": 1},
        **{"skewed": 1, "left_skewed": 1, "heavy_tail": 1, "counts": 1, "two_betas": 2},
        **{"one_outlier": 1, "sentinel": 2, "many_zeros": 1, "censored": 1, "two_limits": 2},
        **{"rounded": 1, "histogram": 2, "floored_waits": 1, "tight_integers": 3, "two_values": 2},
        **{"significant_figures": 1, "half_inches": 1, "heaped_ages": 1},
    }.items(),
)
def test_awkward_samples(name, k):
    selection = select(sample_file(name))
    assert selection.k == k and "nan" not in repr(selection)


@pytest.mark.parametrize(
    ("name", "column", "option", "k"),
    [
        ("lifetimes", "censored", "censored", 1),
        ("ages_with_errors", "error", "errors", 1),
        ("read_depths", "trials", "trials", 2),
        ("claims", "exposure", "exposure", 1),
        ("converted_degrees", "count", "counts", 1),
    ],
)
def test_samples_with_more_in_each_row(name, column, option, k):
    table = pd.read_csv(DATA / "samples" / f"{name}.csv")
    assert select(mt.Sample(table.x, **{option: table[column]})).k == k


@pytest.mark.parametrize("name", ["faithful_waiting", "faithful_eruptions"])
def test_old_faithful(name):
    assert mt.select_order(mt.datasets.load(name), rng=0).k == 2


def test_by_family_names_models_that_can_be_fitted():
    x = sample_file("skewed")
    selection = select(x)
    table = selection.by_family
    assert list(table) == ["k", "loglik", "bic"] and table.index[0] == "lognormal"
    assert table.k["lognormal"] == 1 < table.k["normal"]
    logs = np.log(x)
    assert table.loglik["lognormal"] == pytest.approx(
        stats.lognorm(logs.std(), 0, np.exp(logs.mean())).logpdf(x).sum()
    )
    for name, row in table.iterrows():
        assert mt.fit(x, int(row.k), family=name).loglik == pytest.approx(row.loglik, abs=0.5)
    assert "skewed to the right" in repr(selection)
    assert repr(pickle.loads(pickle.dumps(selection))) == repr(selection)


def test_logliks_are_comparable_between_counts_and_rounded_values():
    x = mt.datasets.load("horsekicks")
    table, shares = select(x).by_family, np.bincount(x.astype(int)) / len(x)
    assert table.index[0] == "poisson"
    assert table.loglik["poisson"] == pytest.approx(stats.poisson.logpmf(x, x.mean()).sum())
    normal = mt.fit(x, int(table.k["normal"])).mixture
    cells = scipy_cdf(normal, x + 0.5) - scipy_cdf(normal, x - 0.5)
    assert table.loglik["normal"] == pytest.approx(np.log(cells).sum(), abs=0.01)
    assert (table.loglik <= len(x) * shares @ np.log(shares)).all()


def test_naming_a_family_or_a_method_gives_the_plain_tests():
    x = sample_file("skewed")
    for options in ({"family": "normal"}, {"method": "lrt"}):
        selection = select(x, k_max=3, **options)
        assert selection.k == 3 and selection.by_family.index.tolist() == ["normal"]


def test_a_component_that_only_mends_the_shape_is_reported():
    selection = select(shuffled(ideal(stats.gamma(2, -3), 20_000)))
    assert (selection.k, codes(selection)) == (1, ["too-slight"])
    assert selection.by_family.k["normal"] > 2


def test_a_few_heaps_among_finer_values_are_no_groups():
    x = ideal(stats.norm(24, 3), 300)
    assert select(np.where(np.arange(300) % 5 < 2, 5 * np.round(x / 5), x.round(1))).k == 1


def test_bounds_on_k():
    x = two_groups(300)
    assert select(x, k_min=3).k == 3
    assert repr(select(x, k_max=1)).startswith("At least 1")


def test_a_model_that_plainly_does_not_fit_is_noted():
    x = shuffled(ideal(stats.weibull_min(2), 200))
    assert codes(select(x, family="exponential")) == ["misfit"]
    assert codes(select(x, family="weibull")) == []


def test_dependence_is_noted_but_not_order():
    noise = np.random.default_rng(0).normal(size=420)
    assert "dependence" in codes(select(np.convolve(noise, np.ones(5), "valid")))
    for x in (np.sort(noise), np.r_[noise[:200], 6 + noise[200:]]):
        assert "dependence" not in codes(select(x))


@settings(max_examples=10)
@given(seeds, st.sampled_from([1e-6, 2.54, 1e6]))
def test_units_and_order_do_not_matter(seed, unit):
    rng = np.random.default_rng(seed)
    x = 1 + rng.gamma(2, size=150) + 6 * (rng.random(150) < 0.3 * (seed % 2))
    plain, moved = select(x), select(unit * x[::-1])
    assert moved.k == plain.k
    if unit > 1:  # Values under 1 may also be proportions.
        assert moved.fit.mixture.means == pytest.approx(unit * plain.fit.mixture.means, rel=1e-4)
