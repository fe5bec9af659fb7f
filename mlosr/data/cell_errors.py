"""Names a refused value by its place in the user's file, and not in the matrix that was fitted."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import LARGEST_VALUE, CellError, InputError
from mlosr.data.dataset import Dataset


@contextmanager
def naming_cells(
    data: Dataset, row_numbers: Array | None, *, has_feature_menu: bool = True
) -> Iterator[None]:
    """Rewords a `CellError` with its value's column and any row number, if `data` holds that value."""
    try:
        yield
    except CellError as error:
        X, column = data.X, error.column
        values = X.iloc[:, column] if isinstance(X, pd.DataFrame) else dense(X[:, [column]]).ravel()
        rows = np.flatnonzero(values == error.value)
        if not len(rows):
            raise
        if abs(error.value) >= LARGEST_VALUE:
            fault = "which is too large to compute with. Correct that cell, or leave it blank."
        elif has_feature_menu:
            fault = "but TF-IDF is for counts. Under Features, choose Standardised or Unit length."
        else:
            fault = "but the column is taken as counts. Correct that cell, or leave the column out."
        place = data.name if row_numbers is None else f"Row {row_numbers[rows[0]]} of {data.name}"
        raise InputError(f"{place} has {error.value:g} in {data.feature_names[column]!r}, {fault}") from error
