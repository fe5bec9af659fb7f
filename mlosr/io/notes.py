"""What the readers tell the user about everything that they skipped, merged or guessed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlosr._core.checks import InputError
from mlosr._core.messages import Message, Remedy


class Note(NamedTuple):
    """One remark on how a file was read."""

    text: Message
    is_warning: bool = False
    refusal: Message | None = None
    """If the note records a guess: the error for a caller who allows none."""


class Notes:
    """The notes on one file. Without `guess`, an ambiguity raises an InputError instead."""

    def __init__(self, *, guess: bool = True) -> None:
        self._may_guess = guess
        self._notes: list[Note] = []

    def __iter__(self) -> Iterator[Note]:
        return iter(self._notes)

    def add(self, text: str, *remedies: Remedy | str, is_warning: bool = False) -> None:
        self._notes.append(Note(Message(text, *remedies), is_warning))

    def add_ambiguity(self, cause: str, guess: str, *remedies: Remedy | str) -> None:
        self.extend([Note(Message(f"{cause} {guess}"), refusal=Message(cause, *remedies))])

    def extend(self, notes: Iterable[Note]) -> None:
        for note in notes:
            if note.refusal and not self._may_guess:
                raise InputError(note.refusal)
            self._notes.append(note)
