"""The widgets and words of the Inspect page."""

from pathlib import Path

import numpy as np
import streamlit as st

from mlosr._core.arrays import sample_rows
from mlosr.experiment import Experiment
from mlosr.experiment.inspect import run
from mlosr.experiment.inspect.run import Detections, Selection
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.slan import run_slan
from mlosr.workbench.inspect import plots
from mlosr.workbench.inspect.view import explanations, missed, row_picker
from mlosr.workbench.shell import controls, display, live, text

_MAP = Path(plots.__file__).with_name("map.js")


def show(experiment: Experiment) -> None:
    st.title("Inspect: why was this row flagged, or missed?")
    sliders, results = display.controls_and_results()
    settings, titles = experiment.settings, run.choices()
    wanted = settings["detect.method"]
    key = wanted if wanted in titles else run.BATCH

    with sliders:
        controls.menu_of("detect.method", list(titles), key, format_func=titles.__getitem__)
        live.slider(run.slider_of(key))
        # The controls that can mend a detector come first, in case it fails.
        picker, others = st.container(gap="xxsmall"), st.container(gap="xxsmall")
        if key != run.VOTE:
            with others:
                controls.control("detect.space", width="stretch")
        detections = run.decide(experiment, key)
        with picker:
            selection = row_picker.pick(detections, settings["view.cell"], settings["view.row"])

    with results:
        answers = (_outcome(titles[key], detections, selection.position, flag) for flag in (True, False))
        live.draw(_MAP.with_name("verdict.js"), plots.verdict(detections, selection, *answers), "answer")
        missing = f"There is no detector {wanted!r} on this server. Choose another."
        display.cautions(detections.cautions if key == wanted else [missing, *detections.cautions])
        map_column, row_column = st.columns([1.8, 1])
        with map_column.container(gap="xxsmall"):
            _map(experiment, key, detections, selection)
        with row_column.container(gap="xxsmall", key="row"):
            explanations.show_marked_row(experiment, key, detections, selection.position)
            if detections.cell_of(selection.position) == "missed":
                missed.show_findings(experiment, key, selection.position)
        _details(experiment, key, detections, selection)


def _map(experiment: Experiment, key: str, detections: Detections, selection: Selection) -> None:
    problem, space = experiment.problem, run.space_for(experiment, key)
    layout = run.map_rows(problem, experiment.settings["view.projection"], space)
    sample = layout.positions[sample_rows(len(layout.positions), run.MAX_DRAWN)]
    region = run.rejected_region(experiment, key) if run.is_planar(problem) and not space else None
    drawn = np.isin(layout.positions, [*sample, selection.position])
    live.draw(
        _MAP,
        plots.row_map(detections, selection, layout, drawn, region),
        "row_map",
        chosen=row_picker.choose_row,
        lassoed=row_picker.choose_lassoed,
    )
    where = ", by LSMM's metric" if space else ""
    how_to_read = (
        f"{text.sample(len(sample), len(detections.scores), 'test row')}{where}. "
        "Diamonds are flagged. Click a point, or draw around several."
    )
    if region:
        shaded = "the nearest test row is" if region.by_nearest_row else "a row would be"
        how_to_read += f" Shaded: where {shaded} flagged."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(how_to_read)
        if not run.is_planar(problem):
            controls.control("view.projection", label_visibility="collapsed")
    live.deck(live.cards_as_json(problem, problem.split.test_rows[sample]))


def _details(experiment: Experiment, key: str, detections: Detections, selection: Selection) -> None:
    problem, position = experiment.problem, selection.position
    label = problem.label_index(experiment.settings["view.label"])
    with st.container(horizontal=True):
        view = controls.tabs("view.inspect")
        if view == "neighbours":
            controls.label_menu(problem.split.known_labels, label)
    with st.container(gap="xsmall"):
        if view == "reasons":
            with st.container(gap="xsmall"):
                if detections.cell_of(position) == "missed":
                    missed.show_nearest(experiment, key, position)
            row_picker.gallery(detections, selection)
            explanations.show_detector_details(experiment, key, position)
        elif view == "rebuilt":
            controls.control("slan.mu0", width=300)
            explanations.show_reconstruction(experiment, position)
        elif view == "votes":
            explanations.show_votes(run_slan(experiment), position)
        else:
            explanations.show_neighbours(run_lsmm(experiment), position, label)


def _outcome(detector: str, detections: Detections, position: int, is_flagged: bool) -> str:
    """The answer at any level of the slider that flags the row, or at any that does not."""
    problem, flagged_from = detections.problem, detections.flagged_from[position]
    is_unknown = problem.split.is_unknown[position]
    if is_flagged:
        outcome, action = "caught" if is_unknown else "a false alarm", "flagged"
    else:
        outcome, action = "missed" if is_unknown else "passed", "not flagged"
    labels = ":orange[an unknown label]" if is_unknown else ":blue[only known labels]"
    if detections.p_values is not None:
        share = text.beside(flagged_from, detections.level, 1, as_percent=True)
        reason = f"About {share} of known rows score as high."
    elif np.isfinite(flagged_from):
        reason = f"{text.plain(detector)} flags it from τ = {flagged_from:g} up."
    else:
        reason = f"{text.plain(detector)} flags it at no τ."
    number = problem.row_numbers[problem.split.test_rows[position]]
    return f"**Row {number}** is **{outcome}**: it has {labels}, and is **{action}**. {reason}"
