"""Tests by the distance between the fits of k and k + 1 components."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ..._base import checks as check
from ..._base.checks import Array
from ..._base.messages import InputError, Option
from ..._families import Family
from ..._fitting.model import Model
from ..._fitting.search import Fits
from ..._integrals.density import Density
from ..._integrals.divergence import Comparison, Index, always_infinite
from .base import Method
from .likelihood import FIRM, WEIGHT_PENALTY, gain


@dataclass(frozen=True)
class Distance(Method):
    """`penalty` is the modified LRT's C; 0 compares the plain fits."""

    penalty: float = WEIGHT_PENALTY

    def __post_init__(self) -> None:
        check.strength("penalty", self.penalty)

    @property
    @abstractmethod
    def index(self) -> Index: ...

    @abstractmethod
    def between(self, pair: Comparison) -> Array: ...

    def model(self, family: Family) -> Model:
        return Model(family, self.penalty, FIRM)

    def statistic(self, fits: Fits) -> Array:
        family, model = fits.family, self.model(fits.family)
        null = fits.fit(fits.k, model).theta
        if model not in fits.kept:  # One comparison serves every divergence.
            thetas = fits.fit(fits.k + 1, model).theta, null
            fits.kept[model] = Comparison(*(Density.fitted(family, theta) for theta in thetas))
        # In units of the null fit's scale, which makes the statistic free of the data's units.
        scales = [
            i for i, parameter in enumerate(family.parameters, 1) if parameter.unit == "scale"
        ]
        log_scale = (np.exp(null[0]) * null[scales]).sum(axis=(0, 1))
        unit = np.exp((self.index.total - 1) * log_scale)
        return np.where(gain(fits, model) == 0, 0.0, self.between(fits.kept[model]) * unit)

    def check(self, family: Family, k: int, truncated: bool = False) -> None:
        if always_infinite(family, self.index):
            raise InputError(
                "always-infinite",
                f"The {self.heading()} has a statistic that is always infinite for {family} "
                "components: two fits differ by a sizeable ratio in their tails, and this "
                "statistic does not discount those tails enough for its integral to converge. Use ",
                Option("method", "divergence"),
                " with ",
                Option("alpha", 0),
                ".",
            )


@dataclass(frozen=True)
class SquaredDistance(Distance):
    """The D-test of Charnigo and Sun: ∫ (p − q)²."""

    name = "d"
    title = "D"

    @property
    def index(self) -> Index:
        return Index(2, 2)

    def heading(self, noun: str = "test") -> str:
        return f"D-{noun}"

    def between(self, pair: Comparison) -> Array:
        return pair.squared_distance()


@dataclass(frozen=True)
class Divergence(Distance):
    """Nakanishi's tests: an α- or a β-divergence, by default α = 0."""

    alpha: float | None = None
    beta: float | None = None
    name = "divergence"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.alpha is None and self.beta is None:
            object.__setattr__(self, "alpha", 0)
        check.number("alpha or beta", self.index.power, -100, 100)

    @property
    def index(self) -> Index:
        return Index.of(self.alpha, self.beta)

    @property
    def title(self) -> str:  # type: ignore[override]
        which = f"α = {self.alpha:g}" if self.beta is None else f"β = {self.beta:g}"
        return f"Divergence ({which})"

    def between(self, pair: Comparison) -> Array:
        return pair.divergence(self.index)
