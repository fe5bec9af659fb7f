"""The widgets and words of the Inspect page."""

import numpy as np
import streamlit as st

from mlosr._core.arrays import Array, sample_rows
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.inspect import plots, run
from mlosr.workbench.inspect.run import Decisions, Region
from mlosr.workbench.inspect.view import explanations, row_picker
from mlosr.workbench.lsmm.run import run_lsmm
from mlosr.workbench.shell import controls, display, text
from mlosr.workbench.slan.run import SlanRun, run_slan


def show(experiment: Experiment) -> None:
    st.title("Inspect: why was this row flagged, or missed?")
    sliders, results = display.controls_and_results()
    settings, titles = experiment.settings, run.choices()
    wanted = settings["detect.method"]
    key = wanted if wanted in titles else "batch"

    with sliders:
        _detector_controls(key, titles)
        decisions = run.decide(experiment, key)
        listed, position = row_picker.pick(decisions, settings["view.cell"], settings["view.row"])
        if settings["view.inspect"] == "rebuilt":
            st.space("xsmall")
            controls.control("slan.mu0")

    slan = run_slan(experiment)
    with results:
        display.answer(_outcome(titles[key], decisions, position, settings["detect.false_alarms"]))
        missing = f"There is no detector {wanted!r} on this server. Choose another."
        display.cautions(decisions.cautions if key == wanted else [missing, *decisions.cautions])
        map_column, row_column = st.columns([1.5, 1])
        region = run.rejected_region(experiment, key) if run.is_planar(experiment.problem) else None
        with map_column.container(gap="xsmall"):
            _map(decisions, settings["view.projection"], listed, position, region)
        with row_column.container(gap="xsmall", key="row"):
            with st.container(horizontal=True, gap="xsmall"):
                row_picker.tool_switch()
                if not region:
                    controls.control("view.projection", label_visibility="collapsed")
            explanations.show_row(slan, position)
        _explanation(experiment, slan, position)


def _detector_controls(key: str, titles: dict[str, str]) -> None:
    controls.menu_of("detect.method", list(titles), key, format_func=titles.__getitem__)
    if key == run.VOTE:
        controls.control("slan.tau")
    else:
        controls.control("detect.false_alarms")
        controls.control("detect.space", width="stretch")


def _map(decisions: Decisions, projection: str, listed: Array, position: int, region: Region | None) -> None:
    layout = run.map_rows(decisions.problem, projection)
    sample = layout.positions[sample_rows(len(layout.positions), run.MAX_DRAWN)]
    drawn = np.isin(np.arange(len(listed)), [*sample, position])
    how_to_read = f"{text.sample(len(sample), len(listed), 'test row')}. Diamonds are flagged."
    if region:
        how_to_read += (
            " Shaded: where the nearest test row is flagged."
            if region.by_nearest_row
            else " Shaded: rejected."
        )
    display.chart(
        plots.row_map(decisions, layout, drawn, listed, position, region, row_picker.tool()),
        how_to_read,
        row_picker.MAP_KEY,
        on_select=row_picker.take_map_selection,
        selection_mode=("points", "lasso"),
    )


def _explanation(experiment: Experiment, slan: SlanRun, position: int) -> None:
    problem = experiment.problem
    label = problem.label_index(experiment.settings["view.label"])
    with st.container(horizontal=True):
        view = controls.tabs("view.inspect")
        if view == "neighbours":
            controls.label_menu(problem.split.known_labels, label)
    with st.container(gap="xsmall"):
        if view == "rebuilt":
            explanations.show_reconstruction(experiment, position)
        elif view == "votes":
            explanations.show_votes(slan, position)
        else:
            explanations.show_neighbours(run_lsmm(experiment), position, label)


def _outcome(detector: str, decisions: Decisions, position: int, rate: float) -> str:
    outcome = {
        "caught": "is **caught**: it has :orange[an unknown label], and is flagged",
        "missed": "is **missed**: it has :orange[an unknown label], but is not flagged",
        "false_alarm": "is a **false alarm**: it has :blue[only known labels], but is flagged",
        "passed": "is **passed**: it has :blue[only known labels], and is not flagged",
    }[decisions.cell_of(position)]
    if decisions.p_values is None:
        score = text.beside(decisions.scores[position], 1, 2)
        reason = f"{text.plain(detector)} scores it {score}, and flags above 1."
    else:
        share = text.beside(decisions.p_values[position], rate, 1, as_percent=True)
        reason = f"About {share} of known rows score as high."
    problem = decisions.problem
    return f"**Row {problem.row_numbers[problem.split.test_rows[position]]}** {outcome}. {reason}"
