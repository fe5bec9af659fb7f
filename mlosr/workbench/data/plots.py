"""A data set's labels, and where a split sends its rows."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.data.dataset import Dataset
from mlosr.data.statistics import cooccurrence
from mlosr.workbench.figures import style

MAX_LABELS = 20


def row_counts(counts: dict[str, int]) -> go.Figure:
    kinds = {
        "training": ("Training", style.NEUTRAL),
        "known-only": ("Test: known-only", style.KNOWN),
        "mixed": ("Test: mixed", style.UNKNOWN),
        "unknown-only": ("Test: unknown-only", style.UNKNOWN),
    }
    if counts["left out"]:
        kinds["left out"] = ("Left out", style.translucent(style.NEUTRAL, 0.25))
    names, colours = zip(*kinds.values(), strict=True)
    hatches = ["/" if kind == "mixed" else "" for kind in kinds]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [counts[kind] for kind in kinds],
        "y": names,
        "marker": {"color": colours, "pattern": {"shape": hatches}},
        "texttemplate": "%{x:,}",
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    return style.figure(
        [bars],
        170,
        x=style.axis("Rows", range=[0, 1.25 * max(counts.values())]),
        y=style.axis("", autorange="reversed", dtick=1),
        margin=style.margin(top=0),
    )


def label_shares(shares: pd.DataFrame) -> go.Figure:
    end = 1.08 * max(shares.to_numpy().max(), 0.01)
    diagonal = {
        "type": "scatter",
        "mode": "lines",
        "x": [0, end],
        "y": [0, end],
        "line": {"color": style.NEUTRAL, "dash": "dot"},
        "hoverinfo": "skip",
    }
    labels = {
        "type": "scatter",
        "mode": "markers",
        "x": shares["training"].to_numpy(),
        "y": shares["test"].to_numpy(),
        "text": [style.plain(name) for name in shares.index],
        "marker": {"color": style.KNOWN, "size": 10, "opacity": 0.8},
        "cliponaxis": False,
        "hovertemplate": "%{text}: %{x:.1%} in training, %{y:.1%} in the test rows<extra></extra>",
    }
    scale = {"range": [0, end], "tickformat": ".1~%"}
    return style.figure(
        [diagonal, labels],
        230,
        x=style.axis("Share of the training rows", **scale),
        y=style.axis("Share of known-only<br>test rows", **scale),
        showlegend=False,
        margin=style.margin(top=10),
    )


def frequencies(data: Dataset, unknown: Collection[str]) -> go.Figure:
    columns = _shown(data, unknown)
    counts, is_unknown = (
        data.Y.sum(axis=0)[columns],
        np.array([data.label_names[c] in unknown for c in columns]),
    )
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": role,
            "x": counts[members],
            "y": np.flatnonzero(members),
            "width": 0.8,
            "marker": {"color": style.ROLES[role]},
            "hovertemplate": "%{x:,} rows",
        }
        for role, members in (("known", ~is_unknown), ("unknown", is_unknown))
    ]
    y = style.axis("Label", autorange="reversed", **_ticks(data, columns, 30))
    return style.figure(traces, _height(columns), x=style.axis("Rows with the label"), y=y, barmode="overlay")


def cooccurrences(data: Dataset, unknown: Collection[str]) -> go.Figure:
    columns = _shown(data, unknown)
    together = cooccurrence(data.Y[:, columns])
    shares = together / np.maximum(together.diagonal(), 1)[:, None]
    np.fill_diagonal(shares, np.nan)
    trace = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": np.nanmax(shares, initial=0.01),
        "colorscale": [[0, style.translucent(style.ACCENT, 0.04)], [1, style.ACCENT]],
        "colorbar": {"tickformat": style.PERCENT_TICKS, "thickness": 10},
        "hovertemplate": "%{z:.0%} of the rows with %{y} have %{x}<extra></extra>",
    }
    ticks = _ticks(data, columns, 14) | {"showgrid": False, "zeroline": False}
    x, y = (
        style.axis("…the share that also have", **ticks),
        style.axis("Of the rows with…", autorange="reversed", **ticks),
    )
    return style.figure([trace], _height(columns), x=x, y=y)


def _shown(data: Dataset, unknown: Collection[str]) -> Array:
    """The labels to draw, commonest first. Up to half of the places are reserved for unknown ones."""
    commonest = np.argsort(-data.Y.sum(axis=0), kind="stable")
    hidden = [column for column in commonest if data.label_names[column] in unknown][: MAX_LABELS // 2]
    shown = list(dict.fromkeys([*hidden, *commonest]))[:MAX_LABELS]
    return commonest[np.isin(commonest, shown)]


def _ticks(data: Dataset, columns: Array, limit: int) -> style.Spec:
    return style.named_ticks((data.label_names[column] for column in columns), limit)


def _height(columns: Array) -> int:
    return max(270, 130 + 19 * len(columns))
