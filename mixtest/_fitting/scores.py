"""Derivatives of a mixture's log-likelihood in its estimated parameters."""

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch
from .._families import Family
from .likelihood import contributions, e_step
from .model import Model
from .sums import normalise

#: The Hessian comes from differences of the exact gradient, over this many standard deviations of
#: one observation's estimate. Scores that are differences themselves would not bear a shorter step.
DIFFERENCE = 1e-4


def score_vectors(family: Family, batch: Batch, theta: Array) -> tuple[Array, Array]:
    """Each observation's log-likelihood (rows, points) and scores (estimates, rows, points)."""
    shares, scores, _ = contributions(family, batch, theta)
    logs = normalise(shares)
    every = np.concatenate([[shares - np.exp(theta[0, ..., None])], shares * scores])
    return logs, np.tensordot(Model(family).ties(theta.shape[1]).directions(), every)


def complete_information(family: Family, theta: Array, directions: Array) -> Array:
    """What one observation of each component tells about each direction: shape (directions, k)."""
    information = family.information(*family.to_values(theta[1:, :, 0]))
    diagonal = [np.ones(theta.shape[1]), *(row[i] for i, row in enumerate(information))]
    return (directions * np.array(np.broadcast_arrays(*diagonal))).sum(axis=1)


def observed_information(model: Model, data: Batch, theta: Array) -> Array:
    """Minus the Hessian of one sample's log-likelihood."""
    family, ties = model.family, model.ties(theta.shape[1])
    directions = ties.directions()
    step = DIFFERENCE / np.sqrt(complete_information(family, theta, directions).max(axis=1))

    def gradient(moved: Array) -> Array:
        moved[0] = ties.weights(moved[0])
        _, size, scores, _ = e_step(family, data, moved)
        free, weights = ~ties.fixed[0], np.exp(moved[0])
        for_weights = size - weights * (size * free).sum(0) / ((weights * free).sum(0) + 1e-300)
        return np.tensordot(directions, np.concatenate([[for_weights], size * scores]))

    # A parameter that rests on a bound moves only inwards.
    ends = [theta + sign * step * np.moveaxis(directions, 0, -1) for sign in (1, -1)]
    for end in ends:
        np.clip(end[1:], ties.low, ties.high, out=end[1:])
    lengths = np.abs(ends[0] - ends[1]).max(axis=(0, 1))
    hessian = (gradient(ends[0]) - gradient(ends[1])) / (lengths + 1e-300)
    return -(hessian + hessian.T) / 2
