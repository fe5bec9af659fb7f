"""The labelled file with rows of a batch added, written as its owner writes it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mlosr._core.checks import InputError
from mlosr.data.reading import Reading


@dataclass(frozen=True)
class Addition:
    """A row of the new file's reading, and the labels that it is to have."""

    row: int
    accepted: tuple[str, ...]
    predicted: tuple[str, ...]


@dataclass(frozen=True)
class KeptFile:
    ending: str
    """As in ".csv" or ".jsonl.gz"."""
    content: bytes
    notes: tuple[str, ...] = ()
    """Whatever could not be kept as it was."""


def spelled(label: str, labelled: Reading, accepted: Collection[str]) -> str:
    """A label's name as the file will hold it: a known or accepted label's, if only the case differs."""
    if not isinstance(label, str) or not (name := " ".join(label.split())):
        raise InputError("The label has no name. Give it one.")
    return next(
        (one for one in (*labelled.data.label_names, *accepted) if one.casefold() == name.casefold()), name
    )


def with_rows_added(labelled: Reading, new: Reading, additions: Sequence[Addition]) -> KeptFile:
    """If `new` is `labelled`, the rows are already there, and gain their labels in place."""
    raise InputError("Not written yet.")
