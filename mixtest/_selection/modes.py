"""The peaks of a fitted density."""

import numpy as np

from .._data.mixture import Mixture


def count_modes(mixture: Mixture) -> int:
    """The number of local maxima of the density."""
    ends = mixture._quantiles(np.array([1e-9, 1 - 1e-9]))
    density = mixture.logpdf(mixture._points(ends.min(), ends.max(), 801))
    steps = np.diff(np.r_[-1e300, density, -1e300])
    return int(np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > 1e-10])) < 0))
