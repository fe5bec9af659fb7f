"""The lower parts of the Scan page, the ranked batch and the check, and the buttons of its cautions."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from mlosr._core.digest import digest
from mlosr.io.inference.roles import OPTION_OF_ROLE
from mlosr.scan import check
from mlosr.scan.findings import Findings
from mlosr.scan.inputs import Pair
from mlosr.workbench.scan import ranked
from mlosr.workbench.shell import display, live, state, text
from mlosr.workbench.shell.files import File

_MAX_NAMED = 5


def offer_other_roles(pair: Pair, findings: Findings, file: File) -> None:
    """Buttons for the cautions about columns."""

    def assign(options: Mapping[str, str]) -> None:
        for column, option in options.items():
            file.set_role(column, option)

    with st.container(horizontal=True, width="content", gap="xsmall"):
        if columns := findings.separating:
            words = f"Leave {'it' if len(columns) == 1 else 'them'} out"
            st.button(words, type="primary", on_click=assign, args=(dict.fromkeys(columns, "ignore"),))
        for column, role in list(pair.left_out.items())[:_MAX_NAMED]:
            keep = ({column: OPTION_OF_ROLE[role]},)
            st.button(f"Keep **{text.plain(column)}**", on_click=assign, args=keep)


def ranked_rows(pair: Pair, findings: Findings, rate: float, statuses: Mapping[int, str]) -> None:
    st.header("The batch, ranked")
    live.draw(ranked.SCRIPT, ranked.table_data(pair, findings, rate, statuses), "ranked")
    is_cut = len(findings.scan.scores) > ranked.MOST_ROWS
    cut = f" These are the top {ranked.MOST_ROWS}; the download has all." if is_cut else ""
    st.caption(
        "The most suspicious come first. "
        f"A p-value is the share of labelled rows that score as high.{cut} "
        f"{text.plain(findings.predictions.accuracy())}"
    )


def how_well(pair: Pair, encoder: str | None) -> None:
    st.header("How well would this work on my data?")
    data = digest(pair.labelled)
    if st.session_state.get("_checked") != data:
        st.markdown("This hides some of your own labels in turn, and sees whether a scan finds them again.")
        st.button("Check", on_click=state.assign, args=({"_checked": data},))
        return
    trials = check.hide_labels_in_turn(pair.tagged, encoder)
    precision = np.mean([trial.top_precision for trial in trials])
    st.markdown(
        f"**{sum(trial.found for trial in trials)} of {len(trials)}** hidden labels came out as a topic. "
        f"On average, **{precision:.0%}** of the top {check.TOP} rows had the hidden label."
    )
    cells = [
        {
            "Hidden label": text.plain(trial.label),
            "Rows with it": f"{trial.n_new:,} of {trial.n_batch:,}",
            "Found": "yes" if trial.found else "no",
            f"Precision of the top {check.TOP} ↑": f"{trial.top_precision:.0%}",
            "By chance": f"{trial.n_new / trial.n_batch:.0%}",
            "At best": f"{min(1, trial.n_new / min(check.TOP, trial.n_batch)):.0%}",
            "AUROC ↑": text.figure(trial.auroc),
        }
        for trial in trials
    ]
    display.table(cells, key="check")
    st.caption(
        f"On at most {check.MAX_ROWS:,} labelled rows. A label on under about 20 rows of a batch often "
        "fails to come out as a topic, even if its rows rank high."
    )
