"""The widgets and words of the Learn page, with a file for each lesson."""

import streamlit as st

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.learn.view import batch, by_hand, flatter, metrics, mixed, playground, rebuild, vote
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import controls, display, examples, state

LESSONS = {
    "mixed": mixed.LESSON,
    "rebuild": rebuild.LESSON,
    "vote": vote.LESSON,
    "flatter": flatter.LESSON,
    "metrics": metrics.LESSON,
    "batch": batch.LESSON,
    "by-hand": by_hand.LESSON,
    "playground": playground.LESSON,
}


def show(settings: Settings) -> None:
    numbers = {name: number for number, name in enumerate(LESSONS, start=1)}
    with st.sidebar:
        st.radio(
            options=list(LESSONS),
            format_func=lambda name: f"{numbers[name]}\\. {controls.words('learn.lesson', name)}",
            on_change=lambda: _begin(st.session_state["learn.lesson"]),
            **controls.common("learn.lesson"),
        )
        st.caption("Lessons bring their own data, and leave your experiment on the other pages alone.")

    lesson, number = LESSONS[settings["learn.lesson"]], numbers[settings["learn.lesson"]]
    st.title(f"{number}\\. {lesson.question}")
    sliders, results = display.controls_and_results()
    with sliders:
        lesson.extra_controls()
        for name in lesson.controls:
            controls.stacked(name)
            st.space("xxsmall")
        # The lesson's own button may have moved a slider.
        chosen = lesson.settings(state.current())
        st.success(f"**Try this.** {lesson.to_try}")
        if lesson.page:
            script, title = lesson.page
            examples.open_button(f"Open this in {title}", chosen, script)
        if number < len(LESSONS):
            st.button("Next lesson", on_click=_begin, args=(list(LESSONS)[number],), width="stretch")
    with results:
        if lesson.draw_alone:
            lesson.draw_alone(chosen)
        else:
            lesson.draw(Experiment.open(chosen))
    lesson.afterwards()


def _begin(lesson: str) -> None:
    """Opens a lesson as its text expects it. Lessons share controls, which would otherwise carry over."""
    metrics.stop_playing()
    state.assign(Settings().section("learn") | {"learn.lesson": lesson})
