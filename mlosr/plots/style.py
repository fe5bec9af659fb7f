"""One look for every chart. The colours suit colour-blind readers, on light and dark backgrounds."""

import html
from typing import Any

import plotly.graph_objects as go

KNOWN = "#2B8CD6"
UNKNOWN = "#E8820C"
THRESHOLD = "#C2479B"
NEUTRAL = "#8A8F98"
ACCENT = "#009E73"
ROLES = {"known": KNOWN, "unknown": UNKNOWN, "training": NEUTRAL}
CATEGORIES = (ACCENT, "#8E6BD9", "#D4B106", "#56B4E9", "#D55E00", "#CC79A7", "#7A9A01", "#8C613C")

Spec = dict[str, Any]


def figure(
    traces: list[Spec], height: int, *, x: Spec | None = None, y: Spec | None = None, **layout: Any
) -> go.Figure:
    base = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "font": {"size": 14},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}},
        "xaxis": x or {},
        "yaxis": y or {},
    }
    if "annotations" in layout:
        layout["annotations"] = [note | {"opacity": 1} for note in layout["annotations"]]
    return go.Figure({"data": traces, "layout": base | layout})


def axis(title: str, **options: Any) -> Spec:
    return {"title": {"text": title, "standoff": 12}, "automargin": True, **options}


def grid(n_panels: int, n_columns: int, *, gaps: tuple[float, float]) -> list[tuple[str, Spec, Spec]]:
    """For each panel, row by row: the suffix of its axes' names, and where its x and y axes lie."""
    n_rows = -(-n_panels // n_columns)

    def span(position: int, count: int, gap: float) -> list[float]:
        size = (1 - gap * (count - 1)) / count
        return [position * (size + gap), min(1, position * (size + gap) + size)]

    cells = []
    for panel in range(n_panels):
        row, column = divmod(panel, n_columns)
        suffix = str(panel + 1) if panel else ""
        x = {"domain": span(column, n_columns, gaps[0]), "anchor": f"y{suffix}"}
        y = {"domain": span(n_rows - 1 - row, n_rows, gaps[1]), "anchor": f"x{suffix}"}
        cells.append((suffix, x, y))
    return cells


def panel_title(text: str, suffix: str, size: int = 14) -> Spec:
    return {
        "text": text,
        "xref": f"x{suffix} domain",
        "yref": f"y{suffix} domain",
        "x": 0.5,
        "y": 1,
        "xanchor": "center",
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"size": size},
    }


def vertical_line(x: float, suffix: str = "") -> Spec:
    return {
        "type": "line",
        "xref": f"x{suffix}",
        "yref": f"y{suffix} domain",
        "x0": x,
        "x1": x,
        "y0": 0,
        "y1": 1,
        "line": {"color": THRESHOLD, "width": 3, "dash": "dash"},
    }


def plain(text: str, limit: int = 60) -> str:
    """Text from the data, shortened, and kept from being read as plotly's markup."""
    return html.escape(text if len(text) <= limit else f"{text[: limit - 1]}…", quote=False)


def coloured(text: str, colour: str) -> str:
    return f'<span style="color:{colour}"><b>{text}</b></span>'


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
