"""What every lesson has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mlosr.experiments.settings import Settings


@dataclass(frozen=True)
class Lesson:
    question: str
    controls: tuple[str, ...]
    experiment: Callable[[Settings], Mapping[str, Any]]
    """From the controls' values to the settings that the lesson shows, and that its full page opens with."""
    page: tuple[str, str]
    """The full page's script and title."""
    to_try: str
    draw: Callable[[Settings], None]
    extra_controls: Callable[[], None] = lambda: None
    afterwards: Callable[[], None] = lambda: None

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)
