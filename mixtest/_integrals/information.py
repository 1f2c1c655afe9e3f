"""The Fisher information about the weight of an added or split-off component."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
lazy from scipy.integrate import quad

from .._base import checks as check
from .._base.checks import Array
from .._data.mixture import as_mixture
from .._families.envelopes import has_envelope, has_published_envelope
from . import bounds
from .density import Density
from .quadrature import PRECISE, Integral
from .tails import convergence, has_tails

#: The normal score of the last quantile whose probability a float tells from 1.
LAST_SCORE = 8.0
#: Without an envelope, the limits lie this many times the range of those quantiles beyond it,
#: since g²/f may peak outside both densities.
MARGIN = 3
#: Break points for unknown densities lie at every quarter of a normal score, and at distances
#: from the middle that grow by √2, from a quarter of the bulk's width to the end of the floats.
BREAK_SCORES = np.r_[-np.inf, np.linspace(-LAST_SCORE, LAST_SCORE, 65), np.inf]
BREAK_DISTANCES = 2 ** np.arange(-2, 1000, 0.5)
#: A SciPy density may underflow to 0 where another is merely under the exponential of this.
NEGLIGIBLE_LOG = -600
#: An integral with more than this share in the last piece of an unbounded range is not settling.
UNSETTLED = 1e-6


class Direction:
    """The mixtures f + θ (g − base), where the base is f, or its component `split`."""

    def __init__(self, f: Any, g: Any, split: int | None) -> None:
        self.f, self.g, self.split = as_mixture("f", f), as_mixture("g", g), split
        self.base = self.f
        if self.f.family.support.step != self.g.family.support.step:
            raise ValueError("f and g must both be continuous, or both be of counts.")
        if split is not None:
            self.split = check.integer("split", split, -self.f.k, self.f.k - 1) % self.f.k
            self.base = self.f.component(self.split)
            if self.f.weights[split] == 0:
                raise ValueError(f"split={split} names a component of weight 0; choose another.")
        #: Whether there is an envelope, so that the limits can be proved.
        self.exact = has_envelope(self.f.family) and has_envelope(self.g.family)
        self._tails_known = has_tails(self.f) and has_tails(self.g)

    def score(self, x: Array) -> Array:
        """(g − base)/f."""
        log_f = self.f.logpdf(x)
        with np.errstate(over="ignore", invalid="ignore"):
            base = 1.0 if self.split is None else np.exp(self.base.logpdf(x) - log_f)
            return np.exp(self.g.logpdf(x) - log_f) - base

    def infinite(self, order: int = 2) -> bool:
        """Whether this moment of the score is provably infinite."""
        if not self._tails_known:
            return False
        return bool(convergence(Density.of(self.g), Density.of(self.f), order, 1).infinite[0])

    def limits(self, eps: float) -> tuple[float, float]:
        """Limits for the information's integral, which leave out under `eps` if `exact`."""
        infinite = self.infinite()
        if self.exact and not infinite:
            return bounds.limits(self.f, self.g, self.split, eps)
        ends = self._quantiles(np.array([0.0, 1.0]))
        if infinite:
            return float(ends.min()), float(ends.max())
        marks = self.marks(np.array([-LAST_SCORE, LAST_SCORE]))
        margin = MARGIN * np.ptp(marks)
        return float(max(marks[0] - margin, ends.min())), float(min(marks[-1] + margin, ends.max()))

    def marks(self, scores: Array) -> Array:
        """The quantiles of every component at these normal scores, sorted."""
        marks = self._quantiles(special.ndtr(scores))
        return np.unique(marks[np.isfinite(marks)])

    def _quantiles(self, q: Array) -> Array:
        return np.hstack([self.f._quantiles(q), self.g._quantiles(q)])

    def moment(self, order: int, eps: float) -> float:
        """The mean of |score|^order under f. The second is the Fisher information."""
        if self.infinite(order):
            return np.inf
        if not self._tails_known:
            with np.errstate(all="ignore"):
                return self._moment_without_tails(order, eps)
        # The envelope bounds the second moment alone.
        limits = self.limits(eps) if self.exact and order == 2 else None
        integral = Integral([Density.of(one) for one in (self.g, self.base, self.f)], limits)
        return float(integral.of(partial(_moment_integrand, order), PRECISE)[0])

    def _moment_without_tails(self, order: int, eps: float) -> float:
        """The moment where only densities and quantiles are known, and convergence is judged."""

        def integrand(x: Array) -> Array:
            log_g, log_base, log_f = (one.logpdf(x) for one in (self.g, self.base, self.f))
            matters = np.maximum(log_g, log_base) > NEGLIGIBLE_LOG
            return np.where(matters, _moment_integrand(order, log_g, log_base, log_f), 0.0)

        (low, high), marks = self.limits(eps), self.marks(BREAK_SCORES)
        if self.f.family.support.step:
            points = np.arange(low, high + 1)
            value = float(integrand(points).sum())
        else:
            distances = np.ptp(self.marks(np.array([-1.0, 1.0]))) * BREAK_DISTANCES
            around = np.median(marks) + np.r_[-distances, 0, distances]
            points = np.union1d(marks, np.clip(np.r_[low, around, high], low, high))
            value = _piecewise_integral(integrand, points)
        cut_short = ~np.isin([low, high], marks)
        ends = integrand(points[[0, -1]]) * np.gradient(points)[[0, -1]] if cut_short.any() else 0
        settled = np.isfinite(value) and not (cut_short & (ends > UNSETTLED * value)).any()
        return value if settled else np.inf


def _moment_integrand(
    order: int, log_g: Array, log_base: Array, log_f: Array, log_factor: Array | float = 0.0
) -> Array:
    """A factor times |g − base|^order / f^(order − 1), accurate where g is near the base."""
    log_gap = np.maximum(log_g, log_base) + np.log(-np.expm1(-np.abs(log_g - log_base)))
    return np.exp(order * log_gap - (order - 1) * log_f + log_factor)


def _piecewise_integral(integrand: Callable[[Array], Array], points: Array) -> float:
    """QUADPACK over all the pieces at once. It extrapolates to a pole at an unknown power."""
    starts, widths = points[:-1], np.diff(points)

    def across(t: float) -> float:
        return float(integrand(starts + t * widths) @ widths)

    return quad(across, 0, 1, epsabs=0, epsrel=PRECISE, full_output=True)[0]


def fisher_information(f: Any, g: Any, *, split: int | None = None, eps: float = 1e-12) -> float:
    """The information about θ at 0, in (1 − θ) f + θ g or in f + θ (g − ψ).

    Parameters
    ----------
    f, g : Mixture or SciPy distribution
        The mixture under the null hypothesis, and the candidate component. Both are continuous,
        or both of counts.
    split : int, optional
        The index of the component ψ of `f` that gives up weight. By default all of them do.
    eps : float
        For normal, Cauchy, exponential and gamma components, the most that the tails beyond
        `integration_bounds` may hold. It has no effect on others.

    Returns
    -------
    float
        ∫ (g − f)²/f, or with `split` ∫ (g − ψ)²/f. It is `inf` where the integral diverges or is
        past the largest float. Divergence is decided from the form of the tails, and for SciPy
        distributions judged numerically.

    References
    ----------
    Gorshenin (2012). Computer Research and Modeling 4(1), 45–53.

    Examples
    --------
    >>> import mixtest as mt
    >>> round(mt.fisher_information(mt.Mixture("normal"), mt.Mixture("normal", loc=1)), 9)  # e − 1
    1.718281828
    """
    return Direction(f, g, split).moment(2, check.number("eps", eps, 0, 1))


def integration_bounds(
    f: Any, g: Any, *, split: int | None = None, eps: float = 1e-12, paper: bool = False
) -> tuple[float, float]:
    """Limits that leave out less than `eps` of `fisher_information`'s integral.

    Parameters
    ----------
    f, g : Mixture or SciPy distribution
        The mixture under the null hypothesis, and the candidate component.
    split : int, optional
        The index of the component of `f` that gives up weight. By default all of them do.
    eps : float
        The most that the two tails may hold. That is proved for normal, Cauchy, exponential and
        gamma components. For others the limits lie well beyond the extreme quantiles, whatever
        `eps` is, and carry no guarantee.
    paper : bool
        Whether to give Gorshenin's own limits, for adding one normal component: whole numbers,
        from the widest component of `f`, which cover g²/f alone.

    Returns
    -------
    low, high : float
        The limits. They are the ends of the support where the integral provably diverges.

    References
    ----------
    Gorshenin (2012). Computer Research and Modeling 4(1), 45–53.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.integration_bounds(mt.Mixture("normal"), mt.Mixture("normal", loc=1), paper=True)
    (-6.0, 10.0)
    """
    direction, eps = Direction(f, g, split), check.number("eps", eps, 0, 1)
    if not check.flag("paper", paper):
        return direction.limits(eps)
    f, g = direction.f, direction.g
    if split is not None or g.k > 1 or not all(map(has_published_envelope, (f.family, g.family))):
        raise ValueError(
            "paper=True is for adding one normal component to a normal mixture, the only case "
            "that the paper derives. Leave it out for any other."
        )
    return bounds.paper_limits(f, g, eps)


def log_envelope(x: ArrayLike, f: Any, g: Any, *, split: int | None = None) -> Array:
    """The log of the bound on the information's integrand from which the limits come.

    Parameters
    ----------
    x : array_like
        Values of any shape.
    f, g : Mixture
        The mixture under the null hypothesis, and the candidate component. Their components are
        normal, Cauchy, exponential or gamma.
    split : int, optional
        The index of the component of `f` that gives up weight. By default all of them do.

    Returns
    -------
    ndarray
        For one candidate g, the log of g²/(w ψ) + f, where w ψ is the largest weighted component
        of `f` at each x. With `split`, that component over its weight takes the place of f.

    References
    ----------
    Gorshenin (2012). Computer Research and Modeling 4(1), 45–53.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.log_envelope([0, 2], mt.Mixture("normal"), mt.Mixture("normal", loc=1)).round(2)
    array([-0.61,  0.13])
    """
    direction = Direction(f, g, split)
    if not direction.exact:
        raise ValueError("The envelope is for normal, Cauchy, exponential and gamma components.")
    return bounds.log_envelope(np.asarray(x, float), direction.f, direction.g, split)
