"""The papers' tables and their t-test marks, computed from the per-split results."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr.benchmark.cells import Cell
from mlosr.benchmark.lineup import named_competitors, reference_for
from mlosr.benchmark.markup import as_markdown
from mlosr.benchmark.notes import NOTE_COLUMNS, noted_names, with_notes
from mlosr.benchmark.published import published, stored
from mlosr.benchmark.significance import TOO_FEW_TO_RANK, Ranking, holm, p_text, paired_p_value, rank
from mlosr.scoring import CLASSIFICATION_COLUMNS, DETECTION_COLUMNS, MetricColumn

COLUMNS: dict[str, MetricColumn] = CLASSIFICATION_COLUMNS | {
    "f_measure": DETECTION_COLUMNS["f_known"],
    **{name: DETECTION_COLUMNS[name] for name in ("auroc", "aupr", "fpr_at_95_tpr")},
}
MARKS = {"win": "●", "loss": "○"}

_LEVEL = 0.05


def per_split(cells: Iterable[Cell]) -> pd.DataFrame:
    lines = [
        {"dataset": cell.dataset, "method": cell.method, "split": cell.split, "error": cell.error} | line
        for cell in sorted(cells, key=lambda cell: (cell.dataset, cell.method, cell.split))
        for line in cell.lines or [{}]
    ]
    table = pd.DataFrame(lines)
    names = ["dataset", "method", "split", "unknown_labels", *COLUMNS, "kept_defaults", "error"]
    table = table[[name for name in names if name in table]]
    return table.astype({"unknown_labels": "Int64"}) if "unknown_labels" in table else table


def row_keys(protocol: str) -> list[str]:
    return ["dataset", "unknown_labels"] if protocol == "slan" else ["dataset"]


def compare(protocol: str, splits: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """A line for each figure that we measured or the paper gives, for the data sets that were run."""
    keys = [*row_keys(protocol), "metric"]
    names = [*row_keys(protocol), "method", "split"]
    long = splits.reindex(columns=[*names, *COLUMNS]).melt(names, var_name="metric").dropna()
    lines = []
    wide = long.pivot(index=[*keys, "method"], columns="split", values="value")
    for key, group in wide.groupby(keys, sort=False):
        values = dict(zip(group.index.get_level_values("method"), group.to_numpy(float), strict=True))
        for method, by_split in values.items():
            own = by_split[~np.isnan(by_split)]
            deviation = own.std(ddof=1) if len(own) > 1 else math.nan
            test = _test(values, reference or reference_for(protocol, method), method, COLUMNS[key[-1]])
            lines.append((*key, method, own.mean(), deviation, len(own), *test))
    tests = ["reference", "p_value"]
    ours = pd.DataFrame(lines, columns=[*keys, "method", "mean", "std", "splits", "outcome", *tests])
    paper = published(protocol).rename(columns={"mean": "published_mean", "std": "published_std"})
    entries = splits[["dataset", "catalogue_name"]].drop_duplicates().astype(object)
    paper = entries.merge(paper.rename(columns={"dataset": "catalogue_name"})).drop(columns="catalogue_name")
    table = ours.merge(paper, on=[*keys, "method"], how="outer")
    table = table[[*table.columns.drop(tests), *tests]].astype({"p_value": float})
    table["p_holm"] = table.groupby(keys)["p_value"].transform(holm)
    for column in ("method", "dataset"):
        notes = dict(zip(splits[column], splits[f"{column}_note"], strict=True))
        table[f"{column}_note"] = [notes.get(name, "") for name in table[column]]
    table["kept_defaults"] = _times_defaults_kept(splits, table)
    table["place"] = table["method"].map(in_order(protocol, table["method"]).index)
    return table.sort_values([*keys, "place"]).drop(columns="place").reset_index(drop=True)


def compare_stored(protocol: str) -> pd.DataFrame:
    """`compare` for our full runs, whose data sets are all the catalogue's."""
    splits, _ = stored(protocol)
    return compare(protocol, with_notes(protocol, splits, {name: name for name in splits["dataset"]}))


def _times_defaults_kept(splits: pd.DataFrame, table: pd.DataFrame) -> pd.Series:
    """For each line of the table, on how many splits tuning kept the defaults. NaN where none records it."""
    keys = ["dataset", "method"]
    cells = splits.reindex(columns=[*keys, "split", "kept_defaults"]).drop_duplicates([*keys, "split"])
    counts = cells.groupby(keys)["kept_defaults"].sum(min_count=1)
    return table[keys].join(counts, on=keys)["kept_defaults"]


def in_order(protocol: str, methods: Iterable[str]) -> list[str]:
    """The distinct methods: ours as they are listed, and then the others by name."""
    present, listed = set(methods), named_competitors(protocol)
    return [name for name in listed if name in present] + sorted(present - set(listed))


def like_published(protocol: str, comparison: pd.DataFrame) -> pd.DataFrame:
    """Our figures in the published tables' columns, and then the notes if there are any."""
    measured = comparison.dropna(subset="mean")
    notes = [name for name in [*NOTE_COLUMNS, "kept_defaults"] if (measured[name].dropna() != "").any()]
    return measured[[*published(protocol), *notes]]


def by_metric(comparison: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The lines of each metric that we measured. `is_short` marks those on fewer splits than others."""
    marked = comparison.assign(is_short=comparison["splits"] < comparison["splits"].max())
    parts = {metric: marked[marked["metric"] == metric] for metric in COLUMNS}
    return {metric: part for metric, part in parts.items() if part["mean"].notna().any()}


def at_batch(lines: pd.DataFrame, batch: str) -> pd.DataFrame:
    """The lines with #label 0 for "none", or else with each data set's largest. LSMM's are not filtered."""
    if "unknown_labels" not in lines:
        return lines
    wanted = 0 if batch == "none" else lines.groupby("dataset")["unknown_labels"].transform("max")
    return lines[lines["unknown_labels"] == wanted]


def ranking_of(lines: pd.DataFrame, metric: str) -> Ranking:
    """The ranks for lines of one metric and one #label a data set."""
    means = lines.dropna(subset="mean").pivot(index="dataset", columns="method", values="mean")
    return rank(means, COLUMNS[metric].higher_is_better)


def rankings(part: pd.DataFrame, metric: str) -> dict[str, Ranking]:
    """One metric's ranks, by their #label. A data set's batches overlap, so it counts once."""
    if "unknown_labels" not in part:
        return {"": ranking_of(part, metric)}
    scopes = {"#label 0": at_batch(part, "none"), "the largest #label": at_batch(part, "all")}
    return {scope: ranking_of(lines, metric) for scope, lines in scopes.items() if len(lines)}


def all_ranks(comparison: pd.DataFrame) -> pd.DataFrame:
    notes = dict(zip(comparison["method"], comparison["method_note"], strict=True))
    lines = [
        (metric, scope, method, average, ranking.n_datasets, ranking.p_value, notes[method])
        for metric, part in by_metric(comparison).items()
        for scope, ranking in rankings(part, metric).items()
        for method, average in ranking.ranks.items()
    ]
    names = ["metric", "test_rows", "method", "average_rank", "datasets", "friedman_p_value", "method_note"]
    return pd.DataFrame(lines, columns=names)


def title_of(metric: str) -> str:
    column = COLUMNS[metric]
    return f"{column.title} ({'higher' if column.higher_is_better else 'lower'} is better)"


def legend(lines: pd.DataFrame) -> str:
    """What the marks mean, for those that these lines can have."""
    sentences = []
    if lines["p_value"].notna().any():
        sentences.append(
            f"● and ○: {_references(lines)} is significantly better, or worse, than this method (paired "
            "t-test at 0.05, uncorrected). Win/tie/loss counts those results for the former."
        )
    if lines["is_short"].any():
        sentences.append("n is the number of splits, where it is lower than elsewhere.")
    if (lines["kept_defaults"] > 0).any():
        sentences.append("d is the number of splits on which tuning fell back to the defaults.")
    return " ".join(sentences)


def holm_legend(lines: pd.DataFrame) -> str:
    row = "metric, data set and #label" if "unknown_labels" in lines else "metric and data set"
    return (
        f"p-values of two-sided paired t-tests against {_references(lines)}, with Holm's correction over "
        f"the methods tested on the same {row}."
    )


def tally(outcomes: pd.Series) -> str:
    counts = outcomes.value_counts()
    return "/".join(str(counts.get(outcome, 0)) for outcome in ("win", "tie", "loss")) if len(counts) else ""


def ours(line: pd.Series) -> str:
    """The text of our figure, for a line from `by_metric`."""
    splits = f"n={line['splits']:.0f}" if line["is_short"] else ""
    parts = [_spread(line["mean"], line["std"]), MARKS.get(line["outcome"]), splits, defaults_mark(line)]
    return " ".join(filter(None, parts))


def defaults_mark(line: pd.Series) -> str:
    return f"d={line['kept_defaults']:.0f}" if line["kept_defaults"] > 0 else ""


def theirs(line: pd.Series) -> str:
    return _spread(line["published_mean"], line["published_std"])


def p_holm(line: pd.Series) -> str:
    return p_text(line["p_holm"])


def grid(
    protocol: str, lines: pd.DataFrame, words: Callable[[pd.Series], str], *, with_tally: bool = False
) -> pd.DataFrame:
    """A table of text as in the papers, with a column for each method. `words` gives a line's cell."""
    keys = row_keys(protocol)
    cells = lines.assign(words=lines.apply(words, axis=1))
    table = cells.pivot(index=keys, columns="method", values="words")[in_order(protocol, lines["method"])]
    table.index = pd.MultiIndex.from_frame(table.index.to_frame().astype(str))
    table = table.rename(index=noted_names(lines, "dataset"), level="dataset")
    if with_tally and lines["outcome"].notna().any():
        heading = ("win/tie/loss", "")[: len(keys)]
        tallies = lines.groupby("method")["outcome"].apply(tally).to_frame().T
        table = pd.concat([table, tallies.set_axis(pd.MultiIndex.from_tuples([heading], names=keys))])
    return table.rename(columns=noted_names(lines, "method")).fillna("")


def to_markdown(protocol: str, comparison: pd.DataFrame) -> str:
    """For each metric, our figures beside the published ones, the p-values and the ranks."""
    metrics = by_metric(comparison)
    marks = legend(pd.concat(metrics.values())) if metrics else ""
    parts = [
        as_markdown(f"Mean ± standard deviation, with the published figure in brackets. {marks}".strip())
    ]
    for metric, part in metrics.items():
        parts += [f"## {title_of(metric)}", _markdown_table(grid(protocol, part, _both, with_tally=True))]
        parts += _markdown_tests(protocol, part, metric)
    return "\n\n".join(parts) + "\n"


def _markdown_tests(protocol: str, part: pd.DataFrame, metric: str) -> list[str]:
    parts = []
    if len(tested := part.dropna(subset="p_holm")):
        parts += [as_markdown(f"The {holm_legend(tested)}"), _markdown_table(grid(protocol, tested, p_holm))]
    found = {scope: ranking for scope, ranking in rankings(part, metric).items() if len(ranking.ranks)}
    for scope, ranking in found.items():
        ranks = ranking.ranks.rename(noted_names(part, "method")).map("{:.2f}".format)
        parts.append(as_markdown(f"At {scope}: {ranking.words()}" if scope else ranking.words()))
        parts.append(_markdown_table(ranks.to_frame("average rank")))
    return parts if found else [*parts, TOO_FEW_TO_RANK]


def _markdown_table(table: pd.DataFrame) -> str:
    headings = ["#label" if name == "unknown_labels" else name for name in table.index.names]
    headings += list(table.columns)
    cells = table.reset_index(allow_duplicates=True).to_numpy()
    rows = [headings, ["---"] * len(headings), *cells]
    return "\n".join("| " + " | ".join(map(as_markdown, row)) + " |" for row in rows)


def _both(line: pd.Series) -> str:
    return f"{ours(line)} ({theirs(line)})".replace("()", "").strip()


def _references(lines: pd.DataFrame) -> str:
    """The methods that others are tested against. LSMM's default has two: LSMM-SE under each classifier."""
    names = lines["reference"].dropna().unique()
    return names[0] if len(names) == 1 else "LSMM-SE with the same kNN classifier (or else ML-kNN)"


def _spread(mean: float, deviation: float) -> str:
    if math.isnan(mean):
        return ""
    return f"{mean:.3f}" if math.isnan(deviation) else f"{mean:.3f} ± {deviation:.3f}"


def _test(
    values: dict[str, Array], reference: str, method: str, column: MetricColumn
) -> tuple[str | None, str | None, float]:
    """The outcome for the reference, its name and the p-value, on the splits that both methods have."""
    if reference in values and reference != method:
        gains = values[reference] - values[method]
        gains = gains[~np.isnan(gains)]
        if not math.isnan(p_value := paired_p_value(gains)):
            side = "win" if (gains.mean() > 0) == column.higher_is_better else "loss"
            return side if p_value < _LEVEL else "tie", reference, p_value
    return None, None, math.nan
