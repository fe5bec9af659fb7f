"""The widgets and words of the Detect page."""

from functools import partial

import numpy as np
import streamlit as st

from mlosr import scoring
from mlosr.data.row_text import describe_row
from mlosr.detection.scan import Candidate, Scan
from mlosr.experiment import Experiment
from mlosr.experiment.detect import DetectRun
from mlosr.experiment.problem import Problem
from mlosr.frames import numbers, table_columns, verdicts
from mlosr.scan.check import hidden_label_of
from mlosr.workbench.detect import plots
from mlosr.workbench.detect.view import progress, spaces
from mlosr.workbench.figures import rows as row_plots
from mlosr.workbench.shell import controls, display, live, row_views, scan_views, text

_N_TYPICAL, _N_PHOTOGRAPHS = 2, 8
_HOW_TO_READ = {
    "roc": "Nearer the top left is better, and the diagonal is chance. The slider moves the dots.",
    "labels": "The share of each kind of unknown row that is caught. Mixed rows have a known label too.",
}


def show(experiment: Experiment) -> None:
    st.title("Detect: which method finds the unknown rows best?")
    sliders, results = display.controls_and_results()
    with sliders:
        _controls()
    with results:
        space, view = experiment.settings["detect.space"], experiment.settings["view.detect"]
        is_paired = view == "spaces" and experiment.problem.split.is_unknown.any()
        wanted = list(dict.fromkeys([space, "features", "lsmm"])) if is_paired else [space]
        varied = [experiment.varied({"detect.space": one}) for one in wanted]
        runs = dict(zip(wanted, progress.next_runs(varied), strict=True))
        run = runs[space]
        _verdict(run)
        _cautions(experiment, runs)
        controls.tabs("view.detect")
        picture, table = st.columns([1, 1.5]) if view == "roc" else (st.container(), st.container())
        if view == "roc" and run.scans:
            with table:
                _table(run)
        with picture.container(gap="xsmall"):
            if is_paired:
                spaces.show(runs["features"], runs["lsmm"])
            _picture(run, view)
        display.notes(display.approximations(run.approximations()))
        with st.expander("What the detectors do"):
            lines = (
                f"- **{text.plain(one.title)}**: {text.plain(one.about)}" for one in run.methods.values()
            )
            st.markdown("\n".join(lines))
        display.glossary(scoring.DETECTION_COLUMNS)
    progress.rerun_if_unfinished(list(runs.values()))


def _controls() -> None:
    live.slider("detect.false_alarms")
    controls.stacked("detect.space")
    st.space("xsmall")
    st.caption(
        "The **batch detector** sees the features of all test rows at once, and none of their labels. "
        "The others judge one row at a time: they learn from two thirds of the training rows, "
        "and set their thresholds on the rest."
    )


def _verdict(run: DetectRun) -> None:
    is_unknown, table = run.problem.split.is_unknown, run.titled(run.scores())
    if table:
        title, scores = next(iter(table.items()))
        lead = f"**Best {'so far' if run.pending else 'here'}:** " if is_unknown.any() else ""
        words = {
            "frame": {"answer": lead + verdicts.detection(title, scores, is_unknown)},
            "template": lead + verdicts.template(title, is_unknown),
            "qualities": verdicts.QUALITIES,
        }
        live.draw(plots.FOLDER / "verdict.js", plots.detectors_data(run) | words, "answer")
    else:
        display.answer(
            "No detector has finished yet." if run.pending else "No detector could run on this split."
        )


def _cautions(experiment: Experiment, runs: dict[str, DetectRun]) -> None:
    said = (caution for run in runs.values() for caution in run.cautions)
    display.cautions([*experiment.problem.cautions(), *dict.fromkeys(said)])
    with st.container():
        if any(run.is_too_large for run in runs.values()):
            controls.subsample_button(len(experiment.source.data.Y))
        for space, run in runs.items():
            if run.pending:
                where = " under LSMM's metric" if space == "lsmm" else ""
                titles = ", ".join(run.methods[key].title for key in run.pending)
                st.caption(f":material/hourglass_top: Still to run{where}: {text.plain(titles)}.")


def _table(run: DetectRun) -> None:
    trivial = [{"title": title, "scores": numbers(scores)} for title, scores in run.trivial_answers().items()]
    data = {"columns": table_columns(scoring.DETECTION_COLUMNS), "trivial": trivial}
    live.draw(plots.FOLDER / "table.js", data, "table_detectors")


def _picture(run: DetectRun, view: str) -> None:
    if view == "candidates" and "batch" in run.scans:
        _candidates(run.scans["batch"], run.problem)
    if not run.scans:
        return
    if view in _HOW_TO_READ and run.problem.split.is_unknown.any():
        live.draw(plots.FOLDER / "pictures.js", {"view": view}, view)
        st.caption(_HOW_TO_READ[view])
    elif view in ("labels", "spaces") and not run.problem.split.is_unknown.any():
        st.caption("This picture needs test rows with an unknown label.")


def _candidates(scan: Scan, problem: Problem) -> None:
    """Shows the batch detector's answers beside the hidden labels that they turned out to be."""
    cells = partial(_cells, problem)
    st.markdown(scan_views.verdict(scan))
    scan_views.show_groups(scan, cells)
    scan_views.show_shifts(scan)
    st.caption("All this is found without the hidden labels, which are looked up afterwards.")
    if scan.candidates and problem.row_view in row_views.DRAWN_VIEWS:
        _candidate_gallery(scan, problem)
    elif problem.row_view == "photo":
        for number, candidate in enumerate(scan.candidates, start=1):
            st.markdown(f"**Typical rows of topic {number}**")
            typical = problem.split.test_rows[candidate.rows[:_N_PHOTOGRAPHS]]
            row_views.show_rows(problem, typical, f"candidate_{number}")


def _cells(problem: Problem, group: Candidate) -> dict[str, str]:
    label, share = hidden_label_of(group, problem.split)
    cells = {
        "Most like": scan_views.nearest_label(group),
        "Turned out to be": f":orange[{text.plain(label)}] ({share:.0%})"
        if label
        else ":gray[no one hidden label]",
    }
    if problem.row_view not in ("picture", "photo"):
        cells["Marked by"] = scan_views.names(group)
    if problem.row_view not in (*row_views.DRAWN_VIEWS, "photo"):
        cells["Typical rows"] = "  \n".join(
            f"{problem.row_numbers[row]}: {text.plain(describe_row(problem.data, row, problem.row_view, 3))}"
            for row in problem.split.test_rows[group.rows[:_N_TYPICAL]]
        )
    return cells


def _candidate_gallery(scan: Scan, problem: Problem) -> None:
    pictures, titles = [], []
    for number, candidate in enumerate(scan.candidates, start=1):
        typical = problem.split.test_rows[candidate.rows[:_N_TYPICAL]]
        rows = problem.data.X[typical]
        pictures += [candidate.profile * np.abs(rows).max() / np.abs(candidate.profile).max(), *rows]
        titles += [
            f"<b>What marks topic {number}</b>",
            *(row_views.plotly_title(problem, row) for row in typical),
        ]
    figure = row_plots.gallery(np.array(pictures), titles, problem.row_view, 1 + _N_TYPICAL)
    display.chart(figure, "For each topic: what sets it apart, and its most typical rows.", "candidate_rows")
