"""SLAN's solution against Eq. 6 written out as one least-squares problem over W, b, Z and every Fₖ."""

import copy
import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from mlosr import SLAN
from mlosr.slan.sublabels import LowRankSubLabels

random = np.random.default_rng(0)
X, X_NEW = random.normal(size=(18, 4)), random.normal(size=(6, 4))
Y = (X[:, :3] + 0.5 * random.normal(size=(18, 3)) > 0.3).astype(int)
M, Q = Y.shape


def minimise_directly(slan, Y=Y):
    """The lowest value of Eq. 6, and the residuals and scores that go with it."""
    S, Q = slan.graph_.toarray(), Y.shape[1]
    both = np.vstack([X, X_NEW])
    if slan.kernel == "linear":
        mapped = both
    else:
        sigma = slan.kernel_width * pdist(X).mean()
        values, vectors = np.linalg.eigh(np.exp(-cdist(both, both, "sqeuclidean") / (2 * sigma**2)))
        mapped = vectors * np.sqrt(values.clip(0))
    shapes = [(mapped.shape[1], Q), (Q,), (M, Q), (Q, M, Q - 1)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])

    def unpack(vector):
        return [part.reshape(shape) for part, shape in zip(np.split(vector, ends[:-1]), shapes, strict=True)]

    def terms(vector):
        W, b, Z, F = unpack(vector)
        parts = [Z - mapped[:M] @ W - b, slan.gamma**0.5 * (Z - (2 * Y - 1)), slan.mu1**0.5 * W]
        for k in range(Q):
            parts += [slan.beta**0.5 * (F[k] - S @ F[k]), (slan.beta * 1e-3) ** 0.5 * F[k]]
            parts.append(slan.alpha**0.5 * (1 - Y[:, [k]]) * (np.delete(Z, k, axis=1) - F[k]))
        return np.concatenate([part.ravel() for part in parts])

    offset = terms(np.zeros(ends[-1]))
    design = np.column_stack([terms(unit) - offset for unit in np.eye(ends[-1])])
    best = np.linalg.lstsq(design, -offset)[0]
    W, b, Z, F = unpack(best)
    scores = mapped[M:] @ W + b
    S_new = slan.reconstruction_weights(X_NEW)
    training = [np.sum((F[k] - np.delete(Z, k, axis=1)) ** 2, axis=1) for k in range(Q)]
    new = [np.sum((S_new @ F[k] - np.delete(scores, k, axis=1)) ** 2, axis=1) for k in range(Q)]
    return 0.5 * np.sum(terms(best) ** 2), np.transpose(training), np.transpose(new), scores


CORNERS = [
    dict(zip(["alpha", "beta", "gamma", "mu1"], corner, strict=True))
    for corner in itertools.product([1e-3, 1e3], repeat=4)
]
OTHER_ENDS = [{"mu0": 1e-3}, {"mu0": 3}, {"kernel_width": 0.1}, {"kernel_width": 10}, {"kernel": "linear"}]


@pytest.mark.parametrize("parameters", [{}, *CORNERS, *OTHER_ENDS], ids=str)
def test_solution_is_the_minimum_of_the_joint_objective(parameters):
    slan = SLAN(**parameters).fit(X, Y)
    loss, training_residuals, new_residuals, scores = minimise_directly(slan)
    assert slan.loss_curve_[-1] == pytest.approx(loss, rel=1e-3)
    assert np.all(np.diff(slan.loss_curve_) <= 1e-9)
    np.testing.assert_allclose(slan.decision_function(X_NEW), scores, atol=2e-3)
    np.testing.assert_allclose(slan.training_residuals_, training_residuals, rtol=5e-3, atol=1e-3)
    np.testing.assert_allclose(slan.residuals(X_NEW), new_residuals, rtol=5e-3, atol=1e-3)


@pytest.mark.parametrize(("alpha", "beta"), [(0.1, 0.1), (1e3, 1e-3), (1e-3, 1e3), (0, 0.1), (0.1, 0)])
def test_many_labels_in_low_rank_form_reach_the_minimum(alpha, beta):
    labels = np.column_stack([Y, np.arange(M) == 4, np.zeros(M), np.ones(M)])
    slan = SLAN(alpha=alpha, beta=beta, tol=1e-11).fit(X, labels)
    assert isinstance(slan._sublabels, LowRankSubLabels)
    nearby = copy.copy(slan).set_params(alpha=alpha or 1e-13, beta=beta or 1e-11)
    loss, training_residuals, new_residuals, _ = minimise_directly(nearby, labels)
    assert slan.loss_curve_[-1] == pytest.approx(loss)
    np.testing.assert_allclose(slan.training_residuals_, training_residuals, rtol=1e-5, atol=1e-9)
    np.testing.assert_allclose(slan.residuals(X_NEW), new_residuals, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("dictionary_size", [None, 8])
@pytest.mark.parametrize(("alpha", "beta"), [(0, 0.1), (0.1, 0), (0, 0)])
def test_an_ablation_is_the_limit_of_the_joint_objectives_minimum(alpha, beta, dictionary_size):
    slan = SLAN(alpha=alpha, beta=beta, dictionary_size=dictionary_size).fit(X, Y)
    nearby = copy.copy(slan).set_params(alpha=alpha or 1e-10, beta=beta or 1e-10)
    loss, training_residuals, new_residuals, scores = minimise_directly(nearby)
    assert slan.loss_curve_[-1] == pytest.approx(loss, rel=1e-5)
    np.testing.assert_allclose(slan.decision_function(X_NEW), scores, atol=2e-3)
    np.testing.assert_allclose(slan.training_residuals_, training_residuals, rtol=5e-3, atol=1e-3)
    np.testing.assert_allclose(slan.residuals(X_NEW), new_residuals, rtol=5e-3, atol=1e-3)


@pytest.mark.parametrize("dictionary_size", [None, 8])
def test_without_beta_a_label_may_be_on_no_row_or_on_all(dictionary_size):
    labels = np.column_stack([Y, np.zeros(M), np.ones(M)])
    slan = SLAN(beta=0, dictionary_size=dictionary_size).fit(X, labels)
    _, _, new_residuals, _ = minimise_directly(copy.copy(slan).set_params(beta=1e-10), labels)
    np.testing.assert_allclose(slan.residuals(X_NEW), new_residuals, rtol=5e-3, atol=1e-3)
