"""One method on one split of one data set: the unit that is run, stored and resumed."""

import time
from dataclasses import dataclass
from functools import partial

from mlosr._core.arrays import Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.benchmark import protocols
from mlosr.benchmark.lineup import Competitor
from mlosr.data.cell_errors import naming_cells
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.scoring import Scores


@dataclass(frozen=True)
class Cell:
    """The result of one method on one split of one data set, or its error."""

    dataset: str
    method: str
    split: int
    lines: list[Scores]
    seconds: float
    error: str | None = None


def run_cells(
    protocol: str, data: Dataset, number: int, seed: int, methods: dict[str, Competitor]
) -> list[Cell]:
    """A cell for each method, on data from `protocols.select`. One that fails holds its error."""
    cells = []
    for name, method in methods.items():
        report(f"Running {name} on {data.name}, split {number + 1}")
        started, lines = time.perf_counter(), []
        error: str | None = None
        try:
            with naming_cells(data, None, has_feature_menu=False):
                lines = _lines(protocol, data, number, seed, method)
        except InputError as failure:
            error = failure.message
        except Exception as failure:
            error = f"{type(failure).__name__}: {failure}"
        cells.append(Cell(data.name, name, number, lines, time.perf_counter() - started, error))
    return cells


def _lines(protocol: str, data: Dataset, number: int, seed: int, method: Competitor) -> list[Scores]:
    split = protocols.make_split(protocol, data, number, seed)
    features = (
        Features(kind="standardise") if method.standardised else protocols.make_features(protocol, data)
    )
    X_train, X_test = _transformed(features.get_params(), split.X_train, split.X_test)
    run = partial(method.run, X_train, split.Y_train)
    if not method.sees_batch:
        return protocols.measure(protocol, data, split, run(X_test, seed + number))
    return [
        protocols.measure_batch(split, count, rows, run(X_test[rows], seed + number))
        for count, rows in protocols.batches(data, split).items()
        if count and rows.any()
    ]


@stage
def _transformed(arguments: dict[str, object], X_train: object, X_test: object) -> tuple[Matrix, Matrix]:
    features = Features().set_params(**arguments).set_output(transform="default")
    return features.fit_transform(X_train), features.transform(X_test)
