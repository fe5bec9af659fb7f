"""A detector of one's own. From this folder: mlosr app --detector own_detector:LeftOver"""

from typing import Any, Self

import numpy as np
from scipy import sparse


class LeftOver:
    """Flags a row that no mix of the known labels' typical rows explains."""

    def fit(self, X: Any, y: np.ndarray) -> Self:
        """X holds the features, dense or sparse, and y has a 0/1 column for each known label."""
        X = _dense(X)
        self.centre = X.mean(axis=0)
        signatures = np.linalg.lstsq(y - y.mean(axis=0), X - self.centre, rcond=None)[0]
        self.signatures, self.unmix = signatures, np.linalg.pinv(signatures, rcond=1e-8)
        return self

    def score_samples(self, X: Any) -> np.ndarray:
        """One finite number for each row. Higher is more normal, hence the minus."""
        rows = _dense(X) - self.centre
        explained = rows @ self.unmix @ self.signatures
        return -np.linalg.norm(rows - explained, axis=1)


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)
