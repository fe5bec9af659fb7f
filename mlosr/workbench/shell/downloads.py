"""Take it away: the experiment as files, and back again."""

from collections.abc import Callable

import streamlit as st

from mlosr._core.cache import caching
from mlosr._core.checks import InputError
from mlosr.io.spreadsheets import to_csv
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.experiment.uploads import are_allowed
from mlosr.workbench.export.script import to_script
from mlosr.workbench.export.tables import embedding_coordinates, per_row
from mlosr.workbench.settings.file import from_json, to_json
from mlosr.workbench.shell import state, text
from mlosr.workbench.shell.waiting import CACHE

_PART_OF_PAGE = {"lsmm": "lsmm", "detect": "detect", "inspect": "detect"}
_UPLOAD, _MISTAKE = "settings_file", "_settings_file_mistake"


def take_it_away(experiment: Experiment, page: str) -> None:
    folder = st.popover(
        "Take it away", icon=":material/download:", width="stretch", key="away", on_change="rerun"
    )
    if not folder.open:
        return
    part, name = _PART_OF_PAGE.get(page, "slan"), experiment.settings["data.name"]
    with folder:
        button("Settings (JSON)", f"{name}-settings.json", lambda: to_json(experiment.settings))
        button("Python script", f"{name}_{part}.py", lambda: to_script(experiment, part))
        button(
            "Per-row results (CSV)",
            f"{name}-{part}-rows.csv",
            lambda: to_csv(per_row(experiment, [part])),
        )
        if part == "lsmm":
            button(
                "Embeddings (CSV)",
                f"{name}-embeddings.csv",
                lambda: to_csv(embedding_coordinates(experiment)),
            )
        if are_allowed():
            st.file_uploader("Load settings", type="json", key=_UPLOAD, on_change=_load, max_upload_size=1)
        if mistake := st.session_state.get(_MISTAKE):
            st.error(text.plain(mistake))


def button(label: str, file_name: str, make: Callable[[], str | bytes]) -> None:
    """A download button. The file is made when it is asked for, in a thread of its own."""
    st.download_button(
        label,
        lambda: _with_cache(make),
        file_name,
        key=f"download_{file_name}_{label}",
        on_click="ignore",
        width="stretch",
    )


def _with_cache(make: Callable[[], str | bytes]) -> str | bytes:
    with caching(CACHE):
        return make()


def _load() -> None:
    st.session_state[_MISTAKE] = None
    if (file := st.session_state[_UPLOAD]) is not None:
        try:
            state.replace(from_json(file.getvalue(), file.name))
        except InputError as error:
            st.session_state[_MISTAKE] = str(error)
