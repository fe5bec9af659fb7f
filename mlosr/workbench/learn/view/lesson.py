"""What every lesson has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import display


@dataclass(frozen=True)
class Lesson:
    question: str
    controls: tuple[str, ...]
    to_try: str
    experiment: Callable[[Settings], Mapping[str, Any]] = lambda chosen: {}
    """The settings that the lesson shows and its full page opens with, given its controls' values."""
    page: tuple[str, str] | None = None
    """The full page's script and title."""
    draw: Callable[[Experiment], None] = lambda experiment: None
    draw_alone: Callable[[Settings], None] | None = None
    """In place of `draw`, for a lesson that has rows of its own."""
    extra_controls: Callable[[], None] = lambda: None
    afterwards: Callable[[], None] = lambda: None

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)


def answer(settings: Settings, guess: str, result: str) -> bool:
    """Shows the result, or while it is hidden the question for the class. Returns whether it is shown."""
    display.answer(guess if settings["learn.hide"] else result)
    return not settings["learn.hide"]
