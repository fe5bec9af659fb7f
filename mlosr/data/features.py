"""The one transformer from data as it was read to the numbers that models take."""

import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from mlosr._core.arrays import Array, Matrix, dense, with_narrow_indices
from mlosr._core.checks import CellError, InputError, check_choice
from mlosr._core.wording import counted
from mlosr.data.embeddings import check_encoder
from mlosr.data.feature_auto import choose_kind
from mlosr.data.feature_axes import check_n_components, principal_axes
from mlosr.data.feature_columns import (
    CategoryColumn,
    MeaningColumn,
    NumberColumns,
    TextColumn,
    fit_word_column,
    name_column,
)
from mlosr.data.term_counts import remembering_terms

KINDS = ("auto", "none", "standardise", "unit", "tfidf")

_MAX_DENSE_CATEGORIES = 200
# About one word's weight. At 1, a status column that says nothing would count as much as the whole text.
_WEIGHT_BESIDE_TEXT = 0.2
# Words and meaning share the weight that a text has without an encoder.
_WEIGHT_OF_HALF = np.sqrt(0.5)
_TREATMENTS = {
    "none": "left {} unscaled",
    "standardise": "standardised {}",
    "unit": "scaled each row of {} to unit length",
    "tfidf": "reweighted {} by TF-IDF",
}


class Features(TransformerMixin, BaseEstimator):
    """Turns numbers, categories and free text into finite float64 features.

    X is an array, a sparse matrix, a DataFrame or a sequence of texts. Missing numbers take the
    column's training mean, categories are one-hot encoded, and text becomes TF-IDF, whatever the `kind`.
    Without PCA, the result is a CSR array if X is sparse or has text or over 200 categories.

    Parameters
    ----------
    kind : {"auto", "none", "standardise", "unit", "tfidf"}, default="auto"
        What is done to the numeric columns.

        - "none": nothing.
        - "standardise": each column gets variance 1 and, unless X is sparse, mean 0.
        - "unit": each row gets length 1.
        - "tfidf": the values are taken as counts and weighted by inverse document frequency; then each
          row gets length 1.
        - "auto": "tfidf" for many columns that are mostly zero and never negative; "unit" for many
          columns on one scale, or "none" if the rows are near unit length already; else "standardise".
    n_components : int, float or None, default=None
        Ends with PCA: a count of components, clipped to what the training rows span, or the share of the
        variance to keep, such as 0.95. The int 1 is a count and the float 1.0 a share. None means no PCA.
    encoder : "minilm", object or None, default=None
        Adds each text's meaning to its words: its embedding, centred on the training mean and scaled to
        length 1. The dot product of two texts is then the mean of their cosines by words and by meaning.
        "minilm" is for English; it needs the extra `mlosr[encoder]`, and downloads 24 MB on first use.
        Any object will do whose `encode` takes a list of str and returns a vector for each. Clones share
        the object, and its vectors are cached by text.

    Attributes
    ----------
    kind_ : str
        The kind in use, never "auto".
    description_ : str
        One sentence on what was done and, for "auto", why.
    n_embedding_columns_ : int
        How many features, the last ones before any PCA, are embeddings. 0 without an encoder or text.
    n_features_in_ : int
        The number of columns seen in `fit`. A sequence of texts is one column.
    feature_names_in_ : ndarray of str, of shape (n_features_in_,)
        Their names. Only if X was a DataFrame with named columns.

    Notes
    -----
    A column of strings is free text if its values read like sentences, or like phrases that seldom repeat,
    or if `X.attrs["text_columns"]` lists it. Otherwise, or if its dtype is "category", it holds categories.
    Dates and durations count as numbers of days.

    In a mixed table, "unit" and "tfidf" scale the joined row to length 1 again. Beside free text, categories
    and standardised numbers are multiplied by 0.2, to weigh about as much as one word each.

    Examples
    --------
    >>> features = Features().fit(["My card was lost", "Where is my card?"])
    >>> features.get_feature_names_out().tolist()
    ['card', 'is', 'lost', 'my', 'was', 'where']
    """

    # Defaults for pickles that lack these attributes.
    encoder: Any = None
    _meanings: tuple[MeaningColumn, ...] = ()

    def __init__(self, *, kind: str = "auto", n_components: float | None = None, encoder: Any = None) -> None:
        self.kind = kind
        self.n_components = n_components
        self.encoder = encoder

    @property
    def n_embedding_columns_(self) -> int:
        check_is_fitted(self, "description_")
        return sum(len(column.names) for column in self._meanings)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns means, scales, categories, vocabulary and axes from these rows alone.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_rows, n_columns), or sequence of str
            The training rows, with NaN or None for a missing value.
        y : any, default=None
            Ignored.

        Returns
        -------
        self : Features

        Raises
        ------
        InputError
            If X is empty or holds an infinity, or holds a negative number and `kind` is "tfidf"; or if
            the encoder cannot be had, or returns anything but a vector for each text.
        """
        check_choice("kind", self.kind, KINDS)
        check_n_components(self.n_components)
        check_encoder(self.encoder)
        only_texts = _is_sequence(X)
        X = self._check_input(X, reset=True)
        if only_texts:
            self._numbers = NumberColumns(X.iloc[:, :0])
            self._words: list[CategoryColumn | TextColumn] = [TextColumn(0, X.iloc[:, 0])]
        else:
            self._numbers = NumberColumns(X)
            others = np.setdiff1d(np.arange(X.shape[1]), self._numbers.positions).tolist()
            self._words = [fit_word_column(position, X.iloc[:, position]) for position in others]
        if not (self._numbers.positions.size or any(column.names for column in self._words)):
            raise InputError("The training rows hold no number, category or word. Use columns with values.")

        numbers = self._numbers.encode(X)
        self.kind_, reason = self._choose_kind(numbers)
        self._scaler = self._fit_scaler(numbers, X)
        self._meanings = tuple(
            MeaningColumn(column.position, X.iloc[:, column.position], self.encoder)
            for column in self._words
            if self.encoder is not None and isinstance(column, TextColumn)
        )
        self._axes = None if self.n_components is None else principal_axes(self._encode(X), self.n_components)
        self.description_ = self._describe(reason)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Matrix:
        """`fit` and then `transform`, on the same rows."""
        with remembering_terms():
            return self.fit(X).transform(X)

    def transform(self, X: Any) -> Matrix:
        """Turns rows into features with what `fit` learned.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_rows, n_features_in_), or sequence of str
            Rows with the columns of the training rows. A new category or word is passed over.

        Returns
        -------
        ndarray or CSR array of shape (n_rows, n_features_out)
            Finite float64 values that share no memory with X. Where pandas output is asked for, a
            DataFrame, whose columns are sparse in place of a CSR array.
        """
        check_is_fitted(self, "description_")
        features = self._encode(self._check_input(X, reset=False))
        if self._axes is not None:
            return self._axes.project(features)
        if sparse.issparse(features) and self._output_format() == "pandas":
            # scikit-learn refuses to wrap a sparse matrix, and a dense copy might not fit in memory.
            index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
            return pd.DataFrame.sparse.from_spmatrix(features, index=index).fillna(0)
        return with_narrow_indices(features)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Names the columns that `transform` returns.

        Parameters
        ----------
        input_features : sequence of str, optional
            The names of the columns of X. By default `feature_names_in_`, or else "x0" onwards.

        Returns
        -------
        ndarray of str, of shape (n_features_out,)
            Numeric columns come first under their own names, then "column=value" and "column: word", and
            last "column: meaning 1" onwards. A text that is the only column gives these without "column: ",
            and PCA gives "component 1" onwards.
        """
        check_is_fitted(self, "description_")
        columns = self._column_names(input_features)
        if self._axes is not None:
            return np.array([f"component {at + 1}" for at in range(self._axes.axes.shape[1])], dtype=object)
        names = [columns[position] for position in self._numbers.positions]
        encoded: list[CategoryColumn | TextColumn | MeaningColumn] = [*self._words, *self._meanings]
        for column in encoded:
            if isinstance(column, CategoryColumn):
                prefix = f"{columns[column.position]}="
            else:
                prefix = f"{columns[column.position]}: " if len(columns) > 1 else ""
            names.extend(prefix + name for name in column.names)
        return np.array(names, dtype=object)

    def __sklearn_clone__(self) -> Self:
        # scikit-learn would copy the encoder, which may be a model of gigabytes.
        without_encoder = copy.copy(self)
        without_encoder.encoder = None
        clone = BaseEstimator.__sklearn_clone__(without_encoder)
        clone.encoder = self.encoder
        return clone

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.positive_only = self.kind == "tfidf"
        return tags

    def _output_format(self) -> str:
        """What `set_output`, or else scikit-learn's global setting, asks `transform` for."""
        return getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])

    def _check_input(self, X: Any, *, reset: bool) -> Any:
        """X as a DataFrame, or as a dense or CSR matrix of numbers."""
        if _is_sequence(X):
            X = _texts_as_table(X, None if reset else getattr(self, "feature_names_in_", [None])[0])
        try:
            X = _as_table_or_matrix(X)
            validate_data(self, X, reset=reset, skip_check_array=True)
        except ValueError as error:
            remedy = "a table with a row for each instance" if reset else "the columns of the training rows"
            raise InputError(f"{str(error).strip()}\nPass {remedy}.") from error
        if reset or not self._words or isinstance(X, pd.DataFrame):
            return X
        return pd.DataFrame(dense(X))

    def _choose_kind(self, numbers: Matrix) -> tuple[str, str]:
        if self.kind != "auto":
            return self.kind, ""
        if numbers.shape[1]:
            return choose_kind(numbers)
        return "tfidf" if self._count(TextColumn)[0] else "none", ""

    def _fit_scaler(self, numbers: Matrix, X: Any) -> Any:
        if numbers.shape[1] and self.kind_ == "standardise":
            # Whatever pandas output is set globally, these inner steps must return matrices.
            scaler = StandardScaler(with_mean=not sparse.issparse(numbers)).set_output(transform="default")
            return scaler.fit(numbers)
        if numbers.shape[1] and self.kind_ == "tfidf":
            self._check_counts(numbers, X)
            return TfidfTransformer().fit(numbers)
        return None

    def _check_counts(self, numbers: Matrix, X: Any) -> None:
        if numbers.min() < 0:
            row, at = (found[0] for found in (numbers < 0).nonzero())
            raise CellError(
                f"Negative values in data cannot be counts for TF-IDF: row {row} (counting from 0), "
                f"{name_column(X, self._numbers.positions[at])} holds {numbers[row, at]:g}. "
                'Choose the features "unit" or "standardise" instead.',
                column=self._numbers.positions[at],
                value=numbers[row, at],
            )

    def _scale(self, numbers: Matrix, X: Any) -> Matrix:
        if self.kind_ == "tfidf":
            self._check_counts(numbers, X)
            weighted = self._scaler.transform(numbers)
            return sparse.csr_array(weighted) if sparse.issparse(numbers) else dense(weighted)
        if self.kind_ == "standardise":
            return self._scaler.transform(dense(numbers) if self._scaler.with_mean else numbers)
        return normalize(numbers, copy=False) if self.kind_ == "unit" else numbers

    def _encode(self, X: Any) -> Matrix:
        blocks = [self._scale(self._numbers.encode(X), X)] if self._numbers.positions.size else []
        if not self._words:
            return blocks[0]
        weight = _WEIGHT_BESIDE_TEXT if self._count(TextColumn)[0] else 1
        if self.kind_ == "standardise":
            blocks = [weight * block for block in blocks]
        text_weight = _WEIGHT_OF_HALF if self._meanings else 1
        for column in self._words:
            block = column.encode(X.iloc[:, column.position])
            blocks.append((weight if isinstance(column, CategoryColumn) else text_weight) * block)
        blocks += [text_weight * column.encode(X.iloc[:, column.position]) for column in self._meanings]
        features = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
        # Scaled again, a text with no known word would count its meaning twice.
        is_one_encoded_text = self._meanings and self.n_features_in_ == 1
        if self.kind_ in ("unit", "tfidf") and not is_one_encoded_text:
            features = normalize(features, copy=False)
        is_wide = self._count(TextColumn)[0] or self._count(CategoryColumn)[1] > _MAX_DENSE_CATEGORIES
        return features if is_wide else dense(features)

    def _count(self, role: type) -> tuple[int, int]:
        """The number of columns with that role, and of the features that they give."""
        widths = [len(column.names) for column in self._words if isinstance(column, role)]
        return len(widths), sum(widths)

    def _column_names(self, input_features: Any) -> list[str]:
        if input_features is None:
            numbered = (f"x{position}" for position in range(self.n_features_in_))
            return list(getattr(self, "feature_names_in_", numbered))
        names = [str(name) for name in input_features]
        if names != list(getattr(self, "feature_names_in_", names)):
            raise InputError("input_features is not equal to feature_names_in_. Pass those names, or None.")
        if len(names) != self.n_features_in_:
            raise InputError(
                f"input_features should have length equal to the number of columns, {self.n_features_in_}, "
                f"but has {len(names)}. Pass one name a column, or None."
            )
        return names

    def _describe(self, reason: str) -> str:
        steps = []
        if self._numbers.n_gaps:
            steps.append(f"filled {counted(self._numbers.n_gaps, 'missing value')} with the column's mean")
        if n_numeric := self._numbers.positions.size:
            step = _TREATMENTS[self.kind_].format(counted(n_numeric, "numeric column"))
            if self.kind_ == "standardise" and not self._scaler.with_mean:
                step += " without centring"
            steps.append(f"{step}, because {reason}" if reason else step)
        if n_categorical := self._count(CategoryColumn)[0]:
            steps.append(f"one-hot encoded {counted(n_categorical, 'column')} of categories")
        n_texts, n_terms = self._count(TextColumn)
        if n_texts:
            steps.append(
                f"turned {counted(n_texts, 'column')} of free text into TF-IDF weights of "
                f"{counted(n_terms, 'word')}"
            )
        if n_dimensions := sum(len(column.names) for column in self._meanings):
            steps.append(f"added {counted(n_dimensions, 'dimension')} of meaning from the sentence encoder")
        if self._axes is not None:
            steps.append(
                f"kept {counted(self._axes.axes.shape[1], 'principal component')}, with "
                f"{self._axes.variance_share:.0%} of the variance"
            )
        sentence = "; ".join(steps)
        return f"{sentence[0].upper()}{sentence[1:]}."


def _is_sequence(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return all(map(pd.api.types.is_scalar, X))
    return getattr(X, "ndim", None) == 1


def _texts_as_table(texts: Any, name: str | None) -> pd.DataFrame:
    if sparse.issparse(texts) or not all(isinstance(text, str) or pd.isna(text) is True for text in texts):
        raise InputError(
            "X is one-dimensional but not a sequence of texts. Reshape your data with X.reshape(-1, 1) if it "
            "is one column, or X.reshape(1, -1) if it is one row."
        )
    return pd.DataFrame({0 if name is None else name: pd.Series(list(texts), dtype=object)})


def _as_table_or_matrix(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise InputError(f"X is empty: it has {X.shape[0]} rows and {X.shape[1]} columns.")
        # scikit-learn refuses column names that are only partly strings.
        return X.rename(columns=str) if any(isinstance(name, str) for name in X.columns) else X
    if not sparse.issparse(X):
        cells = np.asarray(X)
        if cells.ndim == 2 and cells.dtype.kind in "OU":
            # Read again, as NumPy turns every number in a list into a string once it meets one.
            return _as_table_or_matrix(pd.DataFrame(np.asarray(X, dtype=object)))
    return check_array(X, accept_sparse="csr", ensure_all_finite=False)
