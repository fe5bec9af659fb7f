"""The k-means clusters that LSMM-CL gives a local metric each."""

from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.clustering import k_means


@stage
def find_clusters(X: Matrix, n_clusters: int, seed: int) -> Array:
    """Each row's cluster. With too few distinct rows, the last clusters stay empty."""
    # Rows far from the origin would lose their differences to rounding.
    centred = X if sparse.issparse(X) else X - X.mean(axis=0)
    return k_means(centred, n_clusters, seed).clusters
