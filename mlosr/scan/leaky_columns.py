"""Columns that tell a batch from the labelled rows on their own, such as a status or an assignee."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats

from mlosr._core.arrays import Array, dense
from mlosr.detection.batch.features import pool
from mlosr.detection.repeats import distinct_rows

_LEAST_DISTANCE = 0.5
_LEAST_DISTANCE_BESIDE_TEXT = 0.1
_N_BINS = 10
_LEAST_REPEATS = 5
_LEAST_RATIO_OF_A_NEW_VALUE = 4
_LEVEL_OF_A_NEW_VALUE = 0.001
FEWEST_COLUMNS_OF_AN_EMBEDDING = 8


def separating_columns(X: Any, X_new: Any, names: Sequence[str]) -> list[str]:
    """The columns in which at least half of the rows would have to change for the two sets to look alike.

    A new label seldom does that to one column, and a lone column is all that there is to go on.
    """
    if len(names) < 2:
        return []
    m, n = X.shape[0], X_new.shape[0]
    if sparse.issparse(X):
        filled = [dense((rows != 0).sum(axis=0)).ravel() for rows in (X, X_new)]
        distances = _distance(np.array([filled[0], m - filled[0]]), np.array([filled[1], n - filled[1]]))
    else:
        distances = np.array([_distance(*_counts(column, m)) for _, column in _pooled(X, X_new).items()])
    return [names[at] for at in np.argsort(-distances, kind="stable") if distances[at] >= _LEAST_DISTANCE]


def columns_beside_text(X: Any, X_new: Any, names: Sequence[str], texts: Collection[str]) -> list[str]:
    """The columns to leave out where the rows have text, or an embedding of it, to show a new label by.

    Little is lost with such a column, so a small difference is enough: one new assignee on twenty rows
    would come out as a candidate. The fullest text always stays, and so does an embedding.
    """
    columns = dict(zip(names, (column for _, column in _pooled(X, X_new).items()), strict=True))
    fractions = [name for name, column in columns.items() if column.dtype.kind == "f" and (column % 1).any()]
    embedding = set(fractions if len(fractions) >= FEWEST_COLUMNS_OF_AN_EMBEDDING else ())
    m, found = X.shape[0], []
    fullest = max(texts, key=lambda name: _mean_text_length(columns[name], m), default=None)
    for name, column in columns.items():
        # Texts that recur are a topic, so a text separates the sets only by being present or absent.
        counts = _counts(column.fillna("").eq("") if name in texts else column, m)
        if name in embedding:
            differs = bool(texts and _distance(*counts) >= _LEAST_DISTANCE)
        else:
            differs = bool(_distance(*counts) >= _LEAST_DISTANCE_BESIDE_TEXT) or _has_new_value(*counts)
        if differs and name != fullest:
            found.append(name)
    return found


def are_the_same_rows(X: Any, X_new: Any) -> bool:
    """Whether the two sets hold the same rows, each as often, in any order."""
    if X.shape != X_new.shape:
        return False
    old, new = np.split(distinct_rows(pool(X, X_new))[1], 2)
    return bool((np.sort(old) == np.sort(new)).all())


def _pooled(X: Any, X_new: Any) -> pd.DataFrame:
    return pd.concat(
        [pd.DataFrame(rows if isinstance(rows, pd.DataFrame) else dense(rows)) for rows in (X, X_new)]
    )


def _mean_text_length(texts: pd.Series, m: int) -> float:
    """The mean length of a column's texts, in the set where they are shorter."""
    lengths = texts.fillna("").str.len().to_numpy(float)
    return min(lengths[:m].mean(), lengths[m:].mean())


def _counts(column: pd.Series, m: int) -> tuple[Array, Array]:
    """The number of values in each bin, among the first `m` and among the rest."""
    codes = _codes(column)
    n_bins = codes.max() + 1
    return np.bincount(codes[:m], minlength=n_bins), np.bincount(codes[m:], minlength=n_bins)


def _has_new_value(counts: Array, new_counts: Array) -> bool:
    """Whether some bin is several times as common in the batch, and significantly so by Fisher's test."""
    m, n = counts.sum(), new_counts.sum()
    p_values = stats.hypergeom.sf(new_counts - 1, m + n, counts + new_counts, n)
    is_commoner = new_counts / n >= _LEAST_RATIO_OF_A_NEW_VALUE * counts / m
    return bool((is_commoner & (p_values <= _LEVEL_OF_A_NEW_VALUE)).any())


def _codes(column: pd.Series) -> Array:
    """Each value's bin. Missing values are bin 0, and values that hardly repeat share bin 1."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > _N_BINS:
        edges = np.nanquantile(column.to_numpy(float), np.linspace(0, 1, _N_BINS + 1)[1:-1])
        codes = 2 + np.searchsorted(edges, column.to_numpy(float))
    else:
        codes = 2 + pd.factorize(column)[0]
        codes[np.bincount(codes)[codes] < _LEAST_REPEATS] = 1
    return np.where(column.isna(), 0, codes)


def _distance(counts: Array, new_counts: Array) -> Array:
    """The total variation distance between the bins' shares, less a bound on its sampling noise."""
    m, n = counts.sum(axis=0), new_counts.sum(axis=0)
    distance = np.abs(counts / m - new_counts / n).sum(axis=0) / 2
    share = (counts + new_counts) / (m + n)
    by_chance = (np.sqrt(share * (1 - share)).sum(axis=0) / 2 + 1) * np.sqrt(1 / m + 1 / n)
    return distance - by_chance
