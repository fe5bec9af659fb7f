"""What a scan finds in a pair of files, before anything is decided."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.cache import stage
from mlosr.data.cell_errors import naming_cells
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.detection.batch import BatchDetector
from mlosr.detection.scan import Candidate, Scan
from mlosr.scan.inputs import Pair
from mlosr.scan.leaky_columns import separating_columns
from mlosr.scan.predictions import Predictions, predict_labels


@dataclass(frozen=True, eq=False)
class Findings:
    """A batch's scan, with the predictions of its known labels."""

    scan: Scan
    predictions: Predictions
    separating: list[str]
    encoder: str | None

    def flag_counts(self, rate: float) -> str:
        n_rows, n_flagged = len(self.scan.scores), self.scan.flagged(rate).sum()
        return f"{n_flagged:,} of {n_rows:,} rows flagged, about {rate * n_rows:,.0f} expected by chance"

    def columns(self, rate: float) -> pd.DataFrame:
        """What a scan adds to each row of the batch."""
        frame = self.scan.to_frame(rate)
        predicted = ["; ".join(self.predictions.labels(row)) for row in range(len(frame))]
        frame.insert(frame.columns.get_loc("lead"), "predicted_labels", predicted)
        frame["best_labels"] = [
            "; ".join(f"{label} ({score:.2f})" for label, score in self.predictions.best(row))
            for row in range(len(frame))
        ]
        return frame


def scan_pair(pair: Pair, encoder: str | None) -> Findings:
    with _naming_cells_of(pair.labelled), _naming_cells_of(pair.batch_file.data):
        findings = _scan(pair.labelled, pair.batch.X, pair.labelled_texts, pair.batch_texts, encoder)
    if (pictures := pair.labelled_file.table.pictures) and pictures.embedding:
        dimensions = {pair.labelled_file.table.names[column] for column in pictures.embedding}
        findings = replace(findings, scan=_without_names(findings.scan, dimensions))
    counted = pair.batch_tags.shifts(pair.labelled)
    return findings if counted is None else replace(findings, scan=replace(findings.scan, shifts=counted))


def _without_names(scan: Scan, names: set[str]) -> Scan:
    def unnamed(groups: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
        return tuple(
            replace(group, top_features=tuple(name for name in group.top_features if name not in names))
            for group in groups
        )

    return replace(scan, candidates=unnamed(scan.candidates), leads=unnamed(scan.leads))


def _naming_cells_of(file: Dataset) -> AbstractContextManager[None]:
    return naming_cells(file, np.arange(len(file.Y)) + 1, has_sidebar=False)


@stage
def _scan(
    labelled: Dataset, X_new: Any, texts: list[str] | None, new_texts: list[str] | None, encoder: str | None
) -> Findings:
    detector = BatchDetector(features=Features(encoder=encoder))
    detector.fit(
        labelled.X,
        labelled.Y,
        feature_names=labelled.feature_names,
        label_names=labelled.label_names,
        texts=texts,
    )
    analysis = detector.analyse(X_new, texts=new_texts)
    separating = separating_columns(labelled.X, X_new, labelled.feature_names)
    return Findings(analysis.to_scan(), predict_labels(labelled, analysis), separating, encoder)
