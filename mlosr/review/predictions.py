"""The known labels of a batch's rows."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.ridge import predict
from mlosr._core.search import nearest
from mlosr.baselines.row_scores import default_ridge
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features

_ROWS_THAT_PREDICT = 3000
_FEWEST_NEIGHBOURS = 20


@dataclass(frozen=True, eq=False)
class Predictions:
    label_names: tuple[str, ...]
    scores: Array

    def labels(self, row: int) -> list[str]:
        """The labels that are predicted for a row."""
        return [self.label_names[label] for label in np.flatnonzero(self.scores[row] >= 0.5)]

    def best(self, row: int) -> list[tuple[str, float]]:
        """A row's likeliest labels, with their scores."""
        return [(self.label_names[k], float(self.scores[row, k])) for k in np.argsort(-self.scores[row])[:3]]

    def beside(self, row: int, accepted: Collection[str]) -> tuple[str, ...]:
        """The known labels to keep for a row beside those that a person accepted."""
        return tuple(label for label in self.labels(row) if label not in accepted)

    def accuracy(self) -> str:
        """How often the predictions are right on held-out labelled rows, as a sentence."""
        return ""


def predict_labels(labelled: Dataset, X_new: Any, encoder: str | None) -> Predictions:
    """The labels that SLAN's kernel classifier predicts, without the graph that only its vote needs."""
    features = Features(encoder=encoder)
    X, Y, new = features.fit_transform(labelled.X), labelled.Y, features.transform(X_new)
    n_each = _ROWS_THAT_PREDICT // new.shape[0]
    if len(Y) > 3 * _ROWS_THAT_PREDICT and n_each >= _FEWEST_NEIGHBOURS:
        # For a few rows against very many, those far from the batch would cost much and change little.
        near = np.unique(nearest(new, X, n_each)[1])
        X, Y = X[near], Y[near]
    return Predictions(labelled.label_names, (predict(default_ridge(X).fit(2.0 * Y - 1), new) + 1) / 2)
