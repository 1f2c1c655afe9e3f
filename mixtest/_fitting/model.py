"""A family with its penalties, and one EM step under them."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch
from .._families import Family, Values
from .likelihood import Expectation, e_step
from .ties import Held, Ties

#: A component can escape the penalty on spikes once it holds over twice this many observations.
PENALTY_CAP = 1.25


class Point(NamedTuple):
    """Parameters with their objective, and the EM step from them. The last axis is the rows'."""

    theta: Array
    value: Array
    step: Array
    #: The gradient that the step implies, which is 0 along whatever a constraint holds.
    gradient: Array
    #: One observation's information about each component's parameters.
    information: Array


@dataclass(frozen=True)
class Model:
    """A family and the penalties under which it is fitted.

    Each component pays c log(1 + a d / c) against spikes, with d = t − 1 − log t and t the ratio
    of the mixture's typical squared width (a weighted geometric mean) to the component's own.
    The cap c is `PENALTY_CAP`, and the strength a is `scale_penalty`, by default n^(-1/2).
    `weight_penalty` C adds C Σ log(k w).
    """

    family: Family
    weight_penalty: float = 0.0
    scale_penalty: float | None = None
    held: Held | None = None
    _ties: dict[int, Ties] = field(default_factory=dict, compare=False, repr=False)

    def of_order(self, k: int) -> Model:
        """The model less the penalties that do nothing at k, so that equal fits are shared."""
        if k == 1:
            return Model(self.family)
        return self if self.spike_powers(self.ties(k)) else replace(self, scale_penalty=None)

    def ties(self, k: int) -> Ties:
        if k not in self._ties:
            self._ties[k] = Ties(self.family.parameters, k, self.held)
        return self._ties[k]

    def for_rows(self, rows: Array) -> Self:
        """The model for these rows of its batch, if it differs from row to row."""
        return self

    def em_step(self, batch: Batch, theta: Array) -> Point:
        """Make `theta` legal, in place, and take an E-step and an M-step from it."""
        family, ties = self.family, self.ties(theta.shape[1])
        self.constrain(theta, ties)
        values = family.to_values(theta[1:])
        least = batch.least_spread(family.centre(*values))
        resolved = self.resolve(theta, values, least, ties)
        expected = e_step(family, batch, resolved)
        penalty, new, information = self.m_step(theta, resolved, expected, batch.n)
        self.resolve(new, family.to_values(new[1:]), least, ties)
        step = new - theta
        gradient = step * (expected.size + self.weight_penalty)
        gradient[1:] = (information * gradient[1:]).sum(axis=1)
        return Point(theta, expected.loglik + penalty, step, gradient, information)

    def constrain(self, theta: Array, ties: Ties) -> None:
        """Make `theta` obey the ties and the bounds, in place."""
        ties.impose(theta)

    def resolve(self, theta: Array, values: Values, least: Array, ties: Ties) -> Array:
        """Widen, in place, any component whose spread is under the `least` that the batch resolves.

        One whose width is tied is widened only in the result, for which the likelihood is found:
        the values in a wide bin are spread over it, and not heaped at its midpoint.
        """
        widened = self.family.resolved(values, least)
        if widened is values:
            return theta
        resolved = theta if ties.all_own_width else theta.copy()
        for i, parameter in enumerate(self.family.parameters):
            if widened[i] is not values[i]:
                linked = parameter.link.forward(widened[i])
                np.copyto(resolved[1 + i], linked, where=widened[i] != values[i])
        if resolved is not theta:
            np.copyto(theta, resolved, where=ties.own_width)
        return resolved

    def m_step(
        self, theta: Array, resolved: Array, expected: Expectation, n: float
    ) -> tuple[Array, Array, Array]:
        """The penalty at `theta`, the new parameters, and one observation's information."""
        family, size, ties = self.family, expected.size, self.ties(theta.shape[1])
        values = family.to_values(resolved[1:])
        information = np.empty((len(values), *theta[1:].shape))
        for i, row in enumerate(family.information(*values, *expected.covariates)):
            for j, entry in enumerate(row):
                information[i, j] = entry
        held = self.held_still(theta, resolved, expected.scores, ties)
        scores = expected.scores
        if held is not None:  # A closed form allows for the move in position, if there is one.
            scores = np.concatenate([scores[:1] * ~held[0], scores[1:]])
        gradient = size * np.array(family.closed_form_scores(scores, *values))
        curvature = size * information

        new = np.empty_like(theta)
        penalty, new[0] = self.weight_step(theta, size)
        for i, power in self.spike_powers(ties):
            cost, ratio, strength = self.spike_penalty(theta, i, n)
            # The penalty acts like `strength` more observations, from a component of typical width.
            penalty = penalty - cost
            gradient[i] += power * strength * (ratio - 1)
            curvature[i, i] += 2 * power**2 * strength
        step = ties.bounded_step(theta[1:], gradient, curvature, held)
        new[1:] = family.advance(theta[1:], step, information)
        self.constrain(new, ties)
        return penalty, new, information

    def spike_powers(self, ties: Ties) -> list[tuple[int, float]]:
        """The index of any parameter that is penalised, and the power that makes it a width."""
        # Widths that are tied, like that of a lone component, are all typical and pay nothing.
        return self.family.spike_powers() if ties.widths_differ else []

    def held_still(self, theta: Array, resolved: Array, scores: Array, ties: Ties) -> Array | None:
        """Which parameters the M-step leaves alone, if any."""
        held = np.broadcast_to(ties.fixed[1:], scores.shape) if ties.any_fixed else None
        for i in ties.shared if resolved is not theta else ():
            # A component that was widened has no say in narrowing the rest.
            held = np.zeros(scores.shape, bool) if held is None else held.copy()
            held[i] |= (resolved[1 + i] - theta[1 + i]) * scores[i] < 0
        return held

    def weight_step(self, theta: Array, size: Array) -> tuple[Any, Array]:
        """The penalty on the weights, and their logarithms after the M-step up to a constant."""
        c = self.weight_penalty
        return c and c * (theta[0] + np.log(len(size))).sum(axis=0), np.log(size + c)

    def spike_penalty(self, theta: Array, i: int, n: float) -> tuple[Array, Array, Array]:
        """The penalty on parameter i, each ratio t, and how many observations it is worth."""
        log_width = self.family.parameters[i].width * theta[1 + i]
        log_ratio = 2 * ((np.exp(theta[0]) * log_width).sum(axis=0) - log_width)
        excess, strength = np.expm1(np.minimum(log_ratio, 600)), self.scale_penalty or n**-0.5
        cost = strength / PENALTY_CAP * (excess - log_ratio)
        return PENALTY_CAP * np.log1p(cost).sum(axis=0), 1 + excess, 2 * strength / (1 + cost)
