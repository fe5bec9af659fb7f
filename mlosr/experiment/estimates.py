"""Estimates of a method's scores from the training rows alone."""

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr.experiment import Experiment
from mlosr.experiment.problem import Problem
from mlosr.methods import METHODS, Method
from mlosr.scoring import CLASSIFICATION_COLUMNS, Scores
from mlosr.tuning.cross_validation import fold_scores
from mlosr.tuning.trials import hidden_label_auroc


def has_estimate(metric: str) -> bool:
    return metric == "auroc" or metric in CLASSIFICATION_COLUMNS


def how_estimated(metric: str) -> str:
    return "hiding known labels in turn" if metric == "auroc" else "cross-validation"


def estimate(experiment: Experiment, key: str, metric: str) -> float:
    """The method's estimate of a metric that has one. An InputError says why the rows allow none."""
    if metric == "auroc":
        return _hidden_label_auroc(experiment.problem, experiment.method(key))
    return float(by_fold(experiment, key, metric).mean())


def by_fold(experiment: Experiment, key: str, metric: str) -> Array:
    """A classification metric in each fold where it is defined. A metric learner is scored by ML-kNN."""
    folds = _fold_scores(experiment.problem, experiment.method(key), experiment.settings["knn.n_neighbors"])
    values = np.array([scores[metric] for scores in folds])
    if np.isnan(values).all():
        raise InputError(
            f"{CLASSIFICATION_COLUMNS[metric].title} cannot be cross-validated, as the training rows' labels "
            "vary too little. Train on more rows, or make more labels known."
        )
    return values[~np.isnan(values)]


@stage
def _hidden_label_auroc(problem: Problem, method: Method) -> float:
    return hidden_label_auroc(method.make(), problem.X_train, problem.split.Y_train, random_state=method.seed)


@stage
def _fold_scores(problem: Problem, method: Method, n_neighbors: int) -> list[Scores]:
    classifier = method.make()
    if method.kind == "metric learner":
        classifier = METHODS["mlknn"].make(n_neighbors=n_neighbors, metric=classifier)
    return fold_scores(classifier, problem.X_train, problem.split.Y_train, method.seed)
