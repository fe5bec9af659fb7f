"""The one table of methods. It feeds the app's menus, Detect, Sweep and the benchmark."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sklearn.ensemble import IsolationForest
from sklearn.pipeline import make_pipeline
from sklearn.svm import OneClassSVM

from mlosr import baselines
from mlosr._core.checks import InputError
from mlosr._core.user_classes import load_class, make_instance, seed_argument
from mlosr.detection.batch import BatchDetector
from mlosr.detection.row_detector import RowDetector, check_estimator_methods
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import BRkNN, MLkNN
from mlosr.slan.estimator import SLAN

Kind = Literal["detector", "classifier", "neighbour classifier", "metric learner"]

OWN_DETECTORS_VARIABLE = "MLOSR_DETECTORS"
"""Holds one module:Class a line. Only whoever starts the app can set it, so no visitor can import code."""


@dataclass(frozen=True)
class Method:
    """A row of the table, and the arguments with which its estimator is made."""

    key: str
    """Names it in links and results, so it never changes."""
    title: str
    kind: Kind
    estimator: type
    about: str = ""
    parameters: tuple[str, ...] = ()
    """The app's settings that it reads. The last part of each dotted name is the estimator's argument."""
    protocols: tuple[str, ...] = ()
    """The benchmarks that it joins."""
    papers_name: str = ""
    """Its name in those benchmarks, where that is not its title."""
    sees_batch: bool = False
    """Whether the detector looks at all new rows at once."""
    own_threshold: bool = False
    """Whether the benchmark flags by the sign of its `decision_function`, as the SLAN paper does."""
    standardised: bool = False
    """Whether the benchmark gives it standardised features in place of the protocol's."""
    is_reconstruction: bool = False
    """Whether it is our reading of a method whose full description we lack. Pages and tables say so."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0

    @property
    def cache_key(self) -> object:
        takes_seed = self.kind == "detector" or seed_argument(self.estimator, self.seed)
        return self.key, self.arguments, self.seed if takes_seed else None

    @property
    def is_own(self) -> bool:
        return self.key not in METHODS

    def configured(self, settings: Mapping[str, Any]) -> "Method":
        """The method with its arguments and seed taken from the app's settings."""
        arguments = {name.rpartition(".")[2]: settings[name] for name in self.parameters}
        return replace(self, arguments=arguments, seed=settings["seed"])

    def make(self, **arguments: Any) -> Any:
        """A new, unfitted estimator. `arguments` outrank the configured ones."""
        return self.estimator(**{**seed_argument(self.estimator, self.seed), **self.arguments, **arguments})

    def make_detector(self, features: Any) -> RowDetector | BatchDetector:
        """An unfitted detector of raw rows, which the transformer `features` turns into numbers."""
        if self.sees_batch:
            return self.make(features=features)
        return RowDetector(make_pipeline(features, self.make()), random_state=self.seed)


def _section(section: str, names: str) -> tuple[str, ...]:
    return tuple(f"{section}.{name}" for name in names.split())


def _reconstruction(key: str, kind: Kind, estimator: type, protocol: str, about: str = "") -> Method:
    """A row whose title says that it is our reading, so that every page and export that names it does."""
    name = estimator.__name__
    title = f"{name} (our reading)"
    return Method(
        key, title, kind, estimator, about, protocols=(protocol,), papers_name=name, is_reconstruction=True
    )


_SIZE_OF_FIT = _section("lsmm", "n_components max_iter")
_TABLE = (
    Method(
        "batch",
        "Batch detector",
        "detector",
        BatchDetector,
        "Learns what sets the whole batch apart from the training rows.",
        sees_batch=True,
    ),
    Method(
        "slan",
        "SLAN",
        "detector",
        SLAN,
        "Flags a row when the residuals of half the labels are large.",
        parameters=_section("slan", "tau mu0 alpha beta gamma mu1 kernel_width kernel"),
        protocols=("slan",),
    ),
    Method("lift", "LIFT", "classifier", baselines.LIFT, protocols=("slan", "lsmm")),
    Method("muenlplr", "MuENL-PLR", "classifier", baselines.MuENLPLR, protocols=("slan",)),
    Method("homi", "HOMI", "classifier", baselines.HOMI, protocols=("lsmm",), standardised=True),
    _reconstruction("sence", "classifier", baselines.SENCE, "slan"),
    _reconstruction("reliab", "classifier", baselines.RELIAB, "lsmm"),
    _reconstruction("wrap", "classifier", baselines.WRAP, "lsmm"),
    Method("mlknn", "ML-kNN", "neighbour classifier", MLkNN, protocols=("lsmm",), papers_name="ML-KNN"),
    Method("brknn", "BR-kNN", "neighbour classifier", BRkNN, protocols=("lsmm",), papers_name="BR-KNN"),
    Method(
        "LSMM",
        "LSMM",
        "metric learner",
        LSMM,
        "LSMM learns several local metrics for each label.",
        parameters=(
            *_section("lsmm", "partition lambda1 lambda2 alpha gamma n_targets n_imposters n_clusters init"),
            *_SIZE_OF_FIT,
        ),
        protocols=("lsmm",),
    ),
    Method(
        "LIMIC",
        "LIMIC",
        "metric learner",
        baselines.LIMIC,
        "LIMIC learns one metric for each label.",
        parameters=_SIZE_OF_FIT,
        protocols=("slan", "lsmm"),
    ),
    Method(
        "LJE",
        "LJE",
        "metric learner",
        baselines.LJE,
        "LJE learns one metric for all labels.",
        parameters=_SIZE_OF_FIT,
        protocols=("lsmm",),
    ),
    _reconstruction(
        "LM",
        "metric learner",
        baselines.LM,
        "lsmm",
        "LM, in our reading, compares rows by their predicted labels.",
    ),
    _reconstruction(
        "COMMU",
        "metric learner",
        baselines.COMMU,
        "lsmm",
        "COMMU, in our reading, weights the features and one direction for each label.",
    ),
    Method(
        "RidgeMetric",
        "RidgeMetric",
        "metric learner",
        baselines.RidgeMetric,
        "RidgeMetric, a baseline of our own, compares rows by the labels that ridge regression predicts.",
        protocols=("lsmm",),
    ),
    Method(
        "maxlogit", "MaxLogit", "detector", baselines.MaxLogit, "Flags a row when no known label scores high."
    ),
    Method(
        "jointenergy",
        "JointEnergy",
        "detector",
        baselines.JointEnergy,
        "Flags a row when the known labels together score low.",
    ),
    Method(
        "variance",
        "Predictive variance",
        "detector",
        baselines.PredictiveVariance,
        "Flags a row where the kernel classifier has little to go on.",
    ),
    Method(
        "knn",
        "kNN distance",
        "detector",
        baselines.KNNDistance,
        "Flags a row that is far from its 5 nearest training rows.",
    ),
    Method(
        "ocsvm",
        "One-Class SVM",
        "detector",
        OneClassSVM,
        "Flags a row outside a boundary drawn around the training rows.",
        protocols=("slan",),
        papers_name="OC-SVM",
        own_threshold=True,
    ),
    Method(
        "iforest",
        "Isolation Forest",
        "detector",
        IsolationForest,
        "Flags a row that a few random cuts separate from the rest.",
        protocols=("slan",),
        papers_name="iForest",
        own_threshold=True,
    ),
    Method(
        "muenlforest",
        "MuENLForest",
        "detector",
        baselines.MuENLForest,
        "Flags a row that falls outside its leaves' spheres, in trees grown on features and label scores.",
        protocols=("slan",),
    ),
    Method(
        "crem",
        "CREM",
        "detector",
        baselines.CREM,
        "Flags a row when a kernel classifier is unsure of even its three surest labels.",
        protocols=("slan",),
    ),
    Method(
        "reconstruction",
        "Reconstruction error",
        "detector",
        baselines.ReconstructionError,
        "Flags a row that SLAN's lasso rebuilds poorly. This score is not the paper's.",
        parameters=("slan.mu0",),
    ),
)
METHODS = {method.key: method for method in _TABLE}


def of_kind(kind: Kind) -> dict[str, Method]:
    return {key: method for key, method in METHODS.items() if method.kind == kind}


def detectors() -> dict[str, Method]:
    """The built-in detectors, then the user's own."""
    references = os.environ.get(OWN_DETECTORS_VARIABLE, "").splitlines()
    return of_kind("detector") | own_detectors(filter(str.strip, references))


def own_detectors(references: Iterable[str]) -> dict[str, Method]:
    """The detectors named as module:Class. Their keys leave the module out, as they may end up in links."""
    classes: dict[str, type] = {}
    for reference in references:
        found = load_class(reference.strip())
        if classes.setdefault(found.__name__, found) is not found:
            raise InputError(f"Two detectors are called {found.__name__}. Rename one of the classes.")
    return {method.key: method for method in map(_own_detector, classes.values())}


def _own_detector(own: type) -> Method:
    check_estimator_methods(make_instance(own, 0))
    name = own.__name__
    taken = {"Chance", *(method.title for method in of_kind("detector").values())}
    about = (own.__doc__ or "").strip().partition("\n")[0] or "Your own detector."
    return Method(f"own-{name}", f"{name} (yours)" if name in taken else name, "detector", own, about)
