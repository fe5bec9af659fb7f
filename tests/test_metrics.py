import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn import metrics as reference
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from mlosr import metrics
from mlosr._core.checks import InputError
from mlosr.metrics import CLASSIFICATION_METRICS, Skipped

# An input to the LSMM authors' MATLAB code (GitHub Mao158/LSMM, commit acdf24c); its outputs are below.
AUTHORS_Y = np.array([
    [1, 0, 0], [1, 1, 1], [1, 0, 1], [0, 1, 1],
    [1, 0, 1], [0, 0, 0], [0, 1, 0], [0, 0, 1],
    [0, 1, 0], [0, 0, 0], [1, 1, 0], [0, 1, 0],
    [0, 0, 1], [0, 1, 0], [0, 0, 1], [0, 1, 0],
])  # fmt: skip
AUTHORS_SCORES = np.array([
    [-1.69, 0.08, -0.676], [0.368, -2.002, 1.443], [-0.741, 0.342, -0.056], [-0.33, -1.51, -0.069],
    [-0.605, 0.297, -0.291], [-0.342, -0.109, 0.092], [-2.31, -0.314, -0.435], [1.217, -0.073, -0.084],
    [0.253, -0.54, -1.085], [1.111, -0.612, -0.374], [1.98, -1.683, 2.281], [0.023, -0.03, -0.07],
    [-1.802, 1.846, -0.239], [-0.894, 1.98, 0.532], [-1.207, 1.322, 0.708], [-0.502, 0.706, -1.114],
])  # fmt: skip

# Few distinct scores, so that ties are the rule.
SCORES = st.sampled_from([-math.inf, -1.0, 0.0, 0.5, 2.0, math.inf])


@st.composite
def problems(draw):
    shape = draw(st.integers(0, 8)), draw(st.integers(1, 5))
    Y = draw(arrays(np.int64, shape, elements=st.integers(0, 1), fill=st.nothing()))
    return Y, draw(arrays(np.float64, shape, elements=SCORES, fill=st.nothing()))


def mean(values):
    return sum(values) / len(values) if values else math.nan


def close_to(value):
    return pytest.approx(value, nan_ok=True)


def literal_auc(truth, scores):
    return mean([(a > b) + (a == b) / 2 for a in scores[truth == 1] for b in scores[truth == 0]])


def literal_metrics(Y, scores):
    q = Y.shape[1]
    rows = [(row[labels == 1], row[labels == 0]) for labels, row in zip(Y, scores, strict=True)]
    ranked = [(true, false) for true, false in rows if len(true) and len(false)]
    predicted = scores > 0
    f1 = [(2 * sum(y * p), sum(y) + sum(p)) for y, p in zip(Y.T, predicted.T, strict=True)]
    return {
        "hamming_loss": mean([y != p for y, p in zip(Y.flat, predicted.flat, strict=True)]),
        "macro_f1": mean([above / below for above, below in f1 if below]),
        "ranking_loss": mean([mean([f >= t for t in true for f in false]) for true, false in ranked]),
        "one_error": mean([max(false) >= max(true) for true, false in ranked]),
        "coverage": mean(
            [(len(true) + sum(false >= min(true)) - 1) / q for true, false in rows if len(true)]
        ),
        "average_precision": mean(
            [
                mean([sum(true >= t) / (sum(true >= t) + sum(false >= t)) for t in true])
                for true, false in ranked
            ]
        ),
        "macro_auc": mean([literal_auc(Y[:, k], scores[:, k]) for k in range(q) if len(set(Y[:, k])) == 2]),
    }


def all_metrics(Y, scores, predicted=None):
    predicted = scores > 0 if predicted is None else predicted
    return {
        name: metric.function(Y, scores if metric.takes_scores else predicted)
        for name, metric in CLASSIFICATION_METRICS.items()
    }


def test_figures_match_the_lsmm_authors_code():
    ours = all_metrics(AUTHORS_Y, AUTHORS_SCORES)
    assert ours["hamming_loss"] == close_to(0.5416666666666666)
    assert ours["ranking_loss"] == close_to(0.5769230769230769)
    assert ours["average_precision"] == close_to(0.6346153846153846)
    assert ours["macro_f1"] == close_to(0.3212121212121212)
    assert metrics.coverage(AUTHORS_Y, AUTHORS_SCORES, count_unlabelled=True) == close_to(1 / 3)


@pytest.mark.parametrize("decimals", [0, 12], ids=["ties", "no ties"])
def test_classification_matches_scikit_learn_on_the_rows_that_count(decimals):
    random = np.random.default_rng(0)
    Y = (random.random((200, 4)) < 0.45).astype(int)
    scores = np.round(Y + random.normal(size=Y.shape), decimals)
    labelled = Y.any(axis=1)
    ranked = labelled & ~Y.all(axis=1)
    ours = all_metrics(Y, scores)
    del ours["one_error"]
    assert ours == close_to(
        {
            "hamming_loss": reference.hamming_loss(Y, scores > 0),
            "macro_f1": reference.f1_score(Y, scores > 0, average="macro"),
            "ranking_loss": reference.label_ranking_loss(Y[ranked], scores[ranked]),
            "coverage": (reference.coverage_error(Y[labelled], scores[labelled]) - 1) / 4,
            "average_precision": reference.label_ranking_average_precision_score(Y[ranked], scores[ranked]),
            "macro_auc": reference.roc_auc_score(Y, scores),
        }
    )


@given(problems())
def test_classification_matches_literal_loops(problem):
    assert all_metrics(*problem) == close_to(literal_metrics(*problem))


@given(problems())
def test_the_form_and_order_of_the_labels_do_not_matter(problem):
    Y, scores = problem
    predicted = (scores > 0).astype(int)
    expected = close_to(all_metrics(Y, scores))
    assert all_metrics(2 * Y - 1, scores, 2 * predicted - 1) == expected
    assert all_metrics(sparse.csr_array(Y), scores, sparse.csc_matrix(predicted)) == expected
    assert all_metrics(Y[::-1, ::-1].astype(bool), scores[::-1, ::-1]) == expected


def test_the_table_gives_each_metric_its_direction():
    right, wrong = all_metrics(AUTHORS_Y, AUTHORS_Y), all_metrics(AUTHORS_Y, 1 - AUTHORS_Y)
    for name, metric in CLASSIFICATION_METRICS.items():
        assert name in metrics.__all__
        assert (right[name] > wrong[name]) == metric.higher_is_better


def test_constant_scores_earn_nothing():
    scores = all_metrics(AUTHORS_Y, np.zeros(AUTHORS_Y.shape))
    assert (scores["ranking_loss"], scores["one_error"], scores["macro_auc"]) == (1, 1, 0.5)


def test_nothing_to_score_gives_nan():
    assert all(map(math.isnan, all_metrics(np.zeros((0, 3)), np.zeros((0, 3))).values()))
    unlabelled = all_metrics(np.zeros((4, 3)), np.zeros((4, 3)))
    assert unlabelled.pop("hamming_loss") == 0
    assert all(map(math.isnan, unlabelled.values()))


def test_skipped_rows_and_labels_are_counted():
    Y = [[0, 0, 0], [1, 0, 0], [0, 0, 0]]
    assert metrics.skipped(Y, [[0, 1, 0]] * 3) == Skipped(rows=2, auc_labels=2, f1_labels=1)
    assert metrics.skipped([[1, 1], [1, 0]], [[0, 0]] * 2) == Skipped(rows=1, auc_labels=1, f1_labels=0)


@pytest.mark.parametrize("n_rows", [7, 40, 333])
@pytest.mark.parametrize("decimals", [0, 12], ids=["ties", "no ties"])
def test_detection_matches_scikit_learn(n_rows, decimals):
    is_unknown = np.arange(n_rows) % 2 == 0
    scores = np.round(is_unknown + np.random.default_rng(1).normal(size=n_rows), decimals)
    flagged = scores > 0.5
    fpr, tpr, _ = reference.roc_curve(is_unknown, scores, drop_intermediate=False)
    assert metrics.auroc(is_unknown, scores) == close_to(reference.roc_auc_score(is_unknown, scores))
    assert metrics.aupr(is_unknown, scores) == close_to(reference.average_precision_score(is_unknown, scores))
    assert metrics.fpr_at_95_tpr(is_unknown, scores) == close_to(fpr[tpr >= 0.95][0])
    _, recall, f1, _ = reference.precision_recall_fscore_support(is_unknown, flagged, average=None)
    assert metrics.detection_rate(is_unknown, flagged) == close_to(recall[1])
    assert metrics.false_alarm_rate(2 * is_unknown - 1, 2 * flagged - 1) == close_to(1 - recall[0])
    assert metrics.f_measure(is_unknown, flagged, positive="known") == close_to(f1[0])
    assert metrics.f_measure(is_unknown, flagged, positive="unknown") == close_to(f1[1])


@given(problems())
def test_detection_depends_only_on_the_order_of_scores(problem):
    is_unknown, scores = problem[0].ravel(), problem[1].ravel()
    assert metrics.auroc(is_unknown, scores) == close_to(literal_auc(is_unknown, scores))
    for metric in (metrics.auroc, metrics.aupr, metrics.fpr_at_95_tpr):
        assert metric(is_unknown, scores) == close_to(metric(is_unknown, np.tanh(scores)))


@pytest.mark.parametrize("is_unknown", [[], [False, False], [True, True]])
@pytest.mark.parametrize("metric", [metrics.auroc, metrics.aupr, metrics.fpr_at_95_tpr])
def test_a_curve_needs_both_kinds_of_row(metric, is_unknown):
    assert math.isnan(metric(is_unknown, np.arange(len(is_unknown))))


def test_a_rate_needs_rows_of_its_own_kind():
    assert math.isnan(metrics.detection_rate([0, 0], [0, 1]))
    assert math.isnan(metrics.false_alarm_rate([1, 1], [0, 1]))
    assert math.isnan(metrics.f_measure([0, 0], [0, 0], positive="unknown"))
    assert metrics.f_measure([0, 1], [0, 0], positive="unknown") == 0


def test_the_positive_class_must_be_named():
    with pytest.raises(TypeError, match="positive"):
        metrics.f_measure([0, 1], [0, 1])
    with pytest.raises(InputError, match="unknown, known"):
        metrics.f_measure([0, 1], [0, 1], positive="new")


@pytest.mark.parametrize(
    ("metric", "truth", "answer", "message"),
    [
        (metrics.hamming_loss, [[0, 1]], [[0.2, 0.9]], "predicted holds 0.2.*threshold"),
        (metrics.hamming_loss, [[0, 1]], [[0], [1]], r"predicted is \(2, 1\)"),
        (metrics.hamming_loss, [[0, 1]], [[0, pd.NA]], "predicted holds <NA>"),
        (metrics.hamming_loss, [[0, pd.NA]], [[0, 1]], "labels hold <NA> in row 0, column 1"),
        (metrics.hamming_loss, [["1", "0"]], [[0, 1]], "labels hold '1' in row 0"),
        (metrics.hamming_loss, [["a"], ["a", "b"]], [[0, 1]], "different lengths.*MultiLabelBinarizer"),
        (metrics.macro_f1, [0, 1], [0, 1], "one column per label"),
        (metrics.ranking_loss, [[0, 1], [1, 0]], [[0, 1], [np.nan, 0]], "NaN in row 1"),
        (metrics.coverage, [[0, 1]], [["a", "b"]], "not all numbers"),
        (metrics.auroc, [[0, 1]], [[0, 1]], "one true or false for each row"),
        (metrics.auroc, [0.3, 0.8], [0, 1], "is_unknown holds 0.3"),
        (metrics.detection_rate, [0, 1], [0, 1, 1], r"flagged is \(3,\)"),
    ],
)
def test_bad_input_is_named(metric, truth, answer, message):
    with pytest.raises(InputError, match=message):
        metric(truth, answer)


@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize(
    "classifier",
    [OneVsRestClassifier(LogisticRegression()), OneVsRestClassifier(GaussianNB()), KNeighborsClassifier()],
    ids=["decision_function", "predict_proba", "a table a label"],
)
def test_scorers_steer_a_search_over_a_pipeline(classifier, n_labels):
    X = np.random.default_rng(0).normal(size=(120, n_labels))
    Y = (X > 0).astype(int)
    pipeline = Pipeline([("scale", StandardScaler()), ("classify", classifier)])
    scoring = {name: pickle.loads(pickle.dumps(metrics.get_scorer(name))) for name in CLASSIFICATION_METRICS}
    search = GridSearchCV(
        pipeline, {"scale__with_std": [True]}, scoring=scoring, refit=False, cv=2, error_score="raise"
    ).fit(X, Y)
    assert search.cv_results_["mean_test_average_precision"][0] > 0.95
    expected_f1 = cross_val_score(pipeline, X, Y, scoring="f1_macro", cv=2).mean()
    assert search.cv_results_["mean_test_macro_f1"][0] == pytest.approx(expected_f1)
    assert -0.5 < search.cv_results_["mean_test_coverage"][0] < 0


def test_a_scorer_names_what_it_cannot_do():
    with pytest.raises(InputError, match="average_precision"):
        metrics.get_scorer("accuracy")
    with pytest.raises(InputError, match="hamming_loss or macro_f1"):
        metrics.get_scorer("coverage")(BaseEstimator(), [[0.0]], [[0, 1]])
