"""Running a benchmark's cells, here or on a cluster."""

import inspect
import itertools
import sys
import sysconfig
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import pandas as pd

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError, check_choice, check_number
from mlosr._core.files import write_whole
from mlosr._core.own_classes import load_class, make_instance
from mlosr._core.progress import report
from mlosr.benchmark import folder as storage
from mlosr.benchmark import protocols, tables
from mlosr.benchmark.cells import Cell, run_cells
from mlosr.benchmark.lineup import Entrant, any_estimator, check_own, lineup, named_entrants
from mlosr.benchmark.sources import Source, open_source, reopen_sources
from mlosr.benchmark.workers import Task, run_tasks
from mlosr.data.content_digest import content_digest
from mlosr.data.dataset import Dataset
from mlosr.io.spreadsheets import to_csv

PAPERS_SETS = {
    "slan": (
        "llog",
        "enron",
        "slashdot",
        "recreation",
        "corel5k",
        "arts",
        "education",
        "rcv1subset2",
        "bibtex",
    ),
    "lsmm": ("emotions", "birds", "medical", "enron", "image", "scene", "slashdot", "arts", "education"),
}


def run_benchmark(
    protocol: str,
    *,
    datasets: Sequence[str | Path | Dataset] | None = None,
    methods: Sequence[str | type] | None = None,
    repeats: int | None = None,
    random_state: int | None = None,
    folder: str | Path | None = None,
    retry_failed: bool = False,
    n_jobs: int = 1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Runs one of the papers' experiments.

    Parameters
    ----------
    protocol : {"slan", "lsmm"}
    datasets : sequence of names, paths or Datasets, optional
        By default the folder's, or else the paper's.
    methods : sequence, optional
        The papers' names for methods, classes that take no argument, or "module:Class". By default all.
    repeats : int, optional
        SLAN's random splits, or how many of LSMM's ten folds to run. By default the folder's, or else 10.
    random_state : int, optional
        By default the folder's, or else 0.
    folder : path, optional
        Keeps each cell as it is finished, and then the tables. A cell that is there is not run again.
    retry_failed : bool, default=False
        Runs the folder's failed cells again.
    n_jobs : int, default=1
        Processes on this machine; −1 for one on each core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then run the cells.

    Returns
    -------
    DataFrame
        A row for each data set, method and split, and for SLAN each #label, with a column for each metric.
        A failed cell has one row, with its `error`. With a folder, it covers all that the folder holds.
    """
    check_choice("protocol", protocol, protocols.PROTOCOLS)
    folder = None if folder is None else Path(folder)
    kept = (folder and storage.read_settings(folder)) or {}
    repeats = kept.get("repeats", 10) if repeats is None else repeats
    seed = kept.get("seed", 0) if random_state is None else random_state
    check_number(
        "repeats", repeats, low=1, high=protocols.N_FOLDS if protocol == "lsmm" else 1000, whole=True
    )
    check_number("random_state", seed, low=0, high=10**9, whole=True)
    chosen = _methods(protocol, methods or list(lineup(protocol)))
    if kept and not datasets:
        sources = reopen_sources(kept)
    else:
        wanted = [datasets] if isinstance(datasets, str) and datasets else datasets or PAPERS_SETS[protocol]
        sources = [open_source(source) for source in wanted]
    data = _data(protocol, sources)

    digests = {name: content_digest(one) for name, one in data.items()}
    settings = {"protocol": protocol, "repeats": int(repeats), "seed": int(seed), "datasets": digests}
    if files := {source.data.name: source.file for source in sources if source.file}:
        settings["files"] = files
    cells = {_key(cell): cell for cell in (storage.open_folder(folder, settings) if folder else [])}
    done = {key for key, cell in cells.items() if not (retry_failed and cell.error)}
    tasks = [
        (protocol, data[name], number, seed, waiting)
        for name, number, group in itertools.product(data, range(repeats), _groups(protocol, chosen))
        if (waiting := {method: chosen[method] for method in group if (name, method, number) not in done})
    ]
    report("Running the benchmark", 0)
    for count, (task, finished) in enumerate(run_tasks(_work, tasks, n_jobs, scheduler), start=1):
        for cell in finished or _lost_cells(task):
            cells[_key(cell)] = cell
            if folder:
                storage.save_cell(folder, cell)
        report("Running the benchmark", count / len(tasks))

    splits = tables.per_split(cells.values())
    if folder:
        _write_tables(folder, protocol, splits)
    return splits


def _work(
    protocol: str, data: Dataset, number: int, seed: int, methods: dict[str, bytes | None]
) -> list[Cell]:
    resolved = {name: _own(own) if own else named_entrants(protocol)[name] for name, own in methods.items()}
    # Hundreds of fits would each repeat their cautions about convergence.
    with caching(StageCache(10**9)), warnings.catch_warnings(action="ignore", category=UserWarning):
        return run_cells(protocol, data, number, seed, resolved)


def _lost_cells(task: Task) -> list[Cell]:
    _, data, number, _, methods = task
    error = "Its worker died, from a crash or for lack of memory. Use a smaller data set, or more memory."
    return [Cell(data.name, method, number, [], 0.0, error) for method in methods]


def _own(pickled: bytes) -> Entrant:
    return any_estimator(lambda seed: make_instance(cloudpickle.loads(pickled), seed))


def _methods(protocol: str, wanted: Sequence[str | type]) -> dict[str, bytes | None]:
    """The methods by name: None for one of ours, or the user's class, pickled to need no file."""
    chosen: dict[str, bytes | None] = {}
    for method in [wanted] if isinstance(wanted, str) else wanted:
        if isinstance(method, str) and ":" not in method:
            name = {name.casefold(): name for name in named_entrants(protocol)}.get(method.casefold(), method)
            check_choice("The method", name, named_entrants(protocol))
            chosen[name] = None
            continue
        own = load_class(method) if isinstance(method, str) else method
        if not isinstance(own, type):
            raise InputError(f"The method {own!r} is not a class. Pass the class itself, without calling it.")
        if own.__name__ in lineup(protocol) or own.__name__ in chosen:
            raise InputError(f"Two methods are called {own.__name__}. Rename your class.")
        check_own(protocol, own.__name__, make_instance(own, 0))
        chosen[own.__name__] = _pickled(own)
    return chosen


def _pickled(own: type) -> bytes:
    module = inspect.getmodule(own)
    file = Path(getattr(module, "__file__", None) or ".").resolve()
    is_installed = any(
        file.is_relative_to(Path(sysconfig.get_path(kind)).resolve()) for kind in ("purelib", "platlib")
    )
    if (
        module is None
        or is_installed
        or module.__name__.startswith("mlosr.")
        or module is sys.modules["__main__"]
    ):
        return cloudpickle.dumps(own)
    cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(own)
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _data(protocol: str, sources: list[Source]) -> dict[str, Dataset]:
    data = {}
    for source in sources:
        if source.data.name in data:
            raise InputError(f"Two data sets are called {source.data.name}. Leave one out, or rename it.")
        data[source.data.name] = protocols.select(protocol, source.data)
    return data


def _groups(protocol: str, names: dict[str, Any]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(getattr(lineup(protocol).get(name), "metric", "") or name, []).append(name)
    return list(groups.values())


def _key(cell: Cell) -> tuple[str, str, int]:
    return cell.dataset, cell.method, cell.split


def _write_tables(folder: Path, protocol: str, splits: pd.DataFrame) -> None:
    comparison = tables.compare(protocol, splits)
    files = {
        "splits.csv": to_csv(splits, mark=False),
        "results.csv": to_csv(tables.like_published(protocol, comparison), mark=False),
        "comparison.csv": to_csv(comparison, mark=False),
        "comparison.md": tables.to_markdown(protocol, comparison).encode(),
        "comparison.tex": tables.to_latex(protocol, comparison).encode(),
    }
    for name, content in files.items():
        write_whole(folder / name, content)
