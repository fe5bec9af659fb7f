"""The table that compares pinned runs."""

import math

import streamlit as st

from mlosr.experiment import Experiment
from mlosr.experiment.export import file_stem
from mlosr.experiment.pins import Pin, as_table, differing_settings
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sweep.run import columns_of
from mlosr.io.spreadsheets import to_csv
from mlosr.methods import Method
from mlosr.workbench.shell import display, downloads, pinning, text


def show_pins(experiment: Experiment, method: Method) -> None:
    pins, refusals = pinning.pins_of(experiment, method)
    if not pins and not refusals:
        return
    st.header(f"Pinned runs of {'metric learners' if method.kind == 'metric learner' else method.title}")
    display.cautions(refusals)
    if pins:
        _table(pins, method)
    with st.container(horizontal=True):
        if pins:
            name = f"{file_stem(experiment)}-{method.key.lower()}-pinned.csv"
            downloads.button("Pinned runs (CSV)", name, lambda: to_csv(as_table(pins)))
        st.button("Clear the pins", on_click=pinning.clear, args=(method,), width="stretch")


def _table(pins: list[Pin], method: Method) -> None:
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


def _change(change: float, higher_is_better: bool) -> str:
    if math.isnan(change):
        return ""
    colour = "gray" if abs(change) < 5e-4 else "green" if (change > 0) == higher_is_better else "red"
    return f" :{colour}[({change:+.3f})]"
