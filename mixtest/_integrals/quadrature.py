"""Adaptive integrals and sums of functions of densities, for many rows of mixtures at once.

Both cut the range into pieces that follow the components, apply two rules to each piece, and halve
the pieces on which the rules disagree. The densities on the first pieces serve every integrand.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._base.checks import Array
from .density import Density
from .interval import Interval, intervals

#: Takes each log density, and the log of a factor by which to multiply the result. It must vanish
#: where the first two densities are equal.
Integrand = Callable[..., Array]

#: Tolerances for each piece, relative to the whole. The cruder rule of the two meets them, so
#: the results, which come from the finer, are good to 1e-8 and 1e-4.
PRECISE, QUICK = 1e-10, 4e-5
#: Enough halvings to close in on a jump, to the precise tolerance.
MAX_HALVINGS = 40
#: With more unsettled pieces than this for each component, the rules are chasing rounding error.
MAX_PIECES = 32
#: The rounding error of a log density, relative to 1 plus its size.
ROUNDING = 2e-15
#: Below this a log density has too few decimals left to be compared with another.
LEAST_LOG = -1e12

#: Break points about a component, at sinh(v) of its width. These are 3.6 and 74 widths: the
#: bulk, and all of a light tail.
BREAKS = np.array([-np.inf, -5, -2, 2, 5, np.inf])
#: How far the range is taken, stage by stage, in multiples of the span of the components. The
#: first ends light tails, and the second most powers of x. At the last, squares are still floats.
REACHES = (24, 1e7, 1e90)
#: A tail is followed until its estimate is under this share of the tolerance. It is so small since
#: a slower power of x may be about to take over.
TAIL_SHARE = 1e-4
#: A tail's slope is measured over this much of v: little, and yet far more than rounding.
TAIL_STEP = 0.25

#: Break points about a component of counts, in standard deviations: the bulk, and a skewed tail.
COUNT_BREAKS = np.array([-6, -3, 0, 3, 6, 9])
#: No sum goes past this, where floats no longer hold every whole number.
LAST_COUNT = 2.0**53
#: The terms taken from each piece of a sum: about as many as the Kronrod rule's.
TERMS = 17

# The 15-point Kronrod rule and the 7-point Gauss rule within it, from QUADPACK: the nodes from −1
# to 0, and the two weights of each.
_HALF = np.array(
    [
        [-0.991455371120812639, 0.022935322010529225, 0.0],
        [-0.949107912342758525, 0.063092092629978553, 0.129484966168869693],
        [-0.864864423359769073, 0.104790010322250184, 0.0],
        [-0.741531185599394440, 0.140653259715525919, 0.279705391489276668],
        [-0.586087235467691130, 0.169004726639267903, 0.0],
        [-0.405845151377397167, 0.190350578064785410, 0.381830050505118945],
        [-0.207784955007898468, 0.204432940075298892, 0.0],
        [0.0, 0.209482141084727828, 0.417959183673469388],
    ]
)
NODES = np.r_[_HALF[:, 0], -_HALF[-2::-1, 0]]
KRONROD, GAUSS = np.r_[_HALF[:, 1:], _HALF[-2::-1, 1:]].T
#: The rule, and two null rules that measure its error. The usual one alone can be 0 by chance.
RULES = np.column_stack([KRONROD, KRONROD - GAUSS, (KRONROD - GAUSS) * NODES])


def _equate_close(logs: list[Array]) -> list[Array]:
    """Make the first two log densities equal wherever only rounding could tell them apart."""
    one, two, *others = logs
    top = np.maximum(one, two)
    close = (np.abs(one - two) <= ROUNDING * (1 + np.abs(top))) | (top < LEAST_LOG)
    return [one, np.where(close, one, two), *others]


class Pieces(NamedTuple):
    """Ranges of v, for the points u = centre + width × sinh(v), and the row that owns each."""

    row: Array
    centre: Array
    width: Array
    low: Array
    high: Array

    def take(self, which: Array) -> Pieces:
        return Pieces(*(array[which] for array in self))

    def halves(self) -> Pieces:
        row, centre, width = (np.concatenate([array, array]) for array in self[:3])
        middle = (self.low + self.high) / 2
        low, high = np.concatenate([self.low, middle]), np.concatenate([middle, self.high])
        return Pieces(row, centre, width, low, high)

    def nodes(self) -> Array:
        return ((self.low + self.high) / 2)[:, None] + ((self.high - self.low) / 2)[:, None] * NODES


class Quadrature:
    """Gauss–Kronrod quadrature over one interval. Each component takes the part nearest it.

    The substitution u = centre + width × sinh(v) is linear across a component and logarithmic away
    from it, so that a few pieces cover heavy tails and the gaps between narrow components.
    """

    def __init__(
        self, densities: Sequence[Density], interval: Interval, limits: tuple[float, float] | None
    ) -> None:
        self.densities, self.interval, self.limits = densities, interval, limits
        centres, widths = interval.place(densities)
        span = np.ptp(centres, axis=0) + widths.max(axis=0)
        # Beside a narrower component, the integrand changes over the distance to it.
        centres, unsorted = np.sort(centres, axis=0), centres
        widths = np.hypot(widths, centres[:, None] - unsorted).min(axis=1)
        self.n_components, self.n_rows = centres.shape
        rows = np.broadcast_to(np.arange(self.n_rows), centres.shape)

        gaps, margin = np.diff(centres, axis=0) / 2, REACHES[0] * span[None]
        low = -np.arcsinh(np.vstack([margin, gaps]) / widths)
        high = np.arcsinh(np.vstack([gaps, margin]) / widths)
        breaks = np.clip(BREAKS[:, None, None], low, high)
        pieces = Pieces(*np.broadcast_arrays(rows, centres, widths, breaks[:-1], breaks[1:]))
        self.first = pieces.take(pieces.low < pieces.high)
        self.first_logs = self._logs(self.first, self.first.nodes())

        # The lower and the upper tail of each row, and the signed span in their widths.
        self.outer = rows[[0, -1]].ravel(), centres[[0, -1]].ravel(), widths[[0, -1]].ravel()
        self.spans = np.concatenate([-span, span]) / self.outer[2]
        self.first_reach = np.arcsinh(REACHES[0] * self.spans)
        self.first_ends = self._ends(Pieces(*self.outer, self.first_reach, self.first_reach))

    def __call__(self, integrand: Integrand, tolerance: float, wanted: Array, most: Array) -> Array:
        """The integral of each `wanted` row, whose reach is at the `most` this many spans."""
        total = np.where(wanted, 0.0, np.inf)
        total = self._adapt(integrand, tolerance, total, self.first, self.first_logs)
        row, start, ends = self.outer[0], self.first_reach, integrand(*self.first_ends)
        for reach in REACHES[1:]:
            stop = np.arcsinh(np.clip(most[row], REACHES[0], reach) * self.spans)
            # Both points count, since one may fall where the densities cross.
            going = ends.sum(axis=1) + _remainder(ends) > TAIL_SHARE * tolerance * total[row]
            if not going.any():
                break
            pieces = Pieces(*self.outer, *np.sort([start, stop], axis=0)).take(going)
            logs = self._logs(pieces, pieces.nodes())
            total = self._adapt(integrand, tolerance, total, pieces, logs)
            ends[going], start = integrand(*self._ends(pieces)), stop
        return total + np.bincount(row, _remainder(ends))

    def _ends(self, tails: Pieces) -> list[Array]:
        """The integrand's arguments a `TAIL_STEP` before the outer end of each piece, and at it."""
        end = np.where(tails.high > 0, tails.high, tails.low)
        return self._logs(tails, np.column_stack([end - TAIL_STEP * np.sign(end), end]))

    def _logs(self, pieces: Pieces, v: Array) -> list[Array]:
        """The integrand's arguments at these points of each piece."""
        centre, width = pieces.centre[:, None], pieces.width[:, None]
        densities = [density.rows(pieces.row) for density in self.densities]
        step = width * np.sinh(v)
        logs, log_slope = self.interval.log_densities(densities, centre, step)
        log_slope = log_slope + np.log(width * np.cosh(v))
        if self.limits:
            x = self.interval.inverse(centre + step)[0]
            log_slope[(x < self.limits[0]) | (x > self.limits[1])] = -np.inf
        return [*_equate_close(logs), log_slope]

    def _adapt(
        self,
        integrand: Integrand,
        tolerance: float,
        total: Array,
        pieces: Pieces,
        logs: list[Array],
    ) -> Array:
        """`total` plus the integral over the pieces."""
        for halvings_left in reversed(range(MAX_HALVINGS)):
            kronrod, even, odd = (integrand(*logs) @ RULES).T * (pieces.high - pieces.low) / 2
            estimate = total + np.bincount(pieces.row, kronrod, self.n_rows)
            unsettled = np.maximum(np.abs(even), np.abs(odd)) > tolerance * estimate[pieces.row]
            counts = np.bincount(pieces.row, unsettled, self.n_rows)
            unsettled &= counts[pieces.row] <= MAX_PIECES * self.n_components
            if not (halvings_left and unsettled.any()):
                break
            total = total + np.bincount(pieces.row, np.where(unsettled, 0, kronrod), self.n_rows)
            pieces = pieces.take(unsettled).halves()
            logs = self._logs(pieces, pieces.nodes())
        return estimate


def _remainder(ends: Array) -> Array:
    """What lies past a reach if the tail is a power of u, and so exponential in v."""
    before, last = ends.T
    decay = np.log(before / last) / TAIL_STEP
    return np.where(decay > 0, last / decay, 0)


@lru_cache(maxsize=1024)
def _summation_rule(length: float) -> tuple[Array, Array]:
    """`TERMS` whole numbers under `length`, and two rules for the sum over all such numbers.

    Like Clenshaw–Curtis rules, they are exact for the polynomial through all the terms, and for
    that through every other term. A short sum is taken in full.
    """
    order = np.arange(TERMS)
    if length <= TERMS:
        return np.minimum(order, length - 1), np.outer(order < length, [1.0, 1.0])
    nodes = order + np.round((length - TERMS) * (1 - np.cos(np.pi * order / (TERMS - 1))) / 2)
    # The discrete Chebyshev polynomials, of which all but the first have the sum 0.
    z = (2 * nodes + 1) / length - 1
    basis = [np.ones(TERMS), z]
    for n in range(1, TERMS - 1):
        basis.append(
            ((2 * n + 1) * z * basis[n] - n * (1 - (n / length) ** 2) * basis[n - 1]) / (n + 1)
        )
    weights, sums = np.zeros((TERMS, 2)), np.where(order == 0, float(length), 0.0)
    for rule, used in enumerate((order, order[::2])):
        weights[used, rule] = np.linalg.solve(np.array(basis)[: len(used), used], sums[: len(used)])
    return nodes, weights


class Terms(NamedTuple):
    """The pieces of a sum from each `low` to just under `high`, for some of the rows."""

    rows: Array
    low: Array
    high: Array
    #: The log probabilities, each of shape (rows, pieces × terms).
    logs: list[Array]
    #: Of shape (pieces, terms, 2), for the two rules.
    weights: Array


class Summation:
    """Sums over counts. All rows share the pieces, and so the factorials."""

    def __init__(self, densities: Sequence[Density]) -> None:
        self.densities = densities
        centres = np.vstack([density.centres() for density in densities])[..., None]
        spreads = np.vstack([density.spreads() for density in densities])[..., None]
        self.n_components = len(centres)
        # Each break point gives way to the ends of its cell in a binary grid, where rows coincide.
        cell = 2 ** np.ceil(np.log2(np.maximum(2 * spreads, TERMS - 1)))
        starts = cell * np.floor((centres + spreads * COUNT_BREAKS) / cell)
        breaks = np.union1d(starts, starts + cell)
        stretches = intervals(densities)
        low, self.end = stretches[0].low, stretches[-1].high + 1
        ends = [stretch.high + 1 for stretch in stretches if stretch.high < np.inf]
        breaks = np.unique(np.clip(np.r_[low, breaks, ends], low, self.end))
        self.first = self._terms(np.arange(densities[0].n_rows), breaks[:-1], breaks[1:])

    def __call__(self, integrand: Integrand, tolerance: float, wanted: Array, most: Array) -> Array:
        """The sum of each `wanted` row. The range doubles until the last term is negligible."""
        total, terms = np.where(wanted, 0.0, np.inf), self.first
        while True:
            self._add(integrand, tolerance, total, terms)
            reach = terms.high[-1:]
            last = integrand(*(logs[:, -1] for logs in terms.logs), 0.0)
            going = reach * last > TAIL_SHARE * tolerance * total[terms.rows]
            if not going.any() or reach >= min(self.end, LAST_COUNT):
                return total
            terms = self._terms(terms.rows[going], reach, np.minimum(2 * reach, self.end))

    def _add(self, integrand: Integrand, tolerance: float, total: Array, terms: Terms) -> None:
        """Add the sum over the pieces to `total`, in place. Halving ends at whole short sums."""
        values = integrand(*terms.logs, 0.0).reshape(len(terms.rows), -1, TERMS)
        fine, crude = (values.swapaxes(0, 1) @ terms.weights).T
        estimate = total[terms.rows] + fine.sum(axis=1)
        unsettled = np.abs(fine - crude) > tolerance * np.abs(estimate[:, None])
        rows, pieces = unsettled.any(axis=1), unsettled.any(axis=0)
        if not 0 < pieces.sum() <= MAX_PIECES * self.n_components:
            total[terms.rows] = estimate
            return
        total[terms.rows] += np.where(np.outer(rows, pieces), 0, fine).sum(axis=1)
        low, high = terms.low[pieces], terms.high[pieces]
        middle = (low + high) // 2
        halves = np.concatenate([low, middle]), np.concatenate([middle, high])
        self._add(integrand, tolerance, total, self._terms(terms.rows[rows], *halves))

    def _terms(self, rows: Array, low: Array, high: Array) -> Terms:
        nodes, weights = zip(*map(_summation_rule, (high - low).tolist()), strict=True)
        x = (low[:, None] + np.array(nodes)).reshape(1, -1)
        densities = [density.rows(rows) for density in self.densities]
        logs = [density.log_mixture(density.log_components(x)) for density in densities]
        return Terms(rows, low, high, _equate_close(logs), np.array(weights))


class Integral:
    """Integrals over the union of the supports of some densities, or sums if they are of counts.

    Continuous integrands are taken to be 0 outside the `limits`, if there are any.
    """

    def __init__(
        self, densities: Sequence[Density], limits: tuple[float, float] | None = None
    ) -> None:
        self.n_rows = densities[0].n_rows
        self.parts: Sequence[Quadrature | Summation]
        with np.errstate(all="ignore"):
            if densities[0].family.support.step:
                self.parts = [Summation(densities)]
            else:
                self.parts = [Quadrature(densities, one, limits) for one in intervals(densities)]

    def of(
        self,
        integrand: Integrand,
        tolerance: float,
        infinite: Array | bool = False,
        cancellation: Array | float = 0.0,
    ) -> Array:
        """The integral for each row, which is `inf` if it is past the largest float.

        No work goes into the rows known to be `infinite`. For `cancellation`, see `Convergence`.
        """
        wanted = ~np.broadcast_to(infinite, self.n_rows)
        # Tails that cancel are extrapolated from where the rounding error of their difference,
        # which grows as tⁿ, meets the error of extrapolating, which falls as 1/t.
        rate = np.broadcast_to(cancellation, self.n_rows)
        most = np.where(rate > 0, ROUNDING ** (-1 / (rate + 1)), np.inf)
        with np.errstate(all="ignore"):
            value = np.sum([part(integrand, tolerance, wanted, most) for part in self.parts], 0)
        return np.where(np.isfinite(value), value, np.inf)
