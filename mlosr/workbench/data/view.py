"""The widgets and words of the Data page."""

import streamlit as st

from mlosr._core.arrays import sample_rows
from mlosr._core.checks import InputError
from mlosr._core.wording import counted
from mlosr.data.dataset import Dataset
from mlosr.data.statistics import describe
from mlosr.experiment import Experiment
from mlosr.experiment.data import label_shares
from mlosr.experiment.problem import Problem, protocol_unknown_count
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.experiment.sources import Source
from mlosr.workbench.data import plots
from mlosr.workbench.shell import controls, display, protocol, row_views, text, uploaded_data
from mlosr.workbench.shell.waiting import show_error

# About as many as leave the split in view.
_N_SAMPLE_ROWS = {"photo": 7, "picture": 5, "curve": 5}


def show(experiment: Experiment) -> None:
    _heading(experiment.source)
    first_rows = st.container()
    summary, choices = st.columns([2.4, 1], gap="medium")
    if experiment.settings["data.name"] == UPLOAD:
        uploaded_data.show_reading()
    with choices.container(border=True, gap="xsmall"):
        _split_controls(experiment)

    try:
        problem = experiment.problem
    except InputError as error:
        # Where the answer would be, and not below the preview of a file.
        with summary:
            show_error(error)
        return
    with first_rows:
        _sample(problem)
    with summary.container(gap="xsmall"):
        _split(problem, experiment.settings)
        if experiment.settings["split.drift"] and not experiment.settings["split.protocol"]:
            _drift(problem)
    _labels(problem)
    _statistics(problem.data)
    st.header("Features")
    st.markdown(
        f"{text.plain(problem.features.description_)} The methods see {problem.X_train.shape[1]:,} columns."
    )


def _heading(source: Source) -> None:
    badge = " :gray-badge[generated]" if source.generated else ""
    credit = f" :gray[({text.plain(source.credit)})]" if source.credit else ""
    st.title(f"Data: {text.plain(source.title)}{badge}")
    st.markdown(text.plain(source.about) + credit)


def _sample(problem: Problem) -> None:
    count = _N_SAMPLE_ROWS.get(problem.row_view, 3)
    row_views.show_rows(problem, sample_rows(len(problem.data.Y), count), key="sample", is_shaded=False)


def _split_controls(experiment: Experiment) -> None:
    follows_paper = experiment.settings["split.protocol"]
    controls.control("split.new_share", disabled=follows_paper)
    controls.control("split.drift", disabled=follows_paper)
    protocol.switch()
    if follows_paper:
        st.caption("The protocol picks its own test rows, so the two sliders above do not apply.")
        controls.slider_up_to("split.batch_labels", protocol_unknown_count(experiment.source))


def _split(problem: Problem, settings: Settings) -> None:
    split, counts = problem.split, problem.row_counts()
    n_new = split.is_unknown.sum()
    answer = (
        f"**{counts['training']:,}** rows train. Of the {counted(len(split.test_rows), 'test row')}, "
        f"**{n_new:,}** {'has' if n_new == 1 else 'have'} :orange[an unknown label] "
        f"({split.is_unknown.mean():.1%})."
    )
    if counts["left out"]:
        answer += f" That leaves out {counted(counts['left out'], 'row')}."
    display.answer(answer)
    if remark := _why_fewer_are_new(problem, settings):
        st.caption(remark)
    display.cautions(problem.cautions())
    display.chart(
        plots.row_counts(counts),
        "No row with an unknown label trains. A mixed row has both known and unknown labels.",
        key="split",
    )


def _why_fewer_are_new(problem: Problem, settings: Settings) -> str:
    """Why the test rows fall short of the share that may be new, if they do."""
    split, share = problem.split, settings["split.new_share"]
    if settings["split.protocol"] or share in (0, 1):
        return ""
    if not split.unknown_labels:
        return "No label is hidden, so no row can be new. Hide one in the sidebar."
    n_new = split.is_unknown.sum()
    if (n_new + 1) / (len(split.test_rows) + 1) <= share:
        or_train_more = ", or raise the training share" if problem.train_share < 0.9 else ""
        return (
            f"{100 * share:g}% is out of reach: every row with an unknown label is tested already. "
            f"Hide more labels{or_train_more}."
        )
    return "" if n_new else f"Even one new row would be over {100 * share:g}% of so few. Raise that share."


def _drift(problem: Problem) -> None:
    shares = label_shares(problem.split)
    moved = (shares["test"] - shares["training"]).abs().idxmax()
    before, after = shares.loc[moved]
    how_to_read = (
        "Each dot is a known label, and one above the diagonal is commoner in the test rows. "
        f"Moved most: {text.plain(moved)}, from {before:.1%} to {after:.1%}."
    )
    display.chart(plots.label_shares(shares), how_to_read, key="label_shares")


def _statistics(data: Dataset) -> None:
    figures = describe(data)
    table = {
        "Rows": f"{figures.n_rows:,}",
        "Features": f"{figures.n_features:,}",
        "Labels": f"{figures.n_labels:,}",
        "Labels a row (LCard)": text.figure(figures.cardinality),
        "Label density (LDen)": text.figure(figures.density),
        "Distinct label sets (DL)": f"{figures.n_label_sets:,}",
        "Label sets a row (PDL)": text.figure(figures.label_set_share),
    }
    display.table([table], key="statistics")


def _labels(problem: Problem) -> None:
    data, unknown = problem.data, problem.split.unknown_labels
    left, right = st.columns(2, gap="medium")
    with left:
        how_to_read = f"How common each label is, over all {len(data.Y):,} rows."
        if len(data.label_names) > plots.MAX_LABELS:
            how_to_read += f" {plots.MAX_LABELS} of the {len(data.label_names)} labels are shown."
        display.chart(plots.frequencies(data, unknown), how_to_read, key="frequencies")
    with right:
        how_to_read = "A strong cell means that the row's label often comes with the column's."
        display.chart(plots.cooccurrences(data, unknown), how_to_read, key="cooccurrence")
