"""The widgets and words of the Learn page, with a file for each lesson."""

import streamlit as st

from mlosr.experiment import Experiment as Experiment
from mlosr.experiment.settings import Settings
from mlosr.workbench.learn.view import batch, by_hand, f_measure, metrics, mixed, playground, rebuild, vote
from mlosr.workbench.learn.view.lesson import draw, sliders_of, style
from mlosr.workbench.shell import controls, display, examples, live, state

LESSONS = {
    "mixed": mixed.LESSON,
    "rebuild": rebuild.LESSON,
    "vote": vote.LESSON,
    "flatter": f_measure.LESSON,
    "metrics": metrics.LESSON,
    "batch": batch.LESSON,
    "by-hand": by_hand.LESSON,
    "playground": playground.LESSON,
}

_REVEALED = "_revealed_lesson"


def show(settings: Settings) -> None:
    style("lesson.css")
    numbers = {name: number for number, name in enumerate(LESSONS, start=1)}
    with st.sidebar:
        st.radio(
            options=list(LESSONS),
            format_func=lambda name: f"{numbers[name]}\\. {controls.words('learn.lesson', name)}",
            on_change=lambda: _begin(st.session_state["learn.lesson"]),
            **controls.common("learn.lesson"),
        )
        controls.control("learn.hide", on_change=_hide_again)
        is_revealed = st.session_state.get(_REVEALED) == settings["learn.lesson"]
        if settings["learn.hide"] and is_revealed:
            st.button(
                "Hide it again", icon=":material/visibility_off:", on_click=_hide_again, width="stretch"
            )
        st.caption("Lessons bring their own data, and leave your experiment on the other pages alone.")

    lesson, number = LESSONS[settings["learn.lesson"]], numbers[settings["learn.lesson"]]
    st.title(f"{number}\\. {lesson.question}")
    sliders, results = display.controls_and_results()
    with sliders:
        lesson.extra_controls()
        if followed := sliders_of(lesson):
            live.sliders(followed, docks=True)
        for name in lesson.controls:
            if name not in followed:
                controls.stacked(name)
                st.space("xxsmall")
        # The lesson's own button may have moved a slider.
        chosen = lesson.settings(state.current())
        is_hidden = settings["learn.hide"] and not is_revealed
        if is_hidden:
            st.button(
                "Reveal", icon=":material/visibility:", on_click=_reveal, type="primary", width="stretch"
            )
        else:
            st.success(f"**Try this.** {lesson.to_try}")
        if lesson.page and lesson.has_page(chosen):
            script, title = lesson.page
            examples.open_button(f"Open this in {title}", chosen, script)
        if number < len(LESSONS):
            st.button("Next lesson", on_click=_begin, args=(list(LESSONS)[number],), width="stretch")
    with results.container(key="lesson", gap="xsmall"):
        draw(lesson, chosen | {"learn.hide": is_hidden})
    lesson.afterwards()


def _begin(lesson: str) -> None:
    """Resets the controls for a lesson. Lessons share controls, whose values would otherwise carry over."""
    metrics.stop_playing()
    _hide_again()
    kept = {"learn.lesson": lesson, "learn.hide": st.session_state["learn.hide"]}
    state.assign(Settings().section("learn") | kept | state.drawing())


def _reveal() -> None:
    """Shows this lesson's answer and leaves the switch on, so that the next lesson opens hidden."""
    st.session_state[_REVEALED] = st.session_state["learn.lesson"]


def _hide_again() -> None:
    st.session_state.pop(_REVEALED, None)
