"""Pictures, widgets and checks for chapter 3, "Why chi-squared fails"."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from .. import Mixture
from .._base.checks import Array
from ._exercises import checker, compare
from ._explorer import Drawing, Explorer, canvas, log_slider, slider
from ._style import COLOURS, GREY


def plot_tail(ax: Axes, statistics: Array, df: int, title: str) -> Axes:
    """The share of `statistics` beyond each value, give or take two standard errors, and χ²'s."""
    count = len(statistics)
    t = np.linspace(1e-6, max(np.quantile(statistics, 0.995), stats.chi2.isf(0.005, df)), 300)
    tail = (statistics >= t[:, None]).mean(axis=1)
    margin = 2 * np.sqrt(tail * (1 - tail) / count)
    ax.fill_between(t, tail - margin, tail + margin, color=COLOURS[0], alpha=0.2, lw=0)
    ax.plot(t, tail, color=COLOURS[0], label=f"{count:,} simulations")
    ax.plot(t, stats.chi2.sf(t, df), "k--", label=rf"$\chi^2_{df}$")
    ax.axhline(0.05, color=GREY, zorder=0)
    ax.set(yscale="log", ylim=(0.005, 1.05), xlabel="t", ylabel="P(statistic ≥ t)", title=title)
    ax.set_yticks([0.01, 0.05, 0.2, 0.5, 1], ["0.01", "0.05", "0.2", "0.5", "1"])
    ax.legend(loc="upper right")
    return ax


def surface_widget() -> Explorer:
    """The likelihood ratio of (1 − θ) N(0, 1) + θ N(m, 1) against N(0, 1), over m and θ."""
    locations, thetas = np.linspace(-4, 4, 81), np.linspace(0, 0.999, 80) ** 3

    def draw(n: int, weight: float, sample: int) -> Drawing:
        x = Mixture("normal", [1 - weight, weight], [0, 2]).sample(n, rng=sample)
        excess = np.expm1(locations[:, None] * x - locations[:, None] ** 2 / 2)
        surface = np.array([2 * np.log1p(theta * excess).sum(axis=1) for theta in thetas])
        profile = surface.max(axis=0)
        best, top = locations[profile.argmax()], profile.max()
        theta, reach = thetas[surface[:, profile.argmax()].argmax()], max(top, 4)
        figure, (left, right) = canvas(2)
        image = left.pcolormesh(
            locations, np.cbrt(thetas), surface, cmap="RdBu_r", vmin=-reach, vmax=reach
        )
        figure.colorbar(image, label="twice the gain over the null", extend="min")
        left.plot([-4, 4, np.nan, 0, 0], [0, 0, np.nan, 0, 1], "k", lw=2, clip_on=False)
        left.plot(best, np.cbrt(theta), "*", color=COLOURS[6], mec="black", ms=13, clip_on=False)
        ticks = [0, 0.01, 0.1, 0.5, 1]
        left.set_yticks(np.cbrt(ticks), [f"{tick:g}" for tick in ticks])
        left.set(
            xlabel="location m",
            ylabel="weight θ",
            title="the null (black) and the maximum (star)",
            ylim=(0, 1),
        )
        right.plot(locations, profile)
        right.axhline(stats.chi2.isf(0.1, 1), color="black", ls="--", label="5% point for one m")
        right.set(xlabel="location m", ylabel="Λ(m)", ylim=(-0.02 * reach, 1.25 * reach))
        right.set_title("the best weight at each m")
        right.legend(loc="upper left")
        if top < 0.05:
            return figure, "No second component gains anything to speak of in this sample."
        return figure, f"The maximum is Λ = {top:.1f}, near m = {best:.1f} and θ = {theta:.2g}."

    return Explorer(
        draw,
        n=log_slider("n", [30, 100, 300, 1000], 300),
        weight=slider("true weight at m = 2", 0.0, 0.0, 0.2, 0.02),
        sample=slider("sample", 13, 1, 30, 1),
    )


@checker
def check_monte_carlo_pvalue(answer: Callable[..., Any]) -> None:
    """Exercise 3.1."""
    null = np.array([0, 0, 0, 0, 0.4, 1.1, 2.5, 3.0, 6.2])
    for observed in (2.8, 9.0, 0.0):
        b, above, total = np.sum(null >= observed), np.sum(null > observed), len(null)
        mistakes = {
            "Count the data as one more sample: add 1 above and below the line.": b / total,
            "Add 1 to the denominator too.": (b + 1) / total,
            "Add 1 to the numerator too.": b / (total + 1),
            "A tie reaches the observed statistic: use >=.": (above + 1) / (total + 1),
            "That is the wrong tail: large values count.": (total - b + 1) / (total + 1),
        }
        case = f"For the statistic {observed} and the replicates {null}"
        compare(answer(observed, null), (b + 1) / (total + 1), case, mistakes)


@checker
def check_boundary_pvalue(answer: Callable[..., Any]) -> None:
    """Exercise 3.2."""
    for t in (2.0, 5.5):
        tail = stats.chi2.sf(t, 1)
        mistakes = {
            "That is Wilks' p-value. Half of the null distribution sits at 0.": tail,
            "That is the chance of a smaller statistic.": 1 - tail / 2,
            "One weight is free, so use one degree of freedom.": stats.chi2.sf(t, 2) / 2,
            "The statistic is Z², so take its square root first.": stats.norm.sf(t),
        }
        compare(answer(t), tail / 2, f"For the statistic {t}", mistakes)
    at_zero = {"Every statistic is at least 0, so the p-value of 0 is 1, not 1/2.": 0.5}
    compare(answer(0.0), 1.0, "For the statistic 0", at_zero)
