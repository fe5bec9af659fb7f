"""The rows and the features under each of LSMM's metrics."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.workbench.experiment.projection import axis_titles
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels, even_columns
from mlosr.workbench.lsmm.embeddings import Embeddings


def side_by_side(embeddings: Embeddings, groups: dict[str, Array], colour_by: str) -> go.Figure:
    colours = {"label": (style.NEUTRAL, style.ACCENT), "unknown": (style.KNOWN, style.UNKNOWN)}
    palette = colours.get(colour_by, style.CATEGORIES)
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False}
    panels = Panels(len(embeddings.panels), even_columns(len(embeddings.panels)), gap=0.012, row_gap=0.25)
    for layout in embeddings.panels:
        points = layout.points.astype(np.float32)
        traces = [
            {
                "type": "scatter",
                "mode": "markers",
                "name": style.plain(name),
                "x": points[members, 0],
                "y": points[members, 1],
                "marker": {"color": colour, "size": 4, "opacity": 0.85},
                "hoverinfo": "skip",
            }
            for (name, members), colour in zip(groups.items(), palette, strict=False)
        ]
        x, y = (style.axis(title, **bare) for title in axis_titles(layout.projection))
        panels.add(traces, f"<b>{layout.title}</b>", x, y, to_scale=True)
    return panels.figure(
        50 + 225 * panels.n_rows,
        legend={
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
        margin=style.margin(top=24, bottom=62) | {"l": 34},
        plot_bgcolor=style.translucent(style.NEUTRAL, 0.08),
    )


def stressed_features(names: list[str], shares: dict[str, Array]) -> go.Figure:
    colours = (style.NEUTRAL, *style.CATEGORIES, style.THRESHOLD)
    traces = [
        {"type": "bar", "name": title, "y": values, "marker": {"color": colour}}
        for (title, values), colour in zip(shares.items(), colours, strict=False)
    ]
    ticks = style.named_ticks(names, 28)
    return style.figure(
        traces,
        290,
        x=style.axis("Feature", **ticks),
        y=style.axis("Share of the spread", tickformat=style.PERCENT_TICKS),
    )
