"""Checks on what callers pass in. Every message names the cause and the remedy."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.messages import Message, Remedy

LARGEST_VALUE = 1e100


class InputError(ValueError):
    """A mistake in the data or the arguments. It is a `ValueError` that gives the cause and the remedy."""

    def __init__(self, cause: str = "", *remedies: Remedy | str) -> None:
        self.message = Message(cause, *remedies)
        super().__init__(self.message)


class CellError(InputError):
    """A value that cannot be used. A caller who passed only some of a file's rows can look up its place."""

    def __init__(self, cause: str, *remedies: Remedy | str, column: int = 0, value: float = math.nan) -> None:
        super().__init__(cause, *remedies)
        self.column, self.value = column, value


def check_features(estimator: Any, X: Any, *, reset: bool, name: str = "X") -> Matrix:
    """X as a float64 array or CSR array. `reset` is true in `fit` and false afterwards."""
    # Imported here, as reading a file needs InputError but not scikit-learn, which is slow to load.
    from sklearn.utils.validation import validate_data

    X = validate_data(
        estimator, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C", ensure_all_finite=False
    )
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
    values = X.data if sparse.issparse(X) else X
    if values.size and not (values.min() > -LARGEST_VALUE and values.max() < LARGEST_VALUE):
        cells = sparse.coo_array(X)
        first = np.flatnonzero(~(np.abs(cells.data) < LARGEST_VALUE))[0]
        value = cells.data[first]
        raise InputError(
            f"{name} holds {'NaN' if np.isnan(value) else value} in row {cells.row[first]}, column "
            f"{cells.col[first]} (counting from 0).",
            "replace or drop such values",
            Remedy("fill missing ones with {}", **{"Features()": None}),
        )
    return X


def check_new_rows(estimator: Any, X: Any, fitted: str) -> Matrix:
    """X as `check_features` gives it, for an estimator that has the attribute named by `fitted`.

    Name one that only a finished fit sets: a failed one leaves `n_features_in_`.
    """
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(estimator, fitted)
    return check_features(estimator, X, reset=False)


def check_labels(Y: Any, n_rows: int | None = None) -> Array:
    """Y as a fresh dense matrix of 0 and 1, from 0/1, ±1 or booleans."""
    if Y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None. Pass the labels.")
    try:
        Y = dense(Y)
    except ValueError as error:
        raise InputError(
            "The labels have rows of different lengths. For lists of tags use MultiLabelBinarizer."
        ) from error
    if Y.ndim != 2 or Y.shape[1] == 0:
        raise InputError(
            f"The labels have shape {Y.shape}, but need one row per instance and one column per label. "
            "For a single label use Y.reshape(-1, 1); for lists of tags use MultiLabelBinarizer."
        )
    if n_rows is not None and len(Y) != n_rows:
        raise InputError(f"X has {n_rows} rows but the labels have {len(Y)}. Pass the same rows in both.")
    present, invalid = read_binary(Y)
    if invalid.any():
        row, column = np.argwhere(invalid)[0]
        raise InputError(
            f"The labels hold {Y.item(row, column)!r} in row {row}, column {column} (counting from 0). "
            "Use 0 and 1 throughout, or -1 and +1 throughout, with none missing."
        )
    return present.astype(np.int64)


def read_binary(values: Array) -> tuple[Array, Array]:
    """Where 0/1, ±1 or boolean values say yes, and where they say neither yes nor no."""
    if values.dtype == object:
        # Comparing with pandas' NA would raise.
        values = np.where(pd.isna(values), np.nan, values)
    yes = values == 1
    return yes, ~(yes | (values == (-1 if (values == -1).any() else 0)))


def check_number(
    name: str, value: Any, *, low: float, high: float = math.inf, above: bool = False, whole: bool = False
) -> None:
    """Refuses a value that is not a number with low ≤ value ≤ high, or low < value if `above`."""
    if (
        isinstance(value, Integral if whole else Real)
        and not isinstance(value, bool)
        and -1e300 < cast(float, value) < 1e300
        and (low < float(value) if above else low <= float(value))
        and float(value) <= high
    ):
        return
    bounds = f"above {low:g}" if above else f"of at least {low:g}"
    if high < math.inf:
        bounds += f" and at most {high:g}"
    raise InputError(f"{name} is {value!r}. Use a {'whole ' if whole else ''}number {bounds}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Use one of: {', '.join(choices)}.")
