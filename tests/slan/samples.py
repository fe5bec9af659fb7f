"""Small data for SLAN's tests."""

import numpy as np


def sample(n_rows=60, n_labels=4, seed=0):
    random = np.random.default_rng(seed)
    Y = (random.random((n_rows, n_labels)) < 0.4).astype(int)
    return Y @ random.normal(size=(n_labels, 8)) + 0.3 * random.normal(size=(n_rows, 8)), Y


def assert_sound(slan, X):
    for values in (slan.decision_function(X), slan.residuals(X), slan.unknown_score(X)):
        assert np.isfinite(values).all()
