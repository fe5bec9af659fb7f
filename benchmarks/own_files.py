"""`mlosr scan` on CSV files of text and tags. Run as `python -m benchmarks.own_files`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from mlosr import Dataset, load_dataset, metrics, open_set_split
from mlosr._core.arrays import Array
from mlosr.workbench.experiment.row_text import label_names

STATUSES = {
    "text and tags only": None,
    "with an id, a date and a status that says nothing": (["open", "closed", "waiting"],) * 2,
    "with an id, a date and a status that differs": (["closed", "resolved"], ["open", "waiting"]),
}


def write_files(
    folder: Path, data: Dataset, seed: int, statuses: tuple[list[str], ...] | None = None
) -> Array:
    """Writes old.csv, without three common labels, and new.csv. Returns the new rows' hidden labels."""
    random = np.random.default_rng(seed)
    hidden = random.choice(np.array(data.label_names)[data.Y.sum(axis=0) >= 80], 3, replace=False)
    split = open_set_split(data, unknown_labels=hidden.tolist(), random_state=seed)
    tags = [", ".join(label_names(row, split.known_labels)) for row in split.Y_train]
    tables = {"old": split.X_train.assign(tags=tags), "new": split.X_test.copy()}
    for position, (name, table) in enumerate(tables.items()):
        if statuses:
            numbers = 5000 * position + np.arange(len(table))
            table.insert(0, "id", 100_000 + numbers)
            table.insert(1, "date", pd.Timestamp("2024-01-01") + pd.to_timedelta(numbers // 10, unit="D"))
            table["status"] = random.choice(statuses[position], len(table))
        table.to_csv(folder / f"{name}.csv", index=False)
    return split.Y_unknown


def scan(folder: Path) -> tuple[pd.DataFrame, str]:
    command = [sys.executable, "-c", "from mlosr.cli import main; main()", "scan", "old.csv", "new.csv"]
    ran = subprocess.run(
        [*command, "--labels", "tags", "-o", "out.csv"],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    return pd.read_csv(folder / "out.csv"), ran.stderr


def count_found(result: pd.DataFrame, hidden: Array) -> int:
    """How many hidden labels are on most rows of some candidate."""
    return int((pd.DataFrame(hidden).groupby(result["candidate"]).mean() > 0.5).any().sum())


def main(folder: Path) -> None:
    banking = load_dataset("banking")
    print("| Banking, ten draws | AUROC | Intents found, of 30 | Status named |\n|---|---|---|---|")
    for case, statuses in STATUSES.items():
        aurocs, found, named = [], 0, 0
        for seed in range(10):
            hidden = write_files(folder, banking, seed, statuses)
            result, remarks = scan(folder)
            aurocs.append(metrics.auroc(hidden.any(axis=1), result["unknown_score"]))
            found += count_found(result, hidden)
            named += "'status' alone" in remarks
        print(f"| {case} | {np.mean(aurocs):.3f} | {found} | {named} times |", flush=True)

    comments = load_dataset("goemotions", n_rows=9500)
    table = comments.X.assign(tags=[", ".join(label_names(row, comments.label_names)) for row in comments.Y])
    table[:8000].to_csv(folder / "old.csv", index=False)
    table[8000:][["text"]].to_csv(folder / "new.csv", index=False)
    started = time.perf_counter()
    scan(folder)
    print(
        f"\n8,000 labelled and 1,500 new texts: {time.perf_counter() - started:.1f} s, from start to finish"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
