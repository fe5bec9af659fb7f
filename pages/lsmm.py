import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiments import lsmm_views, scoring
from mlosr.experiments.lsmm_run import preset, run_lsmm
from mlosr.experiments.problem import prepare
from mlosr.plots import convergence, embeddings
from mlosr.ui import controls, display, pinning, previews, state, text, verdicts

settings = state.current()
st.title("LSMM: should each label measure distance its own way?")
problem = prepare(settings)
split, n_features = problem.split, problem.X_train.shape[1]
sliders, results = display.controls_and_results()

learner = settings["metric.learner"]

with sliders:
    controls.control("metric.learner", label_visibility="collapsed", width="stretch")
    if learner == "LSMM":
        controls.control("lsmm.partition", width="stretch")
        controls.control("lsmm.lambda1")
        controls.control("lsmm.lambda2")
    if (learner == "LSMM" and settings["lsmm.partition"] == "cluster") or settings[
        "view.colour"
    ] == "cluster":
        controls.control("lsmm.n_clusters")
    controls.control("knn.n_neighbors")
    controls.slider_up_to("lsmm.n_components", n_features)
    controls.control("lsmm.max_iter")
    if learner == "LSMM":
        hints = {
            "fast": "Principal axes, rank 32, 40 iterations.",
            "paper": "Random start, full rank, 200 iterations.",
        }
        with st.container(horizontal=True, gap="xsmall"):
            for name, hint in hints.items():
                controls.set_button(
                    f"{name.capitalize()} preset", preset(name, n_features), help=hint, width="stretch"
                )
        with st.popover("Pairs, margin and start", width="stretch"):
            for name in ("alpha", "gamma", "n_targets", "n_imposters", "init"):
                controls.control(f"lsmm.{name}")
        pinning.pin_button(settings, "lsmm")

with results:
    step = previews.next_step(settings)
    run = run_lsmm(step)
    table = run.table(settings["view.rows"])
    display.answer(verdicts.metric_learning(table, learner))
    display.cautions(problem.cautions())
    display.notes([*previews.notes(settings, step), *display.approximations(run.learned.approximations_)])
    display.metric_table("Classifier", table, scoring.CLASSIFICATION_COLUMNS, "classification")

    with st.container(horizontal=True):
        view = controls.tabs("view.lsmm")
        label = problem.label_index(settings["view.label"])
        if view != "convergence":
            controls.label_menu(split.known_labels, label)

    with st.container(gap="xsmall"):
        if view == "embeddings":
            st.markdown(verdicts.agreement(run.agreement(label)))
            layouts = lsmm_views.embeddings(step, label)
            groups = lsmm_views.colour_groups(settings, layouts.rows, label)
            display.chart(
                embeddings.side_by_side(
                    layouts, groups, settings["view.colour"], settings["view.projection"]
                ),
                f"{text.sample(len(layouts.rows), len(split.test_rows), 'test row')} under each metric. "
                "Agreement is how often a row's K neighbours in the full space match it on this label; "
                "50% is chance."
                + " At this λ₁ the local metrics hardly differ from the global one. Lower it to part them."
                * run.is_nearly_global(),
                key="embeddings",
            )
        elif view == "features":
            display.chart(
                embeddings.stressed_features(*lsmm_views.stressed_features(run, label)),
                "A bar above the grey one marks a feature that counts for more under that metric.",
                key="features",
            )
        else:
            ending = "converged after" if run.metric.converged_ else "was stopped after"
            steps = counted(run.metric.n_iter_, "iteration")
            how_to_read = f"The fit {ending} {steps}. Where the curve is flat, little is left to gain."
            display.chart(
                convergence.loss_curve(run.metric.loss_curve_, "Iteration"), how_to_read, "convergence"
            )

    with st.container(horizontal=True):
        controls.control("view.rows")
        if view == "embeddings":
            controls.control("view.colour")
            controls.control("view.projection")
    rows = run.scored_rows(settings["view.rows"])
    st.caption(scoring.skipped_note(split.Y_test[rows], run.decisions[f"ML-kNN, {learner}"][rows] > 0))
    display.glossary(scoring.CLASSIFICATION_COLUMNS)

previews.go_on(settings, step)
