"""Nyström's low-rank kernel: k(x, x′) ≈ φ(x)·φ(x′), from a row's kernel with a few landmark rows."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix, sample_rows
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel, product_blocks
from mlosr._core.linalg import inverse_factor

_JITTER = 1e-8
"""As a share of the kernel's diagonal. Duplicate landmarks would make their kernel matrix singular."""


@dataclass(frozen=True, eq=False)
class NystromMap:
    """The feature map φ(x) = k(x, landmarks) @ whitening."""

    kernel: Kernel
    landmarks: Matrix
    whitening: Array

    def transform(self, X: Matrix) -> Array:
        """φ of each row, stored in float32. The product cancels heavily, so it is taken in float64."""
        features = np.empty((X.shape[0], len(self.whitening)), np.float32)
        for rows in product_blocks(X, self.landmarks, "Building the low-rank kernel", len(self.whitening)):
            features[rows] = self.kernel(X[rows], self.landmarks) @ self.whitening
        return features


@stage
def nystrom_map(X: Matrix, kernel: Kernel, rank: int) -> NystromMap:
    """The feature map whose landmarks are a fixed sample of `rank` of X's rows, or all if it has fewer."""
    task = "Choosing the kernel's landmarks"
    landmarks = X[sample_rows(X.shape[0], rank)]
    K = kernel.matrix(landmarks, task)
    K[np.diag_indices_from(K)] += _JITTER * (K.diagonal().mean() or 1)
    return NystromMap(kernel, landmarks, inverse_factor(K, task).T)
