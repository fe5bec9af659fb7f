"""scikit-learn's k-means, run so that it can be cancelled and gives one result on any number of cores."""

from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus

from mlosr._core.arrays import Array, Matrix, with_narrow_indices
from mlosr._core.threads import call_in_thread, one_blas_thread, one_openmp_thread

_MAX_ROUNDS = 100


class Clustering(NamedTuple):
    """The centres, one a row, and the number of each row's cluster."""

    centres: Array
    clusters: Array


def k_means(X: Matrix, n_clusters: int, seed: int, *, greedy_start: bool = True) -> Clustering:
    """Lloyd's k-means from a k-means++ start. There are no more clusters than distinct rows.

    A greedy start tries several rows for each centre, and takes the best.
    """
    rows = with_narrow_indices(X)

    def fit() -> Clustering:
        with one_blas_thread(), one_openmp_thread():
            start, _ = kmeans_plusplus(
                rows,
                min(n_clusters, rows.shape[0]),
                random_state=seed,
                n_local_trials=None if greedy_start else 1,
            )
            # A start repeats a row only when it has run out of distinct ones, which KMeans would warn of.
            start = np.array(list({row.tobytes(): row for row in start}.values()))
            fitted = KMeans(len(start), init=start, max_iter=_MAX_ROUNDS, tol=0).fit(rows)
        return Clustering(fitted.cluster_centers_, fitted.labels_.astype(np.int64))

    return call_in_thread(fit, "Clustering rows")
