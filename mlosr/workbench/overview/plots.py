"""The picture that introduces the problem."""

import numpy as np
import plotly.graph_objects as go

from mlosr.data.synthetic import handwritten_digits
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels
from mlosr.workbench.figures.rows import add_picture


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
        add_picture(panels, np.hstack(tiles), title, (style.UNKNOWN, style.KNOWN))
    return panels.figure(110, margin=style.margin(top=26, bottom=2), showlegend=False)
