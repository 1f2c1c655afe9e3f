"""The peaks of a fitted density, and the valleys between them."""

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch
from .._data.mixture import Mixture
from .._families import Family
from .._fitting.likelihood import log_density

#: A density is examined at these normal scores of each component.
SCORES = np.linspace(-4, 4, 81)[:, None]


def count_modes(mixture: Mixture) -> int:
    """The number of local maxima of the density."""
    ends = mixture._quantiles(np.array([1e-9, 1 - 1e-9]))
    density = mixture.logpdf(mixture._points(ends.min(), ends.max(), 801))
    steps = np.diff(np.r_[-1e300, density, -1e300])
    return int(np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > 1e-10])) < 0))


def valleys(family: Family, theta: Array) -> Array:
    """For each peak but the highest, the valley before a higher one as a share of its own height.

    The density is that of the logarithms for positive data, and of the logits for proportions.
    """
    if theta.shape[1] == 1:
        return np.empty(0)
    support = family.support
    with np.errstate(all="ignore"):
        x = family.centre(*family.shifted(SCORES, *family.to_values(theta[1:, :, 0])))
        x = np.unique(x[np.isfinite(x)])
        x = np.unique(support.nearest(np.r_[x, x[1:] / 2 + x[:-1] / 2]))
        x = x[support.contains(x)]
        logs = log_density(family, Batch.of_rows(x[None]), theta)[0]
        logs += np.log(support.link.slope(support.link.forward(x)))
    rising, depths = np.diff(logs) > 0, []
    for peak in np.flatnonzero(np.r_[True, rising] & np.r_[~rising, True]):
        sides = [side for side in (logs[peak::-1], logs[peak:]) if (side > side[0]).any()]
        if sides:
            depths.append(
                max(side[: np.argmax(side > side[0])].min() for side in sides) - logs[peak]
            )
    return np.exp(depths)
