"""What a reader tells the user: everything that it skipped, merged or guessed."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    text: str
    is_warning: bool = False
    refusal: str = ""
    """If the note records a guess: the error for a caller who allows none."""


def doubt(cause: str, guess: str, remedy: str) -> Note:
    return Note(f"{cause} {guess}", refusal=f"{cause} {remedy}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: Sequence[str], at_most: int = 5) -> str:
    shown = ", ".join(map(excerpt, names[:at_most]))
    return shown if len(names) <= at_most else f"{shown} and {len(names) - at_most:,} more"
