"""What a family declares about its parameters and about the values that it can take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from .._base.checks import Array


class Link(NamedTuple):
    """A map from the values between `low` and `high` to the scale on which they are estimated."""

    forward: Callable[..., Any]
    inverse: Callable[..., Any]
    low: float = -np.inf
    high: float = np.inf

    def slope(self, linked: Array) -> Array:
        """The derivative of `inverse`."""
        step = 1e-6 * np.maximum(np.abs(linked), 1e-3)
        return (self.inverse(linked + step) - self.inverse(linked - step)) / (2 * step)


def _reciprocal(value: Array) -> Array:
    return 1 / np.asarray(value, float)


LINKS = {
    "identity": Link(np.asarray, np.asarray),
    "log": Link(np.log, np.exp, 0),
    "logit": Link(special.logit, special.expit, 0, 1),
    # For a parameter whose infinite value is an ordinary distribution, as the normal is a t.
    "reciprocal": Link(_reciprocal, _reciprocal, 0),
}


@dataclass(frozen=True)
class Parameter:
    """One parameter of a `Family`. Each component has its own value, unless it is tied.

    Parameters
    ----------
    name : str
        The keyword of `Mixture` that sets it, and the attribute that holds it.
    link : {"identity", "log", "logit", "reciprocal"}
        The scale on which it is estimated, which also gives its range. A tuple of a function,
        its inverse and the two ends of the range makes another.
    unit : {"location", "scale"}, optional
        Whether it shifts and stretches with the data, or only stretches. Otherwise it is a pure
        number.
    start : float, optional
        The value from which a search sets out; by default the one that is 0 on the link's scale.
    bounds : tuple of float, optional
        The least and the greatest estimate.
    width : float
        For the parameter that narrows a component onto a point: the power of it to which the
        component's width is proportional. It is then protected by the penalty on spikes.
    shared : bool
        Whether one value is estimated for all components.
    fixed : float, optional
        A known value, which is not estimated.

    Examples
    --------
    >>> import mixtest as mt
    >>> mt.Parameter("scale", "log", unit="scale", width=1).free
    True
    """

    name: str
    link: Any = "identity"
    unit: str | None = None
    start: float | None = None
    bounds: tuple[float, float] | None = None
    width: float = 0.0
    shared: bool = False
    fixed: Any = None

    def __post_init__(self) -> None:
        link = LINKS[self.link] if isinstance(self.link, str) else Link(*self.link)
        object.__setattr__(self, "link", link)

    @property
    def free(self) -> bool:
        """Whether every component has an estimate of its own."""
        return self.fixed is None and not self.shared

    def in_units(self, value: Any, origin: float, unit: float) -> Any:
        """The value that describes the data origin + unit × x as `value` describes x."""
        return origin * (self.unit == "location") + (unit if self.unit else 1) * value

    def in_frame(self, value: Any, origin: float, unit: float) -> Any:
        """The inverse of `in_units`."""
        return self.in_units(value, -origin / unit, 1 / unit)


LOCATION = Parameter("loc", unit="location")
SCALE = Parameter("scale", "log", unit="scale")


@dataclass(frozen=True)
class Support:
    """The values that a family can take: an interval of the line, or its whole numbers.

    Parameters
    ----------
    low, high : float
        The ends. A continuous family lies on the whole line, above 0, or between 0 and 1.
    step : {0, 1}
        The distance between neighbouring values: 1 for counts.
    closed : bool
        Whether an observation may lie exactly on a finite end.

    Examples
    --------
    >>> import mixtest as mt
    >>> print(mt.Support(0, 1))
    strictly between 0 and 1
    """

    low: float = -np.inf
    high: float = np.inf
    step: int = 0
    closed: bool = False

    def contains(self, x: Array) -> Array:
        """Which values are possible."""
        if not self.closed:
            return (self.low < x) & (x < self.high)
        return (self.low <= x) & (x <= self.high) & (x == self.nearest(x))

    def nearest(self, x: Array) -> Array:
        """The closest values that are a whole number of steps."""
        return np.round(x) if self.step else x

    @property
    def link(self) -> Any:
        """The scale on which densities are smooth, and so on which bins have their midpoints."""
        if self.step or self.low == -np.inf:
            return LINKS["identity"]
        return LINKS["log" if self.high == np.inf else "logit"]

    def __str__(self) -> str:
        if self.step:
            upwards = "up" if self.high == np.inf else f"to {self.high:,.0f}"
            return f"whole numbers from {self.low:g} {upwards}"
        if self.high < np.inf:
            return f"strictly between {self.low:g} and {self.high:g}"
        if self.low == -np.inf:
            return "finite"
        return f"{self.low:g} or more" if self.closed else "positive"
