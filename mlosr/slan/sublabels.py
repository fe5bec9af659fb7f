"""The sub-labels Fₖ that minimise Eq. 9 for given labels Z: Fₖ = α(βT + αDₖ)⁻¹DₖZ."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import invert_positive_definite
from mlosr._core.progress import report

JITTER = 1e-3
"""Added to T's diagonal. Rows that rebuild each other exactly would make it singular."""

_TASK = "Spreading sub-labels over the graph"


class SubLabels:
    """The exact solver for the sub-labels, which serves every label with one large inverse.

    βT + αDₖ differs from βT + αI only at the rows P that have label k. So with N = I − α(βT + αI)⁻¹,
    Woodbury's identity gives Fₖ − Z = R − NZ − N[:, P]R, where R = −N[P, P]⁻¹(NZ)[P] on the rows P.
    """

    def __init__(self, S: sparse.csr_array, Y: Array, smoothness: float) -> None:
        m = S.shape[0]
        misfit = (sparse.eye_array(m) - S).T.tocsr()
        system = Kernel(None).matrix(misfit, "Linking rows through the graph")
        system *= smoothness
        system[np.diag_indices(m)] += smoothness * JITTER + 1
        self._N = invert_positive_definite(system, _TASK)
        self._N *= -1
        self._N[np.diag_indices(m)] += 1
        self._positives = [np.flatnonzero(column) for column in Y.T]
        self._inverses = [invert_positive_definite(self._N[np.ix_(P, P)], _TASK) for P in self._positives]

    def differences(self, Z: Array) -> Array:
        """Fₖ − Z for every k, indexed [row, k, label], with 0 where the label is k."""
        m, q = Z.shape
        NZ = self._N @ Z
        differences = np.empty((m, q, q))
        for k, (P, inverse) in enumerate(zip(self._positives, self._inverses, strict=True)):
            report(_TASK)
            R = inverse @ -NZ[P]
            differences[:, k] = -NZ - self._N[P].T @ R
            differences[P, k] = R
            differences[:, k, k] = 0
        return differences


@stage
def prepare_sublabels(S: sparse.csr_array, Y: Array, smoothness: float) -> SubLabels:
    """The solver for a graph and labels. `smoothness` is β/α, the only way in which the two enter Fₖ."""
    return SubLabels(S, Y, smoothness)
