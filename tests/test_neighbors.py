import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import BRkNN, MLkNN
from tests.lsmm.reference import AWKWARD_DATA, GLOBAL_MATRIX, SETTINGS, X_TEST, X, Y, outputs

SEARCH = "neighbors.find_neighbours"

both_classifiers = pytest.mark.parametrize("classifier", [MLkNN, BRkNN])


class GivenMaps:
    """A local metric that is no LSMM, with the matrices and groups that it is given."""

    def __init__(self, global_matrix, local, groups):
        self.global_matrix, self.local, self.groups_ = global_matrix, local, groups

    def __sklearn_clone__(self):
        return self

    def fit(self, X, y):
        return self

    def transform(self, X):
        return X @ self.global_matrix

    def local_transform(self, X, *, label, group):
        return X @ (self.global_matrix + self.local[label, group])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", ["euclidean", "semantic", "cluster"])
@both_classifiers
def test_scores_match_the_authors_code(classifier, name, form):
    theirs = outputs(name)
    metric = name if name == "euclidean" else GivenMaps(GLOBAL_MATRIX, theirs.local, theirs.groups)
    knn = classifier(n_neighbors=SETTINGS.n_neighbors, metric=metric).fit(form(X), Y)
    expected = theirs.mlknn_scores if classifier is MLkNN else theirs.brknn_scores
    assert_allclose(knn.predict_proba(form(X_TEST)), expected, rtol=0, atol=1e-13)


def test_euclidean_neighbours_match_scikit_learns():
    ours, theirs = BRkNN().fit(X, Y), NearestNeighbors(n_neighbors=10).fit(X)
    assert_allclose(ours.kneighbors(X_TEST), theirs.kneighbors(X_TEST))
    assert_allclose(ours.kneighbors(X_TEST, label=1), theirs.kneighbors(X_TEST))
    assert_allclose(ours.kneighbors(), theirs.kneighbors())
    assert_array_equal(ours.metric_.transform(X_TEST), X_TEST)


@given(seed=st.integers(0, 1000), m=st.integers(2, 40), k=st.integers(1, 45), on_training_rows=st.booleans())
def test_a_training_row_is_measured_under_its_own_groups_map(seed, m, k, on_training_rows):
    rng = np.random.default_rng(seed)
    rows, new_rows = rng.integers(-2, 3, (m, 3)), rng.integers(-2, 3, (5, 3))
    metric = GivenMaps(np.eye(3), rng.integers(-1, 2, (2, 4, 3, 3)), rng.integers(4, size=(m, 2)))
    knn = BRkNN(n_neighbors=k, metric=metric).fit(rows, rng.integers(2, size=(m, 2)))
    gaps = (rows if on_training_rows else new_rows)[:, None] - rows
    maps = np.eye(3) + metric.local[1, metric.groups_[:, 1]]
    expected = np.linalg.norm(np.einsum("nid,idr->nir", gaps, maps), axis=-1)
    if on_training_rows:
        np.fill_diagonal(expected, np.inf)
    order = np.argsort(expected, axis=1, kind="stable")[:, : min(k, m - on_training_rows)]
    distances, indices = knn.kneighbors(None if on_training_rows else new_rows, label=1)
    assert_array_equal(indices, order)
    assert_allclose(distances, np.take_along_axis(expected, order, axis=1))


def test_without_a_label_neighbours_follow_the_global_metric():
    knn = MLkNN(metric=LSMM(lambda1=0.1)).fit(X, Y)
    distances = cdist(knn.metric_.transform(X_TEST), knn.metric_.transform(X))
    assert_allclose(knn.kneighbors(X_TEST)[0], np.sort(distances)[:, :10])


@pytest.mark.parametrize(
    ("metric", "form"),
    [
        (PCA(2), np.asarray),
        (MaxAbsScaler(), sparse.csr_array),
        (StandardScaler().set_output(transform="pandas"), np.asarray),
    ],
)
@both_classifiers
def test_any_transformer_is_a_metric(classifier, metric, form):
    inside = classifier(metric=metric).fit(form(X), Y)
    before = make_pipeline(clone(metric), classifier()).fit(form(X), Y)
    assert_allclose(inside.predict_proba(form(X_TEST)), before.predict_proba(form(X_TEST)))
    assert not hasattr(metric, "n_features_in_")


@both_classifiers
@given(seed=st.integers(0, 1000), m=st.integers(1, 20), k=st.integers(1, 25))
def test_scores_and_predictions_agree(classifier, seed, m, k):
    rng = np.random.default_rng(seed)
    knn = classifier(n_neighbors=k).fit(rng.integers(2, size=(m, 2)), rng.integers(2, size=(m, 3)))
    rows = rng.integers(2, size=(6, 2))
    scores, predicted = knn.predict_proba(rows), knn.predict(rows)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert_array_equal(predicted, scores > 0.5 if classifier is MLkNN else scores >= 0.5)
    assert_array_equal(predicted, knn.decision_function(rows) > 0)
    assert_array_equal(predicted, knn.decision_function(rows) >= 0)


@pytest.mark.parametrize("position", [0.0, 0.3])
def test_brknn_predicts_a_label_that_half_the_weight_has(position):
    knn = BRkNN().fit(np.zeros((10, 1)), np.arange(10)[:, None] % 2)
    assert knn.predict_proba([[position]]) == 0.5
    assert knn.predict([[position]]) == 1


def test_heavy_smoothing_leaves_mlknn_undecided():
    assert_allclose(MLkNN(smoothing=1e9).fit(X, Y).predict_proba(X_TEST), 0.5, atol=1e-6)


@both_classifiers
def test_a_constant_label_is_predicted_as_that_constant(classifier):
    labels = np.column_stack([np.zeros(len(X)), np.ones(len(X))])
    assert classifier().fit(X, labels).predict(X_TEST).tolist() == [[0, 1]] * len(X_TEST)


@pytest.mark.parametrize("metric", ["euclidean", LSMM(max_iter=5), LSMM(partition="cluster", max_iter=5)])
@pytest.mark.parametrize("case", AWKWARD_DATA)
@both_classifiers
def test_awkward_data_gives_sound_scores(classifier, case, metric):
    rows, labels = AWKWARD_DATA[case]
    scores = classifier(metric=metric).fit(rows, labels).predict_proba(rows)
    assert scores.shape == labels.shape
    assert ((scores >= 0) & (scores <= 1)).all()


@both_classifiers
def test_survives_clone_pickle_and_later_changes_to_the_rows(classifier):
    rows = X.copy()
    knn = classifier(metric=LSMM()).fit(rows, Y)
    expected = knn.predict_proba(X_TEST)
    rows[:] = 0
    assert_array_equal(pickle.loads(pickle.dumps(knn)).predict_proba(X_TEST), expected)
    assert_array_equal(clone(knn).fit(X, 2 * Y - 1).predict_proba(X_TEST), expected)
    assert_array_equal(knn.classes_, [0, 1, 2])


def test_a_grid_search_reaches_the_metric_through_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), MLkNN(metric=LSMM(max_iter=5)))
    search = GridSearchCV(pipeline, {"mlknn__metric__n_components": [1, 3]}, cv=2, error_score="raise")
    search.fit(pd.DataFrame(X, columns=list("abcd")), Y)
    rank = search.best_params_["mlknn__metric__n_components"]
    assert search.best_estimator_[-1].metric_.components_.shape == (rank, 4)


@pytest.mark.parametrize(("metric", "searches"), [("euclidean", 2), (LSMM(), 8)])
def test_classifiers_and_counts_up_to_fifty_share_the_metric_and_the_searches(metric, searches):
    cache = StageCache(10**8)
    X, Y = make_multilabel_classification(80, 4, n_classes=3, random_state=0)
    with caching(cache):
        MLkNN(metric=metric).fit(X, Y).predict(X_TEST)
        assert cache.computed[SEARCH] == searches
        cache.computed.clear()
        for classifier, k in [(BRkNN, 10), (MLkNN, 1), (BRkNN, 50)]:
            knn = classifier(n_neighbors=k, metric=metric).fit(X, Y)
            knn.predict(X_TEST)
            knn.kneighbors(X_TEST, label=2)
        assert not cache.computed
        MLkNN(n_neighbors=51, metric=metric).fit(X, Y).predict(X_TEST)
    assert cache.computed == {SEARCH: searches}


def test_a_cancelled_search_stores_nothing():
    def cancel(*_):
        raise KeyboardInterrupt

    cache, knn = StageCache(10**8), BRkNN().fit(X, Y)
    with caching(cache), listening(cancel), pytest.raises(KeyboardInterrupt):
        knn.predict(X_TEST)
    assert cache.n_bytes == 0


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: BRkNN(n_neighbors=0).fit(X, Y), "n_neighbors is 0. Use"),
        (lambda: MLkNN(smoothing=0).fit(X, Y), "smoothing is 0. Use"),
        (lambda: MLkNN(metric="cosine").fit(X, Y), "metric is 'cosine'. Use"),
        (lambda: MLkNN(metric=LSMM).fit(X, Y), "metric is .* such as LSMM"),
        (lambda: MLkNN(metric=FrozenEstimator(LSMM().fit(X, Y))).fit(X[:9], Y[:9]), "same rows"),
        (lambda: BRkNN().fit(X, Y).kneighbors(X, label=3), "label is 3. Use"),
        (lambda: BRkNN().fit(X, Y).predict(X * np.nan), "NaN in row 0"),
    ],
)
def test_misuse_gets_a_cause_and_a_remedy(use, message):
    with pytest.raises(InputError, match=message):
        use()
