"""What every lesson has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.settings import Settings


@dataclass(frozen=True)
class Lesson:
    question: str
    controls: tuple[str, ...]
    experiment: Callable[[Settings], Mapping[str, Any]]
    """The settings that the lesson shows and its full page opens with, given its controls' values."""
    page: tuple[str, str]
    """The full page's script and title."""
    to_try: str
    draw: Callable[[Experiment], None]
    extra_controls: Callable[[], None] = lambda: None
    afterwards: Callable[[], None] = lambda: None

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)
