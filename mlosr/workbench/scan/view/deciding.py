"""The groups beside the map, and the controls that decide on the chosen one."""

from collections.abc import Mapping

import streamlit as st

from mlosr.detection import summary
from mlosr.detection.scan import Candidate
from mlosr.workbench.scan.plots import group_title
from mlosr.workbench.scan.view.desk import SEARCH, TOP_ROWS, Desk, step
from mlosr.workbench.shell import scan_views, state, text

_CHOICE, _NAME, _EXISTING = "scan_choice", "scan_name", "scan_existing_label"


def show_groups(desk: Desk, statuses: Mapping[int, str]) -> None:
    scan, names = desk.findings.scan, desk.names()
    numbers = {id(group): number for number, group in summary.groups(scan).items()}

    def cells(group: Candidate) -> dict[str, str]:
        number = numbers[id(group)]
        status = (
            f":green[**{text.plain(names[number])}**]" if number in names else f":gray[{statuses[number]}]"
        )
        return {"Marked by": scan_views.names(group, 3), "Status": status}

    scan_views.show_candidates(scan, cells)
    scan_views.show_shifts_and_leads(scan, cells)


def choices(desk: Desk) -> list[int | str]:
    names = desk.names().values()
    without_group = [label for label in desk.review.accepted if label not in names]
    return [*summary.groups(desk.findings.scan), *without_group, TOP_ROWS]


def show_controls(desk: Desk, statuses: Mapping[int, str]) -> None:
    scan = desk.findings.scan

    def title(choice: int | str) -> str:
        if isinstance(choice, str):
            return f"“{text.plain(choice)}”"
        return "Most suspicious" if choice == TOP_ROWS else group_title(scan, choice)

    titles = {choice: title(choice) for choice in choices(desk)}
    state.assign({_CHOICE: desk.choice if desk.clicked_row is None else None})
    st.pills(
        "Rows to read",
        list(titles),
        format_func=titles.__getitem__,
        key=_CHOICE,
        on_change=step(_choose),
        label_visibility="collapsed",
    )
    st.container(key="next_step").markdown(_next_step(desk, statuses))
    with st.container(horizontal=True, gap="xsmall"):
        _name_box(desk)
        if isinstance(desk.choice, str) or (desk.group and statuses[desk.group] in ("accepted", "dismissed")):
            st.button("Reopen", key="reopen", on_click=step(Desk.reopen))
        elif desk.group:
            st.button("Dismiss", key="dismiss", on_click=step(Desk.dismiss))
    with st.container(horizontal=True, gap="xsmall"):
        _existing_labels(desk)
        st.text_input(
            "Search the batch",
            key=SEARCH,
            placeholder="Search the batch",
            icon=":material/search:",
            on_change=step(Desk.turn_to),
            args=(0,),
            label_visibility="collapsed",
        )
    with st.container():
        if desk.refusal:
            st.error(text.message(desk.refusal), icon=":material/error:")


def _next_step(desk: Desk, statuses: Mapping[int, str]) -> str:
    scan = desk.findings.scan
    undecided = [number for number in summary.numbered(scan)[0] if statuses[number] == "undecided"]
    if desk.group and statuses[desk.group] == "undecided":
        return "**Next:** read these rows. If they share a label, name it; if not, dismiss them."
    if undecided:
        return f"**Next:** decide on {group_title(scan, undecided[0])}."
    if not desk.progress.is_saved:
        return "**Next:** download your work, under “Take it away”."
    if desk.review.accepted:
        return "**Next:** scan your next batch against the labelled file with these rows added."
    return "No candidate awaits a decision."


def _name_box(desk: Desk) -> None:
    if not (desk.group or isinstance(desk.choice, str)):
        hint, action = "A label to tick rows for", "Use"
    elif desk.label is not None:
        hint, action = desk.label, "Rename"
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


def _existing_labels(desk: Desk) -> None:
    known = desk.pair.labelled.label_names
    new = [label for label in desk.review.accepted if label not in known and label != desk.label]
    if desk.group or isinstance(desk.choice, str):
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


def _choose(desk: Desk) -> None:
    desk.choose(st.session_state[_CHOICE])


def _take_name(desk: Desk, key: str) -> None:
    if (label := st.session_state[key]) is not None:
        desk.give_name(label)
