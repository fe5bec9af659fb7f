"""Puts a benchmark's results on the Compare page, and prints its part of docs/results.md.

Run as `python -m docs.make_results FOLDER COMMAND...`, with the commands that filled the folder.
"""

import json
import sys
from pathlib import Path

from mlosr.benchmark import folder as storage
from mlosr.benchmark import tables
from mlosr.benchmark.published import FOLDER, stored


def store(folder: Path, commands: list[str]) -> str:
    """Keeps only the methods that have every split of a data set. Returns the protocol."""
    settings = storage.read_settings(folder)
    assert settings, f"{folder} holds no benchmark"
    protocol = settings["protocol"]
    splits = tables.per_split(cell for cell in storage.open_folder(folder, settings) if not cell.error)
    splits = splits[
        splits.groupby(["dataset", "method"])["split"].transform("nunique") == settings["repeats"]
    ]
    splits.drop(columns="error").round(5).to_csv(
        FOLDER / f"{protocol}-splits.csv", index=False, lineterminator="\n"
    )
    versions = sorted({json.loads(path.read_bytes())["mlosr"] for path in folder.glob("cells/*.json")})
    origin = json.dumps({"commands": commands, "versions": versions}, indent=2)
    (FOLDER / f"{protocol}-origin.json").write_text(origin + "\n", encoding="utf-8")
    return protocol


def headlines(protocol: str) -> str:
    """LSMM's methods are too many for one table, so BR-kNN's get their own."""
    splits, _ = stored(protocol)
    comparison = tables.compare(protocol, splits)
    shown = comparison["metric"] == "average_precision"
    if protocol == "slan":
        largest = comparison.groupby("dataset")["unknown_labels"].transform("max")
        detection = comparison["metric"].isin(["f_measure", "auroc"]) & (
            comparison["unknown_labels"] == largest
        )
        shown = (shown & (comparison["unknown_labels"] == 0)) | detection
    part = comparison[shown & comparison["method"].isin(splits["method"])]
    groups = part.groupby(part["method"].str.startswith("BR-KNN"))
    return "\n".join(tables.to_markdown(protocol, group, with_tests=False) for _, group in groups)


if __name__ == "__main__":
    print(headlines(store(Path(sys.argv[1]), sys.argv[2:])))
