"""A mixture dressed as a SciPy distribution."""

from typing import Any

import numpy as np
from scipy import stats
lazy from scipy.integrate import quad

from .._base.checks import Array

#: A moment exists if the tail beyond this probability's square adds less than that beyond itself.
FAR = 1e-6


class _Dressed:
    """The methods that SciPy asks of a subclass, answered by a mixture."""

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        return object.__new__(cls)  # `rv_discrete` would refuse the argument `mixture`.

    def __init__(self, mixture: Any, **options: Any) -> None:
        self.mixture = mixture
        super().__init__(**options)

    def _updated_ctor_param(self) -> dict[str, Any]:
        # Freezing builds the distribution anew from these.
        return super()._updated_ctor_param() | {"mixture": self.mixture}  # type: ignore[misc]

    def _cdf(self, x: Array) -> Array:
        return self.mixture.cdf(x)

    def _sf(self, x: Array) -> Array:
        return self.mixture.sf(x)

    def _ppf(self, q: Array) -> Array:
        return self.mixture.ppf(q)

    def _isf(self, q: Array) -> Array:
        return self.mixture.isf(q)

    def _rvs(self, size: Any = (), random_state: Any = None) -> Array:
        # SciPy may hand over a RandomState, which older versions of NumPy cannot wrap.
        return self.mixture.sample(size, int.from_bytes(random_state.bytes(16)))

    def _stats(self, moments: str = "mv") -> tuple[Any, ...]:
        # Moments about the mean, since those about 0 cancel for a mixture far from it.
        weights, means, sds = self.mixture.weights, self.mixture.means, self.mixture.sds
        mean = weights @ means
        variance = weights @ (sds**2 + (means - mean) ** 2)

        def standardised(letter: str, order: int) -> float:
            if letter not in moments or not np.isfinite(variance):
                return np.nan
            return self._mean_of(lambda x: (x - mean) ** order) / variance ** (order / 2)

        return mean, variance, standardised("s", 3), standardised("k", 4) - 3

    def _munp(self, order: int) -> float:
        return self._mean_of(lambda x: x**order)

    def _mean_of(self, function: Any) -> float:
        raise NotImplementedError


class _Continuous(_Dressed, stats.rv_continuous):
    def _pdf(self, x: Array) -> Array:
        return self.mixture.pdf(x)

    def _logpdf(self, x: Array) -> Array:
        return self.mixture.logpdf(x)

    def _mean_of(self, function: Any) -> float:
        # Over each component's probabilities, so that no narrow or distant one is missed.
        family, values = self.mixture.family, self.mixture._values

        def both_tails(q: float, measure: Any = np.asarray) -> float:
            low, high = family.ppf(np.array([q]), *values), family.isf(np.array([q]), *values)
            return self.mixture.weights @ (measure(function(low)) + measure(function(high)))

        # Where the integral diverges, as a heavy tail's does, `quad` extrapolates to nonsense.
        if both_tails(FAR**2, abs) * FAR**2 > both_tails(FAR, abs) * FAR / 2:
            return np.nan
        return quad(both_tails, 0, 0.5, full_output=True)[0]


class _Discrete(_Dressed, stats.rv_discrete):
    def _pmf(self, x: Array) -> Array:
        return self.mixture.pdf(x)

    def _logpmf(self, x: Array) -> Array:
        return self.mixture.logpdf(x)

    def _mean_of(self, function: Any) -> float:
        low, high = self.mixture.ppf([1e-15, 1 - 1e-15])
        x = np.arange(low, high + 1)
        return self.mixture.pdf(x) @ function(x)


def frozen(mixture: Any) -> Any:
    kind = _Discrete if mixture.family.support.step else _Continuous
    low, high = mixture.ppf([0, 1])
    return kind(mixture, a=low, b=high, name="mixture")()
