"""The figure of a learned metric."""

from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError, check_choice, check_features
from mlosr.data.splits import OpenSetSplit
from mlosr.experiment.lsmm.layouts import clearest_view, lay_out
from mlosr.plot.common import check_split, label_index, model_and_rows, titled
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels
from mlosr.workbench.figures.style import Spec


@dataclass(frozen=True, eq=False)
class _FittedSplit:
    X_train: Matrix
    X_test: Matrix
    split: OpenSetSplit


def embedding(
    metric: Any, split: OpenSetSplit, *, label: str | None = None, projection: str = "auto"
) -> go.Figure:
    """Every test row in the plane, under Euclidean distance and under a learned global metric.

    A label colours the rows, and the unknown ones are ringed. No test row's label moves a point. Pointing at
    a row shows its position in the data set.

    Parameters
    ----------
    metric : estimator or Pipeline
        A metric learner such as `LSMM`, or a kNN classifier that has one, fitted on `split.X_train`. Any step
        that prepares the features must be in the pipeline.
    split : OpenSetSplit
    label : str, optional
        A known label. The default is the commonest.
    projection : {"auto", "pca", "label", "tsne"}, default="auto"
        With "label", the first axis points towards the training rows that have the label. "auto" takes it if
        there are over 10 features and it sorts the training rows better than PCA. t-SNE runs on 400 rows, and
        puts each other one among its three nearest.

    Returns
    -------
    plotly Figure
    """
    check_choice("projection", projection, ("auto", "pca", "label", "tsne"))
    check_split(split)
    k = label_index(split, label)
    (model, X_train), (_, X_test) = (model_and_rows(metric, X) for X in (split.X_train, split.X_test))
    if hasattr(model, "fit"):
        check_is_fitted(model)
    learner = getattr(model, "metric_", model)
    if not hasattr(learner, "components_"):
        raise InputError(f"This {type(model).__name__} has learned no metric. Give a learner such as LSMM.")
    X_train, X_test = (check_features(model, X, reset=False) for X in (X_train, X_test))
    rows = _FittedSplit(X_train, X_test, split)
    view = clearest_view(rows, k) if projection == "auto" else projection
    before, after = (
        lay_out(rows, matrix, view, k if view == "label" else None) for matrix in (None, learner.components_)
    )
    panels = Panels(2, 2, gap=0.05)
    for title, layout in (("Euclidean", before), ("Learned metric", after.aligned_to(before))):
        x, y = map(style.axis, layout.axis_titles())
        panels.add(_points(layout.all_test, split, k), title, x, y | {"showticklabels": False}, to_scale=True)
    return titled(panels.figure(480), f"The {len(split.test_rows):,} test rows")


def _points(points: Array, split: OpenSetSplit, k: int) -> list[Spec]:
    name, has_label = style.plain(split.known_labels[k], 30), split.Y_test[:, k] == 1
    ring = {"color": style.UNKNOWN, "symbol": "circle-open", "size": 9}
    groups = {
        f"without {name}": (~has_label, {"color": style.NEUTRAL, "size": 6, "opacity": 0.7}),
        f"with {name}": (has_label, {"color": style.ACCENT, "size": 6, "opacity": 0.8}),
        "unknown": (split.is_unknown, ring),
    }
    return [
        {
            "mode": "markers",
            "name": title,
            "x": points[members, 0],
            "y": points[members, 1],
            "customdata": split.test_rows[members],
            "hovertemplate": "Position %{customdata}",
            "marker": marker,
        }
        for title, (members, marker) in groups.items()
        if members.any()
    ]
