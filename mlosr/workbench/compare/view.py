"""The widgets and words of the Compare page."""

import pandas as pd
import streamlit as st

from mlosr._core.digest import digest
from mlosr.benchmark import tables
from mlosr.benchmark.latex import to_latex
from mlosr.benchmark.lineup import named_competitors, reference_for
from mlosr.benchmark.notes import noted_names
from mlosr.benchmark.published import stored
from mlosr.experiment import Experiment, compare
from mlosr.experiment.export import file_stem
from mlosr.io.spreadsheets import to_csv
from mlosr.scoring import CLASSIFICATION_COLUMNS
from mlosr.workbench.shell import controls, display, downloads, state, text


def show(experiment: Experiment) -> None:
    st.title("Compare: do the papers' tables hold up?")
    settings, protocol = experiment.settings, experiment.settings["compare.paper"]
    metrics = list(tables.by_metric(compare.stored_comparison(protocol)))
    metric = settings["compare.metric"] if settings["compare.metric"] in metrics else metrics[0]
    is_detection = metric not in CLASSIFICATION_COLUMNS
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.control("compare.paper")
        controls.menu_of(
            "compare.metric",
            metrics,
            metric,
            format_func=lambda name: display.heading(tables.COLUMNS[name]),
            width=230,
        )
        if protocol == "slan" and not is_detection:
            controls.control("compare.batch")
    batch = "all" if is_detection else settings["compare.batch"]
    _stored_results(protocol, metric, batch)
    _small_run(experiment, protocol, metric, batch)


def _stored_results(protocol: str, metric: str, batch: str) -> None:
    full, origin = compare.stored_comparison(protocol), stored(protocol)[1]
    part = compare.shown_part(full, metric, batch)
    display.answer(verdict(protocol, part, metric))
    st.caption(
        f"Our mean ± standard deviation over {full['splits'].max():.0f} splits, and *in grey italics the "
        "published one*."
    )
    ranking = tables.ranking_of(part, metric)
    _table(protocol, part, "stored", ranking.ranks)
    st.caption(tables.legend(part))
    st.caption(f"{ranking.words()} The downloads add p-values with Holm's correction.")
    _download_buttons(protocol, full, f"{protocol}-comparison")
    with st.expander(f"These results are stored, from mlosr {', '.join(origin['versions'])}. The commands:"):
        st.code("\n".join(origin["commands"]), language="bash", wrap_lines=True)


def _small_run(experiment: Experiment, protocol: str, metric: str, batch: str) -> None:
    source, seed = experiment.source, experiment.settings["seed"]
    st.header(f"Try it on {text.plain(source.title)}")
    st.caption("This makes the paper's own splits and features, from the data and the seed in the sidebar.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        methods = st.multiselect(
            "Methods", named_competitors(protocol), compare.QUICK_METHODS[protocol], key=f"methods_{protocol}"
        )
        request = digest((protocol, methods, source, seed))
        label = f"Run {compare.N_SPLITS} splits of up to {compare.N_ROWS} rows"
        st.button(
            label, on_click=state.assign, args=({"_compared": request},), disabled=not methods, key="run"
        )
    if st.session_state.get("_compared") != request:
        return
    splits, failures = compare.run_small(protocol, source.data, methods, seed)
    display.cautions(failures)
    result = tables.compare(protocol, splits)
    if result.empty:
        st.info("No method gave a figure on this data. Choose other methods, or another data set.")
        return
    shown, shown_batch = compare.nearest_with_figures(result, metric, batch)
    _table(protocol, compare.shown_part(result, shown, shown_batch), "live")
    title = tables.COLUMNS[shown].title
    if shown_batch != batch:
        title += f" on {controls.words('compare.batch', shown_batch).lower()} test rows"
    if (shown, shown_batch) == (metric, batch):
        what = f"{title}, for the methods that have one."
    else:
        what = f"These methods have no {tables.COLUMNS[metric].title} here, so this is **{title}**."
    st.caption(f"{what} So few splits seldom earn a mark.")
    _download_buttons(protocol, result, f"{file_stem(experiment)}-{protocol}-small")


def verdict(protocol: str, part: pd.DataFrame, metric: str) -> str:
    method, column = reference_for(protocol, ""), tables.COLUMNS[metric]
    own = part[part["method"] == method].dropna(subset="mean")
    both = own.dropna(subset="published_mean")
    if own.empty:
        return f"The stored run has no {column.title} for {method}."
    if both.empty:
        return (
            f"{method}'s {column.title} averages **{own['mean'].mean():.3f}** over {len(own)} of the data "
            "sets. No figure is published for this."
        )
    above, below = _better_and_worse(both, column.higher_is_better)
    sentence = (
        f"{column.title} of our {method}, against the paper's: within one published standard deviation on "
        f"**{len(both) - below - above}** of the data sets, better on **{above}** and worse on **{below}**."
    )
    others = part[part["method"] != method].dropna(subset=["mean", "published_mean"])
    if len(others) and (above or below):
        sentence += " " + _how_others_fare(others, column.higher_is_better)
    trivial = part[part["method"] == "Always known"].merge(own, on="dataset", suffixes=("", "_own"))
    if metric == "f_measure" and len(trivial):
        sentence += (
            f" {method} averages {trivial['mean_own'].mean():.3f}, and answering “known” every time "
            f"{trivial['mean'].mean():.3f}."
        )
    return sentence


def _better_and_worse(lines: pd.DataFrame, higher_is_better: bool) -> tuple[int, int]:
    """How many of our figures are better, and worse, by over a published standard deviation."""
    gain = (lines["mean"] - lines["published_mean"]) * (1 if higher_is_better else -1)
    return (gain > lines["published_std"]).sum(), (-gain > lines["published_std"]).sum()


def _how_others_fare(others: pd.DataFrame, higher_is_better: bool) -> str:
    better, worse = _better_and_worse(others, higher_is_better)
    if better == len(others):
        return f"Our runs of the other methods are better than **all {better}** of their published figures."
    return (
        f"Our runs of the other methods are better than {better} of their {len(others)} published figures, "
        f"and worse than {worse}."
    )


def _table(protocol: str, part: pd.DataFrame, key: str, ranks: pd.Series | None = None) -> None:
    """Shows one metric, with a row for each method and a column for each data set."""
    datasets, methods = noted_names(part, "dataset"), noted_names(part, "method")
    rows = []
    for method in tables.in_order(protocol, part["method"]):
        lines = part[part["method"] == method]
        cells = {line["dataset"]: _cell(line) for _, line in lines.iterrows()}
        row = {"Method": text.plain(methods[method])}
        row |= {text.plain(heading): cells.get(name, "") for name, heading in datasets.items()}
        # A zero-width space lets the heading wrap, which leaves room for the last column.
        row["Win/\u200btie/\u200bloss"] = tables.tally(lines["outcome"])
        if ranks is not None and len(ranks):
            row["Rank"] = f"{ranks[method]:.1f}" if method in ranks else ""
        rows.append(row)
    if rows:
        display.table(rows, key=key)


def _download_buttons(protocol: str, comparison: pd.DataFrame, name: str) -> None:
    with st.container(horizontal=True):
        downloads.button("All metrics as CSV", f"{name}.csv", lambda: to_csv(comparison))
        downloads.button("As Markdown", f"{name}.md", lambda: tables.to_markdown(protocol, comparison))
        downloads.button("As LaTeX", f"{name}.tex", lambda: to_latex(protocol, comparison))


def _cell(line: pd.Series) -> str:
    ours, theirs = (
        figure(line).replace(" ± 0", "±").replace(" ", "") for figure in (tables.ours, tables.theirs)
    )
    return "  \n".join(
        filter(None, [ours.replace("n=", " n=").replace("d=", " d="), theirs and f":gray[*{theirs}*]"])
    )
