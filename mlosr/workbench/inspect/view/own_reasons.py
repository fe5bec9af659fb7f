"""The chosen detector's own reasons for one test row, given by its position."""

from pathlib import Path

import streamlit as st

from mlosr._core.wording import counted
from mlosr.detection.occlusion import MOST_PARTS
from mlosr.experiment import Experiment
from mlosr.experiment.inspect import reasons, run
from mlosr.experiment.inspect.run import Detections
from mlosr.workbench.inspect import plots
from mlosr.workbench.shell import live, row_views, text

_SCRIPT = Path(plots.__file__).with_name("reasons.js")
_N_NEAREST = 6
_PARTS = {"text": "word", "words": "word", "picture": "pixel", "curve": "channel"}


def show_row(experiment: Experiment, key: str, detections: Detections, position: int) -> None:
    problem, found = experiment.problem, reasons.reasons_for(experiment, key, position)
    part = "colour block" if reasons.has_colour_blocks(problem) else _PARTS.get(problem.row_view, "feature")
    score = f"{text.plain(run.choices()[key])} scores it {detections.scores[position]:.3g}."
    if reasons.is_repeat(experiment, key, position):
        st.markdown(f"{score} That is a middling score, because it has the features of a training row.")
    elif found.parts:
        st.markdown(f"{score} These **{part}s** raise that most.")
    else:
        st.markdown(f"{score} No single {part} raises that.")
    live.draw(_SCRIPT, plots.marked_row(problem, position, found), "reasons")
    if found.n_untried:
        st.caption(f"{MOST_PARTS} were tried, and {counted(found.n_untried, f'further {part}')} left out.")


def show_details(experiment: Experiment, key: str, position: int) -> None:
    st.subheader("What the reasons mean")
    st.markdown(
        "The bars come from the detector that gave the verdict. It scores the row again with one part "
        "changed: a word is taken out, and anything else is set to what is usual in the training rows. "
        "They show what the score rests on, not that the row has a new label. The falls do not add up to "
        "the score, and parts that can stand in for each other may each seem slight."
    )
    if key != run.BATCH:
        return
    for name, (rows, likeness) in reasons.nearest_rows(experiment, position, _N_NEAREST).items():
        if len(rows):
            st.subheader(f"The nearest {name} rows")
            row_views.show_rows(experiment.problem, rows, f"nearest_{name}", figures=("Likeness", likeness))
    st.caption(
        "Likeness is the batch detector's kernel, which is 1 for equal rows. A row scores high if the "
        "labelled rows account for it poorly, and the rows like it are mostly in the batch. The detector "
        "never sees the batch rows' labels."
    )
