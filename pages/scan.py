import streamlit as st

from mlosr.experiments.scan_run import scan_pair
from mlosr.ui import controls, display, scan_inputs, scan_results, state, verdicts
from mlosr.ui.work import errors_in_words

with st.sidebar:
    scan_inputs.sidebar()
    controls.control("detect.false_alarms")
rate = state.current()["detect.false_alarms"]

st.title(
    "Scan: is there anything new in my batch?"
    + " :gray-badge[synthetic sample]" * scan_inputs.using_samples()
)
results, previews, check = st.container(gap="xsmall"), st.container(), st.container()

findings = None
with results, errors_in_words():
    if pair := scan_inputs.read_pair():
        findings = scan_pair(pair)
        display.answer(verdicts.evidence(findings.scan) + verdicts.candidate_count(findings.scan))
        if file := scan_inputs.labelled_file():
            scan_results.offer_to_leave_out(findings.separating, file)
        display.cautions([*scan_inputs.warnings(), *findings.scan.cautions])
        display.notes(display.approximations(findings.scan.approximations))
        scan_results.candidates(pair, findings)
        st.header(findings.flag_counts(rate))
        scan_results.ranked_rows(pair, findings, rate)
        with st.sidebar:
            scan_results.download_buttons(pair, findings, rate)

with previews:
    scan_inputs.previews(expanded=findings is None)
if findings and pair:
    with check:
        scan_results.how_well(pair)
