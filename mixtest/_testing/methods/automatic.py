"""The default: for each family and k, the test with the best balance of power and speed."""

from dataclasses import dataclass

from ..._base.checks import Array
from ..._families import Family
from ..._fitting.search import Fits
from .average import AverageRatio
from .base import Method
from .likelihood import Modified

#: The families whose components are normal on the scale of their support's link.
NORMAL = "normal", "lognormal"


@dataclass(frozen=True)
class Automatic(Method):
    name = "auto"

    def at(self, family: Family, k: int, truncated: bool = False) -> Method:
        # Beyond one component the average is the quicker. It is also about as powerful, but only
        # for normal components whose widths may differ.
        suits = k == 1 or (family.name in NORMAL and family.relative_widths(0.5) != 1)
        applies = not AverageRatio.obstacle(family, truncated)
        return AverageRatio() if suits and applies else Modified()

    def statistic(self, fits: Fits) -> Array:
        return self.at(fits.family, fits.k, bool(fits.source.window)).statistic(fits)
