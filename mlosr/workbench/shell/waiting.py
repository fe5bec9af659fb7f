"""Computing for a page: with the shared cache, a progress bar, cancelling, and errors in words."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from mlosr._core.cache import StageCache
from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.workbench.shell.text import plain

CACHE = StageCache(max_bytes=int(os.environ.get("MLOSR_CACHE_MB", "1000")) * 10**6)
"""The cache that all visitors share. A result is found only by the content that it was computed from."""

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.15


@contextmanager
def working() -> Iterator[None]:
    """Shows progress in a strip that takes no room, so that the last result stays where it is.

    A mistake that the visitor can mend ends the page with its message.
    """
    strip = st.container(key="status").empty()
    next_draw = time.monotonic() + _QUIET_SECONDS

    def listener(task: str, done: float | None) -> None:
        nonlocal next_draw
        # Any use of the session's state raises if a newer run has superseded this one.
        st.session_state.get("seed")
        if time.monotonic() >= next_draw:
            strip.progress(done or 0.0, f"{plain(task)}… The results shown are out of date.")
            next_draw = time.monotonic() + _REDRAW_SECONDS

    with listening(listener), errors_in_words():
        yield
    strip.empty()


@contextmanager
def errors_in_words() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show_error(error)


def show_error(error: InputError) -> None:
    st.error(plain(str(error)), icon=":material/error:")
