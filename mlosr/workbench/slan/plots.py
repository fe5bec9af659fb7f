"""One row's votes."""

import numpy as np
import plotly.graph_objects as go

from mlosr.experiment.slan import SlanRun
from mlosr.workbench.figures import style
from mlosr.workbench.figures.style import Spec


def row_votes(run: SlanRun, position: int) -> go.Figure:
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
        350 if len(labels) > 12 else 240,
        x=x,
        y=style.axis("Residual (log scale)", type="log", dtick=1),
    )
