"""The visitor's labelled file as the data set of the experiment."""

import streamlit as st

from mlosr._core.checks import InputError
from mlosr.workbench.experiment import uploads
from mlosr.workbench.experiment.sources import fresh_settings
from mlosr.workbench.experiment.uploads import Upload
from mlosr.workbench.settings.parameters import UPLOAD
from mlosr.workbench.shell import file_preview, files, state
from mlosr.workbench.shell.waiting import show_error

_ADOPTED = "_adopted_digest"

FORMATS = "CSV, TSV, Excel, Parquet, JSON, JSON Lines, ARFF, MATLAB or LIBSVM, packed or not."


def open_upload() -> Upload | None:
    """The upload, with the settings brought in line. Without a usable one, draws the page that asks."""
    settings, file = state.current(), files.held(files.LABELLED)
    wanted = settings["data.digest"]
    is_from_link = wanted is not None and wanted != st.session_state.get(_ADOPTED)
    if file is None:
        _ask("This experiment is on a file that was uploaded. Give it the same file." if wanted else "")
        return None
    try:
        if is_from_link:
            st.session_state[_ADOPTED] = wanted
            file.options = uploads.from_setting(settings["data.reading"])
        upload = Upload(file.name, file.read())
    except InputError as error:
        _ask("")
        show_error(error)
        file_preview.show(file, "failed")
        return None
    if upload.digest != wanted and is_from_link:
        state.complain(
            [f"{file.name} is not the data that the link was made with, so the numbers will differ."]
        )
    elif upload.digest != wanted and wanted is not None:
        state.assign(fresh_settings(UPLOAD))
    st.session_state[_ADOPTED] = upload.digest
    state.assign({"data.digest": upload.digest, "data.reading": uploads.to_setting(upload.reading.options)})
    return upload


def show_reading() -> None:
    file = files.held(files.LABELLED)
    if file:
        with st.expander("How your file was read", expanded=True):
            file_preview.show(file, "data")
            files.upload_box(files.LABELLED, "Use another file")


def _ask(reason: str) -> None:
    st.title("Your own data")
    st.markdown(f"{reason} The file stays in this server's memory, and nobody else can open it.")
    files.upload_box(files.LABELLED, f"A labelled file: {FORMATS}")
