"""Rows drawn as themselves: curves and pictures."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.data.synthetic import COLLAGE_SHAPE, handwritten_digits
from mlosr.experiments.explanation import Reconstruction
from mlosr.plots import style
from mlosr.plots.panels import Panels

_LARGEST_GAIN = 4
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
            _add_picture(panels, row / largest, title, (style.translucent(style.NEUTRAL, 0.4), colour))
        else:
            curve = {"mode": "lines", "name": "", "x0": 1, "y": row, "line": {"color": colour}}
            panels.add([curve], title, style.axis("Channel"), style.axis("Intensity", range=limits))
    height = row_height * panels.n_rows + (20 if view == "picture" else 35)
    return panels.figure(height, showlegend=False, margin=style.margin(top=title_height + 4))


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
