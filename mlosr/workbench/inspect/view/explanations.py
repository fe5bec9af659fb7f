"""Explanations of one test row: by SLAN, by the learned metric and by the chosen detector."""

from pathlib import Path

import streamlit as st

from mlosr._core.wording import counted
from mlosr.data.embeddings import is_dimension
from mlosr.data.row_text import label_names
from mlosr.detection.occlusion import MOST_PARTS
from mlosr.experiment import Experiment
from mlosr.experiment.inspect import explanation, reasons, run
from mlosr.experiment.inspect.run import Detections
from mlosr.experiment.lsmm.run import LsmmRun
from mlosr.experiment.slan import SlanRun
from mlosr.workbench.inspect import plots
from mlosr.workbench.shell import display, live, row_views, slan_views, text

_N_HEAVIEST = 6
_N_NEIGHBOURS = 4
_SCRIPT = Path(plots.__file__).with_name("reasons.js")
_N_NEAREST = 6
_PARTS = {"text": "word", "words": "word", "picture": "pixel", "curve": "channel"}
_ON_SHADING = (
    "A patch of a photograph is shaded if no patch of the training photographs is much like it. That is the "
    "same for every detector: it shows what is unfamiliar, not what the score rests on."
)


def show_reconstruction(experiment: Experiment, position: int) -> None:
    problem, view = experiment.problem, experiment.problem.row_view
    drawn = view in row_views.DRAWN_VIEWS
    parts = explanation.reconstruct_row(experiment, position, drawn=drawn)
    if view == "text" and (unseen := explanation.unseen_words(problem, position)):
        seen = "sees only by their meaning" if parts.n_embedding_columns else "cannot see"
        st.markdown(
            f"Words that no training row has, and SLAN {seen}: :orange[{text.plain(', '.join(unseen))}]"
        )
    how_to_read = (
        f"SLAN rebuilds the row from {counted(len(parts.training_rows), 'training row')}. "
        f"What they cannot supply, {text.percent(parts.left_over_share)} of it, may be an unknown label."
    )
    if parts.n_embedding_columns:
        how_to_read += (
            f" Of its meaning, which has no bars, {parts.left_over_share_of_embedding:.0%} is left over."
        )
    if view == "photo" or all(map(is_dimension, parts.feature_names)):
        st.markdown(how_to_read)
    else:
        figure = plots.reconstruction(parts, view) if drawn else plots.largest_left_overs(parts)
        display.chart(figure, how_to_read, "rebuilt")
    if len(parts.training_rows):
        st.subheader("The training rows that weigh most")
        weights = ("Weight", parts.weights[:_N_HEAVIEST])
        row_views.show_rows(problem, parts.training_rows[:_N_HEAVIEST], "weights", figures=weights)


def show_votes(slan: SlanRun, position: int) -> None:
    slan_views.row_votes(
        slan,
        position,
        f"A label votes unknown if its residual is above ρₖ. At τ = {slan.model.tau:g}, "
        f"{slan.votes[position]} of {len(slan.voters)} do, and SLAN's own vote needs {slan.votes_needed}.",
    )
    predicted = ", ".join(label_names(slan.predicted[position], slan.problem.split.known_labels)) or "none"
    st.markdown(f"**SLAN predicts:** {text.plain(predicted)}")


def show_neighbours(run: LsmmRun, position: int, label: int) -> None:
    nearest = explanation.neighbours(run, position, label, _N_NEIGHBOURS)
    # Tables of words need the page's whole width.
    columns = (
        st.columns(len(nearest), gap="medium") if run.problem.row_view in row_views.DRAWN_VIEWS else None
    )
    for place, (name, (rows, distances)) in enumerate(nearest.items()):
        with (columns[place] if columns else st).container(gap="xsmall"):
            st.subheader(f"Nearest by {name}")
            figures = ("Distance", distances)
            row_views.show_rows(run.problem, rows, f"near_{place}", figures=figures)


def show_marked_row(experiment: Experiment, key: str, detections: Detections, position: int) -> None:
    problem, found = experiment.problem, reasons.reasons_for(experiment, key, position)
    part = "colour block" if reasons.has_colour_blocks(problem) else _PARTS.get(problem.row_view, "feature")
    score = f"{text.plain(run.choices()[key])} scores it {detections.scores[position]:.3g}."
    if reasons.is_repeat(experiment, key, position):
        st.markdown(f"{score} That is a middling score, because it has the features of a training row.")
    elif not found.parts and reasons.has_embedding(problem):
        st.markdown(f"{score} It goes by an embedding, whose dimensions mean nothing one by one.")
    elif found.parts:
        st.markdown(f"{score} These **{part}s** raise that most.")
    else:
        st.markdown(f"{score} No single {part} raises that.")
    live.draw(_SCRIPT, plots.marked_row(problem, position, found), "reasons")
    if found.n_untried:
        st.caption(f"{MOST_PARTS} were tried, and {counted(found.n_untried, f'further {part}')} left out.")


def show_detector_details(experiment: Experiment, key: str, position: int) -> None:
    st.subheader("What the reasons mean")
    st.markdown(
        _ON_SHADING
        if experiment.problem.data.patches
        else "The bars come from the detector that gave the verdict. It scores the row again with one part "
        "changed: a word is taken out, and anything else is set to what is usual in the training rows. "
        "They show what the score rests on, not that the row has a new label. The falls do not add up to "
        "the score, and parts that can stand in for each other may each seem slight."
    )
    if key != run.BATCH:
        return
    for name, (rows, similarities) in reasons.nearest_rows(experiment, position, _N_NEAREST).items():
        if len(rows):
            st.subheader(f"The nearest {name} rows")
            row_views.show_rows(
                experiment.problem, rows, f"nearest_{name}", figures=("Similarity", similarities)
            )
    st.caption(
        "Similarity is the batch detector's kernel, which is 1 for equal rows. A row scores high if the "
        "labelled rows account for it poorly, and the rows like it are mostly in the batch. The detector "
        "never sees the batch rows' labels."
    )
