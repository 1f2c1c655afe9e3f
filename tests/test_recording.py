"""Rounding that is inferred, values that are not groups, and the files that stand for both."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy import stats
from support import DATA, ideal, sample_file, seeds

import mixtest as mt


def select(x, family="normal", **options):
    x = sample_file(x) if isinstance(x, str) else x
    return mt.select_order(x, family=family, n_resamples=199, rng=0, **options)


def table(name):
    return pd.read_csv(DATA / "samples" / f"{name}.csv")


def assert_near(fit, **truth):
    """Within 3.5 of the fit's own standard errors, which must be small for that to mean much."""
    for name, value in truth.items():
        errors = getattr(fit.standard_errors, name)
        assert (errors < 0.15 * np.array(value)).all(), fit
        assert (np.abs(getattr(fit.mixture, name) - value) < 3.5 * errors).all(), fit


@pytest.mark.parametrize(("name", "k", "value"), [("one_outlier", 1, 50), ("sentinel", 2, -9999)])
def test_an_outlier_is_set_apart_but_not_dropped(name, k, value):
    x, selection = sample_file(name), select(name)
    assert (selection.k, selection.outliers.tolist(), selection.point_masses) == (k, [value], {})
    assert selection.fit.membership.sum(axis=1) == pytest.approx(1.0 * (x != value))
    assert selection.notes[0].code == "outliers" and str(value) in repr(selection)
    assert f"outlier at {value}" in selection.plot().get_legend_handles_labels()[1]
    plt.close("all")


def test_a_point_mass_is_set_apart_but_not_dropped():
    x, selection = sample_file("many_zeros"), select("many_zeros")
    zeros = np.count_nonzero(x == 0)
    assert (selection.k, selection.point_masses, len(selection.outliers)) == (1, {0: zeros}, 0)
    assert selection.fit.membership[:, 0] == pytest.approx(1.0 * (x != 0))
    assert f"point mass: {zeros} at 0" in selection.plot().get_legend_handles_labels()[1]
    plt.close("all")


def test_exact_zeros_beside_a_positive_family():
    selection = select(np.r_[ideal(stats.lognorm(0.5), 150), [0] * 30], "lognormal")
    assert (selection.k, selection.point_masses) == (1, {0: 30})


def test_a_pile_at_a_limit_is_censoring():
    x, selection = sample_file("censored"), select("censored")
    assert (selection.k, selection.point_masses) == (1, {})
    expected = stats.norm.fit(stats.CensoredData.right_censored(x, x == 1))
    assert [*selection.fit.mixture.loc, *selection.fit.mixture.scale] == pytest.approx(
        expected, abs=1e-3
    )
    assert "censored at 1," in repr(selection)
    assert "censored at -1," in repr(select(-x))


def test_two_limits():
    selection = select("two_limits")
    assert selection.k == 2
    assert "censored at 2," in repr(selection) and "censored at 45," in repr(selection)


@settings(max_examples=10)
@given(seeds)
def test_a_cap_leaves_the_estimates_of_the_uncapped_values(seed):
    rng = np.random.default_rng(seed)
    x = np.minimum(rng.normal(10, 2, 400), rng.uniform(10, 13))
    assert_near(mt.fit(x.round(1) if seed % 2 else x, 1), loc=10, scale=2)


@pytest.mark.parametrize(
    ("name", "k"),
    [
        ("rounded", 1),
        ("histogram", 2),
        ("two_values", 2),
        ("significant_figures", 1),
        ("half_inches", 1),
        ("heaped_ages", 1),
    ],
)
def test_rounding_is_no_group(name, k):
    values, counts = np.unique(sample_file(name), return_counts=True)
    for selection in (select(name), select(values, counts=counts)):
        assert (selection.k, selection.point_masses, len(selection.outliers)) == (k, {}, 0)
        assert "taken as" in repr(selection)


def test_plain_rounding_is_rarely_taken_for_a_limit():
    samples = np.random.default_rng(0).normal(0.3, 1.5, (200, 300)).round()
    assert sum("censored" in repr(mt.fit(x, 1)) for x in samples) <= 4


def test_bars_stop_at_a_limit_and_follow_the_rounding():
    assert mt.fit(sample_file("censored"), 1).plot().patches[0].get_data().edges[-1] <= 1
    edges = mt.fit(sample_file("significant_figures"), 1).plot().patches[0].get_data().edges
    assert np.diff(edges[edges > 10]) == pytest.approx(1)
    plt.close("all")


def test_converted_degrees():
    rows = table("converted_degrees")
    assert select(rows.x, counts=rows["count"]).k == 1


def test_completed_days():
    selection = select("floored_waits", "exponential")
    assert selection.k == 1 and "rounded down" in repr(selection)
    # Floored exponential values are geometric, whose estimate has a closed form.
    mean = 1 / np.log1p(1 / sample_file("floored_waits").mean())
    assert selection.fit.mixture.means == pytest.approx([mean], rel=1e-4)
    assert_near(selection.fit, scale=5)


def test_tight_groups_of_whole_numbers():
    selection = select("tight_integers")
    assert (selection.k, selection.point_masses) == (3, {})
    assert_near(selection.fit, scale=0.4)


@pytest.mark.parametrize("sd", [0.4, 1])
def test_estimates_describe_the_values_before_rounding(sd):
    fit = mt.fit(np.random.default_rng(0).normal(10.2, sd, 5000).round(), 1)
    assert_near(fit, loc=10.2, scale=sd)


def test_open_classes():
    rows = table("open_bins")
    selection = select(mt.Sample.from_intervals(rows.lower, rows.upper, counts=rows["count"]))
    assert selection.k == 1
    assert_near(selection.fit, loc=50, scale=10)


def test_uneven_middles_of_classes_ask_for_their_edges():
    with pytest.raises(ValueError, match="from_intervals"):
        select([30, 40, 47.5, 52.5, 60, 72.5], counts=[80, 240, 190, 190, 240, 70])


def test_lifetimes():
    rows = table("lifetimes")
    selection = select(mt.Sample(rows.x, censored=rows.censored), "weibull")
    assert selection.k == 1
    assert_near(selection.fit, shape=2, scale=100)


def test_ages_with_errors():
    rows = table("ages_with_errors")
    assert select(mt.Sample(rows.x, errors=rows.error)).k == 1


def test_read_depths():
    rows = table("read_depths")
    selection = select(mt.Sample(rows.x, trials=rows.trials), "beta-binomial")
    assert selection.k == 2
    assert_near(selection.fit, loc=[0.2, 0.45])


def test_claims():
    rows = table("claims")
    selection = select(mt.Sample(rows.x, exposure=rows.exposure), "poisson")
    assert selection.k == 1
    assert selection.fit.mixture.loc == pytest.approx([rows.x.sum() / rows.exposure.sum()])
    assert_near(selection.fit, loc=0.4)


@pytest.mark.parametrize("step", [0.4, 0.5, 0.7, 1])
@pytest.mark.parametrize("k", [2, 3, 4])
def test_the_peaks_and_valleys_of_coarsely_rounded_groups_are_no_comb(k, step):
    x = mt.Mixture("normal", loc=4.3 * np.arange(k)).sample(50_000, k)
    x = step * np.round(x / step)
    assert mt.fit(x, k).loglik == pytest.approx(mt.fit(mt.Sample(x, resolution=step), k).loglik)


@pytest.mark.parametrize(("step", "mean"), [(0.2, 8), (0.5, 7.5), (2, 80), (5, 75), (50, 750)])
def test_even_steps_that_just_pass_a_power_of_ten_are_not_significant_figures(step, mean):
    x = step * np.round(np.random.default_rng(0).normal(mean, mean / 7, 50_000) / step)
    assert mt.fit(x, 1).loglik == pytest.approx(mt.fit(mt.Sample(x, resolution=step), 1).loglik)


def pooling_step(x):
    """The width of the cells in which a comb was pooled, or 0."""
    found = re.search(r"pooled in steps of ([\d.]+)", repr(mt.fit(x, 1)))
    return float(found[1]) if found else 0


REPEATS = {
    "resampled": lambda x, rng: rng.choice(x, len(x)),
    "entered four times": lambda x, rng: np.repeat(x, 4),
    "in clusters": lambda x, rng: np.repeat(x, rng.geometric(0.2, len(x))),
}


@pytest.mark.parametrize("how", REPEATS)
def test_repeated_rows_are_seldom_taken_for_a_comb(how):
    rng = np.random.default_rng(0)
    samples = (REPEATS[how](x, rng) for x in rng.normal(100, 10, (60, 1000)).round())
    assert np.count_nonzero([pooling_step(x) for x in samples]) <= 6


@pytest.mark.parametrize("how", REPEATS)
def test_heaping_is_found_among_repeated_rows(how):
    rng = np.random.default_rng(0)
    step = rng.choice([1, 5], 2000, p=[0.6, 0.4])
    x = step * np.round(rng.normal(45, 12, 2000) / step)
    assert pooling_step(REPEATS[how](x, rng)) == pytest.approx(5, abs=0.1)


def test_heaps_within_heaps_are_pooled_in_the_longer_period():
    rng = np.random.default_rng(0)
    step = rng.choice([1, 5, 10], 5000, p=[0.5, 0.25, 0.25])
    x = step * np.round(rng.normal(45, 12, 5000) / step)
    assert pooling_step(x) == pytest.approx(10, abs=0.2)


def test_a_point_mass_hides_no_comb():
    assert pooling_step(np.r_[sample_file("heaped_ages"), [47] * 1000]) == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize("k", [5, 8])
@pytest.mark.parametrize("gap", [4, 5.5, 7])
def test_evenly_spaced_groups_of_a_few_steps_are_no_comb(k, gap):
    x = mt.Mixture("normal", loc=0.3 + gap * np.arange(k), scale=0.8).sample(5000, 0)
    assert not pooling_step(x.round())


@pytest.mark.parametrize("factor", [2.2046, 2.54, 4.184])
@pytest.mark.parametrize("n", [3000, 20_000])
def test_converted_units_are_pooled_in_their_own_period_among_two_groups(factor, n):
    """A whole multiple of a period near the true one is a comb too, but leaves a pattern."""
    samples = mt.Mixture("normal", [0.6, 0.4], [67, 79], 3).sample((8, n), 0)
    steps = [pooling_step(np.round(factor * x.round())) for x in samples]
    assert steps == pytest.approx([factor] * 8, rel=0.01)


@pytest.mark.parametrize("figures", [2, 3])
@pytest.mark.parametrize("mean", [8, 10, 13])
def test_a_change_of_step_is_no_comb_in_a_huge_sample(figures, mean):
    x = mt.Mixture("normal", [0.6, 0.4], [mean, mean + 8], 1.5).sample(10**6, 0)
    step = 10 ** (np.floor(np.log10(abs(x))) + 1 - figures)
    assert not pooling_step(step * np.round(x / step))
