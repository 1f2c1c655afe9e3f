"""Published measurements to try the tests on. `describe` gives each one's credit."""

from __future__ import annotations

import csv
from importlib.resources import files

import numpy as np

from ._base import checks as check
from ._base.checks import Array

__all__ = ["describe", "load", "names"]


def _rows(name: str) -> list[dict[str, str]]:
    text = files("mixtest").joinpath("data", f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def names() -> list[str]:
    """The names that `load` and `describe` accept.

    Returns
    -------
    list of str

    Examples
    --------
    >>> "galaxies" in names()
    True
    """
    return [row["name"] for row in _rows("sources")]


def load(name: str) -> Array:
    """A data set as a one-dimensional array, with one entry for each observation.

    Parameters
    ----------
    name : str
        One of `names`.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> load("galaxies").shape
    (82,)
    """
    rows = _rows(check.choice("name", name, names()))
    return np.repeat([float(row["x"]) for row in rows], [int(row.get("freq", 1)) for row in rows])


def describe(name: str) -> str:
    """What a data set measures, who published it, and where this copy comes from.

    Parameters
    ----------
    name : str
        One of `names`.

    Returns
    -------
    str

    Examples
    --------
    >>> "Roeder 1990" in describe("galaxies")
    True
    """
    row = _rows("sources")[names().index(check.choice("name", name, names()))]
    return (
        "{description}.\nSource: {publication}.\nCopied from the {taken_from}, licence {licence}."
    ).format(**row)
