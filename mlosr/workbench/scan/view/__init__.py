"""The widgets and words of the Scan page."""

import streamlit as st

from mlosr.detection.scan import Scan
from mlosr.io.formats.picture import COLOUR_LIMITS
from mlosr.scan.findings import Findings as Findings
from mlosr.scan.findings import scan_pair as scan_pair
from mlosr.scan.inputs import Pair
from mlosr.workbench.detect.run import tie_cautions
from mlosr.workbench.scan import plots
from mlosr.workbench.scan.view import deciding, inputs, results, rows, take_away
from mlosr.workbench.scan.view.desk import TOP_ROWS, Desk, scanned
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import display, live, scan_views
from mlosr.workbench.shell.waiting import errors_in_words


def show(settings: Settings) -> None:
    line = st.container(key="invitation" if inputs.using_samples() else None)
    badge = " :gray-badge[synthetic sample]" if inputs.using_samples() else ""
    st.title(f"Scan: is there anything new in my batch?{badge}")
    top, previews, check = st.container(gap="xsmall"), st.container(), st.container()

    desk = None
    with top:
        if files := inputs.readings():
            with line:
                encoder, end_of_line = inputs.folded_choices(*files)
            with errors_in_words():
                desk, rate = scanned(*files, encoder), settings["detect.false_alarms"]
                _findings(desk, rate)
                with end_of_line:
                    take_away.show(desk, rate)
        else:
            inputs.open_choices()
    with previews:
        inputs.previews(desk.pair if desk else None)
    if desk:
        with check:
            results.how_well(desk.pair, desk.findings.encoder)


def _findings(desk: Desk, rate: float) -> None:
    pair, findings, scan = desk.pair, desk.findings, desk.findings.scan
    if desk.choice not in deciding.choices(desk):
        desk.choose(TOP_ROWS)
    statuses = desk.review.state.statuses()
    display.answer(scan_views.verdict(scan))
    display.cautions(desk.review.cautions)
    if file := inputs.labelled_file():
        results.offer_other_roles(pair, findings, file)
    display.notes(_limits_of_features(pair))
    left, right = st.columns([3, 2], gap="medium")
    picture, review = left.container(gap="xxsmall"), right.container(gap="xsmall", key="review")
    with review:
        deciding.show_groups(desk, statuses)
        display.notes([pair.batch_tags.sentence()] if pair.batch_tags.n_tagged else [])
        deciding.show_controls(desk, statuses)
    drawn = plots.RowMap.of(pair, scan, findings.encoder)
    with picture:
        _threshold(scan, rate)
        rows.show_map(desk, drawn, rate, statuses)
    with review:
        rows.show_cards(desk, drawn, statuses)
    display.notes(display.approximations(scan.approximations))
    decided = {number: status for number, status in statuses.items() if status != "undecided"}
    results.ranked_rows(pair, findings, rate, decided | desk.names())


def _limits_of_features(pair: Pair) -> list[str]:
    pictures = pair.labelled_file.table.pictures
    if pictures is None or pictures.embedding:
        return []
    return [f"The features were computed from the pictures. {COLOUR_LIMITS}"]


def _threshold(scan: Scan, rate: float) -> None:
    slider, counts = st.columns([2, 3], vertical_alignment="center")
    with slider:
        live.slider("detect.false_alarms")
    with counts:
        live.draw(plots.COUNTS_SCRIPT, plots.counts_data(scan, rate), "flag_counts")
    display.cautions(tie_cautions("The scan", scan, rate, "new"))
