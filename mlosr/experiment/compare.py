"""The Compare page's numbers: a selection of the stored benchmark, or a small run."""

import re
from itertools import product

import pandas as pd

from mlosr._core.cache import stage
from mlosr._core.checks import InputError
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

_CLASS_OF_ERROR = re.compile(r"^(Input|TooLarge|Cell)Error: ")
_ADVICE_ON_THE_SPLIT = re.compile(
    r"(Choose the unknown labels|Raise the training share|Make .* label known).*"
)


@stage
def stored_comparison(protocol: str) -> pd.DataFrame:
    return tables.compare_stored(protocol)


def shown_part(comparison: pd.DataFrame, metric: str, batch: str) -> pd.DataFrame:
    part = tables.by_metric(comparison).get(metric)
    return comparison[:0] if part is None else tables.at_batch(part, batch)


def run_small(protocol: str, data: Dataset, methods: list[str], seed: int) -> pd.DataFrame:
    """Benchmarks a few splits of a sample, renamed so that it is not compared with the papers' figures."""
    try:
        data = protocols.select(protocol, subsample(data, N_ROWS))
    except InputError as error:
        raise InputError(_without_sidebar(str(error))) from error
    cells = [_cell(protocol, data, number, seed, method) for method in methods for number in range(N_SPLITS)]
    splits = with_notes(protocol, tables.per_split(cells), {data.name: data.catalogue_name})
    return splits.assign(dataset=f"{data.name}, {len(data.Y):,} rows", catalogue_name="")


def failures(splits: pd.DataFrame) -> list[str]:
    """A sentence for each distinct error, with the methods that met it."""
    methods = splits.dropna(subset="error").groupby("error", sort=False)["method"].unique()
    return [
        f"{', '.join(names)} failed. {_without_sidebar(_CLASS_OF_ERROR.sub('', str(error)))}"
        for error, names in methods.items()
    ]


def nearest_with_figures(comparison: pd.DataFrame, metric: str, batch: str) -> tuple[str, str]:
    """The metric and test rows that were asked for or, if no method has those, the first that one has."""
    views = product([metric, *comparison["metric"].unique()], [batch, "all", "none"])
    return next(view for view in views if len(shown_part(comparison, *view)))


def _without_sidebar(message: str) -> str:
    """The message without advice on the sidebar's split, which a comparison does not use."""
    return _ADVICE_ON_THE_SPLIT.sub("Choose the other paper, or another data set.", message)


@stage
def _cell(protocol: str, data: Dataset, number: int, seed: int, method: str) -> Cell:
    return run_cells(protocol, data, number, seed, {method: named_competitors(protocol)[method]})[0]
