"""Feature importances under each metric."""

import numpy as np
from sklearn.preprocessing import StandardScaler

from mlosr._core.arrays import Array
from mlosr.experiment.lsmm.run import LsmmRun, maps_of


def top_features(run: LsmmRun, label: int, count: int = 10) -> tuple[list[str], dict[str, Array]]:
    """The most important features under any metric, and each one's share of each metric's variance.

    The dimensions of a text's embedding are left out, as one alone tells a reader nothing.
    """
    problem, shares = run.problem, _variance_shares(run, label)
    largest = np.max(list(shares.values())[1:], axis=0)[: _n_readable(run)]
    top = np.argsort(-largest, kind="stable")[:count]
    names = problem.features.get_feature_names_out(problem.data.feature_names)
    return [str(names[column]) for column in top], {title: share[top] for title, share in shares.items()}


def embedding_shares(run: LsmmRun, label: int) -> dict[str, float]:
    """The share of each metric's variance that is due to the text embeddings, if there are any."""
    start = _n_readable(run)
    if start == run.problem.X_train.shape[1]:
        return {}
    return {title: float(share[start:].sum()) for title, share in _variance_shares(run, label).items()}


def _n_readable(run: LsmmRun) -> int:
    features, width = run.problem.features, run.problem.X_train.shape[1]
    return width if features.n_components else width - features.n_embedding_columns_


def _variance_shares(run: LsmmRun, label: int) -> dict[str, Array]:
    """Each feature's share: its variance times the squared length of its column of the map."""
    variances = StandardScaler(with_mean=False).fit(run.problem.X_train).var_
    parts = {"Euclidean": variances}
    parts |= {
        title: variances * np.sum(matrix**2, axis=0) for title, matrix in maps_of(run.metric, label).items()
    }
    return {title: part / (part.sum() or 1) for title, part in parts.items()}
