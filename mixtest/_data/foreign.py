"""SciPy distributions as the components of a mixture."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._base.checks import Array
from .._families import Support


def is_distribution(candidate: Any) -> bool:
    return hasattr(candidate, "cdf") and (hasattr(candidate, "ppf") or hasattr(candidate, "icdf"))


def _method(distribution: Any, *names: str) -> Any:
    """The first of these methods that it has. SciPy's two interfaces name them differently."""
    return next(getattr(distribution, name) for name in names if hasattr(distribution, name))


def _has_atoms(distribution: Any) -> bool:
    """Whether single values have a probability. In SciPy's new interface all have a `pmf`."""
    try:
        return bool(distribution.pmf(_method(distribution, "ppf", "icdf")(0.5)) > 0)
    except AttributeError, NotImplementedError:
        return False


class Foreign:
    """Stands in for a family, so far as a `Mixture` needs one. Such a mixture cannot be fitted.

    It has no parameters, and its methods give each distribution's value along the last axis.
    """

    name, parameters, names = "SciPy", (), ()

    def __init__(self, distributions: Sequence[Any]) -> None:
        if not distributions or not all(map(is_distribution, distributions)):
            raise TypeError(
                "A list of components must hold SciPy distributions, such as scipy.stats.t(3); "
                f"got {distributions!r}."
            )
        discrete, *others = set(map(_has_atoms, distributions))
        if others:
            raise ValueError("The components must all be continuous, or all be of counts.")
        self.distributions = list(distributions)
        self.support = Support(step=int(discrete), closed=True)

    def _each(self, x: Array, *names: str) -> Array:
        return np.stack([_method(one, *names)(x[..., 0]) for one in self.distributions], axis=-1)

    def logpdf(self, x: Array) -> Array:
        return self._each(x, "logpmf" if self.support.step else "logpdf")

    def cdf(self, x: Array) -> Array:
        return self._each(np.floor(x) if self.support.step else x, "cdf")

    def sf(self, x: Array) -> Array:
        return self._each(np.floor(x) if self.support.step else x, "sf", "ccdf")

    def ppf(self, q: Array) -> Array:
        return self._each(q, "ppf", "icdf")

    def isf(self, q: Array) -> Array:
        return self._each(q, "isf", "iccdf")

    def moments(self) -> tuple[Array, Array]:
        deviations = [_method(one, "std", "standard_deviation")() for one in self.distributions]
        return np.array([one.mean() for one in self.distributions]), np.array(deviations)

    def draw_labelled(self, rng: np.random.Generator, labels: Array) -> Array:
        x = np.empty(labels.shape)
        for j, one in enumerate(self.distributions):
            size = np.count_nonzero(labels == j)
            old = hasattr(one, "rvs")
            x[labels == j] = (
                one.rvs(size=size, random_state=rng) if old else one.sample(size, rng=rng)
            )
        return x

    def __str__(self) -> str:
        return self.name
