"""Neyman's C(α) correction, which the tests that fit only k components share."""

import numpy as np

from ..._base.checks import Array
from ..._fitting.replicates import NullModel
from ..._fitting.scores import score_vectors


class Projection:
    """Regression on a constant and the fitted parameters' scores, under the null hypothesis."""

    def __init__(self, null: NullModel) -> None:
        complete = score_vectors(null.family, null.expected, null.theta)[1][:, 0]
        scores = null.averaged(complete)
        #: The probability of each observation that can be recorded.
        self.chances = null.expected.counts[0]
        root = np.sqrt(self.chances)
        # The score of a parameter that the recording cannot show is rounding error, which no
        # replicate shares. That is the width of a component within one rounding step.
        size = np.linalg.norm(scores * root, axis=1, keepdims=True)
        shown = size[:, 0] ** 2 > 1e-3 * (null.averaged(complete**2) @ self.chances)
        self._basis = np.vstack([np.ones(len(root)), scores * shown[:, None]])
        size = np.vstack([1, size + 1e-300])
        self._solver = root[:, None] * np.linalg.pinv(self._basis * root / size, 1e-8) / size.T

    def __call__(self, values: Array) -> tuple[Array, Array]:
        """The coefficients, the constant's first, and the residuals of these functions."""
        slopes = values @ self._solver
        return slopes, values - slopes @ self._basis
