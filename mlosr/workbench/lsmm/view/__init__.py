"""The widgets and words of the LSMM page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm import features
from mlosr.experiment.lsmm.run import LsmmRun, preset, run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.workbench.figures import convergence
from mlosr.workbench.lsmm import plots
from mlosr.workbench.lsmm.view import maps, previews, sentences
from mlosr.workbench.shell import controls, display, pinning, tuning

_PRESETS = {
    "fast": "Principal axes, rank 32, 40 iterations.",
    "paper": "Random start, full rank, 200 iterations.",
}
_FOLDED = ("lsmm.alpha", "lsmm.gamma", "lsmm.n_targets", "lsmm.n_imposters", "lsmm.init")


def show(experiment: Experiment) -> None:
    st.title("LSMM: should each label measure distance its own way?")
    maps.separate_if_asked(experiment)
    sliders, results = display.controls_and_results()
    with sliders:
        controls.menu("metric.learner", label_visibility="collapsed")
        wants_tuning = tuning.button(experiment.metric_learner)
        _controls(experiment)
    with results:
        tuning.summary(experiment, experiment.metric_learner)
        step = previews.next_step(experiment)
        run = run_lsmm(step)
        _scores(run, experiment.settings, previews.notes(experiment, step))
        _picture(run, step)
        _other_scores(run, experiment.settings["view.rows"])
    if wants_tuning:
        tuning.work(experiment, experiment.metric_learner)
    previews.rerun_if_unfinished(experiment, step)


def _controls(experiment: Experiment) -> None:
    settings, learner = experiment.settings, experiment.metric_learner
    n_features = experiment.problem.X_train.shape[1]
    placed_below = ("lsmm.n_clusters", "lsmm.n_components", "lsmm.max_iter", *_FOLDED)
    for name in learner.parameters:
        if name not in placed_below:
            controls.control(name, width="stretch")
    if learner.arguments.get("partition") == "cluster" or settings["view.colour"] == "cluster":
        controls.control("lsmm.n_clusters")
    controls.control("knn.n_neighbors")
    if "lsmm.n_components" in learner.parameters:
        controls.slider_up_to("lsmm.n_components", n_features)
    if "lsmm.max_iter" in learner.parameters:
        controls.control("lsmm.max_iter")
    if folded := [name for name in _FOLDED if name in learner.parameters]:
        with display.fold("More parameters", "more_parameters", width="stretch"):
            if learner.key == "LSMM":
                _presets(n_features)
            for name in folded:
                controls.control(name)
    pinning.pin_button(experiment, learner)


def _presets(n_features: int) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for name, hint in _PRESETS.items():
            controls.set_button(
                f"{name.capitalize()} preset", preset(name, n_features), help=hint, width="stretch"
            )


def _scores(run: LsmmRun, settings: Settings, notes: list[str]) -> None:
    which_rows = settings["view.rows"]
    before, after = run.scores("euclidean", which_rows), run.scores("learned", which_rows)
    display.answer(sentences.verdict(run.learner.title, before, after, settings))
    display.cautions(run.problem.cautions())
    display.notes([*notes, *display.approximations(run.learned.approximations_)])
    rows = {run.title("mlknn", "euclidean"): before, run.title("mlknn", "learned"): after}
    display.metric_table("Classifier", rows, scoring.CLASSIFICATION_COLUMNS, "classification")


def _other_scores(run: LsmmRun, which_rows: str) -> None:
    with st.expander("All classifiers, and the rows scored"):
        display.metric_table(
            "Classifier", run.table(which_rows), scoring.CLASSIFICATION_COLUMNS, "classifiers"
        )
        controls.control("view.rows")
    rows = run.scored_rows(which_rows)
    predicted = run.decisions["mlknn", "learned"][rows] > 0
    st.caption(scoring.skipped_note(run.problem.split.Y_test[rows], predicted))
    display.glossary(scoring.CLASSIFICATION_COLUMNS)


def _picture(run: LsmmRun, experiment: Experiment) -> None:
    label = run.problem.label_index(experiment.settings["view.label"])
    toolbar = st.container(horizontal=True, gap="xsmall", key="lsmm_toolbar")
    with toolbar:
        view = controls.tabs("view.lsmm")
        if view in ("embeddings", "features"):
            controls.label_menu(run.problem.split.known_labels, label)
    with st.container(gap="xsmall"):
        if view == "embeddings":
            maps.show(run, experiment, toolbar)
        elif view == "gains":
            aucs = run.auc_by_label(experiment.settings["view.rows"])
            display.chart(plots.gains(aucs), sentences.gains(aucs), "gains")
        elif view == "features":
            _features(run, label)
        else:
            _convergence(run)


def _features(run: LsmmRun, label: int) -> None:
    how_to_read = "A bar above the grey one marks a feature that counts for more under that metric."
    if shares := features.embedding_shares(run, label):
        how_to_read += (
            f" Meaning, which has no bars, holds {shares['Euclidean']:.0%} of the Euclidean spread "
            f"and {shares['Global']:.0%} under the global metric."
        )
    display.chart(plots.top_features(*features.top_features(run, label)), how_to_read, "features")


def _convergence(run: LsmmRun) -> None:
    if not hasattr(run.metric, "loss_curve_"):
        st.caption(f"{run.learner.title} does not iterate, so it has no curve.")
        return
    outcome = "converged after" if run.metric.converged_ else "was stopped after"
    steps = counted(run.metric.n_iter_, "iteration")
    how_to_read = f"The fit {outcome} {steps}. Where the curve is flat, little is left to gain."
    display.chart(convergence.loss_curve(run.metric.loss_curve_, "Iteration"), how_to_read, "convergence")
