"""Kernels, and the typical distance between rows that sets their width."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import (
    Array,
    Matrix,
    filled_columns,
    inner_products,
    row_blocks,
    sample_rows,
    squared_distances,
)
from mlosr._core.cache import stage
from mlosr._core.progress import report

DISTANCE_SAMPLE = 2000

_BLOCK_CELLS = 2_000_000
_MOST_CACHED_CELLS = 5_000_000
_BLOCK_PRODUCTS = 1_500_000_000


def product_blocks(A: Matrix, B: Matrix, task: str, width: int = 1) -> Iterator[slice]:
    """Blocks of A's rows that are quick to multiply with B's, and then by a matrix `width` wide.

    It reports progress before each.
    """
    depth = B.shape[1]
    if sparse.issparse(B):
        # A sparse product costs some 30 times as much for each entry outside the filled columns.
        n_filled = len(filled_columns(B))
        depth = min(depth, n_filled + max(30 * B.nnz // B.shape[0] - 30 * n_filled, 0))
    size = min(_BLOCK_CELLS, _BLOCK_PRODUCTS // (depth + width)) // B.shape[0]
    for rows in row_blocks(A.shape[0], size):
        report(task, rows.start / A.shape[0])
        yield rows


@dataclass(frozen=True)
class Kernel:
    """The RBF kernel exp(−‖x − x′‖² / scale), or the linear kernel if `scale` is None."""

    scale: float | None

    def __call__(self, A: Matrix, B: Matrix) -> Array:
        if self.scale is None:
            return inner_products(A, B)
        values = squared_distances(A, B)
        values *= -1 / self.scale
        return np.exp(values, out=values)

    def matrix(self, X: Matrix, task: str, centres: Matrix | None = None) -> Array:
        """The kernel matrix k(X, centres), by default k(X, X), computed in blocks that report progress."""
        centres = X if centres is None else centres
        K = np.empty((X.shape[0], centres.shape[0]))
        for rows in product_blocks(X, centres, task):
            # BLAS halves the product of a matrix with itself, which a slice would hide.
            K[rows] = self(X if rows == slice(0, len(K)) else X[rows], centres)
        return K

    def weighted_sums(self, X: Matrix, centres: Matrix, weights: Array) -> Array:
        """k(X, centres) @ weights, without holding a large kernel matrix whole."""
        if X.shape[0] * centres.shape[0] <= _MOST_CACHED_CELLS:
            return kernel_values(self, X, centres) @ weights
        sums = np.empty((X.shape[0], weights.shape[1]))
        for rows in product_blocks(X, centres, "Scoring rows", weights.shape[1]):
            sums[rows] = self(X[rows], centres) @ weights
        return sums


@stage
def kernel_values(kernel: Kernel, X: Matrix, centres: Matrix) -> Array:
    """k(X, centres), which models that differ only in their weights share."""
    return kernel.matrix(X, "Scoring rows", centres)


@stage
def mean_distance(X: Matrix, sampled: bool = False) -> float:
    """The mean distance between two different rows, or those of a sample; 1 if they all coincide."""
    if sampled:
        X = X[sample_rows(X.shape[0], DISTANCE_SAMPLE)]
    n_rows, total = X.shape[0], 0.0
    for rows in product_blocks(X, X, "Measuring the typical distance"):
        total += float(np.sqrt(squared_distances(X[rows], X)).sum())
    return total / (n_rows * (n_rows - 1)) if total > 0 and n_rows > 1 else 1.0


def rbf_kernel(X: Matrix, width: float, *, sampled: bool) -> Kernel:
    """The kernel exp(−‖x − x′‖² / 2σ²), with σ `width` times the mean distance between X's rows."""
    return Kernel(2 * (width * mean_distance(X, sampled)) ** 2)
