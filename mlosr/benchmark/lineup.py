"""The methods that each protocol runs, under the papers' names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.checks import InputError
from mlosr.benchmark.protocols import Outputs
from mlosr.benchmark.tuning import tuned_lsmm
from mlosr.detection.row_detector import RowDetector
from mlosr.methods import METHODS, Method
from mlosr.metrics import label_scores
from mlosr.neighbors import MLkNN
from mlosr.slan.estimator import SLAN
from mlosr.tuning.search import OpenSetSearchCV

Run = Callable[[Matrix, Array, Matrix, int], Outputs]
"""Fits and predicts, given the training rows, their labels, the test rows and a seed."""
MakeMetric = Callable[[Matrix, Array, int], Any]
"""Gives a kNN classifier's `metric`, given the training rows, their labels and a seed."""


@dataclass(frozen=True)
class Entrant:
    """A method as a benchmark runs it."""

    run: Run
    standardised: bool = False
    """Whether it takes standardised features in place of the protocol's."""
    metric: str = ""
    """Entrants that learn the same metric name it, and then run together so that it is learnt once."""


def lineup(protocol: str) -> dict[str, Entrant]:
    """The protocol's entrants, by name."""
    methods = [method for method in METHODS.values() if protocol in method.protocols]
    if protocol == "slan":
        entrants = {_name(method): _alone(method) for method in methods}
        return entrants | {"Always known": Entrant(_always_known)}
    pairs = {
        f"{_name(classifier)}-{name}".removesuffix("-"): Entrant(
            partial(_neighbours, classifier, make_metric), standardised=name == "standardised", metric=name
        )
        for classifier in methods
        if classifier.kind == "neighbour classifier"
        for name, make_metric in _metrics(methods).items()
    }
    return pairs | {_name(method): _alone(method) for method in methods if method.kind == "classifier"}


def named_entrants(protocol: str) -> dict[str, Entrant]:
    """The line-up, and then the entrants that run only when they are asked for."""
    if protocol == "lsmm":
        return lineup(protocol)
    others = [
        method for method in METHODS.values() if protocol not in method.protocols and not method.sees_batch
    ]
    extras = {_name(method): _alone(method) for method in others}
    return lineup(protocol) | {"SLAN-tuned": any_estimator(_tuned_slan)} | extras


def _tuned_slan(seed: int) -> OpenSetSearchCV:
    return OpenSetSearchCV(SLAN(), random_state=seed)


def any_estimator(make: Callable[[int], Any]) -> Entrant:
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
        return replace(
            known, unknown_scores=-model.score_samples(X_test), flagged=model.predict_unknown(X_test)
        )

    return Entrant(run)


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


def _name(method: Method) -> str:
    return method.papers_name or method.title


def _seeded(method: Method, seed: int) -> Any:
    return replace(method, seed=seed).make()


def _alone(method: Method) -> Entrant:
    run = partial(_by_margin, method) if method.own_threshold else any_estimator(partial(_seeded, method)).run
    return Entrant(run, method.standardised)


def _metrics(methods: list[Method]) -> dict[str, MakeMetric]:
    """The distances that each kNN classifier is paired with. LSMM enters twice, and is tuned."""
    rivals = [method for method in methods if method.kind == "metric learner" and method.key != "LSMM"]
    return {
        "LSMM-SE": partial(tuned_lsmm, "semantic"),
        "LSMM-CL": partial(tuned_lsmm, "cluster"),
        "": _euclidean,
        "standardised": _euclidean,
        **{_name(method): partial(_untuned, method) for method in rivals},
    }


def _euclidean(X: Matrix, Y: Array, seed: int) -> str:
    return "euclidean"


def _untuned(learner: Method, X: Matrix, Y: Array, seed: int) -> Any:
    return _seeded(learner, seed)


def _neighbours(
    classifier: Method, make_metric: MakeMetric, X: Matrix, Y: Array, X_test: Matrix, seed: int
) -> Outputs:
    return _classified(classifier.make(metric=make_metric(X, Y, seed)).fit(X, Y), X_test)


def _classified(model: Any, X_test: Matrix) -> Outputs:
    return Outputs(label_scores(model, X_test), dense(model.predict(X_test)))


def _by_margin(detector: Method, X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    margins = _seeded(detector, seed).fit(X).decision_function(X_test)
    return Outputs(unknown_scores=-margins, flagged=margins < 0)


def _always_known(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    return Outputs(unknown_scores=np.zeros(X_test.shape[0]), flagged=np.zeros(X_test.shape[0], bool))
