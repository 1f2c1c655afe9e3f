"""The stretches between the ends of supports, each mapped to the whole line by a link."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import special

from .._base.checks import Array
from .density import Density

#: Densities are evaluated between this and its reciprocal, where squares are still floats.
#: Beyond, they are continued by their tails.
LARGEST = 1e120
#: Within this distance of an end other than 0, rounding x takes digits from the distance.
CLOSE = 1e-3
#: The exponential of this is a float, and makes a density that falls with it vanish.
LARGEST_EXPONENT = 400.0


class Interval(NamedTuple):
    """A stretch on which every density is smooth, with a coordinate u that runs over the line.

    The link is the identity, the log of the distance from the one finite end, or the logit.
    """

    low: float
    high: float

    @property
    def whole_line(self) -> bool:
        return self.low == -np.inf and self.high == np.inf

    def end(self, side: int) -> float:
        return self.high if side > 0 else self.low

    def within(self, density: Density) -> bool:
        support = density.family.support
        return support.low <= self.low and self.high <= support.high

    def shares_end(self, density: Density, side: int) -> bool:
        """Whether the density's support ends where the interval does, so that `tail` applies."""
        support = density.family.support
        return self.end(side) == (support.high if side > 0 else support.low)

    def link(self, x: Array) -> Array:
        if self.whole_line:
            return x
        above = np.log(x - self.low) if self.low > -np.inf else 0.0
        below = np.log(self.high - x) if self.high < np.inf else 0.0
        return np.asarray(above - below)

    def inverse(self, u: Array) -> tuple[Array, Array]:
        """The point x, kept strictly inside the interval, and the log of dx/du."""
        low, high = self
        if self.whole_line:
            return u, np.zeros_like(u)
        if high == np.inf:
            x, log_slope = low + np.exp(u), u
        elif low == -np.inf:
            x, log_slope = high - np.exp(-u), -u
        else:
            x = low + (high - low) * special.expit(u)
            log_slope = np.log(high - low) - np.abs(u) - 2 * np.log1p(np.exp(-np.abs(u)))
        least = max(np.nextafter(low, high), low + 1 / LARGEST, -LARGEST)
        most = min(np.nextafter(high, low), high - 1 / LARGEST, LARGEST)
        return np.clip(x, least, most), log_slope

    def place(self, densities: Sequence[Density]) -> tuple[Array, Array]:
        """The centres and widths of all components in u, each of shape (components, rows)."""
        centres, widths = [], []
        for density in filter(self.within, densities):
            centre, spread = density.centres(), density.spreads()
            if not self.whole_line:
                # A component that reaches past an end is placed where it falls away from that end.
                margin = np.minimum(spread, (self.high - self.low) / 2)
                low, high = (margin * (not self.shares_end(density, side)) for side in (-1, 1))
                centre = self.link(np.clip(centre, self.low + low, self.high - high))
                # The link itself bends over a distance of 1.
                spread = np.minimum(spread / np.exp(self.inverse(centre)[1]), 1)
            centres.append(centre)
            widths.append(spread)
        return np.vstack(centres), np.vstack(widths)

    def log_densities(
        self, densities: Sequence[Density], origin: Array, step: Array
    ) -> tuple[list[Array], Array | float]:
        """Each log density at u = origin + step, of shape (rows, points), and the log of dx/du."""
        if self.whole_line:
            return [one.log_mixture(one.log_components(step, origin)) for one in densities], 0.0
        u = origin + step
        x, log_slope = self.inverse(u)
        logs = []
        for density in densities:
            components = density.log_components(x)
            for side in (-1, 1):
                if self.within(density) and self.shares_end(density, side):
                    self._continue_tail(components, density, side, u, x)
            logs.append(density.log_mixture(components))
        return logs, log_slope

    def _continue_tail(self, logs: Array, density: Density, side: int, u: Array, x: Array) -> None:
        """Correct log densities, in place, where no float x is close enough to the point u.

        A beta density with b = 0.1 has 3% of its mass between 1 and the float below it.
        """
        end = self.end(side)
        beyond = side * u > np.log(LARGEST if end in (0, side * np.inf) else 1 / CLOSE)
        if not beyond.any():
            return
        row, point = np.nonzero(beyond)
        # The logarithm of the variable t of `Family.tail`, at x and at u.
        x, wanted = x[row, point], side * u[row, point]
        found = np.log(np.abs(x)) if np.isinf(end) else -np.log(np.abs(x - end))
        if np.isfinite(self.high - self.low):
            wanted = np.logaddexp(0, wanted) - np.log(self.high - self.low)
        for c, p, q in density.rows(row).tail(side):
            new, old = (np.exp(np.minimum(p * s, LARGEST_EXPONENT)) * s**q for s in (wanted, found))
            logs[:, row, point] += c * (new - old)


def intervals(densities: Sequence[Density]) -> list[Interval]:
    """The union of the supports, cut at each of their ends."""
    supports = [density.family.support for density in densities]
    ends = sorted({end for support in supports for end in (support.low, support.high)})
    return [Interval(*pair) for pair in pairwise(ends)]
