"""Choosing test rows: on the map, in the confusion table, or from a list.

A chart forgets its selection whenever it changes, so the choice is kept here. As in a link, a row goes by
its place, from 1, among the rows in use. Under a subsample, that is not the number that is shown.
"""

import numpy as np
import streamlit as st

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.workbench.experiment.problem import Problem
from mlosr.workbench.experiment.row_text import label_names
from mlosr.workbench.inspect.run import Decisions
from mlosr.workbench.shell import controls, state

MAP_KEY = "map"

_LASSO = "_lassoed_rows"
_MAX_LISTED = 300


def pick(decisions: Decisions, cell: str, wanted: int | None) -> tuple[Array, int]:
    """Draws the table and the list. Returns which test rows are listed, and the position of the one shown."""
    places, cells = decisions.problem.split.test_rows + 1, decisions.cells()
    _confusion_table(cells, cell)

    lasso_data, lassoed = st.session_state.get(_LASSO, (None, ()))
    listed = (
        np.isin(places, lassoed)
        if lasso_data == st.session_state["data.name"]
        else np.zeros(len(places), bool)
    )
    if not listed.any():
        listed = cells[cell] if cell in cells and cells[cell].any() else np.ones(len(places), bool)
    found = np.flatnonzero(places == wanted)
    position = int(found[0]) if len(found) else decisions.first_to_show(listed)
    state.assign({"view.row": int(places[position])})

    problem, ranked = decisions.problem, decisions.ranked(listed)[:_MAX_LISTED]
    controls.menu_of(
        "view.row",
        places[ranked if position in ranked else np.append(ranked, position)].tolist(),
        int(places[position]),
        format_func=lambda place: _entry(problem, place - 1),
    )
    cut = f"The top {_MAX_LISTED} of " if listed.sum() > _MAX_LISTED else ""
    stale = (
        f" {_name(problem, wanted - 1)} is not a test row in this split." if wanted and not len(found) else ""
    )
    st.caption(f"{cut}{counted(listed.sum(), 'row')} listed.{stale}")
    st.button(
        "List all rows", on_click=_choose_cell, args=("all",), disabled=bool(listed.all()), width="stretch"
    )
    return listed, position


def _entry(problem: Problem, row: int) -> str:
    labels = label_names(problem.data.Y[row], problem.data.label_names)
    return f"{problem.row_numbers[row]}: {', '.join(labels)}"


def _name(problem: Problem, row: int) -> str:
    return (
        f"Row {problem.row_numbers[row]}" if row < len(problem.row_numbers) else "The row that was asked for"
    )


def tool() -> str:
    """plotly's drag mode. While it is "lasso", Streamlit reports no clicks, so there are two tools."""
    return "lasso" if st.session_state.get("tool") == "Lasso" else "pan"


def tool_switch() -> None:
    st.segmented_control(
        "Select by",
        ["Click", "Lasso"],
        default="Click",
        required=True,
        key="tool",
        label_visibility="collapsed",
    )


def take_map_selection() -> None:
    points = st.session_state[MAP_KEY]["selection"]["points"]
    places = [int(point["customdata"]) for point in points if "customdata" in point]
    if len(places) == 1:
        state.assign({"view.row": places[0]})
    elif places:
        _choose_cell("all")
        state.assign({"view.row": None})
        st.session_state[_LASSO] = (st.session_state["data.name"], places)


def _confusion_table(cells: dict[str, Array], chosen: str) -> None:
    for heading, names in (
        (":orange[Unknown rows]", ("caught", "missed")),
        (":blue[Known rows]", ("false_alarm", "passed")),
    ):
        st.container(key=f"heading_{names[0]}").markdown(heading)
        for column, name in zip(st.columns(2, gap="xxsmall"), names, strict=True):
            column.button(
                f"**{cells[name].sum():,}**  \n{controls.words('view.cell', name).lower()}",
                key=f"cell_{name}",
                type="primary" if name == chosen else "secondary",
                on_click=_choose_cell,
                args=(name,),
                disabled=not cells[name].any(),
                width="stretch",
                wrap=True,
            )


def _choose_cell(cell: str) -> None:
    st.session_state.pop(_LASSO, None)
    state.assign({"view.cell": cell} if cell == "all" else {"view.cell": cell, "view.row": None})
