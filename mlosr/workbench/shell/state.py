"""A visitor's settings: held under their widgets' keys, and mirrored in the address."""

from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from mlosr.experiment.settings import Settings, lessons
from mlosr.experiment.settings.links import Query, from_query, to_query
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sources import fresh_settings

_WRITTEN, _COMPLAINTS, _OPEN_DATA = "_written_query", "_complaints", "_open_data"
_IS_REVISIT, _DEFERRED, _HAS_LEARNED = "_is_revisit", "_deferred", "_has_learned"


def current() -> Settings:
    return Settings({name: st.session_state.get(name) for name in PARAMETERS})


def assign(values: Mapping[str, Any]) -> None:
    """Sets widgets' values. Call it before they are drawn, or from a callback."""
    for name, value in values.items():
        held = list(value) if isinstance(value, tuple) else value
        if name not in st.session_state or st.session_state[name] != held:
            st.session_state[name] = held


def rerun_with(values: Mapping[str, Any]) -> None:
    """Runs the page again with these values, for widgets that this run has already drawn."""
    st.session_state[_DEFERRED] = values
    st.rerun()


def replace(settings: Settings, *, is_revisit: bool = False) -> None:
    """Replaces the settings with another experiment's. The pins and the Playground's drawing are kept."""
    _open(settings | current().section("pins") | drawing(), is_revisit=is_revisit)


def drawing() -> dict[str, Any]:
    """What the visitor has made in the Playground."""
    return {parameter.name: st.session_state[parameter.name] for parameter in lessons.PLAYGROUND}


def _open(settings: Settings, *, is_revisit: bool) -> None:
    assign(settings)
    st.session_state[_OPEN_DATA] = settings["data.name"]
    st.session_state[_IS_REVISIT] = is_revisit


def is_revisit() -> bool:
    """Whether the settings are a return to earlier ones of this visit, and not from a link or a file."""
    return st.session_state[_IS_REVISIT]


def read_address() -> None:
    """Takes the settings from the address on a first visit, and after the Back button."""
    assign(st.session_state.pop(_DEFERRED, {}))
    address, written = _address(), st.session_state.get(_WRITTEN)
    unchanged = written is not None and to_query(current()) == written
    # A page switch empties the address, and a quick rerun can carry an old one.
    if written is None or (unchanged and address and address != written):
        settings, mistakes = from_query(address)
        # Going back to an earlier run takes no pin away.
        pins = {name: texts for name, texts in current().section("pins").items() if texts}
        _open(settings | pins, is_revisit=written is not None)
        st.session_state[_COMPLAINTS] = []
        complain(mistakes)
    elif not unchanged:
        st.session_state[_COMPLAINTS] = []
    if st.session_state["data.name"] != st.session_state[_OPEN_DATA]:
        replace(current() | fresh_settings(st.session_state["data.name"]))


def begin_with_story() -> None:
    """Opens Learn on the story the first time, unless a link brought the visitor. Links omit lesson 1."""
    is_first = not st.session_state.get(_HAS_LEARNED)
    st.session_state[_HAS_LEARNED] = True
    if is_first and not _address() and not current().only("learn").changed():
        assign({"learn.lesson": "story"})


def write_address() -> None:
    wanted = to_query(current())
    if wanted != _address() or wanted != st.session_state.get(_WRITTEN):
        st.query_params.from_dict(wanted)
        st.session_state[_WRITTEN] = wanted


def complaints() -> list[str]:
    return st.session_state[_COMPLAINTS]


def complain(mistakes: Iterable[str]) -> None:
    """Warns of settings that were ignored, until a setting changes."""
    for mistake in mistakes:
        tell(f"A setting was passed over. {mistake}")


def tell(caution: str) -> None:
    """Shows a caution above the page, until a setting changes."""
    st.session_state[_COMPLAINTS].append(caution)


def _address() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}
