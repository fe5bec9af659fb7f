"""Why one test row looks known or unknown: what rebuilds it, and what lies near it."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, dense
from mlosr.data.feature_text import terms
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.run import LsmmRun
from mlosr.experiment.problem import Problem
from mlosr.experiment.slan import run_slan


@dataclass(frozen=True, eq=False)
class Reconstruction:
    """A test row, and its approximation by a weighted sum of training rows."""

    row: Array
    rebuilt: Array
    feature_names: Array
    training_rows: Array
    """The training rows used, as positions in the data set, the heaviest first."""
    weights: Array
    n_embedding_columns: int = 0

    @property
    def n_readable(self) -> int:
        """The number of named features. They precede the embedding, whose dimensions have no names."""
        return len(self.row) - self.n_embedding_columns

    @property
    def left_over(self) -> Array:
        return self.row - self.rebuilt

    @property
    def left_over_share(self) -> float:
        """The share of the row's squared length that is left over."""
        return float(np.sum(self.left_over**2) / (np.sum(self.row**2) or 1))

    @property
    def left_over_share_of_embedding(self) -> float:
        """The same share for the embedding alone."""
        meaning = slice(self.n_readable, None)
        return float(np.sum(self.left_over[meaning] ** 2) / (np.sum(self.row[meaning] ** 2) or 1))


def reconstruct_row(experiment: Experiment, position: int, *, drawn: bool) -> Reconstruction:
    """SLAN's weights for a test row, applied to features that a person can read.

    Those are the features before any PCA and, for a row that is drawn, before standardising.
    """
    run = run_slan(experiment)
    weights = dense(run.model.reconstruction_weights(run.problem.X_test[[position]]))[0]
    kind = run.problem.features.kind_
    unscaled = drawn and kind == "standardise"
    changes = {"features.components": 0, "features.kind": "none" if unscaled else run.problem.features.kind}
    readable = experiment.varied(changes).problem
    # The steps left out subtract the training mean, and the weights do not add up to 1.
    was_centred = unscaled or run.problem.features.n_components
    centre = dense(readable.X_train.mean(axis=0)) if was_centred else 0
    used = np.argsort(-np.abs(weights), kind="stable")[: np.count_nonzero(weights)]
    return Reconstruction(
        row=dense(readable.X_test[[position]])[0],
        rebuilt=weights @ readable.X_train + (1 - weights.sum()) * centre,
        feature_names=readable.features.get_feature_names_out(readable.data.feature_names),
        training_rows=run.problem.split.train_rows[used],
        weights=weights[used],
        n_embedding_columns=readable.features.n_embedding_columns_,
    )


def unseen_words(problem: Problem, position: int) -> list[str]:
    """The words of a raw text that are outside the training vocabulary, and so have no feature."""
    X = problem.split.X_test
    vocabulary = {word for text in problem.split.X_train.iloc[:, 0].dropna() for word in terms(text)}
    return [
        word
        for word in dict.fromkeys(terms(X.iloc[:, 0].fillna("").iloc[position]))
        if word not in vocabulary
    ]


def neighbours(run: LsmmRun, position: int, label: int, count: int) -> dict[str, tuple[Array, Array]]:
    """The nearest training rows' positions in the data set and their distances, under each metric."""
    row = run.problem.X_test[[position]]
    found = {
        "Euclidean distance": run.euclidean.kneighbors(row),
        run.learner.title: run.learned.kneighbors(row, label=label),
    }
    return {
        name: (run.problem.split.train_rows[indices[0, :count]], distances[0, :count])
        for name, (distances, indices) in found.items()
    }
