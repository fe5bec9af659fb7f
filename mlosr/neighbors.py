"""ML-kNN and BR-kNN, over Euclidean distance or any learned metric."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_features, check_labels, check_number
from mlosr._core.classifier import MultiLabelClassifier
from mlosr._core.search import nearest, without_self
from mlosr._core.threads import one_blas_thread

_FEWEST_SEARCHED = 16


@stage
def find_neighbours(
    queries: list[Matrix] | None, references: list[Matrix], groups: Array, k: int
) -> tuple[Array, Array]:
    """Squared distances and indices of the k nearest references, each measured under its group's map.

    `queries[c]` and `references[c]` hold all the rows under the map of group c. With no queries, each
    reference is one, and is not its own neighbour.
    """
    width = k + (queries is None)
    found = []
    for group, (asking, rows) in enumerate(zip(queries or references, references, strict=True)):
        members = np.flatnonzero(groups == group)
        distances, positions = nearest(asking, rows[members] if len(references) > 1 else rows, width)
        found.append((distances, members[positions]))
    distances, indices = (np.hstack(parts) for parts in zip(*found, strict=True))
    if len(found) > 1:
        # Complex numbers sort by real part, then by imaginary part, and a stable sort merges sorted runs.
        merged = np.sort(distances + 1j * indices, axis=1, kind="stable")[:, :width]
        distances, indices = merged.real.copy(), merged.imag.astype(np.int64)
    if queries is None:
        return without_self(distances, indices, np.arange(len(indices)))
    return distances, indices


class _NeighbourClassifier(MultiLabelClassifier, ABC):
    """Finds each label's neighbours. A subclass turns them into a score."""

    n_neighbors: int
    metric: Any
    _predicts_at_half: bool

    def predict(self, X: Any) -> Array:
        """The predicted labels, as a matrix of 0 and 1."""
        return (self.decision_function(X) > 0).astype(np.int64)

    def decision_function(self, X: Any) -> Array:
        """`predict_proba` less one half: above 0 for a predicted label, and below 0 for any other."""
        scores = self.predict_proba(X) - 0.5
        # An exact tie goes a hair to its side, so that cutting at > 0 and at ≥ 0 agree.
        scores[scores == 0] = 1e-20 if self._predicts_at_half else -1e-20
        return scores

    def predict_proba(self, X: Any) -> Array:
        """A score from 0 to 1 for each row and label."""
        check_is_fitted(self, "classes_")
        X = check_features(self, X, reset=False)
        return np.column_stack([self._score(*votes) for votes in self._votes(X)])

    def kneighbors(self, X: Any = None, *, label: int | None = None) -> tuple[Array, Array]:
        """The training rows that vote on each row of X.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features), optional
            By default the training rows, none of which is then its own neighbour.
        label : int, optional
            The label whose local metrics measure the distance. By default the global metric does.

        Returns
        -------
        distances, indices : ndarray of shape (n_rows, n_neighbors)
            Distances (not squared) and training rows, nearest first, and the lower index first in a tie.
        """
        check_is_fitted(self, "classes_")
        if label is not None:
            check_number("label", label, low=0, high=len(self.classes_) - 1, whole=True)
        distances, indices = self._search(X if X is None else check_features(self, X, reset=False), label)
        return np.sqrt(distances), indices.copy()

    @abstractmethod
    def _score(self, label: int, squared_distances: Array, has_label: Array) -> Array:
        """One label's score for each row, from its neighbours' distances and values of that label."""

    def _fit_metric(self, X: Any, y: Any) -> None:
        check_number("n_neighbors", self.n_neighbors, low=1, whole=True)
        metric = self._new_metric()
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        metric.fit(X, Y)
        is_local = hasattr(metric, "local_transform") and hasattr(metric, "groups_")
        if is_local and np.shape(metric.groups_) != Y.shape:
            raise InputError(
                f"The metric's groups_ has shape {np.shape(metric.groups_)}, but the labels have {Y.shape}. "
                "Fit the metric on the same rows and labels as the classifier."
            )
        self._X, self._Y, self._is_local = X.copy(), Y, is_local
        self._k = min(int(self.n_neighbors), len(Y))
        self.metric_ = metric
        self.classes_ = np.arange(Y.shape[1])

    def _new_metric(self) -> Any:
        if isinstance(self.metric, str) and self.metric == "euclidean":
            return FunctionTransformer()
        is_instance = not isinstance(self.metric, type)
        if is_instance and hasattr(self.metric, "fit") and hasattr(self.metric, "transform"):
            return clone(self.metric)
        raise InputError(f'metric is {self.metric!r}. Use "euclidean" or a transformer, such as LSMM().')

    def _votes(self, X: Matrix | None) -> Iterator[tuple[int, Array, Array]]:
        """The arguments of `_score`, label by label."""
        shared = None if self._is_local else self._search(X, None)
        for label in range(len(self.classes_)):
            distances, indices = shared or self._search(X, label)
            yield label, distances, self._Y[indices, label]

    @one_blas_thread()
    def _search(self, X: Matrix | None, label: int | None) -> tuple[Array, Array]:
        if self._is_local and label is not None:
            names, groups = np.unique(np.asarray(self.metric_.groups_)[:, label], return_inverse=True)

            def mapped(rows: Matrix) -> list[Matrix]:
                local_transform = self.metric_.local_transform
                return [_as_rows(local_transform(rows, label=label, group=name)) for name in names.tolist()]
        else:
            groups = np.zeros(len(self._Y), dtype=np.int64)

            def mapped(rows: Matrix) -> list[Matrix]:
                is_euclidean = isinstance(self.metric, str)
                return [rows if is_euclidean else _as_rows(self.metric_.transform(rows))]

        # Searching up to a power of two lets nearby values of K share one cached result.
        searched = max(_FEWEST_SEARCHED, 1 << (self._k - 1).bit_length())
        distances, indices = find_neighbours(X if X is None else mapped(X), mapped(self._X), groups, searched)
        return distances[:, : self._k], indices[:, : self._k]


def _as_rows(mapped: Any) -> Matrix:
    return check_array(mapped, accept_sparse="csr", dtype=np.float64, input_name="the metric's output")


class MLkNN(_NeighbourClassifier):
    """Multi-label k-nearest neighbours (Zhang and Zhou, Pattern Recognition, 2007).

    For each label, counts how many of a row's K neighbours have it. Bayes' rule turns the count into a
    probability, from how often training rows with and without the label have that count. A training row is
    not its own neighbour. A label is predicted above one half.

    Parameters
    ----------
    n_neighbors : int, default=10
        K. With m training rows, at most m − 1 are used.
    metric : "euclidean" or transformer, default="euclidean"
        A transformer is cloned and fitted, and distance is Euclidean between the rows that it returns.
        If it has `local_transform` and `groups_`, as `LSMM` does, the distance to training row i for label p
        is measured under the map of group ``groups_[i, p]``.
    smoothing : float, default=1.0
        The s that is added to every count.

    Attributes
    ----------
    metric_ : transformer
        The fitted metric. For "euclidean" it returns the rows as they are.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.

    Examples
    --------
    >>> X, Y = [[0], [1], [2], [7], [8], [9]], [[1, 0]] * 3 + [[0, 1]] * 3
    >>> MLkNN(n_neighbors=2).fit(X, Y).predict([[0.5], [10]]).tolist()
    [[1, 0], [0, 1]]
    """

    _predicts_at_half = False

    def __init__(self, *, n_neighbors: int = 10, metric: Any = "euclidean", smoothing: float = 1.0) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.smoothing = smoothing

    def fit(self, X: Any, y: Any) -> Self:
        """Fits the metric and the counts to rows X, dense or sparse, and their label matrix y."""
        check_number("smoothing", self.smoothing, low=0, above=True)
        self._fit_metric(X, y)
        m, s = len(self._Y), self.smoothing
        K = self._k = min(self._k, m - 1)
        posteriors = np.empty((len(self.classes_), K + 1))
        for label, _, has_label in self._votes(None):
            counts = has_label.sum(axis=1)
            joint = []
            for value in (0, 1):
                histogram = np.bincount(counts[self._Y[:, label] == value], minlength=K + 1)
                prior = (s + histogram.sum()) / (2 * s + m)
                joint.append(prior * (s + histogram) / (s * (K + 1) + histogram.sum()))
            posteriors[label] = joint[1] / (joint[0] + joint[1])
        self._posteriors = posteriors
        return self

    def _score(self, label: int, squared_distances: Array, has_label: Array) -> Array:
        return self._posteriors[label, has_label.sum(axis=1)]


class BRkNN(_NeighbourClassifier):
    """Binary relevance k-nearest neighbours, weighted by distance as in the LSMM authors' code.

    For each label, neighbour j weighs 1 − Dⱼ/ΣD, where D is the squared distance. Weights are equal if
    there is one neighbour or every D is 0. The score is the share of the weight on neighbours that have the
    label, which is predicted from one half up.

    Parameters
    ----------
    n_neighbors : int, default=10
        K. With fewer training rows, all are used.
    metric : "euclidean" or transformer, default="euclidean"
        As for `MLkNN`.

    Attributes
    ----------
    metric_ : transformer
        The fitted metric. For "euclidean" it returns the rows as they are.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.

    Examples
    --------
    >>> BRkNN(n_neighbors=2).fit([[0], [4]], [[1, 0], [0, 1]]).predict_proba([[1]]).round(2).tolist()
    [[0.9, 0.1]]
    """

    _predicts_at_half = True

    def __init__(self, *, n_neighbors: int = 10, metric: Any = "euclidean") -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric

    def fit(self, X: Any, y: Any) -> Self:
        """Fits the metric to rows X, dense or sparse, and their label matrix y, and keeps both."""
        self._fit_metric(X, y)
        return self

    def _score(self, label: int, squared_distances: Array, has_label: Array) -> Array:
        K, count = self._k, has_label.sum(axis=1)
        if K == 1:
            return count.astype(np.float64)
        on_positives = (squared_distances * has_label).sum(axis=1)
        total = on_positives + (squared_distances * (1 - has_label)).sum(axis=1)
        # The weights add up to K − 1, and those of the positives to their count less their share of ΣD.
        share = np.divide(on_positives, total, out=count / K, where=total > 0)
        return (count - share) / (K - 1)
