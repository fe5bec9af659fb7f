"""The button that pins a run, and the visitor's pins."""

import streamlit as st

from mlosr._core.wording import counted
from mlosr.methods import Method
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.sweep.pins import Pin, make_pin

_MOST_PINS = 6


def pin_button(experiment: Experiment, method: Method) -> None:
    pins = pins_of(method)
    is_full = len(pins) >= _MOST_PINS
    hint = f"{_MOST_PINS} runs are pinned. Clear them on the Sweep page." if is_full else None
    if st.button("Pin this run", icon=":material/keep:", help=hint, disabled=is_full, width="stretch"):
        pin = make_pin(experiment, method)
        if all(pin.settings != other.settings for other in pins):
            pins.append(pin)
        st.toast(f"{counted(len(pins), 'run')} pinned, to compare on the Sweep page.")


def pins_of(method: Method) -> list[Pin]:
    """The pins that can be compared with a run of this method."""
    return st.session_state.setdefault(f"_pins_{method.kind}", [])
