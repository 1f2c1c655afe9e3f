"""Pictures, widgets and checks for chapter 10, "Choosing a test"."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from .. import Mixture, plot_power, power
from .._base.checks import Array
from ._exercises import checker, compare
from ._explorer import Drawing, Explorer, canvas, slider
from ._style import COLOURS, GREY


def plot_pvalues(axes: Sequence[Axes], pvalues: Mapping[str, Any]) -> None:
    """Histograms of null p-values, over the band that uniform ones would give."""
    for ax, (title, p) in zip(axes, pvalues.items(), strict=True):
        # Bins closed on the right suit simulated p-values, which are multiples of 1/(B + 1).
        shares = np.histogram(np.asarray(p) * (1 - 1e-9), 10, (0, 1))[0] / len(p)
        margin = 2 * np.sqrt(0.1 * 0.9 / len(p))
        ax.axhspan(0.1 - margin, 0.1 + margin, color=GREY, label="uniform, ± 2 standard errors")
        ax.bar(np.arange(10) / 10 + 0.05, shares, 0.07, color=COLOURS[0])
        ax.set(title=title, xlabel="p-value")
    axes[0].set_ylabel("share of null samples")
    axes[-1].legend(loc="upper right")


def plot_truth(ax: Axes, truth: Mixture, title: str) -> Axes:
    x = np.linspace(-5, 6, 400)
    for j in range(truth.k if truth.k > 1 else 0):
        part = truth.weights[j] * truth.component(j).pdf(x)
        ax.fill_between(x, part, color=COLOURS[j], alpha=0.4, lw=0)
    ax.plot(x, truth.pdf(x), color="black", lw=1.2)
    ax.set(title=title, xlabel="x", ylim=(0, None))
    return ax


def _errors(rows: pd.DataFrame) -> Array:
    return 100 * np.maximum([rows.power - rows.low, rows.high - rows.power], 0)


def plot_contest(axes: np.ndarray, truths: Mapping[str, Mixture], table: pd.DataFrame) -> None:
    """Each truth, above every method's rate of rejection with its 95% interval."""
    for (top, ax), (name, truth) in zip(axes.T, truths.items(), strict=True):
        plot_truth(top, truth, name).set(yticks=[], xticks=[], xlabel="")
        top.spines.left.set_visible(False)
        rows = table[table.truth == name]
        errors = _errors(rows)
        ax.barh(rows.method, 100 * rows.power, xerr=errors, color=COLOURS[4], error_kw={"lw": 1})
        for i, share in enumerate(rows.power):
            ax.text(3 if share > 0.2 else 12, i, f"{100 * share:.0f}", va="center", size="small")
        if truth.k == 1:
            ax.axvline(100 * rows.level.iloc[0], color="black", ls=":", lw=1)
        ax.set(xlim=(0, 100), xlabel="rejected (%)", ylim=(len(rows) - 0.4, -0.6))
        ax.tick_params(labelleft=ax is axes[1, 0])


def plot_rates(axes: Sequence[Axes], table: pd.DataFrame) -> None:
    """A panel for each truth in a table from `power`."""
    for ax, (name, rows) in zip(axes, table.groupby("truth", sort=False), strict=True):
        for marker, (method, own) in zip("os^", rows.groupby("method", sort=False), strict=True):
            ax.errorbar(
                own.n, 100 * own.power, _errors(own), marker=marker, capsize=3, label=method
            )
        ax.axhline(5, color=GREY, zorder=0)
        ax.set(title=name, xscale="log", xlabel="sample size n", ylim=(-3, 103))
        ax.set_xticks(own.n, [f"{n:,}" for n in own.n])
        ax.set_xticks([], minor=True)
    axes[0].set_ylabel("two components chosen (%)")
    axes[0].legend(loc="upper right")


def plot_timings(ax: Axes, seconds: Mapping[str, Mapping[str, float]]) -> Axes:
    for marker, (label, own) in zip("os", seconds.items(), strict=True):
        ax.plot(1000 * np.array(list(own.values())), list(own), marker, label=label)
    ax.set(xscale="log", xlabel="milliseconds", ylim=(len(own) - 0.5, -0.5))
    ax.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
    ax.xaxis.set_major_formatter("{x:g}")
    ax.grid(color=GREY, lw=0.5)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def planning_widget() -> Explorer:
    """The power of a test against a mixture that the reader sets, over the sample size."""
    sizes, trials, target = [50, 100, 200, 400, 800, 1600], 200, 0.8

    def draw(separation: float, weight: float, scale: float, method: str) -> Drawing:
        truth = Mixture("normal", [1 - weight, weight], [0, separation], [1, scale])
        table = power(truth, sizes, method=method, n_trials=trials, n_resamples=499, rng=0)
        figure, (left, right) = canvas(2)
        plot_truth(left, truth, "the mixture that you hope to detect").set_ylabel("density")
        plot_power(table, right).axhline(target, color="black", ls="--", lw=1)
        right.set_title(f"{trials} samples of each size")
        setting = f"For separation {separation:g}, weight {weight:g} and scale {scale:g}"
        enough = np.flatnonzero(table.power >= target)
        if not enough.size:
            last = table.power.iloc[-1]
            return figure, f"{setting}, {method!r} has only {last:.0%} power at n = {sizes[-1]:,}."
        i = enough[0]
        where = f"between n = {sizes[i - 1]:,} and {sizes[i]:,}" if i else f"by n = {sizes[0]}"
        return figure, f"{setting}, the power of {method!r} reaches {target:.0%} {where}."

    return Explorer(
        draw,
        button="Simulate",
        separation=slider("separation", 2.0, 0.0, 4.0, 0.25),
        weight=slider("second weight", 0.5, 0.05, 0.5, 0.05),
        scale=slider("second scale", 1.0, 0.25, 2.0, 0.25),
        method=widgets.Dropdown(options=["auto", "em", "lrt", "addition"], description="method"),
    )


@checker
def check_fair_power(answer: Callable[..., Any]) -> None:
    """Exercise 10.1."""
    null = np.arange(39.0)[::-1]
    alternative = np.array([3, 20, 30.5, 31, 31.5, 34.5, 35, 35.5, 36.5, 37, 37.5, 38, 40])
    reached, passed = (null >= alternative[:, None]).sum(1), (null > alternative[:, None]).sum(1)
    for level in (0.05, 0.11, 0.2):
        p = (reached + 1) / 40
        mistakes = {
            "A tie reaches the statistic: count with >=.": np.mean((passed + 1) / 40 <= level),
            "A p-value equal to the level rejects.": np.mean(p < level),
            "That is the share that is not rejected.": np.mean(p > level),
        }
        case = f"For the null values 0 to 38, the statistics {alternative} and level {level}"
        compare(answer(null, alternative, level), np.mean(p <= level), case, mistakes)
