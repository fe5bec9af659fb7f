"""The yeast genes that come with the app."""

import numpy as np
import pandas as pd

from mlosr._core.locations import app_folder
from mlosr.data.dataset import Dataset

_N_LABELS = 14


def load_yeast() -> Dataset:
    """2,417 genes and their functional classes (Elisseeff and Weston, NIPS 2001)."""
    table = pd.read_csv(app_folder() / "sample_data" / "yeast.csv.gz", encoding="utf-8")
    features, labels = table.iloc[:, :-_N_LABELS], table.iloc[:, -_N_LABELS:]
    return Dataset(
        X=np.array(features, dtype=np.float64, order="C"),
        Y=np.array(labels, dtype=np.int64, order="C"),
        feature_names=tuple(features.columns),
        label_names=tuple(labels.columns),
        name="yeast",
    )
