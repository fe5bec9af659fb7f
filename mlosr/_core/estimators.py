"""Base classes and helpers of the estimators."""

from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_random_state

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError, check_features, check_labels, check_new_rows, check_number

_LARGEST_SEED = 2**32 - 1


def draw_seed(random_state: int | np.random.RandomState | None) -> int:
    """An integer seed from a `random_state` argument, so that a stage can be cached by it."""
    if not isinstance(random_state, np.random.RandomState | None):
        check_number("random_state", random_state, low=0, high=_LARGEST_SEED, whole=True)
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(_LARGEST_SEED, dtype=np.int64))


def approximations_of(fitted: Any) -> tuple[str, ...]:
    """The approximations that a fitted estimator used, or all the steps of a pipeline did."""
    if isinstance(fitted, Pipeline):
        return tuple(way for _, step in fitted.steps for way in approximations_of(step))
    return tuple(getattr(fitted, "approximations_", ()))


def label_classes(n_labels: int) -> Array:
    """A classifier's `classes_`: the labels' positions, or for a single label one row of its two values.

    scikit-learn's scorers would take a lone position for the negative class, and negate its scores.
    """
    return np.arange(n_labels) if n_labels > 1 else np.array([[0, 1]])


class TakesSparseRows(BaseEstimator):
    """Base of the estimators that take dense or sparse rows."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LearnsFromLabels(TakesSparseRows):
    """Base of the estimators that need a matrix of labels."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


class MultiLabelClassifier(ClassifierMixin, LearnsFromLabels, ABC):
    """Base of the classifiers, which predict a label where `decision_function` is above 0."""

    @abstractmethod
    def decision_function(self, X: Any) -> Array:
        """A score for each row and label, above 0 for a predicted label."""

    def predict(self, X: Any) -> Array:
        """The predicted labels, as 0 and 1 in an array of shape (n_rows, n_labels)."""
        return (self.decision_function(X) > 0).astype(np.int64)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows whose labels are all right. `mlosr.metrics` has the usual, milder measures."""
        return super().score(X, check_labels(y), sample_weight)

    def _check_new_rows(self, X: Any) -> Matrix:
        return check_new_rows(self, X, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        return tags


class LinearMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LearnsFromLabels):
    """Base of the metric learners whose metric is, or includes, one linear map for all labels."""

    n_components: int | None
    max_iter: int
    components_: Array

    def transform(self, X: Any) -> Array:
        """The rows under the map `components_`, in a dense array of shape (n_rows, n_components)."""
        return check_new_rows(self, X, "components_") @ self.components_.T

    def _check_training_rows(self, X: Any, y: Any) -> tuple[Matrix, Array, int]:
        """The checked X and Y, and the rank of the map."""
        check_number("max_iter", self.max_iter, low=0, whole=True)
        if self.n_components is not None:
            check_number("n_components", self.n_components, low=1, whole=True)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        if len(Y) < 2:
            raise InputError(
                f"{type(self).__name__} learns from pairs of rows, but got 1 sample. Use at least two."
            )
        return X, Y, min(int(self.n_components or X.shape[1]), X.shape[1])

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
