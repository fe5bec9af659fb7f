"""The widgets and words of the LSMM page."""

import streamlit as st

from mlosr import scoring
from mlosr._core.wording import counted
from mlosr.data.embeddings import is_dimension
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm import features
from mlosr.experiment.lsmm.run import LsmmRun, preset, run_lsmm
from mlosr.experiment.settings.parameters import NUMBERS
from mlosr.frames import FOLDER, Frames
from mlosr.frames.lsmm import FOLDED, frame_of, highest, lsmm_frames, sentences, sliders_in_use
from mlosr.workbench.figures import convergence
from mlosr.workbench.lsmm import plots
from mlosr.workbench.lsmm.view import maps, previews
from mlosr.workbench.shell import controls, display, live, pinning, tuning

_PRESETS = {
    "fast": "Principal axes, rank 32, 40 iterations.",
    "paper": "Random start, full rank, 200 iterations.",
}


def show(experiment: Experiment) -> None:
    st.title(sentences.TITLE)
    maps.separate_if_asked(experiment)
    sliders, results = display.controls_and_results()
    with sliders:
        controls.menu("metric.learner", label_visibility="collapsed")
        wants_tuning = tuning.button(experiment.metric_learner)
        _controls(experiment)
    with results:
        tuning.summary(experiment, experiment.metric_learner)
        step = previews.next_step(experiment)
        run, frames = run_lsmm(step), lsmm_frames(step)
        _scores(run, experiment, frames, previews.notes(experiment, step))
        _picture(run, step, frames)
        _other_scores(run, experiment.settings["view.rows"])
    if wants_tuning:
        tuning.work(experiment, experiment.metric_learner)
    previews.rerun_if_unfinished(experiment, step)


def _controls(experiment: Experiment) -> None:
    learner = experiment.metric_learner
    for name in learner.parameters:
        if name not in FOLDED and name not in NUMBERS:
            controls.control(name, width="stretch")
    live.sliders(sliders_in_use(experiment), highest(experiment), docks=True)
    if folded := [name for name in FOLDED if name in learner.parameters]:
        with display.fold("More parameters", "more_parameters", width="stretch"):
            if learner.key == "LSMM":
                _presets(experiment.problem.X_train.shape[1])
            for name in folded:
                controls.control(name)
    pinning.pin_button(experiment, learner)


def _presets(n_features: int) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for name, hint in _PRESETS.items():
            controls.set_button(
                f"{name.capitalize()} preset", preset(name, n_features), help=hint, width="stretch"
            )


def _scores(run: LsmmRun, experiment: Experiment, frames: Frames, notes: list[str]) -> None:
    settings = experiment.settings
    earlier = pinning.earlier_run(experiment, run.learner, lambda other: frame_of(other, with_maps=False))
    before, after = (run.scores(distance, settings["view.rows"]) for distance in ("euclidean", "learned"))
    with st.container(horizontal=True, vertical_alignment="center", key="verdict"):
        live.send_frames(frames, earlier=earlier)
        if sentences.has_little_to_gain(before, after) and settings["data.name"] != "stripes":
            hint = "Opens data on which Euclidean distance does badly."
            controls.set_button("Try Stripes", {"data.name": "stripes"}, help=hint, type="primary")
    display.cautions(run.problem.cautions())
    display.notes([*notes, *display.approximations(run.learned.approximations_)])
    live.draw(FOLDER / "lsmm" / "classification.js", {}, "table_classification")


def _other_scores(run: LsmmRun, which_rows: str) -> None:
    with st.expander("All classifiers, and the rows scored"):
        live.score_table("Classifier", run.table(which_rows), "classifiers")
        controls.control("view.rows")
    rows = run.scored_rows(which_rows)
    predicted = run.decisions["mlknn", "learned"][rows] > 0
    st.caption(scoring.skipped_note(run.problem.split.Y_test[rows], predicted))
    display.glossary(scoring.CLASSIFICATION_COLUMNS)


def _picture(run: LsmmRun, experiment: Experiment, frames: Frames) -> None:
    label = run.problem.label_index(experiment.settings["view.label"])
    toolbar = st.container(horizontal=True, gap="xsmall", key="lsmm_toolbar")
    with toolbar:
        view = controls.tabs("view.lsmm")
        if view in ("embeddings", "features"):
            controls.label_menu(run.problem.split.known_labels, label)
    with st.container(gap="xsmall"):
        if view == "embeddings":
            maps.show(experiment, frames, toolbar)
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
    names, by_title = features.top_features(run, label)
    if all(map(is_dimension, names)):
        st.markdown("These features are the dimensions of an embedding, which mean nothing one by one.")
        return
    label_name = run.problem.split.known_labels[label]
    by_name = {
        title if title == "Euclidean" else sentences.metric_name(title, label_name): values
        for title, values in by_title.items()
    }
    display.chart(plots.top_features(names, by_name), how_to_read, "features")


def _convergence(run: LsmmRun) -> None:
    if not hasattr(run.metric, "loss_curve_"):
        st.caption(f"{run.learner.title} does not iterate, so it has no curve.")
        return
    outcome = "converged after" if run.metric.converged_ else "was stopped after"
    steps = counted(run.metric.n_iter_, "iteration")
    how_to_read = f"The fit {outcome} {steps}. Where the curve is flat, little is left to gain."
    display.chart(convergence.loss_curve(run.metric.loss_curve_, "Iteration"), how_to_read, "convergence")
