"""Pictures, widgets and checks for chapter 10, "Choosing a test"."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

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


def plot_contest(axes: np.ndarray, truths: Mapping[str, Mixture], table: pd.DataFrame) -> None:
    """Each truth, above every method's rate of rejection with its 95% interval."""
    for (top, ax), (name, truth) in zip(axes.T, truths.items(), strict=True):
        plot_truth(top, truth, name).set(yticks=[], xticks=[], xlabel="")
        top.spines.left.set_visible(False)
        rows = table[table.truth == name]
        colours = [COLOURS[1 if m in ("aic", "bic") else 0] for m in rows.method]
        errors = 100 * np.maximum([rows.power - rows.low, rows.high - rows.power], 0)
        ax.barh(rows.method, 100 * rows.power, xerr=errors, color=colours, error_kw={"lw": 1})
        ax.axvline(100 * rows.level.iloc[0], color="black", ls=":", lw=1)
        ax.set(xlim=(0, 100), xlabel="rejected (%)", ylim=(len(rows) - 0.4, -0.6))
        ax.tick_params(labelleft=ax is axes[1, 0])


def plot_choices(ax: Axes, chosen: pd.DataFrame, true_k: int) -> Axes:
    """For each method, a column of `chosen`, how often it finds too few, enough and too many."""
    left = np.zeros(chosen.shape[1])
    for sign, label, colour in (
        (-1, "too few", GREY),
        (0, "right", COLOURS[4]),
        (1, "too many", COLOURS[1]),
    ):
        shares = 100 * (np.sign(chosen - true_k) == sign).mean().to_numpy()
        bars = ax.barh(chosen.columns, shares, left=left, color=colour, label=label)
        ax.bar_label(bars, [f"{s:.0f}" * bool(s >= 3) for s in shares], label_type="center")
        left = left + shares
    ax.set(xlim=(0, 100), xlabel="samples (%)", ylim=(len(left) - 0.4, -1.7))
    ax.legend(loc="upper center", ncols=3)
    return ax


def plot_rates(axes: Sequence[Axes], rates: pd.DataFrame, trials: int) -> None:
    """A panel for each truth in the index (truth, n), and a curve for each column."""
    for ax, name in zip(axes, rates.index.unique(0), strict=True):
        rows = rates.loc[name]
        for marker, (method, rate) in zip("os^", rows.items(), strict=True):
            error = 200 * np.sqrt(rate * (1 - rate) / trials)
            ax.errorbar(rows.index, 100 * rate, error, marker=marker, capsize=3, label=method)
        ax.axhline(5, color=GREY, zorder=0)
        ax.set(title=name, xscale="log", xlabel="sample size n", ylim=(-3, 103))
        ax.set_xticks(rows.index, [f"{n:,}" for n in rows.index])
        ax.set_xticks([], minor=True)
    axes[0].set_ylabel("two components chosen (%)")
    axes[0].legend(loc="upper right")


def plot_timings(ax: Axes, seconds: Mapping[str, float]) -> Axes:
    ax.plot(1000 * np.array(list(seconds.values())), list(seconds), "o")
    ax.set(xscale="log", xlabel="milliseconds", ylim=(len(seconds) - 0.5, -0.5))
    ax.grid(color=GREY, lw=0.5)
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
        enough = np.flatnonzero(table.power >= target)
        if not enough.size:
            last = table.power.iloc[-1]
            return figure, f"Even n = {sizes[-1]:,} gives a power of only about {last:.0%}."
        i = enough[0]
        where = f"between n = {sizes[i - 1]:,} and {sizes[i]:,}" if i else f"by n = {sizes[0]}"
        return figure, f"The power of {method!r} reaches {target:.0%} {where}."

    return Explorer(
        draw,
        button="Simulate",
        separation=slider("separation", 2.0, 0.0, 4.0, 0.25),
        weight=slider("second weight", 0.5, 0.05, 0.5, 0.05),
        scale=slider("second scale", 1.0, 0.25, 2.0, 0.25),
        method=widgets.Dropdown(options=["auto", "em", "lrt", "addition"], description="method"),
    )


@checker
def check_bic_level(answer: Callable[..., Any]) -> None:
    """Exercise 10.1."""
    null: Array = np.linspace(0.05, 60, 600)
    for n in (50, 1000):
        right = np.mean(null > 3 * np.log(n))
        mistakes = {
            "A normal component adds three parameters.": np.mean(null > np.log(n)),
            "Count the weight too: it is the third parameter.": np.mean(null > 2 * np.log(n)),
            "Only the extra parameters count, and not all five.": np.mean(null > 5 * np.log(n)),
            "The likelihood ratio is doubled already.": np.mean(2 * null > 3 * np.log(n)),
            "That is AIC's level. BIC's threshold depends on n.": np.mean(null > 6),
            "Use the natural logarithm.": np.mean(null > 3 * np.log10(n)),
            "That is the chance of keeping one component.": 1 - right,
        }
        compare(answer(null, n), right, f"For n = {n} and ratios spread from 0 to 60", mistakes)
