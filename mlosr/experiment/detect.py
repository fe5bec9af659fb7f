"""Every detector on one split."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from mlosr import metrics, scoring
from mlosr._core.arrays import Array
from mlosr._core.cache import is_cached, stage
from mlosr._core.checks import InputError
from mlosr._core.memory import TooLargeError
from mlosr._core.messages import prefixed
from mlosr._core.progress import report
from mlosr.data.cell_errors import naming_cells
from mlosr.detection.scan import Scan
from mlosr.experiment import Experiment
from mlosr.experiment.problem import Problem
from mlosr.methods import Method, detectors
from mlosr.scoring import Scores

Value = TypeVar("Value")

_LARGE_TIE = 0.05
"""A share of the rows, and the range of false-alarm rates that their tie passes over."""
_NEAR_THE_RATE = 0.8
_QUICKEST_FIRST = (
    "knn",
    "variance",
    "maxlogit",
    "jointenergy",
    "iforest",
    "reconstruction",
    "ocsvm",
    "crem",
    "batch",
    "muenlforest",
)
"""SLAN follows these, and then the user's own detectors, whose speed is not known."""


@dataclass(frozen=True, eq=False)
class DetectRun:
    """Every detector's scan of one split's test rows."""

    problem: Problem
    methods: dict[str, Method]
    scans: dict[str, Scan]
    """The scans by the detector's key, the highest AUROC first."""
    false_alarm_rate: float
    cautions: list[str]
    pending: tuple[str, ...]
    """The detectors that have yet to run."""
    is_too_large: bool
    """Whether a detector was left out for the memory that it would need."""

    def flags(self, key: str) -> Array:
        return self.scans[key].flagged(self.false_alarm_rate)

    def titled(self, by_key: Mapping[str, Value]) -> dict[str, Value]:
        """The same values, keyed by the detectors' titles."""
        return {self.methods[key].title: value for key, value in by_key.items()}

    def approximations(self) -> list[str]:
        users: dict[str, list[str]] = {}
        for title, scan in self.titled(self.scans).items():
            for way in scan.approximations:
                users.setdefault(way, []).append(title)
        return [f"{way} ({', '.join(titles)})" for way, titles in users.items()]

    def scores(self) -> dict[str, Scores]:
        is_unknown = self.problem.split.is_unknown
        return {
            key: scoring.detection_scores(is_unknown, scan.scores, self.flags(key))
            for key, scan in self.scans.items()
        }

    def trivial_answers(self) -> dict[str, Scores]:
        is_unknown = self.problem.split.is_unknown
        return {
            "Chance": scoring.chance(is_unknown, self.false_alarm_rate),
            "Always known": scoring.constant_answer(is_unknown, flag=False),
            "Always unknown": scoring.constant_answer(is_unknown, flag=True),
        }

    def unknown_groups(self) -> list[tuple[str, Array]]:
        """The kinds of unknown row that occur, each with its name and which test rows are of it."""
        split = self.problem.split
        has_known = split.Y_test.any(axis=1)
        groups = [
            ("Mixed rows", split.is_unknown & has_known),
            ("Unknown-only rows", split.is_unknown & ~has_known),
            *zip(split.unknown_labels, split.Y_unknown.T == 1, strict=True),
        ]
        return [(name, members) for name, members in groups if members.any()]


def run_detectors(experiment: Experiment) -> DetectRun:
    """Every detector's scan of the test rows. One that cannot run is left out, with a caution."""
    *_, run = growing_runs(experiment)
    return run


def growing_runs(experiment: Experiment) -> Iterator[DetectRun]:
    """The run of the detectors that are cached, and then with one more at a time, the quickest first."""
    problem, methods = experiment.problem, detectors()
    rate = experiment.settings["detect.false_alarms"]
    cached = [key for key in methods if is_cached(_scan, *_scan_arguments(experiment, key), None)]
    order = list(dict.fromkeys([*cached, *_QUICKEST_FIRST, *methods]))
    scans: dict[str, Scan] = {}
    aurocs: dict[str, float] = {}
    cautions: dict[str, list[str]] = {}
    is_too_large = False

    def so_far() -> DetectRun:
        # In the table's order, so that the result does not depend on what was cached.
        ranked = sorted((key for key in methods if key in scans), key=lambda key: -aurocs[key])
        said = dict.fromkeys(caution for key in methods for caution in cautions.get(key, ()))
        pending = tuple(order[len(cautions) :])
        return DetectRun(
            problem, methods, {key: scans[key] for key in ranked}, rate, list(said), pending, is_too_large
        )

    for key in order:
        if key not in cached:
            yield so_far()
        title = methods[key].title
        try:
            scans[key] = scan = scan_rows(experiment, key)
            aurocs[key] = np.nan_to_num(metrics.auroc(problem.split.is_unknown, scan.scores))
            cautions[key] = [*scan.cautions, *tie_cautions(title, scan, rate)]
        except InputError as error:
            cautions[key] = [prefixed(f"{title} is left out. ", error.message)]
            is_too_large |= isinstance(error, TooLargeError)
    yield so_far()


def paired_aurocs(one: DetectRun, other: DetectRun) -> dict[str, tuple[float, float]]:
    """The AUROCs of the detectors that have one in both runs, by title and in the first run's order."""
    first, second = one.scores(), other.scores()
    pairs = {key: (first[key]["auroc"], second[key]["auroc"]) for key in first if key in second}
    return one.titled({key: pair for key, pair in pairs.items() if not math.isnan(pair[0])})


def tie_cautions(title: str, scan: Scan, rate: float, kind: str = "test") -> list[str]:
    """A warning, if so many rows tie at the threshold that the detector stops well short of the rate."""
    flagged = scan.flagged(rate)
    if flagged.all():
        return []
    reached, following = scan.p_values[flagged].max(initial=0), scan.p_values[~flagged].min()
    n_tied = np.unique(scan.scores[scan.p_values == following], return_counts=True)[1].max()
    is_large = n_tied >= max(3, _LARGE_TIE * len(flagged)) and following - reached >= _LARGE_TIE
    if not is_large or reached >= _NEAR_THE_RATE * rate:
        return []
    # Rounded down, so that the sentence holds at the figure that it names.
    limit = math.floor(1000 * following) / 10
    rows = "further row" if flagged.any() else "row"
    return [
        f"{title} gives {n_tied:,} of the {len(flagged):,} {kind} rows the same score, so it cannot follow "
        f"the false alarms that you accept: it flags no {rows} at any rate below {limit:g}%."
    ]


def scan_rows(experiment: Experiment, key: str, X: Any = None) -> Scan:
    """One detector's scan of the rows X, by default the test rows."""
    return _scan(*_scan_arguments(experiment, key), X)


def _scan_arguments(experiment: Experiment, key: str) -> tuple[Problem, Method, Method | None]:
    return experiment.problem, detectors()[key].configured(experiment.settings), space_of(experiment)


def space_of(experiment: Experiment) -> Method | None:
    """The metric learner under whose global metric the detectors look at the rows, if any."""
    return experiment.method("LSMM") if experiment.settings["detect.space"] == "lsmm" else None


def features_in(problem: Problem, space: Method | None) -> Any:
    """An unfitted transformer from raw rows to what a detector looks at."""
    features = clone(problem.features)
    return make_pipeline(features, space.make()) if space else features


@stage
def _scan(problem: Problem, method: Method, space: Method | None, X: Any) -> Scan:
    split = problem.split
    report(f"Running {method.title}")
    names = (
        {"feature_names": problem.data.feature_names, "label_names": split.known_labels}
        if method.sees_batch
        else {}
    )
    try:
        detector = method.make_detector(features_in(problem, space))
        with naming_cells(problem.data, problem.row_numbers):
            return detector.fit(split.X_train, split.Y_train, **names).scan(split.X_test if X is None else X)
    except Exception as error:
        if not method.is_own or isinstance(error, InputError):
            raise
        raise InputError(f"Its own code failed with {error!r}. Mend it, and start the app again.") from error
