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
from mlosr.detection.scan import Scan
from mlosr.methods import METHODS, Method
from mlosr.metrics import label_scores
from mlosr.neighbors import MLkNN
from mlosr.slan.estimator import SLAN
from mlosr.tuning.search import OpenSetSearchCV

Run = Callable[[Matrix, Array, Matrix, int], Outputs]
"""Fits and predicts, given the training rows, their labels, the test rows and a seed."""
MakeMetric = Callable[[Matrix, Array, int], Any]
"""Gives a kNN classifier's `metric`, given the training rows, their labels and a seed."""

_ROW_BY_ROW = ("predict", "transform", "score_samples")


@dataclass(frozen=True)
class Competitor:
    """A method in the form that a benchmark runs."""

    run: Run
    standardised: bool = False
    """Whether it takes standardised features in place of the protocol's."""
    metric: str = ""
    """Competitors that learn the same metric name it, and then run together so that it is learnt once."""
    sees_batch: bool = False
    """Whether its answer for a row depends on the other test rows, so that it runs once for each #label."""
    is_reconstruction: bool = False


def lineup(protocol: str) -> dict[str, Competitor]:
    """The competitors that the protocol runs by default, by name."""
    methods = [method for method in METHODS.values() if protocol in method.protocols]
    if protocol == "slan":
        competitors = {name_of(method): as_competitor(method) for method in methods}
        return competitors | {"Always known": Competitor(_always_known)}
    reconstructions = {name_of(method) for method in methods if method.is_reconstruction}
    pairs = {
        f"{name_of(classifier)}-{name}".removesuffix("-"): Competitor(
            partial(_neighbours, classifier, make_metric),
            standardised=name == "standardised",
            metric=name,
            is_reconstruction=name in reconstructions,
        )
        for classifier in methods
        if classifier.kind == "neighbour classifier"
        for name, make_metric in _metrics(methods).items()
    }
    return pairs | {
        name_of(method): as_competitor(method) for method in methods if method.kind == "classifier"
    }


def named_competitors(protocol: str) -> dict[str, Competitor]:
    """The default competitors, and then those that run only on request."""
    competitors = lineup(protocol)
    if protocol == "slan":
        competitors["SLAN-tuned"] = Competitor(_run_tuned_slan)
    for method in METHODS.values():
        if can_join(protocol, method.make()) and f"ML-KNN-{name_of(method)}" not in competitors:
            competitors.setdefault(name_of(method), as_competitor(method))
    return competitors


def name_of(method: Method) -> str:
    return method.papers_name or method.title


def as_competitor(method: Method) -> Competitor:
    """A method of `mlosr.methods` as a competitor. A metric learner is paired with ML-kNN."""
    run = partial(_by_margin if method.own_threshold else run_estimator, partial(_seeded, method))
    return Competitor(
        run, method.standardised, sees_batch=method.sees_batch, is_reconstruction=method.is_reconstruction
    )


def run_estimator(make: Callable[[int], Any], X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    """Fits an estimator and gives its outputs. Its methods show if it classifies, detects or is a metric.

    A detector with no `predict_unknown` of its own flags at 10% false alarms.
    """
    model = make(seed)
    if _only_scans(model):
        model.fit(X, Y)
        return _scanned(model.scan(X_test))
    detects = hasattr(model, "score_samples")
    if not (detects or _classifies(model)):
        return _classified(MLkNN(metric=model).fit(X, Y), X_test)
    if detects and not hasattr(model, "predict_unknown"):
        return _scanned(RowDetector(model, random_state=seed).fit(X, Y).scan(X_test))
    model.fit(X, Y)
    known = _classified(model, X_test) if _classifies(model) else Outputs()
    if not detects:
        return known
    return replace(known, unknown_scores=-model.score_samples(X_test), flagged=model.predict_unknown(X_test))


def reference_for(protocol: str, method: str) -> str:
    """The paper's own method, against which this one is tested by default."""
    return "SLAN" if protocol == "slan" else f"{'BR' if method.startswith('BR-KNN') else 'ML'}-KNN-LSMM-SE"


def is_batch_detector(model: Any) -> bool:
    return _only_scans(model) and not isinstance(model, RowDetector)


def can_join(protocol: str, model: Any) -> bool:
    if not hasattr(model, "fit"):
        return False
    if protocol == "slan":
        return any(hasattr(model, name) for name in (*_ROW_BY_ROW, "scan"))
    return _classifies(model) or (hasattr(model, "transform") and not hasattr(model, "score_samples"))


def check_can_join(protocol: str, name: str, model: Any) -> None:
    if can_join(protocol, model):
        return
    if can_join("slan", model):
        raise InputError(
            f"{name} cannot join this benchmark: it only detects unknown labels, and the lsmm protocol has "
            "none. Run it under slan."
        )
    useful = ("predict", "transform") if protocol == "lsmm" else (*_ROW_BY_ROW, "scan")
    raise InputError(f"{name} cannot join this benchmark. Give it fit(X, y) and one of: {', '.join(useful)}.")


def _only_scans(model: Any) -> bool:
    return hasattr(model, "scan") and not any(hasattr(model, name) for name in _ROW_BY_ROW)


def _classifies(model: Any) -> bool:
    """Whether the estimator predicts labels. An outlier detector's `predict` does not."""
    is_outlier_detector = hasattr(model, "score_samples") and not hasattr(model, "predict_unknown")
    return hasattr(model, "predict") and not is_outlier_detector


def _seeded(method: Method, seed: int) -> Any:
    return replace(method, seed=seed).make()


def _run_tuned_slan(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    try:
        search = OpenSetSearchCV(SLAN(), refit=False, random_state=seed).fit(X, Y)
        setting = search.best_params_ if search.best_index_ else {}
    except InputError:
        # The protocol can leave too few training rows to hide a label: 20, on one split of enron.
        # Any other mistake is raised again by the plain fit.
        setting = {}
    outputs = run_estimator(lambda _: SLAN(**setting), X, Y, X_test, seed)
    return replace(outputs, kept_defaults=not setting)


def _metrics(methods: list[Method]) -> dict[str, MakeMetric]:
    """The distances that each kNN classifier is paired with. LSMM enters twice, and is tuned."""
    rivals = [method for method in methods if method.kind == "metric learner" and method.key != "LSMM"]
    return {
        "LSMM-SE": partial(tuned_lsmm, "semantic"),
        "LSMM-CL": partial(tuned_lsmm, "cluster"),
        "": _euclidean,
        "standardised": _euclidean,
        **{name_of(method): partial(_untuned, method) for method in rivals},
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


def _scanned(scan: Scan) -> Outputs:
    return Outputs(unknown_scores=scan.scores, flagged=scan.flagged())


def _by_margin(make: Callable[[int], Any], X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    margins = make(seed).fit(X).decision_function(X_test)
    return Outputs(unknown_scores=-margins, flagged=margins < 0)


def _always_known(X: Matrix, Y: Array, X_test: Matrix, seed: int) -> Outputs:
    return Outputs(unknown_scores=np.zeros(X_test.shape[0]), flagged=np.zeros(X_test.shape[0], bool))
