"""The widgets and words of the SLAN page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.figures import convergence, roc
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import controls, display, live, pinning, verdicts
from mlosr.workbench.slan import plots
from mlosr.workbench.slan.run import SlanRun, run_slan


def show(experiment: Experiment) -> None:
    st.title("SLAN: does this row have a label that I don't know?")
    sliders, results = display.controls_and_results()
    with sliders:
        _controls(experiment)
    with results:
        run = run_slan(experiment)
        _recognition(run)
        _picture(run, run.problem.label_index(experiment.settings["view.label"]))
        _classification(run)
        display.glossary(scoring.DETECTION_COLUMNS, scoring.CLASSIFICATION_COLUMNS)


def _controls(experiment: Experiment) -> None:
    live.slider("slan.tau")
    for name in ("mu0", "alpha", "beta", "gamma", "mu1"):
        controls.control(f"slan.{name}")
    controls.control("slan.kernel_width", disabled=experiment.settings["slan.kernel"] == "linear")
    controls.control("slan.kernel", label_visibility="collapsed", width="stretch")
    controls.set_button("Reset to the paper's values", Settings().section("slan"), width="stretch")
    pinning.pin_button(experiment, experiment.method("slan"))


def _recognition(run: SlanRun) -> None:
    is_unknown, table = run.problem.split.is_unknown, run.recognition_table()
    verdict = verdicts.detection("SLAN", run.recognition(), is_unknown)
    if is_unknown.any() and not run.flagged.any():
        verdict += " No row gets enough votes: the Detect page has other methods."
    display.answer(verdict)
    display.cautions([*run.problem.cautions(), *run.cautions()])
    display.notes(display.approximations(run.model.approximations_))
    display.metric_table("Recognition", table, scoring.DETECTION_COLUMNS, "recognition", list(table)[1:])


def _picture(run: SlanRun, label: int) -> None:
    with st.container(horizontal=True):
        view = controls.tabs("view.slan")
        if view == "label":
            controls.label_menu(run.problem.split.known_labels, label)
    with st.container(gap="xsmall"):
        if view == "label":
            _one_label(run, label)
        elif view == "labels":
            _all_labels(run)
        elif view == "vote":
            _vote(run)
        else:
            _convergence(run)


def _one_label(run: SlanRun, label: int) -> None:
    how_to_read = (
        "A residual is the gap between two guesses at a row's labels; right of ρₖ, this label votes "
        "unknown. Filled: :blue[known] and :orange[unknown] test rows. Dotted: the training rows that set ρₖ."
    )
    if label not in run.voters:
        how_to_read = "No training row has this label, so it has no ρₖ and does not vote."
    display.chart(plots.one_label(run, label), how_to_read, key="residuals")


def _all_labels(run: SlanRun) -> None:
    how_to_read = (
        "One panel for each label that votes. A good voter has blue left of its ρₖ and orange right."
    )
    if len(run.voters) > plots.MAX_SMALL_MULTIPLES:
        how_to_read += f" These are the {plots.MAX_SMALL_MULTIPLES} commonest of {len(run.voters)}."
    display.chart(plots.all_labels(run), how_to_read, key="all_residuals")


def _vote(run: SlanRun) -> None:
    is_unknown = run.problem.split.is_unknown
    left, right = st.columns(2)
    with left:
        needed = f"{run.votes_needed} or more of the {len(run.voters)}"
        display.chart(plots.vote_counts(run), f"A row is flagged when {needed} labels vote unknown.", "votes")
    with right:
        if is_unknown.any():
            curve = roc.curves(is_unknown, {"SLAN": (run.unknown_scores, run.flagged)})
            display.chart(curve, "Nearer the top left is better. The dot is where τ puts SLAN now.", "roc")


def _convergence(run: SlanRun) -> None:
    ending = "converged after" if run.model.converged_ else "was stopped after"
    how_to_read = f"The joint objective (Eq. 6) {ending} {counted(run.model.n_iter_, 'round')}."
    display.chart(convergence.loss_curve(run.model.loss_curve_, "Round"), how_to_read, "convergence")


def _classification(run: SlanRun) -> None:
    st.header("How well it predicts the known labels")
    table = run.classification_table()
    baselines = list(table)[1::2]
    display.metric_table(
        "Classification", table, scoring.CLASSIFICATION_COLUMNS, "classification", baselines, mark_best=False
    )
    st.caption(
        "Frequency ignores the row and ranks the labels by how common they are. "
        + scoring.skipped_note(run.problem.split.Y_test, run.predicted)
    )
