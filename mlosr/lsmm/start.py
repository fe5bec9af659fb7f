"""The global matrix L₀ that LSMM's optimisation starts from."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense, squared_norms
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr.lsmm.pairs import NO_ROW, Pairs

_TASK = "Finding the principal axes"
_MOST_FEATURES_FOR_EXACT_AXES = 600
_POWER_ROUNDS = 8
_SPARE_AXES = 16
_MOST_PAIRS_FOR_MEDIAN = 2_000_000


def random_start(n_features: int, rank: int, seed: int) -> Array:
    """The authors' start: entries uniform on (0, 1)."""
    return np.random.default_rng(seed).random((n_features, rank))


def principal_start(X: Matrix, pairs: Pairs, rank: int, margin: float) -> Array:
    """The leading principal axes, scaled so that the median pair's squared distance is `margin`."""
    axes = principal_axes(X, rank)
    projected = X @ axes
    step = -(-pairs.partners.size // _MOST_PAIRS_FOR_MEDIAN)
    anchors, gaps = projected[::step], []
    for partners in pairs.partners[:, ::step]:
        report(_TASK)
        for partner in partners.T:
            gaps.append(squared_norms(anchors - projected.take(partner, axis=0))[partner != NO_ROW])
    distances = np.concatenate(gaps)
    # Pairs of duplicate rows are left out, as their distance is 0, up to rounding, at any scale.
    distances = distances[distances > 1e-28 * np.median(squared_norms(projected))]
    return axes * (np.sqrt(margin) / np.sqrt(np.median(distances)) if distances.size else 1.0)


@stage
def principal_axes(X: Matrix, rank: int) -> Array:
    """The `rank` leading principal axes, as orthonormal columns.

    Unlike those of scikit-learn's PCA, they can outnumber the rows, and finding them can be cancelled.
    """
    m, d = X.shape
    if not sparse.issparse(X):
        X = X - X.mean(axis=0)
    mean = np.asarray(X.mean(axis=0)).ravel()
    report(_TASK)
    if d <= max(_MOST_FEATURES_FOR_EXACT_AXES, 4 * rank):
        return _leading_eigenvectors(dense(X.T @ X) - m * np.outer(mean, mean), rank)

    def scatter(basis: Array) -> Array:
        return X.T @ (X @ basis) - m * np.outer(mean, mean @ basis)

    # Subspace iteration needs no d × d matrix. Its seed is fixed, as the axes are not meant to be random.
    basis = np.random.default_rng(0).standard_normal((d, rank + _SPARE_AXES))
    for finished in range(_POWER_ROUNDS):
        report(_TASK, finished / _POWER_ROUNDS)
        basis = np.linalg.qr(scatter(basis)).Q
    return basis @ _leading_eigenvectors(basis.T @ scatter(basis), rank)


def _leading_eigenvectors(symmetric: Array, count: int) -> Array:
    return np.linalg.eigh(symmetric).eigenvectors[:, ::-1][:, :count].copy()
