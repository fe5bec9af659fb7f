"""Time and peak memory of each method as the data grows. Every fit has a process of its own."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.release import measure
from mlosr import LSMM, SLAN, BatchDetector, Features, MLkNN, load_dataset, open_set_split
from mlosr._core.progress import listening
from mlosr.data.synthetic import make_spectra

SIZES = {"spectra": (5000, 50_000), "goemotions": (4341, 43_410)}


def large_split(name: str, n_rows: int) -> tuple[Any, Any, Any]:
    """X_train, Y_train and X_test on automatic features. About 60% of the rows train."""
    if name == "spectra":
        data, unknown, share = make_spectra(n_rows, 0.02), ["Hexorin"], 0.8
    else:
        data, unknown, share = load_dataset(name), ["amusement", "gratitude", "sadness"], 0.7
        data = replace(data, X=data.X.iloc[:n_rows], Y=data.Y[:n_rows])
    split = open_set_split(data, unknown_labels=unknown, train_size=share)
    features = Features().fit(split.X_train)
    return features.transform(split.X_train), split.Y_train, features.transform(split.X_test)


def _slan(X: Any, Y: Any, X_test: Any) -> None:
    model = SLAN().fit(X, Y)
    model.predict(X_test)
    model.predict_unknown(X_test)


METHODS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "SLAN": _slan,
    "LSMM": lambda X, Y, X_test: MLkNN(metric=LSMM()).fit(X, Y).predict(X_test),
    "Batch detector": lambda X, Y, X_test: BatchDetector().fit(X, Y).scan(X_test),
}


def fit_and_predict(method: str, name: str, n_rows: int) -> Callable[[], Any]:
    METHODS[method](*large_split(name, 300))  # Loads the compiled loops.
    arrays = large_split(name, n_rows)

    def run() -> None:
        METHODS[method](*arrays)

    return run


def growth() -> list[dict[str, str]]:
    rows = []
    for name, (few, many) in SIZES.items():
        for method in METHODS:
            small, large = (measure(fit_and_predict, method, name, n_rows) for n_rows in (few, many))
            rows.append(
                {
                    "What": f"{method}, {many:,} rows of {name}",
                    "Goal": "180 s and 4 GB; 15 times a tenth of the rows",
                    "Measured": f"{large}; {large.seconds / small.seconds:.1f} times the time, "
                    f"{large.peak_bytes / small.peak_bytes:.1f} times the memory",
                }
            )
    return rows


def cancelling() -> list[dict[str, str]]:
    """A fit can be stopped whenever it reports progress, so the longest silence bounds the wait."""
    silences = {}
    for name, n_rows in (("spectra", 5000), ("goemotions", 12_000)):
        arrays = large_split(name, n_rows)
        for method, run in METHODS.items():
            run(*large_split(name, 300))
            moments = [time.perf_counter()]
            with listening(lambda *_, moments=moments: moments.append(time.perf_counter())):
                run(*arrays)
            silences[f"{method}, {n_rows:,} rows of {name}"] = np.diff([*moments, time.perf_counter()]).max()
    worst = max(silences, key=silences.__getitem__)
    return [
        {
            "What": "A superseded fit stops",
            "Goal": "0.5 s",
            "Measured": f"{silences[worst]:.2f} s at most ({worst})",
        }
    ]
