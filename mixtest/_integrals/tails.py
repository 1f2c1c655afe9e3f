"""Whether an integral of densities converges, decided from the form of their tails.

At each end of a support, a log density is Σ c tᵖ (log t)^q + O(1) as t grows (see `Family.tail`).
Here a tail is the vector of the coefficients c, from the term that grows fastest down to log t.
One more entry comes first, which is −1 where the density is 0. Multiplying densities adds their
tails, and a sum of densities has the tail that comes last in dictionary order.
"""

from typing import NamedTuple

import numpy as np

from .._base.checks import Array
from .._base.messages import InputError
from .._data.mixture import Mixture
from .density import Density
from .interval import Interval, intervals

#: Coefficients or weights that agree to this relative error are equal: it is a few roundings.
ROUNDING = 4e-15
#: Marks the difference of two equal densities as 0, whatever power of them multiplies it.
VANISHES = 1e9
#: The order (p, q) of a term is held as p + qi, since NumPy sorts those in dictionary order.
LOG_T = 1j
#: Where the ratio of two power tails is measured, in multiples of the span of the components. At
#: the last, a term in 1/t is lost in rounding.
DISTANCES = 4.0 ** np.arange(1, 24)
#: A log ratio above this is known to 0.1%, and so the power of t by which it falls to a decimal.
MEASURABLE = 1e-11


class Convergence(NamedTuple):
    """The verdict on an integral, for each row."""

    infinite: Array
    #: Where it is finite only because log(p/q) falls as 1/tⁿ, that n. Elsewhere 0.
    cancellation: Array


def has_tails(mixture: Mixture) -> bool:
    """Whether the mixture's family describes its tails."""
    if not mixture.family.parameters:
        return False
    try:
        Density.of(mixture).tail(1)
    except InputError:
        return False
    return True


def convergence(p: Density, q: Density, power: float, total: float) -> Convergence:
    """Whether ∫ q^total φ(p/q) converges.

    Here φ(r) = (r^power − power r + power − 1) / (power (power − 1)), which covers the α- and
    β-divergences and, with power 2 and total 1, the Fisher information.
    """
    infinite, cancellation = np.zeros(p.n_rows, bool), np.zeros(p.n_rows)
    for interval in intervals([p, q]):
        for side in (-1, 1):
            end = End(p, q, interval, side)
            fails = end.some_term_diverges(power, total)
            # Where p/q tends to 1 the terms of φ cancel, and leave q^(total − 2) (p − q)².
            alike = fails & (end.log_ratio == 0).all(axis=0)
            if alike.any():
                gap = end.difference()
                cancels = alike & (_sign(_add(gap, -end.of_q)) < 0)
                cancels &= end.integrable(_add((total - 2) * end.of_q, 2 * gap))
                fails &= ~cancels
                by_power = cancels & (gap[:-1] == end.of_q[:-1]).all(axis=0)
                rate = np.where(by_power, end.of_q[-1] - gap[-1], 0)
                cancellation = np.maximum(cancellation, rate)
            infinite |= fails
    return Convergence(infinite, cancellation)


class End:
    """The tails of two densities at one end of an interval, each of shape (1 + terms, rows)."""

    def __init__(self, p: Density, q: Density, interval: Interval, side: int) -> None:
        self.p, self.q, self.interval, self.side = p, q, interval, side
        terms = [one.tail(side) if interval.shares_end(one, side) else [] for one in (p, q)]
        self.orders = _orders(terms[0] + terms[1], p.n_rows)
        self.components = [self._tails(*pair) for pair in zip((p, q), terms, strict=True)]
        self.of_p, self.of_q = map(_heaviest, self.components)
        self.log_ratio = _add(self.of_p, -self.of_q)

    def _tails(self, density: Density, terms: list) -> Array:
        """Each component's tail: shape (1 + terms, k, rows)."""
        tails = np.zeros((1 + len(self.orders), *density.weights.shape))
        tails[0] -= (density.weights == 0) | (not self.interval.within(density))
        if self.interval.within(density):
            # An order that is listed twice has its coefficient in the last place.
            last = np.diff(self.orders, axis=0, append=0) != 0
            for c, p, q in terms:
                tails[1:] += c * (last[:, None] & (self.orders[:, None] == p + q * LOG_T))
        return tails

    def integrable(self, tail: Array) -> Array:
        """The border is 1/t at infinity, and t at a finite end. A finite sum has none."""
        finite = np.isfinite(self.interval.end(self.side))
        if finite and self.p.family.support.step:
            return tail[0] <= 0
        return _sign(_times_power(tail, -1 if finite else 1)) < 0

    def some_term_diverges(self, power: float, total: float) -> Array:
        """Whether any of the three terms of q^total φ(p/q) has an infinite integral."""
        fails = np.zeros(self.p.n_rows, bool)
        for exponent in {0, 1, power}:
            term = _add(exponent * self.of_p, (total - exponent) * self.of_q)
            if exponent == power and power in (0, 1):
                # This term holds log(p/q), which is infinite if either density is 0. Otherwise it
                # grows as its first term, in which a power of log t cannot tip the balance.
                fails |= (self.log_ratio[0] != 0) & (term[0] >= 0)
                growth = np.where(self.log_ratio[1:] != 0, self.orders.real, 0).max(axis=0)
                term = _times_power(term, growth)
            fails |= ~self.integrable(term)
        return fails

    def difference(self) -> Array:
        """The tail of |p − q|, for the rows in which p and q have the same tail."""
        tails = np.concatenate(self.components, axis=1)
        if type(self.p.family) is type(self.q.family):
            tails[0] -= VANISHES * self._matched()
        gap = _heaviest(tails)
        # Different components can cancel as well if the tails are powers of t.
        powers = (self.of_q[:-1] == 0).all(axis=0) & (_sign(_add(gap, -self.of_q)) == 0)
        if powers.any() and not self.p.family.support.step:
            gap = _times_power(gap, np.where(powers, -self._rate_of_approach(), 0))
        return gap

    def _matched(self) -> Array:
        """Which components, of p and then of q, have the same weight in both mixtures."""
        signed = np.vstack([self.p.weights, -self.q.weights])
        values = np.concatenate([self.p.values, self.q.values], axis=1)
        same = (values[:, :, None] == values[:, None]).all(axis=0)
        return np.abs((same * signed).sum(axis=1)) <= ROUNDING * np.abs(signed)

    def _rate_of_approach(self) -> Array:
        """The n for which log(p/q) falls as 1/tⁿ, at the furthest t where it can be measured.

        `Family.tail` leaves out the constant and the falling terms, on which this depends.
        """
        with np.errstate(all="ignore"):
            centres, widths = self.interval.place([self.p, self.q])
            origin = (self.side * centres).max(axis=0)[:, None] * self.side
            span = (np.ptp(centres, axis=0) + widths.max(axis=0))[:, None]
            steps = span * DISTANCES if self.interval.whole_line else span + np.log(DISTANCES)
            logs, _ = self.interval.log_densities([self.p, self.q], origin, self.side * steps)
            sizes = np.abs(logs[0] - logs[1])
            rates = -np.diff(np.log(sizes)) / np.diff(np.log(DISTANCES))
        measurable = sizes[:, 1:] > MEASURABLE
        furthest = np.where(measurable, np.arange(rates.shape[1]), 0).max(axis=1)
        rate = np.maximum(rates[np.arange(len(rates)), furthest].round(1), 0)
        return np.where(measurable.any(axis=1), rate, VANISHES)


def _orders(terms: list, n_rows: int) -> Array:
    """The orders of the terms in each row, from the fastest to log t: shape (terms, rows)."""
    constant = {LOG_T} | {p + q * LOG_T for _, p, q in terms if np.ndim(p) == 0}
    orders = [np.full((1, n_rows), order) for order in constant]
    orders += [p + q * LOG_T for _, p, q in terms if np.ndim(p)]
    return np.sort(np.vstack(orders), axis=0)[::-1]


def _heaviest(tails: Array) -> Array:
    """The tail of a sum of components."""
    heaviest = tails[:, 0]
    for tail in tails.swapaxes(0, 1)[1:]:
        heaviest = np.where(_sign(_add(tail, -heaviest)) > 0, tail, heaviest)
    return heaviest


def _add(one: Array, two: Array) -> Array:
    """A sum in which terms that cancel to within rounding cancel exactly."""
    both = one + two
    return np.where(np.abs(both) <= ROUNDING * np.abs(one), 0.0, both)


def _times_power(tail: Array, exponent: Array | float) -> Array:
    """The tail after multiplying by a power of t."""
    return np.vstack([tail[:-1], _add(tail[-1], np.asarray(exponent))])


def _sign(tail: Array) -> Array:
    """The sign of the first coefficient that is not 0."""
    sign = tail[-1]
    for coefficient in tail[-2::-1]:
        sign = np.where(coefficient != 0, coefficient, sign)
    return np.sign(sign)
