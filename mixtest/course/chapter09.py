"""Pictures, widgets and checks for chapter 9, "Nakanishi's experiments"."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

from .. import Cauchy, Mixture, order_test
from .._base.checks import Array
from ._exercises import checker, compare
from ._explorer import Drawing, Explorer, canvas, log_slider, slider
from ._style import COLOURS, GREY

#: Each test keeps one colour and one kind of line throughout the chapter.
LOOKS: dict[str, dict[str, Any]] = {
    "α=2": {"color": COLOURS[5], "ls": "-"},
    "α=1": {"color": COLOURS[1], "ls": "-"},
    "α=0": {"color": COLOURS[0], "ls": "-"},
    "α=−1": {"color": COLOURS[4], "ls": "-"},
    "β=1": {"color": COLOURS[2], "ls": "--"},
    "β=2": {"color": COLOURS[3], "ls": "--"},
    "β=3": {"color": "grey", "ls": "--"},
    "MLRT": {"color": "black", "ls": ":"},
}


class _Clipped(stats.rv_continuous):
    """The standard Cauchy distribution, given that it falls between `a` and `b`."""

    def _pdf(self, x: Array) -> Array:
        return 1 / ((1 + x**2) * (np.arctan(self.b) - np.arctan(self.a)))

    def _cdf(self, x: Array) -> Array:
        return (np.arctan(x) - np.arctan(self.a)) / (np.arctan(self.b) - np.arctan(self.a))

    def _ppf(self, q: Array) -> Array:
        return np.tan((1 - q) * np.arctan(self.a) + q * np.arctan(self.b))


def without_outliers(truth: Mixture, reach: float) -> Mixture:
    """A mixture of unit Cauchy components, each cut off at `reach` from its location."""
    distribution = _Clipped(a=-reach, b=reach)
    return Mixture([distribution(loc=loc) for loc in truth.loc], truth.weights)


def plot_truths(axes: Sequence[Axes], truths: dict[str, dict[str, Mixture]]) -> None:
    """The densities from which the samples come, one family to a panel."""
    ranges = {"normal": (-4, 6), "exponential": (0, 12), "Cauchy": (-6, 12)}
    for ax, (family, mixtures) in zip(axes, truths.items(), strict=True):
        x = np.linspace(*ranges[family], 400)
        for i, (label, mixture) in enumerate(mixtures.items()):
            ax.plot(x, mixture.pdf(x), color=[GREY, *COLOURS][i], label=label)
        ax.set(title=family, xlabel="x")
        if family == "exponential":
            ax.set(yscale="log", ylim=(1e-3, 2), title="exponential (log scale)")
        ax.legend(loc="upper right", handlelength=1)
    axes[0].set_ylabel("density")


def plot_pvalues(axes: Sequence[Axes], pvalues: pd.DataFrame, title: str) -> None:
    """The density of each divergence's p-value in bins of 0.05, one fit to a panel."""
    edges = np.arange(21) / 20
    for ax, fit in zip(axes, ["plain", "penalised"], strict=True):
        for test in list(LOOKS)[:-1]:
            # The shift puts a p-value of exactly 0.05 in the first bin, with the rejections.
            density, _ = np.histogram(pvalues[fit, test] - 1e-9, edges, density=True)
            ax.plot(edges[:-1] + 0.025, density, marker=".", label=test, **LOOKS[test])
        ax.axvspan(0, 0.05, color=GREY, alpha=0.4, lw=0)
        ax.set(xlabel="p-value", xlim=(0, 1), title=f"{title}: {fit} fit")
    axes[0].set_ylabel("density")
    axes[0].legend(ncols=2)


def plot_two_fits(axes: Sequence[Axes], power: pd.DataFrame) -> None:
    """Each divergence's power under the penalised fit against the plain, a family to a panel."""
    for ax, (family, rows) in zip(axes, power.groupby("family", sort=False), strict=True):
        ax.plot([0, 100], [0, 100], color=GREY, zorder=0)
        for test in list(LOOKS)[:-1]:
            points = 100 * rows["plain", test], 100 * rows["penalised", test]
            marker = "o" if test.startswith("α") else "^"
            ax.plot(*points, marker, ms=5, color=LOOKS[test]["color"], alpha=0.8, label=test)
        ax.set(title=family, xlabel="power with the plain fit (%)")
    axes[0].set_ylabel("power with the penalised fit (%)")
    axes[0].legend(loc="lower right", ncols=2, columnspacing=0.5, handletextpad=0)


def plot_suspect(axes: Sequence[Axes], suspect: Array, table: pd.DataFrame, xlabel: str) -> None:
    """Each column of null statistics against a feature of the samples. Zeros are left out."""
    for ax, test in zip(axes, table, strict=True):
        values = table[test].to_numpy()
        top = values > np.quantile(values, 0.95)
        for shown, colour, label in ((~top, "grey", None), (top, COLOURS[5], "top 5%")):
            shown = shown & (values > 1e-5)
            ax.loglog(suspect[shown], values[shown], ".", ms=4, color=colour, label=label)
        ax.set(title=test, xlabel=xlabel)
    axes[0].set_ylabel("statistic")
    axes[0].legend()


def plot_sweep(axes: Sequence[Axes], table: pd.DataFrame) -> None:
    """Power against the penalty, from a table of `power` whose methods are (penalty, test)."""
    for ax, (truth, rows) in zip(axes, table.groupby("truth", sort=False), strict=True):
        penalties, tests = (np.array(part) for part in zip(*rows.method, strict=True))
        for test in dict.fromkeys(tests):
            own, at = 100 * rows.loc[tests == test, ["power", "low", "high"]], tests == test
            ax.plot(penalties[at], own.power, marker=".", label=test, **LOOKS[test])
            colour = LOOKS[test]["color"]
            ax.fill_between(penalties[at], own.low, own.high, color=colour, alpha=0.15, lw=0)
        ax.axvline(np.log(10), color=GREY, zorder=0)
        ax.set(title=f"Cauchy {truth}", xlabel="penalty C", ylim=(0, 100))
    axes[0].set_ylabel("power (%)")
    axes[-1].legend(loc="upper right", ncols=2)


def outlier_widget() -> Explorer:
    """One observation of a Cauchy sample moves outwards, and four tests respond."""
    tests: dict[str, dict[str, Any]] = {
        "α=1": {"method": "divergence", "alpha": 1},
        "α=0": {"method": "divergence", "alpha": 0},
        "β=1": {"method": "divergence", "beta": 1},
        "MLRT": {"method": "mlrt"},
    }

    def draw(outlier: float, gap: float, penalty: float) -> Drawing:
        # Evenly spaced quantiles: a sample with no accidents but the one that we add.
        body = Mixture("cauchy", loc=[-gap / 2, gap / 2]).ppf(np.arange(1, 50) / 50)
        x, family = np.r_[body, outlier], Cauchy(scale=1)
        results = [
            order_test(x, family=family, penalty=penalty, n_resamples=399, rng=0, **options)
            for options in tests.values()
        ]
        p, q = results[0].alt_fit.mixture, results[0].null_fit.mixture
        figure, (left, right) = canvas(2)
        grid = np.sort(np.r_[np.sinh(np.linspace(-4, 10.5, 500)), p.loc])
        left.plot(grid, q.pdf(grid), "--", color="grey", label="one component")
        left.plot(grid, p.pdf(grid), color="black", label="two")
        left.plot(x, 0 * x - 0.01, "|", color=COLOURS[5], label="data")
        left.set_xscale("asinh", linear_width=2)
        left.set_xticks([-10, 0, 10, 100, 1000, 1e4], ["−10", "0", "10", "100", "1,000", "10,000"])
        left.minorticks_off()
        left.set(xlabel="x", ylabel="density", title="the fits")
        left.legend(loc="upper right")
        pvalues = [result.pvalue for result in results]
        right.scatter(list(tests), pvalues, 70, [LOOKS[test]["color"] for test in tests])
        right.axhspan(0.001, 0.05, color=GREY, alpha=0.4, lw=0, zorder=0)
        right.set(yscale="log", ylim=(0.002, 1.3), xlim=(-0.5, 3.5), ylabel="p-value")
        right.set_yticks([0.01, 0.05, 0.2, 1], ["0.01", "0.05", "0.2", "1"])
        right.set_title("a test in the grey band rejects")
        rejecting = [test for test, pvalue in zip(tests, pvalues, strict=True) if pvalue <= 0.05]
        taken = "has" if abs(p.loc[1] - outlier) < 2 < p.loc[1] - gap else "does not have"
        return figure, (
            f"The moving observation {taken} a component of its own. "
            f"Rejecting at 5%: {', '.join(rejecting) or 'none'}."
        )

    return Explorer(
        draw,
        outlier=log_slider("last observation", [3, 10, 30, 100, 300, 1000, 3000, 10_000], 3000),
        gap=slider("true distance", 0.0, 0.0, 4.0, 0.5),
        penalty=log_slider("penalty C", [0, 1, 2.3, 5, 10], 0),
    )


@checker
def check_outlier_chance(answer: Callable[..., Any]) -> None:
    """Exercise 9.1."""
    for m, n in ((30.0, 50), (500.0, 100)):
        one = 2 * stats.cauchy.sf(m)
        mistakes = {
            "That is the chance for one observation, and there are n.": one,
            "An outlier can fall on either side.": 1 - (1 - one / 2) ** n,
            "That is the expected number of outliers, which can exceed 1.": n * one,
            "That is the chance of no outlier.": (1 - one) ** n,
        }
        compare(answer(m, n), 1 - (1 - one) ** n, f"For m = {m:g} and n = {n}", mistakes)


@checker
def check_outlier_gain(answer: Callable[..., Any]) -> None:
    """Exercise 9.2."""
    for m, n, c in ((1000.0, 50, 2.0), (5000.0, 100, 0.0)):
        w = (1 + c) / (n + 2 * c)
        own, rest, fine = np.log(w * m**2), (n - 1) * np.log1p(-w), c * np.log(4 * w * (1 - w))
        plain = np.log(m**2 / n) + (n - 1) * np.log1p(-1 / n) + c * np.log(4 * (n - 1) / n**2)
        mistakes = {
            "The statistic is twice the gain.": own + rest + fine,
            "Each of the other n − 1 observations loses a factor 1 − w.": 2 * (own + fine),
            "The penalty C log 4w(1 − w) is part of the statistic.": 2 * (own + rest),
            "The penalty moves the best weight from 1/n to (1 + C)/(n + 2C).": 2 * plain,
        }
        case = f"For m = {m:g}, n = {n} and C = {c:g}"
        compare(answer(m, n, c), 2 * (own + rest + fine), case, mistakes, rtol=1e-4)
