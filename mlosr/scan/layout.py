"""Rows in the plane, with each near its nearest neighbours.

This is t-SNE, in which a row's affinity to its r-th neighbour is proportional to 1 / r. The repulsion is
summed exactly, which for a few thousand rows is several times quicker than scikit-learn's tree.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mlosr._core.arrays import Array, Matrix, dense, squared_norms
from mlosr._core.compiling import compiled
from mlosr._core.progress import report
from mlosr._core.search import nearest
from mlosr._core.threads import one_blas_thread

_N_LATENT = 100
_N_NEIGHBOURS = 40
_PHASES = ((100, 12.0, 0.5), (300, 1.5, 0.8))
"""Each has its number of steps, its exaggeration of the attraction, and its momentum."""


def neighbour_layout(X: Matrix) -> Array:
    """Two coordinates for each of at least three rows, the wider first. They are the same on every call."""
    n_rows = X.shape[0]
    # Rounding that varies with the number of threads would reorder tied neighbours, and change the map.
    with one_blas_thread():
        comparable = _comparable(X)
    P = _affinities(comparable)
    random = np.random.default_rng(0)
    places = random.normal(scale=1e-2, size=(2, n_rows)).astype(np.float32)
    velocity = np.zeros_like(places)
    for n_steps, exaggeration, momentum in _PHASES:
        # Exaggeration can draw rows onto the very same point, from which no force would part them.
        places += random.normal(scale=1e-4, size=places.shape)
        for _ in range(n_steps):
            report("Drawing the map")
            force = _forces(places[0], places[1], P.indptr, P.indices, exaggeration * P.data)
            velocity = momentum * velocity + n_rows / exaggeration * force
            places += velocity
    centred = (places.T - places.mean(axis=1)).astype(np.float64)
    return centred @ np.linalg.svd(centred, full_matrices=False)[2].T


def _comparable(X: Matrix) -> Array:
    """The rows as dense vectors, reduced so that Euclidean neighbours share a topic."""
    lengths = np.sqrt(squared_norms(X))[:, None]
    if sparse.issparse(X) and min(X.shape) > _N_LATENT and lengths.any():
        # Latent semantic analysis: two short texts on one topic may share few words.
        left, singular_values, _ = randomized_svd(X, _N_LATENT, n_iter=4, random_state=0)
        X = lengths * normalize(left * singular_values)
    # At the origin, an empty text would be nearer to most texts than any other is.
    return np.hstack([dense(X), np.where(lengths == 0, lengths.max(), 0)])


def _affinities(X: Array) -> sparse.csr_array:
    """A symmetric matrix that sums to 1."""
    n_rows = len(X)
    k = min(_N_NEIGHBOURS, n_rows // 3)
    neighbours = nearest(X, X, k, exclude_self=True)[1].ravel()
    by_rank = 1 / np.arange(1, k + 1)
    weights = np.tile(by_rank / (2 * n_rows * by_rank.sum()), n_rows)
    graph = sparse.csr_array((weights, (np.repeat(np.arange(n_rows), k), neighbours)), shape=(n_rows, n_rows))
    return sparse.csr_array(graph + graph.T)


@compiled(fastmath=True, error_model="numpy")
def _forces(x: Array, y: Array, starts: Array, neighbours: Array, p: Array) -> Array:
    """Σⱼ (wᵢⱼ² / Z − pᵢⱼ wᵢⱼ)(yᵢ − yⱼ) for each point i, where wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²) and Z = Σ wᵢⱼ."""
    one, zero = np.float32(1), np.float32(0)
    force, Z = np.empty((2, len(x)), dtype=np.float32), 0.0
    for i in range(len(x)):
        total, push_x, push_y = zero, zero, zero
        for j in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            w = one / (one + dx * dx + dy * dy)
            total += w
            push_x += w * w * dx
            push_y += w * w * dy
        force[0, i], force[1, i] = push_x, push_y
        Z += float(total) - 1
    for i in range(len(x)):
        force[0, i] /= Z
        force[1, i] /= Z
        for edge in range(starts[i], starts[i + 1]):
            dx, dy = x[i] - x[neighbours[edge]], y[i] - y[neighbours[edge]]
            pull = p[edge] / (1 + dx * dx + dy * dy)
            force[0, i] -= pull * dx
            force[1, i] -= pull * dy
    return force
