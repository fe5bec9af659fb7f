import streamlit as st

from mlosr.experiments import scoring
from mlosr.experiments.detect_run import run_detectors
from mlosr.experiments.detectors import detectors
from mlosr.experiments.sources import describe_source
from mlosr.plots import decisions
from mlosr.ui import controls, display, state, text, verdicts
from mlosr.ui.candidates import show_candidates

settings = state.current()
st.title("Detect: which method finds the unknown rows best?")
sliders, results = display.controls_and_results()

with sliders:
    controls.control("detect.false_alarms")
    controls.control("detect.space", width="stretch")
    st.space("xsmall")
    st.caption(
        "The **batch detector** sees the features of all test rows at once, and none of their labels. "
        "The others judge one row at a time: they learn from two thirds of the training rows, "
        "and set their thresholds on the rest."
    )

with results:
    run = run_detectors(settings)
    split, table, trivial = run.problem.split, run.table(), run.trivial_answers()
    display.answer(verdicts.ranking(table, split.is_unknown))
    display.cautions([*run.problem.cautions(), *run.cautions])
    display.notes(display.approximations(run.approximations()))
    display.metric_table(
        "Detector",
        table | trivial,
        scoring.DETECTION_COLUMNS,
        "detectors",
        trivial,
        badges={run.batch_title: "sees all rows"},
    )

    view = controls.tabs("view.detect")
    with st.container(gap="xsmall"):
        if view == "candidates" and run.batch_title in run.scans:
            row_view = describe_source(settings["data.name"]).row_view
            show_candidates(run.scans[run.batch_title], run.problem, row_view)
        elif view == "roc" and split.is_unknown.any():
            curves = {title: (run.scans[title].scores, run.flags(title)) for title in sorted(run.scans)}
            how_to_read = (
                "Nearer the top left is better, and the diagonal is chance. The slider moves the dots."
            )
            display.chart(decisions.roc(split.is_unknown, curves, height=270), how_to_read, "roc")
        elif view == "labels" and split.is_unknown.any() and run.scans:
            how_to_read = (
                "The share of each kind of unknown row that is caught. Mixed rows have a known label too."
            )
            display.chart(decisions.caught_by_group(*run.caught_by_group()), how_to_read, "caught")

    with st.expander("What the detectors do"):
        st.markdown(
            "\n".join(f"- **{text.plain(m.title)}**: {text.plain(m.about)}" for m in detectors().values())
        )
    display.glossary(scoring.DETECTION_COLUMNS)
