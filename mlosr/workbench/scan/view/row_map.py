"""The map of the Scan page, and beside it the rows that were chosen on it."""

import numpy as np
import streamlit as st

from mlosr._core.digest import digest
from mlosr.detection import summary
from mlosr.detection.scan import Scan
from mlosr.workbench.scan import plots
from mlosr.workbench.scan.plots import RowMap
from mlosr.workbench.scan.run import Pair
from mlosr.workbench.shell import live, state, text

_TOP_ROWS = 0
"""Stands among the groups' numbers for the rows that score highest."""
_MOST_CARDS = 60
_CARDS_AROUND_A_ROW = 12


def show_map(pair: Pair, scan: Scan, row_map: RowMap, rate: float) -> None:
    group_key, row_key = _keys(scan)
    group, row = _choice(scan, row_map)
    live.draw(
        plots.MAP_SCRIPT,
        plots.map_data(row_map, scan, rate) | {"chosenGroup": group, "chosenRow": row},
        "map",
        group=lambda number: state.assign({group_key: number, row_key: None}),
        row=lambda row_id: state.assign({group_key: None, row_key: row_id}),
    )
    st.caption(row_map.how_to_read())
    live.deck(plots.cards_as_json(pair, row_map))


def show_chosen_rows(pair: Pair, scan: Scan, row_map: RowMap) -> None:
    group_key, row_key = _keys(scan)
    groups, (number, row) = summary.groups(scan), _choice(scan, row_map)
    state.assign({group_key: number})
    st.pills(
        "Rows to read",
        [*groups, _TOP_ROWS],
        format_func=lambda one: plots.group_title(scan, one) if one in groups else "Most suspicious",
        key=group_key,
        on_change=state.assign,
        args=({row_key: None},),
        persist_state="session",
        label_visibility="collapsed",
    )
    if row is not None:
        ids = row_map.around(row, _CARDS_AROUND_A_ROW)
        st.caption("The row that you clicked, and those nearest to it on the map.")
    elif number in groups:
        ids = groups[number].rows[:_MOST_CARDS]
        st.caption(f"{_first(len(ids), len(groups[number].rows))}, the most typical first.")
    else:
        ids = np.argsort(-scan.scores, kind="stable")[:_MOST_CARDS]
        st.caption(f"{_first(len(ids), len(scan.scores))}, the most suspicious first.")
    with st.container(key="chosen_rows"):
        live.gallery(plots.cards(pair, ids), "scan_cards")


def _first(shown: int, total: int) -> str:
    return text.sample(shown, total, "row") if shown == total else f"{shown} of {total:,} rows"


def _keys(scan: Scan) -> tuple[str, str]:
    """Where the chosen group and row are held. A choice means nothing in another scan."""
    name = digest(scan.scores)[:12]
    return f"scan_group_{name}", f"_scan_row_{name}"


def _choice(scan: Scan, row_map: RowMap) -> tuple[int | None, int | None]:
    """A group's number or a row's id, and None for the other."""
    number, row = (st.session_state.get(key) for key in _keys(scan))
    if row is not None and row in row_map.ids:
        return None, row
    if number is None:
        return (1 if scan.candidates else _TOP_ROWS), None
    return number, None
