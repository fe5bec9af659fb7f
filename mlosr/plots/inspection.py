"""The map of the test rows, and the pictures that explain one of them."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.experiments.explanation import Reconstruction
from mlosr.experiments.inspection import Decisions, Region, RowMap
from mlosr.experiments.slan_run import SlanRun
from mlosr.plots import style
from mlosr.plots.style import Spec

_LOOKS = {
    "passed": (style.KNOWN, "circle-open"),
    "missed": (style.UNKNOWN, "circle-open"),
    "caught": (style.UNKNOWN, "diamond"),
    "false_alarm": (style.KNOWN, "diamond"),
}


def row_map(
    decisions: Decisions,
    layout: RowMap,
    drawn: Array,
    listed: Array,
    position: int,
    region: Region | None,
    tool: str,
) -> go.Figure:
    """`drawn` and `listed` mark test rows: those that get a point, and those that are not faded."""
    numbers, points = decisions.problem.split.test_rows[layout.positions] + 1, layout.points
    traces: list[Spec] = []
    if region:
        shades = [[0, "rgba(0,0,0,0)"], [1, style.translucent(style.THRESHOLD, 0.25)]]
        cells = {"x": region.x, "y": region.y, "z": region.rejected.astype(np.uint8), "zmin": 0, "zmax": 1}
        traces.append(
            {"type": "heatmap", "colorscale": shades, "showscale": False, "hoverinfo": "skip"} | cells
        )
    for cell, (colour, symbol) in _LOOKS.items():
        members = (decisions.cells()[cell] & drawn)[layout.positions]
        opacity = np.where(listed[layout.positions][members], 0.9, 0.15).astype(np.float32)
        traces.append(
            {
                "mode": "markers",
                "name": cell.replace("_", " "),
                "x": points[members, 0],
                "y": points[members, 1],
                "customdata": numbers[members],
                "marker": {"color": colour, "symbol": symbol, "size": 6, "opacity": opacity},
                "hovertemplate": "Row %{customdata}",
            }
        )
    here = points[layout.positions == position]
    ring = {"color": style.ACCENT, "symbol": "circle-open", "size": 20, "line": {"width": 4}}
    traces.append(
        {
            "mode": "markers",
            "x": here[:, 0],
            "y": here[:, 1],
            "marker": ring,
            "hoverinfo": "skip",
            "showlegend": False,
        }
    )
    x, y = (
        style.axis(style.plain(title), showgrid=False, zeroline=False, showticklabels=bool(region))
        for title in layout.axis_titles
    )
    return style.figure(
        traces,
        340 if region else 280,
        x=x | {"constrain": "domain"},
        y=y | ({"scaleanchor": "x"} if region else {}),
        dragmode=tool,
        margin=style.margin(bottom=34) | {"l": 34},
        plot_bgcolor=style.translucent(style.NEUTRAL, 0.08),
    )


def votes(run: SlanRun, position: int, height: int = 240) -> go.Figure:
    labels = run.voters
    residuals, rho = run.residuals[position, labels], run.model.thresholds_[labels]
    says_unknown, places = residuals > rho, np.arange(len(labels))
    traces: list[Spec] = [
        {
            "mode": "markers",
            "name": f"rₖ, votes {role}",
            "x": places[members],
            "y": residuals[members].clip(1e-12),
            "marker": {"color": style.ROLES[role], "size": 14 if len(labels) < 25 else 8},
        }
        for role, members in (("known", ~says_unknown), ("unknown", says_unknown))
    ]
    dash = {
        "symbol": "line-ew",
        "size": min(24, 400 / len(labels)),
        "line": {"color": style.THRESHOLD, "width": 3},
    }
    traces.append({"mode": "markers", "name": "ρₖ", "x": places, "y": rho, "marker": dash})
    names = [run.problem.split.known_labels[label] for label in labels]
    x = style.axis("Known label", zeroline=False, **style.named_ticks(names, 14))
    return style.figure(
        traces,
        height + 110 * (len(labels) > 12),
        x=x,
        y=style.axis("Residual (log scale)", type="log", dtick=1),
    )


def largest_left_overs(reconstruction: Reconstruction, count: int = 12) -> go.Figure:
    top = np.argsort(-np.abs(reconstruction.left_over), kind="stable")[:count]
    parts = {
        "the row": (reconstruction.row, style.NEUTRAL),
        "rebuilt": (reconstruction.rebuilt, style.KNOWN),
        "left over": (reconstruction.left_over, style.UNKNOWN),
    }
    traces = [
        {"type": "bar", "name": name, "y": values[top], "marker": {"color": colour}}
        for name, (values, colour) in parts.items()
    ]
    x = style.axis("Feature", **style.named_ticks(reconstruction.feature_names[top], 18))
    return style.figure(traces, 230, x=x, y=style.axis("Value"))
