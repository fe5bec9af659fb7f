"""The "Take it away" menu: downloads of the experiment, and the loading of a settings file."""

import threading
from collections.abc import Callable

import streamlit as st

from mlosr._core.cache import caching
from mlosr._core.checks import InputError
from mlosr._core.fit_queue import Job
from mlosr._core.messages import prefixed
from mlosr.experiment import Experiment
from mlosr.experiment.export import file_stem
from mlosr.experiment.export.script import to_script
from mlosr.experiment.export.tables import embedding_coordinates, per_row
from mlosr.experiment.settings.file import from_json, to_json
from mlosr.experiment.sweep.run import Sweep
from mlosr.experiment.uploads import are_allowed
from mlosr.io.spreadsheets import to_csv
from mlosr.offline.experiment import PAGES, experiment_html
from mlosr.workbench.shell import files, state, text
from mlosr.workbench.shell.waiting import CACHE, queued

_PART_OF_PAGE = {"lsmm": "lsmm", "detect": "detect", "inspect": "detect", "compare": None}
_RESULTS = {
    "slan": "SLAN's results",
    "lsmm": "The learned metric's results",
    "detect": "The detectors' results",
}
_UPLOAD, _MISTAKE = "settings_file", "_settings_file_mistake"


def take_it_away(experiment: Experiment, page: str) -> None:
    folder = st.popover(
        "Take it away", icon=":material/download:", width="stretch", key="away", on_change="rerun"
    )
    if not folder.open:
        return
    name, part = file_stem(experiment), _part_of(experiment, page)
    with folder:
        button("Settings (JSON)", f"{name}-settings.json", lambda: to_json(experiment.settings))
        if part:
            _results(experiment, part, name)
        if page in PAGES:
            button(
                "This page, offline (HTML)", f"{name}-{page}.html", lambda: experiment_html(experiment, page)
            )
            rows = " **It holds test rows of your upload, with their labels.**" if experiment.upload else ""
            st.caption(f"The HTML file can take minutes, as every stop of a slider is fitted.{rows}")
        if are_allowed():
            st.file_uploader("Load settings", type="json", key=_UPLOAD, on_change=_load, max_upload_size=1)
        if mistake := st.session_state.get(_MISTAKE):
            st.error(text.message(mistake))


def _part_of(experiment: Experiment, page: str) -> str | None:
    """The part of the experiment whose results the page shows."""
    if page == "sweep" and Sweep.of(experiment).method.kind == "metric learner":
        return "lsmm"
    return _PART_OF_PAGE.get(page, "slan")


def _results(experiment: Experiment, part: str, name: str) -> None:
    uploaded = files.held(files.LABELLED)
    st.caption(f"{_RESULTS[part]} at these settings:")
    button("Python script", f"{name}_{part}.py", lambda: _script(experiment, part, uploaded))
    button("Per-row results (CSV)", f"{name}-{part}-rows.csv", lambda: to_csv(per_row(experiment, [part])))
    if part == "lsmm":
        button(
            "Embeddings (CSV)", f"{name}-embeddings.csv", lambda: to_csv(embedding_coordinates(experiment))
        )


def button(label: str, file_name: str, make: Callable[[], str | bytes]) -> None:
    """A download button whose file is made when it is asked for. An error is shown below it."""
    _deferred_button(label, file_name, _Download(make, files.cache_owner()))


class _Download:
    """A file that is made once, by the first of two threads to ask for it."""

    def __init__(self, make: Callable[[], str | bytes], cache_owner: str | None) -> None:
        self._make, self._cache_owner = make, cache_owner
        self._lock = threading.Lock()
        self._content: str | bytes | None = None

    def content(self) -> str | bytes:
        with self._lock, caching(CACHE, self._cache_owner), queued(Job(), lambda *_: None):
            if self._content is None:
                self._content = self._make()
            return self._content


# A run of the whole page drops the messages that are not yet sent, and the file's address may be one of them.
@st.fragment
def _deferred_button(label: str, file_name: str, download: _Download) -> None:
    key = f"download_{file_name}_{label}"
    if st.download_button(label, download.content, file_name, key=key, width="stretch"):
        # Streamlit makes the file in a thread whose errors reach only its log, so the click asks for it too.
        try:
            download.content()
        except InputError as error:
            st.error(
                text.message(prefixed("The file could not be made. ", error.message)), icon=":material/error:"
            )


def _script(experiment: Experiment, part: str, uploaded: files.File | None) -> str:
    if experiment.upload and uploaded:
        experiment.upload.check_explicit_options(uploaded.content)
    return to_script(experiment, part)


def _load() -> None:
    st.session_state[_MISTAKE] = None
    if (file := st.session_state[_UPLOAD]) is not None:
        try:
            state.replace(from_json(file.getvalue(), file.name))
        except InputError as error:
            st.session_state[_MISTAKE] = error.message
