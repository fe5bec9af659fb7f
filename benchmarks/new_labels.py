"""The batch detector under the small-topics protocol, for docs/measurements.md.

Run as `python -m benchmarks.new_labels [TABLE ...]`; with no table named, it prints them all.
The defaults were chosen on seeds from 100, which no table uses.
"""

import time
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import stats
from sklearn.cluster import KMeans

from benchmarks.detection import print_table, print_tables
from benchmarks.small_topics import DRIFT, Draw, draw
from mlosr import BatchDetector, Features, Scan, load_dataset
from mlosr._core.arrays import Array
from mlosr.data.embeddings import embed
from mlosr.detection.summary import has_evidence

TEXTS = ("banking77", "banking", "projects")
HELD_OUT = "goemotions"
"""No default was chosen on it."""
ENCODERS = {"Words": None, "Encoder": "minilm"}
SEEDS = range(20)
CASES = {"20 rows": (20, 0.0), "40 rows, drift": (40, DRIFT)}


def scan(one: Draw, encoder: str | None) -> Scan:
    return BatchDetector(features=Features(encoder=encoder)).fit(one.X_train, one.Y_train).scan(one.X_batch)


def nothing_new() -> None:
    def cells(name: str, encoder: str | None) -> Iterator[str]:
        for drift in (DRIFT, 0.0):
            scans = [scan(draw(name, seed, 0, drift), encoder) for seed in SEEDS]
            yield f"{sum(map(has_evidence, scans))} of {len(scans)}"
            yield f"{np.mean([found.flagged(0.1).mean() for found in scans]):.1%}"

    lines = [*product(TEXTS, ENCODERS), (HELD_OUT, "Words"), *product(("spectra", "digits", "yeast"), [""])]
    print_table(
        ["Data", "By", "Drift: claimed new", "Rows flagged", "No drift: claimed new", "Rows flagged"],
        ([name, by, *cells(name, ENCODERS.get(by))] for name, by in lines),
    )


def found() -> None:
    def measure(name: str, encoder: str | None, case: tuple[int, float]) -> Array:
        results = []
        for one in (draw(name, seed, *case) for seed in SEEDS):
            result = scan(one, encoder)
            with_leads = one.judge([group.rows for group in (*result.candidates, *result.leads)])[0]
            results.append((*one.judge([group.rows for group in result.candidates]), with_leads))
        return np.mean(results, axis=0)

    def lines() -> Iterator[list[str]]:
        for case, by in product(CASES, ENCODERS):
            each = np.array([measure(name, ENCODERS[by], CASES[case]) for name in TEXTS])
            share, extra, with_leads = each.mean(axis=0)
            held_out = measure(HELD_OUT, ENCODERS[by], CASES[case])[0]
            shares = (f"{value:.0%}" for value in (*each[:, 0], share, with_leads))
            yield [case, by, *shares, f"{extra:.2f}", f"{held_out:.0%}"]

    print_table(["New labels", "By", *TEXTS, "Mean", "Counting leads", "Extra a scan", HELD_OUT], lines())


def clusters(one: Draw, n_clusters: int, seed: int) -> list[Array]:
    """The k-means clusters of the embeddings with too many batch rows, by a binomial test at 0.05 in all."""
    vectors = embed("minilm", [*one.X_train["text"], *one.X_batch["text"]])
    members = KMeans(n_clusters, random_state=seed).fit_predict(vectors)
    in_batch = members[len(one.Y_train) :]
    sizes, counts = (np.bincount(rows, minlength=n_clusters) for rows in (members, in_batch))
    p_values = stats.binom.sf(counts - 1, sizes, len(in_batch) / len(members))
    return [np.flatnonzero(in_batch == cluster) for cluster in np.flatnonzero(p_values <= 0.05 / n_clusters)]


def k_means() -> None:
    def cells(n_clusters: int) -> Iterator[str]:
        for n_new, drift in ((0, DRIFT), *CASES.values()):
            draws = ((draw(name, seed, n_new, drift), seed) for name, seed in product(TEXTS, SEEDS))
            share, extra = np.transpose([one.judge(clusters(one, n_clusters, seed)) for one, seed in draws])
            yield f"{share.mean():.0%} ({extra.mean():.2f})" if n_new else f"{np.mean(extra > 0):.0%}"

    header = ["Clusters", "Drift only: claimed new", *(f"{case}: found (extra)" for case in CASES)]
    print_table(header, ([str(count), *cells(count)] for count in (50, 100)))


def speed() -> None:
    """The encoder comes last, and on texts that it has not seen, as it remembers them."""
    comments, messages = load_dataset("goemotions"), load_dataset("banking77")
    X = np.array([*comments.X["text"], *messages.X["text"]], dtype=object)
    Y = np.block(
        [
            [comments.Y, np.zeros((len(comments.Y), 77), int)],
            [np.zeros((len(messages.Y), 28), int), messages.Y],
        ]
    )
    order = np.random.default_rng(0).permutation(len(Y))

    def line(n_train: int, n_batch: int, by: str) -> list[str]:
        training, batch = order[:n_train], order[n_train : n_train + n_batch]
        started = time.perf_counter()
        BatchDetector(features=Features(encoder=ENCODERS[by])).fit(X[training], Y[training]).scan(X[batch])
        return [f"{n_train:,}", f"{n_batch:,}", by, f"{time.perf_counter() - started:.1f} s"]

    line(100, 100, "Words")  # Loads the compiled neighbour search, which happens once in a process.
    sizes = [(8000, 1500, "Words"), (20_000, 5000, "Words"), (40_000, 10_000, "Words"), (50_000, 50, "Words")]
    print_table(
        ["Training texts", "Batch", "By", "Time"], (line(*size) for size in [*sizes, (8000, 1500, "Encoder")])
    )


if __name__ == "__main__":
    print_tables([speed, nothing_new, found, k_means], __doc__)
