"""A file's columns as read, before any of them is called a label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense


@dataclass(frozen=True)
class Words:
    """The values of a column that is not numeric. Its cells hold positions in `values`."""

    values: tuple[str, ...]
    is_free_text: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` is a float array or CSR array with NaN for gaps; `words` explains its non-numeric columns."""

    file_name: str
    names: tuple[str, ...]
    cells: Matrix
    words: Mapping[int, Words] = field(default_factory=dict)
    n_labels: int | None = None
    """How many columns the file itself calls labels: the first ones, or the last if negative."""
    lines: Sequence[int] | None = None
    """The line of each row, if the file is text."""

    def place(self, row: int) -> str:
        position = f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"
        return f"{self.file_name}, {position}"

    def take(self, columns: Sequence[int]) -> Any:
        """An array or CSR array if all these columns are numeric, else a DataFrame."""
        cells = self.cells[:, columns]
        if self.words.keys().isdisjoint(columns):
            return _compact(cells) if sparse.issparse(cells) else np.ascontiguousarray(cells)
        return pd.DataFrame(
            {
                self.names[column]: _decoded(values, self.words[column]) if column in self.words else values
                for column, values in zip(columns, dense(cells).T, strict=True)
            }
        )


def numbered(kind: str, count: int) -> tuple[str, ...]:
    return tuple(f"{kind} {number}" for number in range(1, count + 1))


def _compact(cells: Matrix) -> Matrix:
    cells.sum_duplicates()
    cells.eliminate_zeros()
    # Several of scikit-learn's estimators refuse 64-bit indices.
    indices, starts = sparse.safely_cast_index_arrays(cells, np.int32)
    return sparse.csr_array((cells.data, indices, starts), shape=cells.shape)


def _decoded(codes: Array, words: Words) -> pd.Series:
    column = pd.Series(pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(int), words.values))
    return column.astype(column.cat.categories.dtype) if words.is_free_text else column
