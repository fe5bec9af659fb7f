"""The sub-labels Fₖ when α or β is 0. Either way they no longer act on the soft labels Z."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.linalg import Factored, conjugate_gradients
from mlosr._core.progress import report
from mlosr.slan.sublabels import JITTER, LowRankSubLabels, SubLabels, rows_by_label, smaller_form

_TASK = "Filling in sub-labels over the graph"
_TOLERANCE = 1e-6
_MAX_ROUNDS = 2000


def zero_sublabels(Z: Array) -> SubLabels:
    """α = 0: nothing ties Fₖ to Z, and 0 is the smoothest that it can be."""
    identity = sparse.eye_array(len(Z), format="csr")
    return smaller_form(LowRankSubLabels(np.zeros_like(Z), identity, sparse.csr_array(Z.T.shape), Z[:0]))


def interpolated_sublabels(S: sparse.csr_array, Y: Array, Z: Array, *, exact: bool) -> SubLabels:
    """β = 0: Fₖ = Z on the rows that lack label k, and Eq. 6 leaves the rows P that have it free.

    They take their limit as β falls to 0, the smoothest filling: T[P, P](Fₖ − Z)[P] = −(TZ)[P].
    """
    identity = sparse.eye_array(len(Z), format="csr")
    M, solve = (identity - S).tocsc(), _solve_exactly if exact else _solve_iteratively
    TZ = M.T @ (M @ Z) + JITTER * Z
    positives, corrections = sparse.csr_array(Y.T), []
    for k, P in enumerate(rows_by_label(positives)):
        report(_TASK)
        corrections.append(solve(M[:, P], -TZ[P]) if len(P) else TZ[P])
        corrections[k][:, k] = 0
    return smaller_form(LowRankSubLabels(Z, identity, positives, np.vstack(corrections)))


def _solve_exactly(M: sparse.csc_array, target: Array) -> Array:
    system = (M.T @ M + JITTER * sparse.eye_array(len(target))).toarray()
    return Factored(system, _TASK).solve(target)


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
