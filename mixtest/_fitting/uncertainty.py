"""Standard errors from an information matrix."""

from typing import Any

import numpy as np

from .._base.checks import Array
from .._data.data import Data
from .model import PENALTY_CAP, Model
from .scores import complete_information

#: With less than this share of what labelled data would tell, an estimate rests on a penalty.
LEAST_SHARE = 1e-3
#: A scaled information matrix with a smaller eigenvalue is singular in that direction.
SINGULAR = 1e-7
#: An estimate with more than this part in a singular direction is more than rounding error there.
INVOLVED = 1e-3
#: No quantity between 0 and 1 has a larger standard deviation, so past it the quadratic
#: approximation has failed.
MOST_FOR_WEIGHT = 0.5


class StandardErrors(tuple):
    """Arrays with the names and shapes of the mixture's own: `weights`, `loc`, `scale` and so on.

    A parameter that was not estimated has 0. One that the data do not pin down, such as the scale
    of a lone observation or an estimate on its bound, has NaN.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.fit(mt.datasets.load("faithful_waiting"), 2).standard_errors.loc.round(1)
    array([0.7, 0.5])
    """

    def __new__(cls, arrays: dict[str, Array]) -> StandardErrors:
        errors = super().__new__(cls, arrays.values())
        vars(errors).update(arrays)
        return errors

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self._asdict(),)

    def _asdict(self) -> dict[str, Array]:
        return dict(vars(self))

    def __repr__(self) -> str:
        return f"StandardErrors({', '.join(f'{name}={a!r}' for name, a in vars(self).items())})"


def standard_errors(data: Data, model: Model, theta: Array, information: Array) -> dict[str, Array]:
    """By the delta method, for the weights and each of the family's parameters."""
    family, ties = model.family, model.ties(theta.shape[1])
    directions, weights = ties.directions(), np.exp(theta[0, :, 0])
    # How each estimated parameter moves the reported ones, in the data's units.
    pairs = zip(family.parameters, theta[1:, :, 0], strict=True)
    slopes = [p.link.slope(linked) * (data.unit if p.unit else 1) for p, linked in pairs]
    effects = directions * np.array([weights, *slopes])
    free = weights * ~ties.fixed[0, :, 0]
    effects[:, 0] -= effects[:, 0].sum(axis=1, keepdims=True) * free / (free.sum() or 1)

    known = _determined(data, model, theta, information)
    root = np.sqrt(np.diagonal(information)[known])
    values, vectors = np.linalg.eigh(information[np.ix_(known, known)] / root / root[:, None])
    parts = np.tensordot(vectors.T / root, effects[known], axes=1)
    errors = np.sqrt(np.tensordot(1 / np.maximum(values, SINGULAR / 100), parts**2, axes=1))
    flat = np.abs(np.tensordot(vectors.T[values < SINGULAR], directions[known], axes=1)) > INVOLVED
    unknown = flat.any(axis=0) | directions[~known].any(axis=0)
    unknown[0] = (unknown[0].any() | (errors[0] > MOST_FOR_WEIGHT)) & ~ties.fixed[0, :, 0]
    # A component too small to have a width has no known error in its position either.
    for i, _ in model.spike_powers(ties):
        unknown[1] |= unknown[1 + i] & ~ties.fixed[1, :, 0] & (data.n * weights < 2 * PENALTY_CAP)
    return dict(zip(("weights", *family.names), np.where(unknown, np.nan, errors), strict=True))


def _determined(data: Data, model: Model, theta: Array, information: Array) -> Array:
    """Which estimates rest on the data, and not on a bound or a penalty."""
    ties, diagonal = model.ties(theta.shape[1]), np.diagonal(information)
    directions = ties.directions()
    weights = np.exp(theta[0, :, 0])
    labelled = data.n * complete_information(model.family, theta, directions) @ weights
    on_bound = (theta[1:] <= ties.low + 1e-9) | (theta[1:] >= ties.high - 1e-9)
    bounded = (directions[:, 1:] * on_bound[..., 0]).any(axis=(1, 2))
    known = (diagonal > LEAST_SHARE * labelled) & ~bounded
    # Less information about a log width than half an observation gives comes from the penalty.
    for i, power in model.spike_powers(ties):
        known &= diagonal > power**2 * directions[:, 1 + i].max(axis=1)
    return known
