"""How often each per-row detector flags a known row when asked for 10% false alarms.

Run as `python -m benchmarks.false_alarms`; `--repeats` sets the draws for each data set and case.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mlosr._core.cache import StageCache, caching
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.loading import load_dataset
from mlosr.data.splits import take_rows
from mlosr.experiment.settings import Settings
from mlosr.methods import detectors

DATA_SETS = ("banking", "slashdot", "yeast", "digits")
BATCH_SIZES = (20, 100, 1000)
ASKED_RATE = 0.1
N_LABELS = 6
# Distinct training rows, and the copies of each.
CASES = {"150": (150, 1), "800": (800, 1), "150 × 3": (150, 3)}


def flags(data: Dataset, n_train: int, n_copies: int, seed: int) -> Iterator[tuple[str, np.ndarray]]:
    """Each detector's flags on one batch, drawn from the same rows as the training set, so nothing is new."""
    shuffled = np.random.default_rng(seed).permutation(len(data.Y))
    train, batch = np.tile(shuffled[:n_train], n_copies), shuffled[n_train:][: max(BATCH_SIZES)]
    commonest = np.argsort(-data.Y.sum(axis=0), kind="stable")[:N_LABELS]
    X, Y = take_rows(data.X, train), data.Y[train][:, commonest]
    for method in detectors().values():
        if not method.sees_batch:
            detector = method.configured(Settings({"seed": seed})).make_detector(Features()).fit(X, Y)
            yield method.title, detector.scan(take_rows(data.X, batch)).flagged(ASKED_RATE)


def describe(rates: list[float]) -> str:
    return f"{100 * np.mean(rates):.1f} ± {100 * np.std(rates, ddof=1) / np.sqrt(len(rates)):.1f}"


def print_table(corner: str, rates: dict[str, dict[str, list[float]]]) -> None:
    titles = list(next(iter(rates.values())))
    print(f"| {corner} | {' | '.join(titles)} |\n{'|---' * (len(titles) + 1)}|")
    for name, by_detector in rates.items():
        print(f"| {name} | {' | '.join(map(describe, by_detector.values()))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    n_repeats = parser.parse_args().repeats
    by_case: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    by_set: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    seeds = iter(range(len(DATA_SETS) * len(CASES) * n_repeats))
    for name in DATA_SETS:
        data = load_dataset(name)
        for case, (n_train, n_copies) in CASES.items():
            for _ in range(n_repeats):
                with caching(StageCache(10**9)):
                    results = dict(flags(data, n_train, n_copies, next(seeds)))
                for title, flagged in results.items():
                    by_set[name][title].append(flagged.mean())
                    # A row's flag does not depend on its batch, so a smaller batch needs no scan of its own.
                    for size in BATCH_SIZES:
                        by_case[f"{case}; {size:,}"][title].append(flagged[:size].mean())
    print(f"False alarms in percent, asked for {ASKED_RATE:.0%}: mean ± standard error.\n")
    print_table("Training rows; batch", by_case)
    print()
    print_table("Data set", by_set)


if __name__ == "__main__":
    main()
