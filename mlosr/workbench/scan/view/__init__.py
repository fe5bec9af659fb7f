"""The widgets and words of the Scan page."""

from functools import partial

import streamlit as st

from mlosr._core.wording import counted as counted
from mlosr.data.feature_columns import has_text
from mlosr.detection.scan import Scan as Scan
from mlosr.workbench.scan.run import Findings, Pair, scan_pair
from mlosr.workbench.scan.view import inputs, results
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import controls, display, meaning, scan_views
from mlosr.workbench.shell import verdicts as verdicts
from mlosr.workbench.shell.waiting import errors_in_words


def show(settings: Settings) -> None:
    with st.sidebar:
        inputs.sidebar()
        controls.control("detect.false_alarms")
    badge = " :gray-badge[synthetic sample]" if inputs.using_samples() else ""
    st.title(f"Scan: is there anything new in my batch?{badge}")
    top, previews, check = st.container(gap="xsmall"), st.container(), st.container()

    findings = encoder = None
    with top, errors_in_words():
        if pair := inputs.read_pair():
            if has_text(pair.labelled.X):
                with st.sidebar:
                    encoder = meaning.encoder_switch()
            findings = scan_pair(pair, encoder)
            _findings(pair, findings, settings["detect.false_alarms"])
    with previews:
        inputs.previews(expanded=findings is None)
    if findings and pair:
        with check:
            results.how_well(pair, encoder)


def _findings(pair: Pair, findings: Findings, rate: float) -> None:
    display.answer(scan_views.verdict(findings.scan))
    if file := inputs.labelled_file():
        results.offer_to_leave_out(findings.separating, file)
    display.cautions([*inputs.warnings(), *findings.scan.cautions])
    display.notes(display.approximations(findings.scan.approximations))
    scan_views.show_candidates(findings.scan, partial(results.group_cells, pair))
    scan_views.show_shifts_and_leads(findings.scan, partial(results.group_cells, pair))
    st.header(findings.flag_counts(rate))
    results.ranked_rows(pair, findings, rate)
    with st.sidebar:
        results.download_buttons(pair, findings, rate)
