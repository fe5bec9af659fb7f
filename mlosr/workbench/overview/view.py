"""The widgets and words of the Overview page."""

import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.overview import STARTING_POINTS
from mlosr.experiment.slan import run_slan
from mlosr.frames import verdicts
from mlosr.workbench.overview import plots
from mlosr.workbench.shell import controls, display, examples, slan_views, text


def show(experiment: Experiment) -> None:
    st.title("mlosr: when new labels turn up")
    _introduction()
    _starting_points()
    _present_result(experiment)


def _introduction() -> None:
    words, picture = st.columns([1.35, 1], gap="medium", vertical_alignment="center")
    words.markdown(
        "A row can carry several labels at once, like a picture with several digits in it. "
        "A model trained on the :blue[**known**] labels will later meet rows with an :orange[**unknown**] "
        "one, often right beside labels that it knows. "
        "Here you hide labels and try two methods: **SLAN** flags the rows that have a hidden one, and "
        "**LSMM** learns distances under which neighbours share their labels."
    )
    alt = "Three pictures of digits: all known, an unknown one between two known, and an unknown one alone."
    with picture:
        display.picture(plots.the_problem(), alt, "problem")


def _starting_points() -> None:
    for column, (title, start) in zip(st.columns(len(STARTING_POINTS)), STARTING_POINTS.items(), strict=True):
        with column.container(border=True, height="stretch", gap="xsmall"):
            # The click is the request to download.
            if start.encoder and st.session_state.get(title):
                start.encoder.fetch()
            examples.open_button(title, start.settings, start.page, type="primary", key=title)
            n_bytes = start.bytes_to_download()
            download = f" :gray-badge[{n_bytes / 1e6:.0f} MB download]" if n_bytes else ""
            st.markdown(start.about + download)

    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for script, label in (
            ("learn", "New to this? Take the ten-minute story"),
            ("scan", "Look for new labels in your own files"),
        ):
            st.page_link(controls.page_script(script), label=f":primary[{label} →]")


def _present_result(experiment: Experiment) -> None:
    run = run_slan(experiment)
    split = run.problem.split
    hidden = counted(len(split.unknown_labels), "label")
    st.header(f"Now: SLAN on {text.plain(experiment.source.title)}, with {hidden} hidden")
    display.answer(verdicts.detection("SLAN", run.recognition(), split.is_unknown))
    slan_views.score_picture(
        run,
        "Test rows to the right of the dashed line are flagged. The less the two colours overlap, the higher "
        "the AUROC: 1 is perfect, and 0.5 is guessing.",
        height="15rem",
    )
