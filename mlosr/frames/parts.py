"""The parts of a page, as data. The app and an offline page each draw them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlosr.frames import FOLDER, Frame, Frames


@dataclass(frozen=True)
class Answer:
    """The sentence of the frame shown. Its script opens the frames for the other drawings."""

    frames: Frames
    frame: Frame
    script: Path = FOLDER / "open.js"
    more: dict[str, Any] = field(default_factory=dict)
    """What else the script is given."""


@dataclass(frozen=True)
class Drawing:
    """A script and its data."""

    script: Path
    data: Any
    key: str


@dataclass(frozen=True)
class Words:
    """A paragraph, in the Markdown that drawing/sentence.js reads. One without a key is a caption."""

    markdown: str
    key: str = ""


@dataclass(frozen=True)
class Equation:
    """An equation and its meaning, in which symbols stand between dollar signs."""

    latex: str
    meaning: str


@dataclass(frozen=True)
class Group:
    """Parts that a style sheet places together."""

    parts: Sequence["Part"]
    key: str


Part = Answer | Drawing | Words | Equation | Group


def remark(frames: Frames, name: str) -> Drawing:
    """A further sentence of the frame shown."""
    return Drawing(FOLDER / "remark.js", {"kind": frames.kind, "field": name}, name)
