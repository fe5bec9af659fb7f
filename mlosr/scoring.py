"""Rows of the metric tables, and the trivial answers that stand beside them."""

from dataclasses import dataclass

import numpy as np

from mlosr import metrics
from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.data.splits import OpenSetSplit

Scores = dict[str, float]


@dataclass(frozen=True)
class MetricColumn:
    """A metric as a table's column: its title, its direction and its explanation."""

    title: str
    higher_is_better: bool
    meaning: str


CLASSIFICATION_COLUMNS = {
    name: MetricColumn(metric.title, metric.higher_is_better, metric.meaning)
    for name, metric in metrics.CLASSIFICATION_METRICS.items()
}
DETECTION_COLUMNS = {
    "auroc": MetricColumn("AUROC", True, "How often an unknown row outscores a known one, at any threshold."),
    "aupr": MetricColumn("AUPR", True, "The mean precision of the flags, over all thresholds."),
    "fpr_at_95_tpr": MetricColumn(
        "FPR95", False, "The false alarms that it takes to catch 95% of unknown rows."
    ),
    "detection_rate": MetricColumn("Caught", True, "The detection rate: the share of unknown rows flagged."),
    "false_alarm_rate": MetricColumn("False alarms", False, "The share of known rows flagged."),
    "f_unknown": MetricColumn("F, unknown", True, "F-measure with unknown rows as the positive class."),
    "f_known": MetricColumn(
        "F, known", True, "F-measure with known rows as the positive class: our reading of the paper's."
    ),
}


@stage
def classification_scores(Y: Array, scores: Array, predicted: Array) -> Scores:
    return {
        name: metric.function(Y, scores if metric.takes_scores else predicted)
        for name, metric in metrics.CLASSIFICATION_METRICS.items()
    }


def frequency_baseline(split: OpenSetSplit, rows: Array | slice) -> Scores:
    """The scores of ranking the labels by how common they are in training, whatever the row."""
    Y = split.Y_test[rows]
    scores = np.tile(split.Y_train.mean(axis=0), (len(Y), 1))
    return classification_scores(Y, scores, scores > 0.5)


def skipped_note(Y: Array, predicted: Array) -> str:
    skipped = metrics.skipped(Y, predicted)
    parts = [
        (
            skipped.rows,
            f"The ranking metrics skip {{:,}} of {len(Y):,} rows, with no known label or with all.",
        ),
        (
            skipped.auc_labels,
            f"Macro AUC skips {{}} of {Y.shape[1]} labels, on none of these rows or on all.",
        ),
        (skipped.f1_labels, f"Macro-F1 skips {{}} of {Y.shape[1]} labels, neither present nor predicted."),
    ]
    return " ".join(sentence.format(count) for count, sentence in parts if count)


@stage
def _ranking_scores(is_unknown: Array, scores: Array) -> Scores:
    return {
        "auroc": metrics.auroc(is_unknown, scores),
        "aupr": metrics.aupr(is_unknown, scores),
        "fpr_at_95_tpr": metrics.fpr_at_95_tpr(is_unknown, scores),
    }


def detection_scores(is_unknown: Array, scores: Array, flagged: Array) -> Scores:
    return _ranking_scores(is_unknown, scores) | {
        "detection_rate": metrics.detection_rate(is_unknown, flagged),
        "false_alarm_rate": metrics.false_alarm_rate(is_unknown, flagged),
        "f_unknown": metrics.f_measure(is_unknown, flagged, positive="unknown"),
        "f_known": metrics.f_measure(is_unknown, flagged, positive="known"),
    }


def constant_answer(is_unknown: Array, *, flag: bool) -> Scores:
    return detection_scores(is_unknown, np.zeros(len(is_unknown)), np.full(len(is_unknown), flag))


def chance(is_unknown: Array, flag_share: float) -> Scores:
    """The expected scores of flagging that share of the rows at random."""
    share = float(is_unknown.mean())

    def harmonic_mean(precision: float, recall: float) -> float:
        return 2 * precision * recall / (precision + recall) if precision + recall else np.nan

    expected = {
        "auroc": 0.5,
        "aupr": share,
        "fpr_at_95_tpr": 0.95,
        "detection_rate": flag_share,
        "false_alarm_rate": flag_share,
        "f_unknown": harmonic_mean(share, flag_share),
        "f_known": harmonic_mean(1 - share, 1 - flag_share),
    }
    undefined = constant_answer(is_unknown, flag=False)
    return {name: np.nan if np.isnan(undefined[name]) else value for name, value in expected.items()}
