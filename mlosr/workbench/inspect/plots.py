"""The map of the test rows, and the pictures that explain one of them."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.workbench.figures import style
from mlosr.workbench.figures.rows import gallery
from mlosr.workbench.figures.style import Spec
from mlosr.workbench.inspect.explanation import Reconstruction
from mlosr.workbench.inspect.run import Decisions, Region, RowMap

_LARGEST_GAIN = 4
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
    """The map of the test rows. Those `drawn` get a point, and those not `listed` are faded."""
    rows, points = decisions.problem.split.test_rows[layout.positions], layout.points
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
                "customdata": rows[members] + 1,
                "text": decisions.problem.row_numbers[rows[members]].astype(str).tolist(),
                "marker": {"color": colour, "symbol": symbol, "size": 6, "opacity": opacity},
                "hovertemplate": "Row %{text}",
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


def largest_left_overs(reconstruction: Reconstruction, count: int = 12) -> go.Figure:
    top = np.argsort(-np.abs(reconstruction.left_over[: reconstruction.n_readable]), kind="stable")[:count]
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


def reconstruction(parts: Reconstruction, view: str) -> go.Figure:
    titles = ["<b>The row</b>", "<b>= rebuilt from training rows</b>", "<b>+ left over</b>"]
    X = np.array([parts.row, parts.rebuilt, parts.left_over])
    # On the row's own scale, a faint peak or digit would not show.
    gain = round(
        np.abs(parts.row).max() / max(parts.left_over.max(), np.abs(parts.row).max() / _LARGEST_GAIN, 1e-12)
    )
    if gain > 1:
        X[2] *= gain
        titles[2] += f" (drawn × {gain})"
    return gallery(X, titles, view, colours=(style.ACCENT, style.KNOWN, style.UNKNOWN))
