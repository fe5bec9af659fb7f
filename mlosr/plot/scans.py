"""The figure of a batch scan."""

import plotly.graph_objects as go

from mlosr._core.checks import InputError, check_number
from mlosr._core.wording import counted
from mlosr.detection import summary
from mlosr.detection.scan import Candidate, Scan
from mlosr.plot.common import titled
from mlosr.scan.review import Review
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels
from mlosr.workbench.figures.style import Spec

_NEW, _USUAL = "new topic", "topic, usual for this file"
_COLOURS = {_NEW: style.UNKNOWN, _USUAL: style.NEUTRAL}


def topics(scan: Review | Scan, *, n_topics: int = 8) -> go.Figure:
    """A scan's topics: each one's share of the rows over time or, without dates, its number of rows.

    Those that stand out come first. A dashed line marks when a topic took off. Leads are left out.

    Parameters
    ----------
    scan : Review or Scan
        From `scan_files` or `BatchDetector.scan`.
    n_topics : int, default=8
        The most to draw. The title says if there are more.

    Returns
    -------
    plotly Figure
    """
    check_number("n_topics", n_topics, low=1, whole=True)
    scan = scan.scan if isinstance(scan, Review) else scan
    if not isinstance(scan, Scan) or scan.evidence_p_value is None:
        raise InputError("Only a batch scan has topics. Give the result of scan_files or BatchDetector.scan.")
    shown = dict(list(summary.ranked(scan).items())[:n_topics])
    found = counted(len(scan.candidates), "topic") if shown else "no clear topic"
    title = f"{summary.headline(scan)}: {found} in {counted(len(scan.scores), 'row')}"
    if len(shown) < len(scan.candidates):
        title += f", of which {len(shown)} drawn"
    if not shown:
        return titled(style.figure([], 90, x={"visible": False}, y={"visible": False}), title)
    return titled(_timelines(shown) if all(one.timeline for one in shown.values()) else _sizes(shown), title)


def _kind(topic: Candidate) -> str:
    return _USUAL if topic.stands_out is False else _NEW


def _name(number: int, topic: Candidate) -> str:
    return f"Topic {number}: {', '.join(topic.top_features[:4])}".removesuffix(": ")


def _sizes(shown: dict[int, Candidate]) -> go.Figure:
    traces: list[Spec] = []
    for kind, colour in _COLOURS.items():
        sizes = {place: len(one.rows) for place, one in enumerate(shown.values()) if _kind(one) == kind}
        bars = {"type": "bar", "orientation": "h", "x": list(sizes.values()), "y": list(sizes), "width": 0.7}
        if sizes:
            traces.append(bars | {"name": kind, "marker": {"color": colour}, "texttemplate": "%{x:,}"})
    names = style.named_ticks((_name(*one) for one in shown.items()), 50)
    return style.figure(
        traces,
        130 + 40 * len(shown),
        x=style.axis("Rows of the batch"),
        y=style.axis("", autorange="reversed", ticklabelstandoff=6, **names),
    )


def _timelines(shown: dict[int, Candidate]) -> go.Figure:
    panels = Panels(len(shown), 1, row_gap=0.42)
    for number, topic in shown.items():
        shares, colour = [period.share for period in topic.timeline], _COLOURS[_kind(topic)]
        starts = [period.start for period in topic.timeline]
        line = {"mode": "lines+markers", "name": "", "x": starts, "y": shares, "line": {"color": colour}}
        mark = {
            "mode": "lines",
            "x": [summary.take_off_mark(topic)] * 2,
            "y": [0, max(shares)],
            "line": {"color": style.NEUTRAL, "dash": "dash"},
            "hoverinfo": "skip",
        }
        about = f"{counted(len(topic.rows), 'row')} of the batch; {_kind(topic)}; took off on {topic.since}"
        panels.add(
            [line, mark],
            f"<b>{style.plain(_name(number, topic), 50)}</b> ({about})",
            style.axis("Date"),
            style.axis("Share of rows", tickformat=style.PERCENT_TICKS, rangemode="tozero"),
        )
    return panels.figure(110 + 160 * len(shown), showlegend=False)
