"""How each paper divides a data set, and what it measures."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.model_selection import KFold

from mlosr import metrics
from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr.benchmark.published import published
from mlosr.data.catalogue import paper_steps
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.slan_protocol import paper_split, paper_subset, without_features
from mlosr.data.splits import OpenSetSplit, take_rows
from mlosr.scoring import Scores, classification_scores

PROTOCOLS = ("slan", "lsmm")
N_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Outputs:
    """A method's classification and detection outputs for the test rows. Either may be absent."""

    label_scores: Array | None = None
    predicted: Array | None = None
    unknown_scores: Array | None = None
    flagged: Array | None = None
    kept_defaults: bool | None = None
    """For a method that tunes itself, whether it fell back to its defaults."""

    def of_rows(self, rows: Array) -> "Outputs":
        return replace(self, **{name: part[rows] for name, part in vars(self).items() if np.ndim(part)})


def select(protocol: str, data: Dataset) -> Dataset:
    """The part of a data set that the paper uses."""
    if protocol == "slan":
        return paper_subset(data)
    if len(data.Y) < 2 * N_FOLDS:
        raise InputError(f"{data.name} has {len(data.Y)} rows. Ten folds need at least {2 * N_FOLDS}.")
    return without_features(data, paper_steps(data.catalogue_name).lsmm_dropped_features)


def make_split(protocol: str, data: Dataset, number: int, seed: int) -> OpenSetSplit:
    if protocol == "slan":
        return paper_split(data, random_state=seed + number)
    train, test = list(KFold(N_FOLDS, shuffle=True, random_state=seed).split(data.Y))[number]
    positives = data.Y[train].sum(axis=0)
    kept = np.flatnonzero((positives >= 2) & (positives <= len(train) - 2))
    return OpenSetSplit(
        X_train=take_rows(data.X, train),
        Y_train=data.Y[np.ix_(train, kept)],
        X_test=take_rows(data.X, test),
        Y_test=data.Y[np.ix_(test, kept)],
        is_unknown=np.zeros(len(test), bool),
        train_rows=train,
        test_rows=test,
        known_labels=tuple(data.label_names[column] for column in kept),
        unknown_labels=(),
        Y_unknown=np.zeros((len(test), 0), np.int64),
    )


def make_features(protocol: str, data: Dataset) -> Features:
    reduced = protocol == "lsmm" and paper_steps(data.catalogue_name).lsmm_pca
    return Features(kind="none", n_components=0.95 if reduced else None)


def measure(protocol: str, data: Dataset, split: OpenSetSplit, outputs: Outputs) -> list[Scores]:
    """The scores: one line for the LSMM paper, and one for each #label for the SLAN paper."""
    if protocol == "lsmm":
        scores = classification_scores(
            split.Y_test, np.asarray(outputs.label_scores), np.asarray(outputs.predicted)
        )
        return [
            scores | {"coverage": metrics.coverage(split.Y_test, outputs.label_scores, count_unlabelled=True)}
        ]
    lines = [
        measure_batch(split, count, rows, outputs.of_rows(rows))
        for count, rows in batches(data, split).items()
    ]
    return [line for line in lines if line]


def batches(data: Dataset, split: OpenSetSplit) -> dict[int, Array]:
    """For each #label, which of the test rows are in its batch."""
    counts = _batch_sizes(data.catalogue_name, len(split.unknown_labels))
    return {count: split.Y_unknown[:, count:].sum(axis=1) == 0 for count in counts}


def measure_batch(split: OpenSetSplit, count: int, rows: Array, outputs: Outputs) -> Scores:
    """The line of one #label, from the outputs for its rows. Empty if there is nothing to score."""
    line: Scores = {}
    if outputs.label_scores is not None and outputs.predicted is not None:
        line |= classification_scores(split.Y_test[rows], outputs.label_scores, outputs.predicted)
    if count and outputs.unknown_scores is not None and outputs.flagged is not None:
        line["f_measure"] = metrics.f_measure(split.is_unknown[rows], outputs.flagged, positive="known")
        for metric in (metrics.auroc, metrics.aupr, metrics.fpr_at_95_tpr):
            line[metric.__name__] = metric(split.is_unknown[rows], outputs.unknown_scores)
    if outputs.kept_defaults is not None:
        line["kept_defaults"] = int(outputs.kept_defaults)
    return {"unknown_labels": count} | line if line else {}


def _batch_sizes(catalogue_name: str | None, n_unknown: int) -> list[int]:
    """The values of #label: the paper's for one of its sets, and none, half and all for any other."""
    table = published("slan")
    papers = sorted(set(table["unknown_labels"][table["dataset"] == catalogue_name].tolist()))
    return papers if papers and papers[-1] == n_unknown else sorted({0, (n_unknown + 1) // 2, n_unknown})
