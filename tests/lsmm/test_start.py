import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from mlosr.lsmm.clusters import find_clusters
from mlosr.lsmm.estimator import LSMM
from mlosr.lsmm.pairs import NO_ROW, find_pairs
from mlosr.lsmm.start import principal_axes
from tests.lsmm.reference import X, Y


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_features", [20, 700])
def test_axes_match_scikit_learns(n_features, form):
    rows = 5 + np.random.default_rng(0).normal(size=(80, n_features)) / np.arange(1, n_features + 1)
    expected = PCA(4, svd_solver="full").fit(rows).components_
    assert_allclose(np.abs(expected @ principal_axes(form(rows), 4)), np.eye(4), atol=1e-6)


@pytest.mark.parametrize("n_features", [20, 700])
def test_axes_can_outnumber_the_rows(n_features):
    axes = principal_axes(np.random.default_rng(0).random((3, n_features)), 10)
    assert_allclose(axes.T @ axes, np.eye(10), atol=1e-10)


def test_the_median_pair_starts_at_the_margin():
    lsmm = LSMM(alpha=0.5, gamma=3, n_components=2, max_iter=0).fit(X, Y)
    mapped, partners = lsmm.transform(X), find_pairs(X, Y, 20, 20).partners
    distances = ((mapped[:, None] - mapped[partners]) ** 2).sum(axis=-1)
    assert np.median(distances[partners != NO_ROW]) == pytest.approx(6)
    assert not lsmm.local_components_.any()


def test_the_random_start_is_uniform_on_the_unit_interval():
    rows = np.random.default_rng(0).normal(size=(len(Y), 30))
    start = LSMM(init="random", max_iter=0).fit(rows, Y).components_
    assert_allclose(np.quantile(start, [0, 0.25, 0.5, 0.75, 1]), [0, 0.25, 0.5, 0.75, 1], atol=0.05)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_clusters_match_scikit_learns_from_the_same_seeds(form):
    expected = KMeans(4, init=kmeans_plusplus(X, 4, random_state=1)[0], tol=0).fit_predict(X)
    assert adjusted_rand_score(expected, find_clusters(form(X), 4, 1)) == 1


def test_too_few_distinct_rows_leave_the_last_clusters_empty():
    lsmm = LSMM(partition="cluster", n_clusters=5).fit(X[np.arange(len(X)) % 2], Y)
    assert set(lsmm.groups_.ravel()) == {0, 1}
    assert lsmm.local_components_.shape[1] == 5
    assert not lsmm.local_components_[:, 2:].any()
