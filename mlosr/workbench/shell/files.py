"""A visitor's uploaded files. They live in the visitor's own session, and outlast a change of page."""

import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlosr._core.checks import InputError
from mlosr.data.encoders.pictures import NotDownloadedError
from mlosr.data.reading import Reading, read_file
from mlosr.experiment.uploads import are_allowed
from mlosr.io.inference.roles import ROLE_OPTIONS
from mlosr.io.options import ReadOptions
from mlosr.workbench.shell import looking_ahead, reviews
from mlosr.workbench.shell.waiting import CACHE

LABELLED, NEW = "labelled", "new"

# The server would otherwise pass an upload of over 1 MB through a temporary file. 0 means no limit.
MultiPartParser.spool_max_size = 0


@dataclass(eq=False)
class File:
    """An uploaded file, and how it was last read."""

    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    """The visitor's corrections."""
    last_reading: Reading | None = None
    """The last reading, kept after a failure so that its columns can still be corrected."""
    needs_download: bool = False
    """Whether the last reading failed because the network for pictures is absent."""
    _read_with: tuple[ReadOptions, Reading | None] | None = None

    @property
    def is_read(self) -> bool:
        return self._read_with is not None

    def read(self, like: Reading | None = None) -> Reading:
        """The file under its present options. With `like`, as a new batch for that labelled file."""
        if self.last_reading and self._read_with == (self.options, like):
            return self.last_reading
        self._read_with, self.needs_download = None, False
        parse = partial(read_file, self.content, self.name, self.options, guess=True, may_download=False)
        try:
            self.last_reading = parse(labelled=like is None, like=like)
        except InputError as error:
            self.needs_download = isinstance(error, NotDownloadedError)
            # If only the labels are at fault, this gives the columns to choose them from.
            with suppress(InputError):
                self.last_reading = parse(labelled=False)
            raise
        self._read_with = (self.options, like)
        return self.last_reading

    def clear(self) -> None:
        """Frees the content, since stale widget callbacks may keep this object alive."""
        self.content, self.last_reading, self._read_with = b"", None, None

    def correct(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)

    def set_role(self, column: str, option: str) -> None:
        """Moves a column to the list `option` of `ReadOptions`."""
        roles = {name: getattr(self.options, name) for name in ROLE_OPTIONS}
        roles = {
            name: tuple(other for other in columns if other != column) for name, columns in roles.items()
        }
        self.correct(**roles | {option: (*roles[option], column)})


def held(slot: str) -> File | None:
    return st.session_state.get(f"_file_{slot}")


def cache_owner() -> str | None:
    """The name under which results are cached while the visitor holds a file of their own."""
    return _session_name() if held(LABELLED) or held(NEW) else None


def hold(slot: str, file: File | None) -> None:
    """Puts a file in the slot, and frees the one that was there with all that was computed from it."""
    if discarded := held(slot):
        discarded.clear()
        looking_ahead.withdraw()
        CACHE.discard(_session_name())
        reviews.forget_uploads()
    st.session_state[f"_file_{slot}"] = file


def upload_box(slot: str, label: str, **options: Any) -> None:
    if not are_allowed():
        raise InputError("The host of this app has turned uploads off. Choose another data set.")

    def take(file: File) -> None:
        # When the session ends, all that was computed from the file goes too.
        weakref.finalize(file, CACHE.discard, _session_name())
        hold(slot, file)

    one_shot_uploader(slot, label, take, **options)


def one_shot_uploader(name: str, label: str, take: Callable[[File], None], **options: Any) -> None:
    """An uploader that passes its file on and resets, as Streamlit's own forgets it on another page."""
    turn = st.session_state.setdefault(f"_turn_{name}", 0)
    key = f"upload_{name}_{turn}"

    def pass_on() -> None:
        if (file := st.session_state[key]) is not None:
            take(File(file.name, file.getvalue()))
            _free_server_copy(file.file_id)
            st.session_state[f"_turn_{name}"] += 1

    st.file_uploader(label, key=key, on_change=pass_on, **options)


def _session_name() -> str:
    return st.session_state.setdefault("_cache_owner", uuid.uuid4().hex)


def _free_server_copy(file_id: str) -> None:
    """Frees Streamlit's copy of a removed uploader's file, which would last as long as the session."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)
