"""Published measurements to try the tests on. `describe` gives each one's credit."""

from __future__ import annotations

import csv
from importlib.resources import files

import numpy as np
lazy import pandas as pd

from ._base import checks as check
from ._base.checks import Array

__all__ = ["describe", "load", "names", "penguins"]


def _rows(name: str) -> list[dict[str, str]]:
    text = files("mixtest").joinpath("data", f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


def names() -> list[str]:
    """The names that `load` accepts.

    Returns
    -------
    list of str

    Examples
    --------
    >>> "galaxies" in names()
    True
    """
    return [row["name"] for row in _rows("sources") if row["name"] != "penguins"]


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


def penguins() -> pd.DataFrame:
    """The Palmer penguins: a table whose true groups, species and sex, are known.

    Returns
    -------
    pandas.DataFrame
        A row for each bird. What was not recorded is missing.

    Examples
    --------
    >>> penguins().shape
    (344, 8)
    """
    with files("mixtest").joinpath("data", "penguins.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file)


def describe(name: str) -> str:
    """What a data set measures, who published it, and where this copy comes from.

    Parameters
    ----------
    name : str
        One of `names`, or ``"penguins"``.

    Returns
    -------
    str

    Examples
    --------
    >>> "Roeder 1990" in describe("galaxies")
    True
    """
    sources = {row["name"]: row for row in _rows("sources")}
    row = sources[check.choice("name", name, list(sources))]
    return (
        "{description}.\nSource: {publication}.\nCopied from the {taken_from}, licence {licence}."
    ).format(**row)
