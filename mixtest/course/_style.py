"""The look that all the course's figures share."""

from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler

from .._base.drawing import COLOURS, GREY

__all__ = ["COLOURS", "GREY", "use_style"]

STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.dpi": 90,
    "figure.figsize": (7, 3.6),
    "image.cmap": "cividis",
    "legend.fontsize": "small",
    "legend.frameon": False,
}


def use_style() -> None:
    """Set the course's figure style, and print NumPy numbers short and plain."""
    mpl.rcParams.update(STYLE)
    np.set_printoptions(precision=3, suppress=True, legacy="1.25")
