"""The exact solver for the sub-labels that minimise Eq. 9 for given labels Z: Fₖ = α(βT + αDₖ)⁻¹DₖZ."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import Factored, invert_positive_definite
from mlosr._core.progress import report
from mlosr.slan.sublabels import JITTER, LowRankSubLabels, SubLabels, rows_by_label, smaller_form

_TASK = "Spreading sub-labels over the graph"


class DirectSolver:
    """Serves every label with one large inverse, M = α(βT + αI)⁻¹.

    βT + αDₖ differs from βT + αI only at the rows P that have label k. So with N = I − M, Woodbury's
    identity gives Fₖ = MZ + M[:, P]Rₖ, where Rₖ = −N[P, P]⁻¹(NZ)[P].
    """

    def __init__(self, S: sparse.csr_array, Y: Array, smoothness: float) -> None:
        system = smoothness * graph_penalty(S)
        system[np.diag_indices_from(system)] += smoothness * JITTER + 1
        self._M = invert_positive_definite(system, _TASK)
        self._positives = sparse.csr_array(Y.T)
        self._factors = []
        for P in rows_by_label(self._positives):
            report(_TASK)
            block = self._M.take(P, axis=0).take(P, axis=1)
            block *= -1
            block.flat[:: len(P) + 1] += 1
            self._factors.append(Factored(block, _TASK))

    def solve(self, Z: Array) -> Array:
        """MZ stacked on all the Rₖ, which together determine the Fₖ."""
        MZ = self._M @ Z
        corrections = (MZ - Z)[self._positives.indices]
        for k, R in enumerate(np.split(corrections, self._positives.indptr[1:-1])):
            report(_TASK)
            R[:] = self._factors[k].solve(R)
            R[:, k] = 0
        return np.vstack([MZ, corrections])

    def coupling_gradient(self, Z: Array, solution: Array) -> Array:
        """Σₖ Bₖ∘(Z − Fₖ), the gradient in Z of the term that α weighs.

        Outside column k, label k's part is NZₖ, where Zₖ is Z with Rₖ added to the rows P.
        """
        rows = self._positives.indices
        scatter = sparse.csc_array((np.ones(len(rows)), rows, np.arange(len(rows) + 1)), (len(Z), len(rows)))
        total = (Z.shape[1] - 1) * Z + scatter @ solution[len(Z) :]
        return total - self._M @ total

    def sublabels(self, Z: Array, solution: Array) -> SubLabels:
        """The Fₖ that a solution for Z stands for."""
        MZ, corrections = np.split(solution, [len(Z)])
        return smaller_form(LowRankSubLabels(MZ, self._M, self._positives, corrections))


@stage
def graph_penalty(S: sparse.csr_array) -> Array:
    """(I − S)ᵀ(I − S), the matrix of Eq. 6's graph term, which every α and β share."""
    return Kernel(None).matrix((sparse.eye_array(S.shape[0]) - S).T.tocsr(), "Linking rows through the graph")


@stage
def direct_solver(S: sparse.csr_array, Y: Array, smoothness: float) -> DirectSolver:
    """The solver for a graph and labels. `smoothness` is β/α, the only way in which the two enter Fₖ."""
    return DirectSolver(S, Y, smoothness)
