"""A batch scan's three answers, as Detect and Scan show them: candidates, changed shares and leads."""

from collections.abc import Callable

import streamlit as st

from mlosr.detection import summary
from mlosr.detection.scan import Candidate, Scan
from mlosr.workbench.shell import display, text

Cells = Callable[[Candidate], dict[str, str]]
"""Gives a page's own cells for a group's line, as Markdown."""

_MOST_SHIFTS = 8


def verdict(scan: Scan) -> str:
    return f"**{summary.headline(scan)}** {summary.detail(scan).replace('<=', '≤')}"


def show_candidates(scan: Scan, cells: Cells) -> None:
    with st.container():
        _table("Candidate", summary.numbered(scan)[0], cells)


def show_shifts_and_leads(scan: Scan, cells: Cells) -> None:
    with st.container(key="shifts"):
        if scan.shifts:
            changes = [f":blue[**{text.plain(one.label)}**] {summary.change(one)}" for one in scan.shifts]
            if len(changes) > _MOST_SHIFTS:
                changes[_MOST_SHIFTS:] = [f"and {len(changes) - _MOST_SHIFTS} more"]
            st.markdown(f"**{summary.SHIFTS}:** {'; '.join(changes)}.")
    with st.container():
        if scan.leads:
            with st.expander(f"{summary.LEADS} ({len(scan.leads)})", expanded=not scan.candidates):
                st.caption(summary.ABOUT_LEADS)
                _table("Lead", summary.numbered(scan)[1], cells)


def _table(kind: str, groups: dict[int, Candidate], cells: Cells) -> None:
    lines = [
        {
            kind: str(number),
            "Rows": f"{len(group.rows):,}",
            "p": f"{group.p_value:.2g}",
            "Most like": f":blue[{text.plain(group.nearest_label)}]" if group.nearest_label else "",
        }
        | cells(group)
        for number, group in groups.items()
    ]
    if lines:
        display.table(lines, key=f"{kind.lower()}s")


def names(group: Candidate, limit: int = 5) -> str:
    return f"**{text.plain(', '.join(group.top_features[:limit]))}**" if group.top_features else ""
