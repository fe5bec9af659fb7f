"""The widgets and words of the Scan page."""

import streamlit as st

from mlosr.detection.scan import Candidate, Scan
from mlosr.workbench.detect.run import tie_cautions
from mlosr.workbench.scan import plots
from mlosr.workbench.scan.run import Findings, Pair, scan_pair
from mlosr.workbench.scan.view import inputs, results, row_map
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import display, live, scan_views
from mlosr.workbench.shell.waiting import errors_in_words


def show(settings: Settings) -> None:
    line = st.container(key="invitation" if inputs.using_samples() else None)
    badge = " :gray-badge[synthetic sample]" if inputs.using_samples() else ""
    st.title(f"Scan: is there anything new in my batch?{badge}")
    top, previews, check = st.container(gap="xsmall"), st.container(), st.container()

    pair = findings = encoder = None
    with top:
        with errors_in_words():
            pair = inputs.read_pair()
        if pair is None:
            inputs.open_choices()
        else:
            with line:
                encoder = inputs.folded_choices(pair)
            with errors_in_words():
                findings = scan_pair(pair, encoder)
                _findings(pair, findings, settings["detect.false_alarms"], encoder)
    with previews:
        inputs.previews(expanded=findings is None)
    if findings and pair:
        with check:
            results.how_well(pair, encoder)


def _findings(pair: Pair, findings: Findings, rate: float, encoder: str | None) -> None:
    scan = findings.scan
    display.answer(scan_views.verdict(scan))
    if file := inputs.labelled_file():
        results.offer_to_leave_out(findings.separating, file)
    display.cautions([*inputs.warnings(), *scan.cautions])
    left, right = st.columns([3, 2], gap="medium")
    picture, review = left.container(gap="xxsmall"), right.container(gap="xsmall", key="review")
    with review:
        scan_views.show_candidates(scan, _marked_by)
        scan_views.show_shifts_and_leads(scan, _marked_by)
    drawn = plots.RowMap.of(pair, scan, encoder)
    with picture:
        _threshold(scan, rate)
        row_map.show_map(pair, scan, drawn, rate)
    with review:
        row_map.show_chosen_rows(pair, scan, drawn)
    display.notes(display.approximations(scan.approximations))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("The batch, ranked")
        results.download_buttons(pair, findings, rate)
    results.ranked_rows(pair, findings, rate)


def _threshold(scan: Scan, rate: float) -> None:
    slider, counts = st.columns([2, 3], vertical_alignment="center")
    with slider:
        live.slider("detect.false_alarms")
    with counts:
        live.draw(plots.COUNTS_SCRIPT, plots.counts_data(scan, rate), "flag_counts")
    display.cautions(tie_cautions("The scan", scan, rate, "new"))


def _marked_by(group: Candidate) -> dict[str, str]:
    return {"Marked by": scan_views.names(group, 3)}
