"""The kNN classifiers on one split, with and without LSMM's metrics."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from mlosr import baselines
from mlosr._core.arrays import Array
from mlosr._core.cache import is_cached, stage
from mlosr.experiments import scoring
from mlosr.experiments.problem import PROBLEM_SECTIONS, Problem, prepare
from mlosr.experiments.scoring import Scores
from mlosr.experiments.settings import Settings
from mlosr.lsmm.estimator import LSMM, PRESETS
from mlosr.neighbors import BRkNN, MLkNN

CLASSIFIERS = {"ML-kNN": MLkNN, "BR-kNN": BRkNN}
METRIC_SECTIONS = (*PROBLEM_SECTIONS, "metric", "lsmm")
LSMM_SECTIONS = (*METRIC_SECTIONS, "knn")

_WORK_OF_A_SHORT_WAIT = 3e7


@dataclass(frozen=True, eq=False)
class LsmmRun:
    problem: Problem
    euclidean: MLkNN
    learned: MLkNN
    decisions: dict[str, Array]
    """The test rows' scores, cut at 0, under names such as "ML-kNN, LSMM"."""

    @property
    def metric(self) -> Any:
        return self.learned.metric_.estimator

    def scored_rows(self, which: str) -> Array | slice:
        return ~self.problem.split.is_unknown if which == "known" else slice(None)

    def table(self, which_rows: str) -> dict[str, Scores]:
        rows = self.scored_rows(which_rows)
        Y = self.problem.split.Y_test[rows]
        return {
            name: scoring.classification_scores(Y, scores[rows], scores[rows] > 0)
            for name, scores in self.decisions.items()
        }

    def is_nearly_global(self) -> bool:
        if not isinstance(self.metric, LSMM):
            return False
        corrections = np.linalg.norm(self.metric.local_components_, axis=(2, 3))
        return bool(corrections.max() < 0.02 * np.linalg.norm(self.metric.components_))

    def agreement(self, label: int) -> dict[str, float]:
        """How often a test row's neighbours share its value of the label, under each metric.

        Rows with and without the label count equally, so 0.5 is chance however rare the label is.
        """
        X, split = self.problem.X_test, self.problem.split
        neighbours = {
            "euclidean": self.euclidean.kneighbors(X)[1],
            "global": self.learned.kneighbors(X)[1],
        }
        if group_names(self.metric):
            neighbours["local"] = self.learned.kneighbors(X, label=label)[1]
        truth = split.Y_test[:, label]
        if truth.min() == truth.max():
            return dict.fromkeys(neighbours, np.nan)
        shares = {name: split.Y_train[rows, label].mean(axis=1) for name, rows in neighbours.items()}
        return {
            name: float(share[truth == 1].mean() + 1 - share[truth == 0].mean()) / 2
            for name, share in shares.items()
        }


def group_names(metric: Any) -> list[str]:
    """Of a label's local metrics."""
    if not isinstance(metric, LSMM):
        return ["Local"] if hasattr(metric, "local_components_") else []
    if metric.partition == "semantic":
        return ["Local: rows without it", "Local: rows with it"]
    return [f"Local: cluster {group + 1}" for group in range(metric.n_clusters)]


def make_lsmm(settings: Settings) -> LSMM:
    return LSMM(**settings.section("lsmm"), random_state=settings["seed"])


def make_metric(settings: Settings) -> Any:
    """LSMM's rivals keep their own defaults, except for the rank and the iterations."""
    size = {name: settings[f"lsmm.{name}"] for name in ("n_components", "max_iter")}
    if settings["metric.learner"] == "LIMIC":
        return baselines.LIMIC(**size)
    if settings["metric.learner"] == "LJE":
        return baselines.LJE(**size, random_state=settings["seed"])
    return make_lsmm(settings)


def preset(name: str, n_features: int) -> dict[str, object]:
    """The settings that a preset changes. Settings hold full rank as a number."""
    arguments = PRESETS[name] | {"n_components": PRESETS[name]["n_components"] or n_features}
    return {f"lsmm.{argument}": value for argument, value in arguments.items()}


def run_lsmm(settings: Settings) -> LsmmRun:
    return _run(settings.only(*LSMM_SECTIONS))


def preview_iterations(settings: Settings) -> list[int]:
    """The shorter fits that are worth showing first. None are if the fit is small, or already done."""
    problem, iterations = prepare(settings), settings["lsmm.max_iter"]
    (m, d), q = problem.X_train.shape, len(problem.split.known_labels)
    work = (m + d) * q * min(settings["lsmm.n_components"], d) * iterations
    if work < _WORK_OF_A_SHORT_WAIT or is_cached(_fitted_metric, settings.only(*METRIC_SECTIONS)):
        return []
    return [step for step in (4, 25) if 4 * step <= iterations]


def fitted_metric(settings: Settings) -> Any:
    return _fitted_metric(settings.only(*METRIC_SECTIONS))


@stage
def _fitted_metric(settings: Settings) -> Any:
    problem = prepare(settings)
    return make_metric(settings).fit(problem.X_train, problem.split.Y_train)


@stage
def _run(settings: Settings) -> LsmmRun:
    problem = prepare(settings)
    # The classifiers would fit their own copies, each hashing the data to find the same result.
    metric, learner = FrozenEstimator(fitted_metric(settings)), settings["metric.learner"]
    models = {
        f"{name}, {distance}": classifier(metric=measure, **settings.section("knn"))
        for name, classifier in CLASSIFIERS.items()
        for distance, measure in (("Euclidean", "euclidean"), (learner, metric))
    }
    decisions = {
        name: model.fit(problem.X_train, problem.split.Y_train).decision_function(problem.X_test)
        for name, model in models.items()
    }
    return LsmmRun(problem, models["ML-kNN, Euclidean"], models[f"ML-kNN, {learner}"], decisions)
