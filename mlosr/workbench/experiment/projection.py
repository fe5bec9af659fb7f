"""Rows laid out in the plane."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr.data.feature_axes import principal_axes

MAX_POINTS = {"pca": 600, "tsne": 400}


@stage
def project(X: Matrix, method: str) -> Array:
    """Two coordinates a row, centred, with a mean squared length of 1."""
    report("Laying out the rows")
    points = np.zeros((X.shape[0], 2))
    if not dense(X.max(axis=0) - X.min(axis=0)).any():
        return points
    if X.shape[1] <= 2 or X.shape[0] <= 2:
        points[:, : X.shape[1]] = dense(X)[:, :2]
    elif method == "tsne" and X.shape[0] > 5:
        points = _tsne(X, project(X, "pca"))
    else:
        coordinates = principal_axes(X, 2).project(X)
        points[:, : coordinates.shape[1]] = coordinates
    points = points - points.mean(axis=0)
    return points / (np.sqrt(np.mean(np.sum(points**2, axis=1))) or 1)


def rotate_to_match(points: Array, reference: Array) -> Array:
    """The layout turned or mirrored, without bending, to lie as near to another as it can."""
    return points @ orthogonal_procrustes(points, reference)[0]


def _tsne(X: Matrix, start: Array) -> Array:
    from sklearn.manifold import TSNE  # Slow to import, and seldom asked for.

    perplexity = min(30, (X.shape[0] - 1) / 3)
    return (
        TSNE(perplexity=perplexity, init=start * 1e-4, max_iter=400, random_state=0)
        .fit_transform(X)
        .astype(float)
    )
