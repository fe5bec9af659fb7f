import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.model_selection import PredefinedSplit
from sklearn.svm import SVC

from mlosr.baselines import LIFT
from mlosr.baselines.lift import cluster_centres
from mlosr.baselines.linear_svm import draw_folds, linear_svm

RANDOM = np.random.default_rng(0)
X, X_NEW = RANDOM.normal(size=(120, 4)), RANDOM.normal(size=(30, 4))
Y = (X[:, :2] + 0.5 * RANDOM.normal(size=(120, 2)) > [0, 0.8]).astype(int)


@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_the_svm_is_that_of_libsvm(C):
    Phi, y = cdist(X, X[:8]), 2.0 * Y[:, 0] - 1
    w, b = linear_svm(Phi, y, C)
    expected = SVC(kernel="linear", C=C, tol=1e-8).fit(Phi, y).decision_function(Phi)
    np.testing.assert_allclose(Phi @ w + b, expected, atol=2e-3)


def test_probabilities_agree_with_a_pipeline_of_scikit_learn_parts():
    found = LIFT().fit(X, Y).predict_proba(X_NEW)
    folds = PredefinedSplit(draw_folds(len(X), np.random.default_rng(0)))
    for label, y in enumerate(Y.T):
        m, centres = -(-min(y.sum(), (1 - y).sum()) // 10), []
        for rows in (X[y == 1], X[y == 0]):
            start = kmeans_plusplus(rows, m, random_state=0, n_local_trials=1)[0]
            centres.extend(KMeans(m, init=start, tol=0).fit(rows).cluster_centers_)
        svm = CalibratedClassifierCV(SVC(kernel="linear", tol=1e-8), cv=folds, ensemble=False)
        expected = svm.fit(cdist(X, centres), y).predict_proba(cdist(X_NEW, centres))[:, 1]
        np.testing.assert_allclose(found[:, label], expected, atol=1e-3)


def test_a_label_with_one_class_is_predicted_as_that_class():
    assert LIFT().fit(X, [[0, 1]] * len(X)).predict_proba(X_NEW).tolist() == [[0, 1]] * len(X_NEW)


def test_spare_centres_repeat_the_distinct_rows():
    centres = cluster_centres(np.repeat([[1.0], [5.0]], 10, axis=0), 4, seed=0)
    assert len(centres) == 4
    assert set(centres.ravel().round(9)) == {1, 5}
