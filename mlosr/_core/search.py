"""Exact nearest neighbours by Euclidean distance, for dense or sparse rows.

A matrix product screens a block of queries against every reference. Its rounding would order duplicates
at random, so the few references that pass are measured again from their differences.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, SplitRows, dense, read_only, row_blocks, squared_norms
from mlosr._core.compiling import compiled
from mlosr._core.progress import report
from mlosr._core.threads import map_in_threads, one_blas_thread

_BLOCK_CELLS = 2**18
_FEWEST_BLOCK_ROWS = 64
_NEAR_ROWS_PER_NEIGHBOUR = 4


def nearest(
    queries: Matrix, references: Matrix, k: int, *, exclude_self: bool = False
) -> tuple[Array, Array]:
    """The squared distances and indices of each query's k nearest references, nearest first.

    Of two references at the same distance, the lower index comes first. With fewer than k references to
    choose from, there are fewer columns. `exclude_self` says that query i is reference i, and leaves it out.
    """
    width = min(k + exclude_self, references.shape[0])
    distances = np.empty((queries.shape[0], max(width - exclude_self, 0)))
    indices = np.empty(distances.shape, dtype=np.int64)

    def keep(rows: slice, _: int, found_distances: Array, found: Array) -> None:
        if exclude_self:
            found_distances, found = without_self(found_distances, found, np.arange(rows.start, rows.stop))
        distances[rows], indices[rows] = found_distances, found

    nearest_by_subset(queries, references, width, [None], keep, "Finding neighbours")
    return distances, indices


def nearest_by_subset(
    queries: Matrix,
    references: Matrix,
    k: int,
    subsets: Sequence[Array | None],
    keep: Callable[[slice, int, Array, Array], None],
    task: str,
) -> None:
    """Nearest neighbours within each of several subsets of the references, from one matrix product.

    A subset is an ascending array of indices, or None for all. `keep` is given a slice of the queries, the
    subset's position, and what `nearest` would return for them, with indices that count all the references.
    It is called from several threads, which never share a query, and not when there is nothing to find.

    With several subsets, each is looked for among a query's near neighbours, and is only scanned for the
    queries that have fewer than k of its members there. The result is the same.
    """
    if min(k, references.shape[0]) == 0:
        return
    report(task, 0.0)
    space = _SparseSpace(references) if _is_better_sparse(references) else _DenseSpace(references)
    if sparse.issparse(queries):
        queries = queries.tocsr()

    n_references, n_features = references.shape
    membership = np.zeros((len(subsets), n_references), dtype=bool)
    for is_member, subset in zip(membership, subsets, strict=True):
        is_member[slice(None) if subset is None else subset] = True

    def search(rows: slice) -> None:
        block = space.convert(queries[rows])
        scores, norms = space.screen(block)
        everyone = np.arange(len(scores))

        def scan(asking: Array, subset: Array | None, width: int) -> tuple[Array, Array]:
            among = scores if subset is None else _gather(scores, asking, subset)
            owners, candidates = _shortlist(among, norms[asking], width, n_features)
            if subset is not None:
                candidates = subset[candidates]
            measured = space.measure(block, asking[owners], candidates)
            distances = np.full((len(among), width), np.inf)
            indices = np.zeros((len(among), width), dtype=np.int64)
            _keep_nearest(owners, candidates, measured, distances, indices)
            return distances, indices

        near = scan(
            everyone, None, min(k * (_NEAR_ROWS_PER_NEIGHBOUR if len(subsets) > 1 else 1), n_references)
        )
        for position, subset in enumerate(subsets):
            width = min(k, n_references if subset is None else len(subset))
            if width == 0:
                continue
            distances, indices, lacking = _first_members(*near, membership[position], width)
            if len(lacking):
                distances[lacking], indices[lacking] = scan(lacking, subset, width)
            keep(rows, position, distances, indices)

    block_size = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // max(references.shape[0], space.row_cells))
    with one_blas_thread():
        map_in_threads(search, row_blocks(queries.shape[0], block_size), task)


def without_self(distances: Array, indices: Array, own: Array) -> tuple[Array, Array]:
    """Drops one column from each row i: that of index own[i], or the last if it is not there."""
    dropped = indices == own[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)
    shape = len(indices), indices.shape[1] - 1
    return distances[~dropped].reshape(shape), indices[~dropped].reshape(shape)


def _is_better_sparse(X: Matrix) -> bool:
    cells = X.shape[0] * X.shape[1]
    return sparse.issparse(X) and (cells > 4e6 or X.nnz < 0.1 * cells)


class _DenseSpace:
    """Dense references, prepared to screen blocks of queries and to measure chosen pairs exactly."""

    def __init__(self, references: Matrix) -> None:
        self.references = self.convert(references)
        self.row_cells = references.shape[1] + 1
        # Rows far from the origin would lose their differences to rounding, and all be shortlisted.
        self.centre = self.references.mean(axis=0)
        self.factors = np.empty((len(self.references), self.row_cells))
        centred = np.subtract(self.references, self.centre, out=self.factors[:, :-1])
        self.factors[:, -1] = squared_norms(centred)
        centred *= -2

    @staticmethod
    def convert(X: Matrix) -> Array:
        return read_only(dense(X).astype(np.float64, copy=False))

    def screen(self, block: Array) -> tuple[Array, Array]:
        """‖r‖² − 2q·r for each query q and reference r, and ‖q‖²."""
        extended = np.ones((len(block), self.row_cells))
        centred = np.subtract(block, self.centre, out=extended[:, :-1])
        return extended @ self.factors.T, squared_norms(centred)

    def measure(self, block: Array, owners: Array, candidates: Array) -> Array:
        distances = np.empty(len(owners))
        _measure_dense(block, self.references, owners, candidates, distances)
        return distances


class _SparseSpace:
    """As `_DenseSpace`, for references that stay sparse."""

    row_cells = 1

    def __init__(self, references: Matrix) -> None:
        references = self.convert(references)
        self.parts = self._parts(references)
        self.norms = squared_norms(references)
        self.split = SplitRows(references)
        self.factors = self._parts((-2 * self.split.rest.T).tocsr())

    @staticmethod
    def convert(X: Matrix) -> Matrix:
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
        return X

    def screen(self, block: Matrix) -> tuple[Array, Array]:
        scores = np.empty((block.shape[0], len(self.norms)))
        _screen_sparse(self._parts(block), self.factors, self.norms, scores)
        if self.split.columns.size:
            scores -= 2 * self.split.filled_part(block) @ self.split.filled.T
        return scores, squared_norms(block)

    def measure(self, block: Matrix, owners: Array, candidates: Array) -> Array:
        distances = np.empty(len(owners))
        _measure_sparse(self._parts(block), self.parts, owners, candidates, distances)
        return distances

    @staticmethod
    def _parts(X: Matrix) -> tuple[Array, Array, Array]:
        return X.indptr.astype(np.int64), X.indices.astype(np.int64), X.data


def _shortlist(scores: Array, norms: Array, k: int, n_features: int) -> tuple[Array, Array]:
    """The rows and columns, in order, of all scores that may be among their row's k smallest."""
    n_rows, n_columns = scores.shape
    # The k-th smallest of some groups' minima is at least the k-th smallest score, and much cheaper to find.
    group_size = n_columns // max(4 * k, 64)
    minima = scores
    if group_size > 1:
        minima = scores[:, : n_columns - n_columns % group_size].reshape(n_rows, group_size, -1).min(axis=1)
    bound = np.partition(minima, k - 1, axis=1)[:, k - 1]
    rounding = 16 * (n_features + 4) * np.finfo(np.float64).eps * (2 * norms + np.abs(bound))
    return np.divmod(np.flatnonzero(scores <= (bound + rounding)[:, None]), n_columns)


@compiled()
def _gather(scores: Array, rows: Array, columns: Array) -> Array:
    gathered = np.empty((len(rows), len(columns)))
    for row in range(len(rows)):
        for column in range(len(columns)):
            gathered[row, column] = scores[rows[row], columns[column]]
    return gathered


@compiled()
def _first_members(distances: Array, indices: Array, is_member: Array, k: int) -> tuple[Array, Array, Array]:
    """Each row's first k members, and the rows that have fewer."""
    kept_distances, kept = np.empty((len(indices), k)), np.empty((len(indices), k), dtype=np.int64)
    lacking, n_lacking = np.empty(len(indices), dtype=np.int64), 0
    for row in range(len(indices)):
        filled = 0
        for place in range(indices.shape[1]):
            if is_member[indices[row, place]]:
                kept_distances[row, filled], kept[row, filled] = distances[row, place], indices[row, place]
                filled += 1
                if filled == k:
                    break
        if filled < k:
            lacking[n_lacking] = row
            n_lacking += 1
    return kept_distances, kept, lacking[:n_lacking]


@compiled()
def _screen_sparse(
    A: tuple[Array, Array, Array], B: tuple[Array, Array, Array], norms: Array, scores: Array
) -> None:
    """AB + norms. Common words fill most of the product, which SciPy would first build as a sparse one."""
    starts_a, columns_a, values_a = A
    starts_b, columns_b, values_b = B
    for row in range(len(scores)):
        for column in range(len(norms)):
            scores[row, column] = norms[column]
        for a in range(starts_a[row], starts_a[row + 1]):
            value = values_a[a]
            for b in range(starts_b[columns_a[a]], starts_b[columns_a[a] + 1]):
                scores[row, columns_b[b]] += value * values_b[b]


@compiled(fastmath={"reassoc", "contract"})
def _measure_dense(A: Array, B: Array, rows_a: Array, rows_b: Array, distances: Array) -> None:
    for pair in range(len(distances)):
        a, b = rows_a[pair], rows_b[pair]
        total = 0.0
        for column in range(A.shape[1]):
            difference = A[a, column] - B[b, column]
            total += difference * difference
        distances[pair] = total


@compiled()
def _measure_sparse(
    A: tuple[Array, Array, Array],
    B: tuple[Array, Array, Array],
    rows_a: Array,
    rows_b: Array,
    distances: Array,
) -> None:
    starts_a, columns_a, values_a = A
    starts_b, columns_b, values_b = B
    for pair in range(len(distances)):
        a, end_a = starts_a[rows_a[pair]], starts_a[rows_a[pair] + 1]
        b, end_b = starts_b[rows_b[pair]], starts_b[rows_b[pair] + 1]
        total = 0.0
        while a < end_a and b < end_b:
            in_a, in_b = columns_a[a] <= columns_b[b], columns_b[b] <= columns_a[a]
            difference = in_a * values_a[a] - in_b * values_b[b]
            total += difference * difference
            a += in_a
            b += in_b
        for rest in range(a, end_a):
            total += values_a[rest] * values_a[rest]
        for rest in range(b, end_b):
            total += values_b[rest] * values_b[rest]
        distances[pair] = total


@compiled()
def _keep_nearest(
    owners: Array, candidates: Array, measured: Array, distances: Array, indices: Array
) -> None:
    """An insertion sort into each owner's row. It is stable, and candidates come in ascending order."""
    last = distances.shape[1] - 1
    filled = 0
    for pair in range(len(owners)):
        row, distance = owners[pair], measured[pair]
        filled = filled + 1 if pair > 0 and row == owners[pair - 1] else 0
        if distance >= distances[row, last]:
            continue
        place = filled if filled < last else last
        while place > 0 and distances[row, place - 1] > distance:
            distances[row, place] = distances[row, place - 1]
            indices[row, place] = indices[row, place - 1]
            place -= 1
        distances[row, place] = distance
        indices[row, place] = candidates[pair]
