"""Pictures, widgets and checks for chapter 8, "Divergence tests"."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from .. import Mixture, divergence
from .._base.checks import Array
from .._integrals.divergence import Index
from ._exercises import Wrong, checker, compare
from ._explorer import Drawing, Explorer, canvas, slider
from ._style import COLOURS, GREY


def plot_gap(axes: Sequence[Axes], p: Mixture, q: Mixture, x: Array, xlabel: str) -> None:
    """The difference between two densities, and their ratio."""
    axes[0].plot(x, p.pdf(x) - q.pdf(x))
    axes[0].axhline(0, color=GREY, zorder=0)
    axes[0].set(xlabel=xlabel, ylabel="p − q", title="the difference")
    axes[1].plot(x, p.pdf(x) / q.pdf(x))
    axes[1].axhline(1, color=GREY, zorder=0)
    axes[1].set(xlabel=xlabel, ylabel="p / q", title="the ratio", yscale="log")


def plot_costs(ax: Axes, cost: Callable[[Array, float], Array], alphas: Sequence[float]) -> Axes:
    """What each α charges for a ratio r of the densities."""
    r = np.linspace(0.005, 4, 400)
    for alpha in alphas:
        ax.plot(r, cost(r, alpha), label=f"α = {alpha:g}")
    ax.plot(r, (r - 1) ** 2 / 2, "k:", label="(r − 1)² / 2")
    ax.set(xlabel="ratio r = p / q", ylabel="cost", ylim=(-0.05, 2.5))
    ax.legend(loc="upper center")
    return ax


def plot_curves(ax: Axes, x: Array, curves: dict[str, Any], **settings: Any) -> Axes:
    """Labelled curves. The `settings` go to the Axes."""
    for label, y in curves.items():
        ax.plot(x, y, label=label)
    ax.set(**settings)
    ax.legend()
    return ax


def _pair(family: str, weight: float, distance: float) -> tuple[Mixture, Mixture, Array]:
    """A mixture, one component near it, and the range over which to draw them."""
    weights = [1 - weight, weight]
    if family == "exponential":
        p = Mixture(family, weights, scale=[1, 1 + distance])
        q = Mixture(family, scale=1 + weight * distance)
        return p, q, np.linspace(1e-9, 8 + 3 * distance, 500)
    p = Mixture(family, weights, [0, distance])
    centre = weight * distance if family == "normal" else float(p.ppf(0.5))
    return p, Mixture(family, loc=centre), np.linspace(-5, 6 + 2 * distance, 500)


def mass_widget() -> Explorer:
    """Where along x an α- and a β-divergence gather their mass."""

    def draw(family: str, weight: float, distance: float, alpha: float, beta: float) -> Drawing:
        p, q, x = _pair(family, weight, distance)
        figure, (left, right) = canvas(2)
        left.plot(x, q.pdf(x), "--", color="grey", label="q, one component")
        left.plot(x, p.pdf(x), color="black", label="p, two")
        left.set(xlabel="x", ylabel="density", title="the two densities")
        left.legend(loc="upper right")
        sentences = []
        for colour, (a, b) in zip(COLOURS, [(alpha, None), (None, beta)], strict=False):
            name = f"α = {alpha:g}" if b is None else f"β = {beta:g}"
            total = divergence(p, q, alpha=a, beta=b)
            mass = Index.of(a, b).integrand(p.logpdf(x), q.logpdf(x))
            right.plot(x, mass / mass.max(), color=colour, label=name)
            right.fill_between(x, mass / mass.max(), color=colour, alpha=0.2, lw=0)
            if np.isinf(total):
                sentences.append(f"{name} is infinite.")
            else:
                shown = min(np.trapezoid(mass, x) / total, 1)
                sentences.append(f"{name} gives {total:.2g}, with {shown:.0%} of it in view.")
        right.set(xlabel="x", ylabel="integrand / its peak in view", ylim=(0, 1.2))
        right.set_title("where each divergence comes from")
        right.legend(loc="upper right", ncols=2)
        return figure, " ".join(sentences)

    return Explorer(
        draw,
        family=widgets.Dropdown(options=["normal", "exponential", "cauchy"], description="family"),
        weight=slider("second weight", 0.1, 0.02, 0.5, 0.02),
        distance=slider("distance", 2.5, 0.25, 6.0, 0.25),
        alpha=slider("α", 2.0, -2.0, 3.0, 0.25),
        beta=slider("β", 1.0, -1.0, 3.0, 0.25),
    )


@checker
def check_shift_divergence(answer: Callable[..., Any]) -> None:
    """Exercise 8.1."""
    for alpha, m in ((3.0, 0.5), (0.5, 2.0), (1.0, 1.5), (0.0, 0.7)):
        c, case = alpha * (alpha - 1), f"For α = {alpha:g} and m = {m}"
        right = divergence(Mixture("normal", loc=m), Mixture("normal"), alpha=alpha)
        mistakes = {"That is the second-order form, exact only at α = 0 and 1.": m**2 / 2}
        if c:
            mistakes["Subtract 1: the other two terms integrate to −1."] = right + 1 / c
            mistakes["Divide by α(α − 1)."] = right * c
            mistakes["The exponent lacks its ½."] = np.expm1(c * m**2) / c
        with np.errstate(invalid="ignore"):
            got = answer(np.float64(alpha), m)
        if not c and isinstance(got, float) and np.isnan(got):
            raise Wrong(f"{case}, your formula is 0/0. Return its limit there.")
        compare(got, right, case, mistakes)


@checker
def check_is_finite(answer: Callable[..., Any]) -> None:
    """Exercise 8.2."""
    cases: list[tuple[float, list[float], float, str]] = [
        (2, [0.5, 1.5], 1, ""),
        (2, [0.5, 3], 1, "The component with the largest mean sets the tail of p."),
        (2, [1, 5], 3, "What counts is the largest mean relative to q's."),
        (2, [0.5, 2], 1, "On the border the integrand tends to a constant, which is not enough."),
        (3, [0.5, 1.7], 1, "The factor 2 is for α = 2 alone."),
        (0.5, [0.5, 40], 1, "Between 0 and 1 both powers are positive."),
        (-1, [0.1, 0.8], 1, "The component with the largest mean sets the tail of p."),
        (-1, [0.1, 0.4], 1, "A negative α divides by p, so a light tail is the danger."),
    ]
    for alpha, means, mean, advice in cases:
        p, q = Mixture("exponential", scale=means), Mixture("exponential", scale=mean)
        finite = bool(np.isfinite(divergence(p, q, alpha=alpha)))
        case = f"For α = {alpha}, the means {means} and q's mean {mean}"
        verdict = f"{case}, the divergence is {'finite' if finite else 'infinite'}. {advice}"
        compare(answer(alpha, np.array(means), mean), finite, case, {verdict.strip(): not finite})


def plot_null_distributions(ax: Axes, distributions: dict[str, Array], title: str) -> Axes:
    """The share of each null distribution at or beyond t, levelling off at its infinite share."""
    t = np.geomspace(1e-3, 1e3, 200)
    for label, statistics in distributions.items():
        ax.plot(t, 1 - stats.ecdf(np.minimum(statistics, 1e9)).cdf.evaluate(t), label=label)
    ax.axhline(0.05, color=GREY, zorder=0)
    ax.set(xscale="log", xlabel="t", ylabel="P(statistic > t)", title=title, ylim=(-0.02, 0.8))
    ax.legend(loc="upper right")
    return ax
