"""How scores become flags: the vote, and ROC curves."""

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import roc_curve

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.experiments.slan_run import SlanRun
from mlosr.plots import style

_MAX_CURVE_POINTS = 120


def vote_counts(run: SlanRun) -> go.Figure:
    is_unknown, counts = run.problem.split.is_unknown, np.arange(len(run.voters) + 1)
    traces = [
        {
            "type": "bar",
            "name": f"{role} test rows",
            "x": counts,
            "y": np.bincount(votes, minlength=len(counts)) / len(votes),
            "marker": {"color": style.ROLES[role]},
        }
        for role, votes in (("known", run.votes[~is_unknown]), ("unknown", run.votes[is_unknown]))
        if len(votes)
    ]
    return style.figure(
        traces,
        290,
        x=style.axis("Labels that vote unknown", dtick=1 + len(counts) // 15),
        y=style.axis("Share of the group", tickformat=".0%"),
        shapes=[style.vertical_line(run.votes_needed - 0.5)],
    )


def roc(is_unknown: Array, detectors: dict[str, tuple[Array, Array]], height: int = 290) -> go.Figure:
    """One curve for each detector's scores, with a dot where its flags put it."""
    chance = {"color": style.NEUTRAL, "dash": "dot", "width": 1}
    traces: list[style.Spec] = [
        {"type": "scatter", "mode": "lines", "name": "chance", "x": [0, 1], "y": [0, 1], "line": chance}
    ]
    traces[0]["showlegend"] = len(detectors) <= 2
    colours = [style.CATEGORIES[position % len(style.CATEGORIES)] for position in range(len(detectors))]
    for position, (name, (scores, _)) in enumerate(detectors.items()):
        false_alarms, caught = _curve(is_unknown, scores)
        line = {
            "color": colours[position],
            "width": 2.5,
            "dash": "solid" if position < len(style.CATEGORIES) else "dash",
        }
        traces.append(
            {"mode": "lines", "name": style.plain(name), "x": false_alarms, "y": caught, "line": line}
        )
    traces.append(
        {
            "mode": "markers",
            "name": "",
            "text": [style.plain(name) for name in detectors],
            "x": [flagged[~is_unknown].mean() for _, flagged in detectors.values()],
            "y": [flagged[is_unknown].mean() for _, flagged in detectors.values()],
            "marker": {"color": colours, "size": 12, "line": {"color": style.THRESHOLD, "width": 2}},
            "showlegend": False,
        }
    )
    share = {"tickformat": ".0%", "range": [-0.03, 1.04]}
    beside = {"legend": {"orientation": "v", "tracegroupgap": 0}, "margin": style.margin(top=2)}
    return style.figure(
        traces,
        height,
        x=style.axis("False alarms", **share),
        y=style.axis("Unknown rows caught", **share),
        **(beside if len(detectors) > 2 else {}),
    )


@stage
def _curve(is_unknown: Array, scores: Array) -> tuple[Array, Array]:
    false_alarms, caught, _ = roc_curve(is_unknown, scores)
    kept = np.unique(np.linspace(0, len(caught) - 1, _MAX_CURVE_POINTS).astype(int))
    return false_alarms[kept], caught[kept]


def caught_by_group(groups: list[tuple[str, int]], shares: dict[str, list[float]]) -> go.Figure:
    """A cell for each detector and group of unknown rows."""
    heatmap = {
        "type": "heatmap",
        "z": list(shares.values()),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [
            [0, style.translucent(style.UNKNOWN, 0.03)],
            [1, style.translucent(style.UNKNOWN, 0.8)],
        ],
        "showscale": False,
        "texttemplate": "%{z:.0%}" if len(groups) <= 18 else "",
        "textfont": {"size": 13},
        "hovertemplate": "%{y} catches %{z:.0%} of %{x}<extra></extra>",
        "xgap": 2,
        "ygap": 2,
    }
    columns = style.named_ticks((name for name, _ in groups), 18)
    columns["ticktext"] = [
        f"{name} ({size:,})" for name, (_, size) in zip(columns["ticktext"], groups, strict=True)
    ]
    bare = {"showgrid": False, "zeroline": False}
    return style.figure(
        [heatmap],
        70 + 23 * len(shares) + 90 * (len(groups) > 5),
        x=style.axis("Unknown rows (how many)", **columns, **bare),
        y=style.axis("Detector", autorange="reversed", **style.named_ticks(shares, 24), **bare),
        margin=style.margin(top=4),
    )
