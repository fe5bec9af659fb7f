"""Sparse reconstruction (Eq. 2): each row as a weighted sum of a few training rows."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, SplitRows, dense, inner_products, read_only, row_blocks
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel
from mlosr._core.threads import map_in_threads, one_blas_thread
from mlosr.slan.active_set import solve_lasso
from mlosr.slan.admm import Admm
from mlosr.slan.working_set import solve_on_working_sets

_ADMM_FROM_SUPPORT = 150
"""The exact solver's cost grows with the cube of a row's number of weights; ADMM's does not."""
_N_PROBES = 8
MAX_SUPPORT = 1000


@stage
def reconstruct(
    X_train: Matrix, X_new: Matrix | None, mu0: float, dictionary_size: int | None = None
) -> sparse.csr_array:
    """The sparse weights S, whose row i minimises ‖xᵢ − Σⱼ Sᵢⱼ xⱼ‖² + μ₀‖Sᵢ‖₁ over the training rows xⱼ.

    With `X_new` None the xᵢ are the training rows themselves, and Sᵢᵢ = 0. With a `dictionary_size`, each row
    chooses among that many training rows at a time.
    """
    which = "training" if X_new is None else "new"
    task = f"Rebuilding each {which} row from training rows"
    if dictionary_size is not None:
        return solve_on_working_sets(X_train, X_new, mu0, dictionary_size, task)
    G = read_only(gram_matrix(X_train))
    m, d = X_train.shape
    n = m if X_new is None else X_new.shape[0]
    own = np.arange(m) if X_new is None else np.full(n, -1)
    max_support = min(m, d + 1, MAX_SUPPORT)

    if not _has_dense_solutions(G, mu0, max_support):
        split = SplitRows(X_train) if sparse.issparse(X_train) else None

        def products(rows: slice) -> Array:
            if X_new is None:
                return G[rows]
            targets = dense(X_new[rows])
            return (split.products(targets) if split else X_train @ targets.T).T

        return _solve_exactly(G, products, own, mu0, max_support, min(128, 2_000_000 // max(m, d)), task)

    admm, parts = Admm(G, mu0), []
    for rows in row_blocks(n, min(1_000_000 // m, 3_000_000_000 // (m * d))):
        b = G[rows] if X_new is None else inner_products(X_new[rows], X_train)
        parts.append(
            sparse.csr_array(admm.solve(b, own[rows] if X_new is None else None, task, rows.start / n))
        )
    return sparse.vstack(parts, format="csr")


@stage
def gram_matrix(X: Matrix) -> Array:
    """XXᵀ, which every μ₀ and every batch of new rows share."""
    return Kernel(None).matrix(X, "Preparing to rebuild the rows")


def _has_dense_solutions(G: Array, mu0: float, max_support: int) -> bool:
    if max_support <= _ADMM_FROM_SUPPORT:
        return False
    probes = np.linspace(0, len(G) - 1, _N_PROBES).astype(int)
    limit = min(max_support, 2 * _ADMM_FROM_SUPPORT)
    S = _solve_exactly(G, lambda rows: G[probes[rows]], probes, mu0, limit, _N_PROBES, "Choosing a solver")
    return S.nnz > _ADMM_FROM_SUPPORT * _N_PROBES


def _solve_exactly(
    G: Array,
    products: Callable[[slice], Array],
    excluded: Array,
    mu0: float,
    max_support: int,
    block_size: int,
    task: str,
) -> sparse.csr_array:
    """The lasso weights of every row, by the active-set method.

    `products` gives some rows' inner products with the training rows. `excluded` is −1 for no row.
    """

    def solve(rows: slice) -> sparse.csr_array:
        b = read_only(products(rows))
        weights = np.zeros(b.shape)
        support, s = np.empty(max_support, np.int64), np.empty(max_support)
        L, work = np.empty((max_support, max_support)), np.empty((4, len(G) + 1))
        for row, own in enumerate(excluded[rows].tolist()):
            size = solve_lasso(G, b[row], mu0 / 2, own, support, s, L, work)
            weights[row, support[:size]] = s[:size]
        return sparse.csr_array(weights)

    with one_blas_thread():
        return sparse.vstack(map_in_threads(solve, row_blocks(len(excluded), block_size), task), format="csr")
