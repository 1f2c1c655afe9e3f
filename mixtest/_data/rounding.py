"""How values were rounded, as inferred from their ties."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._base.checks import Array
from .._base.messages import DATA, InputError, Option
from .combs import pooled_without_comb
from .grid import Grid

#: Values within this share of a step of a lattice lie on it. Printed digits leave that much error.
TOLERANCE = 0.02
#: A gap of more steps than this cannot be checked against a step that has such an error.
LONGEST_CHECKED_GAP = 1000
#: If more of the values than this are distinct, their ties are chance or point masses.
MOSTLY_DISTINCT = 0.75
#: Significant figures are looked for up to this many, past which ties are too rare to matter.
MOST_FIGURES = 5
#: A value with this many observations is well filled: an empty neighbour would be no accident.
FILLED = 5
#: How far a value's cell lies above it, in steps, for each direction of rounding.
DIRECTIONS = {"to the nearest": 0.0, "down": 0.5, "up": -0.5}


@dataclass(frozen=True)
class Rounding:
    """The recordable values, numbered by `scale`, and the cells in which they are pooled."""

    scale: Grid
    #: The cells on the line of those numbers, and which of them holds each distinct value.
    pooling: Grid
    cells: Array
    words: str

    def ends(self, direction: str) -> tuple[Array, Array]:
        """The interval of each distinct value."""
        lower, upper = (self.pooling.value(self.cells + end) for end in (0, 1))
        shift = DIRECTIONS[direction]
        return self.scale.value(lower + shift), self.scale.value(upper + shift)

    def grid(self, direction: str) -> Grid:
        if len(self.scale.knots) == len(self.pooling.knots) == 2:
            edges = self.scale.value(self.pooling.knots + DIRECTIONS[direction])
            return Grid(edges, self.pooling.numbers)
        edges, first = np.unique(np.concatenate(self.ends(direction)), return_index=True)
        numbers, kept = np.unique(np.r_[self.cells, self.cells + 1][first], return_index=True)
        return Grid(edges[kept], numbers)

    def describe(self, direction: str) -> str:
        return "rounded " + ("" if direction == "to the nearest" else f"{direction} ") + self.words


def find_rounding(
    values: Array, counts: Array, resolution: float | None, own_step: int = 0
) -> Rounding | None:
    """The rounding behind sorted distinct `values`, or None if they are exact.

    Counts have a step of their own, 1, and only a coarser one is rounding.
    """
    if resolution:
        found = _given(values, counts, resolution)
    elif resolution == 0 or len(values) < 2:
        return None
    elif own_step:  # Counts that are all multiples of ten show as a comb.
        found = Grid.regular(0, own_step), "to whole numbers"
    elif not (found := _recordable(values, counts)):  # type: ignore[assignment]
        return None
    scale, words = found
    pooling, cells = Grid.regular(-0.5, 1), np.round(scale.number(values))

    def edge(cell: Array) -> Array:
        return scale.value(pooling.value(cell))

    while resolution is None and (pooled := pooled_without_comb(cells, counts, edge)):
        coarser, cells = pooled
        pooling = Grid(pooling.value(coarser.knots + 0.5), coarser.numbers)
    if len(pooling.knots) > 2:
        step = np.median(np.diff(scale.value(pooling.knots)))
        words += f", and pooled in steps of {step:.3g}, at which a pattern in the counts repeats"
    elif own_step and (resolution or 0) <= own_step:
        return None
    if own_step:  # A cell of counts holds whole numbers only.
        pooling = Grid(scale.number(np.ceil(scale.value(pooling.knots)) - 0.5), pooling.numbers)
    return Rounding(scale, pooling, cells, words)


def _given(values: Array, counts: Array, step: float) -> tuple[Grid, str]:
    """The lattice with this step on which most values lie, or else the one through 0."""
    common = values[np.argmax(counts)]
    on_it = counts @ (_off_lattice(values, common, step) < TOLERANCE) > 4 * TOLERANCE * counts.sum()
    return Grid.regular(common if on_it else 0.0, step), f"to steps of {step:.6g}"


def _off_lattice(values: Array, origin: float, step: float) -> Array:
    numbers = (values - origin) / step
    return np.abs(numbers - np.round(numbers))


def _recordable(values: Array, counts: Array) -> tuple[Grid, str] | None:
    values, counts = _merge_near_ties(values, counts)
    tied = counts > 1
    if np.count_nonzero(tied) < 2:
        return None
    if figures := _significant_figures(values, counts):
        return figures
    if len(values) == 2:  # They show no step of their own, so read it from their digits.
        step = min(_decimal_unit(values), 1.0)
        return (Grid.regular(values[0], step), f"to steps of {step:g}") if step else None
    lattice = _lattice(values, counts)
    if lattice is None and np.count_nonzero(tied) >= FILLED:  # Some values are more precise.
        lattice = _lattice(values[tied], counts[tied])
    if lattice:
        return lattice, f"to steps of {np.ptp(lattice.knots):.6g}"
    if len(values) <= MOSTLY_DISTINCT * counts.sum() and (uneven := _uneven(values, counts)):
        return uneven, "to uneven steps"
    return None


def _merge_near_ties(values: Array, counts: Array) -> tuple[Array, Array]:
    """Arithmetic on recorded values leaves near ties, such as 0.1 + 0.2 beside 0.3."""
    gaps = np.diff(values)
    some = gaps[:: len(gaps) // 1000 + 1]
    if len(values) <= MOSTLY_DISTINCT * counts.sum():  # Then most gaps may be of that kind.
        some = some[some >= 1e-9 * np.sort(some)[-min(4, len(some))]]
    near = 1e-4 * np.quantile(some, 0.75, method="lower")
    first = np.flatnonzero(np.r_[True, gaps > near])
    # Values that span many powers of ten have gaps of every size. Near ties stand apart.
    every_size = np.count_nonzero((near < gaps) & (gaps < 30 * near)) > len(first) / 20
    if every_size or len(first) > MOSTLY_DISTINCT * counts.sum() or len(first) == len(values):
        return values, counts
    return values[first], np.add.reduceat(counts, first)


def _lattice(values: Array, counts: Array) -> Grid | None:
    """The coarsest evenly spaced values that include these."""
    gaps = np.diff(values)
    for divisor in (1, 2, 3, 4, 5):  # In a small sample no two values need be neighbours.
        step = gaps.min() / divisor
        for longest in (4, 60, LONGEST_CHECKED_GAP):  # Short gaps refine the step for longer ones.
            steps = np.round(gaps / step)
            checked = steps <= longest + divisor
            step = gaps[checked].sum() / steps[checked].sum()
        if checked.mean() >= 0.5 and np.abs(gaps / step - steps)[checked].max() < TOLERANCE:
            # Anchor it among the checked values, and not at a distant code.
            origin = values[np.argmax(counts * np.r_[checked, False])]
            return Grid.regular(origin, step)
    return None


def _decimal_unit(values: Array) -> float:
    """The largest power of ten that divides every value, or 0."""
    top = np.floor(np.log10(np.abs(values).max()))
    units = 10.0 ** np.arange(top, top - 13, -1)
    return next((u for u in units if _off_lattice(values, 0, u).max() < 1e-3), 0.0)


def _significant_figures(values: Array, counts: Array) -> tuple[Grid, str] | None:
    """Values whose step grows tenfold at each power of ten."""
    recorded = values, counts
    counts, values = counts[values != 0], np.abs(values[values != 0])
    decades = np.floor(np.log10(values) + 1e-7)
    for figures in range(1, MOST_FIGURES + 1):
        steps = 10.0 ** (decades - figures + 1)
        fits = _off_lattice(values / steps, 0, 1) < 1e-7 * 10**figures
        if counts @ fits >= 0.98 * counts.sum():  # A few codes may have more figures.
            break
    else:
        return None
    # The finest step is that of the lowest decade whose values need all the figures.
    needed = fits & (_off_lattice(values / steps, 0, 10) > 0.05)
    lowest = decades[needed].min() if needed.any() else np.inf
    if len(np.unique(values[fits & (decades > lowest)])) < 3:
        return None
    # Halves that reach just past 10 have two figures too, but for a few that are no codes.
    even = None if fits.all() else _lattice(*recorded)
    if even and np.ptp(even.knots) > 1.5 * 10.0 ** (lowest - figures + 1):
        return None
    knots = 10.0 ** np.arange(lowest + 1, min(decades.max(), lowest + 30) + 2)
    numbers = 10.0**figures * (1 + 0.9 * np.arange(len(knots)))
    numbers = np.round(numbers)
    scale = Grid(np.r_[-knots[::-1], knots], np.r_[-numbers[::-1], numbers])
    return scale, f"to {figures} significant figure{'s' * (figures > 1)}"


def _uneven(values: Array, counts: Array) -> Grid | None:
    """A step that changes gradually, as for logarithms of whole years, from tied neighbours."""
    tied = counts > 1
    pairs = np.flatnonzero(tied[1:] & tied[:-1])
    if len(pairs) < 3:
        return None
    near = sliding_window_view(np.pad(np.diff(values)[pairs], 2, mode="reflect"), 5)
    knots = values[tied]
    step = np.interp(knots[:-1], values[pairs], np.median(near, axis=1))
    # Where the data are sparse, neighbours skip values.
    numbers, kept = np.unique(np.r_[0, np.cumsum(np.floor(np.diff(knots) / step + 0.4))], True)
    return Grid(knots[kept], numbers)


def refuse_uneven_classes(values: Array, counts: Array) -> None:
    """Raise if a table's values look like the midpoints of classes of unlike widths."""
    gaps, padded = np.diff(values), np.pad(counts, 1)
    filled = np.minimum(counts[1:], counts[:-1]) >= FILLED
    if np.count_nonzero(filled) < 2 or _significant_figures(values, counts):
        return
    # Between two groups the counts fall off towards the gap from both sides.
    between_groups = (counts[:-1] < padded[:-3] / 2) & (counts[1:] < padded[3:] / 2)
    # And among thinly filled values, one may be skipped by chance.
    multiples = gaps / gaps[filled].min()
    skipped = (multiples > 1.5) & (_off_lattice(multiples, 0, 1) < TOLERANCE)
    skipped &= np.minimum(counts[1:], counts[:-1]) < 3 * FILLED
    gaps = gaps[filled & ~between_groups & ~skipped]
    changes = np.diff(np.log(gaps))
    jumps = np.sign(changes[np.abs(changes) > 0.1])
    # Converted units alternate between two gaps, and a transformed scale changes every gap.
    alternate, gradual = np.count_nonzero(np.diff(jumps)) > 2, (np.abs(changes) > 1e-3).all()
    if len(jumps) and not alternate and not (gradual and len(set(np.sign(changes))) == 1):
        raise InputError(
            "uneven-classes",
            DATA,
            " has unevenly spaced values with ",
            Option("counts"),
            ", which are probably the midpoints of classes. Give each class's edges as ",
            Option("lower"),
            " and ",
            Option("upper"),
            " (in Python, to Sample.from_intervals), with an infinite end for an open class. "
            "If they are not classes, give their ",
            Option("resolution"),
            ".",
        )
