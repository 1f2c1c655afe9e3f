"""Combs: patterns in the counts that repeat every few steps of the recording.

Mixed precision, favourite digits and converted units all make one recordable value in every
period more or less common than its neighbours. Cells of one period each then hold one such tooth
apiece, and show no pattern.

Repeated rows and narrow groups make counts uneven too, but not at the teeth alone. So a comb is
judged as in quasi-Poisson regression, against the dispersion of the counts between its teeth.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from .._base.checks import Array
from .grid import Grid

#: The periods, in steps, at which people and instruments round.
WHOLE_PERIODS = (*range(2, 11), 12, 15, 16, 20, 24, 25, 30, 50, 60, 100, 200, 250, 500, 1000)
#: The chance, for each period, of seeing a comb in smooth data. Pooling costs detail, not level.
FALSE_ALARM = 0.001
#: Converted units have any period. Searching them all needs a z-score of this size.
ANY_PERIOD_Z = 5
#: With fewer teeth a pattern is not repeated through the range, and may well be tight groups.
LEAST_TEETH = 5
#: Fewer will do if each is a spike among many other values, as tight groups are not.
LEAST_SPIKES, VALUES_PER_SPIKE = 3, 5
#: A typical tooth has at least this squared z-score. Fainter ones pass for no component, and
#: pooling them would only cost detail.
LEAST_STRENGTH = 3
#: A z-score past this is evidence, in the checks that a pattern must pass to count as a comb.
EVIDENT_Z = 2.5
#: No count adds more to the dispersion than this many times the median one, as chance gives one
#: time in 400. So a point mass hides no comb.
ODDEST = 20
#: A period and a phase are sought on grids of this many points, whose reach is halved this many
#: times. A comb that misses even one tooth seems overdispersed, and may lose to a worse one.
GRID_POINTS, REFINEMENTS = 21, 3
#: Cells that differ in width by this factor lie at a change of step, as of significant figures.
#: Pooled cells differ by less.
UNEVEN = 1.75
#: Only this many steps around the median are searched.
MOST_STEPS = 20_000


class Comb(NamedTuple):
    """Teeth at the whole numbers nearest to `phase` + j × `period`."""

    z: float
    period: float
    phase: float

    def teeth(self, numbers: Array) -> Array:
        return (numbers - self.phase + 0.5) % self.period < 1

    def cells(self, numbers: Array) -> Array:
        return np.floor((numbers - self.phase) / self.period + 0.5 + 1e-9)

    def is_significant(self, dispersion: float = 1.0) -> bool:
        whole = self.period in WHOLE_PERIODS
        needed = -special.ndtri(FALSE_ALARM / (2 * self.period)) if whole else ANY_PERIOD_Z
        return abs(self.z) > needed * dispersion**0.5

    def rank(self) -> float:
        """Strong combs come first. Of two about as strong, a whole or a short period does."""
        unusual = self.period not in WHOLE_PERIODS
        return EVIDENT_Z**2 * (np.log(self.period) + 2 * unusual) - self.z**2


def pooled_without_comb(
    numbers: Array, counts: Array, edge: Callable[[Array], Array]
) -> tuple[Grid, Array] | None:
    """Cells of one period, and the cell of each of the whole `numbers`. None if there is no comb.

    `edge` gives the value at which a number's own cell begins.
    """
    median = numbers[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
    near = np.abs(numbers - median) <= MOST_STEPS / 2
    first = numbers[near][0]
    table = np.bincount((numbers[near] - first).astype(int), counts[near])
    if len(table) < 2 * LEAST_TEETH:
        return None
    widths = np.maximum(np.diff(edge(first + np.arange(len(table) + 1))), 1e-300)
    # A point mass would pass for a tooth of every period, so the tallest spike is cut to the next.
    spikes = (table[1:-1] - (table[:-2] + table[2:]) / 2) * _among_equals(widths)[1:-1]
    table[1 + spikes.argmax()] -= spikes.max() - max(np.sort(spikes)[-2], 0)
    own, beside = _contrasts(table, widths)
    if not own.any():  # All the values lie at the two ends.
        return None
    candidates = *_whole_periods(own, beside), *_any_period(own, beside)
    for comb in sorted(filter(Comb.is_significant, candidates), key=Comb.rank):
        dispersion = _dispersion(comb, table, widths)
        if comb.is_significant(dispersion) and _is_repeated(comb, table, own, beside, dispersion):
            grid = _pooled_cells(comb, table)
            return Grid(grid.knots + first, grid.numbers), comb.cells(numbers - first)
    return None


def _among_equals(widths: Array) -> Array:
    """Which cells are about as wide as both their neighbours, and so can be compared with them."""
    even = np.abs(np.diff(np.log(widths))) < np.log(UNEVEN)
    return np.r_[False, even] & np.r_[even, False]


def _contrasts(table: Array, widths: Array) -> tuple[Array, Array]:
    """Each count, and what its neighbours' densities would give it.

    The two ends may be pile-ups, so they and their neighbours get 0. So does a change of step.
    """
    (own, beside), density = np.zeros((2, len(table))), table / widths
    own[2:-2], beside[2:-2] = table[2:-2], (density[1:-3] + density[3:-1]) / 2 * widths[2:-2]
    own, beside = np.array([own, beside]) * _among_equals(widths)
    # A curved density favours one or the other everywhere, which is no pattern.
    return own, beside * (own.sum() + 1) / (beside.sum() + 1)


def _dispersion(comb: Comb, table: Array, widths: Array) -> float:
    """How many times a Poisson count's variance the counts between the teeth show: at least 1."""
    inner = np.arange(1, len(table) - 1)  # The two ends may be pile-ups.
    teeth, counts, widths = comb.teeth(inner), table[inner], widths[inner]
    if comb.period > 2:
        counts, widths = counts[~teeth], widths[~teeth]
    else:  # No two of those are neighbours, so the teeth stay, and are scaled to match them.
        widths = widths * np.where(teeth, counts @ teeth + 1, counts @ ~teeth + 1)
    # Pearson's statistic, for each count's share of the three of which it is the middle one.
    totals, room = (a[:-2] + a[1:-1] + a[2:] for a in (counts, widths))
    share = widths[1:-1] / room
    variances = totals * share * (1 - share)
    seen = variances > 0
    if not seen.any():
        return 1.0
    terms = (counts[1:-1] - totals * share)[seen] ** 2 / variances[seen]
    # Each counts by its size, as in a comb's z-score. Curvature shows only in the large ones.
    weights = variances[seen] / variances.sum()
    median = np.quantile(terms, 0.5, weights=weights, method="inverted_cdf")
    excess = weights @ np.minimum(terms, ODDEST * max(median, special.chdtri(1, 0.5))) - 1
    # A few counts may well understate it, so it is raised by its relative standard error.
    return 1 + max(excess, 0) * (1 + 2 * np.linalg.norm(weights))


def _z(own: Array, beside: Array, period: Array | float) -> Array:
    """The signed root deviance of the teeth's total count against their neighbours'."""
    # Teeth that are two apart share their neighbours, which then hold half the information.
    neighbours = 2 / (1 + np.maximum(3 - period, 0))
    total = own + neighbours * beside
    expected = total / (1 + neighbours)
    deviance = special.rel_entr(own, expected) + special.rel_entr(total - own, total - expected)
    return np.sign(own - expected) * np.sqrt(2 * np.maximum(deviance, 0))


def _whole_periods(own: Array, beside: Array) -> Iterator[Comb]:
    """The best comb of each whole period."""
    numbers = np.arange(len(own))
    for period in (p for p in WHOLE_PERIODS if p * (LEAST_SPIKES - 1) < len(own)):
        z = _z(np.bincount(numbers % period, own), np.bincount(numbers % period, beside), period)
        phase = int(np.argmax(z if period == 2 else np.abs(z)))
        yield Comb(z[phase], period, phase)


def _any_period(own: Array, beside: Array) -> list[Comb]:
    """The best comb near each period of which a peak of the periodogram could be a harmonic."""
    frequencies = np.fft.rfftfreq(size := 2 ** int(np.log2(len(own)) + 3))
    contrast = np.abs(np.fft.rfft(own - beside, size)) ** 2
    # Noise alone gives each frequency an exponential power of mean 1.
    power = contrast / (own.sum() * (1 - np.cos(2 * np.pi * frequencies)) ** 2 + 1e-300)
    power[frequencies < 2 * LEAST_TEETH / len(own)] = 0
    # The greatest power may be the groups' own. The greatest contrast may be a high harmonic.
    peaks = {
        frequencies[i]
        for i in (power.argmax(), contrast.argmax())
        if power[i] > np.log(len(own)) + 2.5
    }
    wanted = {f / h for peak in peaks for f in (peak, 1 - peak) for h in range(1, 5)}
    return [_refined(1 / f, own, beside) for f in wanted if LEAST_TEETH / len(own) < f <= 0.5]


def _refined(period: float, own: Array, beside: Array) -> Comb:
    """The strongest comb near this period, from ever finer grids of periods and phases."""
    teeth = np.arange(-1, len(own) / period + 1)
    teeth -= np.round(np.average(np.arange(len(own)), weights=own) / period)
    phase, reach = -teeth[1] * period + period / 2, period / 2
    for points in (max(int(min(period, 30)) * 4 + 1, GRID_POINTS), *[GRID_POINTS] * REFINEMENTS):
        changes = np.linspace(-reach, reach, GRID_POINTS)[:, None] / len(teeth)
        periods = np.maximum(period + changes, 2)
        phases = phase + np.linspace(-reach, reach, points)
        numbers = np.round(phases[:, None] + periods[..., None] * teeth).astype(int)
        totals = [counts.take(numbers, mode="clip").sum(axis=-1) for counts in (own, beside)]
        z = _z(totals[0], totals[1], periods)
        # Many periods and phases give the same teeth. The middle one is the best guess.
        rows, columns = np.nonzero(np.abs(z) >= np.abs(z).max() - 1e-9)
        row, column = rows[len(rows) // 2], columns[len(rows) // 2]
        period, phase, reach = periods[row, 0], phases[column], reach / 2
    return Comb(z[row, column], period, phase)


def _is_repeated(comb: Comb, table: Array, own: Array, beside: Array, dispersion: float) -> bool:
    """Whether the pattern is a comb, and neither one point mass nor a few groups."""
    teeth = np.flatnonzero(comb.teeth(np.arange(len(table))))
    # A tooth's neighbours depart from theirs the other way. Where the density curves, all agree.
    neighbours = np.clip(np.r_[teeth - 1, teeth + 1], 0, len(table) - 1)
    curved = comb.z * (own - beside)[neighbours].sum() > 0
    own, beside = own[teeth] / dispersion, beside[teeth] / dispersion
    each = _z(own, beside, 3)

    cells = np.unique(comb.cells(np.flatnonzero(table)))
    in_a_row = (cells[LEAST_TEETH - 1 :] - cells[: 1 - LEAST_TEETH] < LEAST_TEETH).any()
    spiky = np.count_nonzero(each > EVIDENT_Z) >= LEAST_SPIKES
    among_others = spiky and np.count_nonzero(table) >= VALUES_PER_SPIKE * len(teeth)
    felt = comb.z**2 * ((own + beside) ** 2).sum() > LEAST_STRENGTH * (own + beside).sum() ** 2

    # Without the oddest tooth, which may be a point mass, the pattern is still evident.
    rest = np.arange(len(teeth)) != np.argmax(np.abs(each))
    alike = np.sign(comb.z) * _z(own[rest].sum(), beside[rest].sum(), 3) > EVIDENT_Z

    # A group spills into the next values on both sides. A tooth's neighbours are like any others.
    inner = teeth[(teeth >= 2) & (teeth < len(table) - 2)]
    one, two = (table[inner - d].sum() + table[inner + d].sum() for d in (1, 2))
    shoulders = comb.period >= 4 and one > 1.5 * two and _z(one, two, 2) > EVIDENT_Z
    return bool((in_a_row or among_others) and felt and alike and not (shoulders or curved))


def _pooled_cells(comb: Comb, table: Array) -> Grid:
    """Cells around the teeth, each as wide as the share of smooth data that it would receive."""
    margin = int(2 * comb.period)
    numbers = np.arange(-margin, len(table) + margin)
    teeth, cells = comb.teeth(numbers), comb.cells(numbers)
    share = np.pad(table, margin) @ teeth / table.sum()
    weights = np.where(teeth, share * comb.period, (1 - share) / (1 - 1 / comb.period))
    whole = (cells > cells[0]) & (cells < cells[-1])
    index, weights = (cells[whole] - cells[0] - 1).astype(int), weights[whole]
    widths = np.bincount(index, weights)
    edges = np.r_[0, np.cumsum(widths)]
    # Place the cells so that their midpoints agree, on average, with the values recorded in them.
    centres = np.bincount(index, weights * numbers[whole]) / widths
    edges += np.mean(centres - (edges[1:] + edges[:-1]) / 2)
    return Grid(edges, cells[0] + 1 + np.arange(len(edges)))
