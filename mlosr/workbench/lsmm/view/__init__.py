"""The widgets and words of the LSMM page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.figures import convergence
from mlosr.workbench.lsmm import embeddings, plots
from mlosr.workbench.lsmm.run import LsmmRun, preset, run_lsmm
from mlosr.workbench.lsmm.view import previews, sentences
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import controls, display, pinning, text

_PRESETS = {
    "fast": "Principal axes, rank 32, 40 iterations.",
    "paper": "Random start, full rank, 200 iterations.",
}
_FOLDED = ("lsmm.alpha", "lsmm.gamma", "lsmm.n_targets", "lsmm.n_imposters", "lsmm.init")


def show(experiment: Experiment) -> None:
    st.title("LSMM: should each label measure distance its own way?")
    n_features = experiment.problem.X_train.shape[1]
    sliders, results = display.controls_and_results()
    with sliders:
        _controls(experiment, n_features)
    with results:
        step = previews.next_step(experiment)
        run, which_rows = run_lsmm(step), experiment.settings["view.rows"]
        _scores(run, experiment.settings, previews.notes(experiment, step))
        _picture(run, experiment)
        rows = run.scored_rows(which_rows)
        st.caption(
            scoring.skipped_note(run.problem.split.Y_test[rows], run.decisions["mlknn", "learned"][rows] > 0)
        )
        display.glossary(scoring.CLASSIFICATION_COLUMNS)
    previews.go_on(experiment, step)


def _controls(experiment: Experiment, n_features: int) -> None:
    settings, learner = experiment.settings, experiment.metric_learner
    controls.control("metric.learner", label_visibility="collapsed", width="stretch")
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
    if learner.key == "LSMM":
        with st.container(horizontal=True, gap="xsmall"):
            for name, hint in _PRESETS.items():
                controls.set_button(
                    f"{name.capitalize()} preset", preset(name, n_features), help=hint, width="stretch"
                )
    if folded := [name for name in _FOLDED if name in learner.parameters]:
        with st.popover("Pairs, margin and start", width="stretch"):
            for name in folded:
                controls.control(name)
    pinning.pin_button(experiment, learner)


def _scores(run: LsmmRun, settings: Settings, notes: list[str]) -> None:
    which_rows = settings["view.rows"]
    before, after = run.scores("euclidean", which_rows), run.scores("learned", which_rows)
    display.answer(sentences.verdict(run.learner.title, before, after, settings))
    display.cautions(run.problem.cautions())
    display.notes([*notes, *display.approximations(run.learned.approximations_)])
    display.metric_table(
        "Classifier", run.table(which_rows), scoring.CLASSIFICATION_COLUMNS, "classification"
    )


def _picture(run: LsmmRun, experiment: Experiment) -> None:
    label = run.problem.label_index(experiment.settings["view.label"])
    with st.container(horizontal=True):
        view = controls.tabs("view.lsmm")
        if view != "convergence":
            controls.label_menu(run.problem.split.known_labels, label)
    with st.container(gap="xsmall"):
        if view == "embeddings":
            _embeddings(run, label, experiment)
        elif view == "features":
            how_to_read = "A bar above the grey one marks a feature that counts for more under that metric."
            if shares := embeddings.shares_of_meaning(run, label):
                how_to_read += (
                    f" Meaning, which has no bars, holds {shares['Euclidean']:.0%} of the Euclidean spread "
                    f"and {shares['Global']:.0%} under the global metric."
                )
            display.chart(
                plots.stressed_features(*embeddings.stressed_features(run, label)), how_to_read, "features"
            )
        else:
            _convergence(run)
    with st.container(horizontal=True):
        controls.control("view.rows")
        if view == "embeddings":
            controls.control("view.colour")
            controls.control("view.projection")


def _embeddings(run: LsmmRun, label: int, experiment: Experiment) -> None:
    problem, colour_by, projection = (
        run.problem,
        experiment.settings["view.colour"],
        experiment.settings["view.projection"],
    )
    st.markdown(sentences.agreement(run.agreement(label)))
    layouts = embeddings.embed(problem, run.learner, label, projection)
    groups = embeddings.colour_groups(problem, layouts.rows, colour_by, label, experiment.method("LSMM"))
    how_to_read = (
        f"{text.sample(len(layouts.rows), len(problem.split.test_rows), 'test row')} under each metric. "
        "Agreement is how often a row's K neighbours in the full space match it on this label; 50% is chance."
    )
    if run.is_nearly_global():
        how_to_read += " " + sentences.nearly_global(experiment.settings)
    if any(panel.projection is None for panel in layouts.panels):
        how_to_read += " Where the axes say Dimension, there was nothing to project."
    display.chart(plots.side_by_side(layouts, groups, colour_by), how_to_read, "embeddings")


def _convergence(run: LsmmRun) -> None:
    if not hasattr(run.metric, "loss_curve_"):
        st.caption(f"{run.learner.title} does not iterate, so it has no curve.")
        return
    ending = "converged after" if run.metric.converged_ else "was stopped after"
    steps = counted(run.metric.n_iter_, "iteration")
    how_to_read = f"The fit {ending} {steps}. Where the curve is flat, little is left to gain."
    display.chart(convergence.loss_curve(run.metric.loss_curve_, "Iteration"), how_to_read, "convergence")
