"""Tuning of a method's settings on the training rows, with its scores before and after."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.progress import reporting_as
from mlosr.experiment import Experiment
from mlosr.experiment.estimates import by_fold, estimate
from mlosr.experiment.problem import Problem
from mlosr.experiment.settings.parameters import NUMBERS
from mlosr.experiment.sweep.run import score
from mlosr.methods import Method
from mlosr.scoring import Scores
from mlosr.tuning.cross_validation import clear_winner, lsmm_penalties
from mlosr.tuning.search import OpenSetSearchCV
from mlosr.tuning.side_effects import GUARDED_METRICS, harms_classifier

TUNED_METRICS = {"slan": "auroc", "LSMM": "macro_auc"}
"""The methods that can be tuned, and the metric by which each is."""


@dataclass(frozen=True)
class Search:
    """The candidate settings of a search, their estimated scores, and the one chosen."""

    candidates: list[dict[str, Any]]
    """The settings that were tried. The first are the visitor's own."""
    estimates: list[float]
    chosen: int
    n_refused: int
    """How many would have won, but harmed the classifier or raised the false alarms."""


@dataclass(frozen=True)
class TuningState:
    """The state before tuning, or after it."""

    moved: dict[str, Any]
    """The values of the settings that tuning moves: none, if nothing was clearly better."""
    estimate: float
    test_scores: Scores


@dataclass(frozen=True)
class Tuning:
    """The outcome of tuning, with the state before and after it."""

    n_others: int
    """How many settings were tried besides the visitor's."""
    n_refused: int
    before: TuningState
    after: TuningState


def tune(experiment: Experiment, method: Method) -> Tuning:
    search = _search_slan(experiment.problem, method) if method.key == "slan" else _search_lsmm(experiment)
    settings, chosen = experiment.settings, search.candidates[search.chosen]
    moved = {name: value for name, value in chosen.items() if value != settings[name]}
    if settings["slan.kernel"] == "linear":
        moved.pop("slan.kernel_width", None)
    own = {name: settings[name] for name in moved}
    with reporting_as("Scoring the choice on the test rows", 1.0):
        before = TuningState(own, search.estimates[0], score(experiment, method))
        after = TuningState(moved, search.estimates[search.chosen], score(experiment.varied(moved), method))
    return Tuning(len(search.candidates) - 1, search.n_refused, before, after)


@stage
def _search_slan(problem: Problem, slan: Method) -> Search:
    search = OpenSetSearchCV(slan.make(), refit=False, random_state=slan.seed)
    results = search.fit(problem.X_train, problem.split.Y_train).cv_results_
    candidates = [{f"slan.{name}": value for name, value in tried.items()} for tried in results["params"]]
    return Search(
        candidates, results["mean_test_score"].tolist(), search.best_index_, int(results["refused"].sum())
    )


def _search_lsmm(experiment: Experiment) -> Search:
    candidates = [{name: experiment.settings[name] for name in ("lsmm.lambda1", "lsmm.lambda2")}]
    for penalties in lsmm_penalties(experiment.problem.X_train):
        stops = {f"lsmm.{name}": _nearest_stop(f"lsmm.{name}", value) for name, value in penalties.items()}
        if stops not in candidates:
            candidates.append(stops)
    scores = []
    for done, candidate in enumerate(candidates):
        with reporting_as(
            f"Cross-validating setting {done + 1} of {len(candidates)}", done / len(candidates)
        ):
            scores.append(by_fold(experiment.varied(candidate), "LSMM", TUNED_METRICS["LSMM"]))
    own, n_refused, eligible = _guarded_scores(experiment), 0, np.array(scores)
    while (chosen := clear_winner(eligible)) and harms_classifier(
        own, _guarded_scores(experiment.varied(candidates[chosen]))
    ):
        eligible[chosen] = eligible[0]
        n_refused += 1
    return Search(candidates, np.mean(scores, axis=1).tolist(), chosen, n_refused)


def _guarded_scores(experiment: Experiment) -> Scores:
    scores = {}
    for metric in GUARDED_METRICS:
        # A metric that these labels leave undefined cannot get worse.
        with suppress(InputError):
            scores[metric] = estimate(experiment, "LSMM", metric)
    return scores


def _nearest_stop(name: str, value: float) -> float:
    slider = NUMBERS[name]
    return min(slider.log_stops(), key=lambda stop: abs(np.log(max(value, slider.low) / stop)))
