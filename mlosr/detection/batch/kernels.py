"""Kernel ridge regression with leave-one-out predictions, on the exact kernel."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from mlosr._core.arrays import (
    Array,
    Matrix,
    SplitRows,
    dense,
    filled_columns,
    row_blocks,
    squared_norms,
    stack_rows,
    total_variance,
)
from mlosr._core.progress import report

PENALTY = 1.5
_BLOCK_ROWS = 256
_CELLS_AT_ONCE = 200_000
_DENSE_SHARE = 0.03

Band = tuple[slice, Array]


class Smoother(ABC):
    """Kernel ridge regression with the kernel exp(−‖x − x′‖²) and a free intercept. A target is a column."""

    _inverse_diagonal: Array
    """The diagonal of (K + penalty I)⁻¹."""
    _inverse_sums: Array
    """Its row sums."""

    def leave_one_out(self, targets: Array) -> Array:
        """Each fitted row's prediction from all the others."""
        precision = self._inverse_diagonal - self._inverse_sums**2 / self._inverse_sums.sum()
        return targets - self._solve(targets - self._intercept(targets)) / precision[:, None]

    def leave_one_out_variance(self) -> Array:
        """The predictive variance at each fitted row, given all the others."""
        return np.maximum(1 / self._inverse_diagonal - PENALTY, 0)

    @abstractmethod
    def predict(self, rows: Matrix, targets: Array) -> tuple[Array, Array]:
        """The predictions and the predictive variance at other rows."""

    @abstractmethod
    def extended(self, rows: Matrix, task: str) -> "Smoother":
        """A smoother of the fitted rows followed by these."""

    @abstractmethod
    def _solve(self, targets: Array) -> Array:
        """(K + penalty I)⁻¹ targets."""

    def _intercept(self, targets: Array) -> Array:
        return self._inverse_sums @ targets / self._inverse_sums.sum()


def stays_sparse(X: Matrix) -> bool:
    """Whether X is empty enough to keep sparse, and near enough to the origin to need no centring."""
    if not sparse.issparse(X):
        return False
    # Filled columns, such as an embedding's, are multiplied as a dense block and so are left out.
    n_filled = len(filled_columns(X))
    is_sparse = X.nnz - n_filled * X.shape[0] < _DENSE_SHARE * X.shape[0] * (X.shape[1] - n_filled)
    return is_sparse and _is_near_origin(X)


def _is_near_origin(X: Matrix) -> bool:
    """Whether X is sparse, and its variance can be had without centring it."""
    return sparse.issparse(X) and total_variance(X) > 0.01 * squared_norms(X).mean()


class KernelUnits:
    """The scale on which the mean squared distance between the rows of X is 2."""

    def __init__(self, X: Matrix) -> None:
        self._centre = None if stays_sparse(X) else X.mean(axis=0)
        variance = total_variance(X) if _is_near_origin(X) else squared_norms(dense(X) - self._centre).mean()
        self._length = np.sqrt(variance) or 1

    def convert(self, rows: Matrix) -> Matrix:
        """Rows on that scale, in single precision."""
        if self._centre is None:
            return sparse.csr_array(rows / self._length, dtype=np.float32)
        converted = np.empty(rows.shape, np.float32)
        for block in row_blocks(rows.shape[0], max(_CELLS_AT_ONCE // rows.shape[1], 1)):
            converted[block] = (dense(rows[block]) - self._centre) / self._length
        return converted


def kernel_values(A: Matrix, norms: Array, B: Matrix) -> Array:
    """The kernel between A's rows and B's, one column for each of B's. `norms` are A's squared lengths."""
    values = SplitRows(A).products(B) if sparse.issparse(A) else A @ B.T
    values *= 2
    values -= norms[:, None]
    values -= squared_norms(B)
    # Values that are all but zero would underflow in products, which is very slow.
    return np.exp(np.clip(values, -25, 0, out=values), out=values)


class ExactSmoother(Smoother):
    """A smoother on the exact kernel.

    With K + penalty I = LLᵀ, this holds L⁻¹ as bands of rows, each made from those before it.
    That takes half the memory of the inverse, and no step is too long to report on or to cancel.
    """

    def __init__(self, rows: Matrix, task: str, bands: Sequence[Band] = ()) -> None:
        """Fits the rows. `bands` come from a smoother of the first of them, and are not computed again."""
        self._rows, self._task, self._bands = rows, task, list(bands)
        self._norms = squared_norms(rows)
        n_done, n_rows = bands[-1][0].stop if bands else 0, rows.shape[0]
        for start in range(n_done, n_rows, _BLOCK_ROWS):
            block = slice(start, min(start + _BLOCK_ROWS, n_rows))
            done = (start**3 - n_done**3) / (n_rows**3 - n_done**3)
            self._bands.append((block, self._next_band(block, done)))
        self._inverse_diagonal = np.zeros(n_rows)
        for block, band in self._bands:
            self._inverse_diagonal[: block.stop] += squared_norms(band.T)
        self._inverse_sums = self._solve(np.ones((n_rows, 1)))[:, 0]

    def extended(self, rows: Matrix, task: str) -> "ExactSmoother":
        return ExactSmoother(stack_rows(self._rows, rows), task, self._bands)

    def predict(self, rows: Matrix, targets: Array) -> tuple[Array, Array]:
        intercept = self._intercept(targets)
        weights = self._solve(targets - intercept)
        outputs, variances = np.empty((rows.shape[0], targets.shape[1])), np.empty(rows.shape[0])
        for block in row_blocks(rows.shape[0], _BLOCK_ROWS):
            kernel = self._kernel(rows[block], len(targets))
            outputs[block] = kernel.T @ weights + intercept
            variances[block] = 1 - squared_norms(self._forward(kernel, block.start / rows.shape[0]).T)
        return outputs, np.maximum(variances, 0)

    def _next_band(self, block: slice, done: float) -> Array:
        kernel = self._kernel(self._rows[block], block.stop)
        border = self._forward(kernel[: block.start], done)
        identity = np.eye(block.stop - block.start)
        schur_complement = kernel[block] - border.T @ border + PENALTY * identity
        corner = linalg.solve_triangular(np.linalg.cholesky(schur_complement), identity, lower=True)
        corner = corner.astype(np.float32)
        return np.hstack([-corner @ self._backward(border, done).T, corner])

    def _kernel(self, rows: Matrix, n_fitted: int) -> Array:
        """The kernel between the first `n_fitted` rows and `rows`, one column for each of those."""
        return kernel_values(self._rows[:n_fitted], self._norms[:n_fitted], rows)

    def _forward(self, columns: Array, done: float | None) -> Array:
        """L⁻¹ columns."""
        result = np.empty_like(columns)
        for block, band in self._bands:
            report(self._task, done)
            np.matmul(band, columns[: block.stop], out=result[block])
        return result

    def _backward(self, columns: Array, done: float | None) -> Array:
        """L⁻ᵀ columns."""
        result = np.zeros_like(columns)
        for block, band in self._bands:
            report(self._task, done)
            result[: block.stop] += band.T @ columns[block]
        return result

    def _solve(self, targets: Array) -> Array:
        return self._backward(self._forward(targets.astype(np.float32), None), None).astype(np.float64)
