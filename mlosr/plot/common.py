"""What the figures share: the reading of their arguments, and their look outside the app."""

from typing import Any

import plotly.graph_objects as go

from mlosr._core.checks import InputError, check_choice
from mlosr._core.wording import counted
from mlosr.data.splits import OpenSetSplit
from mlosr.detection.row_detector import final_step_and_rows
from mlosr.workbench.figures import style

IN_A_PIPELINE = "put any step that prepared its rows, such as Features(), in a pipeline with it"


def check_split(split: Any) -> None:
    if not isinstance(split, OpenSetSplit):
        raise InputError(
            f"split is of type {type(split).__name__}. "
            "Pass the result of open_set_split or slan_paper_split as the second argument."
        )


def model_and_rows(estimator: Any, X: Any) -> tuple[Any, Any]:
    """The model inside any pipelines and searches, and a split's rows as they reach it."""
    model, X = final_step_and_rows(estimator, X)
    if isinstance(model, type):
        raise InputError(
            f"{model.__name__} is a class. Pass an instance, fitted on the split's training rows."
        )
    if hasattr(model, "best_estimator_"):
        return model_and_rows(model.best_estimator_, X)
    if getattr(model, "n_features_in_", X.shape[1]) != X.shape[1]:
        raise InputError(
            f"This {type(model).__name__} was fitted on {counted(model.n_features_in_, 'feature')}, but the "
            f"split's rows have {X.shape[1]:,}.",
            "fit it on the split's training rows",
            IN_A_PIPELINE,
        )
    return model, X


def label_index(split: OpenSetSplit, label: str | None) -> int:
    """The position of a known label or, for None, of the commonest."""
    if label is None:
        return int(split.Y_train.sum(axis=0).argmax())
    check_choice("label", label, split.known_labels)
    return split.known_labels.index(label)


def titled(figure: go.Figure, title: str) -> go.Figure:
    """A copy with a title and a theme. Unlike the app's figures, it checks what its user changes in it."""
    # The figure's own `to_dict` would pack its arrays as base64, and hide the numbers from that user.
    traces = [trace.to_plotly_json() for trace in figure.data]
    return go.Figure(traces, figure.layout.to_plotly_json()).update_layout(
        template="plotly_white",
        title={"text": title, "x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 14}, "font": {"size": 17}},
        margin=style.margin(top=70) | {"r": 20},
        legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top", "tracegroupgap": 0},
    )
