"""SLAN's residuals against ρₖ, and its votes: the numbers for this folder's scripts, and one row's votes."""

from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlosr.slan import vote
from mlosr.workbench.drawing.scripts import packed
from mlosr.workbench.figures import style
from mlosr.workbench.figures.style import Spec
from mlosr.workbench.slan.run import SlanRun

FOLDER = Path(__file__).parent
MAX_SMALL_MULTIPLES = 60


def vote_data(run: SlanRun) -> dict[str, Any]:
    """What vote.js needs to count the votes at every stop of τ's slider."""
    split, model = run.problem.split, run.model
    taus = np.union1d(np.arange(101) / 100, model.tau)
    training = model.training_residuals_
    return {
        "labels": split.known_labels,
        "isUnknown": split.is_unknown.astype(int).tolist(),
        "residuals": packed(run.residuals),
        "training": [packed(training[has_label == 1, k]) for k, has_label in enumerate(split.Y_train.T)],
        "tau": model.tau,
        "taus": taus.tolist(),
        "thresholds": packed(vote.thresholds(training, split.Y_train, taus)),
    }


def commonest_voters(run: SlanRun) -> list[int]:
    counts = run.problem.split.Y_train.sum(axis=0)[run.voters]
    return sorted(run.voters[np.argsort(-counts, kind="stable")[:MAX_SMALL_MULTIPLES]].tolist())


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
