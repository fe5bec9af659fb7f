"""Targets, imposters and local metrics."""

import time

import streamlit as st

from mlosr.experiment.learn.margins import learn_margins
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.frames import Frame
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.view.lesson import Lesson, LessonFrames
from mlosr.workbench.shell import state

_ITERATION, _NEXT = "learn.iteration", "_next_iteration"
_LAST = PARAMETERS[_ITERATION].default
_SECONDS_A_FRAME = 0.3
_PATTERNS = {
    "weave": "Rows with the label lie on level threads, and the others on upright ones.",
    "fields": "The label runs in level lines on the left, and in upright ones on the right.",
    "columns": "The same rows as in Fields, but this label runs in upright lines everywhere.",
}


def frame(settings: Settings) -> Frame:
    pattern, lambda1, iteration = settings["learn.pattern"], settings["learn.lambda1"], settings[_ITERATION]
    learned = {one: learn_margins(pattern, one, lambda1, iteration) for one in ("semantic", "cluster")}
    se, cl = learned.values()
    is_shown = not settings["learn.hide"]
    guess = (
        f"Each of {len(se.X)} rows wants its target inside its margin and its imposter outside. What shape "
        f"should the margins have? Which will be nearer to that at iteration {iteration}, SE or CL?"
    )
    result = (
        f"At iteration **{iteration}**, SE has **{se.imposters_outside}** of the {len(se.X)} imposters "
        f"outside the margin and **{se.targets_inside}** of the {len(se.X)} targets inside. "
        f"CL has **{cl.imposters_outside}** imposters outside and **{cl.targets_inside}** targets inside."
    )
    return {
        "answer": result if is_shown else guess,
        "headline": se.imposters_outside / len(se.X),
        "picture": plots.margins(learned, is_shown),
        "caption": f"{_PATTERNS[pattern]} Lines join rows to their targets.",
        "equation": (
            r"J = \text{misplaced pairs under } (L_0 + L_p^c) + "
            rf"\boxed{{\lambda_1 = {lambda1:g}}}\ \text{{mean}} \lVert L_p^c \rVert^2 + "
            r"\lambda_2 \lVert L_0 \rVert^2",
            "Row $i$'s **target** is the nearest row that agrees with it on label $p$, and its **imposter** "
            "the nearest that does not. All rows share the map $L_0$. Each label and group $c$ adds its own "
            rf"$L_p^c$, at the price $\lambda_1$. $J$ is now {se.loss:.2f} for SE and {cl.loss:.2f} for CL.",
        ),
    }


def play_button() -> None:
    """The button that plays the iterations. Draw it before the slider, whose value it sets."""
    if _NEXT in st.session_state:
        state.assign({_ITERATION: st.session_state[_NEXT]})
        st.button("Stop", icon=":material/stop:", on_click=stop_playing, width="stretch")
    else:
        st.button(
            "Play",
            icon=":material/play_arrow:",
            on_click=state.assign,
            args=({_NEXT: 0},),
            width="stretch",
        )


def stop_playing() -> None:
    st.session_state.pop(_NEXT, None)


def advance() -> None:
    if _NEXT in st.session_state:
        time.sleep(_SECONDS_A_FRAME)
        st.session_state[_NEXT] += 1
        if st.session_state[_NEXT] > _LAST:
            del st.session_state[_NEXT]
        st.rerun()


LESSON = Lesson(
    question="When does one label need several ideas of “near”?",
    controls=(_ITERATION, "learn.lambda1", "learn.pattern"),
    to_try="Play each label at a low λ₁. Which groups suit it? "
    "Then raise λ₁ until one shape has to serve them all.",
    frames=LessonFrames(frame, "margins", "SE's share of imposters outside"),
    extra_controls=play_button,
    afterwards=advance,
)
