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
    draw_alone: Callable[[Settings], None] | None = None
    """In place of `draw`, for a lesson that has rows of its own."""
    frames: "LessonFrames | None" = None
    """In place of either, for a lesson whose picture follows its sliders."""
    extra_controls: Callable[[], None] = lambda: None
    afterwards: Callable[[], None] = lambda: None

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)


@dataclass(frozen=True)
class LessonFrames:
    """How a lesson makes a frame from its settings, and which script of pictures/ draws it.

    Such a frame also has the script's data as `picture`, a `caption` and an `equation`.
    """

    make: Callable[[Settings], Frame]
    script: str
    headline: str
    headline_range: tuple[float, float] = (0, 1)


def _draw_frames(lesson: Lesson, settings: Settings) -> None:
    """Draws the frame of these settings. While the answer is hidden, no curve gives it away."""
    own, names, is_hidden = lesson.frames, sliders_of(lesson), settings["learn.hide"]
    assert own

    def make(values: Mapping[str, float]) -> Frame:
        return own.make(lesson.settings(settings | values))

    frames = Frames(
        kind=own.script,
        key=digest((settings | dict.fromkeys(names)).section("learn")),
        values={name: settings[name] for name in names},
        stops={name: stops(name, settings[name]) for name in names},
        make=make,
        headline="" if is_hidden else own.headline,
        headline_range=own.headline_range,
    )
    frame = frames.present()
    live.send_frames(frames, frame=frame)
    live.draw(plots.FOLDER / f"{own.script}.js", {"kind": own.script}, f"lesson_picture_{own.script}")
    live.remark(frames, "caption")
    if not is_hidden:
        display.equation(*frame["equation"])


def sliders_of(lesson: Lesson) -> list[str]:
    """The controls that the lesson's frames follow."""
    return [name for name in lesson.controls if lesson.frames and isinstance(PARAMETERS[name], Number)]


def style(sheet: str) -> None:
    """Adds a style sheet of the Learn folder. Added to every page, these rules would slow its drags."""
    st.html(Path(__file__).parents[1] / sheet)


def draw(lesson: Lesson, settings: Settings) -> None:
    if lesson.frames:
        _draw_frames(lesson, settings)
    elif lesson.draw_alone:
        lesson.draw_alone(settings)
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
