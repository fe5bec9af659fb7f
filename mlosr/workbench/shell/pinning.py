"""The button that pins a run, and the visitor's pins. The address holds their settings, but no score."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlosr._core.checks import InputError
from mlosr._core.messages import prefixed
from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.pins import Pin, last_comparable, make_pin, reopen
from mlosr.frames import Frame
from mlosr.methods import Method
from mlosr.workbench.shell import state, tuning

_MOST_PINS = 6


def pin_button(experiment: Experiment, method: Method) -> None:
    texts = _texts(method)
    is_full = len(texts) >= _MOST_PINS
    hint = f"{_MOST_PINS} runs are pinned. Clear them on the Sweep page." if is_full else None
    if st.button("Pin this run", icon=":material/keep:", help=hint, disabled=is_full, width="stretch"):
        pin = make_pin(experiment, method)
        _scored(method)[pin.text] = pin
        state.assign({_setting(method): (*(text for text in texts if text != pin.text), pin.text)})
        st.toast(f"{counted(len(_texts(method)), 'run')} pinned, to compare here and on Sweep.")
    if pinned := last_comparable(_texts(method), experiment, method):
        others = tuple(text for text in _texts(method) if text != pinned[0])
        st.button(
            "Unpin",
            on_click=state.assign,
            args=({_setting(method): others},),
            type="tertiary",
            width="stretch",
        )


def pins_of(experiment: Experiment, method: Method) -> tuple[list[Pin], list[str]]:
    """The pins that can be compared with a run of this method, and why any other cannot be scored."""
    scored = _scored(method)
    refusals: list[str] = []
    for text in _texts(method):
        try:
            scored[text] = scored.get(text) or reopen(text, method, experiment)
        except InputError as error:
            refusals.append(prefixed("A pinned run is not shown. ", error.message))
    return [scored[text] for text in _texts(method) if text in scored], refusals


def earlier_run(
    experiment: Experiment, method: Method, frame_of: Callable[[Experiment], Frame]
) -> dict[str, Any] | None:
    """The run that the page is compared with: that before tuning, or else the last pinned on these rows."""
    if moved := tuning.values_before(experiment, method):
        return {"title": "Before", "frame": frame_of(experiment.varied(moved))}
    if pinned := last_comparable(_texts(method), experiment, method):
        return {"title": "Pinned", "frame": frame_of(pinned[1])}
    return None


def clear(method: Method) -> None:
    state.assign({_setting(method): ()})


def _setting(method: Method) -> str:
    return "pins.lsmm" if method.kind == "metric learner" else "pins.slan"


def _texts(method: Method) -> tuple[str, ...]:
    return state.current()[_setting(method)][:_MOST_PINS]


def _scored(method: Method) -> dict[str, Pin]:
    return st.session_state.setdefault(f"_pins_{method.kind}", {})
