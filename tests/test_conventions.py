"""scikit-learn's estimator checks, and the examples in the docstrings."""

import doctest

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from mlosr import SLAN, neighbors
from mlosr._core.checks import InputError
from mlosr.lsmm import estimator
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import BRkNN, MLkNN


class TakesClasses:
    """Most checks pass class numbers, which are rightly refused. This lets them get to what they test."""

    def fit(self, X, y):
        if y is not None:
            y = np.asarray(y)
            y = y.reshape(len(y), -1) if y.size else y
            y = y if np.isin(y, [0, 1]).all() else y == y.flat[0]
        return super().fit(X, y)


class LenientLSMM(TakesClasses, LSMM):
    pass


class LenientMLkNN(TakesClasses, MLkNN):
    pass


class LenientBRkNN(TakesClasses, BRkNN):
    pass


class TakesOneLabel(SLAN):
    """Most checks pass one label, and SLAN needs two."""

    def fit(self, X, y):
        return super().fit(X, np.hstack([y, y == 0]) if np.shape(y)[1:] == (1,) else y)

    def score(self, X, y):
        return super().score(X, self.predict(X))


class LenientSLAN(TakesClasses, TakesOneLabel):
    pass


ONE_COLUMN_A_LABEL = "expects two columns of probabilities for one label"
CLASSIFIER_FAILURES = {
    "check_estimator_sparse_array": ONE_COLUMN_A_LABEL,
    "check_estimator_sparse_matrix": ONE_COLUMN_A_LABEL,
    "check_classifiers_train": "expects a flat vector of predictions",
    "check_classifiers_classes": "expects class names to come back, but classes_ numbers the labels",
    "check_classifiers_one_label": "expects a flat vector of predictions",
    "check_classifiers_regression_target": "the lenient wrapper accepts the target that must be refused",
    "check_classifier_not_supporting_multiclass": "the lenient wrapper accepts the classes",
    "check_decision_proba_consistency": ONE_COLUMN_A_LABEL,
    "check_supervised_y_no_nan": "the lenient wrapper hides the NaN",
}
SLAN_FAILURES = {
    name: reason for name, reason in CLASSIFIER_FAILURES.items() if reason != ONE_COLUMN_A_LABEL
} | dict.fromkeys(
    ["check_estimator_sparse_array", "check_estimator_sparse_matrix"], "expects one column of predictions"
)
UNANIMOUS = {
    "check_classifiers_multilabel_output_format_predict_proba": "a unanimous vote scores exactly 0 or 1"
}


@pytest.mark.parametrize(
    ("model", "expected_failures"),
    [
        (LenientLSMM(max_iter=2), {}),
        (LenientLSMM(partition="cluster", init="random", max_iter=2), {}),
        (LenientMLkNN(), CLASSIFIER_FAILURES),
        (LenientBRkNN(), CLASSIFIER_FAILURES | UNANIMOUS),
        (LenientSLAN(mu0=1e-3), SLAN_FAILURES),
    ],
    ids=["LSMM-SE", "LSMM-CL", "MLkNN", "BRkNN", "SLAN"],
)
def test_only_the_expected_checks_fail(model, expected_failures):
    results = check_estimator(model, expected_failed_checks=expected_failures, on_skip=None)
    failed = {result["check_name"] for result in results if result["status"] == "xfail"}
    assert failed == set(expected_failures)


@pytest.mark.parametrize("model", [SLAN(), LSMM(), MLkNN(), BRkNN()], ids=str)
@pytest.mark.parametrize("y", [[0, 1, 0], [[0], [1], [2]], [[0.5], [1], [0]], [[np.nan], [1], [0]]], ids=str)
def test_targets_that_are_not_label_matrices_are_refused(model, y):
    with pytest.raises(InputError, match="The labels"):
        model.fit(np.eye(3), y)


@pytest.mark.parametrize("module", [estimator, neighbors])
def test_docstring_examples_hold(module):
    results = doctest.testmod(module, verbose=False)
    assert results.attempted > 0
    assert results.failed == 0
