"""What a test of k against k + 1 components must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..._base.checks import Array
from ..._families import Family
from ..._fitting.layout import BIN_WIDTH
from ..._fitting.model import Model
from ..._fitting.search import Fits
from ..limits import Limit

CALIBRATIONS = ("auto", "limit", "simulated")
METHODS: dict[str, type[Method]] = {}
#: A gain in twice the log-likelihood under this is within the search's tolerance of 0.
NO_GAIN = 0.005


@dataclass(frozen=True)
class Method(ABC):
    """A statistic, large when k components are too few. Its fields are the user's options.

    A subclass that sets `name` can be asked for by that name.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    #: Whether the statistic is a comparison of the fits of k and of more components.
    compares_fits: ClassVar[bool] = True
    #: How many more components the alternative has.
    more: ClassVar[int] = 1
    #: The width of the bins in which large samples are counted, in standard deviations.
    bin_width: ClassVar[float] = BIN_WIDTH

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            METHODS[cls.name] = cls

    @staticmethod
    def tied(statistic: Array) -> Array:
        """Gains of next to nothing, as the ties at 0 that they are."""
        return np.where(statistic < NO_GAIN, 0.0, statistic)

    @abstractmethod
    def statistic(self, fits: Fits) -> Array:
        """One value for each row of the batch."""

    def at(self, family: Family, k: int, truncated: bool = False) -> Method:
        """The test that runs under this name for this family and order."""
        return self

    def check(self, family: Family, k: int, truncated: bool = False) -> None:  # noqa: B027
        """Raise if the test makes no sense for this family and order."""

    def limit(self, fits: Fits) -> Limit | None:
        """The statistic's limiting distribution, if it is accurate for samples like these."""
        return None

    def tail_df(self, added: int) -> int | None:
        """The degrees of freedom of a χ² whose tail falls no faster than the statistic's, if that
        has been checked. The alternative has `added` more parameters."""
        return None

    def details(self, fits: Fits) -> dict[str, Any]:
        """Further figures about one sample."""
        return {}

    def remarks(self, details: dict[str, Any]) -> list[str]:
        """What the printed result says of those figures."""
        return []

    def heading(self, noun: str = "test") -> str:
        return f"{self.title} {noun}"

    def model(self, family: Family) -> Model:
        """The penalties under which the statistic's fits are made."""
        return Model(family)

    def shown_model(self, family: Family) -> Model:
        """The penalties of the fits that the result shows."""
        return self.model(family)


def finely_recorded(fits: Fits) -> bool:
    """Whether the values are as good as exact, like those on which the limits were measured."""
    source = fits.source
    return source.coarseness <= 0.5 and not source.window and not source.covariates
