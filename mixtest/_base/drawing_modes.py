"""The picture of a test for modes, from plain arrays."""

import numpy as np
from matplotlib.axes import Axes

from .checks import Array
from .drawing import ACCENT, COLOURS, GREY, legend


def valleys(
    ax: Axes, edges: Array, shares: Array, null: Array, spans: Array, view: Array, label: str
) -> Axes:
    """A histogram and its null fit, both as the bins' shares, with the valleys shaded."""
    widths = np.diff(edges)
    ax.stairs(shares / widths, edges, fill=True, color=GREY, label="data")
    ax.stairs(null / widths, edges, color=COLOURS[0], lw=1.5, label=label)
    name = "best candidate for a valley" if len(spans) == 1 else "best candidates for valleys"
    for i, (low, high) in enumerate(spans):
        ax.axvspan(low, high, color=ACCENT, alpha=0.2, lw=0, label=None if i else name)
    ax.set(xlabel="x", ylabel="density", xlim=view, ylim=(0, 1.35 * (shares / widths).max()))
    return legend(ax)
