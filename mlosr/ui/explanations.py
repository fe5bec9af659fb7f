"""The ways in which the Inspect page explains one test row, given by its position."""

import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiments import explanation
from mlosr.experiments.problem import prepare
from mlosr.experiments.row_text import describe_row, label_names
from mlosr.experiments.settings import Settings
from mlosr.experiments.slan_run import SlanRun
from mlosr.plots import inspection as plots
from mlosr.plots import rows as row_plots
from mlosr.ui import display, row_views, text

_N_DONORS = 6
_N_NEIGHBOURS = 4


def show_row(slan: SlanRun, position: int, view: str) -> None:
    problem = slan.problem
    row = problem.split.test_rows[position]
    if view in row_views.DRAWN_VIEWS:
        itself = row_plots.gallery(problem.data.X[[row]], [f"<b>Row {row + 1}</b>"], view, 1)
        display.picture(itself, f"Row {row + 1}", "itself")
    else:
        st.container(border=True, height=150).markdown(text.plain(describe_row(problem.data, row, view, 200)))
    predicted = ", ".join(label_names(slan.predicted[position], problem.split.known_labels)) or "none"
    st.markdown(
        f"**True:** {row_views.markdown_labels(problem, row)}  \n**SLAN predicts:** {text.plain(predicted)}"
    )


def show_reconstruction(settings: Settings, position: int, view: str) -> None:
    drawn = view in row_views.DRAWN_VIEWS
    parts = explanation.reconstruct_row(settings, position, drawn=drawn)
    if view == "text" and (unseen := explanation.unseen_words(prepare(settings), position)):
        st.markdown(
            f"Words that no training row has, and SLAN cannot see: :orange[{text.plain(', '.join(unseen))}]"
        )
    display.chart(
        row_plots.reconstruction(parts, view) if drawn else plots.largest_left_overs(parts),
        f"SLAN rebuilds the row from {counted(len(parts.donors), 'training row')}. "
        f"What they cannot supply, {parts.left_over_share:.0%} of it, may be an unknown label.",
        "rebuilt",
    )
    if len(parts.donors):
        st.subheader("The training rows that weigh most")
        weights = ("Weight", parts.weights[:_N_DONORS])
        row_views.show_rows(prepare(settings), parts.donors[:_N_DONORS], view, "donors", figures=weights)


def show_votes(slan: SlanRun, position: int) -> None:
    display.chart(
        plots.votes(slan, position),
        f"A label votes unknown if its residual is above ρₖ. At τ = {slan.model.tau:g}, "
        f"{slan.votes[position]} of {len(slan.voters)} do, and SLAN's own vote needs {slan.votes_needed}.",
        "votes",
    )


def show_neighbours(settings: Settings, position: int, label: int, view: str) -> None:
    nearest = explanation.neighbours(settings, position, label, _N_NEIGHBOURS)
    # Tables of words need the page's whole width.
    columns = st.columns(len(nearest), gap="medium") if view in row_views.DRAWN_VIEWS else None
    for place, (name, (rows, distances)) in enumerate(nearest.items()):
        with (columns[place] if columns else st).container(gap="xsmall"):
            st.subheader(f"Nearest by {name}")
            figures = ("Distance", distances)
            row_views.show_rows(prepare(settings), rows, view, f"near_{place}", figures=figures, n_columns=1)
