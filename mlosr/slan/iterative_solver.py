"""The solver for the sub-labels Fₖ of Eq. 9 on many rows, which only multiplies by the sparse graph."""

import threading

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.compiling import compiled
from mlosr._core.linalg import conjugate_gradients
from mlosr._core.threads import map_in_threads
from mlosr.slan.sublabels import JITTER, FullSubLabels

_TOLERANCE = 1e-4
_MAX_ROUNDS = 2000


class IterativeSolver:
    """Solves (T + (α/β)Dₖ)(Fₖ − Z) = −TZ by conjugate gradients, for one label k at a time.

    A column of Z whose entries are smaller than `scale` is solved to the absolute accuracy of one that size.
    """

    def __init__(self, S: sparse.csr_array, Y: Array, smoothness: float, scale: float = 0) -> None:
        misfit = (sparse.eye_array(S.shape[0]) - S).tocsr().astype(np.float32)
        self._factors = [(M.indptr, M.indices.astype(np.uint32), M.data) for M in (misfit, misfit.T.tocsr())]
        self._diagonal = misfit.multiply(misfit).sum(axis=0)[:, None]
        self._shifts = (JITTER + (1 - Y.T) / smoothness).astype(np.float32, order="C")
        # The smoother the sub-labels, the larger the error that a given residual hides.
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

    def disagreement(self, _: Array, differences: Array) -> Array:
        """Σₖ Bₖ∘(Z − Fₖ)."""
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
        misfits, result = np.zeros_like(V), shift * V
        _add_product(*self._factors[0], V, misfits)
        _add_product(*self._factors[1], misfits, result)
        return result


@compiled(fastmath={"reassoc", "contract"})
def _add_product(starts: Array, columns: Array, values: Array, V: Array, result: Array) -> None:
    """result += MV for M in CSR form. Rows of V are short, so eight at a time share a loop's overhead."""
    width = np.uint64(V.shape[1])
    for i in range(len(result)):
        at, end = starts[i], starts[i + 1]
        while at + 8 <= end:
            j0, j1, j2, j3 = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            j4, j5, j6, j7 = columns[at + 4], columns[at + 5], columns[at + 6], columns[at + 7]
            v0, v1, v2, v3 = values[at], values[at + 1], values[at + 2], values[at + 3]
            v4, v5, v6, v7 = values[at + 4], values[at + 5], values[at + 6], values[at + 7]
            for c in range(width):
                first = v0 * V[j0, c] + v1 * V[j1, c] + v2 * V[j2, c] + v3 * V[j3, c]
                result[i, c] += first + v4 * V[j4, c] + v5 * V[j5, c] + v6 * V[j6, c] + v7 * V[j7, c]
            at += 8
        for rest in range(at, end):
            j, value = columns[rest], values[rest]
            for c in range(width):
                result[i, c] += value * V[j, c]
