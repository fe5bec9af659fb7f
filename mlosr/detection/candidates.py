"""Candidate labels: groups of suspicious rows that share the features that make them suspicious."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.cache import stage
from mlosr._core.progress import report

_N_GROUPS = 8
_FEWEST_ROWS = 10


@stage
def find_groups(suspects: Matrix, known: Matrix, seed: int) -> list[tuple[Array, Array]]:
    """Each group's rows among the suspects, the most typical first, and its profile."""
    report("Looking for candidate labels")
    if suspects.shape[0] < _FEWEST_ROWS:
        return []
    n_features = known.shape[1]
    signed = min(suspects.min(), known.min()) < 0
    if signed:
        centre = known.mean(axis=0)
        suspects, known = (
            np.hstack([dense(X) - centre, centre - dense(X)]).clip(0) for X in (suspects, known)
        )
    f, g = suspects.mean(axis=0), known.mean(axis=0)
    weights = (np.maximum(f - g, 0) / np.maximum(f + g, 1e-300)) ** 2
    if not weights.any():
        return []
    weighted = sparse.csr_array(sparse.csr_array(suspects).multiply(weights))
    model = NMF(min(_N_GROUPS, *weighted.shape), init="nndsvda", random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        strengths = model.fit_transform(weighted) * np.linalg.norm(model.components_, axis=1)
    groups = []
    for group, strength in enumerate(strengths.T):
        rows = np.flatnonzero((strengths.argmax(axis=1) == group) & (strength > strength.max() / 4))
        if len(rows) >= _FEWEST_ROWS:
            profile = suspects[rows].mean(axis=0) - g
            if signed:
                profile = profile[:n_features] - profile[n_features:]
            groups.append((rows[np.argsort(-strength[rows], kind="stable")], profile))
    return sorted(groups, key=lambda group: -len(group[0]))
