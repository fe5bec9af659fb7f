"""What SLAN and the learned metric make of one test row, given by its position."""

import streamlit as st

from mlosr._core.wording import counted
from mlosr.data.row_text import label_names
from mlosr.experiment import Experiment
from mlosr.experiment.inspect import explanation
from mlosr.experiment.lsmm.run import LsmmRun
from mlosr.experiment.slan import SlanRun
from mlosr.workbench.inspect import plots
from mlosr.workbench.shell import display, row_views, text
from mlosr.workbench.slan.plots import row_votes

_N_HEAVIEST = 6
_N_NEIGHBOURS = 4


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
            f" Of its meaning, which has no bars, {parts.left_over_share_of_meaning:.0%} is left over."
        )
    figure = plots.reconstruction(parts, view) if drawn else plots.largest_left_overs(parts)
    display.chart(figure, how_to_read, "rebuilt")
    if len(parts.training_rows):
        st.subheader("The training rows that weigh most")
        weights = ("Weight", parts.weights[:_N_HEAVIEST])
        row_views.show_rows(problem, parts.training_rows[:_N_HEAVIEST], "weights", figures=weights)


def show_votes(slan: SlanRun, position: int) -> None:
    display.chart(
        row_votes(slan, position),
        f"A label votes unknown if its residual is above ρₖ. At τ = {slan.model.tau:g}, "
        f"{slan.votes[position]} of {len(slan.voters)} do, and SLAN's own vote needs {slan.votes_needed}.",
        "votes",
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
