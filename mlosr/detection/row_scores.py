"""Per-row scores for `RowDetector`. As in scikit-learn, `score_samples` is higher for a more normal row."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array, Matrix, row_blocks
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.kernels import Kernel, mean_distance
from mlosr._core.progress import report
from mlosr._core.ridge import Ridge, predict, prepare_ridge
from mlosr._core.search import nearest
from mlosr.slan.estimator import SLAN

_SLAN_DEFAULTS = SLAN()
_BLOCK_CELLS = 500_000


class _RowScore(BaseEstimator):
    def _check_new_rows(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return check_features(self, X, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class _LabelScore(_RowScore):
    """Built on the outputs oₖ of kernel ridge regression on ±1 labels, with SLAN's default σ and μ₁."""

    def fit(self, X: Any, y: Any) -> Self:
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        self._classifier = _prepare(X)[1].fit(2.0 * Y - 1)
        return self

    def _outputs(self, X: Any) -> Array:
        X = self._check_new_rows(X)
        return predict(self._classifier, X)


class MaxLogit(_LabelScore):
    """A row is normal if some known label scores high."""

    def score_samples(self, X: Any) -> Array:
        """maxₖ oₖ."""
        return self._outputs(X).max(axis=1)


class JointEnergy(_LabelScore):
    """A row is normal if the known labels together score high."""

    def score_samples(self, X: Any) -> Array:
        """Σₖ log(1 + exp oₖ)."""
        return np.logaddexp(0, self._outputs(X)).sum(axis=1)


class PredictiveVariance(_RowScore):
    """A row is normal if the training rows pin down the kernel classifier's output there.

    The classifier is read as a Gaussian process with noise μ₁ and a flat prior on its intercept.
    The variance does not depend on the labels.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self._X = check_features(self, X, reset=True).copy()
        self._kernel, self._ridge = _prepare(self._X)
        # With C = K + μ₁I, the intercept's variance is 1 / 1ᵀC⁻¹1: the intercept fitted to a column of C.
        column = self._kernel(self._X, self._X[:1])
        column[0] += _SLAN_DEFAULTS.mu1
        self._intercept_variance = self._ridge.fit(column).intercept[0]
        return self

    def score_samples(self, X: Any) -> Array:
        """Minus the variance, 1 − kᵀw − 2b + 1 / 1ᵀC⁻¹1, where w and b are fitted to the row's kernel k."""
        X = self._check_new_rows(X)
        explained = np.empty(X.shape[0])
        for rows in row_blocks(X.shape[0], _BLOCK_CELLS // self._X.shape[0]):
            report("Scoring rows", rows.start / X.shape[0])
            k = self._kernel(X[rows], self._X).T
            model = self._ridge.fit(k)
            explained[rows] = np.einsum("ij,ij->j", k, model.weights) + 2 * model.intercept
        return explained - 1 - self._intercept_variance


class KNNDistance(_RowScore):
    """A row is normal if it lies near training rows.

    Parameters
    ----------
    n_neighbors : int, default=5
        With fewer training rows, all of them are used.
    """

    def __init__(self, *, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any = None) -> Self:
        check_number("n_neighbors", self.n_neighbors, low=1, whole=True)
        self._X = check_features(self, X, reset=True).copy()
        return self

    def score_samples(self, X: Any) -> Array:
        """Minus the mean Euclidean distance to the nearest training rows."""
        X = self._check_new_rows(X)
        return -np.sqrt(nearest(X, self._X, self.n_neighbors)[0]).mean(axis=1)


def _prepare(X: Matrix) -> tuple[Kernel, Ridge]:
    """The arguments are those of a default SLAN, so under a cache all four share one inverse."""
    kernel = Kernel(2 * (_SLAN_DEFAULTS.kernel_width * mean_distance(X)) ** 2)
    return kernel, prepare_ridge(X, kernel, _SLAN_DEFAULTS.mu1)
