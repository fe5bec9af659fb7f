"""Short text descriptions of a data set's rows."""

from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, dense
from mlosr.data.dataset import Dataset

_IDF_OF: WeakKeyDictionary[Dataset, Array] = WeakKeyDictionary()


def label_names(row: Array, names: Iterable[str]) -> list[str]:
    return [name for name, present in zip(names, row, strict=True) if present]


def row_view_of(data: Dataset) -> str:
    """How to show the rows of a file, about which nothing else is known."""
    if data.pictures is not None:
        return "photo"
    if isinstance(data.X, pd.DataFrame):
        return "text" if data.X.shape[1] == 1 and data.X.dtypes.iloc[0] != "category" else "values"
    return "words" if sparse.issparse(data.X) and (data.X.data == 1).all() else "values"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def _cell(value: object, limit: int) -> str:
    shown = "(blank)" if pd.isna(value) else f"{value:.6g}" if isinstance(value, float) else str(value)
    return shortened(shown, limit)


def _inverse_document_frequency(data: Dataset) -> Array:
    """Each column's IDF. It is cached by data set, because a map describes thousands of rows."""
    if data not in _IDF_OF:
        _IDF_OF[data] = np.log((1 + len(data.Y)) / (1 + np.asarray((data.X != 0).sum(axis=0)).ravel()))
    return _IDF_OF[data]


def describe_row(data: Dataset, row: int, view: str, limit: int = 12, distinctive: Sequence[str] = ()) -> str:
    """A one-line summary of a row: its text, its top words, or its values, `distinctive` columns first."""

    def place(name: object) -> int:
        return distinctive.index(name) if name in distinctive else len(distinctive)

    if view == "photo":
        return "a picture"
    if isinstance(data.X, pd.DataFrame):
        cells = data.X.iloc[row]
        if len(cells) == 1:
            return _cell(cells.iloc[0], 40 * limit)
        longest_first = sorted(
            cells.items(), key=lambda cell: (-len(cell[1]) if isinstance(cell[1], str) else 0, place(cell[0]))
        )
        parts = [f"{name} = {_cell(value, 30 * limit)}" for name, value in longest_first]
    else:
        values = dense(data.X[[row]])[0]
        columns = np.flatnonzero(values)
        if view == "words":
            limit *= 3
            weights = values[columns] * _inverse_document_frequency(data)[columns]
            words = [data.feature_names[column] for column in columns[np.argsort(-weights, kind="stable")]]
            parts = sorted(words, key=lambda word: not word.isalpha())
        else:
            ordered = sorted(columns, key=lambda column: place(data.feature_names[column]))
            parts = [f"{data.feature_names[column]} = {values[column]:.3g}" for column in ordered]
    more = f" and {len(parts) - limit:,} more" if len(parts) > limit else ""
    return ", ".join(parts[:limit]) + more if parts else "(all zero)"
