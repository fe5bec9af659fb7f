"""One metric of a comparison, with a row for each method and a column for each data set."""

import pandas as pd
import streamlit as st

from mlosr.benchmark import tables
from mlosr.benchmark.methods import reference_for
from mlosr.io.spreadsheets import to_csv
from mlosr.ui import display, downloads, text


def shown_part(comparison: pd.DataFrame, metric: str, batch: str) -> pd.DataFrame:
    part = comparison[comparison["metric"] == metric]
    if "unknown_labels" not in part:
        return part
    wanted = 0 if batch == "none" else part.groupby("dataset")["unknown_labels"].transform("max")
    return part[part["unknown_labels"] == wanted]


def verdict(protocol: str, part: pd.DataFrame, metric: str) -> str:
    method, column = reference_for(protocol, ""), tables.COLUMNS[metric]
    own = part[part["method"] == method].dropna(subset="mean")
    both = own.dropna(subset="published_mean")
    if own.empty:
        return f"{method} has no {column.title} here."
    if both.empty:
        return (
            f"{method}'s {column.title} averages **{own['mean'].mean():.3f}**. "
            "No figure is published for this."
        )
    shortfall = (both["published_mean"] - both["mean"]) * (1 if column.higher_is_better else -1)
    below, above = ((sign * shortfall > both["published_std"]).sum() for sign in (1, -1))
    sentence = (
        f"{column.title} of our {method}, against the paper's: within one published standard deviation on "
        f"**{len(both) - below - above}** of the data sets, better on **{above}** and worse on **{below}**."
    )
    trivial = part[part["method"] == "Always known"]["mean"]
    if metric == "f_measure" and len(trivial):
        sentence += (
            f" It averages {own['mean'].mean():.3f}, and answering “known” every time {trivial.mean():.3f}."
        )
    return sentence


def show(protocol: str, part: pd.DataFrame, key: str) -> None:
    datasets = list(dict.fromkeys(part["dataset"]))
    rows = []
    for method in tables.in_order(protocol, part["method"]):
        lines = part[part["method"] == method]
        cells = {line["dataset"]: _cell(line) for _, line in lines.iterrows()}
        figures = {text.plain(name): cells.get(name, "") for name in datasets}
        rows.append(
            {"Method": text.plain(method)} | figures | {"Win/tie/loss": tables.tally(lines["outcome"])}
        )
    if rows:
        display.table(rows, key=key)


def download_buttons(protocol: str, comparison: pd.DataFrame, name: str) -> None:
    with st.container(horizontal=True):
        downloads.button("All metrics as CSV", f"{name}.csv", lambda: to_csv(comparison))
        downloads.button("As Markdown", f"{name}.md", lambda: tables.to_markdown(protocol, comparison))
        downloads.button("As LaTeX", f"{name}.tex", lambda: tables.to_latex(protocol, comparison))


def _cell(line: pd.Series) -> str:
    ours, theirs = (
        figure(line).replace(" ± 0", "±").replace(" ", "") for figure in (tables.ours, tables.theirs)
    )
    return "  \n".join(filter(None, [ours, theirs and f":gray[*{theirs}*]"]))
