"""The groups beside the map, and the controls that decide on the chosen one."""

import base64
from collections.abc import Mapping

import streamlit as st

from mlosr.detection import summary
from mlosr.detection.scan import Candidate
from mlosr.scan.report import charts
from mlosr.scan.row_map import group_title
from mlosr.workbench.scan.view.session import SEARCH, TOP_ROWS, ScanSession, step
from mlosr.workbench.shell import scan_views, state, text

_CHOICE, _NAME, _EXISTING = "scan_choice", "scan_name", "scan_existing_label"


def show_groups(session: ScanSession, statuses: Mapping[int, str]) -> None:
    scan, names = session.findings.scan, session.names()
    numbers = {group: number for number, group in summary.groups(scan).items()}
    is_dated = any(group.since for group in numbers)

    def cells(group: Candidate) -> dict[str, str]:
        number = numbers[group]
        status = (
            f":green[**{text.plain(names[number])}**]" if number in names else f":gray[{statuses[number]}]"
        )
        since = {"Since": _since(group)} if is_dated else {}
        return {"Marked by": _marked_by(group), **since, "Status": status}

    scan_views.show_groups(scan, cells)


def _marked_by(group: Candidate) -> str:
    names = scan_views.names(group, 3)
    if not group.nearest_label:
        return names
    relation = "a new story under" if group.story_under else "most like"
    return f"{names} :gray[· {relation}] {scan_views.nearest_label(group)}"


def _since(group: Candidate) -> str:
    if not group.since:
        return ""
    line = base64.b64encode(charts.sparkline(group, "48", "16").encode()).decode()
    return f"![](data:image/svg+xml;base64,{line}) {group.since}"


def choices(session: ScanSession) -> list[int | str]:
    names = session.names().values()
    without_group = [label for label in session.review.accepted if label not in names]
    scan = session.findings.scan
    return [*summary.ranked(scan), *summary.numbered(scan)[1], *without_group, TOP_ROWS]


def show_controls(session: ScanSession, statuses: Mapping[int, str]) -> None:
    scan = session.findings.scan

    def title(choice: int | str) -> str:
        if isinstance(choice, str):
            return f"“{text.plain(choice)}”"
        return "Most suspicious" if choice == TOP_ROWS else group_title(scan, choice)

    titles = {choice: title(choice) for choice in choices(session)}
    state.assign({_CHOICE: session.choice if session.clicked_row is None else None})
    st.pills(
        "Rows to read",
        list(titles),
        format_func=titles.__getitem__,
        key=_CHOICE,
        on_change=step(_choose),
        label_visibility="collapsed",
    )
    st.container(key="next_step").markdown(_next_step(session, statuses))
    with st.container(horizontal=True, gap="xsmall"):
        _name_box(session)
        if isinstance(session.choice, str) or (
            session.group and statuses[session.group] in ("accepted", "dismissed")
        ):
            st.button("Reopen", key="reopen", on_click=step(ScanSession.reopen))
        elif session.group:
            st.button("Dismiss", key="dismiss", on_click=step(ScanSession.dismiss))
    with st.container(horizontal=True, gap="xsmall"):
        _existing_labels(session)
        st.text_input(
            "Search the batch",
            key=SEARCH,
            placeholder="Search the batch",
            icon=":material/search:",
            on_change=step(ScanSession.turn_to),
            args=(0,),
            label_visibility="collapsed",
        )
    with st.container():
        if session.refusal:
            st.error(text.message(session.refusal), icon=":material/error:")


def _next_step(session: ScanSession, statuses: Mapping[int, str]) -> str:
    scan = session.findings.scan
    undecided = [number for number in summary.standing_out(scan) if statuses[number] == "undecided"]
    if session.group and statuses[session.group] == "undecided":
        return "**Next:** read these rows. If they share a label, name it; if not, dismiss them."
    if undecided:
        return f"**Next:** decide on {group_title(scan, undecided[0])}."
    if not session.progress.is_saved:
        return "**Next:** download your work, under “Take it away”."
    if session.review.accepted:
        return "**Next:** scan your next batch against the labelled file with these rows added."
    if any(statuses[number] == "undecided" for number in summary.usual(scan)):
        return "The topics that are left are usual for this file. Choose one to read it."
    return "No topic awaits a decision."


def _name_box(session: ScanSession) -> None:
    if not (session.group or isinstance(session.choice, str)):
        hint, action = "A label to tick rows for", "Use"
    elif session.label is not None:
        hint, action = session.label, "Rename"
    else:
        hint, action = "Name the new label", "Accept"
    with st.form("naming", clear_on_submit=True, border=False), st.container(horizontal=True, gap="xsmall"):
        st.text_input("The label's name", key=_NAME, placeholder=hint, label_visibility="collapsed")
        st.form_submit_button(
            action,
            key="give_name",
            type="primary" if action == "Accept" else "secondary",
            on_click=step(_take_name),
            args=(_NAME,),
        )


def _existing_labels(session: ScanSession) -> None:
    known = session.pair.labelled.label_names
    new = [label for label in session.review.accepted if label not in known and label != session.label]
    if session.group or isinstance(session.choice, str):
        hint = "Merge, or file under a known label"
        titles = {label: f"Merge with {label}" for label in new}
        titles |= {label: f"File under {label}" for label in known}
    else:
        hint, titles = "Or choose a label", {label: label for label in (*new, *known)}
    state.assign({_EXISTING: None})
    st.selectbox(
        hint,
        list(titles),
        index=None,
        format_func=titles.__getitem__,
        key=_EXISTING,
        placeholder=hint,
        on_change=step(_take_name),
        args=(_EXISTING,),
        label_visibility="collapsed",
    )


def _choose(session: ScanSession) -> None:
    session.choose(st.session_state[_CHOICE])


def _take_name(session: ScanSession, key: str) -> None:
    if (label := st.session_state[key]) is not None:
        session.give_name(label)
