import numpy as np
import pytest
from scipy import sparse

from mlosr import MLkNN
from mlosr._core.checks import InputError
from mlosr.baselines import RidgeMetric

SHAPES = {"tall": (40, 12), "wide": (30, 90)}


def sample(n, d, q=4):
    random = np.random.default_rng(0)
    topics = random.normal(size=(n, q))
    X = np.maximum(topics @ random.normal(size=(q, d)) + 2 * random.normal(size=(n, d)), 0)
    return X, (topics > 0.3).astype(int)


def ridge(X, Y, alpha):
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ Y)


def leave_one_out_error(X, Y, alpha):
    error = 0
    for others in ~np.eye(len(X), dtype=bool):
        shift = (X[~others] - X[others].mean(axis=0)) @ ridge(X[others], Y[others], alpha)
        error += np.sum((Y[others].mean(axis=0) + shift - Y[~others]) ** 2)
    return error


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_map_is_the_ridge_solution_at_the_best_leave_one_out_penalty(shape, form):
    X, Y = sample(*shape)
    metric = RidgeMetric().fit(form(X), Y)
    np.testing.assert_allclose(metric.transform(form(X)), X @ ridge(X, Y, metric.alpha_), atol=1e-8)
    errors = [leave_one_out_error(X, Y, metric.alpha_ * 10**step) for step in (0, -2, -0.5, 0.5, 2)]
    assert np.argmin(errors) == 0
    np.testing.assert_allclose(RidgeMetric(alpha=3).fit(form(X), Y).components_, ridge(X, Y, 3).T, atol=1e-8)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_unit_of_the_features_changes_no_distance(shape, unit):
    X, Y = sample(*shape)
    expected = RidgeMetric().fit_transform(X, Y)
    np.testing.assert_allclose(RidgeMetric().fit_transform(unit * X, Y), expected, atol=1e-8)


@pytest.mark.parametrize("n_labels", [1, 300])
def test_it_serves_ml_knn_with_one_label_or_more_labels_than_rows(n_labels):
    X, Y = sample(60, 8, n_labels)
    through_the_metric = MLkNN(metric=RidgeMetric()).fit(X[:50], Y[:50]).predict_proba(X[50:])
    mapped = RidgeMetric().fit(X[:50], Y[:50]).transform(X)
    np.testing.assert_allclose(
        through_the_metric, MLkNN().fit(mapped[:50], Y[:50]).predict_proba(mapped[50:])
    )


def test_equal_rows_give_a_map_of_zeros():
    assert not RidgeMetric().fit(np.ones((6, 3)), np.eye(6)[:, :2]).components_.any()


def test_a_penalty_of_zero_is_refused():
    with pytest.raises(InputError, match="alpha is 0"):
        RidgeMetric(alpha=0).fit(*sample(10, 3))
