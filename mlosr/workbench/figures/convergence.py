"""An objective, step by step."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.workbench.figures import style


def loss_curve(losses: Array, step_name: str, height: int = 290) -> go.Figure:
    steps = np.arange(len(losses))
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": steps,
        "y": losses,
        "line": {"color": style.ACCENT},
    }
    steep = losses.min() > 0 and losses.max() > 30 * losses.min()
    return style.figure(
        [trace],
        height,
        x=style.axis(step_name, dtick=1 if len(steps) < 12 else None),
        y=style.axis("Objective (log scale)", type="log") if steep else style.axis("Objective"),
    )
