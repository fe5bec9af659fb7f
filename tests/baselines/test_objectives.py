"""The reconstructions and CREM, each against another solution of its objective."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, rel_entr, softmax
from scipy.stats import norm

from mlosr.baselines import COMMU, CREM, LM, RELIAB, WRAP
from mlosr.baselines.sence import mixture_means

RANDOM = np.random.default_rng(0)
N, D, Q = 24, 3, 3
X = RANDOM.normal(size=(N, D))
Y = (X + 0.7 * RANDOM.normal(size=(N, Q)) > 0).astype(int)
T = 2 * Y - 1
SQUARED = cdist(X, X, "sqeuclidean")
NEIGHBOURS = np.argsort(SQUARED, axis=1)[:, 1:5]


def test_lm_agrees_with_a_solver_that_has_slack_variables():
    P = np.linalg.inv(X.T @ X + np.eye(D)) @ X.T @ Y
    own, others = (X @ P - Y)[:, None], (X @ P)[:, None] - Y[NEIGHBOURS]
    margins = np.abs(Y[:, None] - Y[NEIGHBOURS]).sum(axis=2)

    def room(v):
        L = v[:9].reshape(3, 3)
        return (v[9:, None] - margins + ((others @ L) ** 2).sum(2) - ((own @ L) ** 2).sum(2)).ravel()

    best = minimize(
        lambda v: v[:9] @ v[:9] / 2 + 10 * np.mean(v[9:] ** 2),
        np.append(np.eye(3), np.full(N, 5)),
        method="SLSQP",
        constraints={"type": "ineq", "fun": room},
        options={"ftol": 1e-10, "maxiter": 300},
    )
    model, expected = LM(n_neighbors=4).fit(X, Y), P @ best.x[:9].reshape(3, 3)
    assert model.loss_curve_[-1] == pytest.approx(best.fun, rel=1e-3)
    np.testing.assert_allclose(model.components_.T @ model.components_, expected @ expected.T, atol=2e-3)


def test_commu_agrees_with_a_list_of_triplets():
    gaps = [X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0) for y in Y.T]
    B = np.vstack([np.eye(D), *(gap / np.linalg.norm(gap) for gap in gaps)])

    def jaccard(i, j):
        return (Y[i] & Y[j]).sum() / (Y[i] | Y[j]).sum() if (Y[i] | Y[j]).any() else 1

    a = np.array(
        [
            (B @ (X[i] - X[far])) ** 2 - (B @ (X[i] - X[near])) ** 2
            for i in range(N)
            for near in NEIGHBOURS[i]
            for far in NEIGHBOURS[i]
            if jaccard(i, near) >= 0.5 > jaccard(i, far)
        ]
    )
    w = minimize(
        lambda w: w @ w / 2 + 10 * np.mean(np.maximum(1 - a @ w, 0) ** 2),
        np.ones(6),
        method="SLSQP",
        bounds=[(0, None)] * 6,
        tol=1e-12,
    ).x
    A = COMMU(n_neighbors=4).fit(X, Y).components_
    np.testing.assert_allclose(A.T @ A, B.T @ np.diag(w) @ B, atol=1e-3)


def test_commu_without_triplets_is_euclidean():
    np.testing.assert_array_equal(COMMU().fit(X, np.ones((N, 2))).transform(X), X)


def test_reliab_agrees_with_a_transcription():
    A = np.exp(-SQUARED / 2) - np.eye(N)
    P = A / np.sqrt(np.outer(A.sum(1), A.sum(1)))
    U = np.linalg.inv(np.eye(N) - P / 2) @ np.column_stack([np.full(N, 0.2), Y])
    U /= U.sum(axis=1, keepdims=True)
    c = np.array([[1 if relevant else -y.sum() / (Q - y.sum()) for relevant in y] for y in Y])
    c = np.column_stack([-c.sum(axis=1), c])

    def f(v):
        return softmax(X @ v[4:].reshape(D, 4) + v[:4], axis=1)

    best = f(minimize(lambda v: rel_entr(U, f(v)).sum() - 0.1 * (c * f(v)).sum(), np.zeros(16)).x)
    np.testing.assert_allclose(RELIAB().fit(X, Y).decision_function(X), best[:, 1:] - best[:, :1], atol=1e-3)


def test_wrap_agrees_with_a_joint_descent():
    unit = Y / np.linalg.norm(Y, axis=0)
    R = np.diag((unit.T @ unit).sum(axis=1)) - unit.T @ unit

    def parts(v):
        V, above, below = v[3:].reshape(3, 3, 3)
        return V, above - below, X @ V @ (above - below) + v[:3]

    def objective(v):
        V, U, outputs = parts(v)
        return (((outputs - T) ** 2).sum() + np.trace(U @ R @ U.T) + (V**2).sum()) / 2 + 0.1 * v[12:].sum()

    bounds = [(None, None)] * 12 + [(0, None)] * 18
    starts = np.random.default_rng(0).random((3, 30))
    best = min(
        (minimize(objective, start, bounds=bounds, tol=1e-12) for start in starts), key=lambda r: r.fun
    )
    np.testing.assert_allclose(WRAP().fit(X, Y).decision_function(X), parts(best.x)[2], atol=5e-3)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_sences_mixture_agrees_with_a_transcription(form):
    clusterings = [(X[:, 0] > 0) + 1 * (X[:, 0] > 1), Y[:, 0], Y[:, 1]]
    g = np.eye(3)[clusterings[0]]
    for _ in range(10):
        for j, weights in enumerate(g.T.copy()):
            mean = np.average(X, axis=0, weights=weights)
            s = np.maximum(np.average((X - mean) ** 2, axis=0, weights=weights), 0.01 * X.var(axis=0).mean())
            g[:, j] = weights.mean() * norm.pdf(X, mean, np.sqrt(s)).prod(axis=1)
            for c in clusterings:
                g[:, j] *= [(weights[c == own].sum() + 1 / len(set(c))) / (weights.sum() + 1) for own in c]
        g /= g.sum(axis=1, keepdims=True)
    expected = [np.average(X, axis=0, weights=weights) for weights in g.T]
    np.testing.assert_allclose(mixture_means(form(X), clusterings), expected, atol=1e-8)


def test_crem_agrees_with_one_linear_system_and_firths_likelihood():
    K = np.exp(-0.05 * SQUARED)
    C = np.array([[(Y[j == 1, b].mean() + j[Y[:, b] == 1].mean()) / 2 for b in range(Q)] for j in Y.T])
    L = np.diag(C.sum(axis=1)) - C
    # The squares of the objective, as one least-squares problem in the columns of W and then b.
    design = np.hstack([np.kron(np.eye(Q), K), np.kron(np.eye(Q), np.ones((N, 1)))])
    penalty = np.pad(np.kron(np.eye(Q) + 0.1 * L, K), (0, Q))
    outputs = (design @ np.linalg.solve(design.T @ design + penalty, design.T @ T.T.ravel())).reshape(Q, N)

    def confidence(output, y):
        Z = np.column_stack([output, np.ones(N)])

        def loss(line):
            p = expit(Z @ line)
            information = Z.T @ np.diag(p * (1 - p)) @ Z
            return -np.log(np.where(y, p, 1 - p)).sum() - np.log(np.linalg.det(information)) / 2

        p = expit(Z @ minimize(loss, [0, 0], method="Nelder-Mead", tol=1e-8).x)
        return np.maximum(p, 1 - p)

    model = CREM(n_surest=2).fit(X, Y)
    np.testing.assert_allclose(model.decision_function(X), outputs.T, atol=1e-5)
    surest = np.sort(list(map(confidence, outputs, Y.T)), axis=0)[1:]
    np.testing.assert_allclose(model.score_samples(X), surest.mean(axis=0), atol=1e-4)


def test_crem_with_a_low_rank_kernel_is_near_the_exact_one(monkeypatch):
    exact = CREM().fit(X, Y)
    monkeypatch.setattr("mlosr.baselines.crem.automatic_rank", lambda n_rows: 20)
    model = CREM().fit(X, Y)
    assert model.approximations_
    np.testing.assert_allclose(model.decision_function(X), exact.decision_function(X), atol=0.01)
    np.testing.assert_allclose(model.score_samples(X), exact.score_samples(X), atol=0.01)
