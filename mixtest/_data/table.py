"""A user's table of several columns, and the coordinates in which it is fitted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._base import checks as check
from .._base.checks import Array
from .._base.messages import DATA, InputError, InputTypeError, Option, Position
from .._families.elliptical import Elliptical, is_multivariate
from .labels import index_of
from .mixture import components

#: A column is collinear with others if they leave less than this share of its standard deviation.
COLLINEAR = 1e-6
#: A column is taken as rounded if its distinct values are fewer than this share of its rows.
TIED = 0.9
#: Squares of values beyond this, or of differences under its inverse, would overflow in products.
EXTREME = 1e70
SCREEN = " To ask about each column on its own, use screen."


def has_columns(x: Any, family: Any = None) -> bool:
    """Whether `x` is a table of several columns. It must be, if the family is multivariate."""
    shape: Any = getattr(x, "shape", ())
    if isinstance(x, list | tuple) and x and isinstance(x[0], list | tuple | np.ndarray):
        shape = (len(x), *np.shape(x[0]))
    several = len(shape) == 2 and shape[1] > 1
    if is_multivariate(family) and not several:
        rule = " is for a table of several columns, with a row for each observation. For one, use "
        raise InputError("shape", Option("family", str(family)), rule, "normal or t.")
    return several


def matrix(x: Any) -> tuple[Array, list[Any] | None]:
    """The numbers of a table, with NaN for each missing one, and its columns' names if any."""
    names = list(x.columns) if hasattr(x, "columns") else None
    if isinstance(x, list | tuple):
        if len({np.size(row) for row in x}) > 1:
            raise InputError("shape", DATA, " has rows of unequal length; give each every column.")
        x = np.array(x, object)
    x = x if hasattr(x, "iloc") or np.ma.isMaskedArray(x) else np.asarray(x)
    if x.ndim != 2:
        rule = f" must be a dense table with a row for each observation; got shape {x.shape}."
        raise InputError("shape", DATA, rule)
    n, d = x.shape
    if d > check.MAX_COLUMNS:
        raise InputError(
            "too-wide",
            DATA,
            f" has {d:,} columns, past the limit of {check.MAX_COLUMNS} for one mixture. "
            f"Choose some, or take the first principal components.{SCREEN}",
        )
    if n * d > check.MAX_VALUES:
        rule = f" has {n * d:,} values, past the limit of {check.MAX_VALUES:,}. Sample its rows."
        raise InputError("too-large", DATA, rule)
    values = np.empty((n, d))
    for j in range(d):
        try:
            values[:, j] = check.vector("x", x.iloc[:, j] if hasattr(x, "iloc") else x[:, j])
        except InputTypeError as error:
            found = f"Column {names[j] if names else j!r} is not numeric, so leave it out: "
            raise InputTypeError("type", found, error.message) from None
    return values, names


@dataclass(frozen=True, eq=False)
class Table:
    """Every row as it was given. Those that are not `used` are missing, or were set apart."""

    values: Array
    used: Array
    names: list[Any] | None = None
    index: Any = None

    @classmethod
    def of(cls, values: Array) -> Table:
        return cls(values, np.ones(len(values), bool))

    @cached_property
    def x(self) -> Array:
        return self.values[self.used]

    @property
    def columns(self) -> list[Any]:
        return self.names or list(range(self.values.shape[1]))

    @property
    def missing(self) -> Array:
        return np.isnan(self.values).sum(axis=1) > 0

    @property
    def outliers(self) -> Array:
        return self.values[~self.used & ~self.missing]

    @cached_property
    def steps(self) -> Array:
        """For each column, the usual gap between neighbouring values if they are tied, or 0."""
        steps = np.zeros(self.x.shape[1])
        for j, column in enumerate(self.x.T):
            gaps = np.diff(np.unique(column))
            if 0 < len(gaps) < TIED * len(column) - 1:
                nearest = np.minimum(np.r_[gaps, np.inf], np.r_[np.inf, gaps])
                steps[j] = np.quantile(nearest, 0.5, method="lower")
        return steps

    @property
    def typical(self) -> Array:
        """Each column's median absolute deviation, or the mean one where that is 0, or else 1."""
        deviations = np.abs(self.x - np.median(self.x, axis=0))
        median, mean = np.median(deviations, axis=0), deviations.mean(axis=0)
        return np.select([median > 0, mean > 0], [median, mean], 1)

    @property
    def deviations(self) -> Array:
        """Each value's distance from its column's median, in those units."""
        return np.abs(self.x - np.median(self.x, axis=0)) / self.typical

    def without(self, rows: Array) -> Table:
        """Less those of the used rows where `rows` is true."""
        used = self.used.copy()
        used[self.used] = ~rows
        return replace(self, used=used)


def as_table(x: Any, counts: Any = None, nan_policy: str = "raise") -> Table:
    omit = check.choice("nan_policy", nan_policy, ["raise", "omit"]) == "omit"
    if counts is not None:
        remedy = " is for one column. For several, repeat each row as often as it was seen."
        raise InputError("one-dimensional", Option("counts"), remedy)
    values, names = matrix(x)
    table = Table(values, np.isnan(values).sum(axis=1) == 0, names, index_of(x))
    if (bad := (np.abs(values) > EXTREME) | (np.isnan(values) & (not omit))).any():
        i, j = np.argwhere(bad)[0].tolist()
        column = f"Column {table.columns[j]!r}"
        if np.isnan(values[i, j]):
            found = f"{column} has a missing value (NaN) in ", Position(i)
            remedy = f". To drop all incomplete rows ({table.missing.sum():,}), pass "
            raise InputError("missing", *found, remedy, Option("nan_policy", "omit"), ".")
        remedy = ". Remove infinity and such extreme values, or change the units."
        raise InputError("value", f"{column} holds {values[i, j]:g} in ", Position(i), remedy)
    if not table.used.any():
        raise InputError("empty", DATA, " has no complete row. Leave out any empty column.")
    return table


class Data:
    """A table in the coordinates `z`, of shape (d, n), in which x = origin + unit @ z.

    With full or tied covariances these are invariant coordinates (Tyler and others, 2009): every
    invertible linear map of the table gives the same `z`, and so the same search and replicates.
    """

    #: No limits of truncation.
    window = None

    def __init__(self, table: Table, family: Elliptical) -> None:
        self.table, self.family, self.named = table, family, family
        self.n, self.d = table.x.shape
        self.n_dropped = int(table.missing.sum())
        self.require_room(1)
        for name, spread in zip(table.columns, np.ptp(table.x, axis=0), strict=True):
            if spread < 1 / EXTREME:
                raise InputError("constant", f"Column {name!r} is constant. Leave it out.")
        mean, sds = table.x.mean(axis=0), table.x.std(axis=0)
        if family.covariance == "spherical":
            sds = np.full(self.d, np.sqrt(np.mean(sds**2)))
        z, self.unit = (table.x - mean) / sds, np.diag(sds)
        if family._affine:
            self._require_rank()
            z, root = np.linalg.qr(z / np.sqrt(self.n))
            z *= np.sqrt(self.n)
            if np.abs(np.diag(root)).min() < COLLINEAR / 10:
                row = np.flatnonzero(table.used)[table.deviations.max(axis=1).argmax()]
                found = " is so extreme that the other rows are lost beside it. Remove such rows."
                raise InputError("extreme", "The row at ", Position(int(row)), found)
            axes = np.linalg.eigh((z.T * np.vecdot(z, z)) @ z)[1]
            axes *= np.where(((z @ axes) ** 3).sum(axis=0) < 0, -1, 1)
            z, self.unit = z @ axes, self.unit @ root.T @ axes
        # Unlike the mean, the median leaves most rows near 0, where squares keep their digits.
        median = np.median(z, axis=0)
        self.z, self.origin = np.ascontiguousarray((z - median).T), mean + self.unit @ median
        self.loglik_offset = -self.n * np.linalg.slogdet(self.unit)[1]
        #: For each rounded column, the move in `z` that one step makes.
        self.steps = (np.linalg.inv(self.unit) * table.steps).T[table.steps > 0]

    def _require_rank(self) -> None:
        # Directions from a central row: one extreme row cannot make the others look flat.
        x, names = self.table.x, self.table.columns
        z = (x - x[self.table.deviations.sum(axis=1).argmin()]) / self.table.typical
        z /= 1 + np.abs(z).max(axis=1, keepdims=True)
        root: Any = np.linalg.qr(z / np.linalg.norm(z, axis=0), "r")
        if (flat := np.flatnonzero(np.abs(np.diag(root)) < COLLINEAR)).size:
            j = flat[0]
            weights = np.abs(np.linalg.solve(root[:j, :j], root[:j, j]))
            others = ", ".join(repr(names[i]) for i in np.flatnonzero(weights > COLLINEAR**0.5))
            found = f"Column {names[j]!r} is collinear with {others}, and so adds nothing."
            raise InputError("collinear", f"{found} Leave it out.")

    def most_components(self) -> int:
        ks = range(1, check.MAX_COMPONENTS + 1)
        return sum(self.family._least_rows(k, self.d) <= self.n for k in ks)

    def require_room(self, k: int) -> None:
        if k > self.most_components():
            simpler = " or diagonal covariances" * self.family._affine
            raise InputError(
                "too-few",
                f"Too few rows: fitting {components(k, self.family)} to {self.d} columns needs at "
                f"least {self.family._least_rows(k, self.d)}; ",
                DATA,
                f" has {self.n}. Use more rows, fewer columns{simpler}.{SCREEN}",
            )
