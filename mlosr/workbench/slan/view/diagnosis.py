"""Why SLAN's vote works or fails on the data at hand."""

import math

import streamlit as st

from mlosr.experiment import vote_checks
from mlosr.experiment.slan import SlanRun
from mlosr.frames.verdicts import ABOVE_CHANCE, CLEAR_CHANGE, FAIRLY_WELL, quality
from mlosr.metrics import auroc
from mlosr.workbench.figures.diagnosis import MAX_POINTS, score_against
from mlosr.workbench.shell import controls, display, text

VIEW = "diagnosis"

_STRONG, _MODERATE = 0.7, 0.3


def offer(run: SlanRun) -> None:
    """A button to this view, under a verdict that is poor or worse."""
    with st.container():
        is_poor = round(auroc(run.problem.split.is_unknown, run.unknown_scores), 2) < FAIRLY_WELL
        if is_poor and st.session_state["view.slan"] != VIEW:
            controls.set_button(
                "See why the vote is weak here",
                {"view.slan": VIEW},
                type="tertiary",
                icon=":material/troubleshoot:",
            )


def show(run: SlanRun) -> None:
    is_unknown, scores, lasso = run.problem.split.is_unknown, run.unknown_scores, vote_checks.lasso_of(run)
    vote, by_gap, by_error = (auroc(is_unknown, values) for values in (scores, lasso.gaps, lasso.errors))
    checks = (
        repetition(vote_checks.label_correlation(run)),
        following(vote_checks.rank_correlation(scores, lasso.gaps), by_gap),
        rival(vote, by_error),
    )
    st.markdown("\n".join(f"1. {check}" for check in checks if check))
    rivals = {"Gap of the weights' sum from 1": lasso.gaps, "Reconstruction error": lasso.errors}
    how_to_read = (
        f"{text.sample(min(len(scores), MAX_POINTS), len(scores), 'test row')}. Along a diagonal, the score "
        "follows the other number. A good score has :orange[unknown] above :blue[known], and a good rival "
        "has it on the right. The graph's guess at a row's labels is a weighted sum of the training rows', "
        "so where most are −1, the weights' sum alone can set every residual."
    )
    display.chart(score_against(scores, rivals, is_unknown), how_to_read, "diagnosis")


def repetition(correlation: float) -> str:
    """Whether the labels' votes are copies of each other, from the median correlation of their residuals."""
    if math.isnan(correlation):
        return "**The labels' votes cannot be compared**, as fewer than two of their residuals vary."
    if round(correlation, 2) >= _STRONG:
        finding = "largely repeat each other"
    else:
        finding = (
            "partly repeat each other"
            if round(correlation, 2) >= _MODERATE
            else "are no copies of each other"
        )
    return (
        f"**The labels' votes {finding}.** "
        f"The median correlation of their log residuals is {correlation:.2f}."
    )


def following(correlation: float, alone: float) -> str:
    """Whether the score follows |Σs − 1|, and how well that does by itself."""
    gap = "how far a row's reconstruction weights are from summing to 1"
    if math.isnan(correlation):
        return f"**The score cannot be compared with {gap}**, as one of them is the same for all rows."
    if round(correlation, 2) >= _STRONG:
        finding = "largely follows"
    else:
        finding = "partly follows" if round(correlation, 2) >= _MODERATE else "does not follow"
    said = f"**The score {finding}** {gap} (rank correlation {correlation:.2f})."
    if math.isnan(alone):
        return said
    return (
        f"{said} By itself, that gap tells unknown rows from known {quality(alone)} (AUROC\u00a0{alone:.2f})."
    )


def rival(vote: float, error: float) -> str:
    """How the reconstruction error's AUROC compares with the vote's. Nothing if there are none."""
    if math.isnan(vote):
        return ""
    vote, error = round(vote, 2), round(error, 2)
    if max(vote, error) < ABOVE_CHANCE:
        finding = "fails too"
    elif round(abs(error - vote), 2) < CLEAR_CHANGE:
        finding = "does about as well"
    else:
        finding = "does better" if error > vote else "does worse"
    return (
        f"**The same lasso's reconstruction error {finding}**, with an AUROC of {error:.2f} to the vote's "
        f"{vote:.2f}. That score is not the paper's."
    )
