"""The rows under one linear map, laid out in the plane."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.linalg import orthogonal_procrustes

from mlosr._core.arrays import Array, Matrix, dense, sample_rows
from mlosr._core.cache import stage
from mlosr._core.search import nearest
from mlosr.data.feature_axes import principal_axes
from mlosr.data.splits import OpenSetSplit
from mlosr.experiment.projection import MAX_POINTS, axis_titles, method_used, project

_ROWS_JUDGED, _NEIGHBOURS_JUDGED = 600, 10
# PCA uses no label, so it is kept unless the label's directions do clearly better.
_LEAD_NEEDED = 0.02
# Of so few features a metric keeps two or three directions, which PCA then shows.
_FEW_FEATURES = 10
_NEGLIGIBLE = 1e-8


class SplitFeatures(Protocol):
    """A split with its rows as numbers, such as a `Problem`."""

    @property
    def X_train(self) -> Matrix: ...
    @property
    def X_test(self) -> Matrix: ...
    @property
    def split(self) -> OpenSetSplit: ...


@dataclass(frozen=True, eq=False)
class EmbeddingLayout:
    """Two coordinates for each test row shown, and for every training row."""

    test: Array
    training: Array
    all_test: Array
    """Every test row, on the axes of those shown."""
    projection: str | None
    """The one that was run, which may not be the one asked for."""

    def axis_titles(self) -> tuple[str, str]:
        if self.projection == "label":
            return "Without the label → with it", "Other differences between rows"
        return axis_titles(self.projection)

    def aligned_to(self, other: "EmbeddingLayout") -> "EmbeddingLayout":
        """The layout rotated or reflected to match another. The label's direction still points right."""
        if self.projection == "label":
            turn = np.diag([1, np.copysign(1, self.training[:, 1] @ other.training[:, 1])])
        else:
            turn = orthogonal_procrustes(self.test, other.test)[0]
        return replace(
            self, test=self.test @ turn, training=self.training @ turn, all_test=self.all_test @ turn
        )


def shown_rows(problem: SplitFeatures, view: str) -> Array:
    return sample_rows(problem.X_test.shape[0], MAX_POINTS["tsne" if view == "tsne" else "pca"])


@stage
def lay_out(problem: SplitFeatures, matrix: Array | None, view: str, label: int | None) -> EmbeddingLayout:
    """The rows under a map, or as they are. The test rows are centred, with a mean squared length of 1."""
    shown, test, training = shown_rows(problem, view), problem.X_test, problem.X_train
    if matrix is not None:
        test, training = test @ matrix.T, training @ matrix.T
    if label is not None and (axes := label_axes(training, problem.split.Y_train, label)).any():
        return _centred(test @ axes, training @ axes, shown, "label")
    used = method_used(test[shown], "tsne" if view == "tsne" else "pca")
    if used == "tsne":
        # t-SNE has no place for a row that it was not run on, so that goes among its nearest.
        points = project(test[shown], used)
        placed, all_test = (points[nearest(X, test[shown], 3)[1]].mean(axis=1) for X in (training, test))
        all_test[shown] = points
        return EmbeddingLayout(points, placed, all_test, used)
    axes = principal_axes(test[shown], 2).axes if used else np.eye(test.shape[1], 2)
    axes = np.pad(axes, ((0, 0), (0, 2 - axes.shape[1])))
    return _centred(test @ axes, training @ axes, shown, used)


def label_axes(X: Matrix, Y: Array, label: int) -> Array:
    """Two orthonormal directions, as columns. A column is zero where the rows do not determine it.

    The first points from the mean of the rows without the label to that of the rows with it. Along the second
    the other labels' means differ most or, if they do not differ, the rows do. A discriminant would undo any
    linear map, and so look the same under every metric; these do not.
    """
    standardised = (Y - Y.mean(axis=0)) / np.where(Y.std(axis=0) > 0, Y.std(axis=0), 1)
    contrasts = dense(X.T @ standardised)
    length = np.linalg.norm(contrasts[:, label])
    if length <= _NEGLIGIBLE * np.linalg.norm(contrasts):
        return np.zeros((X.shape[1], 2))
    first = contrasts[:, label] / length
    second = _leading_orthogonal(contrasts, first)
    if not second.any():
        axes = principal_axes(X, 2).axes
        second = _leading_orthogonal(axes * (X @ axes).std(axis=0), first)
    return np.column_stack([first, second])


def _leading_orthogonal(columns: Array, unit: Array) -> Array:
    """The columns' leading direction orthogonal to `unit`, or zeros if there is none."""
    directions, sizes, _ = np.linalg.svd(columns - np.outer(unit, unit @ columns), full_matrices=False)
    return directions[:, 0] if sizes[0] > _NEGLIGIBLE * np.linalg.norm(columns) else np.zeros_like(unit)


def clearest_view(problem: SplitFeatures, label: int) -> str:
    """The view, "pca" or "label", that sorts the training rows better. No slider of a metric changes it."""
    if problem.X_train.shape[1] <= _FEW_FEATURES:
        return "pca"
    return "label" if _gain_over_pca(problem, label) > _LEAD_NEEDED else "pca"


@stage
def _gain_over_pca(problem: SplitFeatures, label: int) -> float:
    """The gain over PCA in how often neighbours in the plane agree on the label."""
    X, Y = problem.X_train, problem.split.Y_train
    axes, rows = label_axes(X, Y, label), sample_rows(len(Y), _ROWS_JUDGED)
    has_label = Y[rows, label] == 1
    if not axes.any() or has_label.all() or not has_label.any():
        return 0.0

    def agreement(points: Array) -> float:
        share = has_label[nearest(points, points, _NEIGHBOURS_JUDGED, exclude_self=True)[1]].mean(axis=1)
        return float(share[has_label].mean() + 1 - share[~has_label].mean()) / 2

    return agreement(X[rows] @ axes) - agreement(project(X[rows], "pca"))


def _centred(test: Array, training: Array, shown: Array, projection: str | None) -> EmbeddingLayout:
    centre, size = test[shown].mean(axis=0), np.sqrt(test[shown].var(axis=0).sum())
    # Rows that differ only by rounding stay in one place.
    if size <= 1e-12 * np.abs(centre).max():
        size = 1
    test = (test - centre) / size
    return EmbeddingLayout(test[shown], (training - centre) / size, test, projection)
