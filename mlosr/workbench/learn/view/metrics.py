"""Targets, imposters and local metrics."""

import time

import streamlit as st

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.run import neighbourhoods
from mlosr.workbench.learn.view.lesson import Lesson
from mlosr.workbench.lsmm.run import run_lsmm
from mlosr.workbench.settings.parameters import PARAMETERS
from mlosr.workbench.shell import display, state

_ITERATION, _NEXT = "learn.iteration", "_next_iteration"
_LAST = PARAMETERS[_ITERATION].default
_SECONDS_A_FRAME = 0.3


def draw(experiment: Experiment) -> None:
    settings = experiment.settings
    run = run_lsmm(experiment)
    lsmm, before, after = run.metric, run.scores("euclidean")["macro_auc"], run.scores("learned")["macro_auc"]
    display.answer(
        f"At iteration **{settings[_ITERATION]}**, letting the nearest rows vote on each label gives a "
        f"score (macro AUC) of **{after:.2f}**, against **{before:.2f}** with ordinary distance. Guessing "
        "gives 0.5."
    )
    near = neighbourhoods(run)
    shapes = ", ".join(f"{one.elongation:.1f}" for one in near)
    display.chart(
        plots.ellipses(near),
        "One panel for each label. "
        "The ellipse joins points that this label's metric finds equally far from row i, "
        f"so it should lie along the stripe. They are {shapes} times as long as wide. "
        "Four features of noise are not drawn, which is why some of the nearest rows look far away.",
        "ellipses",
    )
    display.equation(
        r"J = \text{misplaced pairs under } (L_0 + L_p) + "
        rf"\boxed{{\lambda_1 = {lsmm.lambda1:g}}}\ \text{{mean}} \lVert L_p \rVert^2 + \lambda_2 \lVert "
        r"L_0 \rVert^2"
        rf" = {lsmm.loss_curve_[-1]:.3f}",
        "Row $i$'s **targets** are its nearest rows that share label $p$, and belong inside the margin. "
        "Its **imposters** "
        "are the nearest that do not, and belong outside. "
        "$L_0$ is a map of the features that all labels share, and "
        r"$L_p$ is label $p$'s correction to it, at the price $\lambda_1$. Each iteration lowers $J$.",
    )


def play_button() -> None:
    """The button that plays the iterations. It comes before the slider, which it could not move later."""
    if _NEXT in st.session_state:
        state.assign({_ITERATION: st.session_state[_NEXT]})
        st.button("Stop", icon=":material/stop:", on_click=stop_playing, width="stretch")
    else:
        st.button(
            "Play from the start",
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
    question="Why should each label have its own idea of “near”?",
    controls=(_ITERATION, "learn.lambda1"),
    experiment=lambda chosen: {
        "data.name": "stripes",
        "lsmm.lambda1": chosen["learn.lambda1"],
        "lsmm.max_iter": chosen[_ITERATION],
    },
    page=("lsmm", "LSMM"),
    to_try="Press play, and watch four circles turn along their stripes. "
    "Then raise λ₁ until one shape has to serve them all.",
    draw=draw,
    extra_controls=play_button,
    afterwards=advance,
)
