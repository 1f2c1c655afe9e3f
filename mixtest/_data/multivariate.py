"""A mixture in several dimensions, as a probability distribution."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, special
lazy from matplotlib.axes import Axes

from .._base import checks as check
from .._base import stored
from .._base.checks import Array, Seed
from .._base.messages import DATA, InputError, InputTypeError
from .._base.report import Table, measured
from .._families.elliptical import STRUCTURES, as_elliptical
from .mixture import Mixture, _weights, draw_labels
from .table import matrix
lazy from .._base import drawing_pairs

#: The climb from each centre to a peak takes this many steps. Ends that then lie within this
#: squared Mahalanobis distance are one peak.
CLIMB_STEPS, SAME_PEAK = 500, 0.01
#: A drawn ellipse holds this share of its component, in the plane of the picture.
ELLIPSE = 0.9
#: Up to this many columns are drawn pair by pair.
MOST_PAIRED = 5
#: A projection favours the spread between the centres by this factor over that within components.
BETWEEN = 1000


def one_dimensional(name: str) -> Any:
    """A method that says that it has no meaning in several dimensions."""

    def refuse(*args: Any, **options: Any) -> NoReturn:
        raise InputError("one-dimensional", f"{name} is one-dimensional. Fit one column for it.")

    return refuse


class MultivariateMixture(Mixture):
    """What `Mixture` gives for a multivariate family. Its values are rows of d numbers."""

    covariance: Array
    cdf, sf, ppf, isf, to_scipy = map(one_dimensional, ["cdf", "sf", "ppf", "isf", "to_scipy"])

    def __init__(
        self,
        family: Any,
        weights: ArrayLike | None = None,
        loc: ArrayLike | None = None,
        *,
        covariance: ArrayLike | None = None,
        df: Any = None,
        columns: Any = None,
    ) -> None:
        self.family = family = as_elliptical(family)
        self.loc = np.array(np.nan if loc is None else loc, float, ndmin=2)
        (k, d), self.columns = self.loc.shape[:2], None if columns is None else list(columns)
        if self.loc.ndim > 2 or d < 2 or not np.isfinite(self.loc).all():
            raise ValueError(
                "loc must hold a row of two or more finite numbers for each component."
            )
        self.weights = _weights(
            check.vector("weights", [1 / k] * k if weights is None else weights)
        )
        if len(self.weights) != k or len(self._names) != d:
            raise ValueError(
                f"loc has shape {(k, d)}, so give {k} weights, and {d} columns if any."
            )
        self.covariance = _matrices(covariance, family.covariance, k, d)
        self._roots = np.linalg.cholesky(self.covariance)
        known = getattr(family, "df", np.inf)
        given = set(np.ravel([] if df is None else df).tolist()) | ({known} - {None})
        if len(given) != 1:
            raise ValueError(f"{family} components need {'one' if family._heavy else 'no'} df.")
        self.df = np.full(k, known or check.number("df", given.pop(), 0))

    @property
    def _names(self) -> list[Any]:
        return self.columns or list(range(self.loc.shape[1]))

    @property
    def _of_scipy(self) -> bool:
        return False

    @property
    def means(self) -> Array:
        return np.where(self.df[0] > 1, self.loc, np.nan)

    @property
    def sds(self) -> Array:
        df = self.df[0]
        return self._scales * ((1 - 2 / df) ** -0.5 if df > 2 else np.inf if df > 1 else np.nan)

    @property
    def _scales(self) -> Array:
        return np.sqrt(self.covariance.diagonal(axis1=1, axis2=2))

    def component(self, index: int) -> Mixture:
        own = {"covariance": self.covariance[index], "df": self.df, "columns": self.columns}
        return Mixture(self.family, loc=self.loc[index], **own)  # type: ignore[arg-type]

    def _rows(self, x: Any) -> Array:
        """Rows of values. A DataFrame's columns are found by name, if ours have names."""
        if hasattr(x, "columns"):
            if self.columns and list(x.columns) != self.columns:
                if absent := [name for name in self.columns if name not in x.columns]:
                    rule = f" lacks the column {absent[0]!r}; it needs {self.columns}."
                    raise InputError("shape", DATA, rule)
                x = x[self.columns]
            x = matrix(x)[0]
        rows, d = np.asarray(x, float), self.loc.shape[1]
        if rows.shape[-1:] != (d,):
            raise InputError("shape", DATA, f" must have {d} columns; got shape {rows.shape}.")
        return rows

    def _distances(self, x: Any) -> Array:
        """Squared Mahalanobis distances, with the components in place of the columns."""
        rows, inverses = self._rows(x), np.linalg.inv(self._roots)
        z = ((rows - loc) @ inverse.T for loc, inverse in zip(self.loc, inverses, strict=True))
        return np.stack([np.vecdot(own, own) for own in z], axis=-1)

    def _joint(self, x: ArrayLike) -> Array:
        d, df = self.loc.shape[1], self.df
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            q = self._distances(x)
            offset = np.log(self.weights) - np.linalg.slogdet(self._roots)[1]
            falling = (df + d) * np.log1p(q / df) if self.family._heavy else q
        return offset + self.family._log_constant(d, df) - falling / 2

    def sample(self, size: int | tuple[int, ...], rng: Seed = None) -> Array:
        shape, d = size if isinstance(size, tuple) else (size,), self.loc.shape[1]
        n = int(np.prod([check.integer("size", one, 0, check.MAX_VALUES // d) for one in shape]))
        x = draw(self.weights, self.df[0], self.loc, self._roots, (1, n), check.generator(rng))
        return x[0].T.reshape(*shape, d)

    def _modes(self) -> int:
        """The number of peaks that are reached by climbing from the centres."""
        x, precision = self.loc, np.linalg.inv(self.covariance)
        pull = np.einsum("jab,jb->ja", precision, self.loc)
        for _ in range(CLIMB_STEPS):
            shares = self.responsibilities(x) / (1 + self._distances(x) / self.df)
            x = np.linalg.solve(np.tensordot(shares, precision, 1), (shares @ pull)[..., None])[
                ..., 0
            ]
        gaps = x[:, None] - x
        same = np.einsum("ija,jab,ijb->ij", gaps, precision, gaps) < SAME_PEAK
        return len(np.unique(same.argmax(axis=1)))

    def to_dict(self) -> dict[str, Any]:
        names = ["weights", "loc", "covariance", *["df"] * self.family._heavy]
        plain = (name if isinstance(name, int) else str(name) for name in self.columns or [])
        about = {"family": self.family.name, "options": vars(self.family)}
        values = {name: getattr(self, name) for name in names}
        return stored.record({**about, "columns": list(plain) or None, **values})

    @classmethod
    def _restored(cls, own: Mapping[str, Any]) -> Mixture:
        family = type(as_elliptical(own["family"]))(**stored.field(own, "options", dict))
        values = {name: stored.field(own, name, list) for name in ("weights", "loc", "covariance")}
        return cls(family, **values, df=own.get("df"), columns=own.get("columns"))

    def plot(self, ax: Axes | None = None) -> Axes:
        return self._plot(ax, self.loc[:0], np.zeros(0, int), "")

    def _plot(self, ax: Axes | None, x: Array, classes: Array, title: str) -> Axes:
        """Draw the components' ellipses over the rows `x`, whose class is −1 if they have none."""
        d, df = self.loc.shape[1], self.df[0]
        axes, names = np.eye(d), [n if self.columns else f"column {n}" for n in self._names]
        if d > MOST_PAIRED:
            # Fisher's discriminants, and after them the principal axes of the correlations.
            gaps = self.loc - self.weights @ self.loc
            within = np.tensordot(self.weights, self.covariance, 1)
            spread = BETWEEN * (gaps.T * self.weights) @ gaps + within / np.diag(within) @ within
            axes = linalg.eigh(spread, within)[1][:, :-3:-1]
            names = [f"{rank} axis of a projection of {d} columns" for rank in ("first", "second")]
        q = 2 * special.fdtri(2, df, ELLIPSE) if self.family._heavy else -2 * np.log(1 - ELLIPSE)
        ellipses = self.loc @ axes, q * axes.T @ self.covariance @ axes
        return drawing_pairs.pairs(ax, x @ axes, classes, *ellipses, names, title)

    def _table(self, errors: Any = None) -> Table:
        """A row for each column, so that many fit on a page."""
        rows = [["component", *map(str, range(self.k))]]
        rows.append(["weight", *(measured(weight, 0, weight) for weight in self.weights)])
        for name, locs, scales in zip(self._names, self.loc.T, self._scales.T, strict=True):
            pairs = zip(locs, scales, strict=True)
            cells = (f"{measured(loc, 0, sd)} ({measured(sd, 0, sd)})" for loc, sd in pairs)
            rows.append([str(name) if self.columns else f"column {name}", *cells])
        return rows

    def _legend(self) -> str:
        if self.family._heavy:
            return f"Each entry is a centre (scale), with {self.df[0]:.3g} degrees of freedom."
        return "Each entry is a mean (standard deviation)."

    def _blocks(self) -> list[str | Table]:
        return [*super()._blocks(), self._legend()]


def _matrices(given: Any, structure: str, k: int, d: int) -> Array:
    matrices = np.eye(d) if given is None else np.asarray(given, float)
    if matrices.shape not in ((d, d), (k, d, d)):
        rule = f"covariance must have shape {(k, d, d)} or {(d, d)}; got {matrices.shape}."
        raise InputTypeError("shape", rule)
    matrices = np.broadcast_to(matrices, (k, d, d)).copy()
    variances = matrices.diagonal(axis1=1, axis2=2)[:, None]
    allowed = {"full": matrices.mT, "tied": matrices[0].T, "diag": np.eye(d) * variances}
    allowed["spherical"] = np.eye(d) * variances[..., :1]
    try:
        np.linalg.cholesky(matrices)
        agrees = (
            np.abs(matrices - allowed[structure]) <= 1e-9 * np.sqrt(variances * variances.mT)
        ).all()
    except np.linalg.LinAlgError:
        agrees = False
    if not agrees:
        rule = f"be symmetric and positive definite, and suit {STRUCTURES[structure]} covariances"
        raise ValueError(f"covariance must {rule}.")
    return matrices


def draw(
    weights: Array,
    df: float,
    loc: Array,
    roots: Array,
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> Array:
    """Samples of shape (samples, d, n) from components with these roots of their matrices."""
    count, n = shape
    z = rng.standard_normal((count, loc.shape[1], n), dtype=roots.dtype)
    if np.isfinite(df):
        z /= np.sqrt(rng.chisquare(df, (count, 1, n)) / df)
    labels, x = draw_labels(weights, (count, 1, n), rng), roots[0] @ z + loc[0, :, None]
    for j in range(1, len(weights)):
        np.copyto(x, roots[j] @ z + loc[j, :, None], where=labels == j)
    return x
