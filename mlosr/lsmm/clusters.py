"""The k-means clusters that LSMM-CL gives a local metric each."""

import numpy as np
from scipy import sparse
from sklearn.cluster import kmeans_plusplus

from mlosr._core.arrays import Array, Matrix, dense, squared_norms
from mlosr._core.cache import stage
from mlosr._core.progress import report

_MAX_ROUNDS = 100


@stage
def find_clusters(X: Matrix, n_clusters: int, seed: int) -> Array:
    """Each row's cluster, by Lloyd's rounds. With too few distinct rows, the last clusters stay empty.

    scikit-learn's KMeans cannot be cancelled, warns about duplicate rows, and changes the number of BLAS
    threads of the whole process while it runs, so only its seeding is used.
    """
    m = X.shape[0]
    if not sparse.issparse(X):
        X = X - X.mean(axis=0)
    centres, _ = kmeans_plusplus(X, min(n_clusters, m), random_state=seed)
    clusters = np.full(m, -1)
    for _ in range(_MAX_ROUNDS):
        report("Clustering rows")
        closest = (squared_norms(centres) - 2 * (X @ centres.T)).argmin(axis=1)
        if np.array_equal(closest, clusters):
            break
        _, clusters, sizes = np.unique(closest, return_inverse=True, return_counts=True)
        centres = dense(sparse.csr_array((1 / sizes[clusters], (clusters, np.arange(m)))) @ X)
    return clusters
