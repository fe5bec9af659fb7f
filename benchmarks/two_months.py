"""A new label over two months of banking77, for docs/measurements.md.

Run as `python -m benchmarks.two_months`. The defaults were chosen on seeds from 100.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.detection import print_table
from benchmarks.new_labels import ENCODERS
from benchmarks.small_topics import prepared
from mlosr import BatchDetector, Dataset, Features, Scan
from mlosr._core.arrays import Array
from mlosr.data.splits import with_rows
from mlosr.detection import summary
from mlosr.detection.batch.features import pool
from mlosr.detection.scan import Candidate
from mlosr.scan import similar
from mlosr.scan.decisions import DismissedGroup
from mlosr.scan.predictions import Predictions, predict_labels

SEEDS = range(10)
N_INTENTS, N_LABELLED, N_KNOWN, N_NEW = 36, 1200, 800, 60
NAME = "the new label"


@dataclass(frozen=True, eq=False)
class Month:
    batch: Dataset
    is_new: Array

    def holding_the_label(self, groups: tuple[Candidate, ...]) -> list[Array]:
        return [group.rows for group in groups if self.is_new[group.rows].mean() > 0.5]


def draw(seed: int) -> tuple[Dataset, Month, Month]:
    """The labelled rows and two batches, no two with a row in common."""
    data, random = prepared("banking77"), np.random.default_rng(seed)
    intents = random.choice(data.Y.shape[1], N_INTENTS, replace=False)
    hidden = random.choice(intents[data.Y[:, intents].sum(axis=0) >= 2 * N_NEW])
    known, is_new = intents[intents != hidden], data.Y[:, hidden] > 0
    data = Dataset(data.X, data.Y[:, known], data.feature_names, tuple(data.label_names[at] for at in known))
    old, new = (random.permutation(np.flatnonzero(rows)) for rows in (data.Y.any(axis=1), is_new))

    def month(number: int) -> Month:
        rows = np.append(old[N_LABELLED + number * N_KNOWN :][:N_KNOWN], new[number * N_NEW :][:N_NEW])
        rows = random.permutation(rows)
        return Month(with_rows(data, rows), is_new[rows])

    return with_rows(data, old[:N_LABELLED]), month(0), month(1)


def scan(labelled: Dataset, month: Month, encoder: str | None) -> tuple[Scan, Predictions]:
    detector = BatchDetector(features=Features(encoder=encoder)).fit(labelled.X, labelled.Y)
    analysis = detector.analyse(month.batch.X)
    return analysis.to_scan(), predict_labels(labelled, analysis)


def kept(labelled: Dataset, month: Month, rows: Array, predictions: Predictions) -> Dataset:
    """The labelled rows and the accepted ones, with the labels that the kept file gives those."""
    names = (*labelled.label_names, NAME)
    added = [np.isin(names, [NAME, *predictions.beside(row, [NAME])]) for row in rows]
    Y = np.vstack([np.pad(labelled.Y, ((0, 0), (0, 1))), added])
    return Dataset(pool(labelled.X, month.batch.X.iloc[rows]), Y, labelled.feature_names, names)


def after_accepting(labelled: Dataset, month: Month, encoder: str | None) -> tuple[float, float, bool]:
    """The label's recall and precision, and whether it is a candidate again."""
    found, predictions = scan(labelled, month, encoder)
    is_given = np.array([NAME in predictions.labels(row) for row in range(len(month.is_new))])
    n_right = np.sum(is_given & month.is_new)
    return n_right / N_NEW, n_right / max(is_given.sum(), 1), bool(month.holding_the_label(found.candidates))


def after_dismissing(
    labelled: Dataset, first: Month, dismissed: list[Array], second: Month, encoder: str | None
) -> Array:
    """The label's candidates that are recognised, all of them, and the same two counts for other topics.

    The other topics are the scan's other groups, and each known intent's rows as if they were a group.
    """
    remembered = [DismissedGroup("", (), similar.examples_of(first.batch, list(rows))) for rows in dismissed]
    result = scan(labelled, second, encoder)[0]
    groups = [group.rows for group in summary.groups(result).values()]
    groups += [np.flatnonzero(column) for column in second.batch.Y.T if column.any()]
    found = similar.recognised(labelled, second.batch, encoder, remembered, dict(enumerate(groups)))
    is_found = np.isin(np.arange(len(groups)), list(found))
    is_same = np.array([second.is_new[rows].mean() > 0.5 for rows in groups])
    is_wanted = is_same & (np.arange(len(groups)) < len(result.candidates))
    return np.sum([is_found & is_wanted, is_wanted, is_found & ~is_same, ~is_same], axis=1)


def offered(labelled: Dataset, month: Month, rows: Array, encoder: str | None) -> Array:
    """Of the label's rows that are not accepted: how many are among the first 20 offered, and how many."""
    order = similar.most_similar(labelled, month.batch, encoder, rows.tolist(), [])
    return np.array([month.is_new[order[:20]].sum(), month.is_new[order].sum()])


def cells(encoder: str | None) -> Iterator[str]:
    of_candidates, of_leads, recognition, more = [], [], np.zeros(4, int), np.zeros(2, int)
    for labelled, first, second in map(draw, SEEDS):
        found, predictions = scan(labelled, first, encoder)
        candidates = first.holding_the_label(found.candidates)
        if groups := candidates or first.holding_the_label(found.leads):
            rows = np.concatenate(groups)
            result = after_accepting(kept(labelled, first, rows, predictions), second, encoder)
            (of_candidates if candidates else of_leads).append(result)
            recognition += after_dismissing(labelled, first, groups, second, encoder)
            more += offered(labelled, first, rows, encoder)
    recall, precision, again = np.transpose(of_candidates)
    yield f"{len(recall)} of {len(SEEDS)}"
    yield from (f"{share:.1%}" for share in (recall.sum() / len(SEEDS), recall.mean(), precision.mean()))
    yield f"{again.sum():.0f}"
    recall, _, again = np.transpose(of_candidates + of_leads)
    yield f"{len(recall)}, {recall.sum() / len(SEEDS):.1%}, {again.sum():.0f}"
    yield from (f"{part} of {whole}" for part, whole in (more, recognition[:2], recognition[2:]))


def main() -> None:
    header = [
        "By",
        "Draws with a candidate",
        "Recall, 0 without one",
        "Recall with one",
        "Precision",
        "Proposed again",
        "Counting leads: draws, recall, again",
        "Missed rows among 20 more",
        "Dismissed: recognised",
        "Other topics taken for it",
    ]
    print_table(header, ([by, *cells(encoder)] for by, encoder in ENCODERS.items()))


if __name__ == "__main__":
    main()
