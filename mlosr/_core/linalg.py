"""Solvers for symmetric positive definite systems."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import lapack

from mlosr._core.arrays import Array, row_blocks
from mlosr._core.checks import InputError
from mlosr._core.progress import report

_TILE = 192
"""The width of the square tiles that a matrix is worked through in, as a LAPACK call cannot be cancelled."""
_LARGEST_UNTILED = 2000


def inverse_factor(matrix: Array, task: str) -> Array:
    """The lower triangular W with WᵀW = matrix⁻¹: the inverse of Cholesky's factor. Overwrites `matrix`."""
    W = matrix
    tiles = row_blocks(len(W), _TILE)
    for at, rows in enumerate(tiles):
        before = slice(0, rows.start)
        L = np.empty_like(W[rows, before])
        for tile in tiles[:at]:
            report(task)
            L[:, tile] = W[rows, : tile.stop] @ W[tile, : tile.stop].T
        factor = _cholesky(W[rows, rows] - L @ L.T)
        W[rows, rows] = lapack.dtrtri(factor, lower=True)[0]
        W[rows, rows.stop :] = 0
        L = -W[rows, rows] @ L
        for tile in tiles[:at]:
            report(task)
            W[rows, tile] = L[:, tile.start :] @ W[tile.start : rows.start, tile]
    return W


def invert_positive_definite(matrix: Array, task: str = "Inverting a matrix") -> Array:
    """The inverse, by Cholesky's method. Overwrites `matrix`."""
    W = inverse_factor(matrix, task)
    tiles = row_blocks(len(W), _TILE)
    for at, rows in enumerate(tiles):
        for tile in tiles[: at + 1]:
            report(task)
            W[rows, tile] = W[rows.start :, rows].T @ W[rows.start :, tile]
        W[: rows.start, rows] = W[rows, : rows.start].T
    return W


class Factored:
    """A symmetric positive definite matrix, factored to solve with. It may overwrite the matrix."""

    def __init__(self, matrix: Array, task: str) -> None:
        # Cholesky's factor takes a third of the time of its inverse, but cannot be cancelled.
        self._is_inverse = len(matrix) > _LARGEST_UNTILED
        self._factor = inverse_factor(matrix, task) if self._is_inverse else _cholesky(matrix)

    def solve(self, target: Array) -> Array:
        """matrix⁻¹ target."""
        if self._is_inverse or not target.size:
            return self._factor.T @ (self._factor @ target)
        return lapack.dpotrs(self._factor.T, target)[0]


def _cholesky(matrix: Array) -> Array:
    """The lower triangular L with LLᵀ = matrix. NumPy's routine, unlike SciPy's, lets other threads run."""
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError as error:
        raise InputError(
            "The features' values are too large or too uneven to solve for. "
            "Standardise them or scale the rows to unit length."
        ) from error


def conjugate_gradients(
    apply: Callable[[Array], Array], target: Array, start: Array, diagonal: Array
) -> Iterator[tuple[Array, Array]]:
    """Yields (solution, residual) of apply(solution) = target, first for `start` and then for each round.

    Each column is a system of its own, with its own step sizes. `diagonal` is the preconditioner.
    """
    solution = start
    residual = target - apply(start) if start.any() else target
    direction = residual / diagonal
    alignment = _column_products(residual, direction)
    while True:
        yield solution, residual
        image = apply(direction)
        step = _ratio(alignment, _column_products(direction, image))
        solution = solution + step * direction
        residual = residual - step * image
        scaled = residual / diagonal
        previous, alignment = alignment, _column_products(residual, scaled)
        direction = scaled + _ratio(alignment, previous) * direction


def _column_products(A: Array, B: Array) -> Array:
    return np.einsum("ij,ij->j", A, B)


def _ratio(numerator: Array, denominator: Array) -> Array:
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)
