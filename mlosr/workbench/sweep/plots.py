"""A metric against one parameter, or two."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.workbench.figures import style
from mlosr.workbench.figures.style import Spec
from mlosr.workbench.settings.parameters import PARAMETERS
from mlosr.workbench.sweep.run import Point, Sweep

_HEIGHT = 350
_BEST = {"color": style.CATEGORIES[1], "width": 3}
_CURRENT = {"color": style.NEUTRAL, "width": 3, "dash": "dot"}


def sweep_figure(sweep: Sweep, summary: pd.DataFrame, best: Point | None, metric_title: str) -> go.Figure:
    """A curve or a heat map, with the values evenly spaced whatever their scale."""
    places = [np.searchsorted(values, summary[name]) for name, values in sweep.values.items()]
    axes = [
        style.axis(
            PARAMETERS[name].title,
            range=[-0.5, len(values) - 0.5],
            zeroline=False,
            **style.named_ticks((f"{value:g}" for value in values), 10),
        )
        for name, values in sweep.values.items()
    ]
    mean, spread = summary["mean"].to_numpy(float), summary["std"].fillna(0).to_numpy(float)
    words = [f"{value:.3f} ± {deviation:.3f}" for value, deviation in zip(mean, spread, strict=True)]
    markers = {"x": places[0], "hovertext": words, "hoverinfo": "text"}
    if len(places) == 1:
        traces, y = _curve(markers, mean, spread), style.axis(metric_title)
    else:
        traces, y = _heat_map(sweep, markers | {"y": places[1]}, mean, spread, metric_title), axes[1]
    outlines = [_outline(sweep, sweep.current, "Your setting", _CURRENT, 0.4)]
    if best:
        outlines.append(_outline(sweep, best, "Best", _BEST, 0.48))
    traces = [trace | {"showlegend": False} for trace in traces]
    return style.figure(traces, _HEIGHT, x=axes[0], y=y, shapes=outlines, showlegend=True)


def _outline(sweep: Sweep, point: Point, name: str, line: Spec, reach: float) -> Spec:
    """A frame round a cell of the map, or a column of the curve. Unlike a marker, it takes no click."""
    x, *y = (values.index(value) for values, value in zip(sweep.values.values(), point, strict=True))
    height = {"y0": y[0] - reach, "y1": y[0] + reach} if y else {"yref": "y domain", "y0": 0, "y1": 1}
    half_width = reach if y else reach / 3
    frame = {"type": "rect", "x0": x - half_width, "x1": x + half_width, **height}
    return frame | {"name": name, "line": line, "showlegend": True}


def _curve(markers: Spec, mean: Array, spread: Array) -> list[Spec]:
    band = {
        "x": np.concatenate([markers["x"], markers["x"][::-1]]),
        "y": np.concatenate([mean + spread, (mean - spread)[::-1]]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": style.translucent(style.ACCENT, 0.2),
        "hoverinfo": "skip",
    }
    look = {"mode": "lines+markers", "line": {"color": style.ACCENT}, "marker": {"size": 12}}
    return [band, markers | {"y": mean} | look]


def _heat_map(sweep: Sweep, markers: Spec, mean: Array, spread: Array, title: str) -> list[Spec]:
    cells = np.full([len(values) for values in sweep.values.values()][::-1], np.nan)
    cells[markers["y"], markers["x"]] = mean
    shades = [[0, style.translucent(style.ACCENT, 0.05)], [1, style.translucent(style.ACCENT, 0.8)]]
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10}
    heat = {"type": "heatmap", "z": cells, "colorscale": shades, "colorbar": bar, "hoverinfo": "skip"}
    # A heat map's cells cannot be selected, so clicks go to unseen markers.
    figures = [
        f"{value:.2f}±{deviation:.2f}".replace("0.", ".")
        for value, deviation in zip(mean, spread, strict=True)
    ]
    labels = {
        "mode": "markers+text",
        "text": figures,
        "textfont": {"size": 12},
        "marker": {"size": 30, "opacity": 0},
    }
    return [heat, markers | labels]
