import numpy as np
import pytest
from scipy.optimize import minimize

from mlosr.baselines import HOMI


@pytest.mark.parametrize(("n", "d", "s"), [(30, 5, 4), (6, 8, 10)], ids=["tall", "singular M"])
def test_the_fit_is_the_direct_minimum_of_the_objective(n, d, s, monkeypatch):
    monkeypatch.setattr("mlosr.baselines.homi._BLOCK_ROWS", 4)
    random = np.random.default_rng(0)
    X = random.normal(size=(n, d))
    Y = (X[:, :2] > 0).astype(int)
    S = np.corrcoef(X) - np.eye(n)
    for row in S:
        row[row < max(np.sort(row)[-s:].min(), 0)] = 0
    S = (S + S.T) / 2
    L = np.diag(S.sum(axis=1)) - S

    def parts(flat):
        W, z, B, t = np.split(flat.reshape(-1, 2), [d, d + 1, d + 3])
        return X @ W + z, (X @ W + z) @ B + t, Y @ B + t

    def objective(flat):
        F, G, rebuilt = parts(flat)
        J = np.sum((Y - F) ** 2) + 0.3 * np.trace(G.T @ L @ G) + 2 * np.sum((Y - rebuilt) ** 2)
        return J + 0.7 * flat @ flat

    best = minimize(objective, random.random(2 * d + 8), tol=1e-9).x
    model = HOMI(gamma=0.3, alpha=0.7, n_neighbors=s, max_iter=1000, tol=1e-10).fit(X, Y)
    assert model.n_iter_ < 1000
    np.testing.assert_allclose(model.decision_function(X), parts(best)[1] - 0.5, atol=1e-5)
