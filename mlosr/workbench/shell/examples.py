"""Opening an example experiment, and restoring the visitor's own afterwards."""

from typing import Any

import streamlit as st

from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.workbench.shell import controls, state

_SET_ASIDE, _AS_OPENED, _IS_OPENING = "_set_aside", "_example_as_opened", "_example_is_opening"


def open_button(label: str, example: Settings, page: str, **options: Any) -> None:
    if st.button(label, on_click=_open, args=(example,), width="stretch", **options):
        st.switch_page(controls.page_script(page))


def restore_button() -> None:
    """The button that restores the visitor's previous experiment. Call it once the settings are complete."""
    now = _experiment_of(state.current())
    if st.session_state.pop(_IS_OPENING, False):
        st.session_state[_AS_OPENED] = now
    others = [settings for settings in _set_aside() if _experiment_of(settings) != now]
    if others:
        name = others[-1]["data.name"]
        data = "your own file" if name == UPLOAD else controls.words("data.name", name)
        st.button(
            "Back to my experiment",
            icon=":material/undo:",
            help=f"The settings that you had on {data}, before you opened an example.",
            on_click=_restore,
            args=(others[-1],),
            width="stretch",
        )


def _open(example: Settings) -> None:
    own = state.current()
    # An example that was only looked at is not the visitor's work.
    if _experiment_of(own) != st.session_state.get(_AS_OPENED):
        st.session_state[_SET_ASIDE] = [*(other for other in _set_aside() if other != own), own]
    st.session_state[_IS_OPENING] = True
    state.replace(example)


def _restore(own: Settings) -> None:
    st.session_state[_SET_ASIDE] = _set_aside()[: _set_aside().index(own)]
    st.session_state[_AS_OPENED] = None
    state.replace(own | state.current().section("learn"), is_revisit=True)


def _set_aside() -> list[Settings]:
    return st.session_state.get(_SET_ASIDE, [])


def _experiment_of(settings: Settings) -> dict[str, Any]:
    """The settings, without the pins and those that only choose a picture or belong to a lesson."""
    others = ("view.", "learn.", "pins.")
    return {name: value for name, value in settings.items() if not name.startswith(others)}
