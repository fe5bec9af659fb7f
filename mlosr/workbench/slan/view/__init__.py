"""The widgets and words of the SLAN page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import SlanRun, run_slan
from mlosr.workbench.figures import convergence
from mlosr.workbench.shell import controls, display, live, pinning, slan_views, tuning, verdicts
from mlosr.workbench.slan import plots
from mlosr.workbench.slan.view import brush, diagnosis

_BRUSHING = "Drag across bars to list their rows."


def show(experiment: Experiment) -> None:
    st.title("SLAN: does this row have a label that I don't know?")
    sliders, results = display.controls_and_results()
    slan = experiment.method("slan")
    with sliders:
        wants_tuning = tuning.button(slan)
        _controls(experiment)
    with results:
        tuning.summary(experiment, slan)
        run = run_slan(experiment)
        _verdict(run)
        slan_views.send_votes(run, follows_tau=True)
        main, side = st.columns([2.4, 1])
        with main.container(gap="xsmall"):
            brushed = _picture(run, run.problem.label_index(experiment.settings["view.label"]))
        with side.container(gap="xsmall"):
            _recognition(run)
            if brushed:
                brush.show_rows(run, brushed)
            elif run.problem.split.is_unknown.any():
                how_to_read = (
                    "Nearer the top left is better; chance, with as many flags, lies on the diagonal."
                )
                slan_views.picture(
                    "roc", how_to_read, "roc", setting="slan.tau", height="max(14rem, 100vh - 33rem)"
                )
        display.notes(display.approximations(run.model.approximations_))
        with st.expander("How well it predicts the known labels"):
            _classification(run)
        display.glossary(scoring.DETECTION_COLUMNS, scoring.CLASSIFICATION_COLUMNS)
    if wants_tuning:
        tuning.work(experiment, slan)


def _controls(experiment: Experiment) -> None:
    live.slider("slan.tau")
    for name in ("mu0", "alpha", "beta", "gamma", "mu1"):
        controls.control(f"slan.{name}")
    controls.control("slan.kernel_width", disabled=experiment.settings["slan.kernel"] == "linear")
    controls.control("slan.kernel", label_visibility="collapsed", width="stretch")
    controls.set_button("Reset to the paper's values", Settings().section("slan"), width="stretch")
    pinning.pin_button(experiment, experiment.method("slan"))


def _verdict(run: SlanRun) -> None:
    is_unknown = run.problem.split.is_unknown
    verdict = verdicts.detection("SLAN", run.recognition(), is_unknown)
    if is_unknown.any() and not run.flagged.any():
        verdict += slan_views.NONE_FLAGGED
    display.answer(verdict)
    diagnosis.offer(run)
    display.cautions([*run.problem.cautions(), *run.cautions()])


def _recognition(run: SlanRun) -> None:
    table = {name.partition(",")[0]: scores for name, scores in run.recognition_table().items()}
    display.metric_table(
        "Recognition", table, scoring.DETECTION_COLUMNS, "recognition", list(table)[1:], narrow=True
    )


def _picture(run: SlanRun, label: int) -> brush.Brush | None:
    """Draws the chosen picture, and returns the brush that lies on it."""
    with st.container(horizontal=True):
        view = controls.tabs("view.slan")
        if view == "label":
            controls.label_menu(run.problem.split.known_labels, label)
    if view in ("convergence", diagnosis.VIEW):
        (_convergence if view == "convergence" else diagnosis.show)(run)
        return None
    labels = {"label": [label], "labels": plots.commonest_voters(run), "vote": []}[view]
    brushed = brush.held(run, [*labels] or ["votes"])
    slan_views.picture(
        view,
        f"{_how_to_read(run, view, label)} {_BRUSHING}",
        "residuals",
        labels=labels,
        setting="slan.tau",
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
        if len(run.voters) > plots.MAX_SMALL_MULTIPLES:
            which = f"the {plots.MAX_SMALL_MULTIPLES} commonest of the {len(run.voters)} labels that vote"
        return f"A panel for {which}. A good one has :blue[known] left of its ρₖ and :orange[unknown] right."
    if label not in run.voters:
        return "No training row has this label, so it has no ρₖ and does not vote."
    return (
        "A residual is the gap between two guesses at a row's labels. Filled: :blue[known] and "
        ":orange[unknown] test rows. Dotted: the training rows that set ρₖ. Drag the line to move it."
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
