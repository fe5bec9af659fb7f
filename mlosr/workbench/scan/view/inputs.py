"""The files of the Scan page: the visitor's own, or else the sample tickets."""

import datetime

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlosr._core.checks import InputError
from mlosr._core.wording import counted
from mlosr.data.reading import Reading
from mlosr.data.samples import tickets_file
from mlosr.experiment.uploads import are_allowed
from mlosr.io.options import ReadOptions
from mlosr.scan.dates import date_columns, is_later
from mlosr.scan.inputs import Pair
from mlosr.workbench.scan.view import dates
from mlosr.workbench.shell import display, file_preview, files, reviews, text, uploaded_data
from mlosr.workbench.shell.encoder import encoder_switch
from mlosr.workbench.shell.files import LABELLED, NEW, File
from mlosr.workbench.shell.waiting import show_error

_BLANK_IS_NEW = "blank_is_new"


def folded_choices(
    labelled: Reading, new: Reading | None, since: datetime.date | None
) -> tuple[str | None, DeltaGenerator]:
    """The files and the meaning switch, behind a line that sums them up.

    Returns the encoder, and the end of that line.
    """
    is_invited = using_samples() and are_allowed()
    fold, summary, end = display.folded_choices("Scan your own files" if is_invited else "Files")
    with fold:
        _boxes(st.container(gap="xsmall"))
        encoder = encoder_switch() if labelled.has_text else None
    summary.markdown(_summary(labelled, new, since, encoder))
    return encoder, end


def open_choices() -> None:
    """The files' boxes in plain view, for when there is nothing to scan yet."""
    _boxes(st.container(horizontal=True))


def _boxes(slots: DeltaGenerator) -> None:
    if not are_allowed():
        st.caption("The host of this app has turned uploads off.")
        return
    with slots.container(gap="xsmall"):
        with st.container(gap="xsmall"):
            is_locked = not reviews.may_change_files()
        _slot(LABELLED, "1\\. Your labelled file", is_locked)
    if not st.session_state.get(_BLANK_IS_NEW):
        with slots.container(gap="xsmall"):
            _slot(NEW, "2\\. Your new file", is_locked)
    if using_samples():
        st.caption("One file is enough if it has dates.")
    st.toggle("One file: blank tags mean new rows", key=_BLANK_IS_NEW, persist_state="session")
    if not using_samples():
        st.button("Back to the sample tickets", on_click=_forget_files, disabled=is_locked)


def _summary(old: Reading, batch: Reading | None, since: datetime.date | None, encoder: str | None) -> str:
    if batch:
        n_labelled, n_new = len(old.data.Y), len(batch.data.Y)
    else:
        is_new = is_later(old, since, dates.chosen().day_first) if since else ~old.data.Y.any(axis=1)
        n_labelled, n_new = int((~is_new).sum()), int(is_new.sum())
    new, labelled = counted(n_new, "new row"), counted(n_labelled, "labelled row")
    if using_samples():
        words = f"Invented support tickets: {new} against {labelled}"
    else:
        new_name, labelled_name = (text.plain(file.data.name) for file in (batch or old, old))
        words = f"{new} of **{new_name}** against {labelled} of **{labelled_name}**"
    if not old.has_text:
        return words
    if encoder:
        return f"{words}, by words and meaning"
    if st.session_state["features.encoder"]:
        return f"{words}, :orange[by words alone: the button beside this line says how to add meaning]"
    return f"{words}, by words alone"


def using_samples() -> bool:
    return files.held(LABELLED) is None and files.held(NEW) is None


def labelled_file() -> File | None:
    return _sample(LABELLED) if using_samples() else files.held(LABELLED)


def new_file() -> File | None:
    return (
        _sample(NEW) if using_samples() else None if st.session_state.get(_BLANK_IS_NEW) else files.held(NEW)
    )


def readings(heading: DeltaGenerator) -> tuple[Reading, Reading | None, datetime.date | None] | None:
    """The files to scan, and the cut through a single one. If they are not ready, says what to do instead."""
    old, new = labelled_file(), new_file()
    if old is None:
        st.info("Now add your labelled file.")
        return None
    labelled = _read(old, None)
    if labelled is None:
        return None
    if new is not None:
        batch = _read(new, labelled)
        return (labelled, batch, None) if batch else None
    if st.session_state.get(_BLANK_IS_NEW):
        return labelled, None, None
    if not date_columns(labelled):
        st.info("Now add your new file, or say below that blank tags mark the new rows.")
        return None
    since = _cut(old, labelled, heading)
    return (labelled, None, since) if since else None


def _cut(file: File, labelled: Reading, heading: DeltaGenerator) -> datetime.date | None:
    """The cut through a dated file, once the visitor has asked to scan from it."""
    is_cut = dates.chosen().is_cut
    if not is_cut:
        st.info("Cut this file at a date, add your new file, or say below that blank tags mark the new rows.")
    refusal = st.container()
    with heading if is_cut else st.container(horizontal=True, vertical_alignment="bottom"):
        try:
            since = dates.show_cut(labelled)
        except InputError as error:
            refusal.warning(text.message(error.message), icon=":material/warning:")
            dates.show_menus(file, error.message)
            return None
        dates.show_menus(file)
        if not is_cut:
            dates.start_button()
    return since if is_cut else None


def previews(pair: Pair | None) -> None:
    for slot, file in ((LABELLED, labelled_file()), (NEW, new_file())):
        if file is not None and (slot == LABELLED or getattr(labelled_file(), "is_read", False)):
            with st.expander(f"How {text.plain(file.name)} was read", expanded=pair is None):
                scanned = (pair.labelled_file if slot == LABELLED else pair.batch_file) if pair else None
                file_preview.show(file, slot, labelled=slot == LABELLED, reading=scanned)
                # Otherwise the menus stand beside the cut, or beside the caution that asks for them.
                if slot == LABELLED and pair and not (pair.since or pair.dates.refusal):
                    with st.container(horizontal=True):
                        dates.show_menus(file)


def _read(file: File, like: Reading | None) -> Reading | None:
    try:
        return file.read(like)
    except InputError as error:
        show_error(error)
        return None


def _slot(slot: str, label: str, is_locked: bool) -> None:
    files.upload_box(slot, label, help=uploaded_data.FORMATS, disabled=is_locked)
    if file := files.held(slot):
        st.markdown(f":primary[:material/check_circle: **{text.plain(file.name)}**]")


def _sample(slot: str) -> File:
    file = files.held(f"sample_{slot}")
    if file is None:
        path = tickets_file(slot)
        options = ReadOptions(labels=("tags",), ignore=("status",)) if slot == LABELLED else ReadOptions()
        file = File(path.name, path.read_bytes(), options)
        files.hold(f"sample_{slot}", file)
    return file


def _forget_files() -> None:
    files.hold(LABELLED, None)
    files.hold(NEW, None)
