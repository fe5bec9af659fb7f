"""The rows under a brushed part of a histogram."""

from functools import partial
from typing import Any

import streamlit as st

from mlosr._core.arrays import sample_rows
from mlosr._core.wording import counted
from mlosr.experiment.inspect.run import VOTE
from mlosr.experiment.slan import SlanRun
from mlosr.workbench.shell import controls, live, state, text

Brush = dict[str, Any]
"""The `id` of a histogram, which is a label's position or "votes", and the `range` of its brushed bins."""

_BRUSH, _IS_LEAVING = "_brush", "_opens_inspect"
_MOST_CARDS = 40


def held(run: SlanRun, histograms: list[int | str]) -> Brush | None:
    """The brush, if it was made on this split and its histogram is still shown."""
    made_on, brush = st.session_state.get(_BRUSH, (None, None))
    return brush if made_on == run.problem.cache_key and brush["id"] in histograms else None


def brush_handler(run: SlanRun) -> Any:
    return partial(_keep, run.problem.cache_key)


def show_rows(run: SlanRun, brush: Brush) -> None:
    if st.session_state.pop(_IS_LEAVING, False):
        st.switch_page(controls.page_script("inspect_rows"))
    split, label = run.problem.split, None if brush["id"] == "votes" else brush["id"]
    positions, values = run.rows_between(label, *brush["range"])
    n_unknown = split.is_unknown[positions].sum()
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.container(key="brushed_count").markdown(
            f"**{counted(len(positions), 'test row')}**: :blue[{len(positions) - n_unknown:,} known], "
            f":orange[{n_unknown:,} unknown]"
        )
        st.button("Clear", type="tertiary", on_click=st.session_state.pop, args=(_BRUSH, None))
    if not len(positions):
        return
    shown = sample_rows(len(positions), _MOST_CARDS)
    cards = run.problem.deck().cards(split.test_rows[positions[shown]])
    for card, value in zip(cards, values[shown], strict=True):
        card["note"] = counted(value, "vote") if label is None else f"rₖ = {value:.3g}"
    live.gallery(cards, "brushed_rows", action="Open in Inspect", on_choose=_inspect)
    st.caption(f"{text.sample(len(shown), len(positions), 'row')}. Click one to open it in Inspect.")


def _keep(problem_key: object, brush: Brush) -> None:
    st.session_state[_BRUSH] = (problem_key, brush)


def _inspect(row: int) -> None:
    state.assign({"view.row": row + 1, "view.cell": "all", "detect.method": VOTE})
    st.session_state[_IS_LEAVING] = True
