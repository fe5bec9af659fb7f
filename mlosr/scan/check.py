"""A check of the scan on the user's own data, by hiding its known labels in turn."""

from dataclasses import dataclass

import numpy as np

from mlosr import metrics
from mlosr._core.arrays import sample_rows
from mlosr._core.background import in_background
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.splits import OpenSetSplit, open_set_split, subsample
from mlosr.data.term_counts import remembering_terms
from mlosr.detection.batch import BatchDetector
from mlosr.detection.scan import Candidate
from mlosr.scan.findings import without_rarest_labels

MAX_ROWS = 3000
TOP = 50

_N_LABELS = 8
_LEAST_POSITIVES = 15


@dataclass(frozen=True)
class HiddenLabelTrial:
    """How well a scan recovered one known label that was hidden from it."""

    label: str
    n_new: int
    n_batch: int
    found: bool
    """Whether the label came out as a candidate, most of whose rows have it."""
    top_precision: float
    auroc: float


@stage
def hide_labels_in_turn(data: Dataset, encoder: str | None) -> list[HiddenLabelTrial]:
    sample = subsample(without_rarest_labels(data), MAX_ROWS)
    counts = sample.Y.sum(axis=0)
    usable = np.flatnonzero((counts >= _LEAST_POSITIVES) & (counts <= len(sample.Y) / 2))
    if len(counts) < 2 or not len(usable):
        raise InputError(
            f"This check needs two labels, one of them on at least {_LEAST_POSITIVES} rows and at most half "
            "of all rows. Label more rows."
        )
    labels = [sample.label_names[column] for column in usable[sample_rows(len(usable), _N_LABELS)]]
    with (
        remembering_terms(data),
        in_background(
            lambda label: _trial(sample, label, encoder), labels, "Hiding labels in turn"
        ) as trials,
    ):
        return trials()


def _trial(data: Dataset, label: str, encoder: str | None) -> HiddenLabelTrial:
    split = open_set_split(data, unknown_labels=[label])
    detector = BatchDetector(features=Features(encoder=encoder)).fit(split.X_train, split.Y_train)
    scan = detector.analyse(split.X_test).to_scan(with_cautions=False)
    return HiddenLabelTrial(
        label,
        n_new=int(split.is_unknown.sum()),
        n_batch=len(split.test_rows),
        found=any(hidden_label_of(candidate, split)[0] for candidate in scan.candidates),
        top_precision=float(split.is_unknown[np.argsort(-scan.scores)[:TOP]].mean()),
        auroc=metrics.auroc(split.is_unknown, scan.scores),
    )


def hidden_label_of(candidate: Candidate, split: OpenSetSplit) -> tuple[str | None, float]:
    """The hidden label that most of a candidate's rows have, if any, and the commonest one's share."""
    shares = split.Y_unknown[candidate.rows].mean(axis=0)
    share = float(shares.max(initial=0))
    return split.unknown_labels[shares.argmax()] if share > 0.5 else None, share
