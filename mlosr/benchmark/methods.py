"""The methods that each protocol can run, under the papers' names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.svm import OneClassSVM

from mlosr import baselines
from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.checks import InputError
from mlosr.benchmark.protocols import Outputs
from mlosr.benchmark.tuning import tuned_lsmm
from mlosr.detection.row_detector import RowDetector
from mlosr.metrics import label_scores
from mlosr.neighbors import BRkNN, MLkNN
from mlosr.slan.estimator import SLAN

Fit = Callable[[Matrix, Array, Matrix, int], Outputs]
"""From the training rows, their labels, the test rows and a seed."""


@dataclass(frozen=True)
class Method:
    run: Fit
    standardised: bool = False
    """Takes standardised features in place of the protocol's."""
    shares: str = ""
    """Methods that learn the same metric name it, and then run together so that it is learnt once."""


def _classified(model: Any, X_test: Matrix) -> Outputs:
    return Outputs(label_scores(model, X_test), dense(model.predict(X_test)))


def _classifier(make: Callable[[int], Any]) -> Method:
    return Method(lambda X, Y, X_test, seed: _classified(make(seed).fit(X, Y), X_test))


def _novelty(make: Callable[[int], Any]) -> Method:
    """One of scikit-learn's detectors, with its own threshold."""

    def run(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
        margins = make(seed).fit(X).decision_function(X_test)
        return Outputs(unknown_scores=-margins, flagged=margins < 0)

    return Method(run)


def _slan(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    slan = SLAN().fit(X, Y)
    scores, ratios = slan.decision_function(X_test), slan.unknown_score(X_test)
    return Outputs(scores, scores >= 0, ratios, ratios > 1)


def _always_known(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    return Outputs(unknown_scores=np.zeros(X_test.shape[0]), flagged=np.zeros(X_test.shape[0], bool))


def any_estimator(make: Callable[[int], Any]) -> Method:
    """A classifier, a per-row detector, both, or a metric for ML-kNN: its methods say which.

    A detector with no `predict_unknown` of its own is calibrated to 10% false alarms.
    """

    def run(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
        model = make(seed)
        detects, decides = hasattr(model, "score_samples"), hasattr(model, "predict_unknown")
        classifies = hasattr(model, "predict") and (not detects or decides)
        if not (detects or classifies):
            return _classified(MLkNN(metric=model).fit(X, Y), X_test)
        if detects and not decides:
            scan = RowDetector(model, random_state=seed).fit(X, Y).scan(X_test)
            return Outputs(unknown_scores=scan.scores, flagged=scan.flagged())
        model.fit(X, Y)
        known = _classified(model, X_test) if classifies else Outputs()
        if not detects:
            return known
        return Outputs(
            known.label_scores, known.predicted, -model.score_samples(X_test), model.predict_unknown(X_test)
        )

    return Method(run)


def _knn(classifier: Any, metric: str, X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    measure: Any = "euclidean"
    if metric.startswith("LSMM"):
        measure = tuned_lsmm("semantic" if metric == "LSMM-SE" else "cluster", X, Y, seed)
    elif metric in ("LIMIC", "LJE"):
        measure = baselines.LIMIC() if metric == "LIMIC" else baselines.LJE(random_state=seed)
    return _classified(classifier(metric=measure).fit(X, Y), X_test)


_LIFT = _classifier(lambda seed: baselines.LIFT(random_state=seed))
METHODS: dict[str, dict[str, Method]] = {
    "slan": {
        "SLAN": Method(_slan),
        "LIFT": _LIFT,
        "MuENL-PLR": _classifier(lambda seed: baselines.MuENLPLR(random_state=seed)),
        "LIMIC": Method(partial(_knn, MLkNN, "LIMIC")),
        "OC-SVM": _novelty(lambda seed: OneClassSVM()),
        "iForest": _novelty(lambda seed: IsolationForest(random_state=seed)),
        "MuENLForest": any_estimator(lambda seed: baselines.MuENLForest(random_state=seed)),
        "Always known": Method(_always_known),
    },
    "lsmm": {
        f"{name}-{metric}".rstrip("-"): Method(
            partial(_knn, classifier, metric), metric == "standardised", metric
        )
        for name, classifier in (("ML-KNN", MLkNN), ("BR-KNN", BRkNN))
        for metric in ("LSMM-SE", "LSMM-CL", "", "standardised", "LIMIC", "LJE")
    }
    | {
        "LIFT": _LIFT,
        "HOMI": Method(_classifier(lambda seed: baselines.HOMI(random_state=seed)).run, standardised=True),
    },
}


def reference_for(protocol: str, method: str) -> str:
    """The paper's own method, against which this one is tested."""
    return "SLAN" if protocol == "slan" else f"{'BR' if method.startswith('BR-KNN') else 'ML'}-KNN-LSMM-SE"


def check_own(protocol: str, name: str, model: Any) -> None:
    useful = ("predict", "transform") if protocol == "lsmm" else ("predict", "transform", "score_samples")
    is_detector_only = hasattr(model, "score_samples") and not hasattr(model, "predict_unknown")
    if (
        not hasattr(model, "fit")
        or not any(hasattr(model, one) for one in useful)
        or (protocol == "lsmm" and is_detector_only)
    ):
        raise InputError(
            f"{name} cannot join this benchmark. Give it fit(X, y) and one of: {', '.join(useful)}."
        )
