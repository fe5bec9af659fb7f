"""The batch detector's figures in docs/detection.md, with `Features()` and the defaults.

Run as `python -m benchmarks.detection [TABLE ...]`; with no table named, it prints them all.
The defaults were chosen on seeds from 100, which no table uses.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
from mlosr._core.progress import listening
from mlosr.data.slan_protocol import paper_split, paper_subset
from mlosr.data.splits import OpenSetSplit, draw_unknown_labels, take_rows
from mlosr.detection.batch import EVIDENCE_LEVEL, BatchDetector
from mlosr.detection.scan import Scan
from mlosr.methods import detectors
from mlosr.workbench.settings import Settings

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


def thinned(split: OpenSetSplit, share: float, seed: int) -> Array:
    """The positions of all known test rows and of enough new ones to make up `share`, if there are enough."""
    known, new = np.flatnonzero(~split.is_unknown), np.flatnonzero(split.is_unknown)
    count = round(len(known) * share / (1 - share))
    return np.union1d(known, np.random.default_rng(seed).permutation(new)[:count])


def shares() -> None:
    names, new_shares = ("arts", "slashdot", "banking"), (0.02, 0.05, 0.1)
    aurocs: dict[tuple[str, float], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    evidence = defaultdict(list)
    for name, seed in product(names, SEEDS):
        split = draw_split(name, seed)
        largest = thinned(split, max(new_shares), seed)
        row_scores = {}
        for key, method in detectors().items():
            if not method.sees_batch and key != "muenlforest":
                detector = method.configured(Settings({"seed": seed})).make_detector(Features())
                row_scores[method.title] = np.zeros(len(split.is_unknown))
                found = scan(replace(split, X_test=take_rows(split.X_test, largest)), detector)
                row_scores[method.title][largest] = found.scores
        for share in new_shares:
            kept = thinned(split, share, seed)
            found = scan(replace(split, X_test=take_rows(split.X_test, kept)))
            scores = {"Batch": found.scores} | {title: values[kept] for title, values in row_scores.items()}
            for key in ((name, share), ("All three", share)):
                evidence[key].append(found.evidence_p_value <= EVIDENCE_LEVEL)
                for title, values in scores.items():
                    aurocs[key][title].append(roc_auc_score(split.is_unknown[kept], values))

    def row(name: str, share: float) -> list[str]:
        per_row = dict(aurocs[name, share])
        batch = np.array(per_row.pop("Batch"))
        best = max(per_row, key=lambda title: np.mean(per_row[title]))
        rival = f"{np.mean(per_row[best]):.3f} ({best})"
        gain, found = mean_and_error(batch - per_row[best]), np.mean(evidence[name, share])
        return [name, f"{share:.0%}", f"{batch.mean():.3f}", rival, gain, f"{found:.0%}"]

    print_table(
        ["Data", "New", "Batch detector", "Best per-row detector", "Gain", "Evidence found"],
        (row(*key) for key in product((*names, "All three"), new_shares)),
    )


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


def candidates() -> None:
    data = load("banking")
    common = np.array(data.label_names)[data.Y.sum(axis=0) >= 80]

    def row(seed: int) -> list[str]:
        hidden = np.random.default_rng(seed).choice(common, 3, replace=False).tolist()
        split = open_set_split(data, unknown_labels=hidden, random_state=seed)
        proposed = scan(split).candidates
        words: dict[str, str] = {}
        for candidate in proposed:
            carried = split.Y_unknown[candidate.rows].mean(axis=0)
            if len(candidate.rows) >= 10 and carried.max() > 0.5:
                words.setdefault(hidden[carried.argmax()], ", ".join(candidate.top_features[:2]))
        described = "; ".join(f"`{name}`: {words.get(name, '*missed*')}" for name in hidden)
        return [str(len(words)), str(len(proposed)), described]

    print_table(
        ["Intents found", "Candidates", "Hidden intent: its candidate's first words"], map(row, SEEDS)
    )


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


def speed() -> None:
    def row(name: str, n_train: int, n_batch: int) -> list[str]:
        data = load(name)
        # Last come the rows with one of the first three labels, so that there are candidates to find.
        order = np.argsort(data.Y[: n_train + n_batch, :3].any(axis=1), kind="stable")
        training, batch = order[:n_train], order[n_train:]
        moments = [time.process_time()]
        with listening(lambda *_: moments.append(time.process_time())):
            detector = BatchDetector(features=Features()).fit(take_rows(data.X, training), data.Y[training])
            detector.scan(take_rows(data.X, batch))
        steps = np.diff([*moments, time.process_time()])
        return [name, f"{n_train:,} + {n_batch:,}", f"{steps.sum():.1f} s", f"{steps.max():.2f} s"]

    row("yeast", 100, 100)  # Loads the compiled neighbour search, which happens once in a process.
    sizes = [("banking", 1000, 1071), ("yeast", 1000, 1417), ("arts", 1207, 3793), ("goemotions", 8000, 1500)]
    print_table(["Data", "Rows", "CPU time", "Longest gap in progress"], (row(*size) for size in sizes))


TABLES = {table.__name__: table for table in (accuracy, shares, null, candidates, lsmm, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    names = parser.parse_args().tables or list(TABLES)
    if unknown := set(names) - set(TABLES):
        parser.error(f"There is no table {min(unknown)!r}. Choose among {', '.join(TABLES)}.")
    for name in names:
        TABLES[name]()


if __name__ == "__main__":
    main()
