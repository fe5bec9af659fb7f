"""Array types, and the few operations that must treat dense and sparse rows alike."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""A dense array or a SciPy CSR matrix, one instance a row."""

_FILLED_SHARE = 0.25
_FEWEST_FILLED_COLUMNS = 32


def dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def by_density(X: Matrix) -> Matrix:
    """X as a dense or a sparse matrix, whichever is faster to multiply by a vector at its density."""
    filled = np.count_nonzero(X.data if sparse.issparse(X) else X)
    return sparse.csr_array(X) if filled < 0.1 * X.shape[0] * X.shape[1] else dense(X)


def stack_rows(*parts: Matrix) -> Matrix:
    """The parts' rows in one matrix, which is sparse if any part is."""
    if any(sparse.issparse(part) for part in parts):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    return np.vstack(parts)


def with_narrow_indices(X: Matrix) -> Matrix:
    """X with 32-bit indices if it is sparse, as scikit-learn's SVMs and trees refuse 64-bit ones."""
    if not sparse.issparse(X) or max(X.nnz, *X.shape) > np.iinfo(np.int32).max:
        return X
    return sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)


def read_only(array: Array) -> Array:
    """A contiguous read-only view, so that Numba compiles a loop once for cached and fresh arrays."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def squared_norms(X: Matrix) -> Array:
    if sparse.issparse(X):
        return np.asarray(X.multiply(X).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", X, X)


def total_variance(X: Matrix) -> float:
    """The sum of the columns' variances."""
    mean = np.asarray(X.mean(axis=0)).ravel()
    return max(float(squared_norms(X).mean() - mean @ mean), 0.0)


def filled_columns(X: Matrix) -> Array:
    """The mostly non-zero columns of a sparse X, such as an embedding's, if there are enough for BLAS."""
    counts = np.bincount(X.tocsr().indices, minlength=X.shape[1])
    columns = np.flatnonzero(counts > _FILLED_SHARE * X.shape[0])
    are_enough = len(columns) >= _FEWEST_FILLED_COLUMNS and counts[columns].sum() > X.nnz / 2
    return columns if are_enough else columns[:0]


class SplitRows:
    """Sparse rows with their mostly filled columns held densely, which makes products with them fast."""

    def __init__(self, X: Matrix) -> None:
        self.columns = filled_columns(X)
        self.rest = sparse.csr_array(X, copy=bool(self.columns.size))
        """X with zeros in those columns."""
        self.filled = self.filled_part(self.rest)
        if self.columns.size:
            self.rest.data[np.isin(self.rest.indices, self.columns)] = 0
            self.rest.eliminate_zeros()

    def filled_part(self, A: Matrix) -> Array:
        """The same columns of other rows, dense."""
        return dense(A[:, self.columns])

    def products(self, A: Matrix) -> Array:
        """XAᵀ as a dense array."""
        products = dense(self.rest @ A.T)
        if self.columns.size:
            products += self.filled @ self.filled_part(A).T
        return products


def inner_products(A: Matrix, B: Matrix) -> Array:
    """ABᵀ as a dense array."""
    if sparse.issparse(A) and sparse.issparse(B) and filled_columns(B).size:
        return np.ascontiguousarray(SplitRows(B).products(A).T)
    left = _fastest_form(A)
    return dense(left @ (left if B is A else _fastest_form(B)).T)


def squared_distances(A: Matrix, B: Matrix) -> Array:
    """The squared Euclidean distance from each row of A to each row of B."""
    if not (sparse.issparse(A) or sparse.issparse(B)):
        # Rows far from the origin would lose their differences to rounding.
        centre = B.mean(axis=0)
        A, B = A - centre, B - centre
    distances = inner_products(A, B)
    distances *= -2
    distances += squared_norms(A)[:, None]
    distances += squared_norms(B)
    return np.maximum(distances, 0, out=distances)


def row_blocks(n_rows: int, block_size: int) -> list[slice]:
    """Consecutive slices of at most `block_size` rows, and at least one, that cover all the rows."""
    step = max(1, block_size)
    return [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]


def sample_rows(n_rows: int, size: int) -> Array:
    """Up to `size` row numbers in ascending order, drawn at random but the same on every call."""
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:size])


def _fastest_form(X: Matrix) -> Matrix:
    # BLAS beats a sparse product once about 3% of the entries are filled.
    cells = X.shape[0] * X.shape[1]
    if sparse.issparse(X) and cells <= 2e7 and X.nnz > 0.03 * cells:
        return X.toarray()
    return X
