"""Rows of a data set, in words."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, dense
from mlosr.data.dataset import Dataset


def label_names(row: Array, names: Iterable[str]) -> list[str]:
    return [name for name, present in zip(names, row, strict=True) if present]


def describe_row(data: Dataset, row: int, view: str, limit: int = 12) -> str:
    """Its text, its heaviest words, or its first values."""
    if isinstance(data.X, pd.DataFrame):
        cells = data.X.iloc[row]
        if len(cells) == 1:
            return str(cells.iloc[0])
        parts = [
            f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
            for name, value in cells.items()
        ]
    else:
        values = dense(data.X[[row]])[0]
        columns = np.flatnonzero(values)
        if view == "words":
            limit *= 3
            parts = [
                data.feature_names[column] for column in columns[np.argsort(-values[columns], kind="stable")]
            ]
        else:
            parts = [f"{data.feature_names[column]} = {values[column]:.3g}" for column in columns]
    more = f" and {len(parts) - limit:,} more" if len(parts) > limit else ""
    return ", ".join(parts[:limit]) + more if parts else "(all zero)"
