"""A comparison small enough to wait for."""

import pandas as pd

from mlosr._core.cache import stage
from mlosr.benchmark import protocols, tables
from mlosr.benchmark.cells import Cell, run_cells
from mlosr.benchmark.methods import METHODS
from mlosr.data.dataset import Dataset
from mlosr.data.splits import subsample

N_ROWS, N_SPLITS = 600, 3
QUICK_METHODS = {
    "slan": ("SLAN", "LIFT", "OC-SVM", "iForest", "Always known"),
    "lsmm": ("ML-KNN-LSMM-SE", "ML-KNN", "ML-KNN-standardised", "HOMI"),
}


def run_small(protocol: str, data: Dataset, methods: list[str], seed: int) -> pd.DataFrame:
    """Under a name of its own, as a sample is not what the papers measured."""
    data = protocols.select(protocol, subsample(data, N_ROWS))
    cells = [_cell(protocol, data, number, seed, method) for method in methods for number in range(N_SPLITS)]
    return tables.per_split(cells).assign(dataset=f"{data.name}, {len(data.Y):,} rows")


@stage
def _cell(protocol: str, data: Dataset, number: int, seed: int, method: str) -> Cell:
    return run_cells(protocol, data, number, seed, {method: METHODS[protocol][method]})[0]
