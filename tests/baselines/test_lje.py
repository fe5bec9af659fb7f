import numpy as np
import pytest

from mlosr.baselines import LJE

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 4))
Y = X[:, :3] > 0.4


def transcription(m, rate):
    random, (n, d) = np.random.default_rng(0), X.shape
    A = random.standard_normal((m, d)) / (d + m)
    random.integers(n, size=n)  # The partners for the loss at the start.
    first, second, losses, stale = 0, 0, [], 0
    while stale < 5:
        loss = 0
        for i, j in enumerate(random.integers(n, size=n)):
            a, b = set(np.flatnonzero(Y[i])), set(np.flatnonzero(Y[j]))
            t = 1 - len(a & b) / len(a | b) if a | b else 0
            e = np.sum((A @ (X[i] - X[j])) ** 2)
            loss += (t - e) ** 2 if t < 1 else -min(1, e)
            g = (2 * (e - t) if t < 1 else -1 if e < 1 else 0) * A @ np.outer(X[i] - X[j], X[i] - X[j])
            first, second = 0.9 * first + 0.1 * g, 0.999 * second + 0.001 * g**2
            A = A - rate * first / np.sqrt(second + 1e-8)
        stale = 0 if loss < min(losses, default=np.inf) else stale + 1
        losses.append(loss)
    return A, losses


@pytest.mark.parametrize(("limit", "tolerance"), [(0, 1e-10), (np.inf, 1e-4)], ids=["double", "single"])
def test_the_fit_agrees_with_a_literal_loop(limit, tolerance, monkeypatch):
    monkeypatch.setattr("mlosr.baselines.lje._LARGEST_SQUARED_NORM_FOR_SINGLE", limit)
    monkeypatch.setattr("mlosr.baselines.lje._BLOCK_CELLS", 28)
    A, losses = transcription(3, 1e-3)
    model = LJE(n_components=3, learning_rate=1e-3).fit(X, Y)
    assert model.converged_
    np.testing.assert_allclose(model.loss_curve_[1:], losses, atol=tolerance)
    np.testing.assert_allclose(model.transform(X), X @ A.T, atol=tolerance)
