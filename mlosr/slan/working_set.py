"""Eq. 2 on large data: each row is rebuilt from a small dictionary of its own, so XXᵀ is never formed.

The first dictionary holds the training rows most correlated with the row. Each later one keeps the rows in
use, and adds those most correlated with what is still unexplained. No round can raise the objective.
"""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, SplitRows, dense, read_only, row_blocks
from mlosr._core.compiling import compiled
from mlosr._core.threads import map_in_threads, one_blas_thread
from mlosr.slan.active_set import solve_lasso
from mlosr.slan.sparse_product import add_product

_N_ROUNDS = 3
_BLOCK_ROWS = 64
_BLOCK_CELLS = 4_000_000
_CACHED_CELLS = 100_000
"""Gram matrices are solved as soon as they hold this many values, while still in the processor's cache."""


def solve_on_working_sets(
    X_train: Matrix, X_new: Matrix | None, mu0: float, size: int, task: str
) -> sparse.csr_array:
    """The weights of `graph.reconstruct`, from dictionaries of `size` rows: fewer than the training rows."""
    m, d = X_train.shape
    X = X_train if X_new is None else X_new
    # Screening only ranks rows, so float32 will do, once the values are within its range.
    unit = max(X_train.max(), -X_train.min()) or 1.0
    screen = (X_train / unit).astype(np.float32)
    training = SplitRows(X_train) if sparse.issparse(X_train) else X_train
    split_screen = SplitRows(screen) if sparse.issparse(screen) else None

    def solve(rows: slice) -> sparse.csr_array:
        targets = np.ascontiguousarray(dense(X[rows]))
        n = len(targets)
        excluded = np.arange(rows.start, rows.stop) if X_new is None else np.full(n, -1)
        dictionaries, weights = np.zeros((n, size), np.int64), np.zeros((n, size))
        S = sparse.csr_array((n, m))
        for _ in range(_N_ROUNDS):
            unexplained = ((X[rows] - S @ X_train) / unit).astype(np.float32)
            _update_dictionaries(
                _correlations(split_screen or screen, unexplained), excluded, dictionaries, weights
            )
            for part in row_blocks(n, _CACHED_CELLS // size**2):
                _solve_each(*_grams(training, targets[part], dictionaries[part]), mu0 / 2, weights[part])
            owners, places = weights.nonzero()
            S = sparse.csr_array((weights[owners, places], (owners, dictionaries[owners, places])), (n, m))
        return S

    n_dense_columns = len(split_screen.columns) if split_screen else d
    row_cells = max(d, size * n_dense_columns, size**2)
    blocks = row_blocks(X.shape[0], min(_BLOCK_ROWS, _BLOCK_CELLS // row_cells))
    with one_blas_thread():
        return sparse.vstack(map_in_threads(solve, blocks, task), format="csr")


def _correlations(X: Array | SplitRows, unexplained: Matrix) -> Array:
    """The inner product of each row of X with each row of `unexplained`."""
    if not isinstance(X, SplitRows):
        return X @ dense(unexplained).T
    columns = unexplained.T.toarray(order="C") if sparse.issparse(unexplained) else unexplained.T
    products = np.zeros((X.rest.shape[0], columns.shape[1]), np.float32)
    add_product(X.rest, columns, products)
    if X.columns.size:
        products += X.filled @ columns[X.columns]
    return products


def _grams(X: Array | SplitRows, targets: Array, dictionaries: Array) -> tuple[Array, Array]:
    """For each target x and its dictionary D: G = DDᵀ and b = Dx."""
    if isinstance(X, SplitRows):
        starts, columns, values = map(read_only, (X.rest.indptr, X.rest.indices, X.rest.data))
        G, b = _sparse_grams(starts, columns, values, targets, dictionaries)
        if not X.columns.size:
            return G, b
        filled_G, filled_b = _grams(X.filled, X.filled_part(targets), dictionaries)
        return G + filled_G, b + filled_b
    D = X[dictionaries]
    return D @ D.transpose(0, 2, 1), (D @ targets[:, :, None])[:, :, 0]


@compiled()
def _sparse_grams(
    starts: Array, columns: Array, values: Array, targets: Array, dictionaries: Array
) -> tuple[Array, Array]:
    n, size = dictionaries.shape
    G, b = np.zeros((n, size, size)), np.zeros((n, size))
    # The entries met so far in each column form a linked list, so only shared columns cost anything.
    latest = np.full(targets.shape[1], -1)
    for i in range(n):
        D = dictionaries[i]
        n_entries = (starts[D + 1] - starts[D]).sum()
        earlier, owners, met = (
            np.empty(n_entries, np.int64),
            np.empty(n_entries, np.int64),
            np.empty(n_entries),
        )
        entry = 0
        for a in range(size):
            for at in range(starts[D[a]], starts[D[a] + 1]):
                column, value = columns[at], values[at]
                b[i, a] += value * targets[i, column]
                earlier[entry], owners[entry], met[entry] = latest[column], a, value
                latest[column] = other = entry
                entry += 1
                while other >= 0:
                    G[i, a, owners[other]] += value * met[other]
                    other = earlier[other]
        for a in range(size):
            for at in range(starts[D[a]], starts[D[a] + 1]):
                latest[columns[at]] = -1
            for e in range(a):
                G[i, e, a] = G[i, a, e]
    return G, b


@compiled()
def _update_dictionaries(correlations: Array, excluded: Array, dictionaries: Array, weights: Array) -> None:
    """Replaces the unused rows of each dictionary. `correlations` is indexed [training row, target]."""
    m, n = correlations.shape
    size = dictionaries.shape[1]
    for i in range(n):
        if excluded[i] >= 0:
            correlations[excluded[i], i] = 0
    # Rows are dealt into groups. The groups' maxima are nearly the top rows, and far cheaper to find.
    n_groups = min(m, 4 * size)
    best, winners = np.full((n_groups, n), -1, np.float32), np.zeros((n_groups, n), np.int32)
    for j in range(m):
        row, group_best, group_winners = correlations[j], best[j % n_groups], winners[j % n_groups]
        for i in range(n):
            value = abs(row[i])
            group_winners[i] = np.int32(j) if value > group_best[i] else group_winners[i]
            group_best[i] = max(value, group_best[i])

    taken_by = np.full(m, -1)
    for i in range(n):
        filled = 0
        for a in range(size):
            if weights[i, a] != 0:
                dictionaries[i, filled] = dictionaries[i, a]
                taken_by[dictionaries[i, a]] = i
                filled += 1
        for group in np.argsort(-best[:, i]):
            j = winners[group, i]
            if filled < size and taken_by[j] != i and j != excluded[i]:
                dictionaries[i, filled] = j
                filled += 1


@compiled()
def _solve_each(G: Array, b: Array, bound: float, weights: Array) -> None:
    size = b.shape[1]
    support, s = np.empty(size, np.int64), np.empty(size)
    L, work = np.empty((size, size)), np.empty((4, size + 1))
    weights[:] = 0
    for i in range(len(b)):
        for a in range(solve_lasso(G[i], b[i], bound, -1, support, s, L, work)):
            weights[i, support[a]] = s[a]
