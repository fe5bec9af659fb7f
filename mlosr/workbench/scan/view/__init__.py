"""The widgets and words of the Scan page."""

from pathlib import Path

import numpy as np
import streamlit as st

from mlosr.detection.scan import Scan
from mlosr.drawing.scripts import packed
from mlosr.experiment.detect import tie_cautions
from mlosr.experiment.settings import Settings
from mlosr.io.formats.picture import COLOURS
from mlosr.scan.inputs import Pair
from mlosr.scan.row_map import ScanMap
from mlosr.workbench.scan.view import dates, deciding, exports, inputs, results, rows
from mlosr.workbench.scan.view.session import TOP_ROWS, ScanSession, scanned
from mlosr.workbench.shell import display, live, scan_views, text
from mlosr.workbench.shell.waiting import showing_errors


def show(settings: Settings) -> None:
    line = st.container(key="invitation" if inputs.using_samples() else None)
    badge = " :gray-badge[synthetic sample]" if inputs.using_samples() else ""
    heading = st.container(key="heading", horizontal=True, vertical_alignment="center")
    heading.title(f"Scan: is there anything new in my batch?{badge}", width="content")
    top, previews, check = st.container(gap="xsmall"), st.container(), st.container()

    session = None
    with top:
        if files := inputs.readings(heading):
            with line:
                encoder, end_of_line = inputs.folded_choices(*files)
            with showing_errors():
                session, rate = scanned(*files, encoder), settings["detect.false_alarms"]
                _findings(session, rate)
                with end_of_line:
                    exports.show(session, rate)
        else:
            inputs.open_choices()
    with previews:
        inputs.previews(session.pair if session else None)
    if session:
        with check:
            results.how_well(session.pair, session.findings.encoder)


def _findings(session: ScanSession, rate: float) -> None:
    pair, findings, scan = session.pair, session.findings, session.findings.scan
    if session.choice not in deciding.choices(session):
        session.choose(TOP_ROWS)
    statuses = session.review.state.statuses()
    display.answer(scan_views.verdict(scan))
    with st.container(key="scan_cautions", gap="xxsmall"):
        _cautions(session)
    left, right = st.columns(2, gap="medium")
    picture, review = left.container(gap="xxsmall"), right.container(gap="xsmall", key="review")
    with review:
        deciding.show_groups(session, statuses)
        deciding.show_controls(session, statuses)
    drawn = ScanMap.of(pair, scan, findings.encoder)
    with picture:
        _threshold(scan, rate)
        rows.show_map(session, drawn, rate, statuses)
        display.notes([note for note in _notes(pair, scan) if note])
    with review:
        rows.show_timeline(session)
        rows.show_cards(session, drawn, statuses)
    scan_views.show_shifts(scan)
    decided = {number: status for number, status in statuses.items() if status != "undecided"}
    results.ranked_rows(pair, findings, rate, decided | session.names())


def _cautions(session: ScanSession) -> None:
    pair = session.pair
    dates.offer_earlier_cuts(session.progress)
    if (file := inputs.labelled_file()) and (cautions := session.review.cautions):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.warning("  \n".join(map(text.message, cautions)), icon=":material/warning:")
            results.offer_other_roles(pair, session.findings, file)
            if pair.dates.refusal:
                dates.show_menus(file, pair.dates.refusal)


def _notes(pair: Pair, scan: Scan) -> list[str]:
    return [
        pair.compared.sentence(),
        pair.batch_tags.sentence(),
        COLOURS.note if pair.labelled_file.options.encoder == COLOURS.name else "",
        *display.approximations(scan.approximations),
    ]


def _threshold(scan: Scan, rate: float) -> None:
    slider, counts = st.columns([2, 3], vertical_alignment="center")
    with slider:
        live.slider("detect.false_alarms")
    with counts:
        p_values, n_rows = np.unique(scan.p_values, return_counts=True)
        data = {"pValues": packed(p_values), "counts": n_rows.tolist(), "rate": rate}
        live.draw(Path(__file__).parents[1] / "counts.js", data, "flag_counts")
    display.cautions(tie_cautions("The scan", scan, rate, "new"))
