"""What the figures share: the choice of a label, and their look outside the app."""

import plotly.graph_objects as go

from mlosr._core.checks import check_choice
from mlosr.data.splits import OpenSetSplit
from mlosr.workbench.figures import style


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
        legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"},
    )
