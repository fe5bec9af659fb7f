"""Errors, notes and cautions as data: a cause, and remedies that name options.

Python words an option as a keyword, the command as a flag, and the app as one of its controls.
"""

import shlex
from collections.abc import Callable
from typing import Any, Self

Wording = Callable[[str, Any], str | None]
"""Words an option and its value. It gives None for an option that the user has no way to set."""

_CHARACTER_NAMES = {" ": "space", "\t": "tab", "\n": "newline"}


class Remedy:
    """Advice to set options, which take the place of the first {} in `phrase`.

    Each option comes with the value to use, or with None. Names of columns are given in a list.

    >>> Message("The file is ambiguous.", "mend it", Remedy("use {}", delimiter=";"))
    "The file is ambiguous. Mend it, or use delimiter=';'."
    """

    def __init__(self, phrase: str, /, **options: Any) -> None:
        self.phrase, self.options = phrase, options

    def worded(self, wording: Wording) -> str:
        names = [wording(option, value) or "" for option, value in self.options.items()]
        before, _, after = self.phrase.partition("{}")
        return before + " and ".join(names) + after if all(names) else ""


class Message(str):
    """A cause, and the remedies to choose from. As a string it is worded for Python.

    The cause is in whole sentences, and keeps its own remedies if it is a `Message`. A remedy that needs no
    option is a plain phrase, such as "rename the column".
    """

    cause: str
    remedies: tuple[Remedy | str, ...]

    def __new__(cls, cause: str, *remedies: Remedy | str) -> Self:
        if isinstance(cause, Message):
            remedies = (*cause.remedies, *remedies)
            cause = cause.cause
        message = super().__new__(cls, _text(cause, remedies, as_keyword))
        message.cause, message.remedies = cause, remedies
        return message


def offered_options(text: str) -> list[dict[str, Any]]:
    """The options that each of the text's remedies would set."""
    return [remedy.options for remedy in Message(text).remedies if isinstance(remedy, Remedy)]


def prefixed(prefix: str, text: str) -> Message:
    """The text with a prefix. Joining them as strings would lose the remedies."""
    message = Message(text)
    return Message(prefix + message.cause, *message.remedies)


def worded(text: str, wording: Wording) -> str:
    """The text with its options in this wording, and without the remedies that it has no words for."""
    return _text(text.cause, text.remedies, wording) if isinstance(text, Message) else text


def as_keyword(option: str, value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return option if value is None else f"{option}={value!r}"


def as_flag(option: str, value: Any) -> str:
    flag = option.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    if isinstance(value, list):
        # The command reads a list of names as a line of CSV.
        names = ('"' + name.replace('"', '""') + '"' if {*',"'} & {*name} else name for name in value)
        return f"--{flag} {shlex.quote(','.join(names))}"
    return f"--{flag} {shlex.quote(_CHARACTER_NAMES.get(value, str(value)))}"


def _text(cause: str, remedies: tuple[Remedy | str, ...], wording: Wording) -> str:
    phrases = (remedy if isinstance(remedy, str) else remedy.worded(wording) for remedy in remedies)
    advice = ", or ".join(filter(None, phrases))
    return f"{cause} {advice[0].upper()}{advice[1:]}." if advice else cause
