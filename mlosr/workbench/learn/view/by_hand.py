"""The lesson "SLAN by hand", with its buttons beside the step's rule."""

import streamlit as st

from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.lessons import STEPS
from mlosr.frames.lessons import by_hand
from mlosr.frames.lessons.by_hand import STEP
from mlosr.workbench.shell import controls, parts, state


def draw(settings: Settings) -> None:
    rule, *rest = by_hand.LESSON.parts(settings)
    st.html(by_hand.STYLE)
    with st.container(key="stepper", horizontal=True, vertical_alignment="center", gap="xsmall"):
        _stepper(settings[STEP])
        parts.draw([rule])
    parts.draw(rest)


def _stepper(step: str) -> None:
    first, *_, last = STEPS
    st.button("Back", key="step_back", on_click=_move, args=(-1,), disabled=step == first)
    controls.menu(STEP, label_visibility="collapsed", width=150)
    st.button("Start" if step == last else "Next", key="step_on", on_click=_move, args=(1,), type="primary")


def _move(by: int) -> None:
    """Moves from the stored step, not the displayed one, so that quick presses all count."""
    steps = list(STEPS)
    place = max(0, steps.index(st.session_state[STEP]) + by)
    state.assign({STEP: steps[place % len(steps)]})
