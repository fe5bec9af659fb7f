"""SLAN on one split."""

from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlosr import scoring
from mlosr._core.arrays import Array
from mlosr._core.messages import Message
from mlosr.experiment import Experiment
from mlosr.experiment.problem import Problem
from mlosr.experiment.settings.parameters import NUMBERS
from mlosr.scoring import Scores
from mlosr.slan import vote
from mlosr.slan.estimator import SLAN, cautions


@dataclass(frozen=True, eq=False)
class SlanRun:
    """A fitted SLAN, and its outputs for one split's test rows."""

    problem: Problem
    model: SLAN
    label_scores: Array
    predicted: Array
    residuals: Array
    unknown_scores: Array
    flagged: Array

    @property
    def votes(self) -> Array:
        """The number of labels that vote unknown, for each test row."""
        return (self.residuals > self.model.thresholds_).sum(axis=1)

    @property
    def voters(self) -> Array:
        return np.flatnonzero(np.isfinite(self.model.thresholds_))

    @property
    def votes_needed(self) -> int:
        return vote.votes_needed(self.model.thresholds_)

    def cautions(self) -> list[str]:
        """The model's warnings, with only those remedies that are within the sliders' ranges."""
        said: list[str] = []
        for caution in cautions(self.model):
            cause = caution.args[0].cause
            if isinstance(caution, ConvergenceWarning):
                remedies = [*self._move("raise", "gamma"), *self._move("lower", "alpha")]
            else:
                remedies = [*self._move("lower", "mu0"), "choose other features in the data choices"]
            said.append(Message(cause, *remedies))
        return said

    def _move(self, way: str, argument: str) -> list[str]:
        """The advice to raise or lower a slider, unless it is at that end."""
        slider = NUMBERS[f"slan.{argument}"]
        is_at_end = getattr(self.model, argument) == (slider.high if way == "raise" else slider.low)
        return [] if is_at_end else [f"{way} {slider.title.partition(':')[0]}"]

    def rows_between(self, label: int | None, low: float | None, high: float | None) -> tuple[Array, Array]:
        """The test rows above `low` and up to `high`, the highest first, and their values.

        The values are a label's residuals or, without a label, the votes. None is an open end.
        """
        values = self.votes if label is None else self.residuals[:, label]
        is_inside = (values > (-np.inf if low is None else low)) & (
            values <= (np.inf if high is None else high)
        )
        positions = np.flatnonzero(is_inside)[np.argsort(-values[is_inside], kind="stable")]
        return positions, values[positions]

    def recognition(self) -> Scores:
        return scoring.detection_scores(self.problem.split.is_unknown, self.unknown_scores, self.flagged)

    def classification(self, rows: Array | slice = slice(None)) -> Scores:
        Y = self.problem.split.Y_test
        return scoring.classification_scores(Y[rows], self.label_scores[rows], self.predicted[rows])

    def recognition_table(self) -> dict[str, Scores]:
        """The vote's scores and then the trivial answers', by the titles that are shown."""
        is_unknown = self.problem.split.is_unknown
        return {
            "SLAN": self.recognition(),
            "Always known": scoring.constant_answer(is_unknown, flag=False),
            "Chance, as many flags": scoring.chance(is_unknown, float(self.flagged.mean())),
        }

    def classification_table(self) -> dict[str, Scores]:
        split = self.problem.split
        subsets: dict[str, Array | slice] = {
            "known-only": ~split.is_unknown,
            "all rows": slice(None),
        }
        table = {}
        for name, rows in subsets.items():
            table[f"SLAN, {name}"] = self.classification(rows)
            table[f"Frequency, {name}"] = scoring.frequency_baseline(split, rows)
        return table


def run_slan(experiment: Experiment) -> SlanRun:
    problem = experiment.problem
    model = experiment.method("slan").make().fit(problem.X_train, problem.split.Y_train)
    label_scores, residuals = model.decision_function(problem.X_test), model.residuals(problem.X_test)
    ratios = vote.deciding_ratio(residuals, model.thresholds_)
    return SlanRun(problem, model, label_scores, label_scores >= 0, residuals, ratios, ratios > 1)
