"""The widgets and words of the SLAN page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import SlanRun, run_slan
from mlosr.frames.slan import MOST_PANELS, commonest_voters, photographs, slan_frames, sliders_in_use
from mlosr.workbench.figures import convergence
from mlosr.workbench.shell import controls, display, live, pinning, slan_views, tuning
from mlosr.workbench.slan.view import brush, diagnosis

_BRUSHING = "Drag across bars, or use the arrow keys, to list their rows."


def show(experiment: Experiment) -> None:
    st.title("SLAN: does this row have a label that I don't know?")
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
            live.draw(slan_views.SCRIPTS / "photographs.js", {}, "photographs")
    live.draw(slan_views.SCRIPTS / "recognition.js", {}, "table_recognition")
    if brushed:
        brush.show_rows(run, brushed)
    elif problem.split.is_unknown.any():
        how_to_read = "Nearer the top left is better; chance, with as many flags, lies on the diagonal."
        slan_views.picture("roc", how_to_read, "roc", height="max(14rem, 100vh - 33rem)")


def _picture(run: SlanRun, label: int) -> brush.Brush | None:
    """Draws the chosen picture, and returns the brush that lies on it."""
    with st.container(horizontal=True):
        view = controls.tabs("view.slan")
        if view == "label":
            controls.label_menu(run.problem.split.known_labels, label)
    if view in ("convergence", diagnosis.VIEW):
        (_convergence if view == "convergence" else diagnosis.show)(run)
        return None
    labels = {"label": [label], "labels": commonest_voters(run.problem), "vote": []}[view]
    brushed = brush.held(run, [*labels] or ["votes"])
    slan_views.picture(
        view,
        f"{_how_to_read(run, view, label)} {_BRUSHING}",
        "residuals",
        labels=labels,
        brush=brushed,
        on_brush=brush.brush_handler(run),
    )
    return brushed


def _how_to_read(run: SlanRun, view: str, label: int) -> str:
    if view == "vote":
        return (
            f"A row is flagged when {run.votes_needed} or more of the {len(run.voters)} labels vote unknown."
        )
    if view == "labels":
        which = "each label that votes"
        if len(run.voters) > MOST_PANELS:
            which = f"the {MOST_PANELS} commonest of the {len(run.voters)} labels that vote"
        return f"A panel for {which}. A good one has :blue[known] left of its ρₖ and :orange[unknown] right."
    if label not in run.voters:
        return "No training row has this label, so it has no ρₖ and does not vote."
    return (
        "A residual is the gap between two guesses at a row's labels. The training rows with the label "
        "set ρₖ. Drag the line to move it."
    )


def _convergence(run: SlanRun) -> None:
    outcome = "converged after" if run.model.converged_ else "was stopped after"
    how_to_read = f"The joint objective (Eq. 6) {outcome} {counted(run.model.n_iter_, 'round')}."
    display.chart(
        convergence.loss_curve(run.model.loss_curve_, "Round", height=420), how_to_read, "convergence"
    )


def _classification(run: SlanRun) -> None:
    table = run.classification_table()
    baselines = list(table)[1::2]
    display.metric_table(
        "Classification", table, scoring.CLASSIFICATION_COLUMNS, "classification", baselines, mark_best=False
    )
    st.caption(
        "Frequency ignores the row and ranks the labels by how common they are. "
        + scoring.skipped_note(run.problem.split.Y_test, run.predicted)
    )
