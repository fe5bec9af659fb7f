"""Every detector on one split."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from mlosr import metrics
from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.memory import TooLargeError
from mlosr._core.progress import report
from mlosr.data.splits import OpenSetSplit
from mlosr.detection.batch import BatchDetector
from mlosr.detection.row_detector import RowDetector
from mlosr.detection.scan import Candidate, Scan
from mlosr.experiments import scoring
from mlosr.experiments.detectors import detectors
from mlosr.experiments.lsmm_run import make_lsmm
from mlosr.experiments.problem import PROBLEM_SECTIONS, Problem, make_features, prepare
from mlosr.experiments.scoring import Scores
from mlosr.experiments.settings import Settings


@dataclass(frozen=True, eq=False)
class DetectRun:
    problem: Problem
    scans: dict[str, Scan]
    """By the detector's title, the highest AUROC first."""
    batch_title: str
    false_alarm_rate: float
    cautions: list[str]

    def flags(self, title: str) -> Array:
        return self.scans[title].flagged(self.false_alarm_rate)

    def approximations(self) -> list[str]:
        users: dict[str, list[str]] = {}
        for title, scan in self.scans.items():
            for way in scan.approximations:
                users.setdefault(way, []).append(title)
        return [f"{way} ({', '.join(titles)})" for way, titles in users.items()]

    def table(self) -> dict[str, Scores]:
        is_unknown = self.problem.split.is_unknown
        return {
            title: scoring.detection_scores(is_unknown, scan.scores, self.flags(title))
            for title, scan in self.scans.items()
        }

    def trivial_answers(self) -> dict[str, Scores]:
        is_unknown = self.problem.split.is_unknown
        return {
            "Chance": scoring.chance(is_unknown, self.false_alarm_rate),
            "Always known": scoring.constant_answer(is_unknown, flag=False),
            "Always unknown": scoring.constant_answer(is_unknown, flag=True),
        }

    def caught_by_group(self) -> tuple[list[tuple[str, int]], dict[str, list[float]]]:
        """The groups of unknown rows with their sizes, and the share of each that a detector flags."""
        split = self.problem.split
        has_known = split.Y_test.any(axis=1)
        groups = [
            ("Mixed rows", split.is_unknown & has_known),
            ("Unknown-only rows", split.is_unknown & ~has_known),
            *zip(split.unknown_labels, split.Y_unknown.T == 1, strict=True),
        ]
        groups = [(name, members) for name, members in groups if members.any()]
        shares = {title: [self.flags(title)[members].mean() for _, members in groups] for title in self.scans}
        return [(name, int(members.sum())) for name, members in groups], shares


def run_detectors(settings: Settings) -> DetectRun:
    """A detector that cannot run is left out, with a caution."""
    problem, methods = prepare(settings), detectors()
    scans: dict[str, Scan] = {}
    cautions: list[str] = []
    for key, method in methods.items():
        try:
            scans[method.title] = scan_test_rows(settings, key)
            cautions += scans[method.title].cautions
        except TooLargeError:
            raise
        except InputError as error:
            cautions.append(f"{method.title} is left out. {error}")
    auroc = {title: metrics.auroc(problem.split.is_unknown, scan.scores) for title, scan in scans.items()}
    ranked = {title: scans[title] for title in sorted(scans, key=lambda title: -np.nan_to_num(auroc[title]))}
    return DetectRun(
        problem,
        ranked,
        methods["batch"].title,
        settings["detect.false_alarms"],
        list(dict.fromkeys(cautions)),
    )


def scan_test_rows(settings: Settings, key: str) -> Scan:
    return scan_rows(detector_settings(settings, key), key, None)


def detector_settings(settings: Settings, key: str) -> Settings:
    """Only what the detector reads, so that no other setting refits it."""
    space = settings["detect.space"]
    sections = (*PROBLEM_SECTIONS, *detectors()[key].sections, *(["lsmm"] if space == "lsmm" else []))
    return settings.only(*sections) | {"detect.space": space}


def make_detector(settings: Settings, key: str) -> RowDetector | BatchDetector:
    features = make_features(settings)
    if settings["detect.space"] == "lsmm":
        features = make_pipeline(features, make_lsmm(settings))
    return detectors()[key].build(settings, features)


@stage
def scan_rows(settings: Settings, key: str, X: Any) -> Scan:
    """Of the rows X, or of the test rows if X is None."""
    problem, method = prepare(settings), detectors()[key]
    split = problem.split
    report(f"Running {method.title}")
    names = {"feature_names": problem.data.feature_names} if method.sees_batch else {}
    try:
        detector = make_detector(settings, key).fit(split.X_train, split.Y_train, **names)
        return detector.scan(split.X_test if X is None else X)
    except Exception as error:
        if not key.startswith("own-") or isinstance(error, InputError):
            raise
        raise InputError(f"Its own code failed with {error!r}. Mend it, and start the app again.") from error


def hidden_label_of(candidate: Candidate, split: OpenSetSplit) -> tuple[str | None, float]:
    """The hidden label that most of a candidate's rows have, if any, and the commonest one's share."""
    shares = split.Y_unknown[candidate.rows].mean(axis=0)
    share = float(shares.max(initial=0))
    return split.unknown_labels[shares.argmax()] if share > 0.5 else None, share
