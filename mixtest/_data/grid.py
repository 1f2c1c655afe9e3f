"""The cells to which values are rounded."""

from dataclasses import dataclass

import numpy as np

from .._base.checks import Array


@dataclass(frozen=True)
class Grid:
    """A line that is numbered by the integers: `knots[i]` has the number `numbers[i]`.

    Between and beyond the knots the numbers are evenly spaced. Cell i runs from number i to i + 1.
    """

    knots: Array
    numbers: Array

    @classmethod
    def regular(cls, origin: float, step: float) -> Grid:
        return cls(np.array([origin, origin + step]), np.array([0.0, 1.0]))

    def number(self, x: Array) -> Array:
        return _extend(x, self.knots, self.numbers)

    def value(self, number: Array) -> Array:
        return _extend(number, self.numbers, self.knots)

    def cell(self, x: Array) -> tuple[Array, Array]:
        """The ends of the cell that holds each value."""
        number = np.floor(self.number(x))
        return self.value(number), self.value(number + 1)

    def in_frame(self, origin: float, unit: float) -> Grid:
        return Grid((self.knots - origin) / unit, self.numbers)


def _extend(x: Array, xs: Array, ys: Array) -> Array:
    """Linear interpolation that carries on along the first and last segments."""
    i = np.clip(np.searchsorted(xs, x) - 1, 0, len(xs) - 2) if len(xs) > 2 else 0
    return ys[i] + (x - xs[i]) * (np.diff(ys) / np.diff(xs))[i]
