"""Sub-labels, residuals, thresholds and the vote."""

import numpy as np
import streamlit as st

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.run import example_row, sub_labels
from mlosr.workbench.learn.view.lesson import Lesson
from mlosr.workbench.shell import display, row_views, slan_views
from mlosr.workbench.slan import plots as residuals
from mlosr.workbench.slan.run import run_slan


def draw(experiment: Experiment) -> None:
    settings = experiment.settings
    run = run_slan(experiment)
    problem, split = run.problem, run.problem.split
    position, k = example_row(problem, settings["learn.row"]), problem.label_index(settings["view.label"])
    residual, rho = run.residuals[position, k], run.model.thresholds_[k]
    display.answer(
        f"For this spectrum of {row_views.markdown_labels(problem, split.test_rows[position])}, the label "
        f"{settings['view.label']} votes **{'unknown' if residual > rho else 'known'}**. In all, "
        f"**{run.votes[position]} of {len(run.voters)}** labels vote unknown and {run.votes_needed} are "
        f"needed, so the row is **{'flagged' if run.flagged[position] else 'passed'}**."
    )
    others = np.arange(len(split.known_labels)) != k
    f = sub_labels(run, position, k)
    left, right = st.columns(2)
    with left.container(gap="xsmall"):
        figure = plots.sub_labels(
            np.array(split.known_labels)[others].tolist(), run.label_scores[position, others], f
        )
        display.chart(
            figure,
            f"Two opinions of its labels (+1 present, −1 absent). Their gap is rₖ = {residual:.3g}.",
            "opinions",
        )
    with right.container(gap="xsmall"):
        display.chart(
            residuals.row_votes(run, position, height=190), "Every label does the same, and votes.", "votes"
        )
    slan_views.hand_over(run)
    slan_views.picture(
        "label",
        "All test rows' rₖ. The dotted training rows have label k, which fₖ was not told about, "
        "so they mimic unknown rows.",
        "residuals",
        labels=[k],
        height="15rem",
    )
    display.equation(
        rf"r_k = \lVert f_k - z \rVert^2, \qquad \text{{vote unknown if }} r_k > \rho_k = {rho:.3g}",
        r"$z$ is a classifier's scores. The sub-labels $f_k$ are the labels of the rows that rebuild $x$, "
        r"learnt as if "
        rf"label $k$ were new. $\rho_k$ leaves the share $\boxed{{\tau = {settings['slan.tau']:g}}}$ of "
        r"the dotted rows above it.",
    )


LESSON = Lesson(
    question="How does SLAN decide that a row has an unknown label?",
    controls=("learn.row", "learn.compound", "learn.tau"),
    experiment=lambda chosen: {"slan.tau": chosen["learn.tau"], "view.label": chosen["learn.compound"]},
    page=("slan", "SLAN"),
    to_try="Switch to the known-only row and watch the two opinions agree. "
    "Then raise τ until even that row is flagged.",
    draw=draw,
)
