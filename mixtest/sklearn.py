"""`select_order` as a scikit-learn estimator. It needs scikit-learn 1.10 or later."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

try:
    from sklearn.base import BaseEstimator, DensityMixin
    from sklearn.utils import check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "mixtest.sklearn needs scikit-learn 1.10 or later: pip install 'mixtest[sklearn]'."
    ) from error

lazy import pandas as pd

from ._base import checks as check
from ._base.checks import Array
from ._selection.select import select_order

__all__ = ["MixtureSelector"]


class MixtureSelector(DensityMixin, BaseEstimator):
    """A mixture whose number of components is chosen by `select_order`, for one column or several.

    Parameters
    ----------
    family, method, level, k_min, k_max, n_resamples
        As for `select_order`.
    random_state : int, numpy.random.RandomState or numpy.random.Generator, optional
        The seed of the tests, and of `sample`.

    Attributes
    ----------
    n_components_ : int
        The chosen number of components.
    selection_ : Selection
        The whole result, with its evidence and any outliers.
    mixture_ : Mixture
        The fitted mixture.
    weights_, means_ : ndarray
        Of shapes (k,) and (k, d).

    Examples
    --------
    >>> import mixtest as mt
    >>> from mixtest.sklearn import MixtureSelector
    >>> waiting = mt.datasets.load("faithful_waiting").reshape(-1, 1)
    >>> MixtureSelector(random_state=0).fit(waiting).predict([[50], [85]])
    array([0, 1])
    """

    def __init__(
        self,
        family: Any = None,
        *,
        method: str = "auto",
        level: float = 0.05,
        k_min: int = 1,
        k_max: int = 10,
        n_resamples: int = 999,
        random_state: Any = None,
    ) -> None:
        self.family, self.method, self.level = family, method, level
        self.k_min, self.k_max, self.n_resamples = k_min, k_max, n_resamples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Choose the number of components for the rows of `X`, and fit them. `y` is ignored."""
        x = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        if hasattr(self, "feature_names_in_"):
            x = pd.DataFrame(x, columns=self.feature_names_in_.tolist())
        options = self.get_params(deep=False)
        del options["random_state"]
        self.selection_ = select_order(x, rng=self._generator(), **options)
        self.n_components_, self.mixture_ = self.selection_.k, self.selection_.fit.mixture
        self.weights_ = self.mixture_.weights
        self.means_ = self.mixture_.means.reshape(self.n_components_, -1)
        return self

    def fit_predict(self, X: ArrayLike, y: Any = None) -> Array:
        """`fit`, and then `predict` for the same rows."""
        return self.fit(X).predict(X)

    def predict_proba(self, X: ArrayLike) -> Array:
        """The chance that each row came from each component. Those of an outlier sum to 1 too."""
        x = self._values(X)
        with np.errstate(invalid="ignore"):
            chances = self.mixture_.responsibilities(x)
        # A value that no component could give, such as a negative lognormal one, tells nothing.
        return np.where(np.isnan(chances), self.weights_, chances)

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest component of each row, counted from 0."""
        return self.predict_proba(X).argmax(axis=1)

    def score_samples(self, X: ArrayLike) -> Array:
        """The log density of each row."""
        x = self._values(X)
        return self.mixture_.logpdf(x)

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """The mean log density of the rows."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1) -> tuple[Array, Array]:
        """Rows drawn from the mixture, of shape (n_samples, d), and the component of each."""
        check_is_fitted(self)
        count, rng = check.integer("n_samples", n_samples, 1, check.MAX_VALUES), self._generator()
        sizes = rng.multinomial(count, self.weights_)
        rows = [self.mixture_.component(j).sample(size, rng) for j, size in enumerate(sizes)]
        return np.concatenate(rows).reshape(count, -1), np.arange(len(sizes)).repeat(sizes)

    def _values(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float64, reset=False)
        return x[:, 0] if x.shape[1] == 1 else x

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, int | np.integer | np.random.Generator):
            return np.random.default_rng(self.random_state)
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))
