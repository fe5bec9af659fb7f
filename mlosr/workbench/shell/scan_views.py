"""A batch scan's answers, as Detect and Scan show them: topics, leads and changed shares."""

from collections.abc import Callable

import streamlit as st

from mlosr.detection import summary
from mlosr.detection.scan import Candidate, Scan
from mlosr.scan.report import charts
from mlosr.workbench.shell import display, text

Cells = Callable[[Candidate], dict[str, str]]
"""Gives a page's own cells for a group's line, as Markdown."""


def verdict(scan: Scan) -> str:
    return f"**{summary.headline(scan)}** {summary.detail(scan).replace('<=', '≤')}"


def show_groups(scan: Scan, cells: Cells) -> None:
    """The topics that stand out, and then the others and the leads, folded."""
    with st.container():
        _table("Topic", summary.standing_out(scan), cells, "topics")
    with st.container(gap="xsmall"):
        if usual := summary.usual(scan):
            with st.expander(f"{summary.USUAL} ({len(usual)})"):
                st.caption(summary.ABOUT_USUAL)
                _table("Topic", usual, cells, "usual_topics")
        if scan.leads:
            with st.expander(f"{summary.LEADS} ({len(scan.leads)})", expanded=not scan.candidates):
                st.caption(summary.ABOUT_LEADS)
                _table("Lead", summary.numbered(scan)[1], cells, "leads")


def show_shifts(scan: Scan) -> None:
    with st.container(key="shifts", gap="xsmall"):
        if scan.shifts:
            st.markdown(f"**{summary.SHIFTS}.** :gray[{charts.ABOUT_SHIFTS}]")
            st.html(charts.shifts(scan.shifts))


def _table(kind: str, groups: dict[int, Candidate], cells: Cells, key: str) -> None:
    lines = [
        {kind: str(number), "Rows": f"{len(group.rows):,}", "p": f"{group.p_value:.2g}"} | cells(group)
        for number, group in groups.items()
    ]
    if lines:
        display.table(lines, key=key)


def nearest_label(group: Candidate) -> str:
    return f":blue[{text.plain(group.nearest_label)}]" if group.nearest_label else ""


def names(group: Candidate, limit: int = 5) -> str:
    return f"**{text.plain(', '.join(group.top_features[:limit]))}**" if group.top_features else ""
