import threading

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

from mlosr._core.clustering import k_means
from mlosr._core.progress import listening

X = np.random.default_rng(0).normal(size=(300, 4))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("greedy_start", [True, False])
def test_centres_are_the_means_of_the_rows_nearest_to_them(form, greedy_start):
    centres, clusters = k_means(form(X), 5, 0, greedy_start=greedy_start)
    assert np.array_equal(clusters, cdist(X, centres).argmin(axis=1))
    np.testing.assert_allclose(centres, [X[clusters == cluster].mean(axis=0) for cluster in range(5)])


@pytest.mark.parametrize("n_clusters", [4, 50])
def test_there_are_no_more_clusters_than_distinct_rows(n_clusters):
    centres, clusters = k_means(np.repeat(X[:3], 5, axis=0), n_clusters, 0)
    assert len(centres) == 3
    np.testing.assert_allclose(centres[clusters], np.repeat(X[:3], 5, axis=0))


def test_cancelling_does_not_wait_for_the_fit_and_leaves_the_thread_counts_alone(monkeypatch):
    workers, started, released = [], threading.Event(), threading.Event()
    fit = KMeans.fit

    def held_fit(self, rows):
        workers.append(threading.current_thread())
        started.set()
        assert released.wait(30)
        return fit(self, rows)

    def cancel(task, _):
        assert started.wait(30)
        raise InterruptedError(task)

    monkeypatch.setattr(KMeans, "fit", held_fit)
    with threadpool_limits(2):
        before = threadpool_info()
        with listening(cancel), pytest.raises(InterruptedError, match="Clustering rows"):
            k_means(X, 5, 0)
        assert workers[0].is_alive()
        released.set()
        workers[0].join()
        assert threadpool_info() == before
