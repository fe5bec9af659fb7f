import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Lasso

from mlosr.slan import graph
from mlosr.slan.graph import reconstruct


def objective(x, s, X, mu0):
    return np.sum((x - s @ X) ** 2) + mu0 * np.abs(s).sum()


def lasso(x, X, mu0):
    model = Lasso(alpha=mu0 / (2 * X.shape[1]), fit_intercept=False, tol=1e-10, max_iter=1_000_000)
    return model.fit(X.T, x).coef_


@pytest.mark.parametrize("mu0", [0.01, 0.1, 10])
@pytest.mark.parametrize("n_features", [3, 20, 60])
def test_training_rows_match_scikit_learns_lasso(mu0, n_features):
    X = np.random.default_rng(0).normal(size=(30, n_features))
    S = reconstruct(X, None, mu0).toarray()
    assert not S.diagonal().any()
    for i in range(0, 30, 6):
        expected = lasso(X[i], np.delete(X, i, axis=0), mu0)
        np.testing.assert_allclose(np.delete(S[i], i), expected, atol=1e-4)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_new_rows_match_scikit_learns_lasso(container):
    random = np.random.default_rng(1)
    X, X_new = random.normal(size=(80, 15)), random.normal(size=(5, 15))
    S = reconstruct(container(X), container(X_new), 0.1).toarray()
    np.testing.assert_allclose(S, [lasso(x, X, 0.1) for x in X_new], atol=1e-4)


def test_admm_comes_within_a_percent_on_word_counts():
    counts = np.random.default_rng(2).binomial(1, 0.08, (310, 400)).astype(float)
    X, X_new = counts[:300], counts[300:]
    S, S_new = reconstruct(X, None, 0.1).toarray(), reconstruct(X, X_new, 0.1).toarray()
    assert np.count_nonzero(S) / 300 > graph._ADMM_FROM_SUPPORT
    assert not S.diagonal().any()
    for i in range(3):
        others = np.delete(X, i, axis=0)
        assert objective(X[i], S[i], X, 0.1) < 1.01 * objective(X[i], lasso(X[i], others, 0.1), others, 0.1)
        best = objective(X_new[i], lasso(X_new[i], X, 0.1), X, 0.1)
        assert objective(X_new[i], S_new[i], X, 0.1) < 1.01 * best


@given(
    seed=st.integers(0, 10_000),
    n_rows=st.integers(2, 90),
    n_features=st.integers(1, 12),
    mu0=st.sampled_from([1e-3, 0.1, 10]),
)
def test_optimality_conditions_hold_with_ties_duplicates_and_zero_rows(seed, n_rows, n_features, mu0):
    X = np.random.default_rng(seed).integers(-1, 2, (n_rows, n_features)).astype(float)
    S = reconstruct(X, None, mu0).toarray()
    slopes = 2 * (X - S @ X) @ X.T
    np.fill_diagonal(slopes, 0)
    assert np.abs(slopes).max() <= mu0 * (1 + 1e-4)
    used = np.abs(S) > 1e-9
    np.testing.assert_allclose(slopes[used], mu0 * np.sign(S[used]), rtol=1e-4)
