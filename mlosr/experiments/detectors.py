"""The one table of detectors, and the user's own additions to it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sklearn.ensemble import IsolationForest
from sklearn.pipeline import make_pipeline
from sklearn.svm import OneClassSVM

from mlosr._core.checks import InputError
from mlosr.baselines import JointEnergy, KNNDistance, MaxLogit, MuENLForest, PredictiveVariance
from mlosr.detection.batch import BatchDetector
from mlosr.detection.row_detector import RowDetector, check_estimator_methods
from mlosr.experiments.own_classes import load_class, make_instance
from mlosr.experiments.settings import Settings
from mlosr.experiments.slan_run import make_slan

OWN_DETECTORS_VARIABLE = "MLOSR_DETECTORS"
"""Holds one module:Class a line. Only whoever starts the app can set it, so no visitor can import code."""


@dataclass(frozen=True)
class Method:
    title: str
    about: str
    sees_batch: bool
    sections: tuple[str, ...]
    """The sections of the settings that it reads, beyond those of the problem."""
    build: Callable[[Settings, Any], RowDetector | BatchDetector]
    """Takes the settings and an unfitted transformer from raw rows to numbers."""


def _per_row(
    title: str, about: str, make: Callable[[Settings], Any], sections: tuple[str, ...] = ()
) -> Method:
    def build(settings: Settings, features: Any) -> RowDetector:
        return RowDetector(make_pipeline(features, make(settings)), random_state=settings["seed"])

    return Method(title, about, False, sections, build)


_TABLE = {
    "batch": Method(
        "Batch detector",
        "Learns what sets the whole batch apart from the training rows.",
        True,
        (),
        lambda settings, features: BatchDetector(features=features, random_state=settings["seed"]),
    ),
    "slan": _per_row(
        "SLAN", "Flags a row when the residuals of half the labels are large.", make_slan, ("slan",)
    ),
    "maxlogit": _per_row("MaxLogit", "Flags a row when no known label scores high.", lambda _: MaxLogit()),
    "jointenergy": _per_row(
        "JointEnergy", "Flags a row when the known labels together score low.", lambda _: JointEnergy()
    ),
    "variance": _per_row(
        "Predictive variance",
        "Flags a row where the kernel classifier has little to go on.",
        lambda _: PredictiveVariance(),
    ),
    "knn": _per_row(
        "kNN distance", "Flags a row that is far from its 5 nearest training rows.", lambda _: KNNDistance()
    ),
    "ocsvm": _per_row(
        "One-Class SVM",
        "Flags a row outside a boundary drawn around the training rows.",
        lambda _: OneClassSVM(),
    ),
    "iforest": _per_row(
        "Isolation Forest",
        "Flags a row that a few random cuts separate from the rest.",
        lambda settings: IsolationForest(random_state=settings["seed"]),
    ),
    "muenlforest": _per_row(
        "MuENLForest",
        "Flags a row that falls outside its leaves' spheres, in trees grown on features and label scores.",
        lambda settings: MuENLForest(random_state=settings["seed"]),
    ),
}


def detectors() -> dict[str, Method]:
    """The built-in detectors, then the user's own."""
    references = os.environ.get(OWN_DETECTORS_VARIABLE, "").splitlines()
    return _TABLE | own_methods(filter(str.strip, references))


def own_methods(references: Iterable[str]) -> dict[str, Method]:
    """Imports and checks each module:Class. Keys leave the module out, as they may end up in links."""
    classes: dict[str, type] = {}
    for reference in references:
        found = load_class(reference.strip())
        if classes.setdefault(found.__name__, found) is not found:
            raise InputError(f"Two detectors are called {found.__name__}. Rename one of the classes.")
    return {f"own-{name}": _own_method(found) for name, found in classes.items()}


def _own_method(own: type) -> Method:
    check_estimator_methods(make_instance(own, 0))
    about = (own.__doc__ or "").strip().partition("\n")[0]
    return _per_row(
        own.__name__, about or "Your own detector.", lambda settings: make_instance(own, settings["seed"])
    )
