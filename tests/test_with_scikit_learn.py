"""Our estimators under scikit-learn's scorers, `set_params` and global settings."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import accuracy_score, average_precision_score, get_scorer, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from mlosr import LSMM, SLAN, BatchDetector, BRkNN, Features, MLkNN, RowDetector, baselines, metrics
from mlosr.data.samples import tickets_file

X = np.random.default_rng(0).normal(size=(90, 4))
Y = (X[:, :2] > 0).astype(int)
CLASSIFIERS = [MLkNN(), BRkNN(), baselines.LIFT(), baselines.HOMI(), baselines.MuENLPLR()]
ESTIMATORS = [
    *(getattr(baselines, name)() for name in baselines.__all__),
    SLAN(),
    LSMM(max_iter=2),
    MLkNN(),
    BRkNN(metric=LSMM(max_iter=2)),
    Features(n_components=2),
    BatchDetector(features=Features(n_components=3)),
    RowDetector(baselines.KNNDistance()),
]


def name_of(estimator):
    return type(estimator).__name__


def answers(model, rows):
    methods = ["decision_function", "score_samples", "transform", "predict_unknown", "scan"]
    found = [getattr(model, method)(rows) for method in methods if hasattr(model, method)]
    return np.concatenate([np.ravel(getattr(answer, "scores", answer)) for answer in found])


@pytest.mark.parametrize("model", CLASSIFIERS, ids=name_of)
@pytest.mark.parametrize("n_labels", [1, 2])
def test_scikit_learns_ranking_scorers_are_right(model, n_labels):
    model, truth = clone(model).fit(X[:60], Y[:60, :n_labels]), Y[60:, :n_labels]
    for name, metric in {"roc_auc": roc_auc_score, "average_precision": average_precision_score}.items():
        expected = metric(truth, model.decision_function(X[60:]))
        assert get_scorer(name)(model, X[60:], truth) == pytest.approx(expected)
        assert expected > 0.8


def test_one_label_can_be_cross_predicted():
    scores = cross_val_predict(MLkNN(), X, Y[:, :1], cv=2, method="decision_function")
    assert roc_auc_score(Y[:, 0], scores) > 0.8


def test_the_scorers_that_the_manual_advises_are_right_for_signed_labels():
    signed = 2 * Y - 1
    model = MLkNN().fit(X, signed)
    predicted = model.predict(X)
    assert model.score(X, signed) == accuracy_score(Y, predicted)
    assert metrics.get_scorer("hamming_loss")(model, X, signed) == pytest.approx(-np.mean(predicted != Y))


@pytest.mark.parametrize("model", ESTIMATORS, ids=name_of)
def test_neither_set_params_nor_pandas_output_changes_an_answer(model):
    fitted = clone(model).fit(X[:60], Y[:60])
    expected = answers(fitted, X[60:])
    with config_context(transform_output="pandas"):
        assert_allclose(answers(clone(model).fit(X[:60], Y[:60]), X[60:]), expected)
    # No argument may be "spoilt", so any use of one fails or shows. Inner ones come first.
    for name in sorted(fitted.get_params(), key=lambda name: -name.count("__")):
        fitted.set_params(**{name: "spoilt"})
    assert_array_equal(answers(pickle.loads(pickle.dumps(fitted)), X[60:]), expected)


def test_a_fitted_euclidean_classifier_ignores_a_new_metric():
    model = MLkNN().fit(sparse.csr_array(X), Y)
    expected = model.predict_proba(X)
    assert_array_equal(model.set_params(metric=LSMM()).predict_proba(X), expected)


@pytest.mark.parametrize(
    "model",
    [
        BatchDetector(features=Features()),
        BatchDetector(features=Features(n_components=5)),
        RowDetector(make_pipeline(Features(), baselines.KNNDistance())),
        make_pipeline(Features(), MLkNN()),
    ],
    ids=name_of,
)
def test_texts_give_the_same_answers_under_pandas_output(model):
    texts = pd.read_csv(tickets_file("labelled"))["text"][:90]
    expected = answers(clone(model).fit(texts[:60], Y[:60]), texts[60:])
    with config_context(transform_output="pandas"):
        assert_allclose(answers(clone(model).fit(texts[:60], Y[:60]), texts[60:]), expected)


def test_words_become_named_sparse_columns_under_pandas_output():
    texts = pd.Series(["red fox", "red hen", "fox hen"], index=[7, 8, 9])
    plain = Features().fit(texts)
    with config_context(transform_output="pandas"):
        table = Features().fit_transform(texts)
        assert sparse.issparse(Features().set_output(transform="default").fit_transform(texts))
    assert list(table) == list(plain.get_feature_names_out())
    assert list(table.index) == [7, 8, 9]
    assert table.sparse.density < 1
    assert_array_equal(table.to_numpy(), plain.transform(texts).toarray())
