"""`mixtest notebooks`: writing out the course."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from .console import say


def run(options: argparse.Namespace) -> None:
    package = Path(__file__).parents[1]
    # A wheel holds the course inside the package, and a checkout beside it.
    home = package if (package / "notebooks").is_dir() else package.parent
    sources = sorted((home / "notebooks" / ("solutions" * options.solutions)).glob("*.ipynb"))
    if not sources:
        raise FileNotFoundError("This installation lacks the notebooks. Install mixtest again.")
    folder = Path(options.folder).expanduser()
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{str(folder)!r} is a file. Name a folder for the notebooks.")
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for source in sources:
        try:
            with (folder / source.name).open("xb") as copy:
                copy.write(source.read_bytes())
        except FileExistsError:
            kept.append(source.name)
    written = len(sources) - len(kept)
    say(f"Wrote {written} notebook{'s' * (written != 1)} to {folder}.")
    for name in kept:
        say(f"Kept the existing {name}.")
    if kept:
        say("For fresh copies, name another folder.")
    if lacking := [name for name in ("jupyterlab", "ipywidgets") if not find_spec(name)]:
        say(
            "To run them you need the 'notebooks' extra. Add what is missing with:\n"
            f"  python -m pip install {' '.join(lacking)}"
        )
    say(f'Open them with:\n  jupyter lab "{folder}"')
