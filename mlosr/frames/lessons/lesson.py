"""The `Lesson` class, and the parts that lessons share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mlosr._core.digest import digest
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import NUMBERS
from mlosr.frames import Frame, Frames
from mlosr.frames.lessons import plots
from mlosr.frames.parts import Answer, Drawing, Equation, Part, Words, remark
from mlosr.frames.sliders import stops


@dataclass(frozen=True)
class Lesson:
    """A lesson's question, controls, settings and parts."""

    question: str
    controls: tuple[str, ...]
    to_try: str
    experiment: Callable[[Settings], Mapping[str, Any]] = lambda chosen: {}
    """The settings that the lesson shows and its full page opens with, given its controls' values."""
    page: tuple[str, str] | None = None
    """The full page's script and title."""
    has_page: Callable[[Settings], bool] = lambda chosen: True
    """Whether the full page can show what these controls do."""
    draw: Callable[[Settings], Sequence[Part]] = lambda settings: ()
    frames: "LessonFrames | None" = None
    """In place of `draw`, for a lesson whose picture follows its sliders."""
    recounted: tuple[str, ...] = ()
    """The sliders whose effect the browser works out by itself."""

    def settings(self, chosen: Settings) -> Settings:
        return chosen.only("learn") | self.experiment(chosen)

    def parts(self, settings: Settings) -> Sequence[Part]:
        """What the lesson shows for its `settings`."""
        if not self.frames:
            return self.draw(settings)
        frames = frames_of(self, settings)
        return self.frames.parts(settings, frames, frames.present())

    @property
    def sliders(self) -> list[str]:
        return [name for name in self.controls if name in NUMBERS]

    @property
    def sliders_with_frames(self) -> list[str]:
        return [name for name in self.sliders if name not in self.recounted]


def _picture_parts(settings: Settings, frames: Frames, frame: Frame) -> list[Part]:
    """A frame's `picture`, by its kind's script of pictures/, then its `caption` and `equation`."""
    return [
        Answer(frames, frame),
        Drawing(plots.FOLDER / f"{frames.kind}.js", {"kind": frames.kind}, f"lesson_picture_{frames.kind}"),
        remark(frames, "caption"),
        *([] if settings["learn.hide"] else [Equation(*frame["equation"])]),
    ]


@dataclass(frozen=True)
class LessonFrames:
    """How a lesson makes a frame from its settings, and shows it."""

    make: Callable[[Settings], Frame]
    kind: str
    headline: str = ""
    """What the sliders' curves show, if they have any. It is a share."""
    parts: Callable[[Settings, Frames, Frame], Sequence[Part]] = _picture_parts


def frames_of(lesson: Lesson, settings: Settings) -> Frames:
    """A lesson's frames. While the answer is hidden, no curve gives it away."""
    own, names = lesson.frames, lesson.sliders_with_frames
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


def along_tau(frames: Frames, name: str, key: object) -> Frames:
    """SLAN's frames with one slider, the lesson's own for τ. `key` tells them from the lesson's others."""
    return replace(
        frames,
        key=digest((frames.key, key)),
        values={name: frames.values["slan.tau"]},
        stops={name: frames.stops["slan.tau"]},
        headline="",
    )


def answer(settings: Settings, guess: str, result: str) -> Words:
    """The result or, while it is hidden, the question for the class."""
    return Words(guess if settings["learn.hide"] else result, "answer")


def picture(script: str, data: plots.Data, how_to_read: str) -> tuple[Drawing, Words]:
    """A script of pictures/, and its caption. It takes the height that the rest of the lesson leaves."""
    data = data | {"description": how_to_read}
    return Drawing(plots.FOLDER / f"{script}.js", data, f"lesson_picture_{script}"), Words(how_to_read)
