"""Algorithm 1 on six rows, a step at a time, with every matrix in view."""

from pathlib import Path

import streamlit as st

from mlosr.experiment.learn.by_hand import solve_to_step, weight_effects
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.lessons import STEPS
from mlosr.frames import Frame, Frames
from mlosr.workbench.learn.by_hand.board import board
from mlosr.workbench.learn.by_hand.words import describe_effects, words
from mlosr.workbench.learn.view import lesson
from mlosr.workbench.shell import controls, live, state

_BOARD = Path(__file__).parents[1] / "by_hand" / "board.js"
_STEP = "learn.step"
_SLIDERS = ("alpha", "beta", "gamma", "tau")


def frame(settings: Settings) -> Frame:
    step_values = solve_to_step(settings[_STEP], **{name: settings[f"learn.{name}"] for name in _SLIDERS})
    said, pulled, is_hidden = words(step_values), weight_effects(step_values), settings["learn.hide"]
    return {
        "answer": said.guess if is_hidden else said.result,
        "rule": said.rule,
        "board": board(step_values, pulled, hidden=is_hidden),
        "pull": "" if is_hidden else describe_effects(step_values, pulled),
    }


def show(settings: Settings, frames: Frames, present: Frame) -> None:
    lesson.style("by_hand/style.css")
    with st.container(key="rule", horizontal=True, vertical_alignment="center", gap="xsmall"):
        _stepper(settings[_STEP])
        st.markdown(present["rule"], width="stretch")
    live.send_frames(frames, frame=present)
    live.draw(_BOARD, {"kind": frames.kind}, "board")
    if not settings["learn.hide"]:
        live.remark(frames, "pull")


def _stepper(step: str) -> None:
    first, *_, last = STEPS
    st.button("Back", key="step_back", on_click=_move, args=(-1,), disabled=step == first)
    controls.menu(_STEP, label_visibility="collapsed", width=150)
    st.button("Start" if step == last else "Next", key="step_on", on_click=_move, args=(1,), type="primary")


def _move(by: int) -> None:
    """Moves from the stored step, not the displayed one, so that quick presses all count."""
    steps = list(STEPS)
    place = max(0, steps.index(st.session_state[_STEP]) + by)
    state.assign({_STEP: steps[place % len(steps)]})


LESSON = lesson.Lesson(
    question="What does SLAN compute, number by number?",
    controls=tuple(f"learn.{name}" for name in _SLIDERS),
    to_try="Go through the steps from the start. At the minimum, raise α, β or γ, and watch its gap.",
    frames=lesson.LessonFrames(frame, "by-hand", show=show),
)
