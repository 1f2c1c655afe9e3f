"""Pictures of plain arrays. Nothing here changes Matplotlib's global style."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
lazy import pandas as pd

from .checks import Array
from .report import figure

#: Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
GREY, ACCENT = "#C8C8C8", COLOURS[5]
#: With more components than this, a legend would cover them.
MOST_NAMED = 6
#: With more counts than this, their dots would run together.
MOST_MARKED = 60
#: More sample sizes than this would overlap along an axis.
MOST_TICKS = 9

#: Values, each weighted component's density there (one a column), and whether they are counts.
Curves = tuple[Array, Array, bool]


def axes(ax: Axes | None) -> Axes:
    return ax or plt.subplots(figsize=(6.4, 3.8), layout="constrained")[1]


def panels(others: int, height: float, ratio: float) -> tuple[Axes, list[Axes]]:
    """One Axes that is `ratio` times as wide as the others, which are stacked to its right."""
    layout: Any = [["main", str(i)] for i in range(others)]
    found = plt.subplot_mosaic(
        layout, figsize=(10, height), width_ratios=[ratio, 1], layout="constrained"
    )[1]
    return found.pop("main"), list(found.values())


def legend(ax: Axes) -> Axes:
    ax.legend(edgecolor="none", framealpha=0.7, fontsize="small")
    return ax


def plain(text: object) -> str:
    """A user's text, kept from being read as mathematics or as a label to hide."""
    escaped = str(text).replace("$", r"\$")
    return " " * escaped.startswith("_") + escaped


def _components(ax: Axes, x: Array, parts: Array, marker: str = "") -> None:
    k = parts.shape[1]
    for j in range(k if k > 1 else 0):
        label = f"component {j}" if k <= MOST_NAMED else None
        ax.fill_between(x, parts[:, j], color=COLOURS[j % 7], alpha=0.4, zorder=2, label=label)
    ax.plot(x, parts.sum(axis=1), color="black", marker=marker, lw=1.2, label="mixture")


def density(ax: Axes | None, curves: Curves) -> Axes:
    ax, (x, parts, discrete) = axes(ax), curves
    _components(ax, x, parts, "." if discrete and len(x) <= MOST_MARKED else "")
    ax.set(xlabel="x", ylabel="probability" if discrete else "density")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=discrete))
    ax.set_ylim(bottom=0)
    return legend(ax)


def fit(
    ax: Axes | None, edges: Array, heights: Array, hidden: float, curves: Curves, title: str
) -> Axes:
    ax = axes(ax)
    label = f"data ({hidden:,.10g} out of view)" if hidden > 1e-6 else "data"
    ax.stairs(heights, edges, fill=True, color=GREY, label=label)
    density(ax, curves)
    # A spike may run off the top, so that the data stay in sight.
    ax.set(ylim=(0, min(1.1 * ax.get_ylim()[1], 2 * heights.max())), title=title)
    return ax


def survival(ax: Axes | None, x: Array, above: Array, at: Array, parts: Array, title: str) -> Axes:
    ax = axes(ax)
    ax.step(x, above, where="post", color="#808080", lw=2, zorder=3, label="data (Kaplan–Meier)")
    _components(ax, at, parts)
    ax.set(xlabel="x", ylabel="share above x", ylim=(0, 1.03), title=title)
    return legend(ax)


def marks(ax: Axes, x: Array, labels: list[str], marker: str) -> None:
    """Mark values along the foot of the Axes. One that is out of view is marked at the side."""
    low, high = ax.get_xlim()
    style: Any = {"color": ACCENT, "transform": ax.get_xaxis_transform(), "clip_on": False}
    for value, label in zip(x, labels, strict=True):
        shape = "<" if value < low else ">" if value > high else marker
        ax.plot(np.clip(value, low, high), 0.04, shape, label=label, zorder=4, **style)
    ax.set_xlim(low, high)
    legend(ax)


def cutoffs(ax: Axes, rows: Array) -> None:
    """A line for each cut-off and a band for its interval, from rows of cutoff, low and high."""
    limits, rows = ax.get_xlim(), rows[~np.isnan(rows[:, 0])]
    for i, (cutoff, *ends) in enumerate(rows):
        ax.axvline(cutoff, color=ACCENT, ls="--", zorder=3, label=None if i else "cut-off")
        label = None if i else "its interval"
        ax.axvspan(*np.clip(ends, *limits), color=ACCENT, alpha=0.15, lw=0, label=label)
    legend(ax)


def dashed(ax: Axes, x: Array, y: Array, label: str) -> None:
    ax.plot(x, y, "--", color=ACCENT, label=label)
    legend(ax)


def qq(ax: Axes | None, expected: Array, observed: Array, title: str) -> Axes:
    ax = axes(ax)
    ax.plot(expected, expected, color=GREY, label="a perfect fit")
    ax.plot(expected, observed, ".", color=COLOURS[0], ms=4, label="data")
    ax.set(xlabel="quantile of the fit", ylabel="quantile of the data", title=title)
    return legend(ax)


def null_distribution(
    ax: Axes | None, edges: Array, shares: Array, observed: float, title: str
) -> Axes:
    ax, label = axes(ax), f"observed: {figure(observed)}"
    ax.stairs(shares / np.diff(edges), edges, fill=True, color=GREY, label="null distribution")
    if observed <= edges[-1]:
        ax.axvline(observed, ymax=0.7, color=ACCENT, lw=2, label=label)
    else:
        foot = ax.get_xaxis_transform()
        ax.plot(edges[-1], 0.05, ">", color=ACCENT, transform=foot, label=f"{label}, off the scale")
    ax.set_ylim(top=1.35 * ax.get_ylim()[1])
    ax.set(xlabel="statistic", ylabel="density", title=title)
    return legend(ax)


def power_table(ax: Axes | None, table: pd.DataFrame) -> Axes:
    ax = axes(ax)
    keys = [c for c in ("truth", "method", "level") if c in table and table[c].nunique() > 1]
    groups = table.sort_values("n", kind="stable").groupby(keys or ["method"], sort=False)
    for i, (key, rows) in enumerate(groups):
        pairs = zip(keys or ["method"], key, strict=True)
        names = (f"level {value:g}" if column == "level" else value for column, value in pairs)
        style: Any = {"color": COLOURS[i % 8], "marker": "os^Dv<>P*"[i % 9], "capsize": 3}
        errors = [rows.power - rows.low, rows.high - rows.power]
        ax.errorbar(rows.n, rows.power, errors, label=plain(", ".join(map(str, names))), **style)
    for level in table.level.unique():
        ax.axhline(level, color=GREY, ls=":", zorder=0)
    ax.set(xscale="log", xlabel="sample size n", ylabel="share of samples rejected", ylim=(0, 1.03))
    sizes = np.unique(table.n)
    ticks = sizes[:: len(sizes) // MOST_TICKS + 1]
    ax.set_xticks(ticks, [f"{n:,}" for n in ticks])
    ax.set_xticks([], minor=True)
    return legend(ax)
