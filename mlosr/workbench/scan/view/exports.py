"""The Scan page's "Take it away" menu: its downloads, and the loading of a review file."""

import streamlit as st

from mlosr._core.checks import InputError
from mlosr._core.wording import counted
from mlosr.experiment.uploads import are_allowed
from mlosr.io.spreadsheets import to_csv
from mlosr.scan import report
from mlosr.scan.decisions import Decisions
from mlosr.scan.inputs import Pair
from mlosr.scan.review_file import from_json
from mlosr.scan.state import ReviewState
from mlosr.workbench.scan.view import inputs
from mlosr.workbench.scan.view.session import ScanSession, step
from mlosr.workbench.shell import display, downloads, files, text
from mlosr.workbench.shell.waiting import showing_errors


def show(session: ScanSession, rate: float) -> None:
    with st.container(horizontal=True, gap="xsmall", width="content"):
        is_at_start = len(session.progress.history) == 1
        st.button(
            "Undo", key="undo", icon=":material/undo:", disabled=is_at_start, on_click=step(ScanSession.undo)
        )
        folder = st.popover("Take it away", icon=":material/download:", key="scan_away", on_change="rerun")
    if not folder.open:
        return
    state, name = session.review.state, _stem(session.pair)
    with folder, st.container(width=420, gap="xsmall"):
        with showing_errors():
            _kept_file(session)
        st.download_button(
            "Review file (JSON)",
            state.review_file(),
            f"{name}-review.json",
            on_click=step(_mark_saved),
            args=(state.decisions,),
            width="stretch",
        )
        st.caption("Load it to go on later, or with the next batch to recall what you dismissed.")
        _results(state, rate)
        if are_allowed():
            _review_box(session)


def _stem(pair: Pair) -> str:
    """How the downloads' names begin. Those of two cuts through one file differ."""
    return f"{pair.batch.name}-since-{pair.since}" if pair.since else pair.batch.name


def _kept_file(session: ScanSession) -> None:
    state = session.review.state
    n_rows, n_older = len(state.labels_by_row()), len(set().union(*session.review.accepted_older.values()))
    if not (n_rows or n_older):
        st.caption("Once you accept rows, your labelled file is here with them added.")
        return
    kept = state.kept_file
    older = f" and {counted(n_older, 'older row')}" if n_older else ""
    # Only the review file holds a dismissal.
    holds_all = all(group.label is not None for group in state.decisions.groups)
    st.download_button(
        f"Labelled file, with {counted(n_rows, 'accepted row')}{older}",
        kept.content,
        f"{session.pair.labelled.name}-kept{kept.suffix}",
        on_click=step(_mark_saved) if holds_all else "ignore",
        args=(state.decisions,),
        width="stretch",
    )
    st.caption("Your labelled rows and the accepted ones, as one table to scan your next batch against.")
    display.notes(kept.notes)


def _mark_saved(session: ScanSession, decisions: Decisions) -> None:
    session.progress.mark_saved(decisions)


def _results(state: ReviewState, rate: float) -> None:
    name = _stem(state.pair)
    page, csv, excel = st.columns(3, gap="xsmall")
    with page:
        downloads.button("Report (HTML)", f"{name}-report.html", lambda: report.as_html(state, rate))
    with csv:
        downloads.button("Batch (CSV)", f"{name}-scanned.csv", lambda: to_csv(state.annotated(rate)))
    with excel:
        downloads.button("Batch (Excel)", f"{name}-scanned.xlsx", lambda: report.workbook(state, rate))


def _review_box(session: ScanSession) -> None:
    with st.container():
        if session.loading:
            said, is_loaded = session.loading
            (st.success if is_loaded else st.error)(text.message(said))
        if not session.progress.is_saved:
            st.caption(
                ":orange[:material/warning: Your decisions are not downloaded. Loading a review of these "
                "files replaces them; Undo brings them back.]"
            )
    files.one_shot_uploader("review", "Load a review file", step(_load), type="json")


def _load(session: ScanSession, file: files.File) -> None:
    try:
        session.loading = session.review.load_content(file.content, file.name), True
    except InputError as error:
        session.loading = error.message, False
        return
    if labelled := inputs.labelled_file():
        labelled.options = session.pair.given
    # A review of another batch leaves the decisions on this one as they were, saved or not.
    if session.pair.origin in from_json(file.content, file.name).batches():
        session.progress.mark_saved(session.review.state.decisions)
