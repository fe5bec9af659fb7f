"""What several of the comparison methods share."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.checks import check_features
from mlosr._core.estimators import MultiLabelClassifier

_LARGEST_SHARE_FOR_SPARSE = 0.1


def by_density(X: Matrix) -> Matrix:
    """X in the form that is faster to multiply by a vector, whichever form it came in."""
    filled = np.count_nonzero(X.data if sparse.issparse(X) else X)
    return sparse.csr_array(X) if filled < _LARGEST_SHARE_FOR_SPARSE * X.shape[0] * X.shape[1] else dense(X)


class ScoringClassifier(MultiLabelClassifier, ABC):
    @abstractmethod
    def decision_function(self, X: Any) -> Array:
        """A score for each row and label, above 0 for a predicted label."""

    def predict(self, X: Any) -> Array:
        """The predicted labels, as a matrix of 0 and 1."""
        return (self.decision_function(X) > 0).astype(np.int64)

    def _check_new_rows(self, X: Any) -> Matrix:
        check_is_fitted(self, "classes_")
        return check_features(self, X, reset=False)
