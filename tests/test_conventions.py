"""scikit-learn's estimator checks."""

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from mlosr import SLAN
from mlosr._core.checks import InputError
from mlosr.baselines import (
    COMMU,
    CREM,
    HOMI,
    LIFT,
    LIMIC,
    LJE,
    LM,
    RELIAB,
    SENCE,
    WRAP,
    JointEnergy,
    KNNDistance,
    MaxLogit,
    MuENLForest,
    MuENLPLR,
    PredictiveVariance,
    ReconstructionError,
    RidgeMetric,
)
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import BRkNN, MLkNN


def as_labels(y):
    if y is None:
        return None
    y = np.asarray(y)
    y = y.reshape(len(y), -1) if y.size else y
    return y if np.isin(y, [0, 1]).all() else y == y.flat[0]


class TakesClasses:
    """Most checks pass class numbers, which are rightly refused. This lets them get to what they test."""

    def fit(self, X, y):
        return super().fit(X, as_labels(y))


class ScoresClasses(TakesClasses):
    def score(self, X, y):
        return super().score(X, as_labels(y))


class LenientLSMM(TakesClasses, LSMM):
    pass


class LenientLIMIC(TakesClasses, LIMIC):
    pass


class LenientLJE(TakesClasses, LJE):
    pass


class LenientMuENLForest(TakesClasses, MuENLForest):
    pass


class LenientMaxLogit(TakesClasses, MaxLogit):
    pass


class LenientJointEnergy(TakesClasses, JointEnergy):
    pass


class LenientMLkNN(ScoresClasses, MLkNN):
    pass


class LenientBRkNN(ScoresClasses, BRkNN):
    pass


class LenientLIFT(ScoresClasses, LIFT):
    pass


class LenientHOMI(ScoresClasses, HOMI):
    pass


class LenientMuENLPLR(ScoresClasses, MuENLPLR):
    pass


class LenientCOMMU(TakesClasses, COMMU):
    pass


class LenientRidgeMetric(TakesClasses, RidgeMetric):
    pass


class LenientCREM(ScoresClasses, CREM):
    pass


class LenientLM(TakesClasses, LM):
    pass


class LenientRELIAB(ScoresClasses, RELIAB):
    pass


class LenientSENCE(ScoresClasses, SENCE):
    pass


class LenientWRAP(ScoresClasses, WRAP):
    pass


def with_opposite(y):
    return np.hstack([y, y == 0]) if np.shape(y)[1:] == (1,) else y


class TakesOneLabel(SLAN):
    """Most checks pass one label, and SLAN needs two."""

    def fit(self, X, y):
        return super().fit(X, with_opposite(y))

    def score(self, X, y):
        return super().score(X, with_opposite(y))


class LenientSLAN(ScoresClasses, TakesOneLabel):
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
FAILURES_WITHOUT_PROBABILITIES = {
    name: reason for name, reason in CLASSIFIER_FAILURES.items() if reason != ONE_COLUMN_A_LABEL
}
SLAN_FAILURES = FAILURES_WITHOUT_PROBABILITIES | dict.fromkeys(
    ["check_estimator_sparse_array", "check_estimator_sparse_matrix"], "expects one column of predictions"
)
UNANIMOUS = {
    "check_classifiers_multilabel_output_format_predict_proba": "a unanimous vote scores exactly 0 or 1"
}


CHECKED = {
    "LSMM-SE": (LenientLSMM(max_iter=2), {}),
    "LSMM-CL": (LenientLSMM(partition="cluster", init="random", max_iter=2), {}),
    "MLkNN": (LenientMLkNN(), CLASSIFIER_FAILURES),
    "BRkNN": (LenientBRkNN(), CLASSIFIER_FAILURES | UNANIMOUS),
    "SLAN": (LenientSLAN(mu0=1e-3), SLAN_FAILURES),
    "LIFT": (LenientLIFT(), CLASSIFIER_FAILURES),
    "HOMI": (LenientHOMI(max_iter=2), FAILURES_WITHOUT_PROBABILITIES),
    "MuENLPLR": (LenientMuENLPLR(), FAILURES_WITHOUT_PROBABILITIES),
    "LIMIC": (LenientLIMIC(max_iter=2), {}),
    "LJE": (LenientLJE(max_iter=2), {}),
    "LM": (LenientLM(max_iter=4), {}),
    "COMMU": (LenientCOMMU(max_iter=2), {"check_transformer_n_iter": "its blobs yield no triplet"}),
    "SENCE": (LenientSENCE(ratio=0.05), CLASSIFIER_FAILURES),
    "RELIAB": (LenientRELIAB(max_iter=2), FAILURES_WITHOUT_PROBABILITIES),
    "WRAP": (LenientWRAP(max_iter=2), FAILURES_WITHOUT_PROBABILITIES),
    "CREM": (LenientCREM(), FAILURES_WITHOUT_PROBABILITIES),
    "MuENLForest": (LenientMuENLForest(n_estimators=3, max_samples=16), {}),
    "MaxLogit": (LenientMaxLogit(), {}),
    "JointEnergy": (LenientJointEnergy(), {}),
    "PredictiveVariance": (PredictiveVariance(), {}),
    "KNNDistance": (KNNDistance(), {}),
    "ReconstructionError": (ReconstructionError(), {}),
    "RidgeMetric": (LenientRidgeMetric(), {}),
}


@pytest.mark.slow
@pytest.mark.parametrize(("model", "expected_failures"), CHECKED.values(), ids=list(CHECKED))
def test_only_the_expected_checks_fail(model, expected_failures):
    results = check_estimator(model, expected_failed_checks=expected_failures, on_skip=None)
    failed = {result["check_name"] for result in results if result["status"] == "xfail"}
    assert failed == set(expected_failures)


@pytest.mark.parametrize("model", [SLAN(), LSMM(), MLkNN(), BRkNN()], ids=str)
@pytest.mark.parametrize("y", [[0, 1, 0], [[0], [1], [2]], [[0.5], [1], [0]], [[np.nan], [1], [0]]], ids=str)
def test_targets_that_are_not_label_matrices_are_refused(model, y):
    with pytest.raises(InputError, match="The labels"):
        model.fit(np.eye(3), y)


@pytest.mark.parametrize("model", [SLAN(), MLkNN(), BRkNN(), LIFT(), HOMI(), MuENLPLR()], ids=str)
def test_the_default_score_is_the_share_of_rows_that_are_all_right(model):
    # Four tight groups far apart, one for each set of two labels, which every classifier gets right.
    Y = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (20, 1))
    X = 4.0 * Y - 2 + np.random.default_rng(0).normal(scale=0.1, size=Y.shape)
    model.fit(X[:60], 2 * Y[:60] - 1)
    five_rows_wrong = Y[60:].copy()
    five_rows_wrong[:5, 0] ^= 1
    assert model.score(X[60:], Y[60:]) == 1
    assert model.score(X[60:], five_rows_wrong) == model.score(X[60:], 2 * five_rows_wrong - 1) == 0.75
