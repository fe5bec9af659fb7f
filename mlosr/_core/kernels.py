"""Kernels, and the typical distance between rows that sets their width."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix, inner_products, row_blocks, squared_distances
from mlosr._core.cache import stage
from mlosr._core.progress import report

_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Kernel:
    """exp(−‖x − x′‖² / scale), or the inner product if `scale` is None."""

    scale: float | None

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        if self.scale is None:
            return inner_products(A, B)
        values = squared_distances(A, B)
        values *= -1 / self.scale
        return np.exp(values, out=values)

    def weighted_sums(self, X: Matrix, centres: Matrix, weights: Array) -> Array:
        """k(X, centres) @ weights, without holding the whole kernel matrix."""
        sums = np.empty((X.shape[0], weights.shape[1]))
        for rows in row_blocks(X.shape[0], _BLOCK_CELLS // centres.shape[0]):
            report("Scoring rows", rows.start / X.shape[0])
            sums[rows] = self(X[rows], centres) @ weights
        return sums


@stage
def mean_distance(X: Matrix) -> float:
    """The mean distance between two different rows; 1 if they all coincide."""
    n_rows = X.shape[0]
    total = float(np.sqrt(squared_distances(X, X)).sum())
    return total / (n_rows * (n_rows - 1)) if total > 0 and n_rows > 1 else 1.0
