"""The numbers from which verdict.js scores at any false-alarm rate, and the chart of the two spaces."""

from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlosr.drawing.scripts import packed
from mlosr.experiment.detect import DetectRun
from mlosr.workbench.figures import style

FOLDER = Path(__file__).parent


def detectors_data(run: DetectRun) -> dict[str, Any]:
    places, n_colours = {key: place for place, key in enumerate(run.methods)}, len(style.CATEGORIES)
    detectors = [
        {
            "name": run.methods[key].title,
            "colour": style.CATEGORIES[places[key] % n_colours],
            "dashed": places[key] >= n_colours,
            "seesBatch": run.methods[key].sees_batch,
            "scores": packed(scan.scores),
            "pValues": packed(scan.p_values),
        }
        for key, scan in run.scans.items()
    ]
    return {
        "isUnknown": run.problem.split.is_unknown.astype(int).tolist(),
        "rate": run.false_alarm_rate,
        "detectors": detectors,
        "groups": [
            {"name": name, "rows": np.flatnonzero(has).tolist()} for name, has in run.unknown_groups()
        ],
    }


def spaces(aurocs: dict[str, tuple[float, float]]) -> go.Figure:
    """Two bars for each detector: its AUROC on the features, and under LSMM's metric."""
    looks = (("Features", style.NEUTRAL), ("LSMM's metric", style.ACCENT))
    traces = [
        {
            "type": "bar",
            "name": name,
            "y": values,
            "marker": {"color": colour},
            "text": [f"{value:.2f}" for value in values],
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for (name, colour), values in zip(looks, np.transpose(list(aurocs.values())), strict=True)
    ]
    chance = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0.5, "y1": 0.5}
    return style.figure(
        traces,
        400,
        x=style.axis("Detector", **style.named_ticks(aurocs, 24)),
        y=style.axis("AUROC", range=[0, 1.08]),
        shapes=[chance | {"line": {"color": style.THRESHOLD, "dash": "dot"}}],
    )
