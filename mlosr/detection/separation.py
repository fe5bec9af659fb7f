"""Columns that tell two sets of rows apart on their own, such as a status or an assignee."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, dense

_LEAST_GAP = 0.5
_N_BINS = 10
_LEAST_REPEATS = 5


def separating_columns(X: Any, X_new: Any, names: Sequence[str]) -> list[str]:
    """The columns in which at least half of the rows would have to change for the two sets to look alike.

    A new label seldom does that to one column, and a lone column is all that there is to go on.
    """
    if len(names) < 2:
        return []
    m, n = X.shape[0], X_new.shape[0]
    if sparse.issparse(X):
        filled = [dense((rows != 0).sum(axis=0)).ravel() for rows in (X, X_new)]
        gaps = _gap(np.array([filled[0], m - filled[0]]), np.array([filled[1], n - filled[1]]))
    else:
        both = pd.concat(
            [pd.DataFrame(X), pd.DataFrame(X_new if isinstance(X_new, pd.DataFrame) else dense(X_new))]
        )
        codes = [_codes(column) for _, column in both.items()]
        gaps = np.array(
            [_gap(*(np.bincount(part, minlength=c.max() + 1) for part in (c[:m], c[m:]))) for c in codes]
        )
    return [names[column] for column in np.argsort(-gaps, kind="stable") if gaps[column] >= _LEAST_GAP]


def _codes(column: pd.Series) -> Array:
    """Each value's bin. Missing values are bin 0, and values that hardly repeat share bin 1."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > _N_BINS:
        edges = np.nanquantile(column.to_numpy(float), np.linspace(0, 1, _N_BINS + 1)[1:-1])
        codes = 2 + np.searchsorted(edges, column.to_numpy(float))
    else:
        codes = 2 + pd.factorize(column)[0]
        codes[np.bincount(codes)[codes] < _LEAST_REPEATS] = 1
    return np.where(column.isna(), 0, codes)


def _gap(counts: Array, new_counts: Array) -> Array:
    """The total variation distance between the bins' shares, less the most that chance is likely to give."""
    m, n = counts.sum(axis=0), new_counts.sum(axis=0)
    distance = np.abs(counts / m - new_counts / n).sum(axis=0) / 2
    share = (counts + new_counts) / (m + n)
    by_chance = (np.sqrt(share * (1 - share)).sum(axis=0) / 2 + 1) * np.sqrt(1 / m + 1 / n)
    return distance - by_chance
