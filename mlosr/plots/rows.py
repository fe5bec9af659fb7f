"""Rows drawn as themselves: curves and pictures."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.data.synthetic import COLLAGE_SHAPE, handwritten_digits
from mlosr.plots import style
from mlosr.plots.panels import Panels

_IMAGE_AXIS = {"visible": False, "constrain": "domain"}


def gallery(X: Array, titles: list[str], view: str, n_columns: int = 3) -> go.Figure:
    """One small curve or picture for each row of X, all on one scale. Titles are plotly markup."""
    panels = Panels(len(X), n_columns)
    largest = float(np.abs(X).max()) or 1.0
    limits = [min(X.min(), 0) - 0.05 * largest, 1.05 * largest]
    for row, title in zip(X, titles, strict=True):
        if view == "picture":
            _add_picture(panels, row / largest, title, (style.THRESHOLD, style.ACCENT))
        else:
            curve = {"mode": "lines", "name": "", "x0": 1, "y": row, "line": {"color": style.ACCENT}}
            panels.add([curve], title, style.axis("Channel"), style.axis("Intensity", range=limits))
    return panels.figure(
        (40 + 100 * panels.n_rows) if view == "picture" else (50 + 135 * panels.n_rows), showlegend=False
    )


def the_problem() -> go.Figure:
    """Three collages: with known digits only, with an unknown one among them, and with that one alone."""
    images, blank = handwritten_digits(), np.zeros((8, 8))
    two, zero, six, unknown = images[2][3], images[0][3], images[6][3], -images[7][3]
    mark = {text: style.coloured(text, style.UNKNOWN if text == "?" else style.KNOWN) for text in "206?"}
    collages = {
        "Known-only: {}, {}, {}".format(*map(mark.get, "206")): (two, zero, six),
        "Mixed: {}, {}, {}".format(*map(mark.get, "2?6")): (two, unknown, six),
        f"Unknown-only: {mark['?']}": (blank, unknown, blank),
    }
    panels = Panels(3, 3, gap=0.05)
    for title, tiles in collages.items():
        _add_picture(panels, np.hstack(tiles), title, (style.UNKNOWN, style.KNOWN))
    return panels.figure(110, margin=style.margin(top=26, bottom=2), showlegend=False)


def _add_picture(panels: Panels, pixels: Array, title: str, inks: tuple[str, str]) -> None:
    """`inks` colour the pixels at −1 and at 1."""
    trace = {
        "type": "heatmap",
        "z": pixels.reshape(COLLAGE_SHAPE),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, inks[0]], [0.5, style.translucent(style.NEUTRAL, 0.08)], [1, inks[1]]],
        "showscale": False,
        "hoverinfo": "skip",
    }
    panels.add([trace], title, _IMAGE_AXIS, _IMAGE_AXIS | {"autorange": "reversed"}, to_scale=True)
