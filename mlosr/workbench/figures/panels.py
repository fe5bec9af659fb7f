"""Small multiples. plotly's own `make_subplots` is too slow to follow a slider."""

from typing import Any

import plotly.graph_objects as go

from mlosr.workbench.figures import style
from mlosr.workbench.figures.style import Spec


class Panels:
    """A grid that is filled row by row. Only the outer panels show their axes' titles."""

    def __init__(self, count: int, n_columns: int, *, gap: float = 0.03, row_gap: float = 0.4) -> None:
        self.n_rows = -(-count // n_columns)
        self._count, self._n_columns, self._gaps = count, n_columns, (gap, row_gap / self.n_rows)
        self._traces: list[Spec] = []
        self._layout: Spec = {"annotations": []}

    def add(self, traces: list[Spec], title: str, x: Spec, y: Spec, *, to_scale: bool = False) -> None:
        """Adds the next panel, under a title in plotly's markup. The first supplies the legend."""
        position = len(self._layout["annotations"])
        row, column = divmod(position, self._n_columns)
        suffix = str(position + 1) if position else ""
        x = x | {"domain": _span(column, self._n_columns, self._gaps[0]), "anchor": f"y{suffix}"}
        y = y | {"domain": _span(self.n_rows - 1 - row, self.n_rows, self._gaps[1]), "anchor": f"x{suffix}"}
        if position < self._count - self._n_columns:
            x.pop("title", None)
        if column:
            y |= {"title": None, "showticklabels": False}
        if to_scale:
            y["scaleanchor"] = f"x{suffix}"
        self._layout |= {f"xaxis{suffix}": x, f"yaxis{suffix}": y}
        on_axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": not position}
        self._traces += [trace | on_axes | {"legendgroup": trace.get("name")} for trace in traces]
        above = {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "x": 0.5, "y": 1}
        self._layout["annotations"].append(style.note(title, xanchor="center", **above))

    def figure(self, height: int, **layout: Any) -> go.Figure:
        return style.figure(self._traces, height, **self._layout, **layout)


def _span(position: int, count: int, gap: float) -> list[float]:
    size = (1 - gap * (count - 1)) / count
    return [position * (size + gap), min(1, position * (size + gap) + size)]
