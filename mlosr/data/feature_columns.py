"""Encoders for a table's columns: mean imputation, one-hot categories, and TF-IDF or embeddings for text."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import LARGEST_VALUE, CellError, InputError
from mlosr._core.text import TEXT_COLUMNS
from mlosr.data.embeddings import check_one_length, embed
from mlosr.data.feature_text import reporting, terms
from mlosr.data.term_counts import number_terms
from mlosr.io.fields import is_free_text

_MAX_TERMS = 20_000
_NUMERIC_CONTENT = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


class NumberColumns:
    """The numeric columns of a table, or a whole matrix. Missing values take the training mean."""

    def __init__(self, X: Any) -> None:
        self.positions = np.arange(X.shape[1])
        if isinstance(X, pd.DataFrame):
            self.positions = np.flatnonzero([_is_numeric(column) for _, column in X.items()])
        values = self._read(X)
        if sparse.issparse(values):
            missing = np.isnan(values.data)
            n_missing = np.bincount(values.indices[missing], minlength=values.shape[1])
            totals = np.bincount(values.indices[~missing], values.data[~missing], minlength=values.shape[1])
        else:
            n_missing = np.isnan(values).sum(axis=0)
            totals = np.nansum(values, axis=0)
        self.means = totals / np.maximum(values.shape[0] - n_missing, 1)
        self.n_gaps = int(n_missing.sum())

    def encode(self, X: Any) -> Matrix:
        values = self._read(X)
        if sparse.issparse(values):
            missing = np.isnan(values.data)
            values.data[missing] = self.means[values.indices[missing]]
        else:
            np.copyto(values, self.means, where=np.isnan(values))
        return values

    def _read(self, X: Any) -> Matrix:
        """A float64 copy, with NaN for each missing value."""
        values: Matrix
        if isinstance(X, pd.DataFrame):
            values = np.empty((len(X), len(self.positions)))
            for at, (_, column) in enumerate(X.iloc[:, self.positions].items()):
                values[:, at] = _as_numbers(column)
        elif sparse.issparse(X):
            values = sparse.csr_array(X, dtype=np.float64, copy=True)
            values.sum_duplicates()
        else:
            values = np.array(X, dtype=np.float64, order="C")
        too_large = abs(values) >= LARGEST_VALUE
        if too_large.sum():
            row, at = (found[0] for found in too_large.nonzero())
            raise CellError(
                f"X holds {values[row, at]} in row {row} (counting from 0), "
                f"{name_column(X, self.positions[at])}, which is too large to compute with.",
                "replace it with an ordinary number",
                "leave it missing",
                column=self.positions[at],
                value=values[row, at],
            )
        return values


class CategoryColumn:
    """A column of categories, one-hot by the training values. A missing or new value is all zeros."""

    def __init__(self, position: int, column: pd.Series) -> None:
        self.position = position
        self.names = sorted(set(as_strings(column)) - {""})

    def encode(self, column: pd.Series) -> Matrix:
        codes = pd.Index(self.names, dtype=object).get_indexer(as_strings(column))
        rows = np.flatnonzero(codes >= 0)
        cells = rows.astype(np.int32), codes[rows].astype(np.int32)
        return sparse.csr_array((np.ones(len(rows)), cells), shape=(len(codes), len(self.names)))


class TextColumn:
    """A column of free text, as TF-IDF of the terms seen in training. A missing value is an empty text."""

    def __init__(self, position: int, column: pd.Series) -> None:
        self.position = position
        texts = number_terms(as_strings(column))
        totals = np.bincount(texts.numbers, minlength=len(texts.names))
        used = np.array(sorted(np.flatnonzero(totals).tolist(), key=texts.names.__getitem__), dtype=int)
        # The commonest terms, with ties falling as they do in scikit-learn's `max_features`.
        used = used[np.sort(np.argsort(-totals[used].astype(float))[:_MAX_TERMS])]
        self.names = [texts.names[number] for number in used]
        # Pickled models hold their weights in a vectorizer.
        self._vectorizer = TfidfVectorizer(analyzer=terms, sublinear_tf=True, vocabulary=self.names)
        if self.names:
            self._vectorizer.idf_ = TfidfTransformer().fit(texts.counts()[:, used]).idf_

    def encode(self, column: pd.Series) -> Matrix:
        if not self.names:
            return sparse.csr_array((len(column), 0))
        texts = number_terms(as_strings(column))
        # A term that none of the texts has gets the position -1, where an empty column is added.
        positions = pd.Index(texts.names, dtype=object).get_indexer(pd.Index(self.names, dtype=object))
        counts = replace(texts, names=[*texts.names, ""]).counts()
        weights = counts[:, positions].tocsr().astype(np.float64)
        weights.data = (np.log(weights.data) + 1) * self._vectorizer.idf_[weights.indices]
        return sparse.csr_array(normalize(weights, copy=False))


class MeaningColumn:
    """A column of free text, as embeddings centred on the training mean and scaled to length 1.

    An empty text is all zeros, and has no part in the mean.
    """

    def __init__(self, position: int, column: pd.Series, encoder: Any) -> None:
        self.position = position
        self._encoder = encoder
        texts = [text for text in as_strings(column) if text]
        self._mean = embed(encoder, texts).mean(axis=0) if texts else np.zeros(0)
        self.names = [f"meaning {at + 1}" for at in range(len(self._mean))]

    def encode(self, column: pd.Series) -> Matrix:
        texts = as_strings(column)
        rows = [row for row, text in enumerate(texts) if text]
        block = np.zeros((len(texts), len(self.names)))
        if rows and self.names:
            vectors = embed(self._encoder, [texts[row] for row in rows])
            check_one_length({vectors.shape[1], len(self.names)})
            vectors -= self._mean
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
            # A text that differs from the mean only by rounding has no direction.
            lengths[lengths <= 1e-6 * np.linalg.norm(self._mean)] = np.inf
            block[rows] = vectors / lengths
        return sparse.csr_array(block)


def fit_word_column(position: int, column: pd.Series) -> CategoryColumn | TextColumn:
    return TextColumn(position, column) if _is_text(column) else CategoryColumn(position, column)


def has_text(X: Any) -> bool:
    """Whether X is a table with a column of free text."""
    return isinstance(X, pd.DataFrame) and bool(text_columns(X))


def text_columns(X: pd.DataFrame) -> list[int]:
    """The positions of the columns of free text."""
    return [at for at, (_, column) in enumerate(X.items()) if not _is_numeric(column) and _is_text(column)]


def _is_text(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if column.name in column.attrs.get(TEXT_COLUMNS, ()):
        return True
    filled = [value for value in as_strings(column) if value]
    distinct = set(filled)
    return is_free_text(reporting(distinct), len(distinct), len(filled))


def name_column(X: Any, position: int) -> str:
    """How a message refers to a column: by its name in a table, or else by its position."""
    return f"column {str(X.columns[position])!r}" if isinstance(X, pd.DataFrame) else f"column {position}"


def _is_numeric(column: pd.Series) -> bool:
    if types.is_object_dtype(column.dtype):
        return types.infer_dtype(column.dropna()) in _NUMERIC_CONTENT
    return column.dtype.kind in "biufmM"


def _as_numbers(column: pd.Series) -> Array:
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column / pd.Timedelta(days=1)
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Column {str(column.name)!r} held only numbers in training, but now holds something "
            f"else ({error}). Replace that with a number or a blank, or leave the column out."
        ) from error


def as_strings(column: pd.Series) -> list[str]:
    """A column's values as text, with "" for a missing value."""
    return [
        "" if is_missing else _as_string(value)
        for value, is_missing in zip(column, column.isna(), strict=True)
    ]


def _as_string(value: object) -> str:
    # One NaN turns a column of whole-number codes into floats, and 3.0 must still be category 3.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
