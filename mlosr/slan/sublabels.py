"""The sub-labels Fₖ of the training rows, in the two forms in which they are stored.

Column k of Fₖ means nothing, and no residual counts it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense, row_blocks, squared_norms
from mlosr._core.progress import report

JITTER = 1e-3
"""Added to the diagonal of T = (I − S)ᵀ(I − S). Rows that rebuild each other exactly make it singular."""

_TASK = "Computing residuals"


@dataclass(frozen=True, eq=False)
class FullSubLabels:
    """Every Fₖ written out, in an array indexed [row, k, label]. It suits few labels."""

    F: Array

    def of_label(self, k: int) -> Array:
        """Fₖ."""
        return self.F[:, k]

    def residuals(self, S: sparse.csr_array, Z: Array) -> Array:
        """rₖ = ‖sFₖ − z‖² over the labels other than k, for each row s of S and z of Z."""
        (n, q), residuals = Z.shape, np.empty_like(Z)
        for rows in row_blocks(n, min(1000, 100_000_000 // (q**2 * max(50, S.nnz // n)))):
            report(_TASK, rows.start / n)
            differences = (S[rows] @ self.F.reshape(-1, q * q)).reshape(-1, q, q)
            differences -= Z[rows, None, :]
            differences[:, np.arange(q), np.arange(q)] = 0
            residuals[rows] = np.einsum("ikj,ikj->ik", differences, differences)
        return residuals


@dataclass(frozen=True, eq=False)
class LowRankSubLabels:
    """Fₖ = shared + M[:, Pₖ]Rₖ, exactly, for a symmetric M and the rows Pₖ that have label k.

    It suits many labels, as each then has few rows.
    """

    shared: Array
    M: Matrix
    positives: sparse.csr_array
    """Yᵀ, whose row k lists Pₖ."""
    corrections: Array
    """The Rₖ on top of each other, each with 0 in column k."""

    def of_label(self, k: int) -> Array:
        """Fₖ."""
        P, R = self._correction(k)
        return self.shared + self.M[P].T @ R

    def residuals(self, S: sparse.csr_array, Z: Array) -> Array:
        """As `FullSubLabels.residuals`, by ‖g + bR‖² = ‖g‖² + b·(2gRᵀ + bRRᵀ), which forms no sFₖ."""
        residuals = np.empty_like(Z)
        for rows in row_blocks(len(Z), 4_000_000 // S.shape[1]):
            G, SM = S[rows] @ self.shared - Z[rows], dense(S[rows] @ self.M)
            residuals[rows] = squared_norms(G)[:, None] - G**2
            for k in range(Z.shape[1]):
                report(_TASK, rows.start / len(Z))
                P, R = self._correction(k)
                B = SM.take(P, axis=1)
                factor = G @ (2 * R.T) + (B @ (R @ R.T) if len(P) < Z.shape[1] else B @ R @ R.T)
                residuals[rows, k] += np.einsum("ij,ij->i", B, factor)
        return np.maximum(residuals, 0)

    def _correction(self, k: int) -> tuple[Array, Array]:
        part = slice(self.positives.indptr[k], self.positives.indptr[k + 1])
        return self.positives.indices[part], self.corrections[part]


SubLabels = FullSubLabels | LowRankSubLabels


def rows_by_label(positives: sparse.csr_array) -> list[Array]:
    """Each Pₖ, from Yᵀ."""
    return np.split(positives.indices, positives.indptr[1:-1])


def as_array(sublabels: SubLabels, n_labels: int) -> Array:
    """Every Fₖ, indexed [row, k, label]."""
    return np.stack([sublabels.of_label(k) for k in range(n_labels)], axis=1)


def smaller_form(sublabels: LowRankSubLabels) -> SubLabels:
    """The sub-labels written out if that takes less room than M, and otherwise as they are."""
    m, q = sublabels.shared.shape
    return FullSubLabels(as_array(sublabels, q)) if q**2 <= m else sublabels
