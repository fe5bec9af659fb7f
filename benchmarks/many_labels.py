"""The methods on hundreds of labels, and SLAN on many rows, beside the released code.

The tags are those of simonw_links.csv, in the folder that MLOSR_DATED names.
"""

import functools
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import large_data
from benchmarks.release import IS_RELEASED, Measurement, measure, measure_both
from benchmarks.slan_speed import arts_split
from mlosr import LSMM, SLAN, Dataset, Features, MLkNN, OpenSetSearchCV
from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import StageCache, caching

if IS_RELEASED:
    from mlosr.workbench.experiment import Experiment, sources
    from mlosr.workbench.settings import Settings
    from mlosr.workbench.sweep.run import Sweep
else:
    from mlosr.experiment import Experiment, sources
    from mlosr.experiment.settings import Settings
    from mlosr.experiment.sweep.run import Sweep

Rows = Iterator[dict[str, str]]
Call = Callable[[], Array]

_N_NEW_ROWS = 500


def read_links() -> pd.DataFrame:
    return pd.read_csv(Path(os.environ["MLOSR_DATED"], "simonw_links.csv")).dropna()


def needs_links(rows: Callable[[], Rows]) -> Callable[[], Rows]:
    skipped = {"What": f"Many labels: {rows.__name__}", "Goal": "", "Measured": "not run: set MLOSR_DATED"}
    return rows if "MLOSR_DATED" in os.environ else functools.wraps(rows)(lambda: iter([skipped]))


@needs_links
def slan() -> Rows:
    few, more = (measure(_on_tags, "SLAN", 1500, n_labels) for n_labels in (10, 600))
    ours, released = measure_both(_on_tags, "SLAN", 1500, 300)
    goal = "twice the time with 10 labels; under 1 GB; memory linear in the labels"
    row = _row("SLAN, 1,500 rows with 300 labels", goal, ours, released)
    yield row | {"Measured": f"{row['Measured']}; with 10 labels {few}; with 600, {more}"}


@needs_links
def search() -> Rows:
    yield _row(
        "`OpenSetSearchCV`, 320 rows with 185 labels", "8 s", *measure_both(_on_tags, "search", 320, 185)
    )


@needs_links
def sweep() -> Rows:
    yield _row("Sweep of μ₀, 320 rows with 185 labels", "10 s", *measure_both(_sweep, 320, 185))


@needs_links
def lsmm() -> Rows:
    what = "LSMM with ML-kNN, 1,500 rows with 300 labels"
    yield _row(what, "half of the release's time and memory", *measure_both(_on_tags, "LSMM", 1500, 300))


def arts() -> Rows:
    yield _row("SLAN, one split of arts", "0.6 s", *measure_both(_on_arts))


def goemotions() -> Rows:
    yield _row(
        "SLAN, all of goemotions", "30 s", *measure_both(_on_goemotions, large_data.SIZES["goemotions"][1])
    )


def _row(what: str, goal: str, ours: Measurement, released: Measurement) -> dict[str, str]:
    gap = np.nanmax(np.abs(ours.result - released.result)) / np.nanmax(np.abs(released.result))
    figures = (
        f"{ours}, against the release's {released}; the scores differ by at most {gap:.0e} of the largest"
    )
    return {"What": what, "Goal": goal, "Measured": figures}


def _scores(method: str, X: Matrix, Y: Array, X_new: Matrix) -> Array:
    with warnings.catch_warnings(action="ignore"):
        if method == "LSMM":
            return MLkNN(metric=LSMM()).fit(X, Y).predict_proba(X_new)
        model = (SLAN() if method == "SLAN" else OpenSetSearchCV(SLAN())).fit(X, Y)
        model.predict(X_new)
        return model.unknown_score(X_new)


def _on_tags(method: str, n_rows: int, n_labels: int) -> Call:
    data = _tagged_links(n_rows + _N_NEW_ROWS, n_labels, n_counted=n_rows)
    features = Features().fit(data.X[:n_rows])
    X, Y, X_new = features.transform(data.X[:n_rows]), data.Y[:n_rows], features.transform(data.X[n_rows:])
    _scores(
        "LSMM" if method == "LSMM" else "SLAN", X[:100], Y[:100, :3], X_new[:9]
    )  # Loads the compiled loops.
    return lambda: _scores(method, X, Y, X_new)


def _on_arts() -> Call:
    split = arts_split()
    _scores("SLAN", split.X_train[:200], split.Y_train[:200], split.X_test[:9])
    return lambda: _scores("SLAN", split.X_train, split.Y_train, split.X_test)


def _on_goemotions(n_rows: int) -> Call:
    X, Y, X_new = large_data.large_split("goemotions", n_rows)
    SLAN(kernel_rank=50, dictionary_size=20).fit(X[:2000], Y[:2000]).residuals(X_new[:9])
    return lambda: _scores("SLAN", X, Y, X_new)


def _sweep(n_training_rows: int, n_labels: int) -> Call:
    """The page's opening sweep, with the third most common tag hidden."""
    data = _tagged_links(round(n_training_rows / 0.6 / 0.9), n_labels + 1)
    source = sources.Source("links", data, "Links", about="", credit="", row_view="text")
    settings, _ = sources.complete(Settings() | {"split.unknown": [data.label_names[2]]}, source)
    planned = Sweep.of(Experiment(settings, source))
    planned.run(planned.current, seed=99)

    def run() -> Array:
        with caching(StageCache(10**9)), warnings.catch_warnings(action="ignore"):
            return np.array([list(planned.run(*step).values()) for step in planned.steps()])

    return run


def _tagged_links(n_rows: int, n_labels: int, n_counted: int | None = None) -> Dataset:
    """Random rows, with the tags that are most common among the first `n_counted` of them."""
    links = read_links().sample(n_rows, random_state=0, ignore_index=True)
    tags = links["tags"].str.get_dummies("|")
    common = tags[:n_counted].sum().nlargest(n_labels).index
    return Dataset(links[["text"]], tags[common].to_numpy(), ("text",), tuple(common))
