"""Each detector on the features and under LSMM's metric, side by side."""

import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiment.detect import DetectRun, paired_aurocs
from mlosr.frames.verdicts import ABOVE_CHANCE, CLEAR_CHANGE
from mlosr.workbench.detect import plots
from mlosr.workbench.shell import display


def show(on_features: DetectRun, under_metric: DetectRun) -> None:
    aurocs = paired_aurocs(on_features, under_metric)
    if not aurocs:
        st.caption("No detector has an AUROC in both spaces.")
        return
    st.markdown(effect(list(aurocs.values())))
    how_to_read = "A taller bar is better, and the line is chance. The metric is the LSMM page's global one."
    display.chart(plots.spaces(aurocs), how_to_read, "spaces")


def effect(aurocs: list[tuple[float, float]]) -> str:
    """What the metric does to the detectors. A change that stays at chance or below it is not counted."""
    changes = [
        round(after, 2) - round(before, 2) for before, after in aurocs if max(before, after) >= ABOVE_CHANCE
    ]
    if not changes:
        return f"No detector reaches an AUROC of {ABOVE_CHANCE} in either space."
    n_falling, n_rising = (
        sum(round(sign * change, 2) >= CLEAR_CHANGE for change in changes) for sign in (-1, 1)
    )
    if 2 * n_falling > len(changes):
        lead = "**makes the unknown rows harder to find**"
    elif 2 * n_rising > len(changes):
        lead = "**makes the unknown rows easier to find**"
    else:
        lead = "**has a mixed effect**" if n_falling or n_rising else "**makes little difference**"
    return (
        f"LSMM's metric {lead}. Of {counted(len(changes), 'detector')} with an AUROC of at least "
        f"{ABOVE_CHANCE} in either space, it falls by {CLEAR_CHANGE} or more for {n_falling}, "
        f"and rises by as much for {n_rising}."
    )
