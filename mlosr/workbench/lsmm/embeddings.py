"""What LSMM's metrics do to the rows and to the features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from mlosr._core.arrays import Array, sample_rows
from mlosr._core.cache import stage
from mlosr._core.search import nearest
from mlosr.lsmm.clusters import find_clusters
from mlosr.methods import Method
from mlosr.workbench.experiment.problem import Problem
from mlosr.workbench.experiment.projection import MAX_POINTS, method_used, project, rotate_to_match
from mlosr.workbench.lsmm.run import LsmmRun, fitted_metric, group_names


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    points: Array
    projection: str | None
    """The one that was run, which may not be the one asked for."""


@dataclass(frozen=True, eq=False)
class Embeddings:
    rows: Array
    """The test rows shown, by position."""
    panels: list[Panel]


@stage
def embed(problem: Problem, learner: Method, label: int, projection: str) -> Embeddings:
    """The test rows under each metric. A panel maps them all by one matrix, so no label moves a row."""
    X_test = problem.X_test
    rows = sample_rows(X_test.shape[0], MAX_POINTS[projection])
    X = X_test[rows]
    reference = project(X, projection)
    panels = [Panel("Euclidean", reference, method_used(X, projection))]
    for title, matrix in _maps(fitted_metric(problem, learner), label).items():
        mapped = X @ matrix.T
        points = rotate_to_match(project(mapped, projection), reference)
        panels.append(Panel(title, points, method_used(mapped, projection)))
    return Embeddings(rows, panels)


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


def stressed_features(run: LsmmRun, label: int, count: int = 10) -> tuple[list[str], dict[str, Array]]:
    """The features that count most under any metric, and each one's share of each metric's spread.

    The dimensions of a text's embedding are left out, as one alone tells a reader nothing.
    """
    problem, shares = run.problem, _shares_of_spread(run, label)
    largest = np.max(list(shares.values())[1:], axis=0)[: _n_readable(run)]
    top = np.argsort(-largest, kind="stable")[:count]
    names = problem.features.get_feature_names_out(problem.data.feature_names)
    return [str(names[column]) for column in top], {title: share[top] for title, share in shares.items()}


def shares_of_meaning(run: LsmmRun, label: int) -> dict[str, float]:
    """The share of each metric's spread that the texts' embeddings hold, if the features have any."""
    start = _n_readable(run)
    if start == run.problem.X_train.shape[1]:
        return {}
    return {title: float(share[start:].sum()) for title, share in _shares_of_spread(run, label).items()}


def _n_readable(run: LsmmRun) -> int:
    features, width = run.problem.features, run.problem.X_train.shape[1]
    return width if features.n_components else width - features.n_embedding_columns_


def _shares_of_spread(run: LsmmRun, label: int) -> dict[str, Array]:
    """A feature's part is its variance times the squared length of its column of the map."""
    variances = StandardScaler(with_mean=False).fit(run.problem.X_train).var_
    parts = {"Euclidean": variances}
    parts |= {
        title: variances * np.sum(matrix**2, axis=0) for title, matrix in _maps(run.metric, label).items()
    }
    return {title: part / (part.sum() or 1) for title, part in parts.items()}


def _maps(metric: Any, label: int) -> dict[str, Array]:
    """The global map, and the label's local ones if the metric has any."""
    maps, names = {"Global": metric.components_}, group_names(metric)
    if names:
        local = metric.components_ + metric.local_components_[label]
        maps |= dict(zip(names, local, strict=True))
    return maps
