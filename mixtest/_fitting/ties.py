"""Which entries of `theta` are free, shared or fixed. One tying serves every purpose."""

import numpy as np

from .._base.checks import Array
from .._families import Parameter

#: Values that the user holds, laid out like one row of `theta`, with None for an estimate.
Held = tuple[tuple[float | None, ...], ...]


class Ties:
    """The constraints on k components. Arrays broadcast against `theta`."""

    def __init__(self, parameters: tuple[Parameter, ...], k: int, held: Held | None) -> None:
        self.values = np.array(held or np.full((1 + len(parameters), k), None), float)[..., None]
        bounds = np.tile([-np.inf, np.inf], (len(parameters), 1))
        for i, parameter in enumerate(parameters):
            if parameter.fixed is not None:
                self.values[1 + i] = parameter.link.forward(parameter.fixed)
            elif parameter.bounds:
                bounds[i] = np.sort(parameter.link.forward(np.array(parameter.bounds, float)))
        self.fixed = ~np.isnan(self.values)
        self.low, self.high = bounds.T[..., None, None]
        self.any_fixed, self.any_bounds = self.fixed.any(), np.isfinite(bounds).any()
        self.shared = [i for i, parameter in enumerate(parameters) if parameter.shared]
        #: The components whose width is a free parameter of their own.
        self.own_width = np.zeros((k, 1), bool)
        for i, parameter in enumerate(parameters):
            self.own_width |= bool(parameter.width and parameter.free) & ~self.fixed[1 + i]
        self.all_own_width, self.widths_differ = (
            self.own_width.all(),
            k > 1 and self.own_width.any(),
        )

    def impose(self, theta: Array) -> None:
        """Make `theta` obey the ties and the bounds, in place."""
        theta[0] = self.weights(theta[0])
        if self.any_bounds:
            np.minimum(np.maximum(theta[1:], self.low), self.high, out=theta[1:])
        for i in self.shared:
            theta[1 + i] = (np.exp(theta[0]) * theta[1 + i]).sum(axis=0)
        if self.any_fixed:
            np.copyto(theta, self.values, where=self.fixed)

    def weights(self, logs: Array) -> Array:
        """Log weights in these proportions, which share what the fixed ones leave."""
        if not self.any_fixed:
            return logs - np.log(np.exp(logs).sum(axis=0))
        fixed = self.fixed[0]
        left = max(1 - np.exp(self.values[0][fixed]).sum(), 1e-300)
        total = (np.exp(logs) * ~fixed).sum(axis=0) + 1e-300
        return np.where(fixed, self.values[0], logs + np.log(left / total))

    def directions(self) -> Array:
        """How each estimated parameter moves one row of `theta`: shape (estimates, *theta)."""
        size, k, _ = self.fixed.shape
        axes, free = np.eye(size * k).reshape(size, k, size, k), ~self.fixed[..., 0]
        found = [axes[0, free[0]][1:]]  # The first weight takes up what the others leave.
        for i in range(1, size):
            own = axes[i, free[i]]
            found.append(own.sum(axis=0, keepdims=True) if i - 1 in self.shared else own)
        return np.concatenate(found)

    def bounded_step(
        self, linked: Array, gradient: Array, information: Array, held: Array | None
    ) -> Array:
        """The scoring step. A parameter that it would take past a bound stops there, and the
        others allow for that."""
        step = self.scoring_step(gradient, information, held)
        if not self.any_bounds:
            return step
        allowed = np.minimum(np.maximum(step, self.low - linked), self.high - linked)
        stopped = allowed != step
        if not stopped.any():
            return step
        allowed *= stopped
        gradient = gradient - (information * allowed).sum(axis=1)
        held = stopped if held is None else held | stopped
        return allowed + self.scoring_step(gradient, information, held)

    def scoring_step(self, gradient: Array, information: Array, held: Array | None) -> Array:
        """Solve information × step = gradient for every component, by Gaussian elimination.

        Parameters that are `held` do not move. The shared ones come last: once each component's
        own are eliminated, their equations are summed over the components.
        """
        if held is not None and held.any():
            gradient, information = gradient * ~held, information * (~held[:, None] & ~held)
        gradient, rows = list(gradient), [list(row) for row in information]  # type: ignore[assignment]
        order = [i for i in range(len(rows)) if i not in self.shared] + self.shared
        for place, i in enumerate(order):
            if self.shared and i == self.shared[0]:
                for j in self.shared:
                    gradient[j] = gradient[j].sum(axis=0)
                    rows[j] = [entry.sum(axis=0) for entry in rows[j]]
            rows[i][i] = rows[i][i] + 1e-300
            for j in order[place + 1 :]:
                ratio = rows[j][i] / rows[i][i]
                gradient[j] = gradient[j] - ratio * gradient[i]
                for other in order[place + 1 :]:
                    rows[j][other] = rows[j][other] - ratio * rows[i][other]
        step = np.empty(information.shape[1:])
        for place, i in reversed(list(enumerate(order))):
            known = sum(rows[i][j] * step[j] for j in order[place + 1 :])
            step[i] = (gradient[i] - known) / rows[i][i]
        return step
