"""From a line for each split to the papers' tables, with their t-test marks."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from mlosr.benchmark.cells import Cell
from mlosr.benchmark.lineup import lineup, reference_for
from mlosr.benchmark.markup import as_latex, as_markdown
from mlosr.benchmark.published import published
from mlosr.scoring import CLASSIFICATION_COLUMNS, DETECTION_COLUMNS, Column

COLUMNS: dict[str, Column] = CLASSIFICATION_COLUMNS | {
    "f_measure": DETECTION_COLUMNS["f_known"],
    **{name: DETECTION_COLUMNS[name] for name in ("auroc", "aupr", "fpr_at_95_tpr")},
}
MARKS = {"win": "●", "loss": "○"}
LEGEND = (
    "● and ○: the paper's own method is significantly better, or worse, than this one (paired t-test at "
    "0.05). Win/tie/loss counts those results for the paper's method."
)

_LEVEL = 0.05


def per_split(cells: Iterable[Cell]) -> pd.DataFrame:
    lines = [
        {"dataset": cell.dataset, "method": cell.method, "split": cell.split, "error": cell.error} | line
        for cell in sorted(cells, key=lambda cell: (cell.dataset, cell.method, cell.split))
        for line in cell.lines or [{}]
    ]
    table = pd.DataFrame(lines)
    names = ["dataset", "method", "split", "unknown_labels", *COLUMNS, "error"]
    table = table[[name for name in names if name in table]]
    return table.astype({"unknown_labels": "Int64"}) if "unknown_labels" in table else table


def _keys_of(protocol: str) -> list[str]:
    return ["dataset", "unknown_labels", "metric"] if protocol == "slan" else ["dataset", "metric"]


def compare(protocol: str, splits: pd.DataFrame) -> pd.DataFrame:
    """A line for each figure that we measured or the paper gives, for the data sets that were run."""
    keys = _keys_of(protocol)
    names = [*keys[:-1], "method", "split"]
    long = splits.reindex(columns=[*names, *COLUMNS]).melt(names, var_name="metric").dropna()
    lines = []
    for key, group in long.groupby(keys, sort=False):
        values = {method: part.set_index("split")["value"] for method, part in group.groupby("method")}
        for method, own in values.items():
            outcome = _outcome(
                values.get(reference_for(protocol, method)), own, COLUMNS[key[-1]].higher_is_better
            )
            lines.append((*key, method, own.mean(), own.std(), len(own), outcome))
    ours = pd.DataFrame(lines, columns=[*keys, "method", "mean", "std", "splits", "outcome"])
    paper = published(protocol).rename(columns={"mean": "published_mean", "std": "published_std"})
    table = ours.merge(paper[paper["dataset"].isin(splits["dataset"])], on=[*keys, "method"], how="outer")
    table["place"] = table["method"].map(in_order(protocol, table["method"]).index)
    return table.sort_values([*keys, "place"]).drop(columns="place").reset_index(drop=True)


def in_order(protocol: str, methods: Iterable[str]) -> list[str]:
    """The distinct methods: ours as they are listed, and then the others by name."""
    present, listed = set(methods), lineup(protocol)
    return [name for name in listed if name in present] + sorted(present - set(listed))


def like_published(protocol: str, comparison: pd.DataFrame) -> pd.DataFrame:
    return comparison.dropna(subset="mean")[list(published(protocol))]


def tally(outcomes: pd.Series) -> str:
    counts = outcomes.value_counts()
    return "/".join(str(counts.get(outcome, 0)) for outcome in ("win", "tie", "loss")) if len(counts) else ""


def ours(line: pd.Series) -> str:
    return f"{_spread(line['mean'], line['std'])} {MARKS.get(line['outcome'], '')}".strip()


def theirs(line: pd.Series) -> str:
    return _spread(line["published_mean"], line["published_std"])


def grids(protocol: str, comparison: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each metric, a table of text as in the papers. Published figures are in brackets."""
    names, found = _keys_of(protocol)[:-1], {}
    for metric, column in COLUMNS.items():
        part = comparison[comparison["metric"] == metric]
        if part["mean"].notna().any():
            words = part.apply(
                lambda line: f"{ours(line)} ({theirs(line)})".replace("()", "").strip(), axis=1
            )
            grid = part.assign(words=words).pivot(index=names, columns="method", values="words")
            grid = grid[in_order(protocol, part["method"])].reset_index().astype(object)
            grid.loc[len(grid)] = {
                "dataset": "win/tie/loss",
                **part.groupby("method")["outcome"].apply(tally),
            }
            title = f"{column.title} ({'higher' if column.higher_is_better else 'lower'} is better)"
            found[title] = grid.fillna("").astype(str).rename(columns={"unknown_labels": "#label"})
    return found


def to_markdown(protocol: str, comparison: pd.DataFrame) -> str:
    def row(cells: Iterable[str]) -> str:
        return "| " + " | ".join(map(as_markdown, cells)) + " |\n"

    parts = [f"Mean ± standard deviation, with the published figure in brackets. {LEGEND}\n"]
    for title, grid in grids(protocol, comparison).items():
        parts.append(
            f"## {title}\n\n" + "".join(map(row, [grid.columns, ["---"] * grid.shape[1], *grid.to_numpy()]))
        )
    return "\n".join(parts)


def to_latex(protocol: str, comparison: pd.DataFrame) -> str:
    def row(cells: Iterable[str]) -> str:
        return " & ".join(map(as_latex, cells)) + " \\\\\n"

    return "\n".join(
        f"\\begin{{table}}\n\\caption{{{title}. "
        f"Published figures are in brackets. {as_latex(LEGEND)}}}\n"
        f"\\begin{{tabular}}{{{'l' * grid.shape[1]}}}\n\\hline\n{row(grid.columns)}\\hline\n"
        f"{''.join(map(row, grid.to_numpy()))}\\hline\n\\end{{tabular}}\n\\end{{table}}\n"
        for title, grid in grids(protocol, comparison).items()
    )


def _spread(mean: float, deviation: float) -> str:
    if math.isnan(mean):
        return ""
    return f"{mean:.3f}" if math.isnan(deviation) else f"{mean:.3f} ± {deviation:.3f}"


def _outcome(reference: pd.Series | None, other: pd.Series, higher_is_better: bool) -> str | None:
    if reference is None or reference is other:
        return None
    gains = (reference - other).dropna().to_numpy() * (1 if higher_is_better else -1)
    if len(gains) < 2:
        return None
    # Written out, as SciPy's test warns or gives NaN when the differences are all alike.
    margin = stats.t.ppf(1 - _LEVEL / 2, len(gains) - 1) * np.std(gains, ddof=1) / np.sqrt(len(gains))
    return "tie" if abs(gains.mean()) <= margin + 1e-12 else "win" if gains.mean() > 0 else "loss"
