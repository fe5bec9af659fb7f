"""The map of the Scan page, and beside it the chosen rows as cards to read and tick."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import streamlit as st

from mlosr._core.wording import counted
from mlosr.detection import summary
from mlosr.scan.report import charts
from mlosr.scan.row_map import MAP_SCRIPT, ScanMap, cards, cards_as_json, map_data, with_status
from mlosr.workbench.scan.view.session import CHECKLIST, HEARD, SEARCH, ScanSession, step
from mlosr.workbench.shell import live, text

_CHECKLIST_SCRIPT = Path(__file__).parents[1] / "checklist.js"
_CARDS_A_PAGE = 60
_CARDS_AROUND_A_ROW = 12


def show_map(session: ScanSession, row_map: ScanMap, rate: float, statuses: Mapping[int, str]) -> None:
    data, names = map_data(row_map, session.findings.scan, rate), session.names()
    data["groups"] = [
        with_status(group, statuses[group["number"]], names.get(group["number"])) for group in data["groups"]
    ]
    chosen = {
        "chosenGroup": session.group,
        "chosenRow": session.clicked_row,
        "ticked": sorted(_ticked(session) | _ticked_older(session)),
    }
    live.draw(MAP_SCRIPT, data | chosen, "map", group=step(ScanSession.choose), row=step(ScanSession.click))
    st.caption(row_map.how_to_read())
    live.deck(cards_as_json(session.pair, row_map))


def show_timeline(session: ScanSession) -> None:
    group = summary.groups(session.findings.scan).get(session.group or 0)
    with st.container(key="timeline", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if group and group.since:
            st.markdown(f"Took off on  \n**{group.since}**", width="content")
            # st.html would strip the SVG. It holds nothing but dates and numbers.
            st.markdown(charts.timeline(group), unsafe_allow_html=True, width="stretch")


def show_cards(session: ScanSession, row_map: ScanMap, statuses: Mapping[int, str]) -> None:
    is_older = session.shows_older and bool(session.older_rows()) and not _query()
    ids, words = _listed_older(session) if is_older else _listed(session, row_map)
    n_pages = max(1, math.ceil(len(ids) / _CARDS_A_PAGE))
    page = min(session.page, n_pages - 1)
    start, ticked = page * _CARDS_A_PAGE, _ticked_older(session) if is_older else _ticked(session)
    shown = ids[start : start + _CARDS_A_PAGE]
    if n_pages > 1:
        words += f" ({start + 1:,} to {start + len(shown):,} here)"
    is_searching = bool(_query())
    is_own_rows = session.group is not None and not (is_searching or is_older)
    is_open_group = is_own_rows and statuses[session.group or 0] != "dismissed"
    if session.label:
        words += f". **{len(ticked):,} ticked** as {text.plain(session.label)}"
    elif is_open_group:
        words += f". **{len(ticked):,} ticked**"
    elif is_searching or is_older:
        words += f". Name {'the topic' if is_older else 'a label'} to tick them"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(f"{words}.")
        if is_searching or is_older or (session.suggested and session.label):
            st.button("Back", key="back", type="tertiary", on_click=step(ScanSession.choose), args=(None,))
        if is_older:
            if session.label and len(ticked) < len(ids):
                _link("Tick all", "tick_older", ScanSession.tick_all_older)
        else:
            if older := session.older_rows():
                _link(f"{counted(len(older), 'older row')} like it", "older", ScanSession.show_older)
            if session.label and ticked:
                _link("More like these", "more", ScanSession.suggest)
    distinctive = summary.groups(session.findings.scan)[session.group].top_features if session.group else ()
    data = {
        "cards": cards(session.pair, shown, distinctive),
        "ticked": [row for row in shown if row in ticked] if session.label or is_open_group else None,
        "label": session.label,
        "review": session.name,
        "heard": st.session_state.get(HEARD, 0),
        "nTickable": row_map.n_new + is_older * row_map.n_labelled,
        "page": page,
        "nPages": n_pages,
    }
    # Every step begins by taking the ticks.
    live.draw(_CHECKLIST_SCRIPT, data, CHECKLIST, ticks=step(lambda *_: None), page=step(ScanSession.turn_to))


def _link(words: str, key: str, action: Callable[[ScanSession], None]) -> None:
    st.button(f":primary[{words}]", key=key, type="tertiary", on_click=step(action))


def _listed_older(session: ScanSession) -> tuple[list[int], str]:
    ids = [len(session.pair.batch_rows) + row for row in session.older_rows()]
    return ids, f"{counted(len(ids), 'older row')}, the most similar first"


def _listed(session: ScanSession, row_map: ScanMap) -> tuple[list[int], str]:
    """The ids of the rows to read, and what they are."""
    if _query():
        found = session.review.search(_query())
        return found, f"{counted(len(found), 'row')} found"
    if session.suggested and session.label:
        return session.suggested, f"The {counted(len(session.suggested), 'row')} most like those accepted"
    if session.clicked_row is not None:
        around = row_map.around(session.clicked_row, _CARDS_AROUND_A_ROW).tolist()
        return around, "The row that you clicked, and those nearest to it on the map"
    if session.group or isinstance(session.choice, str):
        own = _rows_of_group(session)
        rows = list(dict.fromkeys([*own, *_rows_of_label(session)]))
        order = ", the most typical first" if own else ""
        return rows, f"{counted(len(rows), 'row')}{order}"
    ranked = summary.most_suspicious(session.findings.scan)
    return ranked, f"{counted(len(ranked), 'row')}, the most suspicious first"


def _query() -> str:
    return st.session_state.get(SEARCH, "").strip()


def _rows_of_group(session: ScanSession) -> list[int]:
    return summary.groups(session.findings.scan)[session.group].rows.tolist() if session.group else []


def _rows_of_label(session: ScanSession) -> list[int]:
    """A label's rows, including the unticked ones, so that they can be ticked again."""
    decisions, label = session.progress.history[-1], session.label
    if label is None:
        return []
    in_groups = [row for group in decisions.groups if group.label == label for row in group.rows]
    return in_groups + [row for row, name in decisions.ticked if name == label and row >= 0]


def _ticked_older(session: ScanSession) -> set[int]:
    rows = session.review.accepted_older.get(session.label or "", ())
    return {len(session.pair.batch_rows) + row for row in rows}


def _ticked(session: ScanSession) -> set[int]:
    if session.label:
        return set(session.review.accepted.get(session.label, ()))
    return set(_rows_of_group(session)) - session.progress.history[-1].unticked
