from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import NO_ROW, find_pairs
from tests.lsmm.reference import GLOBAL_MATRIX, SETTINGS, X, Y, literal_partners, outputs

HYPERPARAMETERS = Hyperparameters(SETTINGS.lambda1, SETTINGS.lambda2, SETTINGS.alpha, SETTINGS.gamma)


def stacked(global_matrix, local):
    return np.concatenate([global_matrix[None], local.reshape(-1, *global_matrix.shape)])


def literal_objective(X, Y, groups, C, L, n_targets, n_imposters):
    lambda1, lambda2, alpha, gamma = HYPERPARAMETERS
    q = Y.shape[1]
    J = lambda1 / (C * q) * np.sum(L[1:] ** 2) + lambda2 * np.sum(L[0] ** 2)
    for p, c in np.ndindex(q, C):
        h = []
        for i in np.flatnonzero(groups[:, p] == c):
            targets, imposters = literal_partners(X, Y, p, i, n_targets, n_imposters)
            for j, theta in [(j, 1) for j in targets] + [(j, -1) for j in imposters]:
                u = theta * (gamma - alpha * np.sum(((X[i] - X[j]) @ (L[0] + L[1 + p * C + c])) ** 2))
                h.append(0 if u > 1 else (1 - u) ** 2 / 2 if u >= 0 else 0.5 - u)
        J += np.mean(h) / q if h else 0
    return J


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    m, d, q, C, r, n_targets, n_imposters = (
        draw(st.integers(*bounds)) for bounds in [(2, 25), (1, 5), (1, 3), (1, 6), (1, 4), (1, 6), (1, 6)]
    )
    X = rng.integers(-2, 3, (m, d)) / 2
    Y = (rng.random((m, q)) < rng.random(q)).astype(int)
    return X, Y, rng.integers(C, size=(m, q)), C, rng.normal(size=(1 + q * C, d, r)), n_targets, n_imposters


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("partition", ["semantic", "cluster"])
def test_objective_and_gradient_match_the_authors_code(partition, form):
    theirs = outputs(partition)
    pairs = find_pairs(form(X), Y, SETTINGS.n_targets, SETTINGS.n_imposters)
    objective = Objective(form(X), pairs, theirs.groups, theirs.local.shape[1], HYPERPARAMETERS)
    J, gradient = objective(stacked(GLOBAL_MATRIX, theirs.local))
    assert J == pytest.approx(theirs.objective, abs=1e-13)
    assert_allclose(gradient, stacked(theirs.gradient_global, theirs.gradient_local), rtol=0, atol=1e-13)


@given(problems())
def test_pairs_are_the_nearest_rows_that_agree_and_that_differ(problem):
    X, Y, *_, n_targets, n_imposters = problem
    pairs = find_pairs(X, Y, n_targets, n_imposters)
    for i, p in np.ndindex(Y.shape):
        found = [part[part != NO_ROW].tolist() for part in np.split(pairs.partners[p, i], [pairs.n_targets])]
        assert tuple(found) == literal_partners(X, Y, p, i, n_targets, n_imposters)


@given(problems())
def test_objective_matches_the_equation_written_out(problem):
    X, Y, groups, C, L, *counts = problem
    J, _ = Objective(X, find_pairs(X, Y, *counts), groups, C, HYPERPARAMETERS)(L)
    assert J == pytest.approx(literal_objective(*problem), rel=1e-12)


@given(problems())
def test_gradient_matches_finite_differences(problem):
    X, Y, groups, C, L, *counts = problem
    objective = Objective(X, find_pairs(X, Y, *counts), groups, C, HYPERPARAMETERS)
    gradient = objective(L)[1]
    for direction in np.random.default_rng(0).normal(size=(3, *L.shape)):
        slope = (objective(L + 1e-6 * direction)[0] - objective(L - 1e-6 * direction)[0]) / 2e-6
        assert np.vdot(gradient, direction) == pytest.approx(slope, rel=1e-6, abs=1e-6)


def test_threads_change_no_bit():
    theirs = outputs("cluster")
    objective = Objective(X, find_pairs(X, Y, 4, 3), theirs.groups, 3, HYPERPARAMETERS)
    L = stacked(GLOBAL_MATRIX, theirs.local)
    with ThreadPoolExecutor(3) as pool:
        J, gradient = objective(L, pool.map)
    assert J == objective(L)[0]
    assert_array_equal(gradient, objective(L)[1])
