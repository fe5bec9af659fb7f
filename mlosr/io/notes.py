"""Notes: what the readers tell the user about everything that they skipped, merged or guessed.

As with progress, a step reports a note where it arises, and the caller at the top collects them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from mlosr._core.checks import InputError


class Note(NamedTuple):
    """One remark on how a file was read."""

    text: str
    is_warning: bool = False
    refusal: str = ""
    """If the note records a guess: the error for a caller who allows none."""


_collector: ContextVar[tuple[list[Note], bool]] = ContextVar("reading_notes")


@contextmanager
def collecting_notes(*, guess: bool) -> Iterator[list[Note]]:
    """Gathers the notes made inside it. Without `guess`, an ambiguity raises an InputError instead."""
    notes: list[Note] = []
    token = _collector.set((notes, guess))
    try:
        yield notes
    finally:
        _collector.reset(token)


def note(text: str, is_warning: bool = False, refusal: str = "") -> None:
    notes, may_guess = _collector.get()
    if refusal and not may_guess:
        raise InputError(refusal)
    notes.append(Note(text, is_warning, refusal))


def note_ambiguity(cause: str, guess: str, remedy: str) -> None:
    note(f"{cause} {guess}", refusal=f"{cause} {remedy}")
