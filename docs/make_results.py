"""Puts a benchmark's results on the Compare page, and rewrites their tables in docs/results.md.

Run as `python -m docs.make_results FOLDER COMMAND...`, with the commands that filled the folder. A method's
stored figures on a data set stay unless the folder has all of its splits.
"""

import json
import sys
from pathlib import Path

import pandas as pd

from mlosr.benchmark import folder as storage
from mlosr.benchmark import tables
from mlosr.benchmark.notes import noted_names
from mlosr.benchmark.published import FOLDER, stored

PATH = Path(__file__).resolve().with_name("results.md")
TABLES = {
    "Known labels: average precision": ("slan", "average_precision", "none"),
    "Unknown labels: F, known": ("slan", "f_measure", "all"),
    "Unknown labels: AUROC": ("slan", "auroc", "all"),
    "Average precision": ("lsmm", "average_precision", "all"),
}


def store(folder: Path, commands: list[str]) -> None:
    settings = storage.read_settings(folder)
    assert settings, f"{folder} holds no benchmark"
    protocol, keys = settings["protocol"], ["dataset", "method"]
    new = tables.per_split(cell for cell in storage.open_folder(folder, settings) if not cell.error)
    new = new[new.groupby(keys)["split"].transform("nunique") == settings["repeats"]].drop(columns="error")
    old, origin = stored(protocol)
    kept = old[~old.set_index(keys).index.isin(new.set_index(keys).index)]
    splits = pd.concat([kept, new]).sort_values([*keys, "split"], kind="stable")
    splits.round(5).to_csv(FOLDER / f"{protocol}-splits.csv", index=False, lineterminator="\n")
    versions = {json.loads(path.read_bytes())["mlosr"] for path in folder.glob("cells/*.json")}
    origin = {
        "commands": list(dict.fromkeys([*origin["commands"], *commands])),
        "versions": sorted({*origin["versions"], *versions}),
    }
    (FOLDER / f"{protocol}-origin.json").write_text(json.dumps(origin, indent=2) + "\n", encoding="utf-8")
    stored.cache_clear()


def table(protocol: str, metric: str, batch: str) -> str:
    """Our means, each with the published one in brackets and a † if over two of its deviations from it."""
    lines = tables.at_batch(tables.compare_stored(protocol), batch)
    lines = lines[lines["metric"] == metric].dropna(subset="mean")
    is_far = (lines["mean"] - lines["published_mean"]).abs() > 2 * lines["published_std"]
    published = lines["published_mean"].map(" ({:.3f})".format).replace(" (nan)", "")
    words = lines["mean"].map("{:.3f}".format) + is_far.map({True: "†", False: ""}) + published
    words = (words + " " + lines.apply(tables.defaults_mark, axis=1)).str.strip()
    grid = lines.assign(words=words.str.replace("0.", ".")).pivot(
        index="method", columns="dataset", values="words"
    )
    grid = grid.loc[tables.in_order(protocol, grid.index)].fillna("")
    grid = grid.rename(index=noted_names(lines, "method"), columns=noted_names(lines, "dataset"))
    rows = [" | ".join(row) for row in [["", *grid.columns], *grid.reset_index().to_numpy()]]
    return "".join(f"| {row} |\n" for row in [rows[0], "|".join(["---"] * (grid.shape[1] + 1)), *rows[1:]])


def with_stored_tables(manual: str) -> str:
    for heading, arguments in TABLES.items():
        start = manual.index("\n|", manual.index(f"\n### {heading}\n")) + 1
        manual = manual[:start] + table(*arguments) + manual[manual.index("\n\n", start) + 1 :]
    return manual


if __name__ == "__main__":
    store(Path(sys.argv[1]), sys.argv[2:])
    PATH.write_text(with_stored_tables(PATH.read_text(encoding="utf-8")), encoding="utf-8")
