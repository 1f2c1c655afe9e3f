"""Sums of exponentials, in place."""

import numpy as np

from .._base.checks import Array


def normalise(terms: Array, total: Array | float = 1.0) -> Array:
    """Return log Σ exp(terms) over the first axis, and turn `terms` into shares of `total`.

    This is SciPy's logsumexp and softmax at once, and takes a fraction of the time of either.
    """
    top = terms.max(axis=0)
    terms -= top
    np.exp(terms, out=terms)
    sums = terms.sum(axis=0)
    terms *= total / sums
    np.log(sums, out=sums)
    sums += top
    return sums
