"""The kNN classifiers on one split, with and without a learned metric."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.frozen import FrozenEstimator

from mlosr import scoring
from mlosr._core.arrays import Array
from mlosr._core.cache import is_cached, stage
from mlosr.experiment import Experiment
from mlosr.experiment.problem import Problem
from mlosr.lsmm.estimator import LSMM, PRESETS
from mlosr.methods import METHODS, Method, of_kind
from mlosr.metrics import macro_auc
from mlosr.neighbors import MLkNN
from mlosr.scoring import Scores

Distance = Literal["euclidean", "learned"]

GLOBAL = "Global"

_WORK_OF_A_SHORT_WAIT = 3e7
_SMALLEST_VISIBLE_SHIFT = 0.05
_PARTING_LAMBDA1S = (0.01, 0.001)


@dataclass(frozen=True, eq=False)
class LsmmRun:
    """The kNN classifiers' results on one split, under Euclidean and learned distance."""

    problem: Problem
    learner: Method
    euclidean: MLkNN
    learned: MLkNN
    decisions: dict[tuple[str, Distance], Array]
    """The test rows' scores, cut at 0, by the classifier's key and the distance."""

    @property
    def metric(self) -> Any:
        return self.learned.metric_.estimator

    def scored_rows(self, which: str) -> Array | slice:
        return ~self.problem.split.is_unknown if which == "known" else slice(None)

    def title(self, classifier: str, distance: Distance) -> str:
        return f"{METHODS[classifier].title}, {self.learner.title if distance == 'learned' else 'Euclidean'}"

    def scores(self, distance: Distance, which_rows: str = "all", classifier: str = "mlknn") -> Scores:
        rows = self.scored_rows(which_rows)
        decisions = self.decisions[classifier, distance][rows]
        return scoring.classification_scores(self.problem.split.Y_test[rows], decisions, decisions > 0)

    def table(self, which_rows: str) -> dict[str, Scores]:
        """Every classifier's scores under both distances, by the titles that are shown."""
        return {
            self.title(classifier, distance): self.scores(distance, which_rows, classifier)
            for classifier, distance in self.decisions
        }

    def auc_by_label(self, which_rows: str) -> dict[str, tuple[float, float]]:
        """ML-kNN's AUC under Euclidean and learned distance, for labels that have one, by falling gain."""
        rows, split = self.scored_rows(which_rows), self.problem.split
        Y = split.Y_test[rows]
        before, after = self.decisions["mlknn", "euclidean"][rows], self.decisions["mlknn", "learned"][rows]
        aucs = {
            name: (macro_auc(Y[:, [p]], before[:, [p]]), macro_auc(Y[:, [p]], after[:, [p]]))
            for p, name in enumerate(split.known_labels)
            if 0 < Y[:, p].sum() < len(Y)
        }
        return dict(sorted(aucs.items(), key=lambda item: item[1][0] - item[1][1]))

    def neighbours(self, label: int) -> dict[str, Array]:
        """Each test row's K nearest training rows, under each kind of metric."""
        X = self.problem.X_test
        found = {"euclidean": self.euclidean.kneighbors(X)[1], "global": self.learned.kneighbors(X)[1]}
        if group_names(self.metric):
            found["local"] = self.learned.kneighbors(X, label=label)[1]
        return found

    def agreement(self, label: int) -> dict[str, float]:
        """How often a test row's neighbours share its value of the label, under each metric.

        Rows with and without the label count equally, so 0.5 is chance however rare the label is.
        """
        split, neighbours = self.problem.split, self.neighbours(label)
        truth = split.Y_test[:, label]
        if truth.min() == truth.max():
            return dict.fromkeys(neighbours, np.nan)
        shares = {name: split.Y_train[rows, label].mean(axis=1) for name, rows in neighbours.items()}
        return {
            name: float(share[truth == 1].mean() + 1 - share[truth == 0].mean()) / 2
            for name, share in shares.items()
        }


def group_names(metric: Any) -> list[str]:
    """The titles of a label's local metrics."""
    if not isinstance(metric, LSMM):
        return ["Local"] if hasattr(metric, "local_components_") else []
    if metric.partition == "semantic":
        return ["Local: rows without it", "Local: rows with it"]
    return [f"Local: cluster {group + 1}" for group in range(metric.n_clusters)]


def maps_of(metric: Any, label: int) -> dict[str, Array]:
    """The global map, and the label's local ones if the metric has any, by their titles."""
    maps = {GLOBAL: metric.components_}
    # With many labels and features, `local_components_` would multiply out gigabytes.
    identity = sparse.eye_array(metric.components_.shape[1], format="csr")
    for group, name in enumerate(group_names(metric)):
        maps[name] = metric.local_transform(identity, label=label, group=group).T
    return maps


def distinct_maps(problem: Problem, learner: Method, label: int) -> dict[str, Array]:
    """The global map, and those local ones that put the training rows visibly elsewhere."""
    maps = maps_of(fitted_metric(problem, learner), label)

    def spread(matrix: Array) -> float:
        return float(np.sqrt((problem.X_train @ matrix.T).var(axis=0).sum()))

    least = _SMALLEST_VISIBLE_SHIFT * spread(maps[GLOBAL])
    return {
        title: matrix
        for title, matrix in maps.items()
        if title == GLOBAL or spread(matrix - maps[GLOBAL]) > least
    }


def lower_lambda1s(learner: Method) -> list[float]:
    """The values of λ₁ that might separate the local metrics from the global one, highest first."""
    if learner.key != "LSMM" or learner.arguments["max_iter"] == 0:
        return []
    return [value for value in _PARTING_LAMBDA1S if value < learner.arguments["lambda1"]]


def separating_lambda1(problem: Problem, learner: Method, label: int) -> float:
    """The highest of `lower_lambda1s` that separates this label's local metrics, or else the lowest."""
    *higher, lowest = lower_lambda1s(learner)
    for value in higher:
        trial = replace(learner, arguments={**learner.arguments, "lambda1": value})
        if len(distinct_maps(problem, trial, label)) > 1:
            return value
    return lowest


def preset(name: str, n_features: int) -> dict[str, object]:
    """The settings that a preset changes. Settings hold full rank as a number."""
    arguments = PRESETS[name] | {"n_components": PRESETS[name]["n_components"] or n_features}
    return {f"lsmm.{argument}": value for argument, value in arguments.items()}


def run_lsmm(experiment: Experiment) -> LsmmRun:
    return _run(experiment.problem, experiment.metric_learner, experiment.settings["knn.n_neighbors"])


def preview_iterations(problem: Problem, learner: Method) -> list[int]:
    """The lengths of the shorter fits that are worth showing first: none if the fit is small or done."""
    (m, d), q = problem.X_train.shape, len(problem.split.known_labels)
    iterations = learner.arguments.get("max_iter", 0)
    work = (m + d) * q * min(learner.arguments.get("n_components", d), d) * iterations
    if work < _WORK_OF_A_SHORT_WAIT or is_cached(fitted_metric, problem, learner):
        return []
    return [step for step in (4, 25) if 4 * step <= iterations]


@stage
def fitted_metric(problem: Problem, learner: Method) -> Any:
    return learner.make().fit(problem.X_train, problem.split.Y_train)


@stage
def _run(problem: Problem, learner: Method, n_neighbors: int) -> LsmmRun:
    # The classifiers would fit their own copies, each hashing the data to find the same result.
    metrics: dict[Distance, Any] = {
        "euclidean": "euclidean",
        "learned": FrozenEstimator(fitted_metric(problem, learner)),
    }
    models = {
        (key, distance): classifier.make(n_neighbors=n_neighbors, metric=metric)
        for key, classifier in of_kind("neighbour classifier").items()
        for distance, metric in metrics.items()
    }
    decisions = {
        key: model.fit(problem.X_train, problem.split.Y_train).decision_function(problem.X_test)
        for key, model in models.items()
    }
    return LsmmRun(problem, learner, models["mlknn", "euclidean"], models["mlknn", "learned"], decisions)
