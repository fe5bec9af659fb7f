"""Rows drawn as themselves: curves and pictures."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.data.synthetic import COLLAGE_SHAPE, handwritten_digits
from mlosr.plots import style
from mlosr.plots.style import Spec


def gallery(X: Array, titles: list[str], view: str, n_columns: int = 3) -> go.Figure:
    """One small curve or picture for each row of X, all on one scale. Titles are plotly markup."""
    n_rows = -(-len(X) // n_columns)
    traces, notes, axes = [], [], {}
    largest = float(np.abs(X).max()) or 1.0
    cells = style.grid(len(X), n_columns, gaps=(0.03, 0.36 / n_rows))
    for row, title, (suffix, x, y) in zip(X, titles, cells, strict=True):
        if view == "picture":
            trace, x_options, y_options = _picture(row, largest, suffix, (style.THRESHOLD, style.NEUTRAL))
        else:
            channels = np.arange(1, len(row) + 1)
            trace = {
                "type": "scatter",
                "mode": "lines",
                "x": channels,
                "y": row,
                "line": {"color": style.ACCENT},
            }
            is_left = x["domain"][0] == 0
            x_options = style.axis("Channel" * (y["domain"][0] == 0))
            limits = [min(X.min(), 0) - 0.05 * largest, 1.05 * largest]
            y_options = style.axis("Intensity" * is_left, range=limits, showticklabels=is_left)
        traces.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "name": ""})
        notes.append(style.panel_title(title, suffix))
        axes |= {f"xaxis{suffix}": x | x_options, f"yaxis{suffix}": y | y_options}
    height = 40 + (115 if view == "picture" else 150) * n_rows
    return style.figure(traces, height, annotations=notes, showlegend=False, **axes)


def the_problem() -> go.Figure:
    """Three collages: with known digits only, with an unknown one among them, and with that one alone."""
    known, unknown = (lambda text: style.coloured(text, style.KNOWN)), style.coloured("?", style.UNKNOWN)
    collages = {
        f"Known-only: {known('2, 0, 6')}": (2, 0, 6),
        f"Mixed: {known('2')}, {unknown}, {known('6')}": (2, 7, 6),
        f"Unknown-only: {unknown}": (None, 7, None),
    }
    images = handwritten_digits()
    traces, notes, axes = [], [], {}
    for (title, digits), (suffix, x, y) in zip(
        collages.items(), style.grid(3, 3, gaps=(0.05, 0)), strict=True
    ):
        tiles = [np.zeros((8, 8)) if d is None else images[d][3] * (-1 if d == 7 else 1) for d in digits]
        trace, x_options, y_options = _picture(np.hstack(tiles), 1, suffix, (style.UNKNOWN, style.KNOWN))
        traces.append(trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"})
        notes.append(style.panel_title(title, suffix, size=15))
        axes |= {f"xaxis{suffix}": x | x_options, f"yaxis{suffix}": y | y_options}
    return style.figure(traces, 110, annotations=notes, margin={"l": 2, "r": 2, "t": 26, "b": 2}, **axes)


def _picture(pixels: Array, largest: float, suffix: str, inks: tuple[str, str]) -> tuple[Spec, Spec, Spec]:
    """The trace and its axes. `inks` colour the negative and the positive pixels."""
    paper = style.translucent(style.NEUTRAL, 0.08)
    trace = {
        "type": "heatmap",
        "z": pixels.reshape(COLLAGE_SHAPE),
        "zmin": -largest,
        "zmax": largest,
        "colorscale": [[0, inks[0]], [0.5, paper], [1, inks[1]]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    x = {"visible": False, "constrain": "domain"}
    return trace, x, x | {"autorange": "reversed", "scaleanchor": f"x{suffix}"}
