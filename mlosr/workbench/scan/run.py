"""Scanning a batch for which nobody holds the answers."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.ridge import predict
from mlosr._core.search import nearest
from mlosr.baselines.row_scores import default_ridge
from mlosr.data.dataset import Dataset
from mlosr.data.feature_columns import as_strings, text_columns
from mlosr.data.features import Features
from mlosr.data.reading import Reading
from mlosr.data.splits import with_rows
from mlosr.detection.batch import BatchDetector
from mlosr.detection.scan import Scan
from mlosr.detection.separation import separating_columns
from mlosr.io.roles import AS_LABELLED, CHOSEN
from mlosr.workbench.experiment.messages import naming_cells
from mlosr.workbench.experiment.row_text import describe_row, label_names, row_view_of, shortened

_FEWEST_COLUMNS_OF_AN_EMBEDDING = 8
_ROWS_THAT_PREDICT = 3000
_FEWEST_NEIGHBOURS = 20


@dataclass(frozen=True, eq=False)
class Pair:
    """Labelled rows, and a batch with the same columns."""

    labelled: Dataset
    batch: Dataset
    batch_file: Reading
    labelled_rows: Array
    batch_rows: Array
    """The rows' positions in their files."""
    labelled_texts: list[str] | None
    batch_texts: list[str] | None
    """Each row's text, where the features are the user's own embedding of it."""
    has_text: bool
    """Whether free text is among the features."""

    @classmethod
    def of_files(cls, labelled: Reading, new: Reading) -> "Pair":
        texts, new_texts = _embedded_texts(labelled), _embedded_texts(new)
        if not (texts and new_texts):
            texts = new_texts = None
        rows, new_rows = np.arange(labelled.data.X.shape[0]), np.arange(new.data.X.shape[0])
        return cls(labelled.data, new.data, new, rows, new_rows, texts, new_texts, _has_text(labelled))

    @classmethod
    def of_blank_tags(cls, file: Reading) -> "Pair":
        data, has_label = file.data, file.data.Y.any(axis=1)
        if has_label.all():
            raise InputError(
                f"Every row of {data.name} has a label, so none is new. Give a second file instead."
            )
        old, new = np.flatnonzero(has_label), np.flatnonzero(~has_label)
        labelled, batch = with_rows(data, old), with_rows(data, new)
        texts = _embedded_texts(file)
        old_texts, new_texts = (texts and [texts[row] for row in rows] for rows in (old, new))
        return cls(labelled, batch, file, old, new, old_texts, new_texts, _has_text(file))

    def describe(self, row: int, limit: int) -> str:
        """A batch row in a line."""
        if name := self.batch_file.picture_name(self.batch_rows[row]):
            return name
        if self.batch_texts:
            return shortened(self.batch_texts[row], 40 * limit)
        return describe_row(self.batch, row, row_view_of(self.labelled), limit)


@dataclass(frozen=True, eq=False)
class Findings:
    scan: Scan
    predicted_labels: list[str]
    separating: list[str]

    def flag_counts(self, rate: float) -> str:
        n_rows, n_flagged = len(self.scan.scores), self.scan.flagged(rate).sum()
        return f"{n_flagged:,} of {n_rows:,} rows flagged, about {rate * n_rows:,.0f} expected by chance"

    def columns(self, rate: float) -> pd.DataFrame:
        """What a scan adds to each row of the batch."""
        frame = self.scan.to_frame(rate)
        frame.insert(frame.columns.get_loc("lead"), "predicted_labels", self.predicted_labels)
        return frame


def scan_pair(pair: Pair, encoder: str | None) -> Findings:
    with _naming_cells_of(pair.labelled), _naming_cells_of(pair.batch_file.data):
        return _scan(pair.labelled, pair.batch.X, pair.labelled_texts, pair.batch_texts, encoder)


def _naming_cells_of(file: Dataset) -> AbstractContextManager[None]:
    return naming_cells(file, np.arange(len(file.Y)) + 1, has_sidebar=False)


def annotated(pair: Pair, findings: Findings, rate: float) -> pd.DataFrame:
    """The user's own rows and columns, in their order, and then ours, renamed if a name is taken."""
    own = pair.batch_file.original().iloc[pair.batch_rows].reset_index(drop=True)
    added = findings.columns(rate)
    while added.columns.isin(own.columns).any():
        added.columns = [f"{name}_new" if name in own.columns else name for name in added.columns]
    return pd.concat([own, added], axis=1)


def _has_text(file: Reading) -> bool:
    return any(column.role == "text" for column in file.columns)


def _embedded_texts(file: Reading) -> list[str] | None:
    """The free text that a file of many numbers has beside its features, if any."""
    left_out = [
        column.name
        for column in file.columns
        if column.role == "ignored" and column.why in (CHOSEN, AS_LABELLED)
    ]
    if not left_out or _has_text(file) or file.data.X.shape[1] < _FEWEST_COLUMNS_OF_AN_EMBEDDING:
        return None
    table = file.original().filter(items=left_out)
    positions = text_columns(table)
    return as_strings(table.iloc[:, positions[0]]) if positions else None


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
    scan = detector.scan(X_new, texts=new_texts)
    predicted = [
        "; ".join(label_names(row, labelled.label_names)) for row in _known_labels(labelled, X_new, encoder)
    ]
    return Findings(scan, predicted, separating_columns(labelled.X, X_new, labelled.feature_names))


def _known_labels(labelled: Dataset, X_new: Any, encoder: str | None) -> Array:
    """The labels that SLAN's kernel classifier predicts, without the graph that only its vote needs."""
    features = Features(encoder=encoder)
    X, Y, new = features.fit_transform(labelled.X), labelled.Y, features.transform(X_new)
    n_each = _ROWS_THAT_PREDICT // new.shape[0]
    if len(Y) > 3 * _ROWS_THAT_PREDICT and n_each >= _FEWEST_NEIGHBOURS:
        # For a few rows against very many, those far from the batch would cost much and change little.
        near = np.unique(nearest(new, X, n_each)[1])
        X, Y = X[near], Y[near]
    return predict(default_ridge(X).fit(2.0 * Y - 1), new) >= 0
