"""Rows laid out in the plane."""

import numpy as np

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr.data.feature_axes import principal_axes

MAX_POINTS = {"pca": 600, "tsne": 400}


def method_used(X: Matrix, wanted: str) -> str | None:
    """The projection that these rows get, or None if their first two coordinates are drawn as they are."""
    if min(X.shape) <= 2 or _are_all_equal(X):
        return None
    return wanted if X.shape[0] > 5 else "pca"


def axis_titles(used: str | None) -> tuple[str, str]:
    name = {"pca": "PCA axis", "tsne": "t-SNE axis", None: "Dimension"}[used]
    return f"{name} 1", f"{name} 2"


@stage
def project(X: Matrix, method: str) -> Array:
    """Two coordinates a row, centred, with a mean squared length of 1."""
    report("Laying out the rows")
    points = np.zeros((X.shape[0], 2))
    if _are_all_equal(X):
        return points
    used = method_used(X, method)
    if used is None:
        points[:, : X.shape[1]] = dense(X)[:, :2]
    elif used == "tsne":
        points = _tsne(X, project(X, "pca"))
    else:
        coordinates = principal_axes(X, 2).project(X)
        points[:, : coordinates.shape[1]] = coordinates
    points = points - points.mean(axis=0)
    return points / (np.sqrt(np.mean(np.sum(points**2, axis=1))) or 1)


def _are_all_equal(X: Matrix) -> bool:
    return not dense(X.max(axis=0) - X.min(axis=0)).any()


def _tsne(X: Matrix, start: Array) -> Array:
    from sklearn.manifold import TSNE  # Slow to import, and seldom asked for.

    perplexity = min(30, (X.shape[0] - 1) / 3)
    return (
        TSNE(perplexity=perplexity, init=start * 1e-4, max_iter=400, random_state=0)
        .fit_transform(X)
        .astype(float)
    )
