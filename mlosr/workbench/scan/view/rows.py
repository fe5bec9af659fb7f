"""The map of the Scan page, and beside it the chosen rows as cards to read and tick."""

import math
from collections.abc import Mapping

import numpy as np
import streamlit as st

from mlosr._core.wording import counted
from mlosr.detection import summary
from mlosr.workbench.scan import plots
from mlosr.workbench.scan.plots import RowMap
from mlosr.workbench.scan.view.desk import CHECKLIST, HEARD, SEARCH, Desk, step
from mlosr.workbench.shell import live, text

_CARDS_A_PAGE = 60
_CARDS_AROUND_A_ROW = 12


def show_map(desk: Desk, row_map: RowMap, rate: float, statuses: Mapping[int, str]) -> None:
    data, names = plots.map_data(row_map, desk.findings.scan, rate), desk.names()
    data["groups"] = [
        plots.with_status(group, statuses[group["number"]], names.get(group["number"]))
        for group in data["groups"]
    ]
    chosen = {"chosenGroup": desk.group, "chosenRow": desk.clicked_row, "ticked": sorted(_ticked(desk))}
    live.draw(plots.MAP_SCRIPT, data | chosen, "map", group=step(Desk.choose), row=step(Desk.click))
    st.caption(row_map.how_to_read())
    live.deck(plots.cards_as_json(desk.pair, row_map))


def show_cards(desk: Desk, row_map: RowMap, statuses: Mapping[int, str]) -> None:
    ids, words = _listed(desk, row_map)
    n_pages = max(1, math.ceil(len(ids) / _CARDS_A_PAGE))
    page = min(desk.page, n_pages - 1)
    start, ticked = page * _CARDS_A_PAGE, _ticked(desk)
    shown = ids[start : start + _CARDS_A_PAGE]
    if n_pages > 1:
        words += f" ({start + 1:,} to {start + len(shown):,} here)"
    is_searching = bool(_query())
    is_open_group = desk.group is not None and statuses[desk.group] != "dismissed" and not is_searching
    if desk.label:
        words += f". **{len(ticked):,} ticked** as {text.plain(desk.label)}"
    elif is_open_group:
        words += f". **{len(ticked):,} ticked**"
    elif is_searching:
        words += ". Name a label to tick them for"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(f"{words}.")
        if is_searching or (desk.suggested and desk.label):
            st.button("Back", key="back", type="tertiary", on_click=step(Desk.choose), args=(None,))
        if desk.label and ticked:
            st.button(":primary[More like these]", key="more", type="tertiary", on_click=step(Desk.suggest))
    telling = summary.groups(desk.findings.scan)[desk.group].top_features if desk.group else ()
    data = {
        "cards": plots.cards(desk.pair, shown, telling),
        "ticked": [row for row in shown if row in ticked] if desk.label or is_open_group else None,
        "label": desk.label,
        "review": desk.name,
        "heard": st.session_state.get(HEARD, 0),
        "nNew": row_map.n_new,
        "page": page,
        "nPages": n_pages,
    }
    # Every step begins by taking the ticks.
    live.draw(plots.CHECKLIST_SCRIPT, data, CHECKLIST, ticks=step(lambda *_: None), page=step(Desk.turn_to))


def _listed(desk: Desk, row_map: RowMap) -> tuple[list[int], str]:
    """The ids of the rows to read, and what they are."""
    if _query():
        found = desk.review.search(_query())
        return found, f"{counted(len(found), 'row')} found"
    if desk.suggested and desk.label:
        return desk.suggested, f"The {counted(len(desk.suggested), 'row')} most like those accepted"
    if desk.clicked_row is not None:
        around = row_map.around(desk.clicked_row, _CARDS_AROUND_A_ROW).tolist()
        return around, "The row that you clicked, and those nearest to it on the map"
    if desk.group or isinstance(desk.choice, str):
        own = _rows_of_group(desk)
        rows = list(dict.fromkeys([*own, *_rows_of_label(desk)]))
        order = ", the most typical first" if own else ""
        return rows, f"{counted(len(rows), 'row')}{order}"
    ranked = np.argsort(-desk.findings.scan.scores, kind="stable").tolist()
    return ranked, f"{counted(len(ranked), 'row')}, the most suspicious first"


def _query() -> str:
    return st.session_state.get(SEARCH, "").strip()


def _rows_of_group(desk: Desk) -> list[int]:
    return summary.groups(desk.findings.scan)[desk.group].rows.tolist() if desk.group else []


def _rows_of_label(desk: Desk) -> list[int]:
    """With those that were unticked, which can be ticked again."""
    decisions, label = desk.progress.history[-1], desk.label
    if label is None:
        return []
    in_groups = [row for group in decisions.groups if group.label == label for row in group.rows]
    return in_groups + [row for row, name in decisions.ticked if name == label]


def _ticked(desk: Desk) -> set[int]:
    if desk.label:
        return set(desk.review.accepted.get(desk.label, ()))
    return set(_rows_of_group(desk)) - desk.progress.history[-1].unticked
