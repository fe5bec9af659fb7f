"""What a scan finds in a pair of files, before anything is decided."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.data.cell_errors import naming_cells
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.term_counts import remembering_terms
from mlosr.detection.batch import BatchDetector
from mlosr.detection.batch.analysis import Analysis
from mlosr.detection.scan import Candidate, Scan
from mlosr.scan.backtests import backtesting, judged_by_the_past
from mlosr.scan.inputs import Pair
from mlosr.scan.leaky_columns import separating_columns
from mlosr.scan.predictions import Predictions, predict_labels
from mlosr.scan.topics import TopicSpace, with_history

_MOST_LABELS = 400
_ROWS_OF_A_COMMON_LABEL = 10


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
    labelled, batch = pair.compared.labelled, pair.compared.batch
    texts = pair.labelled_texts, pair.batch_texts
    with _naming_cells_of(pair.labelled), _naming_cells_of(pair.batch_file.data), remembering_terms(labelled):
        findings = _scan(
            labelled, batch.X, *texts, pair.dates.values, pair.is_added, pair.is_untagged, encoder
        )
    if (pictures := pair.labelled_file.table.pictures) and pictures.embedding:
        dimensions = {pair.labelled_file.table.names[column] for column in pictures.embedding}
        scan = _with_groups(findings.scan, lambda group: _without_names(group, dimensions))
        findings = replace(findings, scan=scan)
    counted = pair.batch_tags.shifts(pair.tagged)
    return findings if counted is None else replace(findings, scan=replace(findings.scan, shifts=counted))


def without_rarest_labels(data: Dataset) -> Dataset:
    """The data with at most 400 labels, as far as dropping those on under 10 rows achieves that."""
    counts = data.Y.sum(axis=0)
    is_kept = counts >= _ROWS_OF_A_COMMON_LABEL
    is_kept[np.argsort(-counts, kind="stable")[:_MOST_LABELS]] = True
    if is_kept.all():
        return data
    return replace(data, Y=data.Y[:, is_kept], label_names=tuple(compress(data.label_names, is_kept)))


def _without_names(group: Candidate, names: set[str]) -> Candidate:
    return replace(group, top_features=tuple(name for name in group.top_features if name not in names))


def _naming_cells_of(file: Dataset) -> AbstractContextManager[None]:
    return naming_cells(file, np.arange(len(file.Y)) + 1, has_feature_menu=False)


@stage
def _scan(
    whole: Dataset,
    X_new: Any,
    texts: list[str] | None,
    new_texts: list[str] | None,
    dates: Array | None,
    is_added: Array,
    is_untagged: Array,
    encoder: str | None,
) -> Findings:
    labelled = without_rarest_labels(whole)
    detector = BatchDetector(features=Features(encoder=encoder))
    detector.fit(
        labelled.X,
        labelled.Y,
        feature_names=labelled.feature_names,
        label_names=labelled.label_names,
        texts=texts,
    )
    labelled_dates = None if dates is None else dates[: len(labelled.Y)]
    with backtesting(labelled, labelled_dates, is_added, X_new.shape[0], encoder) as past_scans:
        analysis = detector.analyse(X_new, texts=new_texts)
        scan = _with_topics_described(analysis, labelled, dates)
        tagged = analysis.without_untagged(is_untagged)
        predictions = predict_labels(labelled, tagged)
        if tagged is not analysis:
            scan = replace(scan, shifts=tagged.to_scan(with_cautions=False).shifts)
            predictions = replace(predictions, n_untagged=int(is_untagged.sum()))
        past = past_scans()
    scan = _with_groups(
        judged_by_the_past(scan, past, None if dates is None else dates[len(labelled.Y) :]),
        lambda group: _with_story(group, predictions),
    )
    if labelled is not whole:
        way = f"the {len(labelled.label_names):,} commonest of the {len(whole.label_names):,} labels"
        scan = replace(scan, approximations=(*scan.approximations, way))
    separating = separating_columns(labelled.X, X_new, labelled.feature_names)
    return Findings(scan, predictions, separating, encoder)


def _with_topics_described(analysis: Analysis, labelled: Dataset, dates: Array | None) -> Scan:
    scan, rows, space = analysis.to_scan(), analysis.rows, TopicSpace(analysis.rows)
    is_sample = (rows.of_training < 0).any()
    X = analysis.features.transform(labelled.X) if is_sample else rows.X[rows.of_training]
    X_new = rows.X[rows.of_batch]

    def described(group: Candidate) -> Candidate:
        return with_history(replace(group, explained=space.explained(group.rows)), space, X, X_new, dates)

    return _with_groups(scan, described)


def _with_story(group: Candidate, predictions: Predictions) -> Candidate:
    if group.stands_out or group.nearest_label is None:
        return group
    scores = predictions.scores[group.rows, predictions.label_names.index(group.nearest_label)]
    return replace(group, story_under=group.nearest_label) if np.median(scores) > 0.5 else group


def _with_groups(scan: Scan, change: Callable[[Candidate], Candidate]) -> Scan:
    return replace(scan, candidates=tuple(map(change, scan.candidates)), leads=tuple(map(change, scan.leads)))
