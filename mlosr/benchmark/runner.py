"""Running a benchmark's cells, here or on a cluster."""

import itertools
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError, check_choice, check_number
from mlosr._core.files import write_atomically
from mlosr._core.progress import report
from mlosr.benchmark import folder as storage
from mlosr.benchmark import protocols, tables
from mlosr.benchmark.cells import Cell, run_cells
from mlosr.benchmark.entries import MethodEntry, method_entries, usual_name
from mlosr.benchmark.latex import to_latex
from mlosr.benchmark.lineup import Competitor, lineup
from mlosr.benchmark.notes import note_on, with_notes
from mlosr.benchmark.sources import BenchmarkData, open_source, reopen_sources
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
    methods: Sequence[Any] | Mapping[str, Any] | None = None,
    repeats: int | None = None,
    random_state: int | None = None,
    folder: str | Path | None = None,
    retry_failed: bool = False,
    n_jobs: int = 1,
    scheduler: str | None = None,
    reference: str | None = None,
) -> pd.DataFrame:
    """Runs one of the papers' experiments.

    Parameters
    ----------
    protocol : {"slan", "lsmm"}
    datasets : sequence of names, paths or Datasets, optional
        By default the folder's, or else the paper's.
    methods : sequence or mapping, optional
        Each is one of our names, "module:Class", either with arguments as in "SLAN(tau=0.5)", a class, or an
        instance. To name one, use a mapping, a (name, method) pair or "name=…". By default the paper's.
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
    reference : str, optional
        The method that the folder's tables test the others against. By default the folder's, or the paper's.

    Returns
    -------
    DataFrame
        A row for each data set, method and split, and for SLAN each #label, with a column for each metric.
        A failed cell has one row, with its `error`. With a folder, it covers all that the folder holds.
        `method_note` marks batch detectors and reconstructions, and `dataset_note` recomputed features.
        `catalogue_name` is empty for your own data. For `SLAN-tuned`, `kept_defaults` is 1 where tuning
        chose no other setting.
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
    chosen = method_entries(
        protocol, list(lineup(protocol)) if methods in (None, [], (), {}, "") else methods
    )
    reference = (
        kept.get("reference") if reference is None else _reference(protocol, reference, chosen, folder)
    )
    if datasets and isinstance(datasets, str | Path | Dataset):
        datasets = [datasets]
    if kept and not datasets:
        sources = reopen_sources(kept)
    else:
        sources = [open_source(source) for source in datasets or PAPERS_SETS[protocol]]
    entries = {one.data.name: one.data.catalogue_name for one in sources} | storage.catalogue_names(kept)
    data = _data(protocol, sources, entries)

    digests = {name: content_digest(one) for name, one in data.items()}
    settings = {"protocol": protocol, "repeats": int(repeats), "seed": int(seed), "datasets": digests}
    if files := {source.data.name: source.file for source in sources if source.file}:
        settings["files"] = files
    settings["catalogue_names"] = entries
    records = {
        name: {"definition": one.definition, "note": note_on(one.competitor)} for name, one in chosen.items()
    }
    settings["methods"] = records
    if reference:
        settings["reference"] = reference
    cells = {_key(cell): cell for cell in (storage.open_folder(folder, settings) if folder else [])}
    done = {key for key, cell in cells.items() if not (retry_failed and cell.error)}
    tasks = [
        (protocol, data[name], number, seed, waiting)
        for name, number, group in itertools.product(data, range(repeats), _groups(chosen))
        if (waiting := {method: one for method, one in group.items() if (name, method, number) not in done})
    ]
    report("Running the benchmark", 0)
    for count, (task, finished) in enumerate(run_tasks(_work, tasks, n_jobs, scheduler), start=1):
        for cell in finished or _lost_cells(task):
            cells[_key(cell)] = cell
            if folder:
                storage.save_cell(folder, cell)
        report("Running the benchmark", count / len(tasks))

    notes = {name: record["note"] for name, record in (kept.get("methods", {}) | records).items()}
    entries = entries | dict.fromkeys(kept.get("files", {}) | files)
    splits = with_notes(protocol, tables.per_split(cells.values()), entries, notes)
    if folder:
        _write_tables(folder, protocol, splits, reference)
    return splits


def _work(protocol: str, data: Dataset, number: int, seed: int, methods: dict[str, Competitor]) -> list[Cell]:
    # Hundreds of fits would each repeat their cautions about convergence.
    with caching(StageCache(10**9)), warnings.catch_warnings(action="ignore", category=UserWarning):
        return run_cells(protocol, data, number, seed, methods)


def _lost_cells(task: Task) -> list[Cell]:
    _, data, number, _, methods = task
    error = "Its worker died, from a crash or for lack of memory. Use a smaller data set, or more memory."
    return [Cell(data.name, method, number, [], 0.0, error) for method in methods]


def _reference(protocol: str, wanted: str, chosen: Collection[str], folder: Path | None) -> str:
    if folder is None:
        raise InputError("The reference serves the tables that are written to a folder. Pass a folder too.")
    names = sorted({*chosen, *storage.methods_in(folder)})
    name = usual_name(protocol, wanted) if isinstance(wanted, str) and wanted not in names else wanted
    check_choice("The reference", name, names)
    return name


def _data(protocol: str, sources: list[BenchmarkData], entries: dict[str, str | None]) -> dict[str, Dataset]:
    data = {}
    for source in sources:
        if source.data.name in data:
            raise InputError(f"Two data sets are called {source.data.name}. Leave one out, or rename it.")
        whole = replace(source.data, catalogue_name=entries[source.data.name])
        data[whole.name] = protocols.select(protocol, whole)
    return data


def _groups(chosen: dict[str, MethodEntry]) -> list[dict[str, Competitor]]:
    groups: dict[str, dict[str, Competitor]] = {}
    for name, entry in chosen.items():
        groups.setdefault(entry.competitor.metric or name, {})[name] = entry.competitor
    return list(groups.values())


def _key(cell: Cell) -> tuple[str, str, int]:
    return cell.dataset, cell.method, cell.split


def _write_tables(folder: Path, protocol: str, splits: pd.DataFrame, reference: str | None) -> None:
    comparison = tables.compare(protocol, splits, reference)
    files = {
        "splits.csv": to_csv(splits, mark=False),
        "results.csv": to_csv(tables.like_published(protocol, comparison), mark=False),
        "comparison.csv": to_csv(comparison, mark=False),
        "ranks.csv": to_csv(tables.all_ranks(comparison), mark=False),
        "comparison.md": tables.to_markdown(protocol, comparison).encode(),
        "comparison.tex": to_latex(protocol, comparison).encode(),
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
