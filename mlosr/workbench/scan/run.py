"""Scanning a batch for which nobody holds the answers."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr.data.content_digest import content_digest
from mlosr.data.dataset import Dataset
from mlosr.data.feature_columns import as_strings, text_columns
from mlosr.data.features import Features
from mlosr.data.loading import read_path
from mlosr.data.reading import Reading, ReadOptions
from mlosr.data.splits import with_rows
from mlosr.detection.batch import BatchDetector, scan_with_outputs
from mlosr.detection.scan import Scan
from mlosr.detection.separation import separating_columns
from mlosr.io.fields import DATE
from mlosr.io.roles import AS_LABELLED, CHOSEN
from mlosr.review.file import Origin
from mlosr.review.predictions import Predictions, predict_labels
from mlosr.workbench.experiment.messages import naming_cells
from mlosr.workbench.experiment.row_text import describe_row, row_view_of, shortened

_FEWEST_COLUMNS_OF_AN_EMBEDDING = 8
_LONGEST_ID = 80


@dataclass(frozen=True, eq=False)
class Pair:
    """Labelled rows, and a batch with the same columns."""

    labelled: Dataset
    batch: Dataset
    labelled_file: Reading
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
        return cls(
            labelled.data, new.data, labelled, new, rows, new_rows, texts, new_texts, _has_text(labelled)
        )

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
        return cls(labelled, batch, file, file, old, new, old_texts, new_texts, _has_text(file))

    @classmethod
    def of_paths(
        cls, labelled: str | Path, new: str | Path | None, options: ReadOptions, new_sheet: str | None
    ) -> "Pair":
        """Without `new`, the batch is the rows that have no label."""
        old = read_path(labelled, options, expect_blanks=new is None)
        if new is None:
            return cls.of_blank_tags(old)
        return cls.of_files(old, read_path(new, replace(options, sheet=new_sheet), like=old))

    @cached_property
    def batch_cells(self) -> pd.DataFrame:
        """The batch as its file has it."""
        return self.batch_file.original().iloc[self.batch_rows].reset_index(drop=True)

    @cached_property
    def id_column(self) -> str | None:
        """The batch's first column that is no feature, and gives each row a short name of its own."""
        dates = {column.name for column in self.labelled_file.columns if (column.role, column.why) == DATE}
        cells = self.batch_cells.select_dtypes(exclude=["floating", "datetime", "datetimetz"])
        for column in self.batch_file.columns:
            if column.role == "ignored" and column.name in cells and column.name not in dates:
                names = cells[column.name].astype("string").fillna("")
                if names.is_unique and names.str.len().between(1, _LONGEST_ID).all():
                    return column.name
        return None

    @cached_property
    def searchable_texts(self) -> list[str]:
        cells = self.batch_cells
        words = cells.select_dtypes(exclude="floating").astype("string").fillna("").to_numpy().tolist()
        if row_view_of(self.batch) == "words":
            names = np.array(self.batch.feature_names)
            words = [[*own, *names[row.indices]] for own, row in zip(words, self.batch.X, strict=True)]
        return [" ".join(row).casefold() for row in words]

    @cached_property
    def origin(self) -> Origin:
        labelled = _cells_digest(self.labelled_file, self.labelled_rows)
        batch = _cells_digest(self.batch_file, self.batch_rows)
        return Origin(labelled, batch, self.batch.name, len(self.batch_rows))

    def describe(self, row: int, limit: int, telling: Sequence[str] = ()) -> str:
        """A batch row in a line."""
        if name := self.batch_file.picture_name(self.batch_rows[row]):
            return name
        if self.batch_texts:
            return shortened(self.batch_texts[row], 40 * limit)
        return describe_row(self.batch, row, row_view_of(self.labelled), limit, telling)


@dataclass(frozen=True, eq=False)
class Findings:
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
        return _scan(pair.labelled, pair.batch.X, pair.labelled_texts, pair.batch_texts, encoder)


def _naming_cells_of(file: Dataset) -> AbstractContextManager[None]:
    return naming_cells(file, np.arange(len(file.Y)) + 1, has_sidebar=False)


def _cells_digest(file: Reading, rows: Array) -> str:
    """A digest of the rows as they are written. Review files hold it, so it must never change."""
    cells = file.original().iloc[rows]
    if list(cells.columns) == ["row"]:
        return content_digest(with_rows(file.data, rows))
    numbers = cells.select_dtypes("floating")
    others = cells.drop(columns=numbers.columns).astype("string").fillna("")
    return digest((others.to_numpy().tolist(), np.nan_to_num(numbers.to_numpy(dtype=np.float64))))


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
    scan, outputs = scan_with_outputs(detector, X_new, new_texts)
    separating = separating_columns(labelled.X, X_new, labelled.feature_names)
    return Findings(scan, predict_labels(labelled, outputs), separating, encoder)
