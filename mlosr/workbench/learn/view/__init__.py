"""The widgets and words of the Learn page, with a file for each lesson."""

import streamlit as st

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.learn.view import batch, flatter, metrics, mixed, rebuild, vote
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import controls, display, state

LESSONS = {
    "mixed": mixed.LESSON,
    "rebuild": rebuild.LESSON,
    "vote": vote.LESSON,
    "flatter": flatter.LESSON,
    "metrics": metrics.LESSON,
    "batch": batch.LESSON,
}


def show(settings: Settings) -> None:
    numbers = {name: number for number, name in enumerate(LESSONS, start=1)}
    with st.sidebar:
        st.radio(
            options=list(LESSONS),
            format_func=lambda name: f"{numbers[name]}\\. {controls.words('learn.lesson', name)}",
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
        script, title = lesson.page
        if st.button(f"Open this in {title}", on_click=state.replace, args=(chosen,), width="stretch"):
            st.switch_page(controls.page_script(script))
        if number < len(LESSONS):
            controls.set_button("Next lesson", {"learn.lesson": list(LESSONS)[number]}, width="stretch")
    with results:
        lesson.draw(Experiment.open(chosen))
    lesson.afterwards()
