"""A metric against one parameter, or two, and the parameters ranked."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sweep.run import Estimates, Point, Sweep
from mlosr.workbench.figures import style
from mlosr.workbench.figures.style import Spec

_HEIGHT = 420
_BEST = {"color": style.CATEGORIES[1], "width": 3}
_ESTIMATE = style.CATEGORIES[2]
_CURRENT = {"color": style.NEUTRAL, "width": 3, "dash": "dot"}


def sweep_figure(
    sweep: Sweep,
    summary: pd.DataFrame,
    best: Point | None,
    estimates: Estimates,
    preferred: Point | None,
    metric_title: str,
) -> go.Figure:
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
    mean, spread = summary["mean"].to_numpy(float), summary["std"].to_numpy(float)
    words = [
        f"{_with_spread(value, deviation, 3)} on {counted(count, 'split')}"
        for value, deviation, count in zip(mean, spread, summary["count"], strict=True)
    ]
    markers = {"x": places[0], "hovertext": words, "hoverinfo": "text"}
    if len(places) == 1:
        traces, y = _curve(markers, mean, spread), style.axis(metric_title)
    else:
        traces, y = _heat_map(sweep, markers | {"y": places[1]}, mean, spread, metric_title), axes[1]
    outlines = [_outline(sweep, sweep.current, "Your setting", _CURRENT, 0.4)]
    if best:
        outlines.append(_outline(sweep, best, "Best", _BEST, 0.48))
    if points := sorted(point for point in sweep.points() if not np.isnan(estimates.get(point, np.nan))):
        traces.append(_estimates(sweep, {point: estimates[point] for point in points}, preferred))
    traces = [{"showlegend": False} | trace for trace in traces]
    return style.figure(traces, _HEIGHT, x=axes[0], y=y, shapes=outlines, showlegend=True)


def ranking_figure(spans: pd.DataFrame, metric_title: str) -> go.Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": spans["span"].to_numpy(float),
        "y": [PARAMETERS[name].title for name in spans.index],
        "text": [f"{line.lowest:.3f} to {line.highest:.3f}" for line in spans.itertuples()],
        "textposition": "auto",
        "marker": {"color": style.translucent(style.ACCENT, 0.5)},
        "hoverinfo": "skip",
    }
    x = style.axis(f"Span of {metric_title}", rangemode="nonnegative")
    return style.figure([bars], _HEIGHT, x=x, y=style.axis("", autorange="reversed"))


def _with_spread(mean: float, deviation: float, decimals: int) -> str:
    """A mean and its standard deviation. One split has none."""
    return " ± ".join(f"{value:.{decimals}f}" for value in (mean, deviation) if not np.isnan(value))


def _estimates(sweep: Sweep, estimates: Estimates, preferred: Point | None) -> Spec:
    """A dashed curve, or a second figure in each cell of the map. A star marks the preferred point."""
    x, *y = (
        [values.index(point[axis]) for point in estimates]
        for axis, values in enumerate(sweep.values.values())
    )
    if y:
        figures = [
            f"({value:.2f}){' ★' if point == preferred else ''}".replace("0.", ".")
            for point, value in estimates.items()
        ]
        below = np.array(y[0]) - 0.2
        return {
            "x": x,
            "y": below,
            "mode": "text",
            "text": figures,
            "textfont": {"size": 12},
            "hoverinfo": "skip",
        }
    marker = {
        "symbol": ["star" if point == preferred else "diamond" for point in estimates],
        "size": [20 if point == preferred else 9 for point in estimates],
        "opacity": 1,
    }
    return {
        "x": x,
        "y": list(estimates.values()),
        "name": "Estimate from training rows",
        "showlegend": True,
        "mode": "lines+markers",
        "line": {"color": _ESTIMATE, "dash": "dash"},
        "marker": marker,
        "hovertext": [f"Estimate: {value:.3f}" for value in estimates.values()],
        "hoverinfo": "text",
    }


def _outline(sweep: Sweep, point: Point, name: str, line: Spec, reach: float) -> Spec:
    """A frame round a cell of the map, or a column of the curve. Unlike a marker, it takes no click."""
    x, *y = (values.index(value) for values, value in zip(sweep.values.values(), point, strict=True))
    height = {"y0": y[0] - reach, "y1": y[0] + reach} if y else {"yref": "y domain", "y0": 0, "y1": 1}
    half_width = reach if y else reach / 3
    frame = {"type": "rect", "x0": x - half_width, "x1": x + half_width, **height}
    return frame | {"name": name, "line": line, "showlegend": True}


def _curve(markers: Spec, mean: Array, spread: Array) -> list[Spec]:
    x, low, high = (values[~np.isnan(spread)] for values in (markers["x"], mean - spread, mean + spread))
    band = {
        "x": np.concatenate([x, x[::-1]]),
        "y": np.concatenate([high, low[::-1]]),
        "mode": "none",
        "fill": "toself",
        "fillcolor": style.translucent(style.ACCENT, 0.2),
        "hoverinfo": "skip",
    }
    look = {"mode": "lines+markers", "line": {"color": style.ACCENT}, "marker": {"size": 12}}
    return [band, markers | {"y": mean, "name": "Test rows", "showlegend": True} | look]


def _heat_map(sweep: Sweep, markers: Spec, mean: Array, spread: Array, title: str) -> list[Spec]:
    cells = np.full([len(values) for values in sweep.values.values()][::-1], np.nan)
    cells[markers["y"], markers["x"]] = mean
    shades = [[0, style.translucent(style.ACCENT, 0.05)], [1, style.translucent(style.ACCENT, 0.8)]]
    bar = {"title": {"text": title, "side": "right"}, "thickness": 10}
    heat = {"type": "heatmap", "z": cells, "colorscale": shades, "colorbar": bar, "hoverinfo": "skip"}
    # A heat map's cells cannot be selected, so clicks go to unseen markers.
    figures = [
        _with_spread(value, deviation, 2).replace(" ", "").replace("0.", ".")
        for value, deviation in zip(mean, spread, strict=True)
    ]
    labels = {
        "mode": "markers+text",
        "text": figures,
        "textfont": {"size": 12},
        "marker": {"size": 30, "opacity": 0},
        # Above the cell's middle, which leaves room for the estimate.
        "y": markers["y"] + 0.18,
    }
    return [heat, markers | labels]
