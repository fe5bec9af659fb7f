"""Solvers for symmetric positive definite systems."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import lapack

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError


def invert_positive_definite(matrix: Array) -> Array:
    """The inverse, by Cholesky's method. Overwrites `matrix`."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise InputError(
            "The features' values are too large or too uneven to solve for. "
            "Standardise them or scale the rows to unit length."
        )
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse += np.tril(inverse, -1).T
    return inverse.T


def conjugate_gradients(
    apply: Callable[[Array], Array], target: Array, start: Array, diagonal: Array
) -> Iterator[tuple[Array, Array]]:
    """Yields (solution, residual) of apply(solution) = target, first for `start` and then for each round.

    Each column is a system of its own, with its own step sizes. `diagonal` is the preconditioner.
    """
    solution = start
    residual = target - apply(solution)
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
