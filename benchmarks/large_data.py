"""Time and peak memory of each method as the data grows. Every fit has a process of its own.

`python -m benchmarks.large_data METHOD SET ROWS` runs one, and prints its seconds.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import psutil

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


def measure(method: str, name: str, n_rows: int) -> tuple[float, int]:
    """The seconds of fitting and predicting, and the whole process's peak resident bytes."""
    command = [sys.executable, "-m", "benchmarks.large_data", method, name, str(n_rows)]
    # The system's own count of the peak would include this process's, which a child inherits.
    with psutil.Popen(command, stdout=subprocess.PIPE) as child:
        peak = 0
        with suppress(psutil.NoSuchProcess):
            while child.poll() is None:
                peak = max(peak, child.memory_info().rss)
                time.sleep(0.02)
        return float(child.stdout.read()), peak


def growth() -> list[dict[str, str]]:
    rows = []
    for name, (few, many) in SIZES.items():
        for method in METHODS:
            (short, small), (long, large) = measure(method, name, few), measure(method, name, many)
            rows.append(
                {
                    "What": f"{method}, {many:,} rows of {name}",
                    "Goal": "180 s and 4 GB; 15 times a tenth of the rows",
                    "Measured": f"{long:.0f} s and {large / 1e9:.1f} GB; "
                    f"{long / short:.1f} times the time, {large / small:.1f} times the memory",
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


if __name__ == "__main__":
    run, data_set, size = METHODS[sys.argv[1]], sys.argv[2], int(sys.argv[3])
    run(*large_split(data_set, 300))  # Loads the compiled loops.
    arrays = large_split(data_set, size)
    started = time.perf_counter()
    run(*arrays)
    print(time.perf_counter() - started)
