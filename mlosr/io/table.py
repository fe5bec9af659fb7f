"""A file's columns as parsed, before any of them has a role."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense
from mlosr.io.fields import Field, make_field
from mlosr.io.limits import check_limit
from mlosr.io.notes import Note
from mlosr.io.options import ReadOptions


@dataclass(frozen=True)
class Words:
    """The values of a column that is not numeric. Its cells hold positions in `values`."""

    values: tuple[str, ...]
    kind: str = "nominal"
    """Or "string", or "date"."""


@dataclass(frozen=True, eq=False)
class Table:
    """A format that declares its types fills `cells` and `words`; any other has `fields`, one a column."""

    file_name: str
    names: tuple[str, ...]
    cells: Matrix = None
    """A float array or CSR array with NaN for gaps."""
    words: Mapping[int, Words] = field(default_factory=dict)
    fields: tuple[Field, ...] = ()
    n_labels: int | None = None
    """How many columns the file itself calls labels: the first ones, or the last if negative."""
    naming: Literal["name", "position", "index"] = "name"
    """What identifies a column. By "index", a column that the file never mentions is all zeros."""
    lines: Array | None = None
    """Where each row is in the file, counted in `unit`s."""
    unit: str = "line"
    options: ReadOptions = field(default_factory=ReadOptions)
    """Those that took effect in parsing."""
    sheets: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def n_rows(self) -> int:
        return len(self.fields[0].texts) if self.fields else self.cells.shape[0]

    def place(self, row: int) -> str:
        position = f"row {row + 1}" if self.lines is None else f"{self.unit} {self.lines[row]}"
        return f"{self.file_name}, {position}"

    def matrix(self, columns: Sequence[int]) -> Matrix:
        cells = self.cells[:, columns]
        return compact(cells) if sparse.issparse(cells) else np.ascontiguousarray(cells)

    def series(self, columns: Sequence[int]) -> list[pd.Series]:
        """The columns as the file has them."""
        if self.fields:
            return [self.fields[column].written for column in columns]
        check_limit(self.file_name, self.n_rows * len(columns), "cells")
        return [
            _decoded(values, self.words[column]) if column in self.words else pd.Series(values)
            for column, values in zip(columns, dense(self.cells[:, columns]).T, strict=True)
        ]

    def as_field(self, column: int) -> Field:
        if self.fields:
            return self.fields[column]
        return make_field(self.names[column], self.series([column])[0].tolist())


def numbered(kind: str, count: int, first: int = 1) -> tuple[str, ...]:
    return tuple(f"{kind} {number}" for number in range(first, first + count))


def compact(cells: Matrix) -> Matrix:
    cells.sum_duplicates()
    cells.eliminate_zeros()
    # Several of scikit-learn's estimators refuse 64-bit indices.
    indices, starts = sparse.safely_cast_index_arrays(cells, np.int32)
    return sparse.csr_array((cells.data, indices, starts), shape=cells.shape)


def _decoded(codes: Array, words: Words) -> pd.Series:
    column = pd.Series(pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(int), words.values))
    return column if words.kind == "nominal" else column.astype(column.cat.categories.dtype)
