"""The solver for the sub-labels Fₖ of Eq. 9 on many rows, which only multiplies by the sparse graph."""

import threading

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.linalg import conjugate_gradients
from mlosr._core.threads import map_in_threads
from mlosr.slan.sparse_product import add_product
from mlosr.slan.sublabels import JITTER, FullSubLabels

_TOLERANCE = 1e-4
_MAX_ROUNDS = 2000


class IterativeSolver:
    """Solves (T + (α/β)Dₖ)(Fₖ − Z) = −TZ by conjugate gradients, for one label k at a time.

    A column of Z whose entries are smaller than `scale` is solved to the absolute accuracy of one that size.
    """

    def __init__(self, S: sparse.csr_array, Y: Array, smoothness: float, scale: float = 0) -> None:
        M = (sparse.eye_array(S.shape[0]) - S).tocsr().astype(np.float32)
        self._M, self._transposed = M, M.T.tocsr()
        self._diagonal = M.multiply(M).sum(axis=0)[:, None]
        self._shifts = (JITTER + (1 - Y.T) / smoothness).astype(np.float32, order="C")
        # A larger β/α conditions the system worse, so the same accuracy takes a smaller residual.
        self._tolerance = _TOLERANCE / min(max(smoothness, 1), 10)
        self._lacks, self._scale, self._n_solves = 1.0 - Y, scale, 0

    def solve(self, Z: Array) -> Array:
        """Fₖ − Z for every k, indexed [row, k, label], with 0 where the label is k."""
        m, q = Z.shape
        target = -self._apply(np.full((m, 1), JITTER, np.float32), Z.astype(np.float32, order="C"))
        slack = np.clip(self._scale / np.sqrt(np.mean(Z**2, axis=0) + 1e-30), 1, 300)
        goal = (slack * self._tolerance) ** 2 * np.einsum("ij,ij->j", target, target)
        differences = np.empty((m, q, q))
        abandoned = threading.Event()

        def solve_label(k: int) -> None:
            differences[:, k] = self._solve(self._shifts[k, :, None], target, goal, abandoned)
            differences[:, k, k] = 0

        self._n_solves += 1
        try:
            map_in_threads(
                solve_label, range(q), f"Spreading sub-labels over the graph, pass {self._n_solves}"
            )
        finally:
            abandoned.set()
        return differences

    def coupling_gradient(self, _: Array, differences: Array) -> Array:
        """Σₖ Bₖ∘(Z − Fₖ), the gradient in Z of the term that α weighs."""
        return -np.einsum("ik,ikj->ij", self._lacks, differences)

    def sublabels(self, Z: Array, differences: Array) -> FullSubLabels:
        """The Fₖ that a solution for Z stands for."""
        return FullSubLabels(Z[:, None, :] + differences)

    def _solve(self, shift: Array, target: Array, goal: Array, abandoned: threading.Event) -> Array:
        diagonal = self._diagonal + shift
        rounds = conjugate_gradients(lambda V: self._apply(shift, V), target, np.zeros_like(target), diagonal)
        for _ in range(_MAX_ROUNDS):
            solution, residual = next(rounds)
            if abandoned.is_set() or (np.einsum("ij,ij->j", residual, residual) <= goal).all():
                break
        return solution

    def _apply(self, shift: Array, V: Array) -> Array:
        """(MᵀM + diag(shift))V for M = I − S."""
        MV, result = np.zeros_like(V), shift * V
        add_product(self._M, V, MV)
        add_product(self._transposed, MV, result)
        return result
