"""The widgets and words of the Scan page."""

import streamlit as st

from mlosr._core.wording import counted
from mlosr.detection.scan import Scan
from mlosr.workbench.scan.run import Findings, Pair, scan_pair
from mlosr.workbench.scan.view import inputs, results
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import controls, display, verdicts
from mlosr.workbench.shell.waiting import errors_in_words


def show(settings: Settings) -> None:
    with st.sidebar:
        inputs.sidebar()
        controls.control("detect.false_alarms")
    badge = " :gray-badge[synthetic sample]" if inputs.using_samples() else ""
    st.title(f"Scan: is there anything new in my batch?{badge}")
    top, previews, check = st.container(gap="xsmall"), st.container(), st.container()

    findings = None
    with top, errors_in_words():
        if pair := inputs.read_pair():
            findings = scan_pair(pair)
            _findings(pair, findings, settings["detect.false_alarms"])
    with previews:
        inputs.previews(expanded=findings is None)
    if findings and pair:
        with check:
            results.how_well(pair)


def _findings(pair: Pair, findings: Findings, rate: float) -> None:
    display.answer(verdicts.evidence(findings.scan) + _candidate_count(findings.scan))
    if file := inputs.labelled_file():
        results.offer_to_leave_out(findings.separating, file)
    display.cautions([*inputs.warnings(), *findings.scan.cautions])
    display.notes(display.approximations(findings.scan.approximations))
    results.candidates(pair, findings)
    st.header(findings.flag_counts(rate))
    results.ranked_rows(pair, findings, rate)
    with st.sidebar:
        results.download_buttons(pair, findings, rate)


def _candidate_count(scan: Scan) -> str:
    found = len(scan.candidates)
    return f" **{counted(found, 'group')}** of its rows may share a label that you lack:" if found else ""
