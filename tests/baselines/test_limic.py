import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

from mlosr._core.checks import InputError
from mlosr.baselines import LIMIC
from mlosr.neighbors import BRkNN

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(16, 2))
Y = (X @ RANDOM.normal(size=(2, 3)) + RANDOM.normal(size=(16, 3)) > 0).astype(int)
ORDER = cdist(X, X).argsort(axis=1)[:, 1:]


def objective(flat):
    """J with λ₁ = 0.5, λ₂ = 3, two targets and three imposters."""
    L, J = flat.reshape(4, 2, 2), 0
    for p, y in enumerate(Y.T):
        losses = []
        for i, others in enumerate(ORDER):
            for theta, partners in ((1, others[y[others] == y[i]][:2]), (-1, others[y[others] != y[i]][:3])):
                for u in theta * (2 - (((X[i] - X[partners]) @ (L[0] + L[p + 1])) ** 2).sum(axis=1)):
                    losses.append(0 if u > 1 else (1 - u) ** 2 / 2 if u >= 0 else 0.5 - u)
        J += np.mean(losses) + 0.5 * np.sum(L[p + 1] ** 2)
        for r, other in enumerate(Y.T):
            J += 3 * (y @ other / y.sum() + y @ other / other.sum()) / 2 * np.sum((L[p + 1] - L[r + 1]) ** 2)
    return J


def test_descent_follows_finite_differences_of_the_objective():
    L, step = np.concatenate([np.eye(2).ravel(), np.zeros(12)]), 0.1
    curve = [objective(L)]
    for _ in range(8):
        gradient = approx_fprime(L, objective)
        while objective(L - step * gradient) > curve[-1]:
            step /= 2
        L, step = L - step * gradient, step * 1.01
        curve.append(objective(L))
    assert step < 0.1
    model = LIMIC(lambda1=0.5, lambda2=3, n_targets=2, n_imposters=3, max_iter=8).fit(X, Y)
    maps = L.reshape(4, 2, 2).transpose(0, 2, 1)
    np.testing.assert_allclose(model.loss_curve_, curve, atol=1e-5)
    np.testing.assert_allclose(model.components_, maps[0], atol=1e-5)
    np.testing.assert_allclose(model.local_components_, maps[1:, None], atol=1e-5)


def test_the_tolerance_applies_only_after_fifty_iterations():
    model = LIMIC(tol=1e9).fit(X, Y)
    assert (model.n_iter_, model.converged_) == (51, True)


def test_the_classifier_measures_with_each_labels_own_map():
    knn = BRkNN(n_neighbors=3, metric=LIMIC(lambda1=0, lambda2=0, max_iter=20)).fit(X, Y)
    mapped = X @ (knn.metric_.components_ + knn.metric_.local_components_[2, 0]).T
    np.testing.assert_array_equal(knn.metric_.groups_, np.zeros_like(Y))
    np.testing.assert_allclose(knn.kneighbors(label=2)[0], np.sort(cdist(mapped, mapped))[:, 1:4])


def test_labels_with_a_class_of_under_two_rows_are_left_out():
    rare = np.arange(16)[:, None] == 0
    model, without = LIMIC(max_iter=5).fit(X, np.hstack([rare, Y])), LIMIC(max_iter=5).fit(X, Y)
    np.testing.assert_array_equal(model.local_components_[1:], without.local_components_)
    np.testing.assert_array_equal(model.local_transform(X, label=0, group=0), without.transform(X))
    with pytest.raises(InputError, match="at least two rows have"):
        LIMIC().fit(X, rare)
