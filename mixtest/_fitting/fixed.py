"""Fits in which the user holds some parameters of some components."""

from collections.abc import Mapping
from typing import Any

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import InputError, InputTypeError, Option
from .._data.data import Data
from . import settings
from .model import Model
from .optimiser import Optimum, maximise
from .search import Search, in_order, thorough_starts
from .ties import Held

FIXED = Option("fixed")
#: A bound this near the end of a parameter's range stands for that end, which no link can reach.
NEAR_END = 1e-3


def as_held(fixed: Any, data: Data, k: int) -> Held:
    """The argument `fixed` of `fit`, in standard units and on the links' scales."""
    if not isinstance(fixed, Mapping):
        rule = f" must be a dict such as {{'loc': [0, None]}}; got {fixed!r}."
        raise InputTypeError("type", FIXED, rule)
    names = "weights", *data.family.names
    held = np.full((len(names), k), np.nan)
    for name, given in fixed.items():
        row, label = names.index(check.choice("a key of fixed", name, names)), f"fixed[{name!r}]"
        values = check.vector(label, [given] * k if np.ndim(given) == 0 else given)
        if len(values) != k:
            rule = f" needs {k} values of {name}, one for each component; got {len(values)}."
            raise InputError("length", FIXED, rule, " Write None for one to estimate.")
        held[row] = _parameter(label, values, data, row - 1) if row else _weights(label, values)
    return tuple(tuple(None if np.isnan(value) else value for value in row) for row in held)


def _weights(label: str, values: Array) -> Array:
    check.require(label, values, ~((values <= 0) | (values > 1)), "be above 0 and at most 1")
    total, rest = np.nansum(values), np.isnan(values).any()
    if total >= 1 if rest else abs(total - 1) > 1e-6:
        rule = "leave some weight for the other components" if rest else "sum to 1"
        raise InputError("range", FIXED, f" has weights that sum to {total:g}; they must {rule}.")
    return np.log(values)


def _parameter(label: str, values: Array, data: Data, index: int) -> Array:
    parameter = data.family.parameters[index]
    if not parameter.free:
        problem = f" holds {parameter.name}, which the family {data.named} already ties."
        raise InputError("conflict", FIXED, problem, " Use one of the two.")
    low, high = parameter.link.low, parameter.link.high
    # An end of the range, such as a mean count of 0, is the bound of the estimates beside it.
    least, most = parameter.bounds or (np.nan, np.nan)
    values = np.where((values == low) & (least - low < NEAR_END), least, values)
    values = np.where((values == high) & (high - most < NEAR_END), most, values)
    outside = (values <= low) | (values >= high)
    check.require(label, values, ~outside, f"lie between {low:g} and {high:g}")
    return parameter.link.forward(parameter.in_frame(values, data.origin, data.unit))


def fit_held(search: Search, model: Model, k: int) -> Optimum:
    """The best fit under the model's held values, whose components keep the user's order."""
    family, held = model.family, model.ties(k).values[..., 0]
    free = thorough_starts(family, search.coarse, k, search.candidates(k - 1) if k > 1 else None)
    free = np.concatenate([search.candidates(k).theta, free], axis=2)
    starts = []
    for start in np.moveaxis(free, 2, 0):
        # Give each held value to the component nearest to it, and then to the others in turn.
        distances = np.nansum((held[:, :, None] - start[:, None, :, 0]) ** 2, axis=0)
        order = linear_sum_assignment(distances)[1]
        starts += [start[:, np.roll(order, turn)] for turn in range(k)]
    found = maximise(model, search.coarse, np.stack(starts, axis=2), settings.thorough(k))
    top = search.polish(model, search.converge(model, found.distinct(settings.BEAM)))
    # Components that are held alike can change places.
    kinds = np.unique(np.nan_to_num(held, nan=np.inf), axis=1, return_inverse=True)[1].ravel()
    for kind in range(kinds.max() + 1):
        top.theta[:, kinds == kind] = in_order(family, top.theta[:, kinds == kind])
    return top
