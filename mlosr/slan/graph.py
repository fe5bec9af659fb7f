"""Sparse reconstruction (Eq. 2): each row as a weighted sum of a few training rows."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, inner_products, read_only, row_blocks
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr._core.threads import map_in_threads
from mlosr.slan.active_set import solve_lasso
from mlosr.slan.admm import Admm

_ADMM_FROM_SUPPORT = 150
"""The exact solver's cost grows with the cube of a row's number of weights; ADMM's does not."""
_N_PROBES = 8
_MAX_SUPPORT = 1000


@stage
def reconstruct(X_train: Matrix, X_new: Matrix | None, mu0: float) -> sparse.csr_array:
    """Row i minimises ‖xᵢ − Σⱼ Sᵢⱼ xⱼ‖² + μ₀‖Sᵢ‖₁ over the training rows xⱼ.

    With `X_new` None the xᵢ are the training rows themselves, and Sᵢᵢ = 0.
    """
    task = f"Rebuilding each {'training' if X_new is None else 'new'} row from training rows"
    report(task, 0)
    G = inner_products(X_train, X_train)
    m = len(G)
    n = m if X_new is None else X_new.shape[0]
    max_support = min(m, X_train.shape[1] + 1, _MAX_SUPPORT)
    admm = Admm(G, mu0) if _has_dense_solutions(G, mu0, max_support) else None

    parts = []
    for rows in row_blocks(n, 2_000_000 // m):
        b = G[rows] if X_new is None else inner_products(X_new[rows], X_train)
        excluded = np.arange(rows.start, rows.stop) if X_new is None else None
        if admm:
            parts.append(sparse.csr_array(admm.solve(b, excluded, task, rows.start / n)))
        else:
            parts.append(_solve_exactly(G, b, excluded, mu0, max_support, task))
    return sparse.vstack(parts, format="csr")


def _has_dense_solutions(G: Array, mu0: float, max_support: int) -> bool:
    if max_support <= _ADMM_FROM_SUPPORT:
        return False
    probes = np.linspace(0, len(G) - 1, _N_PROBES).astype(int)
    S = _solve_exactly(
        G, G[probes], probes, mu0, min(max_support, 2 * _ADMM_FROM_SUPPORT), "Choosing a solver"
    )
    return S.nnz > _ADMM_FROM_SUPPORT * _N_PROBES


def _solve_exactly(
    G: Array, b: Array, excluded: Array | None, mu0: float, max_support: int, task: str
) -> sparse.csr_array:
    G, b = read_only(G), read_only(b)
    weights = np.zeros(b.shape)

    def solve(rows: slice) -> None:
        support, s = np.empty(max_support, np.int64), np.empty(max_support)
        L, work = np.empty((max_support, max_support)), np.empty((4, len(G) + 1))
        for row in range(rows.start, rows.stop):
            size = solve_lasso(
                G, b[row], mu0 / 2, -1 if excluded is None else int(excluded[row]), support, s, L, work
            )
            weights[row, support[:size]] = s[:size]

    map_in_threads(solve, row_blocks(len(b), 32), task)
    return sparse.csr_array(weights)
