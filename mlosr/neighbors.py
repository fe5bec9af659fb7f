"""ML-kNN and BR-kNN, over Euclidean distance or any learned metric."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from mlosr._core.approximation import approximates, check_approximate
from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_features, check_labels, check_number
from mlosr._core.digest import digest
from mlosr._core.estimators import MultiLabelClassifier, approximations_of, label_classes
from mlosr._core.group_search import nearest_by_group
from mlosr._core.progress import report
from mlosr._core.search import nearest
from mlosr._core.threads import one_blas_thread

_MOST_ROWS_FOR_EXACT = 5000
# Every K up to this shares one cached search, where the search is exact.
_FEWEST_SEARCHED = 50
_SHORTEST_SHORTLIST = 200


@dataclass
class _Search:
    """A neighbour search that the cache knows by its `name` alone, so that a hit need not map any rows."""

    name: object
    function: InitVar[Callable[[], tuple[Array, Array]]]

    def __post_init__(self, function: Callable[[], tuple[Array, Array]]) -> None:
        self.run = function


@stage
def find_neighbours(search: _Search) -> tuple[Array, Array]:
    """The squared distances and indices that the search finds."""
    return search.run()


class _NeighbourClassifier(MultiLabelClassifier):
    """Base of the kNN classifiers. It finds each label's neighbours, and a subclass scores them."""

    n_neighbors: int
    metric: Any
    approximate: bool | str
    _predicts_at_half: bool

    def decision_function(self, X: Any) -> Array:
        """`predict_proba` less one half: above 0 for a predicted label, and below 0 for any other."""
        scores = self.predict_proba(X) - 0.5
        # An exact tie is moved just off 0, so that cutting at > 0 and at ≥ 0 agree.
        scores[scores == 0] = 1e-20 if self._predicts_at_half else -1e-20
        return scores

    def predict_proba(self, X: Any) -> Array:
        """A score from 0 to 1 for each row and label, in one array of shape (n_rows, n_labels)."""
        X = self._check_new_rows(X)
        return np.column_stack([self._score(*votes) for votes in self._votes(X)])

    def kneighbors(self, X: Any = None, *, label: int | None = None) -> tuple[Array, Array]:
        """The training rows that vote on each row of X.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features), optional
            By default the training rows, none of which is then its own neighbour.
        label : int, optional
            The label, counted from 0, whose local metrics measure the distance. By default, or if there
            are none, the global metric does.

        Returns
        -------
        distances, indices : ndarray of shape (n_rows, n_neighbors)
            Distances (not squared) and training rows, nearest first, and the lower index first in a tie.
            There are fewer columns if there are too few training rows.
        """
        check_is_fitted(self, "classes_")
        if label is not None:
            check_number("label", label, low=0, high=len(self.classes_) - 1, whole=True)
        distances, indices = self._searcher(None if X is None else self._check_new_rows(X))(label)
        return np.sqrt(distances), indices.copy()

    @abstractmethod
    def _score(self, label: int, squared_distances: Array, has_label: Array) -> Array:
        """One label's score for each row, from its neighbours' distances and values of that label."""

    def _fit_metric(self, X: Any, y: Any) -> None:
        check_number("n_neighbors", self.n_neighbors, low=1, whole=True)
        check_approximate(self.approximate)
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
        wanted = approximates(self.approximate, is_large=len(Y) > _MOST_ROWS_FOR_EXACT)
        listed = max(_SHORTEST_SHORTLIST, 4 * self._k)
        self._n_listed = listed if wanted and is_local and listed < len(Y) else None
        self.approximations_ = approximations_of(metric)
        if self._n_listed:
            self.approximations_ += (f"neighbours chosen from the {listed} nearest under the global metric",)
        self.metric_ = metric
        self.classes_ = label_classes(Y.shape[1])

    def _new_metric(self) -> Any:
        if isinstance(self.metric, str) and self.metric == "euclidean":
            return FunctionTransformer()
        is_instance = not isinstance(self.metric, type)
        if is_instance and hasattr(self.metric, "fit") and hasattr(self.metric, "transform"):
            return clone(self.metric)
        raise InputError(f'metric is {self.metric!r}. Use "euclidean" or a transformer, such as LSMM().')

    def _is_euclidean(self) -> bool:
        return type(self.metric_) is FunctionTransformer and self.metric_.func is None

    def _votes(self, X: Matrix | None) -> Iterator[tuple[int, Array, Array]]:
        """The arguments of `_score`, label by label."""
        search = self._searcher(X)
        for label in range(len(self.classes_)):
            report("Finding neighbours")
            distances, indices = search(label)
            yield label, distances, self._Y[:, label].take(indices)

    def _searcher(self, X: Matrix | None) -> Callable[[int | None], tuple[Array, Array]]:
        """A function from a label (None for the global metric) to the neighbours of X.

        If X is None, they are those of the training rows.
        """
        k, is_exact = self._k, self._n_listed is None
        width = max(k, _FEWEST_SEARCHED) if is_exact else k
        maps = "euclidean" if self._is_euclidean() else getattr(self.metric_, "maps_digest_", None)
        name = maps and digest((type(self.metric_).__qualname__, maps, X, self._X))

        @one_blas_thread()
        def run(
            label: int | None, inputs: Callable[[], Any], search: Callable[..., Any], **options: Any
        ) -> Any:
            """One cached search. A metric with no digest of its maps is known by the rows it returns."""
            if name:
                return find_neighbours(_Search((name, label, options), lambda: search(*inputs(), **options)))
            given = inputs()
            return find_neighbours(_Search((given, options), partial(search, *given, **options)))

        n_shared, is_own = self._n_listed or width, X is None
        shared = run(None, partial(self._under_global_map, X), nearest, k=n_shared, exclude_self=is_own)

        def search(label: int | None) -> tuple[Array, Array]:
            distances, indices = shared
            if self._is_local and label is not None:
                distances, indices = run(
                    label,
                    lambda: (*self._under_local_maps(X, label), shared[1]),
                    nearest_by_group,
                    k=width,
                    exact=is_exact,
                    exclude_self=is_own,
                )
            return distances[:, :k], indices[:, :k]

        return search

    def _under_global_map(self, X: Matrix | None) -> tuple[Matrix, Matrix]:
        """The queries and the training rows."""
        if self._is_euclidean():
            return self._X if X is None else X, self._X
        references = _as_rows(self.metric_.transform(self._X))
        return references if X is None else _as_rows(self.metric_.transform(X)), references

    def _under_local_maps(self, X: Matrix | None, label: int) -> tuple[Array, Array, Array]:
        """The queries under every group's map, the training rows each under its own, and their groups."""
        names, groups = np.unique(np.asarray(self.metric_.groups_)[:, label], return_inverse=True)

        def under_every_map(rows: Matrix) -> Array:
            mapped = []
            for name in names.tolist():
                report("Finding neighbours")
                mapped.append(dense(_as_rows(self.metric_.local_transform(rows, label=label, group=name))))
            return np.stack(mapped)

        training = under_every_map(self._X)
        return training if X is None else under_every_map(X), training[groups, np.arange(len(groups))], groups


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
        is measured under the map of group ``groups_[i, p]``. A `Pipeline` has neither, so an `LSMM`
        inside one gives only its global map: put the other steps before the classifier.
    smoothing : float, default=1.0
        The s, above 0, that is added to every count.
    approximate : "auto" or bool, default="auto"
        Whether local metrics only re-rank a row's 200 nearest under the global metric (4K, if that is
        more). "auto" does so above 5,000 training rows. The metric's own setting is separate.

    Attributes
    ----------
    metric_ : transformer
        The fitted metric. For "euclidean" it returns the rows as they are.
    approximations_ : tuple of str
        A phrase for each approximation in use, the metric's first. Empty if all is exact.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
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

    def __init__(
        self,
        *,
        n_neighbors: int = 10,
        metric: Any = "euclidean",
        smoothing: float = 1.0,
        approximate: bool | str = "auto",
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.approximate = approximate
        self.smoothing = smoothing

    def fit(self, X: Any, y: Any) -> Self:
        """Fits the metric and the counts, and keeps a copy of the training rows.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features)
            Finite numbers, even if the metric would take more.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The labels, as 0/1, ±1 or booleans.
        """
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
    approximate : "auto" or bool, default="auto"
        As for `MLkNN`.

    Attributes
    ----------
    metric_ : transformer
        The fitted metric. For "euclidean" it returns the rows as they are.
    approximations_ : tuple of str
        A phrase for each approximation in use, the metric's first. Empty if all is exact.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.

    Examples
    --------
    >>> BRkNN(n_neighbors=2).fit([[0], [4]], [[1, 0], [0, 1]]).predict_proba([[1]]).round(2).tolist()
    [[0.9, 0.1]]
    """

    _predicts_at_half = True

    def __init__(
        self, *, n_neighbors: int = 10, metric: Any = "euclidean", approximate: bool | str = "auto"
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.approximate = approximate

    def fit(self, X: Any, y: Any) -> Self:
        """Fits the metric, and keeps a copy of the training rows.

        Parameters
        ----------
        X : array or sparse matrix of shape (n_rows, n_features)
            Finite numbers, even if the metric would take more.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The labels, as 0/1, ±1 or booleans.
        """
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
