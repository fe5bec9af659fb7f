"""The data sets in sample_data/."""

from pathlib import Path

import numpy as np
import pandas as pd

from mlosr._core.locations import app_folder
from mlosr.data.dataset import Dataset

_N_YEAST_LABELS = 14


def load_yeast() -> Dataset:
    """2,417 genes and their functional classes (Elisseeff and Weston, NIPS 2001)."""
    table = pd.read_csv(_folder() / "yeast.csv.gz", encoding="utf-8")
    features, labels = table.iloc[:, :-_N_YEAST_LABELS], table.iloc[:, -_N_YEAST_LABELS:]
    return Dataset(
        X=np.array(features, dtype=np.float64, order="C"),
        Y=np.array(labels, dtype=np.int64, order="C"),
        feature_names=tuple(features.columns),
        label_names=tuple(labels.columns),
        name="yeast",
    )


def tickets_file(part: str) -> Path:
    """The path of a file of the synthetic tickets. `part` is "labelled", "new" or "answers"."""
    return _folder() / f"synthetic_tickets_{part}.csv"


def load_tickets() -> Dataset:
    """The synthetic support tickets, old and new, with all their tags."""
    labelled, new, answers = (
        pd.read_csv(tickets_file(part), encoding="utf-8") for part in ("labelled", "new", "answers")
    )
    table = pd.concat([labelled, new.merge(answers, on="id")], ignore_index=True)
    tags = table["tags"].str.get_dummies("; ")
    return Dataset(
        table[["text"]], np.array(tags, dtype=np.int64, order="C"), ("text",), tuple(tags.columns), "tickets"
    )


def _folder() -> Path:
    return app_folder() / "sample_data"
