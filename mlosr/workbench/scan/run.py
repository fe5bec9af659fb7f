"""Scanning a batch for which nobody holds the answers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.ridge import predict
from mlosr.baselines.row_scores import default_ridge
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.reading import Reading
from mlosr.data.splits import take_rows
from mlosr.detection.batch import EVIDENCE_LEVEL, BatchDetector
from mlosr.detection.scan import Scan
from mlosr.detection.separation import separating_columns
from mlosr.workbench.experiment.row_text import label_names


@dataclass(frozen=True, eq=False)
class Pair:
    """Labelled rows, and a batch with the same columns."""

    labelled: Dataset
    batch: Dataset
    batch_file: Reading
    batch_rows: Array
    """The batch's positions in its file."""

    @classmethod
    def of_files(cls, labelled: Reading, new: Reading) -> "Pair":
        return cls(labelled.data, new.data, new, np.arange(new.data.X.shape[0]))

    @classmethod
    def of_blank_tags(cls, file: Reading) -> "Pair":
        data, has_label = file.data, file.data.Y.any(axis=1)
        if has_label.all():
            raise InputError(
                f"Every row of {data.name} has a label, so none is new. Give a second file instead."
            )
        old, new = np.flatnonzero(has_label), np.flatnonzero(~has_label)
        labelled, batch = (replace(data, X=take_rows(data.X, rows), Y=data.Y[rows]) for rows in (old, new))
        return cls(labelled, batch, file, new)


@dataclass(frozen=True, eq=False)
class Findings:
    scan: Scan
    predicted_labels: list[str]
    separating: list[str]

    @property
    def has_evidence(self) -> bool:
        return self.scan.evidence_p_value is not None and self.scan.evidence_p_value <= EVIDENCE_LEVEL

    def flag_counts(self, rate: float) -> str:
        n_rows, n_flagged = len(self.scan.scores), self.scan.flagged(rate).sum()
        return f"{n_flagged:,} of {n_rows:,} rows flagged, about {rate * n_rows:,.0f} expected by chance"

    def columns(self, rate: float) -> pd.DataFrame:
        """What a scan adds to each row of the batch."""
        candidate = pd.Series(pd.NA, range(len(self.scan.scores)), dtype="Int64")
        for number, found in enumerate(self.scan.candidates, start=1):
            candidate[found.rows] = number
        return pd.DataFrame(
            {
                "unknown_score": self.scan.scores,
                "p_value": self.scan.p_values,
                "flagged": self.scan.flagged(rate),
                "candidate": candidate,
                "predicted_labels": self.predicted_labels,
            }
        )


def scan_pair(pair: Pair) -> Findings:
    return _scan(pair.labelled, pair.batch.X)


def annotated(pair: Pair, findings: Findings, rate: float) -> pd.DataFrame:
    """The user's own rows and columns, in their order, and then ours, renamed if a name is taken."""
    own = pair.batch_file.original().iloc[pair.batch_rows].reset_index(drop=True)
    added = findings.columns(rate)
    while added.columns.isin(own.columns).any():
        added.columns = [f"{name}_new" if name in own.columns else name for name in added.columns]
    return pd.concat([own, added], axis=1)


def make_batch_detector(data: Dataset, X: Any, Y: Array) -> BatchDetector:
    return BatchDetector(features=Features()).fit(X, Y, feature_names=data.feature_names)


@stage
def _scan(labelled: Dataset, X_new: Any) -> Findings:
    scan = make_batch_detector(labelled, labelled.X, labelled.Y).scan(X_new)
    predicted = ["; ".join(label_names(row, labelled.label_names)) for row in _known_labels(labelled, X_new)]
    return Findings(scan, predicted, separating_columns(labelled.X, X_new, labelled.feature_names))


def _known_labels(labelled: Dataset, X_new: Any) -> Array:
    """The labels that SLAN's kernel classifier predicts, without the graph that only its vote needs."""
    features = Features()
    ridge = default_ridge(features.fit_transform(labelled.X))
    return predict(ridge.fit(2.0 * labelled.Y - 1), features.transform(X_new)) >= 0
