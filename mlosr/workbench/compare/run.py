"""The part of a comparison that is shown, and one small enough to wait for."""

import pandas as pd

from mlosr._core.cache import stage
from mlosr.benchmark import protocols, tables
from mlosr.benchmark.cells import Cell, run_cells
from mlosr.benchmark.lineup import lineup
from mlosr.benchmark.published import stored
from mlosr.data.dataset import Dataset
from mlosr.data.splits import subsample

N_ROWS, N_SPLITS = 600, 3
QUICK_METHODS = {
    "slan": ("SLAN", "LIFT", "OC-SVM", "iForest", "Always known"),
    "lsmm": ("ML-KNN-LSMM-SE", "ML-KNN", "ML-KNN-standardised", "HOMI"),
}


@stage
def stored_comparison(protocol: str) -> pd.DataFrame:
    return tables.compare(protocol, stored(protocol)[0])


def shown_part(comparison: pd.DataFrame, metric: str, batch: str) -> pd.DataFrame:
    part = comparison[comparison["metric"] == metric]
    if "unknown_labels" not in part:
        return part
    wanted = 0 if batch == "none" else part.groupby("dataset")["unknown_labels"].transform("max")
    return part[part["unknown_labels"] == wanted]


def run_small(protocol: str, data: Dataset, methods: list[str], seed: int) -> pd.DataFrame:
    """A few splits of a sample, under a name of its own, as it is not what the papers measured."""
    data = protocols.select(protocol, subsample(data, N_ROWS))
    cells = [_cell(protocol, data, number, seed, method) for method in methods for number in range(N_SPLITS)]
    return tables.per_split(cells).assign(dataset=f"{data.name}, {len(data.Y):,} rows")


@stage
def _cell(protocol: str, data: Dataset, number: int, seed: int, method: str) -> Cell:
    return run_cells(protocol, data, number, seed, {method: lineup(protocol)[method]})[0]
