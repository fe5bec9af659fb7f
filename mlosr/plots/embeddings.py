"""The rows and the features under each of LSMM's metrics."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.experiments.lsmm_views import Embeddings
from mlosr.plots import style


def side_by_side(embeddings: Embeddings, groups: dict[str, Array], colour_by: str, method: str) -> go.Figure:
    colours = {"label": (style.NEUTRAL, style.ACCENT), "unknown": (style.KNOWN, style.UNKNOWN)}
    panels = embeddings.panels
    n_columns = len(panels) if len(panels) <= 4 else 3 if len(panels) in (5, 6, 9) else 4
    n_rows = -(-len(panels) // n_columns)
    direction = "PC" if method == "pca" else "t-SNE"
    traces, titles, axes = [], [], {}
    for panel, (suffix, x, y) in zip(
        panels, style.grid(len(panels), n_columns, gaps=(0.015, 0.25 / n_rows)), strict=True
    ):
        points = panel.points.astype(np.float32)
        traces += [
            {
                "type": "scatter",
                "mode": "markers",
                "name": style.plain(name),
                "legendgroup": name,
                "showlegend": not suffix,
                "x": points[members, 0],
                "y": points[members, 1],
                "xaxis": f"x{suffix}",
                "yaxis": f"y{suffix}",
                "marker": {"color": colour, "size": 4, "opacity": 0.8},
                "hoverinfo": "skip",
            }
            for (name, members), colour in zip(
                groups.items(), colours.get(colour_by, style.CATEGORIES), strict=False
            )
        ]
        agreement = "–" if np.isnan(panel.agreement) else f"{panel.agreement:.0%}"
        titles.append(style.panel_title(f"<b>{panel.title}</b><br>agreement {agreement}", suffix))
        bare = {
            "showticklabels": False,
            "showgrid": False,
            "zeroline": False,
            "showline": True,
            "mirror": True,
        }
        is_left, is_low = x["domain"][0] == 0, y["domain"][0] == 0
        axes[f"xaxis{suffix}"] = x | style.axis(f"{direction} 1, turned" * is_low, **bare)
        axes[f"yaxis{suffix}"] = y | style.axis(
            f"{direction} 2, turned" * is_left, scaleanchor=f"x{suffix}", **bare
        )
    legend = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "itemsizing": "constant"}
    margin = {"l": 10, "r": 4, "t": 42, "b": 60}
    look = {"legend": legend, "margin": margin, "plot_bgcolor": style.translucent(style.NEUTRAL, 0.08)}
    return style.figure(traces, 50 + 240 * n_rows, annotations=titles, **look, **axes)


def stressed_features(names: list[str], shares: dict[str, Array]) -> go.Figure:
    colours = (style.NEUTRAL, *style.CATEGORIES, style.THRESHOLD)
    traces = [
        {"type": "bar", "name": title, "y": values, "marker": {"color": colour}}
        for (title, values), colour in zip(shares.items(), colours, strict=False)
    ]
    ticks = {"tickvals": list(range(len(names))), "ticktext": [style.plain(name, 28) for name in names]}
    return style.figure(
        traces, 290, x=style.axis("Feature", **ticks), y=style.axis("Share of the spread", tickformat=".0%")
    )
