"""The `Lesson` class, and the page elements that all lessons use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from mlosr._core.digest import digest
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.kinds import Number
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.frames import Frame, Frames
from mlosr.frames.sliders import stops
from mlosr.workbench.learn import plots
from mlosr.workbench.shell import display, live


@dataclass(frozen=True)
class Lesson:
    """A lesson's question, controls, settings and drawing functions."""

    question: str
    controls: tuple[str, ...]
    to_try: str
    experiment: Callable[[Settings], Mapping[str, Any]] = lambda chosen: {}
    """The settings that the lesson shows and its full page opens with, given its controls' values."""
    page: tuple[str, str] | None = None
    """The full page's script and title."""
    has_page: Callable[[Settings], bool] = lambda chosen: True
    """Whether the full page can show what these controls do."""
    draw: Callable[[Experiment], None] = lambda experiment: None
    frames: "LessonFrames | None" = None
    """In place of `draw`, for a lesson whose picture follows its sliders."""
    extra_controls: Callable[[], None] = lambda: None
    afterwards: Callable[[], None] = lambda: None

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)


def _show_picture(settings: Settings, frames: Frames, frame: Frame) -> None:
    """Draws a frame's `picture` with its kind's script of pictures/, then its `caption` and `equation`."""
    live.send_frames(frames, frame=frame)
    live.draw(plots.FOLDER / f"{frames.kind}.js", {"kind": frames.kind}, f"lesson_picture_{frames.kind}")
    live.remark(frames, "caption")
    if not settings["learn.hide"]:
        display.equation(*frame["equation"])


@dataclass(frozen=True)
class LessonFrames:
    """How a lesson makes a frame from its settings, and shows it."""

    make: Callable[[Settings], Frame]
    kind: str
    headline: str = ""
    """What the sliders' curves show, if they have any. It is a share."""
    show: Callable[[Settings, Frames, Frame], None] = _show_picture


def frames_of(lesson: Lesson, settings: Settings) -> Frames:
    """A lesson's frames. While the answer is hidden, no curve gives it away."""
    own, names = lesson.frames, sliders_of(lesson)
    assert own
    return Frames(
        kind=own.kind,
        key=digest((settings | dict.fromkeys(names)).section("learn")),
        values={name: settings[name] for name in names},
        stops={name: stops(name, settings[name]) for name in names},
        make=lambda values: own.make(lesson.settings(settings | values)),
        headline="" if settings["learn.hide"] else own.headline,
        headline_range=(0, 1),
    )


def sliders_of(lesson: Lesson) -> list[str]:
    """The controls that the lesson's frames follow."""
    return [name for name in lesson.controls if lesson.frames and isinstance(PARAMETERS[name], Number)]


def style(sheet: str) -> None:
    """Adds a style sheet of the Learn folder. Added to every page, these rules would slow its drags."""
    st.html(Path(__file__).parents[1] / sheet)


def draw(lesson: Lesson, settings: Settings) -> None:
    if lesson.frames:
        frames = frames_of(lesson, settings)
        lesson.frames.show(settings, frames, frames.present())
    else:
        lesson.draw(Experiment.open(settings))


def answer(settings: Settings, guess: str, result: str) -> bool:
    """Shows the result, or while it is hidden the question for the class. Returns whether it is shown."""
    display.answer(guess if settings["learn.hide"] else result)
    return not settings["learn.hide"]


def picture(script: str, data: plots.Data, how_to_read: str) -> None:
    """A script of pictures/. It takes the height that the rest of the lesson leaves in the window."""
    live.draw(plots.FOLDER / f"{script}.js", data | {"description": how_to_read}, f"lesson_picture_{script}")
    st.caption(how_to_read)
