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
        self._layout: Spec = {"annotations": [], "shapes": []}

    def add(
        self,
        traces: list[Spec],
        title: str,
        x: Spec,
        y: Spec,
        *,
        to_scale: bool = False,
        line_at: float | None = None,
    ) -> None:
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
        if line_at is not None:
            self._layout["shapes"].append(style.vertical_line(line_at, suffix))

    def figure(self, height: int, **layout: Any) -> go.Figure:
        return style.figure(self._traces, height, **self._layout, **layout)


def even_columns(count: int) -> int:
    """A number of columns, up to four, that leaves few gaps in the last row."""
    return 3 if count in (5, 6, 9) else min(count, 4)


def _span(position: int, count: int, gap: float) -> list[float]:
    size = (1 - gap * (count - 1)) / count
    return [position * (size + gap), min(1, position * (size + gap) + size)]
