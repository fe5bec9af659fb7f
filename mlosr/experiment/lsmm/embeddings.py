"""The test rows in the plane, under Euclidean distance and under what was learned."""

from dataclasses import dataclass, replace

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.search import nearest
from mlosr.baselines import KNNDistance
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.layouts import EmbeddingLayout, clearest_view, lay_out, shown_rows
from mlosr.experiment.lsmm.run import fitted_metric, maps_of
from mlosr.experiment.problem import Problem
from mlosr.lsmm.clusters import find_clusters
from mlosr.methods import Method
from mlosr.metrics import auroc

_SHARES_OF_THE_FIT = (0, 1 / 16, 1 / 8, 1 / 4, 1 / 2)


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Two-dimensional layouts of the test rows. Each uses one map for all rows, whatever their labels."""

    problem: Problem
    learner: Method
    label: int
    view: str

    @classmethod
    def of(cls, experiment: Experiment) -> "Embeddings":
        problem, learner, settings = experiment.problem, experiment.metric_learner, experiment.settings
        label, view = problem.label_index(settings["view.label"]), settings["view.map"]
        if view == "auto" and settings["view.projection"] == "tsne":
            view = "tsne"
        elif view == "auto":
            view = clearest_view(problem, label)
        return cls(problem, learner, label, view)

    @property
    def rows(self) -> Array:
        """The test rows shown, by position."""
        return shown_rows(self.problem, self.view)

    def euclidean(self) -> EmbeddingLayout:
        return self._lay_out(None)

    def learned(self, title: str) -> EmbeddingLayout:
        """The layout under one of the learned maps, by its title."""
        return self._under(self.learner, title).aligned_to(self.euclidean())

    def panels(self) -> dict[str, EmbeddingLayout]:
        titles = maps_of(fitted_metric(self.problem, self.learner), self.label)
        return {"Euclidean": self.euclidean()} | {title: self.learned(title) for title in titles}

    def distance_aurocs(self, title: str) -> tuple[float, float]:
        """How far the unknown rows stand from the known, under Euclidean distance and a learned map."""
        matrix = maps_of(fitted_metric(self.problem, self.learner), self.label)[title]
        return _distance_auroc(self.problem, None), _distance_auroc(self.problem, matrix)

    def earlier_iterations(self) -> list[int]:
        """The iterations that the animation shows. They are densest at the start, where most changes."""
        if "max_iter" not in self.learner.arguments:
            return []
        metric = fitted_metric(self.problem, self.learner)
        last = getattr(metric, "n_iter_", self.learner.arguments["max_iter"])
        return sorted({int(share * last) for share in _SHARES_OF_THE_FIT} - {last})

    def earlier_layouts(self, title: str) -> list[EmbeddingLayout]:
        """The layout at each of `earlier_iterations`. These fits together cost less than one whole fit."""
        layouts = [self.learned(title)]
        for iteration in reversed(self.earlier_iterations()):
            shorter = replace(self.learner, arguments={**self.learner.arguments, "max_iter": iteration})
            layouts.insert(0, self._under(shorter, title).aligned_to(layouts[0]))
        return layouts[:-1]

    def _under(self, learner: Method, title: str) -> EmbeddingLayout:
        return self._lay_out(maps_of(fitted_metric(self.problem, learner), self.label)[title])

    def _lay_out(self, matrix: Array | None) -> EmbeddingLayout:
        return lay_out(self.problem, matrix, self.view, self.label if self.view == "label" else None)


@stage
def _distance_auroc(problem: Problem, matrix: Array | None) -> float:
    """kNN distance's AUROC on all test rows, in the full space of a map. NaN if no row is unknown."""
    training, test = problem.X_train, problem.X_test
    if matrix is not None:
        training, test = training @ matrix.T, test @ matrix.T
    return auroc(problem.split.is_unknown, -KNNDistance().fit(training).score_samples(test))


def colour_groups(
    problem: Problem, rows: Array, colour_by: str, label: int, lsmm: Method
) -> dict[str, Array]:
    """Which of the rows shown belong to each colour, by the colour's name."""
    split = problem.split
    if colour_by == "unknown":
        return {"known": ~split.is_unknown[rows], "unknown": split.is_unknown[rows]}
    if colour_by == "label":
        has_label, name = split.Y_test[rows, label] == 1, split.known_labels[label]
        return {f"without {name}": ~has_label, f"with {name}": has_label}
    X_train = problem.X_train
    clusters = find_clusters(X_train, lsmm.arguments["n_clusters"], lsmm.seed)
    used = np.unique(clusters)
    centres = np.vstack([X_train[clusters == cluster].mean(axis=0) for cluster in used])
    closest = nearest(problem.X_test[rows], centres, 1)[1][:, 0]
    return {f"cluster {cluster + 1}": closest == position for position, cluster in enumerate(used)}
