"""The LSMM page's charts of labels and features."""

import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.workbench.figures import style

_HEIGHT = 420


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
        {"type": "bar", "name": style.plain(title), "y": values, "marker": {"color": colour}}
        for (title, values), colour in zip(shares.items(), colours, strict=False)
    ]
    ticks = style.named_ticks(names, 28)
    return style.figure(
        traces,
        _HEIGHT,
        x=style.axis("Feature", **ticks),
        y=style.axis("Share of the spread", tickformat=style.PERCENT_TICKS),
    )
