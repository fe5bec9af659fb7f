"""One or two parameters over a range of values, on several splits."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlosr import scoring
from mlosr.experiment import Experiment
from mlosr.experiment.estimates import estimate
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import NUMBERS, SWEEPABLE
from mlosr.experiment.slan import run_slan
from mlosr.methods import METHODS, Method, of_kind
from mlosr.scoring import MetricColumn, Scores

Point = tuple[float, ...]
Results = Mapping[tuple[Point, int], Scores]
"""The scores, by the swept values and the seed."""
Estimates = Mapping[Point, float]
"""One metric as the training rows estimate it, by the swept values."""

_N_VALUES = 7
_N_SEEDS = 1_000_000
SMALLEST_EFFECT = 5e-4  # Pages show three decimals.
_NEEDED_FOR_EFFECT = {
    "lsmm.n_clusters": {"lsmm.partition": "cluster"},
    "slan.kernel_width": {"slan.kernel": "rbf"},
}


def parameters_of(method: Method) -> tuple[str, ...]:
    """The settings that a method's score depends on, beyond those of the problem."""
    if method.kind == "metric learner":
        return ("metric.learner", *method.parameters, "knn.n_neighbors", "view.rows")
    return method.parameters


def method_of(parameter: str, learner: str) -> Method:
    """The method that a parameter is swept on: the chosen metric learner if it reads it, else its owner."""
    candidates = (METHODS["slan"], METHODS[learner], *of_kind("metric learner").values())
    return next(method for method in candidates if parameter in parameters_of(method))


def partners(parameter: str, method: Method) -> list[str]:
    """The parameters that can be swept along with this one."""
    return [name for name in SWEEPABLE if name != parameter and name in parameters_of(method)]


def columns_of(method: Method) -> dict[str, MetricColumn]:
    return (scoring.DETECTION_COLUMNS if method.kind == "detector" else {}) | scoring.CLASSIFICATION_COLUMNS


def relevant_settings(settings: Settings, method: Method) -> Settings:
    """The settings, with those that cannot affect the method's score reset to their defaults."""
    own = {name: settings[name] for name in parameters_of(method)}
    if method.kind == "metric learner":
        own["metric.learner"] = method.key
    return settings.of_problem() | own


def score(experiment: Experiment, method: Method) -> Scores:
    """SLAN's scores on all test rows, or ML-kNN's under a learned metric on the rows that its page scores."""
    if method.kind == "metric learner":
        learned = run_lsmm(experiment.varied({"metric.learner": method.key}))
        return learned.scores("learned", experiment.settings["view.rows"])
    run = run_slan(experiment)
    return run.recognition() | run.classification()


@dataclass(frozen=True)
class Sweep:
    """A grid of values for one or two parameters, to be scored on several splits."""

    base: Experiment
    method: Method
    values: dict[str, list[float]]
    n_splits: int
    current: Point
    """The visitor's own values, which are always among those swept."""

    @classmethod
    def of(cls, experiment: Experiment) -> "Sweep":
        settings = experiment.settings
        first, second = settings["sweep.x"], settings["sweep.y"]
        method = method_of(first, settings["metric.learner"])
        names = [first, second] if second in partners(first, method) else [first]
        # Without the swept values, so that applying a point leaves it the same sweep.
        base = relevant_settings(settings, method) | dict.fromkeys(names) | _needed(method, names)
        n_features = experiment.problem.X_train.shape[1]
        own = settings | {"lsmm.n_components": min(settings["lsmm.n_components"], n_features)}
        values = {name: sorted({*_values(name, n_features), own[name]}) for name in names}
        current = tuple(own[name] for name in names)
        return cls(Experiment(base, experiment.source), method, values, settings["sweep.splits"], current)

    @property
    def needed(self) -> dict[str, Any]:
        """The settings that the sweep overrides, so that its parameters have an effect."""
        return _needed(self.method, self.values)

    def seeds(self, *, fresh: bool = False) -> list[int]:
        """The splits' seeds. Those that re-score the best point are far from the sweep's own."""
        first = self.base.settings["seed"] + (_N_SEEDS // 2 if fresh else 0)
        return [(first + number) % _N_SEEDS for number in range(self.n_splits)]

    def steps(self) -> Iterator[tuple[Point, int]]:
        """The fits in order: a whole curve on one split before the next, from its middle outwards.

        That gives an early picture, as a range's far ends are often its slowest fits.
        """
        for seed in self.seeds():
            yield from ((point, seed) for point in self.points())

    def points(self) -> list[Point]:
        return list(itertools.product(*map(_from_the_middle, self.values.values())))

    def changes(self, point: Point) -> dict[str, float]:
        return dict(zip(self.values, point, strict=True))

    def settings_at(self, point: Point) -> dict[str, Any]:
        """The settings under which the method's page shows this point."""
        return self.changes(point) | self.needed

    def run(self, point: Point, seed: int) -> Scores:
        return score(self.base.varied(self.changes(point) | {"seed": seed}), self.method)

    def estimate(self, point: Point, metric: str) -> float:
        """A point's estimate on the visitor's split alone, as other splits train on its test rows."""
        return estimate(self.base.varied(self.changes(point)), self.method.key, metric)

    def preferred(self, estimates: Estimates, metric: str) -> Point | None:
        """The point with the best estimate, once all are known and if they differ. Ties go to the nearest."""
        if any(point not in estimates for point in self.points()):
            return None
        sign = 1 if columns_of(self.method)[metric].higher_is_better else -1
        merits = {point: sign * estimates[point] for point in self.points() if not np.isnan(estimates[point])}
        highest = max(merits.values(), default=0.0)
        tied = [point for point, merit in merits.items() if highest - merit < SMALLEST_EFFECT]
        if len(tied) == len(merits):
            return None
        return min(tied, key=lambda point: (np.not_equal(point, self.current).sum(), -merits[point]))

    def table(self, results: Results) -> pd.DataFrame:
        """A line for each step that is done."""
        done = sorted(step for step in self.steps() if step in results)
        lines = [self.changes(point) | {"seed": seed} | results[point, seed] for point, seed in done]
        return pd.DataFrame(lines, columns=[*self.values, "seed", *columns_of(self.method)])

    def summary(self, results: Results, metric: str) -> pd.DataFrame:
        """The swept values, and the metric's `mean`, `std` and `count` over the splits so far."""
        table = self.table(results).astype({metric: float})
        figures = table.groupby(list(self.values))[metric].agg(["mean", "std", "count"])
        return figures.dropna(subset="mean").reset_index()

    def on_splits(self, results: Results, point: Point, metric: str, *, fresh: bool = False) -> pd.Series:
        """A point's figures so far, by the seed."""
        seeds = [seed for seed in self.seeds(fresh=fresh) if (point, seed) in results]
        return pd.Series({seed: results[point, seed][metric] for seed in seeds}, dtype=float)

    def without_effect(self, results: Results, metric: str) -> list[str]:
        """The swept parameters that have not moved the metric on any split, with the other held still."""
        table = self.table(results).astype({metric: float})

        def has_effect(name: str) -> bool:
            lines = table.groupby(["seed", *(other for other in self.values if other != name)])[metric]
            return bool((lines.max() - lines.min() >= SMALLEST_EFFECT).any())

        return [name for name in self.values if not has_effect(name)]

    def best(self, results: Results, metric: str) -> Point | None:
        """The point with the best mean, if any differ. A parameter without effect keeps its current value."""
        summary, idle = self.summary(results, metric), self.without_effect(results, metric)
        for name in idle:
            summary = summary[summary[name] == self.changes(self.current)[name]]
        if summary.empty or len(idle) == len(self.values):
            return None
        means = summary["mean"]
        line = means.idxmax() if columns_of(self.method)[metric].higher_is_better else means.idxmin()
        return tuple(summary[name][line].item() for name in self.values)


def _needed(method: Method, names: Iterable[str]) -> dict[str, Any]:
    """The other settings without which these parameters would have no effect."""
    needed = {"metric.learner": method.key} if method.kind == "metric learner" else {}
    for name in names:
        needed |= _NEEDED_FOR_EFFECT.get(name, {})
    return needed


def _from_the_middle(values: list[float]) -> list[float]:
    return sorted(values, key=lambda value: abs(values.index(value) - len(values) // 2))


def _values(name: str, n_features: int) -> list[float]:
    parameter = NUMBERS[name]
    if parameter.step is None:
        stops = np.array(parameter.log_stops())
        return stops[np.linspace(0, len(stops) - 1, _N_VALUES).round().astype(int)].tolist()
    if not parameter.whole:
        return np.linspace(parameter.low, parameter.high, 11).round(2).tolist()
    high = min(n_features, 128) if name == "lsmm.n_components" else parameter.high
    return np.unique(np.geomspace(1, high, _N_VALUES).round().astype(int)).tolist()
