"""Take it away: the experiment as files, and back again."""

from collections.abc import Callable
from contextvars import copy_context

import streamlit as st

from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.experiments import results
from mlosr.experiments.script import to_script
from mlosr.experiments.settings import Settings
from mlosr.experiments.settings_file import from_json, to_json
from mlosr.experiments.uploads import are_allowed
from mlosr.io.spreadsheets import to_csv
from mlosr.ui import state, text

_PART_OF_PAGE = {"lsmm": "lsmm", "detect": "detect", "inspect": "detect"}
_UPLOAD, _MISTAKE = "settings_file", "_settings_file_mistake"


def take_it_away(settings: Settings, page: str) -> None:
    folder = st.popover(
        "Take it away", icon=":material/download:", width="stretch", key="away", on_change="rerun"
    )
    if not folder.open:
        return
    part, name = _PART_OF_PAGE.get(page, "slan"), settings["data.name"]
    with folder:
        button("Settings (JSON)", f"{name}-settings.json", lambda: to_json(settings))
        button("Python script", f"{name}_{part}.py", lambda: to_script(settings, part))
        button(
            "Per-row results (CSV)",
            f"{name}-{part}-rows.csv",
            lambda: to_csv(results.per_row(settings, [part])),
        )
        if part == "lsmm":
            button(
                "Embeddings (CSV)",
                f"{name}-embeddings.csv",
                lambda: to_csv(results.embedding_coordinates(settings)),
            )
        if are_allowed():
            st.file_uploader("Load settings", type="json", key=_UPLOAD, on_change=_load, max_upload_size=1)
        if mistake := st.session_state.get(_MISTAKE):
            st.error(text.plain(mistake))


def button(label: str, file_name: str, make: Callable[[], str | bytes]) -> None:
    """The file is made when it is asked for, in a thread of its own, with this run's cache and upload."""
    context = copy_context()
    st.download_button(
        label,
        lambda: context.copy().run(_unwatched, make),
        file_name,
        key=f"download_{file_name}_{label}",
        on_click="ignore",
        width="stretch",
    )


def _unwatched(make: Callable[[], str | bytes]) -> str | bytes:
    with listening(None):
        return make()


def _load() -> None:
    st.session_state[_MISTAKE] = None
    if (file := st.session_state[_UPLOAD]) is not None:
        try:
            state.replace(from_json(file.getvalue(), file.name))
        except InputError as error:
            st.session_state[_MISTAKE] = str(error)
