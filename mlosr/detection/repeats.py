"""Repeated rows. A held-out row with a copy among the fitted ones looks too normal, and spoils p-values."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError
from mlosr._core.search import nearest, without_self

_SAMPLED_ROWS = 300
_FEWEST_ROWS = 20
# A near-copy is this much closer than the k-th neighbour, by k. The ratio is stricter for a large k, or rows
# that merely share their labels would count.
_COPY_DISTANCE_RATIOS = {4: 0.3, 20: 0.05}
_COPY_VOLUME_RATIO = 1e-3
# With this share of near-copies, a false-alarm rate of 10% can become 12.5%.
_TOLERATED_SHARE = 0.2


def as_rows(X: Any) -> Any:
    """X in a form that has a `shape` and whose rows can be picked: a pandas object, CSR or an array."""
    if sparse.issparse(X):
        return X.tocsr()
    if not isinstance(X, pd.DataFrame | pd.Series | np.ndarray):
        # As objects first: NumPy would pad every text to the longest, and turn numbers beside it to text.
        cells = np.asarray(X, dtype=object)
        is_numeric = cells.ndim > 1 and all(isinstance(cell, int | float | np.number) for cell in cells.flat)
        X = np.asarray(X) if is_numeric else cells
    if X.ndim == 0:
        raise InputError("X is a single value. Pass a matrix, a DataFrame or a list of texts.")
    return X


def distinct_rows(X: Any) -> tuple[Array, Array]:
    """The position at which each distinct row first appears, and for each row its place in that list.

    X is dense, sparse, a DataFrame or a sequence of texts. Missing values are equal, as are 0 and −0.
    """
    places: dict[Hashable, int] = {}
    inverse = np.array([places.setdefault(key, len(places)) for key in _row_keys(as_rows(X))], dtype=np.int64)
    return np.unique(inverse, return_index=True)[1], inverse


def merge_labels(Y: Array, inverse: Array) -> Array:
    """For each distinct row, the labels of all its copies. `inverse` is that of `distinct_rows`."""
    merged = np.zeros((inverse.max(initial=-1) + 1, Y.shape[1]), dtype=Y.dtype)
    rows, labels = Y.nonzero()
    merged[inverse[rows], labels] = 1
    return merged


def near_copy_caution(X_distinct: Matrix) -> str | None:
    """A warning in words if many of these numeric rows all but repeat another."""
    share = _near_copy_share(X_distinct)
    if share <= _TOLERATED_SHARE:
        return None
    return (
        f"About {share:.0%} of the rows are near-copies of another, so false alarms may be far more "
        "frequent than asked for. Keep one row of each such group."
    )


def _near_copy_share(X: Matrix) -> float:
    """The share of rows whose nearest neighbour is far closer than a later one, by length and by volume.

    Length alone would find copies in any cloud on a line or in a plane, where close pairs arise by chance.
    """
    n_rows = X.shape[0]
    if n_rows < _FEWEST_ROWS:
        return 0.0
    X = X.tocsr() if sparse.issparse(X) else np.asarray(X)
    sample = np.random.default_rng(0).permutation(n_rows)[:_SAMPLED_ROWS]
    found = nearest(X[sample], X, 2 * max(_COPY_DISTANCE_RATIOS) + 1)
    distances = np.sqrt(without_self(*found, sample)[0])
    is_copy = np.zeros(len(sample), dtype=bool)
    for rank, distance_ratio in _COPY_DISTANCE_RATIOS.items():
        if 2 * rank >= n_rows:
            continue
        radius, wider = distances[:, rank - 1], distances[:, 2 * rank - 1]
        # In d dimensions a ball holds twice the rows when its radius grows by 2^(1/d).
        growth = np.median(np.divide(wider, radius, out=np.ones(len(sample)), where=radius > 0))
        is_copy |= distances[:, 0] <= radius * min(distance_ratio, _COPY_VOLUME_RATIO ** np.log2(growth))
    return float(is_copy.mean())


def _row_keys(X: Any) -> Iterable[Hashable]:
    if sparse.issparse(X):
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
        values = _one_bit_pattern(X.data)
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        return (X.indices[span].tobytes() + values[span].tobytes() for span in spans)
    if isinstance(X, np.ndarray):
        X = np.asarray(X).reshape(len(X), int(np.prod(X.shape[1:])))
        if X.dtype.kind in "biuf":
            return (_one_bit_pattern(row).tobytes() for row in X)
    table = pd.DataFrame(X)
    codes = np.empty(table.shape, dtype=np.int64)
    for position, (_, column) in enumerate(table.items()):
        try:
            codes[:, position] = pd.factorize(column)[0]
        except TypeError as error:
            raise InputError(
                f"X holds values that cannot be compared ({error}). "
                "Give every row the same number of cells, each a number or a text."
            ) from error
    return (row.tobytes() for row in codes)


def _one_bit_pattern(values: Array) -> Array:
    """Adding 0 turns −0 into 0, and NaN has many patterns."""
    return np.where(np.isnan(values), np.nan, values + 0.0) if values.dtype.kind == "f" else values
