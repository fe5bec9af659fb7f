"""SLAN's score against simpler numbers that it may follow."""

import plotly.graph_objects as go
from scipy.stats import rankdata

from mlosr._core.arrays import Array, sample_rows
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels

MAX_POINTS = 1000


def score_against(scores: Array, rivals: dict[str, Array], is_unknown: Array) -> go.Figure:
    """A panel for each rival. Both axes are percentiles among the test rows, as in a rank correlation."""
    rows, panels = sample_rows(len(scores), MAX_POINTS), Panels(len(rivals), len(rivals))
    roles = {"unknown": rows[is_unknown[rows]], "known": rows[~is_unknown[rows]]}
    for title, values in rivals.items():
        x, y = _percentiles(values), _percentiles(scores)
        traces = [
            {
                "type": "scatter",
                "mode": "markers",
                "name": role,
                "x": x[members],
                "y": y[members],
                "marker": {"color": style.ROLES[role], "size": 5, "opacity": 0.7},
                "hoverinfo": "skip",
            }
            for role, members in roles.items()
        ]
        axes = (style.axis(f"{name}, percentile", range=[-2, 102]) for name in (title, "SLAN's score"))
        panels.add(traces, "", *axes)
    return panels.figure(300)


def _percentiles(values: Array) -> Array:
    return 100 * (rankdata(values) - 0.5) / len(values)
