"""The visitor's labelled file as the data set of the experiment."""

import streamlit as st

from mlosr._core.checks import InputError
from mlosr.experiment import uploads
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.experiment.sources import fresh_settings
from mlosr.experiment.uploads import Upload
from mlosr.io.options import ReadOptions
from mlosr.workbench.shell import file_preview, files, reviews, state
from mlosr.workbench.shell.waiting import show_error

_ADOPTED, _OUTLINE = "_adopted_digest", "_adopted_name_and_labels"

FORMATS = (
    "CSV, TSV, Excel, Parquet, JSON (Lines), ARFF, MATLAB, NumPy, fastText or LIBSVM, packed or not; "
    "or a zip of pictures, with a table of their file names and labels."
)


def open_upload() -> Upload | None:
    """The upload, with the settings brought in line. Without a usable one, draws the page that asks."""
    settings, file = state.current(), files.held(files.LABELLED)
    wanted = settings["data.digest"]
    if file is None:
        _ask("This experiment is on a file that was uploaded. Give it the same file." if wanted else "")
        return None
    is_from_elsewhere = wanted is not None and wanted != st.session_state.get(_ADOPTED)
    is_corrected = file.options != ReadOptions()
    # Going back restores settings. The options for reading a file belong to the file, and stay.
    keeps_reading = state.is_revisit() and (is_corrected or _ADOPTED in st.session_state)
    try:
        if is_from_elsewhere:
            st.session_state[_ADOPTED] = wanted
            if not keeps_reading:
                _read_as(file, uploads.from_setting(settings["data.reading"], file.content, file.name))
        upload = Upload(file.name, file.read())
    except InputError as error:
        _ask("")
        show_error(error)
        file_preview.show(file, "failed")
        return None
    outline = (file.name, upload.reading.data.label_names)
    if wanted not in (None, upload.digest):
        if is_from_elsewhere and keeps_reading:
            state.tell(
                f"You were here with another file, or another reading of it. {file.name} is still read as "
                "you last chose, so the numbers may differ. The Data page shows how."
            )
        elif is_from_elsewhere:
            state.tell(
                f"{file.name} is not the data that the link was made with, so the numbers will differ."
            )
        elif outline != st.session_state.get(_OUTLINE):
            state.assign(fresh_settings(UPLOAD))
    st.session_state[_ADOPTED], st.session_state[_OUTLINE] = upload.digest, outline
    state.assign({"data.digest": upload.digest, "data.reading": uploads.to_setting(upload.reading.options)})
    return upload


def _read_as(file: files.File, options: ReadOptions) -> None:
    if any(getattr(options, name) != value for name, value in uploads.chosen(file.options).items()):
        state.tell(
            f"{file.name} is now read as these settings say, in place of your corrections. "
            "The Data page shows how."
        )
    file.options = options


def show_reading() -> None:
    file = files.held(files.LABELLED)
    if file:
        with st.expander("How your file was read", expanded=True):
            file_preview.show(file, "data")
            files.upload_box(files.LABELLED, "Use another file", disabled=not reviews.may_change_files())


def _ask(reason: str) -> None:
    st.title("Your own data")
    st.markdown(f"{reason} The file stays in this server's memory, and nobody else can open it.")
    files.upload_box(files.LABELLED, f"A labelled file: {FORMATS}", disabled=not reviews.may_change_files())
