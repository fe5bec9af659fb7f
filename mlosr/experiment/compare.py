"""The Compare page's numbers: a selection of the stored benchmark, or a small run."""

from itertools import product

import pandas as pd

from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.messages import Message, offered_options, prefixed
from mlosr.benchmark import protocols, tables
from mlosr.benchmark.cells import Cell, run_cells
from mlosr.benchmark.lineup import named_competitors
from mlosr.benchmark.notes import with_notes
from mlosr.data.dataset import Dataset
from mlosr.data.splits import subsample

N_ROWS, N_SPLITS = 600, 3
QUICK_METHODS = {
    "slan": ("SLAN", "LIFT", "OC-SVM", "iForest", "Always known"),
    "lsmm": ("ML-KNN-LSMM-SE", "ML-KNN", "ML-KNN-standardised", "HOMI"),
}

_SPLIT_OPTIONS = {"train_size", "unknown_labels"}


@stage
def stored_comparison(protocol: str) -> pd.DataFrame:
    return tables.compare_stored(protocol)


def shown_part(comparison: pd.DataFrame, metric: str, batch: str) -> pd.DataFrame:
    part = tables.by_metric(comparison).get(metric)
    return comparison[:0] if part is None else tables.at_batch(part, batch)


def run_small(protocol: str, data: Dataset, methods: list[str], seed: int) -> tuple[pd.DataFrame, list[str]]:
    """The scores and failures on a few splits of a sample, renamed so as not to be compared with a paper."""
    try:
        data = protocols.select(protocol, subsample(data, N_ROWS))
    except InputError as error:
        raise InputError(_without_split_advice(error.message)) from error
    cells = [_cell(protocol, data, number, seed, method) for method in methods for number in range(N_SPLITS)]
    splits = with_notes(protocol, tables.per_split(cells), {data.name: data.catalogue_name})
    return splits.assign(dataset=f"{data.name}, {len(data.Y):,} rows", catalogue_name=""), _failures(cells)


def _failures(cells: list[Cell]) -> list[str]:
    """A sentence for each distinct error, with the methods that met it."""
    methods: dict[str, list[str]] = {}
    for cell in cells:
        if cell.error and cell.method not in methods.setdefault(cell.error, []):
            methods[cell.error].append(cell.method)
    return [
        prefixed(f"{', '.join(names)} failed. ", _without_split_advice(Message(error)))
        for error, names in methods.items()
    ]


def nearest_with_figures(comparison: pd.DataFrame, metric: str, batch: str) -> tuple[str, str]:
    """The metric and test rows that were asked for or, if no method has those, the first that one has."""
    views = product([metric, *comparison["metric"].unique()], [batch, "all", "none"])
    return next(view for view in views if len(shown_part(comparison, *view)))


def _without_split_advice(message: Message) -> Message:
    """The message without advice on the sidebar's split, which a comparison does not use."""
    if any(_SPLIT_OPTIONS & {*options} for options in offered_options(message)):
        return Message(message.cause, "choose the other paper", "another data set")
    return message


@stage
def _cell(protocol: str, data: Dataset, number: int, seed: int, method: str) -> Cell:
    return run_cells(protocol, data, number, seed, {method: named_competitors(protocol)[method]})[0]
