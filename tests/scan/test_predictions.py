import numpy as np
import pytest

from mlosr import BatchDetector, Dataset
from mlosr.scan.predictions import predict_labels


def predictions_of(X, Y, X_new):
    labelled = Dataset(X, Y.astype(int), (), tuple("abcdefgh"[: Y.shape[1]]))
    return predict_labels(labelled, BatchDetector().fit(X, Y).analyse(X_new))


def clusters(counts, spread, seed=0):
    """Rows around a corner each, and their corners as labels."""
    Y = np.repeat(np.eye(len(counts), dtype=bool), counts, axis=0)
    return Y + np.random.default_rng(seed).normal(0, spread, (len(Y), len(counts))), Y


def test_rows_get_their_top_label_and_the_stated_accuracy_is_that_of_fresh_rows():
    (X, Y), (X_new, Y_new) = clusters([80] * 6, 0.5), clusters([80] * 6, 0.5, seed=1)
    predictions = predictions_of(X, Y, X_new)
    assert all(len(predictions.labels(row)) == 1 for row in range(480))
    right = np.mean([predictions.labels(row) == ["abcdef"[Y_new[row].argmax()]] for row in range(480)])
    assert right > (X_new.argmax(axis=1) == Y_new.argmax(axis=1)).mean() - 0.04
    assert predictions.held_out.exactly_right == pytest.approx(right, abs=0.06)
    assert np.mean([predictions.best(row)[0][1] for row in range(480)]) == pytest.approx(right, abs=0.06)
    assert "On 480 distinct labelled rows" in predictions.accuracy()


def test_repeated_rows_do_not_flatter_the_accuracy_and_lend_their_labels_to_the_batch():
    X, Y = np.random.default_rng(0).normal(size=(200, 30)), clusters([50] * 4, 1)[1]
    predictions = predictions_of(np.tile(X, (3, 1)), np.tile(Y, (3, 1)), X[::10])
    assert predictions.held_out.n_rows == 200
    assert predictions.held_out.exactly_right < 0.35
    assert (predictions.predicted == Y[::10]).all()


def test_rows_like_those_without_a_label_stay_blank():
    (X, Y), X_new = clusters([40, 40, 120], 0.2), clusters([10, 10, 10], 0.1, seed=1)[0]
    predictions = predictions_of(X, Y[:, :2], X_new)
    assert [predictions.labels(row) for row in range(30)] == [["a"]] * 10 + [["b"]] * 10 + [[]] * 10


def test_a_label_with_a_few_dozen_rows_among_many_is_predicted():
    (X, Y), X_new = clusters([700, 700, 24], 0.2), clusters([0, 0, 30], 0.2, seed=1)[0]
    assert predictions_of(X, Y, X_new).predicted[:, 2].mean() > 0.9


def test_only_a_confident_label_that_often_has_company_is_kept_beside_an_accepted_one():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    X_new = np.array([[0.8, 0.8], [0.8, 0.0]])
    several = predictions_of(X, X > 0, X_new)
    assert [several.beside(row, ["new"]) for row in (0, 1)] == [("a", "b"), ("a",)]
    assert several.beside(0, ["a"]) == ("b",)
    single = predictions_of(X, np.column_stack([X[:, 0] > 0, X[:, 0] <= 0]), X_new)
    assert (single.labels(0), single.beside(0, ["new"])) == (["a"], ())


@pytest.mark.parametrize(("column", "expected"), [(np.ones, ["a"]), (np.zeros, [])])
def test_a_label_on_all_rows_or_on_none(column, expected):
    X = np.random.default_rng(0).normal(size=(13, 2))
    predictions = predictions_of(X[:12], column((12, 1)), X[12:])
    assert predictions.labels(0) == [label for label, _ in predictions.best(0)] == expected
    assert ("100%" if expected else "none is predicted") in predictions.accuracy()


@pytest.mark.parametrize("n_rows", [12, 60])
def test_a_few_rows_with_random_labels_are_not_said_to_be_predictable(n_rows):
    accuracies = []
    for seed in range(5):
        X, Y = np.random.default_rng(seed).normal(size=(n_rows + 1, 8)), clusters([n_rows // 3] * 3, 1)[1]
        accuracies.append(predictions_of(X[1:], Y, X[:1]).held_out.best_label_right)
    assert np.mean(accuracies) < 0.42


@pytest.mark.parametrize("kernel_rank", [None, 100])
def test_untagged_rows_do_not_dilute_the_label_outputs(kernel_rank):
    random = np.random.default_rng(0)
    Y = np.eye(3, dtype=int)[random.integers(3, size=400)]
    X, is_untagged = 8 * Y + random.normal(size=Y.shape), np.arange(300) % 2 == 0
    detector = BatchDetector(kernel_rank=kernel_rank).fit(X[:300], Y[:300] * ~is_untagged[:, None])
    analysis = detector.analyse(X[300:]).without_untagged(is_untagged)
    assert analysis.comparison.label_outputs[Y == 1].mean() > 0.9
    np.testing.assert_allclose(analysis.rows.label_shares, Y[1:300:2].mean(axis=0))
