"""The batch detector's candidate labels, beside the hidden labels that they turned out to be."""

import numpy as np
import streamlit as st

from mlosr.detection.scan import Scan
from mlosr.experiments.detect_run import hidden_label_of
from mlosr.experiments.problem import Problem
from mlosr.experiments.row_text import describe_row
from mlosr.plots import rows as row_plots
from mlosr.ui import display, row_views, text, verdicts

_N_TYPICAL = 2


def show_candidates(scan: Scan, problem: Problem, view: str) -> None:
    st.markdown(verdicts.evidence(scan))
    if not scan.candidates:
        st.caption("No group of suspicious rows is large and alike enough to be a candidate label.")
        return
    data, split = problem.data, problem.split
    cells, pictures, titles = [], [], []
    for number, candidate in enumerate(scan.candidates, start=1):
        typical = split.test_rows[candidate.rows[:_N_TYPICAL]]
        label, share = hidden_label_of(candidate, split)
        cell = {
            "Candidate": str(number),
            "Rows": f"{len(candidate.rows):,}",
            "Turned out to be": f":orange[{text.plain(label)}] ({share:.0%})"
            if label
            else ":gray[no one hidden label]",
        }
        if view != "picture":
            cell["Marked by"] = text.plain(", ".join(candidate.top_features[:5]))
        if view in row_views.DRAWN_VIEWS:
            rows = data.X[typical]
            pictures += [candidate.profile * np.abs(rows).max() / np.abs(candidate.profile).max(), *rows]
            titles += [
                f"<b>What marks candidate {number}</b>",
                *(row_views.plotly_title(problem, row) for row in typical),
            ]
        else:
            cell["Typical rows"] = "  \n".join(
                f"{row + 1}: {text.plain(describe_row(data, row, view, 3))}" for row in typical
            )
        cells.append(cell)
    display.table(cells, key="candidates")
    st.caption("Candidates are found without the hidden labels, which are looked up afterwards.")
    if pictures:
        figure = row_plots.gallery(np.array(pictures), titles, view, 1 + _N_TYPICAL)
        display.chart(
            figure, "For each candidate: what sets it apart, and its most typical rows.", "candidate_rows"
        )
