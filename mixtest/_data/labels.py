"""Results for each row, under the index of the Series or DataFrame that the rows came from."""

from typing import Any

import numpy as np
lazy import pandas as pd

from .._base.checks import Array


def index_of(x: Any) -> Any:
    """The pandas index of `x`, or None. A list's `index` is a method."""
    index = getattr(x, "index", None)
    return index if hasattr(index, "equals") else None


def labelled(values: Array, index: Any) -> Any:
    """A Series of components, or a DataFrame with a column for each, if there is an index."""
    if index is None:
        return values
    if values.ndim == 1:
        return pd.Series(values, index, name="component")
    return pd.DataFrame(values, index).rename_axis(columns="component")


class Membership(np.ndarray):
    """An array that knows the `index` of its rows. What is computed from it is a plain array."""

    index: Any = None

    @classmethod
    def of(cls, chances: Array, index: Any) -> Array:
        if index is None:
            return chances
        found = chances.view(cls)
        found.index = index
        return found

    def to_frame(self) -> pd.DataFrame:
        """The same as a DataFrame with that index."""
        return labelled(np.asarray(self), range(len(self)) if self.index is None else self.index)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]
