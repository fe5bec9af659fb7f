"""The button that plays a lesson's iterations."""

import time

import streamlit as st

from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.frames.lessons.metrics import ITERATION
from mlosr.workbench.shell import state

_NEXT = "_next_iteration"
_LAST = PARAMETERS[ITERATION].default
_SECONDS_A_FRAME = 0.3


def play_button() -> None:
    """The button that plays the iterations. Draw it before the slider, whose value it sets."""
    if _NEXT in st.session_state:
        state.assign({ITERATION: st.session_state[_NEXT]})
        st.button("Stop", icon=":material/stop:", on_click=stop_playing, width="stretch")
    else:
        st.button(
            "Play",
            icon=":material/play_arrow:",
            on_click=state.assign,
            args=({_NEXT: 0},),
            width="stretch",
        )


def stop_playing() -> None:
    st.session_state.pop(_NEXT, None)


def advance() -> None:
    if _NEXT in st.session_state:
        time.sleep(_SECONDS_A_FRAME)
        st.session_state[_NEXT] += 1
        if st.session_state[_NEXT] > _LAST:
            del st.session_state[_NEXT]
        st.rerun()
