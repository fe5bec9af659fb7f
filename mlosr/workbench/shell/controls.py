"""Widgets drawn from the table of parameters."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from mlosr._core.locations import app_folder
from mlosr.experiment.settings.kinds import Choice, Number, Switch
from mlosr.experiment.settings.parameters import NUMBERS, PARAMETERS
from mlosr.workbench.shell import state

_STAND_IN, _PAGE = ".shown", "_page"


def control(name: str, **options: Any) -> None:
    """The widget that suits the parameter's kind."""
    parameter = PARAMETERS[name]
    if isinstance(parameter, Switch):
        st.toggle(**common(name), **options)
    elif isinstance(parameter, Choice):
        choices = parameter.options
        st.segmented_control(
            options=list(choices), format_func=choices.__getitem__, required=True, **common(name), **options
        )
    elif isinstance(parameter, Number) and parameter.step is None:
        stops = sorted({*parameter.log_stops(), st.session_state[name]})
        st.select_slider(options=stops, format_func="{:g}".format, **common(name), **options)
    elif isinstance(parameter, Number):
        shown_as = "percent" if name.endswith(("false_alarms", "new_share")) else None
        st.slider(**_bounds(parameter), format=shown_as, **common(name), **options)


def stacked(name: str) -> None:
    """The widget for a narrow column: more than two choices are listed, not set side by side."""
    parameter = PARAMETERS[name]
    if not isinstance(parameter, Choice) or len(parameter.options) == 2:
        control(name, width="stretch")
    elif len(parameter.options) <= 4:
        st.radio(options=list(parameter.options), format_func=parameter.options.__getitem__, **common(name))
    else:
        menu(name)


def tabs(name: str) -> str:
    control(name, label_visibility="collapsed")
    return st.session_state[name]


def menu(name: str, show: Callable[[str], str] | None = None, **options: Any) -> None:
    choices = _choice(name).options
    st.selectbox(options=list(choices), format_func=show or choices.__getitem__, **common(name), **options)


def words(name: str, value: str) -> str:
    return _choice(name).options[value]


def number_box(name: str) -> None:
    st.number_input(**_bounds(NUMBERS[name]), **common(name))


def slider_up_to(name: str, highest: int) -> None:
    """A slider whose upper end depends on the data. A value past it, or None, shows as that end."""
    parameter, held = NUMBERS[name], st.session_state[name]
    if highest > parameter.low:
        shown = highest if held is None else min(held, highest)
        st.slider(min_value=int(parameter.low), max_value=highest, **_proxy_widget(name, shown))


def label_menu(labels: Sequence[str], shown: int) -> None:
    menu_of("view.label", labels, labels[shown], format_func="Label: {}".format, label_visibility="collapsed")


def menu_of(name: str, choices: Sequence[Any], shown: Any, **options: Any) -> None:
    """A menu whose choices depend on the data."""
    st.selectbox(options=choices, **_proxy_widget(name, shown), **options)


def set_button(label: str, values: Mapping[str, Any], **options: Any) -> None:
    """A button that assigns these settings, and is greyed out while they already hold."""
    holds = all(st.session_state[name] == value for name, value in values.items())
    st.button(label, on_click=state.assign, args=(values,), disabled=holds, **options)


def subsample_button(n_rows: int, **options: Any) -> None:
    """A button that halves data which is too large."""
    set_button(f"Use a subsample of {n_rows // 2:,} rows", {"data.sample": n_rows // 2}, **options)


def common(name: str) -> dict[str, Any]:
    parameter = PARAMETERS[name]
    return {
        "label": parameter.title,
        "help": parameter.meaning or None,
        "key": name,
        "persist_state": "session",
    }


def page_script(name: str) -> Path:
    return app_folder() / "pages" / f"{name}.py"


def open_page(name: str) -> None:
    """Clears the proxy widgets of the previous page, which would otherwise show their first option."""
    if st.session_state.get(_PAGE) != name:
        st.session_state[_PAGE] = name
        for key in [key for key in st.session_state if str(key).endswith(_STAND_IN)]:
            del st.session_state[key]


def _proxy_widget(name: str, shown: Any) -> dict[str, Any]:
    """A widget under a proxy key, so that the value that it shows does not overwrite the setting."""
    key = name + _STAND_IN
    state.assign({key: shown})
    return common(name) | {"key": key, "on_change": lambda: state.assign({name: st.session_state[key]})}


def _choice(name: str) -> Choice:
    parameter = PARAMETERS[name]
    assert isinstance(parameter, Choice)
    return parameter


def _bounds(parameter: Number) -> dict[str, Any]:
    kind = int if parameter.whole else float
    return {"min_value": kind(parameter.low), "max_value": kind(parameter.high), "step": parameter.step}
