"""The default: for each family and k, the test that measured best."""

from dataclasses import dataclass

from ..._base.checks import Array
from ..._families import Family
from ..._fitting.search import Fits
from .average import AverageRatio
from .base import Method
from .likelihood import Modified


@dataclass(frozen=True)
class Automatic(Method):
    name = "auto"

    def at(self, family: Family, k: int, truncated: bool = False) -> Method:
        return Modified() if AverageRatio.obstacle(family, truncated) else AverageRatio()

    def statistic(self, fits: Fits) -> Array:
        return self.at(fits.family, fits.k, bool(fits.source.window)).statistic(fits)
