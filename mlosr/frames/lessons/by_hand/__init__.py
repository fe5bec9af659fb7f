"""Algorithm 1 on six rows, a step at a time, with every matrix in view."""

from pathlib import Path

from mlosr.experiment.learn.by_hand import solve_to_step, weight_effects
from mlosr.experiment.settings import Settings
from mlosr.frames import Frame, Frames
from mlosr.frames.lessons import lesson
from mlosr.frames.lessons.by_hand.board import board
from mlosr.frames.lessons.by_hand.words import describe_effects, words
from mlosr.frames.parts import Answer, Drawing, Part, Words, remark

STEP = "learn.step"
STYLE = Path(__file__).with_name("style.css")

_SLIDERS = ("alpha", "beta", "gamma", "tau")


def frame(settings: Settings) -> Frame:
    step_values = solve_to_step(settings[STEP], **{name: settings[f"learn.{name}"] for name in _SLIDERS})
    said, pulled, is_hidden = words(step_values), weight_effects(step_values), settings["learn.hide"]
    return {
        "answer": said.guess if is_hidden else said.result,
        "rule": said.rule,
        "board": board(step_values, pulled, hidden=is_hidden),
        "pull": "" if is_hidden else describe_effects(step_values, pulled),
    }


def parts(settings: Settings, frames: Frames, present: Frame) -> list[Part]:
    return [
        Words(present["rule"], "rule"),
        Answer(frames, present),
        Drawing(Path(__file__).with_name("board.js"), {"kind": frames.kind}, "board"),
        *([] if settings["learn.hide"] else [remark(frames, "pull")]),
    ]


LESSON = lesson.Lesson(
    question="What does SLAN compute, number by number?",
    controls=(STEP, *(f"learn.{name}" for name in _SLIDERS)),
    to_try="Go through the steps from the start. At the minimum, raise α, β or γ, and watch its gap.",
    frames=lesson.LessonFrames(frame, "by-hand", parts=parts),
)
