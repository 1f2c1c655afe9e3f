"""Mixture densities as integrands need them: many at once, and exact far from the origin."""

from typing import Any, NamedTuple

import numpy as np

from .._base.checks import Array
from .._data.mixture import Mixture
from .._families import Family, Values

#: Stands for the logarithm of 0 where −∞ would give NaN. Multiples of it are still floats.
LOG_ZERO = -1e200
#: A term this far below the largest adds nothing to a sum. Exponentials that underflow are slow.
LOG_NEGLIGIBLE = -50.0


class Density(NamedTuple):
    """One mixture for each row. The weights and each parameter's values have shape (k, rows)."""

    family: Family
    weights: Array
    values: Values

    @classmethod
    def of(cls, mixture: Mixture) -> Density:
        """A single row, without the components of weight 0."""
        used = mixture.weights > 0
        values = [value[used, None] for value in mixture._values]
        return cls(mixture.family, mixture.weights[used, None], values)

    @classmethod
    def fitted(cls, family: Family, theta: Array) -> Density:
        """From log weights and linked parameters, of shape (1 + parameters, k, rows)."""
        return cls(family, np.exp(theta[0]), family.to_values(theta[1:]))

    @property
    def n_rows(self) -> int:
        return self.weights.shape[1]

    def rows(self, which: slice | Array) -> Density:
        values = [value[:, which] for value in self.values]
        return Density(self.family, self.weights[:, which], values)

    def centres(self) -> Array:
        return self.family.centre(*self.values)

    def spreads(self) -> Array:
        return self.family.spread(*self.values)

    def tail(self, side: int) -> list[tuple[Any, Any, int]]:
        return self.family.tail(side, *self.values)

    def log_components(self, x: Array, origin: Array | None = None) -> Array:
        """Each component's log density at origin + x, for x of shape (rows, points).

        The origin is taken from the locations if there are any, since adding it to x would round
        away the detail of a narrow component far from 0.
        """
        values = [value[..., None] for value in self.values]
        if origin is not None and self.family.parameters[0].unit == "location":
            values[0] = values[0] - origin
        elif origin is not None:
            x = origin + x
        return self.family.logpdf(x, *values)

    def log_mixture(self, log_components: Array) -> Array:
        """The log density, from those of the components."""
        if len(log_components) == 1:
            return np.maximum(log_components[0], LOG_ZERO)
        terms = log_components + np.log(self.weights)[..., None]
        top = terms.max(axis=0, initial=LOG_ZERO)
        terms -= top
        np.maximum(terms, LOG_NEGLIGIBLE, out=terms)
        return top + np.log(np.exp(terms, out=terms).sum(axis=0))
