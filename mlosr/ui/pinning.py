"""Pinning runs, and comparing them."""

import math

import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiments.parameters import PARAMETERS
from mlosr.experiments.pins import Pin, as_table, differing_settings, make_pin
from mlosr.experiments.settings import Settings
from mlosr.experiments.sweep import columns_of
from mlosr.io.spreadsheets import to_csv
from mlosr.ui import display, downloads, text

_MOST_PINS = 6


def pin_button(settings: Settings, method: str) -> None:
    pins = _pins(method)
    is_full = len(pins) >= _MOST_PINS
    hint = f"{_MOST_PINS} runs are pinned. Clear them on the Sweep page." if is_full else None
    if st.button("Pin this run", icon=":material/keep:", help=hint, disabled=is_full, width="stretch"):
        pin = make_pin(settings, method)
        if all(pin.settings != other.settings for other in pins):
            pins.append(pin)
        st.toast(f"{counted(len(pins), 'run')} pinned, to compare on the Sweep page.")


def show_pins(method: str) -> None:
    pins = _pins(method)
    st.header(f"Pinned runs of {method.upper()}")
    if not pins:
        st.caption("Pin a run, change a setting and pin another, to see what changed.")
        return
    rows = {
        PARAMETERS[name].title: list(map(text.plain, values))
        for name, values in differing_settings(pins).items()
    }
    for metric, column in columns_of(method).items():
        values = [pin.scores[metric] for pin in pins]
        changes = ["", *(_change(value - values[0], column.higher_is_better) for value in values[1:])]
        rows[display.heading(column)] = [
            text.figure(v) + change for v, change in zip(values, changes, strict=True)
        ]
    cells = [
        {"Run": name} | {str(n): value for n, value in enumerate(values, 1)} for name, values in rows.items()
    ]
    display.table(cells, key="pins")
    st.caption(
        "First the settings that differ. In brackets is each metric's change from run 1, in green if better."
    )
    with st.container(horizontal=True):
        downloads.button("Pinned runs (CSV)", f"{method}-pinned.csv", lambda: to_csv(as_table(pins)))
        st.button("Clear the pins", on_click=pins.clear, width="stretch")


def _pins(method: str) -> list[Pin]:
    return st.session_state.setdefault(f"_pins_{method}", [])


def _change(change: float, higher_is_better: bool) -> str:
    if math.isnan(change):
        return ""
    colour = "gray" if abs(change) < 5e-4 else "green" if (change > 0) == higher_is_better else "red"
    return f" :{colour}[({change:+.3f})]"
