"""One set of features for the training rows and the batch."""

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

_TASK = "Preparing features"


@dataclass(frozen=True, eq=False)
class Readable:
    """The pooled rows before any projection, where a column is still a word, a channel or a pixel."""

    X: Matrix
    names: tuple[str, ...]
    fitted_steps: tuple[Any, ...]
    remaining_steps: tuple[Any, ...]
    n_embedding_columns: int
    """How many columns, the last ones, come from a sentence encoder."""

    def nameable(self, rows: Array) -> Matrix:
        """Those rows, without the embedding's columns, whose names tell a reader nothing."""
        return self.X[rows][:, : self.X.shape[1] - self.n_embedding_columns]

    @property
    def needs_labels(self) -> bool:
        return any(map(_needs_labels, self.remaining_steps))


def as_numbers(X: Any, name: str) -> Matrix:
    """X as a float64 matrix, or an `InputError` that calls it `name`."""
    try:
        return check_features(BaseEstimator(), X, reset=True)
    except InputError as error:
        raise InputError(str(error).replace("X holds", f"{name} holds", 1)) from error
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{name} is not a table of numbers. Pass features=Features() to read texts and categories."
        ) from error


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


def readable_features(features: Any, pooled: Any, names: tuple[str, ...] | None) -> Readable:
    """Fits the steps before the first projection to all the rows, without labels."""
    steps, fitted, n_embedding_columns = _steps(features), [], 0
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
        fitted.append(step)
        names = _names_out(step, names)
        n_embedding_columns = getattr(step, "n_embedding_columns_", n_embedding_columns)
    X = as_numbers(pooled, "The table of features")
    if names is None or len(names) != X.shape[1]:
        names = tuple(f"x{column}" for column in range(X.shape[1]))
    return Readable(X, names, tuple(fitted), tuple(steps), n_embedding_columns)


def project(steps: tuple[Any, ...], X: Matrix, labelled_rows: Array, Y: Array) -> Matrix:
    """Applies the remaining steps. One that needs labels learns from `labelled_rows`, whose labels are Y."""
    for step in steps:
        report(_TASK)
        X = step.fit(X[labelled_rows], Y).transform(X) if _needs_labels(step) else step.fit_transform(X)
        X = as_numbers(X, "The table of features")
    return X


def transformed(steps: tuple[Any, ...], X: Any) -> Matrix:
    """Further rows, after steps that are already fitted."""
    for step in steps:
        X = step.transform(X)
    return as_numbers(X, "The table of features")


class _PrincipalComponents(BaseEstimator):
    """The last step of `Features`, on its own."""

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
