"""The LSMM page's charts of labels and features, and the data of its animated panels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.lsmm.layouts import EmbeddingLayout
from mlosr.workbench.figures import style

_HEIGHT = 420
_PALETTES = {"label": (style.NEUTRAL, style.ACCENT), "unknown": (style.KNOWN, style.UNKNOWN)}


def gains(aucs: dict[str, tuple[float, float]]) -> go.Figure:
    changes = [after - before for before, after in aucs.values()]
    bars = {
        "type": "bar",
        "y": changes,
        "marker": {"color": [style.ACCENT if change > 0 else style.NEUTRAL for change in changes]},
        "text": [f"{before:.2f} → {after:.2f}" for before, after in aucs.values()],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertext": [style.plain(name) for name in aucs],
        "hoverinfo": "text",
    }
    return style.figure(
        [bars],
        _HEIGHT,
        x=style.axis("Label", **style.named_ticks(aucs, 28)),
        y=style.axis("Gain in ML-kNN's AUC"),
    )


def top_features(names: list[str], shares: dict[str, Array]) -> go.Figure:
    colours = (style.NEUTRAL, *style.CATEGORIES, style.THRESHOLD)
    traces = [
        {"type": "bar", "name": title, "y": values, "marker": {"color": colour}}
        for (title, values), colour in zip(shares.items(), colours, strict=False)
    ]
    ticks = style.named_ticks(names, 28)
    return style.figure(
        traces,
        _HEIGHT,
        x=style.axis("Feature", **ticks),
        y=style.axis("Share of the spread", tickformat=style.PERCENT_TICKS),
    )


def panel(
    embeddings: Embeddings,
    layouts: Sequence[EmbeddingLayout],
    title: str,
    colours: dict[str, Array],
    colour_by: str,
    neighbours: Array,
    distance_auroc: float,
) -> dict[str, Any]:
    """A panel of glide.js: the test rows shown, and then the chosen row's training `neighbours`.

    Whatever the colours stand for, the unknown rows are ringed.
    """
    split = embeddings.problem.split
    palette = _PALETTES.get(colour_by, style.CATEGORIES)
    groups: list[dict[str, Any]] = [
        {"name": name, "colour": colour} for name, colour in zip(colours, palette, strict=False)
    ]
    if colour_by == "unknown":
        # The ring's entry in the legend names them.
        groups[-1]["name"] = None
    diamond = {"shape": "diamond", "size": 3.6, "opacity": 1}
    groups += [
        diamond | {"colour": style.NEUTRAL, "name": "neighbour" if len(neighbours) else None},
        diamond | {"colour": style.ACCENT if colour_by == "label" else style.NEUTRAL},
    ]
    linked = split.train_rows[neighbours].tolist()
    return {
        "title": title,
        "axes": layouts[-1].axis_titles(),
        "rows": split.test_rows[embeddings.rows].tolist() + linked,
        "linked": linked,
        "unknown": np.flatnonzero(split.is_unknown[embeddings.rows]).tolist(),
        "auroc": None if math.isnan(distance_auroc) else f"{distance_auroc:.2f}",
        "groups": groups,
        "group": np.argmax(list(colours.values()), axis=0).tolist()
        + (len(colours) + split.Y_train[neighbours, embeddings.label]).tolist(),
        "frames": [
            np.vstack([layout.test, layout.training[neighbours]]).round(3).tolist() for layout in layouts
        ],
    }
