"""The widgets and words of the SLAN page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import SlanRun, run_slan
from mlosr.frames.slan import SCRIPTS, labels_in, photographs, slan_frames, sliders_in_use, words
from mlosr.workbench.figures import convergence
from mlosr.workbench.shell import controls, display, live, pinning, slan_views, tuning
from mlosr.workbench.slan.view import brush, diagnosis


def show(experiment: Experiment) -> None:
    st.title(words.TITLE)
    sliders, results = display.controls_and_results()
    slan = experiment.method("slan")
    with sliders:
        wants_tuning = tuning.button(slan)
        _controls(experiment)
    with results:
        tuning.summary(experiment, slan)
        run, frames = run_slan(experiment), slan_frames(experiment)
        earlier = pinning.earlier_run(experiment, slan, lambda other: slan_frames(other).present())
        slan_views.send_frames(frames, run, earlier=earlier)
        diagnosis.offer(run)
        display.cautions([*run.problem.cautions(), *run.cautions()])
        main, side = st.columns([2.2, 1])
        with main.container(gap="xsmall"):
            brushed = _picture(run, run.problem.label_index(experiment.settings["view.label"]))
        with side.container(gap="xsmall"):
            _beside_the_picture(run, brushed)
        display.notes(display.approximations(run.model.approximations_))
        with st.expander("How well it predicts the known labels"):
            _classification(run)
        display.glossary(scoring.DETECTION_COLUMNS, scoring.CLASSIFICATION_COLUMNS)
    if wants_tuning:
        tuning.work(experiment, slan)


def _controls(experiment: Experiment) -> None:
    live.sliders(sliders_in_use(experiment.settings), docks=True)
    controls.control("slan.kernel", label_visibility="collapsed", width="stretch")
    controls.set_button("Reset to the paper's values", Settings().section("slan"), width="stretch")
    pinning.pin_button(experiment, experiment.method("slan"))


def _beside_the_picture(run: SlanRun, brushed: brush.Brush | None) -> None:
    problem = run.problem
    with st.container():
        if len(shown := photographs(problem)) and not brushed:
            live.deck(live.cards_as_json(problem, problem.split.test_rows[shown]))
            live.draw(SCRIPTS / "photographs.js", {}, "photographs")
    live.draw(SCRIPTS / "recognition.js", {}, "table_recognition")
    if brushed:
        brush.show_rows(run, brushed)
    elif problem.split.is_unknown.any():
        slan_views.picture("roc", words.ROC, "roc", height="max(14rem, 100vh - 33rem)")


def _picture(run: SlanRun, label: int) -> brush.Brush | None:
    """Draws the chosen picture, and returns the brush that lies on it."""
    with st.container(horizontal=True):
        view = controls.tabs("view.slan")
        if view == "label":
            controls.label_menu(run.problem.split.known_labels, label)
    if view in ("convergence", diagnosis.VIEW):
        (_convergence if view == "convergence" else diagnosis.show)(run)
        return None
    labels = labels_in(run.problem, view, label)
    brushed = brush.held(run, [*labels] or ["votes"])
    slan_views.picture(
        view,
        f"{words.how_to_read(run, view, label)} {words.BRUSHING}",
        "residuals",
        labels=labels,
        brush=brushed,
        on_brush=brush.brush_handler(run),
    )
    return brushed


def _convergence(run: SlanRun) -> None:
    outcome = "converged after" if run.model.converged_ else "was stopped after"
    how_to_read = f"The joint objective (Eq. 6) {outcome} {counted(run.model.n_iter_, 'round')}."
    display.chart(
        convergence.loss_curve(run.model.loss_curve_, "Round", height=420), how_to_read, "convergence"
    )


def _classification(run: SlanRun) -> None:
    table = run.classification_table()
    live.score_table("Classification", table, "classification", baselines=list(table)[1::2], compete=False)
    st.caption(
        "Frequency ignores the row and ranks the labels by how common they are. "
        + scoring.skipped_note(run.problem.split.Y_test, run.predicted)
    )
