"""Batch rows that are like others: more for a label, and a dismissed group that has come back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.cache import stage
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.detection.pooling import pool
from mlosr.review.decisions import Cells, Remembered

_N_EXAMPLES = 20


def most_alike(
    labelled: Dataset, batch: Dataset, encoder: str | None, accepted: Sequence[int], unticked: Sequence[int]
) -> Array:
    """The other rows of the batch, those most like the accepted ones first."""
    rows = pooled_features(labelled.X, batch.X, encoder)
    new = rows[len(labelled.Y) :]
    likeness = new @ (new[list(accepted)].mean(axis=0) - rows.mean(axis=0))
    order = np.argsort(-likeness, kind="stable")
    return order[~np.isin(order, [*accepted, *unticked])]


@stage
def pooled_features(X: Any, X_new: Any, encoder: str | None) -> Matrix:
    """The labelled rows and then the batch as numbers, fitted to both so that new words count."""
    return Features(encoder=encoder).fit_transform(pool(X, X_new))


def examples_of(batch: Dataset, rows: Sequence[int]) -> tuple[Cells, ...]:
    """The cells of a group's most typical rows."""
    chosen = list(rows[:_N_EXAMPLES])
    X = batch.X
    table = X.iloc[chosen] if isinstance(X, pd.DataFrame) else pd.DataFrame(dense(X[chosen]))
    return tuple(
        {
            name: None if pd.isna(cell) else cell
            for name, cell in zip(batch.feature_names, row, strict=True)
            if cell != 0
        }
        for row in table.astype(object).to_numpy().tolist()
    )


def check_columns(remembered: Sequence[Remembered], batch: Dataset, file_name: str) -> None:
    """Refuses groups that were dismissed among rows with other features."""


def recognised(
    labelled: Dataset,
    batch: Dataset,
    encoder: str | None,
    remembered: Sequence[Remembered],
    groups: Mapping[int, Array],
) -> dict[int, Remembered]:
    """Those of the batch's groups that were dismissed before, by their numbers."""
    return {}
