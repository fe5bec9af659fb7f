"""Outputs of the LSMM authors' code on a small input, and what the tests of LSMM and kNN share."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np

_FIGURES = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))

SETTINGS = SimpleNamespace(**_FIGURES["settings"])
X, Y, X_TEST, GLOBAL_MATRIX = (np.array(_FIGURES[name]) for name in ("X", "Y", "X_test", "global_matrix"))


def outputs(metric):
    """`metric` is "semantic", "cluster" or "euclidean"."""
    return SimpleNamespace(**{name: np.array(value) for name, value in _FIGURES[metric].items()})


def _changed(array, where, value):
    array = array.copy()
    array[where] = value
    return array


AWKWARD_DATA = {
    "a label that no row has": (X, _changed(Y, np.s_[:, 0], 0)),
    "a label that one row has": (X, _changed(Y, np.s_[:, 0], np.arange(len(Y)) == 3)),
    "a label that every row has": (X, _changed(Y, np.s_[:, 0], 1)),
    "no labels at all": (X, np.zeros_like(Y)),
    "one label": (X, Y[:, :1]),
    "one feature": (X[:, :1], Y),
    "duplicate rows": (X[np.arange(len(X)) % 2], Y),
    "all-zero rows": (_changed(X, np.s_[:40], 0), Y),
    "identical rows": (np.full_like(X, 0.1), Y),
    "only zeros": (np.zeros_like(X), Y),
    "two rows": (X[:2], Y[:2]),
    "huge features": (X * 1e50, Y),
    "tiny features": (X * 1e-50, Y),
    "far from the origin": (X + 1e9, Y),
}


def literal_partners(X, Y, p, i, n_targets, n_imposters):
    others = sorted(set(range(len(X))) - {i}, key=lambda j: (np.sum((X[i] - X[j]) ** 2), j))
    targets = [j for j in others if Y[j, p] == Y[i, p]]
    imposters = [j for j in others if Y[j, p] != Y[i, p]]
    return targets[:n_targets], imposters[:n_imposters]
