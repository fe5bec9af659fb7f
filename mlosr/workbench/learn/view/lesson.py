"""The `Lesson` class, and the page elements that all lessons use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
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
    extra_controls: Callable[[], None] = lambda: None
    afterwards: Callable[[], None] = lambda: None

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)


def style(sheet: str) -> None:
    """Adds a style sheet of the Learn folder. Added to every page, these rules would slow its drags."""
    st.html(Path(__file__).parents[1] / sheet)


def answer(settings: Settings, guess: str, result: str) -> bool:
    """Shows the result, or while it is hidden the question for the class. Returns whether it is shown."""
    display.answer(guess if settings["learn.hide"] else result)
    return not settings["learn.hide"]


def picture(script: str, data: plots.Data, how_to_read: str) -> None:
    """A script of pictures/. It takes the height that the rest of the lesson leaves in the window."""
    live.draw(plots.FOLDER / f"{script}.js", data | {"description": how_to_read}, f"lesson_picture_{script}")
    st.caption(how_to_read)
