from pathlib import Path

import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiments.slan_run import run_slan
from mlosr.experiments.sources import describe_source
from mlosr.experiments.starting_points import STARTING_POINTS
from mlosr.plots import residuals, rows
from mlosr.ui import display, state, text, verdicts

st.title("mlosr: when new labels turn up")
words, picture = st.columns([1.35, 1], gap="medium", vertical_alignment="center")
words.markdown(
    "A row can carry several labels at once, like a picture with several digits in it. "
    "A model trained on the :blue[**known**] labels will later meet rows with an :orange[**unknown**] one, "
    "often right beside labels that it knows. "
    "Here you hide labels and try two methods: **SLAN** flags the rows that have a hidden one, and "
    "**LSMM** learns distances under which neighbours share their labels."
)
with picture:
    alt = "Three pictures of digits: all known, an unknown one between two known, and an unknown one alone."
    display.picture(rows.the_problem(), alt, "problem")

for column, (title, start) in zip(st.columns(len(STARTING_POINTS)), STARTING_POINTS.items(), strict=True):
    with column.container(border=True, height="stretch", gap="xsmall"):
        if st.button(title, type="primary", width="stretch", on_click=state.replace, args=(start.settings,)):
            st.switch_page(Path(__file__).with_name(f"{start.page}.py"))
        st.markdown(start.about)

with st.container(horizontal=True, horizontal_alignment="distribute"):
    for script, label in (
        ("learn", "New to this? Take six short lessons"),
        ("data", "Set up an experiment, starting with its data"),
        ("scan", "Look for new labels in your own files"),
    ):
        st.page_link(Path(__file__).with_name(f"{script}.py"), label=f":primary[{label} →]")

settings = state.current()
run = run_slan(settings)
split = run.problem.split
source = describe_source(settings["data.name"])
st.header(
    f"Now: SLAN on {text.plain(source.title)}, with {counted(len(split.unknown_labels), 'label')} hidden"
)
display.answer(verdicts.detection("SLAN", run.recognition_table()["SLAN"], split.is_unknown))
display.chart(
    residuals.deciding_ratio(run, height=215),
    "Test rows to the right of the dashed line are flagged. The less the two colours overlap, the higher "
    "the AUROC: 1 is perfect, and 0.5 is guessing.",
    key="score",
)
