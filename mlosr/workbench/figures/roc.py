"""ROC curves."""

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import roc_curve

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.workbench.figures import style

_MAX_CURVE_POINTS = 120


def curves(is_unknown: Array, detectors: dict[str, tuple[Array, Array]], height: int = 290) -> go.Figure:
    """One curve for each detector's scores, with a dot where its flags put it."""
    chance = {"color": style.NEUTRAL, "dash": "dot", "width": 1}
    traces: list[style.Spec] = [
        {"type": "scatter", "mode": "lines", "name": "chance", "x": [0, 1], "y": [0, 1], "line": chance}
    ]
    traces[0]["showlegend"] = len(detectors) <= 2
    colours = [style.CATEGORIES[position % len(style.CATEGORIES)] for position in range(len(detectors))]
    for position, (name, (scores, _)) in enumerate(detectors.items()):
        false_alarms, caught = _curve(is_unknown, scores)
        line = {
            "color": colours[position],
            "width": 2.5,
            "dash": "solid" if position < len(style.CATEGORIES) else "dash",
        }
        traces.append(
            {"mode": "lines", "name": style.plain(name), "x": false_alarms, "y": caught, "line": line}
        )
    traces.append(
        {
            "mode": "markers",
            "name": "",
            "text": [style.plain(name) for name in detectors],
            "x": [flagged[~is_unknown].mean() for _, flagged in detectors.values()],
            "y": [flagged[is_unknown].mean() for _, flagged in detectors.values()],
            "marker": {"color": colours, "size": 12, "line": {"color": style.THRESHOLD, "width": 2}},
            "showlegend": False,
        }
    )
    share = {"tickformat": ".0%", "range": [-0.03, 1.04]}
    beside = {"legend": {"orientation": "v", "tracegroupgap": 0}, "margin": style.margin(top=2)}
    return style.figure(
        traces,
        height,
        x=style.axis("False alarms", **share),
        y=style.axis("Unknown rows caught", **share),
        **(beside if len(detectors) > 2 else {}),
    )


@stage
def _curve(is_unknown: Array, scores: Array) -> tuple[Array, Array]:
    false_alarms, caught, _ = roc_curve(is_unknown, scores)
    kept = np.unique(np.linspace(0, len(caught) - 1, _MAX_CURVE_POINTS).astype(int))
    return false_alarms[kept], caught[kept]
