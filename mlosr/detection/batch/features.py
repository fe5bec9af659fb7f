"""One set of features for the training rows and the batch, and the distinct rows that a scan works on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from mlosr._core.arrays import Array, Matrix, stack_rows
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_features
from mlosr._core.progress import report
from mlosr.data.feature_axes import PrincipalAxes, check_n_components, principal_axes
from mlosr.data.feature_columns import as_strings, text_columns
from mlosr.data.features import Features
from mlosr.data.splits import MIN_TRAINING_ROWS
from mlosr.detection.repeats import distinct_rows, merge_labels

_TASK = "Preparing features"
_FEWEST_SAMPLED = 4000
_SAMPLED_PER_BATCH_ROW = 20
_FEWEST_OF_A_LABEL = 20
_REPEATS_BY_CHANCE = 20


def pool(X: Any, X_new: Any) -> Any:
    """One table of the training rows, then the batch."""
    if X.shape[1:] != X_new.shape[1:]:
        raise InputError(
            f"The batch has shape {X_new.shape} and the training rows {X.shape}. Pass the same columns."
        )
    if isinstance(X, pd.DataFrame) and isinstance(X_new, pd.DataFrame):
        if missing := [name for name in X.columns if name not in X_new.columns]:
            raise InputError(f"The batch has no column {missing[0]!r}. Pass the training rows' columns.")
        same_order = X.columns.equals(X_new.columns)
        return pd.concat([X, X_new if same_order else X_new[X.columns]], ignore_index=True)
    if isinstance(X, pd.DataFrame):
        cells = X_new.toarray() if sparse.issparse(X_new) else X_new
        return pool(X, pd.DataFrame(cells, columns=X.columns).infer_objects())
    X_new = X_new.to_numpy() if isinstance(X_new, pd.DataFrame) else X_new
    return np.concatenate([X, X_new]) if X.ndim == 1 else stack_rows(X, X_new)


def texts_of(pooled: Any) -> list[str] | None:
    """Each row's free text, if the rows have any."""
    if pooled.ndim == 1:
        return as_strings(pd.Series(pooled, dtype=object))
    if not isinstance(pooled, pd.DataFrame) or not (positions := text_columns(pooled)):
        return None
    return list(map("\n".join, zip(*(as_strings(pooled.iloc[:, at]) for at in positions), strict=True)))


def as_numbers(X: Any, name: str) -> Matrix:
    """X as a float64 matrix, or an `InputError` that calls it `name`."""
    try:
        return check_features(BaseEstimator(), X, reset=True, name=name)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{name} is not a table of numbers. Pass features=Features() to read texts and categories."
        ) from error


class FeatureSteps:
    """A copy of the detector's `features`, split at the first step that mixes columns or needs labels.

    Before that step, a column is still a word, a channel or a pixel, and can name a candidate. That step and
    those after it are the projection.
    """

    def __init__(self, features: Any, input_names: tuple[str, ...] | None) -> None:
        self.projection = _steps(features)
        self.names: tuple[str, ...] = ()
        self._first_steps: list[Any] = []
        self._input_names, self._n_embedding_columns = input_names, 0

    @property
    def needs_labels(self) -> bool:
        return any(map(_needs_labels, self.projection))

    def fit_transform(self, pooled: Any) -> Matrix:
        """Fits the steps before the projection to the pooled rows, and sets the columns' `names`."""
        steps, names = self.projection, self._input_names
        while steps and not _projects(steps[0], pooled):
            report(_TASK)
            step = steps.pop(0)
            if isinstance(step, Features) and not steps:
                # A DataFrame with a column for each word is slow to build, and no later step needs one.
                step.set_output(transform="default")
            if isinstance(step, Features) and step.n_components is not None:
                check_n_components(step.n_components)
                steps.insert(0, _PrincipalComponents(step.n_components))
                step.set_params(n_components=None)
            pooled = step.fit_transform(pooled)
            self._first_steps.append(step)
            names = _names_out(step, names)
            self._n_embedding_columns = getattr(step, "n_embedding_columns_", self._n_embedding_columns)
        X = as_numbers(pooled, "The table of features")
        if names is None or len(names) != X.shape[1]:
            names = tuple(f"x{column}" for column in range(X.shape[1]))
        self.names = names
        return X

    def fit_projection(self, X: Matrix, labelled: Array, Y: Array) -> Matrix:
        """Fits the projection and applies it. A step that needs labels learns from X[labelled] and Y."""
        if self.projection:
            X = X.copy()  # A step may work in place.
        for step in self.projection:
            report(_TASK)
            X = step.fit(X[labelled], Y).transform(X) if _needs_labels(step) else step.fit_transform(X)
            X = as_numbers(X, "The table of features")
        return X

    def transform(self, X: Any) -> Matrix:
        """Further rows, after every step."""
        return _apply(self.projection, _apply(self._first_steps, X))

    def named_columns(self, X: Matrix) -> Matrix:
        """X without a sentence encoder's columns, which come last and whose names tell a reader nothing."""
        return X[:, : X.shape[1] - self._n_embedding_columns]


@dataclass(frozen=True, eq=False)
class Rows:
    """The distinct rows of a scan: the training rows, and then the rows that only the batch has.

    A row's number, anywhere in a scan, is its position here. `of_training` and `of_batch` translate from the
    rows as the user gave them.

    Attributes
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
        The features, before any projection.
    Y : ndarray of shape (n_training, n_labels)
        Each training row's labels, merged over its copies.
    of_training, of_batch : ndarray of int
        The number of each row that was given to `fit`, and to `scan`. -1 if a sample left it out.
    first_copy : ndarray of shape (n_rows,)
        Where each row first appears in what was given to `fit`, followed by what was given to `scan`.
    training_copies, batch_copies : ndarray of shape (n_rows,)
        How many times each row was given in each set.
    in_batch : ndarray of bool, of shape (n_rows,)
        Whether the test counts the row as a batch row. A row that both sets have is drawn into one of them.
    is_compared : ndarray of bool, of shape (n_rows,)
        False for the training rows that are set aside for a step that learns from labels.
    n_before_sampling : int
        The number of distinct training rows before any sample was taken.
    label_shares : ndarray of shape (n_labels,)
        Each label's share of those.
    """

    X: Matrix
    Y: Array
    of_training: Array
    of_batch: Array
    first_copy: Array
    training_copies: Array
    batch_copies: Array
    in_batch: Array
    is_compared: Array
    n_before_sampling: int
    label_shares: Array

    @property
    def n_training(self) -> int:
        return len(self.Y)

    @property
    def reference(self) -> Array:
        """The training rows that the batch is compared with."""
        return np.flatnonzero(self.is_compared[: self.n_training])

    def positions_in_batch(self, rows: Array) -> Array:
        """The positions in the user's batch of every copy of these rows, in the order of `rows`."""
        order = np.full(self.X.shape[0], -1)
        order[rows] = np.arange(len(rows))
        copies = np.flatnonzero(order[self.of_batch] >= 0)
        return copies[np.argsort(order[self.of_batch[copies]], kind="stable")]


def find_rows(
    pooled: Matrix, Y: Array, random: np.random.Generator, *, may_sample: bool, set_half_aside: bool
) -> Rows:
    """The distinct rows of `pooled`, which starts with the training rows whose labels are Y."""
    report("Looking for repeated rows")
    first, inverse = distinct_rows(pooled)
    training, batch = inverse[: len(Y)], inverse[len(Y) :]
    labels = merge_labels(Y, training)
    if len(labels) < MIN_TRAINING_ROWS:
        raise InputError(
            f"Without repeats, the {len(Y)} training rows come to {len(labels)}. "
            f"Use at least {MIN_TRAINING_ROWS} rows whose features differ."
        )
    is_kept = np.ones(len(first), bool)
    if may_sample:
        is_kept[: len(labels)] = _sample(labels, len(np.unique(batch)), random)
    is_kept[batch] = True
    numbers = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
    training_copies = np.bincount(training, minlength=len(first))[is_kept]
    batch_copies = np.bincount(batch, minlength=len(first))[is_kept]
    kept_labels = labels[is_kept[: len(labels)]]

    in_batch = _draw_sets(training_copies, batch_copies, random)
    is_compared = np.ones(len(in_batch), bool)
    if set_half_aside:
        # Rows whose labels a step has learnt from would differ from the batch for that reason alone.
        is_compared[random.permutation(len(kept_labels))[: len(kept_labels) // 2]] = False
    return Rows(
        X=pooled[first[is_kept]],
        Y=kept_labels,
        of_training=numbers[training],
        of_batch=numbers[batch],
        first_copy=first[is_kept],
        training_copies=training_copies,
        batch_copies=batch_copies,
        in_batch=in_batch,
        is_compared=is_compared,
        n_before_sampling=len(labels),
        label_shares=labels.mean(axis=0),
    )


def _sample(Y: Array, n_batch: int, random: np.random.Generator) -> Array:
    """Which training rows to keep. Beyond many times the batch, more of them cost time and add little."""
    size = max(_FEWEST_SAMPLED, _SAMPLED_PER_BATCH_ROW * n_batch)
    if len(Y) <= 1.5 * size:
        return np.ones(len(Y), bool)
    order = random.permutation(len(Y))
    is_kept = np.zeros(len(Y), bool)
    is_kept[order[:size]] = True
    # A rare label that the sample missed would be announced as new.
    for has_label in Y[order].T:
        is_kept[order[np.flatnonzero(has_label)[:_FEWEST_OF_A_LABEL]]] = True
    return is_kept


def _draw_sets(training_copies: Array, batch_copies: Array, random: np.random.Generator) -> Array:
    """Whether each row counts as a batch row, which is decided by picking one of its copies at random.

    If a row that both sets have always went to the same set, common rows would seem typical of that set.
    """
    # The Good-Turing estimate of how many rows with one training copy recur in the batch by chance.
    expected = 2 * np.sum(training_copies == 2) * batch_copies.sum() / training_copies.sum()
    recurring = np.sum((training_copies == 1) & (batch_copies > 0))
    if recurring > 2 * expected + _REPEATS_BY_CHANCE or training_copies.all():
        # The two exports overlap, so the batch's copies are the training rows themselves.
        batch_copies = np.maximum(batch_copies - training_copies, 0)
    return random.random(len(batch_copies)) < batch_copies / (training_copies + batch_copies)


def _apply(steps: list[Any], X: Any) -> Matrix:
    for step in steps:
        X = step.transform(X)
    return as_numbers(X, "The table of features")


class _PrincipalComponents(BaseEstimator):
    """The PCA of `Features(n_components=...)`, as a separate step."""

    def __init__(self, n_components: float) -> None:
        self.n_components = n_components

    def fit_transform(self, X: Matrix) -> Array:
        self._axes, projected = _principal_components(
            as_numbers(X, "The table of features"), self.n_components
        )
        return projected

    def transform(self, X: Matrix) -> Array:
        return self._axes.project(X)


@stage
def _principal_components(X: Matrix, n_components: float) -> tuple[PrincipalAxes, Array]:
    axes = principal_axes(X, n_components)
    return axes, axes.project(X)


def _steps(features: Any) -> list[Any]:
    if features is None or features == "passthrough":
        return []
    if isinstance(features, Pipeline):
        return [step for _, part in features.steps for step in _steps(part)]
    return [clone(features)]


def _needs_labels(step: Any) -> bool:
    return hasattr(step, "__sklearn_tags__") and get_tags(step).target_tags.required


def _projects(step: Any, X: Any) -> bool:
    """Whether a step mixes columns or learns from labels, after which a column has no meaning of its own."""
    if _needs_labels(step):
        return True
    mixes_columns = hasattr(step, "n_components") and not isinstance(step, Features)
    return mixes_columns and X.ndim == 2


def _names_out(step: Any, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
    if not hasattr(step, "get_feature_names_out"):
        return names
    given = None if names is None or hasattr(step, "feature_names_in_") else list(names)
    return tuple(map(str, step.get_feature_names_out(given)))
