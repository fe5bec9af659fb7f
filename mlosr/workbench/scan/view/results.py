"""The parts of the Scan page."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from mlosr._core.digest import digest
from mlosr.workbench.scan import ranked, rehearsal
from mlosr.workbench.scan.run import Findings, Pair
from mlosr.workbench.shell import display, live, state, text
from mlosr.workbench.shell.files import File

_MAX_NAMED = 5


def offer_to_leave_out(columns: list[str], file: File) -> None:
    def leave_out() -> None:
        for column in columns:
            file.set_role(column, "ignore")

    with st.container():
        if columns:
            named = ", ".join(f"**{text.plain(column)}**" for column in columns[:_MAX_NAMED])
            more = f" and {len(columns) - _MAX_NAMED} more" if len(columns) > _MAX_NAMED else ""
            st.warning(
                f"One column is enough to tell the new rows from the labelled ones: {named}{more}. "
                "Unless that marks a new label, it spoils everything below.",
                icon=":material/warning:",
            )
            st.button(
                f"Leave {'it' if len(columns) == 1 else 'them'} out", type="primary", on_click=leave_out
            )


def ranked_rows(pair: Pair, findings: Findings, rate: float, statuses: Mapping[int, str]) -> None:
    st.header("The batch, ranked")
    live.draw(ranked.SCRIPT, ranked.table_data(pair, findings, rate, statuses), "ranked")
    is_cut = len(findings.scan.scores) > ranked.MOST_ROWS
    cut = f" These are the top {ranked.MOST_ROWS}; the download has all." if is_cut else ""
    st.caption(
        f"{findings.flag_counts(rate)}. The most suspicious come first. "
        f"A p-value is the share of labelled rows that score as high.{cut} "
        f"{text.plain(findings.predictions.accuracy())}"
    )


def how_well(pair: Pair, encoder: str | None) -> None:
    st.header("How well would this work on my data?")
    data = digest(pair.labelled)
    if st.session_state.get("_rehearsed") != data:
        st.markdown("This hides some of your own labels in turn, and sees whether a scan finds them again.")
        st.button("Check", on_click=state.assign, args=({"_rehearsed": data},))
        return
    trials = rehearsal.rehearse(pair.labelled, encoder)
    precision = np.mean([trial.top_precision for trial in trials])
    st.markdown(
        f"**{sum(trial.found for trial in trials)} of {len(trials)}** hidden labels came out as a candidate. "
        f"On average, **{precision:.0%}** of the top {rehearsal.TOP} rows had the hidden label."
    )
    cells = [
        {
            "Hidden label": text.plain(trial.label),
            "Rows with it": f"{trial.n_new:,} of {trial.n_batch:,}",
            "Found": "yes" if trial.found else "no",
            f"Precision of the top {rehearsal.TOP} ↑": f"{trial.top_precision:.0%}",
            "By chance": f"{trial.n_new / trial.n_batch:.0%}",
            "At best": f"{min(1, trial.n_new / min(rehearsal.TOP, trial.n_batch)):.0%}",
            "AUROC ↑": text.figure(trial.auroc),
        }
        for trial in trials
    ]
    display.table(cells, key="rehearsal")
    st.caption(
        f"On at most {rehearsal.MAX_ROWS:,} labelled rows. A label on under about 20 rows of a batch often "
        "fails to come out as a candidate, even if its rows rank high."
    )
