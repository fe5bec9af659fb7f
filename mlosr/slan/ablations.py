"""The sub-labels Fₖ when α or β is 0. Either way they no longer act on the soft labels Z."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.linalg import conjugate_gradients, invert_positive_definite
from mlosr._core.progress import report
from mlosr.slan.sublabels import JITTER

_TASK = "Filling in sub-labels over the graph"
_TOLERANCE = 1e-6
_MAX_ROUNDS = 2000


class ZeroSubLabels:
    """α = 0: nothing ties Fₖ to Z, and 0 is the smoothest that it can be."""

    def differences(self, Z: Array) -> Array:
        """Fₖ − Z for every k, indexed [row, k, label], with 0 where the label is k."""
        return -Z[:, None, :] * (1 - np.eye(Z.shape[1]))


class InterpolatedSubLabels:
    """β = 0: Fₖ = Z on the rows that lack label k, and Eq. 6 leaves the rows P that have it free.

    They take their limit as β falls to 0, the smoothest filling: T[P, P](Fₖ − Z)[P] = −(TZ)[P].
    """

    def __init__(self, S: sparse.csr_array, Y: Array, *, exact: bool) -> None:
        self._misfit = (sparse.eye_array(S.shape[0]) - S).tocsc()
        self._positives = [np.flatnonzero(column) for column in Y.T]
        self._solve = _solve_exactly if exact else _solve_iteratively

    def differences(self, Z: Array) -> Array:
        """Fₖ − Z for every k, indexed [row, k, label], with 0 where the label is k."""
        TZ = self._misfit.T @ (self._misfit @ Z) + JITTER * Z
        differences = np.zeros((*Z.shape, Z.shape[1]))
        for k, P in enumerate(self._positives):
            report(_TASK)
            if len(P):
                differences[P, k] = self._solve(self._misfit[:, P], -TZ[P])
                differences[:, k, k] = 0
        return differences


def _solve_exactly(M: sparse.csc_array, target: Array) -> Array:
    system = (M.T @ M + JITTER * sparse.eye_array(len(target))).toarray()
    return invert_positive_definite(system, _TASK) @ target


def _solve_iteratively(M: sparse.csc_array, target: Array) -> Array:
    diagonal = M.multiply(M).sum(axis=0)[:, None] + JITTER
    rounds = conjugate_gradients(
        lambda V: M.T @ (M @ V) + JITTER * V, target, np.zeros_like(target), diagonal
    )
    goal = _TOLERANCE * np.linalg.norm(target, axis=0)
    for _ in range(_MAX_ROUNDS):
        solution, residual = next(rounds)
        if (np.linalg.norm(residual, axis=0) <= goal).all():
            break
    return solution
