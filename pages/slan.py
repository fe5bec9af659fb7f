import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiments import scoring
from mlosr.experiments.settings import Settings
from mlosr.experiments.slan_run import run_slan
from mlosr.plots import convergence, decisions, residuals
from mlosr.ui import controls, display, pinning, state, verdicts

settings = state.current()
st.title("SLAN: does this row have a label that I don't know?")
sliders, results = display.controls_and_results()

with sliders:
    for name in ("tau", "mu0", "alpha", "beta", "gamma", "mu1"):
        controls.control(f"slan.{name}")
    controls.control("slan.kernel_width", disabled=settings["slan.kernel"] == "linear")
    controls.control("slan.kernel", label_visibility="collapsed", width="stretch")
    papers_values = {f"slan.{name}": value for name, value in Settings().section("slan").items()}
    controls.set_button("Reset to the paper's values", papers_values, width="stretch")
    pinning.pin_button(settings, "slan")

with results:
    run = run_slan(settings)
    split = run.problem.split
    recognition = run.recognition_table()
    flags_nothing = split.is_unknown.any() and not run.flagged.any()
    advice = " No row gets enough votes: the Detect page has other methods." if flags_nothing else ""
    display.answer(verdicts.detection("SLAN", recognition["SLAN"], split.is_unknown) + advice)
    display.cautions([*run.problem.cautions(), *run.cautions()])
    display.notes(display.approximations(run.model.approximations_))
    display.metric_table(
        "Recognition", recognition, scoring.DETECTION_COLUMNS, "recognition", baselines=list(recognition)[1:]
    )

    with st.container(horizontal=True):
        view = controls.tabs("view.slan")
        label = run.problem.label_index(settings["view.label"])
        if view == "label":
            controls.label_menu(split.known_labels, label)

    with st.container(gap="xsmall"):
        if view == "label":
            how_to_read = (
                "A residual is the gap between two guesses at a row's labels; right of ρₖ, this label votes "
                "unknown. Filled: :blue[known] and :orange[unknown] test rows. "
                "Dotted: the training rows that set ρₖ."
            )
            if label not in run.voters:
                how_to_read = "No training row has this label, so it has no ρₖ and does not vote."
            display.chart(residuals.one_label(run, label), how_to_read, key="residuals")
        elif view == "labels":
            how_to_read = (
                "One panel for each label that votes. A good voter has blue left of its ρₖ and orange right."
            )
            if len(run.voters) > residuals.MAX_SMALL_MULTIPLES:
                how_to_read += (
                    f" These are the {residuals.MAX_SMALL_MULTIPLES} commonest of {len(run.voters)}."
                )
            display.chart(residuals.all_labels(run), how_to_read, key="all_residuals")
        elif view == "vote":
            left, right = st.columns(2)
            with left:
                needed = f"{run.votes_needed} or more of the {len(run.voters)}"
                display.chart(
                    decisions.vote_counts(run),
                    f"A row is flagged when {needed} labels vote unknown.",
                    "votes",
                )
            with right:
                if split.is_unknown.any():
                    curve = decisions.roc(split.is_unknown, {"SLAN": (run.unknown_scores, run.flagged)})
                    display.chart(
                        curve, "Nearer the top left is better. The dot is where τ puts SLAN now.", "roc"
                    )
        else:
            ending = "converged after" if run.model.converged_ else "was stopped after"
            how_to_read = f"The joint objective (Eq. 6) {ending} {counted(run.model.n_iter_, 'round')}."
            display.chart(convergence.loss_curve(run.model.loss_curve_, "Round"), how_to_read, "convergence")

    st.header("How well it predicts the known labels")
    classification = run.classification_table()
    baselines = [name for name in classification if not name.startswith("SLAN")]
    display.metric_table(
        "Classification",
        classification,
        scoring.CLASSIFICATION_COLUMNS,
        "classification",
        baselines,
        mark_best=False,
    )
    st.caption(
        "Frequency ignores the row and ranks the labels by how common they are. "
        + scoring.skipped_note(split.Y_test, run.predicted)
    )
    display.glossary(scoring.DETECTION_COLUMNS, scoring.CLASSIFICATION_COLUMNS)
