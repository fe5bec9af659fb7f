from pathlib import Path

import streamlit as st

from mlosr.ui import controls, display, state
from mlosr.ui.lessons import LESSONS

numbers = {name: number for number, name in enumerate(LESSONS, start=1)}
with st.sidebar:
    st.radio(
        options=list(LESSONS),
        format_func=lambda name: f"{numbers[name]}\\. {controls.words('learn.lesson', name)}",
        **controls.common("learn.lesson"),
    )
    st.caption("Lessons bring their own data, and leave your experiment on the other pages alone.")

name = st.session_state["learn.lesson"]
lesson = LESSONS[name]
st.title(f"{numbers[name]}\\. {lesson.question}")
sliders, results = display.controls_and_results()

with sliders:
    lesson.extra_controls()
    for control in lesson.controls:
        controls.stacked(control)
        st.space("xxsmall")
    settings = lesson.settings(state.current())
    st.success(f"**Try this.** {lesson.to_try}")
    script, title = lesson.page
    if st.button(f"Open this in {title}", on_click=state.replace, args=(settings,), width="stretch"):
        st.switch_page(Path(__file__).with_name(f"{script}.py"))
    if numbers[name] < len(LESSONS):
        controls.set_button("Next lesson", {"learn.lesson": list(LESSONS)[numbers[name]]}, width="stretch")

with results:
    lesson.draw(settings)
lesson.afterwards()
