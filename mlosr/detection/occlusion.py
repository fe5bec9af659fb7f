"""Explains any detector's score by occlusion: how far it falls when one part of the row is replaced.

A word is taken out. A number becomes the training rows' median, and a category their commonest.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.text import token_pattern
from mlosr.data.embeddings import is_dimension
from mlosr.data.feature_columns import as_strings, text_columns
from mlosr.data.feature_text import terms

MOST_PARTS = 300
"""Each part costs the scoring of one row."""

_ROUNDING = 1e-5


@dataclass(frozen=True)
class Part:
    """Some columns of a row, or one word in a column of text."""

    name: str
    columns: tuple[int, ...]
    word: str | None = None
    values: tuple[Any, Any] | None = None
    """The row's value and the usual one, if the part is one cell."""


@dataclass(frozen=True, eq=False)
class Reasons:
    """The parts that raise a row's score, the strongest first, and how far it falls without each."""

    parts: tuple[Part, ...] = ()
    falls: tuple[float, ...] = ()
    n_untried: int = 0


class MatrixRow:
    """A row of numbers. Its `parts` are the columns that are not as usual, the farthest first.

    With `groups`, which names sets of columns, the parts are those.
    """

    def __init__(
        self,
        row: Matrix,
        X_train: Matrix,
        names: Sequence[str],
        groups: Mapping[str, tuple[int, ...]] | None = None,
    ) -> None:
        self._is_sparse, self._values, self._usual = sparse.issparse(row), dense(row)[0], _medians(X_train)
        if groups:
            self.parts = [Part(name, columns) for name, columns in groups.items()]
            return
        differences = np.nan_to_num(np.abs(self._values - self._usual))
        unusual = np.flatnonzero(differences)
        if self._is_sparse:
            spreads = abs(X_train[:, unusual]).mean(axis=0)
        else:
            spreads = np.nanmean(np.abs(X_train[:, unusual] - self._usual[unusual]), axis=0)
        order = np.argsort(spreads / differences[unusual], kind="stable")
        self.parts = [
            Part(names[column], (column,), values=(self._values[column], self._usual[column]))
            for column in unusual[order].tolist()
        ]

    def without(self, choices: Sequence[Sequence[Part]]) -> Matrix:
        """A version of the row for each choice of parts."""
        versions = np.tile(self._values.astype(float), (len(choices), 1))
        for version, parts in zip(versions, choices, strict=True):
            columns = [column for part in parts for column in part.columns]
            version[columns] = self._usual[columns]
        return sparse.csr_array(versions) if self._is_sparse else versions


class TableRow:
    """A row of a table. Its `parts` are its cells that are not as usual, and then the words of its texts."""

    def __init__(self, row: pd.DataFrame, X_train: pd.DataFrame) -> None:
        self._row, texts = row, text_columns(X_train)
        self._usual = {
            column: _usual_cell(cells.dropna())
            for column, (_, cells) in enumerate(X_train.items())
            if column not in texts and cells.notna().any()
        }
        self.parts = [
            Part(str(row.columns[column]), (column,), values=(row.iloc[0, column], usual))
            for column, usual in self._usual.items()
            if pd.isna(row.iloc[0, column]) or row.iloc[0, column] != usual
        ]
        for column in texts:
            prefix = f"{row.columns[column]}: " if row.shape[1] > 1 else ""
            words = dict.fromkeys(terms(as_strings(row.iloc[:, column])[0]))
            self.parts += [Part(prefix + word, (column,), word) for word in words]

    def without(self, choices: Sequence[Sequence[Part]]) -> pd.DataFrame:
        """A version of the row for each choice of parts."""
        versions = self._row.iloc[[0] * len(choices)].reset_index(drop=True)
        for version, parts in enumerate(choices):
            for part in parts:
                cell = version, part.columns[0]
                if part.word:
                    versions.iloc[cell] = _without_word(str(versions.iloc[cell]), part.word)
                else:
                    versions.iloc[cell] = self._usual[part.columns[0]]
        return versions


def find_reasons(row: MatrixRow | TableRow, score: Callable[[Any], Array]) -> Reasons:
    """Tries each part alone. `score` gives a number for each of some rows, higher if more unknown."""
    named = [part for part in row.parts if not is_dimension(part.name)]
    parts = named[:MOST_PARTS]
    scores = score(row.without([[], *([part] for part in parts)]))
    falls = scores[0] - scores[1:]
    order = np.argsort(-falls, kind="stable")
    raising = order[falls[order] > _ROUNDING * np.abs(scores).max()]
    return Reasons(
        tuple(parts[at] for at in raising), tuple(falls[raising].tolist()), len(named) - len(parts)
    )


def _medians(X: Matrix) -> Array:
    """Each column's median, or NaN if it has only missing values."""
    medians = np.zeros(X.shape[1])
    # A column that is mostly zeros has a median of 0, so only the others are made dense.
    filled = np.flatnonzero(2 * (X != 0).sum(axis=0) >= X.shape[0])
    medians[filled] = pd.DataFrame(dense(X[:, filled])).median()
    return medians


def _usual_cell(cells: pd.Series) -> Any:
    """The median or the commonest value. It is one of the cells, and so has the column's type."""
    if cells.dtype.kind in "iufmM":
        return cells.sort_values().iloc[len(cells) // 2]
    return cells.value_counts().idxmax()


def _without_word(text: str, word: str) -> str:
    def rest_of(token: re.Match[str]) -> str:
        is_unspaced = bool(token[1])
        if is_unspaced:
            return token[0].replace(word, " ")
        return "" if token[0].lower() == word else token[0]

    return token_pattern().sub(rest_of, unicodedata.normalize("NFKC", text))
