"""Files of text and tags, as a user would bring them."""

from pathlib import Path

import numpy as np
import pandas as pd

from mlosr import Dataset, open_set_split
from mlosr._core.arrays import Array
from mlosr.data.row_text import label_names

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


def count_found(result: pd.DataFrame, hidden: Array) -> int:
    """How many hidden labels are on most rows of some candidate."""
    return int((pd.DataFrame(hidden).groupby(result["candidate"]).mean() > 0.5).any().sum())
