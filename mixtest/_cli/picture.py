"""Saving the picture that --plot asks for."""

import argparse
import io
from pathlib import Path

lazy import matplotlib
lazy import matplotlib.pyplot as plt
lazy from matplotlib.backend_bases import FigureCanvasBase

from .._selection.result import Selection
from .console import free_path
lazy from .._base.drawing import plain


def picture_path(options: argparse.Namespace) -> Path:
    path = Path(options.plot).expanduser()
    formats = sorted(set(FigureCanvasBase.get_supported_filetypes()) - {"pgf", "raw", "rgba"})
    if path.suffix[1:].lower() not in formats or path.is_dir():
        raise ValueError(f"--plot needs a file that ends in one of .{', .'.join(formats)}.")
    return free_path("--plot", options.plot, options)


def draw(result: Selection, name: str | None, path: Path, force: bool) -> None:
    matplotlib.use("agg")
    ax, image = result.plot(), io.BytesIO()
    if name is not None:  # Several columns have named their own axes.
        ax.set_xlabel(plain(name or "x"))
    plt.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    plt.close()
    with path.open("wb" if force else "xb") as file:
        file.write(image.getvalue())
