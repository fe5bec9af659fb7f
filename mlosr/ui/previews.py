"""A first picture of a long LSMM fit. The page is drawn for a few iterations, and then run again for more."""

import streamlit as st

from mlosr._core.digest import digest
from mlosr.experiments.lsmm_run import LSMM_SECTIONS, preview_iterations
from mlosr.experiments.settings import Settings
from mlosr.ui import display

_DRAWN = "_lsmm_preview"


def next_step(settings: Settings) -> Settings:
    """The settings to draw in this run: these, or these with fewer iterations."""
    fit, drawn = st.session_state.get(_DRAWN, (None, 0))
    is_improving = fit == _identity(settings)
    steps = [step for step in preview_iterations(settings) if not is_improving or step > drawn]
    display.keep_readable(is_improving)
    return settings | {"lsmm.max_iter": steps[0]} if steps else settings


def notes(settings: Settings, step: Settings) -> list[str]:
    done, wanted = step["lsmm.max_iter"], settings["lsmm.max_iter"]
    return [f"A first picture, after {done} of {wanted} iterations. It is being improved."] * (done < wanted)


def go_on(settings: Settings, step: Settings) -> None:
    if step == settings:
        st.session_state.pop(_DRAWN, None)
    else:
        st.session_state[_DRAWN] = (_identity(settings), step["lsmm.max_iter"])
        st.rerun()


def _identity(settings: Settings) -> str:
    return digest(settings.only(*LSMM_SECTIONS))
