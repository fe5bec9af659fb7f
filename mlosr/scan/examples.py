"""Conversion of example rows to JSON values, and back to rows with a later batch's columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import dense
from mlosr._core.checks import LARGEST_VALUE, InputError
from mlosr._core.wording import excerpt, listed
from mlosr.data.dataset import Dataset
from mlosr.data.feature_columns import as_strings
from mlosr.scan.decisions import Cells

_NUMBERS, _TIMES = "biuf", "mM"


def to_cells(batch: Dataset, rows: Sequence[int]) -> tuple[Cells, ...]:
    """The rows' features by name, with None for a missing value. Only a sparse batch's zeros are left out."""
    X, chosen = batch.X, list(rows)
    table = X.iloc[chosen] if isinstance(X, pd.DataFrame) else pd.DataFrame(dense(X[chosen]))
    names = np.array(batch.feature_names, dtype=object)
    if sparse.issparse(X):
        is_used = (table != 0).any().to_numpy()
        table, names = table.loc[:, is_used], names[is_used]
    columns = {name: _cells(column) for name, (_, column) in zip(names, table.items(), strict=True)}
    return tuple(
        {name: cells[at] for name, cells in columns.items() if cells[at] != 0 or not sparse.issparse(X)}
        for at in range(len(chosen))
    )


def to_rows(examples: Sequence[Cells], batch: Dataset) -> Any:
    """The examples in the form of the batch's X, or an `InputError` whose message is a clause on why not."""
    table, names = pd.DataFrame(list(examples), dtype=object), list(batch.feature_names)
    lacking = [name for name in names if name not in table.columns]
    if len(lacking) == len(names) and len(table.columns):
        raise InputError(f"they have {listed(list(table.columns))}, but this batch has {listed(names)}")
    if sparse.issparse(batch.X):
        is_used = pd.Index(names).isin(table.columns)
        used = [names[at] for at in np.flatnonzero(is_used)]
        cells = [[example.get(name, 0) for name in used] for example in examples]
        values = np.zeros((len(examples), len(names)))
        values[:, is_used] = _numbers(np.array(cells, dtype=object), used)
        return sparse.csr_array(values)
    if lacking:
        raise InputError(f"they lack {listed(lacking)}")
    if not isinstance(batch.X, pd.DataFrame):
        return _numbers(table[names].to_numpy(), names)
    columns = [_column(table[name], dtype) for name, dtype in zip(names, batch.X.dtypes, strict=True)]
    rows = pd.concat(columns, axis=1).set_axis(batch.X.columns, axis=1)
    rows.attrs = batch.X.attrs
    return rows


def _cells(column: pd.Series) -> list[str | float | None]:
    if column.dtype.kind in _NUMBERS:
        numbers = column.to_numpy(dtype=np.float64, na_value=np.nan).tolist()
        return [number if np.isfinite(number) else None for number in numbers]
    return [text or None for text in as_strings(column)]


def _column(cells: pd.Series, dtype: Any) -> pd.Series:
    if dtype.kind in _NUMBERS:
        return pd.Series(_numbers(cells.to_numpy()[:, None], [cells.name])[:, 0])
    if dtype.kind not in _TIMES:
        return cells
    try:
        return cells.astype(dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"their {excerpt(cells.name)} holds no times, as this batch's does") from error


def _numbers(cells: Any, names: Sequence[str]) -> Any:
    for row, at in zip(*np.nonzero(cells != 0), strict=True):
        cell = cells[row, at]
        if isinstance(cell, str) or abs(cell or 0) >= LARGEST_VALUE:
            raise InputError(f"their {excerpt(names[at])} holds {excerpt(str(cell))}, not an ordinary number")
    return cells.astype(np.float64)
