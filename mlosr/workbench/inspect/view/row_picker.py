"""Choosing test rows: on the map, in the confusion table, from a list, or in the gallery.

As in a link, `view.row` is a row's place, from 1, among the rows in use. Under a subsample, that is not the
number that is shown.
"""

from pathlib import Path

import numpy as np
import streamlit as st

from mlosr._core.wording import counted
from mlosr.data.row_text import label_names
from mlosr.experiment.inspect.run import Detections, Selection
from mlosr.experiment.problem import Problem
from mlosr.workbench.inspect import plots
from mlosr.workbench.shell import controls, live, state

_COUNTS = Path(plots.__file__).with_name("counts.js")
_LASSO, _NUMBER, _NO_TEST_ROW = "_lassoed_rows", "row_number", "_no_test_row"
_MAX_LISTED = 300
_MAX_CARDS = 48


def pick(detections: Detections, cell: str, wanted: int | None) -> Selection:
    """Draws the confusion table and the list."""
    problem = detections.problem
    lasso_data, lassoed = st.session_state.get(_LASSO, (None, ()))
    selection = detections.select(
        cell, lassoed if lasso_data == st.session_state["data.name"] else (), wanted
    )
    places, position, listed = problem.split.test_rows + 1, selection.position, selection.listed
    state.assign({"view.row": int(places[position])})

    live.draw(_COUNTS, plots.counts(detections, selection), "counts", chosen=_choose_cell)
    ranked = detections.ranked(listed)[:_MAX_LISTED]
    controls.menu_of(
        "view.row",
        places[ranked if position in ranked else np.append(ranked, position)].tolist(),
        int(places[position]),
        format_func=lambda place: _entry(problem, place - 1),
        # The menu's search would take a number for any entry that has those digits.
        filter_mode=None,
    )
    st.number_input(
        "Go to a row by its number",
        value=None,
        step=1,
        key=_NUMBER,
        on_change=_choose_number,
        args=(problem,),
        placeholder="Go to row number",
        label_visibility="collapsed",
    )
    note = f"{counted(listed.sum(), 'row')} listed."
    if listed.sum() > _MAX_LISTED:
        note = f"The top {_MAX_LISTED} of {note}"
    if (number := st.session_state.pop(_NO_TEST_ROW, None)) is not None:
        note += f" **Row {number} is not a test row in this split.**"
    elif wanted and wanted != places[position]:
        note += f" {_name(problem, wanted - 1)} is not a test row in this split."
    st.caption(note)
    st.button(
        "List all rows", on_click=_choose_cell, args=("all",), disabled=bool(listed.all()), width="stretch"
    )
    return selection


def gallery(detections: Detections, selection: Selection) -> None:
    """The flagged rows or, once some rows are listed, those."""
    kind, members = (
        ("flagged", detections.flagged) if selection.listed.all() else ("listed", selection.listed)
    )
    rows, shown = detections.problem.split.test_rows, detections.ranked(members)[:_MAX_CARDS]
    if not len(shown):
        st.caption("No row is flagged.")
        return
    title = f"The {counted(members.sum(), f'{kind} row')}"
    if len(shown) < members.sum():
        title += f": the {len(shown)} most suspicious"
    st.subheader(title)
    with st.container(key="listed_rows"):
        live.gallery(
            detections.problem.deck().cards(rows[shown]),
            "gallery",
            action="Explain this row",
            on_choose=choose_row,
            chosen=int(rows[selection.position]),
        )


def choose_row(row: int) -> None:
    state.assign({"view.row": row + 1})


def choose_lassoed(rows: list[int]) -> None:
    if rows:
        state.assign({"view.cell": "all", "view.row": None})
        st.session_state[_LASSO] = (st.session_state["data.name"], rows)


def _choose_number(problem: Problem) -> None:
    number, rows = st.session_state[_NUMBER], problem.split.test_rows
    found = rows[problem.row_numbers[rows] == number]
    if len(found):
        choose_row(int(found[0]))
    else:
        st.session_state[_NO_TEST_ROW] = number
    st.session_state[_NUMBER] = None


def _choose_cell(cell: str) -> None:
    st.session_state.pop(_LASSO, None)
    state.assign({"view.cell": cell} if cell == "all" else {"view.cell": cell, "view.row": None})


def _entry(problem: Problem, row: int) -> str:
    labels = label_names(problem.data.Y[row], problem.data.label_names)
    return f"{problem.row_numbers[row]}: {', '.join(labels)}"


def _name(problem: Problem, row: int) -> str:
    return (
        f"Row {problem.row_numbers[row]}" if row < len(problem.row_numbers) else "The row that was asked for"
    )
