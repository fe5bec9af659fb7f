"""The batch detector's figures in docs/measurements.md, with `Features()` and the defaults.

Run as `python -m benchmarks.detection [TABLE ...]`; with no table named, it prints them all.
The defaults were chosen on seeds from 100, which no table uses.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from mlosr import LSMM, Dataset, Features, load_dataset, open_set_split
from mlosr._core.arrays import Array
from mlosr._core.cache import StageCache, caching
from mlosr.data.slan_protocol import paper_split, paper_subset
from mlosr.data.splits import OpenSetSplit, draw_unknown_labels, take_rows
from mlosr.detection.batch import BatchDetector
from mlosr.detection.scan import Scan
from mlosr.detection.summary import EVIDENCE_LEVEL
from mlosr.experiment.settings import Settings
from mlosr.methods import detectors

CHOOSING_SETS = ("llog", "slashdot", "arts", "rcv1subset2")
OTHER_SETS = ("enron", "recreation", "corel5k", "education", "bibtex")
SEEDS = range(10)

load = cache(load_dataset)


def draw_split(name: str, seed: int) -> OpenSetSplit:
    """The paper's protocol on the paper's sets; elsewhere three labels are hidden."""
    data = load(name)
    if name in CHOOSING_SETS + OTHER_SETS:
        return paper_split(paper_subset(data), random_state=seed)
    return open_set_split(data, unknown_labels=draw_unknown_labels(data, 3, seed), random_state=seed)


def scan(split: OpenSetSplit, detector: Any = None) -> Scan:
    detector = detector or BatchDetector(features=Features())
    return detector.fit(split.X_train, split.Y_train).scan(split.X_test)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def mean_and_error(values: Any) -> str:
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.3f}"


def quality(split: OpenSetSplit, found: Scan) -> tuple[float, float, float]:
    """AUROC, and the shares of new and of known rows that are flagged at 10%."""
    flagged, is_new = found.flagged(0.1), split.is_unknown
    return roc_auc_score(is_new, found.scores), flagged[is_new].mean(), flagged[~is_new].mean()


def accuracy() -> None:
    def rows() -> Iterator[list[str]]:
        results = {}
        groups = {name: [name] for name in (*CHOOSING_SETS, *OTHER_SETS)}
        groups |= {"The first four": [*CHOOSING_SETS], "The other five": [*OTHER_SETS]}
        groups |= {"All nine": [*CHOOSING_SETS, *OTHER_SETS], "digits": ["digits"], "banking": ["banking"]}
        for title, names in groups.items():
            if title in names:
                splits = (draw_split(title, seed) for seed in SEEDS)
                results[title] = [quality(split, scan(split)) for split in splits]
            auroc, caught, false_alarms = np.mean([results[name] for name in names], axis=0).T
            yield [title, mean_and_error(auroc), f"{caught.mean():.1%}", f"{false_alarms.mean():.1%}"]

    print_table(["Data", "AUROC", "New rows flagged", "Known rows flagged"], rows())


def commonest_labels(data: Dataset) -> Array:
    return data.Y[:, np.argsort(-data.Y.sum(axis=0), kind="stable")[:6]]


def percentages(results: list[tuple[float, bool]]) -> list[str]:
    return [f"{rate:.1%}" for rate in np.mean(results, axis=0)]


def scan_nothing_new(data: Dataset, training: Array, batch: Array, features: Any) -> tuple[float, bool]:
    detector = BatchDetector(features=features)
    detector.fit(take_rows(data.X, training), commonest_labels(data)[training])
    found = detector.scan(take_rows(data.X, batch))
    return found.flagged(0.1).mean(), found.evidence_p_value <= EVIDENCE_LEVEL


def null() -> None:
    random = np.random.default_rng(0)

    def rows() -> Iterator[list[str]]:
        everything = []
        cases = [(n_train, n_batch, "none") for n_train, n_batch in product((150, 800), (20, 100, 1000))]
        for n_train, n_batch, repeats in [
            *cases,
            (150, 100, "each row thrice"),
            (800, 1000, "across the sets"),
        ]:
            results = []
            for name, _ in product(("banking", "slashdot", "yeast", "digits"), range(25)):
                order = random.permutation(len(load(name).Y))
                if repeats == "across the sets":
                    order = random.choice(order[:1000], n_train + n_batch)
                training, batch = order[:n_train], order[n_train : n_train + n_batch]
                if repeats == "each row thrice":
                    training, batch = np.tile(training, 3), np.tile(batch, 3)
                results.append(scan_nothing_new(load(name), training, batch, Features()))
            everything += results
            yield [
                f"{n_train}",
                f"{n_batch:,}",
                repeats,
                *percentages(results),
            ]
        yield ["All", "", "", *percentages(everything)]

    print_table(["Training rows", "Batch", "Repeats", "Rows flagged", "Batches with evidence"], rows())


def lsmm() -> None:
    methods = [detectors()[key] for key in ("batch", "maxlogit", "knn")]
    choices = {"Features": Features(), "LSMM": make_pipeline(Features(), LSMM())}

    def row(name: str) -> list[str]:
        results = defaultdict(list)
        for seed in SEEDS[:5]:
            split = draw_split(name, seed)
            with caching(StageCache(10**9)):
                for method, (choice, features) in product(methods, choices.items()):
                    found = scan(split, method.configured(Settings({"seed": seed})).make_detector(features))
                    results[method.title, choice].append(quality(split, found)[0])
        return [name, *(" → ".join(f"{np.mean(results[m.title, c]):.2f}" for c in choices) for m in methods)]

    names = ("slashdot", "enron", "banking", "digits", "yeast")
    print_table(["Data", *(method.title for method in methods)], map(row, names))
    random, on_half, on_all = np.random.default_rng(0), [], []
    for data, _ in product(map(load, names), range(12)):
        training, batch = random.permutation(len(data.Y))[:800].reshape(2, 400)
        data = replace(data, X=Features().fit_transform(data.X))
        on_half.append(scan_nothing_new(data, training, batch, LSMM()))
        metric = LSMM().fit(data.X[training], commonest_labels(data)[training])
        on_all.append(scan_nothing_new(data, training, batch, FunctionTransformer(metric.transform)))
    cases = {"Half of the training rows": on_half, "All of them": on_all}
    print_table(
        ["LSMM learns from", "Rows flagged", "Batches with evidence"],
        ([title, *percentages(results)] for title, results in cases.items()),
    )


def print_tables(tables: Sequence[Callable[[], None]], description: str | None) -> None:
    """Prints the tables named on the command line, or all."""
    by_name = {table.__name__: table for table in tables}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(by_name))
    names = parser.parse_args().tables or list(by_name)
    if unknown := set(names) - set(by_name):
        parser.error(f"There is no table {min(unknown)!r}. Choose among {', '.join(by_name)}.")
    for name in names:
        by_name[name]()


if __name__ == "__main__":
    print_tables([accuracy, null, lsmm], __doc__)
