"""One look for every chart."""

import html
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from mlosr.data.row_text import shortened
from mlosr.drawing import colours

KNOWN = colours.KNOWN
UNKNOWN = colours.UNKNOWN
THRESHOLD = colours.THRESHOLD
NEUTRAL = colours.NEUTRAL
ACCENT = colours.ACCENT
ROLES = {"known": KNOWN, "unknown": UNKNOWN, "training": NEUTRAL}
CATEGORIES = colours.CATEGORIES
PERCENT_TICKS = ".4~%"
"""For an axis of any range: as many decimals as a tick has, so that no two read alike."""

Spec = dict[str, Any]


def figure(
    traces: list[Spec], height: int, *, x: Spec | None = None, y: Spec | None = None, **layout: Any
) -> go.Figure:
    base: Spec = {
        "height": height,
        "margin": margin(),
        "font": {"size": 14},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": x or {},
        "yaxis": y or {},
    }
    layout = base | layout
    layout["legend"] = layout["legend"] | {"font": {"size": 14}}
    # Validating a figure takes longer than most sliders' computations.
    return go.Figure({"data": traces, "layout": layout}, _validate=False)


def axis(title: str, **options: Any) -> Spec:
    heading = {"text": title, "standoff": 12, "font": {"size": 14}}
    return {"title": heading, "tickfont": {"size": 13}, "automargin": True, **options}


def margin(*, top: int = 30, bottom: int = 10) -> Spec:
    return {"l": 10, "r": 10, "t": top, "b": bottom}


def note(text: str, **place: Any) -> Spec:
    return {
        "text": text,
        "yanchor": "bottom",
        "showarrow": False,
        "opacity": 1,
        "font": {"size": 14},
        **place,
    }


def plain(text: str, limit: int = 60) -> str:
    """Text from the data, shortened, and kept from being read as plotly's markup."""
    return html.escape(shortened(text, limit), quote=False)


def coloured(text: str, colour: str) -> str:
    return f'<span style="color:{colour}"><b>{text}</b></span>'


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def named_ticks(names: Iterable[str], limit: int) -> Spec:
    """Ticks for an axis that counts from 0. Names that repeat or look like numbers stay apart."""
    shown = [plain(str(name), limit) for name in names]
    return {"tickvals": list(range(len(shown))), "ticktext": shown}
