"""What a reader tells the user: everything that it skipped, merged or guessed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    text: str
    is_warning: bool = False
    refusal: str = ""
    """If the note records a guess: the error for a caller who allows none."""


def doubt(cause: str, guess: str, remedy: str) -> Note:
    return Note(f"{cause} {guess}", refusal=f"{cause} {remedy}")
