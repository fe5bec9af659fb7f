"""Per-row scores for `RowDetector`. As in scikit-learn, `score_samples` is higher for a more normal row."""

from typing import Any, Self

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import check_features, check_labels, check_new_rows, check_number
from mlosr._core.estimators import LearnsFromLabels, TakesSparseRows
from mlosr._core.kernels import rbf_kernel
from mlosr._core.memory import check_memory
from mlosr._core.ridge import LowRankRidge, Ridge, automatic_rank, predict, prepare_ridge, ridge_bytes
from mlosr._core.search import nearest
from mlosr.slan.estimator import SLAN
from mlosr.slan.plan import Plan, describe

_SLAN_DEFAULTS = SLAN()


class _KernelScore(TakesSparseRows):
    def _fit_kernel(self, X: Matrix) -> Ridge | LowRankRidge:
        plan = Plan(automatic_rank(X.shape[0]), dictionary_size=None)
        self.approximations_ = describe(plan, X.shape[0], has_width=True)
        return default_ridge(X)


class _LabelScore(_KernelScore, LearnsFromLabels):
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        self._classifier = self._fit_kernel(X).fit(2.0 * Y - 1)
        return self

    def _outputs(self, X: Any) -> Array:
        X = check_new_rows(self, X, "_classifier")
        return predict(self._classifier, X)


class MaxLogit(_LabelScore):
    """A novelty score from the largest output of a kernel classifier of the known labels.

    A row is normal if some known label scores high.

    The outputs oₖ are those of kernel ridge regression on ±1 labels, with `SLAN`'s default kernel and μ₁.

    Attributes
    ----------
    approximations_ : tuple of str
        A phrase for each approximation in use. Above 4,000 training rows the kernel has a low rank.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def score_samples(self, X: Any) -> Array:
        """maxₖ oₖ for each row. Higher is more normal."""
        return self._outputs(X).max(axis=1)


class JointEnergy(_LabelScore):
    """A novelty score from the summed energies of a kernel classifier's outputs for the known labels.

    A row is normal if the known labels together score high.

    The outputs oₖ are those of `MaxLogit`.

    Attributes
    ----------
    approximations_ : tuple of str
        A phrase for each approximation in use. Above 4,000 training rows the kernel has a low rank.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def score_samples(self, X: Any) -> Array:
        """Σₖ log(1 + exp oₖ) for each row. Higher is more normal."""
        return np.logaddexp(0, self._outputs(X)).sum(axis=1)


class PredictiveVariance(_KernelScore):
    """A novelty score from the kernel classifier's predictive variance, as a Gaussian process.

    A row is normal if the training rows pin down the kernel classifier's output there.

    `MaxLogit`'s classifier is read as a Gaussian process with noise μ₁ and a flat prior on its intercept.
    The variance does not depend on the labels.

    Attributes
    ----------
    approximations_ : tuple of str
        A phrase for each approximation in use. Above 4,000 training rows the kernel has a low rank.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns from rows X, dense or sparse. `y` is ignored."""
        self._ridge = self._fit_kernel(check_features(self, X, reset=True))
        return self

    def score_samples(self, X: Any) -> Array:
        """Minus each row's variance. Higher is more normal."""
        X = check_new_rows(self, X, "_ridge")
        return -self._ridge.variances(X)


class KNNDistance(TakesSparseRows):
    """A novelty score from the mean distance to the nearest training rows.

    A row is normal if it lies near training rows.

    Parameters
    ----------
    n_neighbors : int, default=5
        How many distances are averaged. With fewer training rows, all of them are used.

    Attributes
    ----------
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(self, *, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keeps a copy of the rows X, dense or sparse. `y` is ignored."""
        check_number("n_neighbors", self.n_neighbors, low=1, whole=True)
        self._X, self._k = check_features(self, X, reset=True).copy(), self.n_neighbors
        return self

    def score_samples(self, X: Any) -> Array:
        """Minus each row's mean Euclidean distance to its nearest training rows. Higher is more normal."""
        X = check_new_rows(self, X, "_X")
        return -np.sqrt(nearest(X, self._X, self._k)[0]).mean(axis=1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Release 0.1.0 kept no copy of the fitted number of neighbours.
        super().__setstate__({"_k": state["n_neighbors"]} | state if "_X" in state else state)


def default_ridge(X: Matrix) -> Ridge | LowRankRidge:
    """The kernel regression of a default SLAN, so that under a cache these scores share its inverse."""
    rank = automatic_rank(X.shape[0])
    check_memory("The kernel classifier", ridge_bytes(X.shape[0], rank), "train on a subsample of the rows")
    kernel = rbf_kernel(X, _SLAN_DEFAULTS.kernel_width, sampled=rank is not None)
    return prepare_ridge(X, kernel, _SLAN_DEFAULTS.mu1, rank)
