"""Rows drawn as themselves: curves and pictures."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.data.synthetic import COLLAGE_SHAPE
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels

_IMAGE_AXIS = {"visible": False, "constrain": "domain"}


def gallery(
    X: Array, titles: list[str], view: str, n_columns: int = 3, colours: Sequence[str] | None = None
) -> go.Figure:
    """One small curve or picture for each row of X, all on one scale. Titles are plotly markup."""
    title_height = 20 * (1 + max(title.count("<br>") for title in titles))
    row_height = title_height + (80 if view == "picture" else 140 if len(X) == n_columns > 1 else 115)
    panels = Panels(
        len(X), n_columns, row_gap=(title_height + (10 if view == "picture" else 40)) / row_height
    )
    largest = float(np.abs(X).max()) or 1.0
    limits = [min(X.min(), 0) - 0.05 * largest, 1.05 * largest]
    for row, title, colour in zip(X, titles, colours or [style.ACCENT] * len(X), strict=True):
        if view == "picture":
            add_picture(panels, row / largest, title, (style.translucent(style.NEUTRAL, 0.4), colour))
        else:
            curve = {"mode": "lines", "name": "", "x0": 1, "y": row, "line": {"color": colour}}
            panels.add([curve], title, style.axis("Channel"), style.axis("Intensity", range=limits))
    height = row_height * panels.n_rows + (20 if view == "picture" else 35)
    return panels.figure(height, showlegend=False, margin=style.margin(top=title_height + 4))


def add_picture(panels: Panels, pixels: Array, title: str, inks: tuple[str, str]) -> None:
    """Adds a panel with a picture, whose pixels at −1 and at 1 have the two `inks`."""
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
