"""The figures for photographs in docs/measurements.md, on the set `image`.

Run as `python -m benchmarks.photographs [TABLE ...]`; with no table named, it prints them all.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.detection import print_table, scan
from mlosr import SLAN, Dataset, Features, load_dataset, open_set_split, scan_files
from mlosr._core.arrays import Array
from mlosr._core.cache import StageCache, caching
from mlosr._core.threads import n_threads
from mlosr.data.encoders import dinov2
from mlosr.data.photographs import unpack
from mlosr.detection.batch import BatchDetector
from mlosr.detection.summary import EVIDENCE_LEVEL
from mlosr.experiment.settings import Settings
from mlosr.io.formats.picture import PictureFile
from mlosr.methods import detectors

N_TIMED = 1000
N_LABELLED, N_OLD, N_NEW = 400, 200, 20


@cache
def photographs(encoder: str) -> Dataset:
    return load_dataset("image", encoder=encoder)


@cache
def originals() -> tuple[pd.DataFrame, list[PictureFile]]:
    return unpack("image")


def write_folder(folder: Path, rows: Array, labels: list[str]) -> Path:
    """These photographs as a user would have them, with a table if they have labels."""
    table, files = originals()
    folder.mkdir()
    for row in rows:
        (folder / files[row].name).write_bytes(files[row].content)
    if labels:
        marks = table.iloc[rows][labels]
        tags = marks.apply(lambda row: ";".join(row.index[row == 1]), axis=1)
        tags.rename("tags").to_csv(folder / "labels.csv")
    return folder


def speed() -> None:
    """It runs first, so that the peak of the process's memory is its own."""
    dinov2.FILES.fetch()
    with tempfile.TemporaryDirectory() as place:
        folder = write_folder(Path(place, "photos"), np.arange(N_TIMED), list(originals()[0]))
        start, cpu = time.perf_counter(), time.process_time()
        load_dataset(folder)
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    row = [f"{N_TIMED:,}", str(n_threads()), f"{seconds:.1f}", f"{cpu:.1f}", f"{peak / 1e9:.2f}"]
    print_table(["Pictures", "Cores", "Seconds", "CPU seconds", "Peak memory, GB"], [row])


def aurocs(data: Dataset, label: str) -> dict[str, float]:
    split = open_set_split(data, unknown_labels=[label], random_state=0)
    features = Features().fit(split.X_train)
    slan = SLAN().fit(features.transform(split.X_train), split.Y_train)
    scores = {"SLAN's vote": slan.unknown_score(features.transform(split.X_test))}
    for method in detectors().values():
        scores[method.title] = scan(split, method.configured(Settings()).make_detector(Features())).scores
    return {title: roc_auc_score(split.is_unknown, values) for title, values in scores.items()}


def accuracy() -> None:
    for encoder in ("dinov2", "colours"):
        data, results = photographs(encoder), {}
        for label in data.label_names:
            with caching(StageCache(10**9)):
                results[label] = aurocs(data, label)
        table = pd.DataFrame(results).assign(Mean=lambda frame: frame.mean(axis=1))
        print_table(
            [encoder, *table], ([title, *map("{:.3f}".format, row)] for title, row in table.iterrows())
        )


def nothing_new() -> None:
    data, counts = photographs("dinov2"), defaultdict[str, int](int)
    for seed in range(100):
        rows = np.random.default_rng(seed).permutation(len(data.Y))
        labelled, batch = rows[:N_LABELLED], rows[N_LABELLED:][:N_OLD]
        found = BatchDetector(features=Features()).fit(data.X[labelled], data.Y[labelled]).scan(data.X[batch])
        has_evidence, has_candidate = found.evidence_p_value <= EVIDENCE_LEVEL, bool(found.candidates)
        counts["Evidence"] += has_evidence
        counts["A candidate"] += has_candidate
        counts["Either"] += has_evidence or has_candidate
    print_table(["Batches", *counts], [["100", *map(str, counts.values())]])


def small_label_draw(data: Dataset, label: int, seed: int) -> tuple[Array, Array]:
    """The labelled rows, and a batch whose last `N_NEW` rows have the label."""
    rows = np.random.default_rng(seed).permutation(len(data.Y))
    old, new = rows[data.Y[rows, label] == 0], rows[data.Y[rows, label] == 1]
    return old[:N_LABELLED], np.concatenate([old[N_LABELLED:][:N_OLD], new[:N_NEW]])


def is_new(rows: Array) -> bool:
    return bool(np.mean(rows >= N_OLD) > 0.5)


def small_labels() -> None:
    data, lines = photographs("dinov2"), []
    for label, name in enumerate(data.label_names):
        found, false = 0, 0
        for seed in range(10):
            labelled, batch = small_label_draw(data, label, seed)
            detector = BatchDetector(features=Features()).fit(
                data.X[labelled], np.delete(data.Y, label, 1)[labelled]
            )
            verdicts = [is_new(one.rows) for one in detector.scan(data.X[batch]).candidates]
            found, false = found + any(verdicts), false + verdicts.count(False)
        lines.append([name, f"{found} of 10", str(false)])
    print_table(["Hidden", "Found as a candidate", "False candidates"], lines)


def folders() -> None:
    """The first draw of `small_labels`, from files, as a user would scan them."""
    data, lines = photographs("colours"), []
    files = originals()[1]
    for label, name in enumerate(data.label_names):
        labelled, batch = small_label_draw(data, label, 0)
        new = {files[row].name for row in batch[N_OLD:]}
        with tempfile.TemporaryDirectory() as place:
            review = scan_files(
                write_folder(
                    Path(place, "labelled"), labelled, [one for one in data.label_names if one != name]
                ),
                write_folder(Path(place, "new"), batch, []),
            )
        has_label = review.to_frame()["file"].isin(new).to_numpy()
        groups = [f"{has_label[one.rows].sum()} of {len(one.rows)}" for one in review.scan.candidates]
        lines.append([name, ", ".join(groups) or "no candidate"])
    print_table(["Hidden", "Pictures of each candidate that have the label"], lines)


TABLES = {table.__name__: table for table in (speed, accuracy, nothing_new, small_labels, folders)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of: {', '.join(TABLES)}")
    wanted = parser.parse_args().tables or TABLES
    if unknown := set(wanted) - set(TABLES):
        parser.error(f"there is no table called {unknown.pop()}")
    for title, table in TABLES.items():
        if title in wanted:
            table()
