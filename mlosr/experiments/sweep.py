"""One or two parameters over a range of values, on several splits."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlosr.experiments import scoring
from mlosr.experiments.lsmm_run import run_lsmm
from mlosr.experiments.parameter_kinds import Number
from mlosr.experiments.parameters import PARAMETERS, SWEEPABLE
from mlosr.experiments.problem import PROBLEM_SECTIONS, prepare
from mlosr.experiments.scoring import Column, Scores
from mlosr.experiments.settings import Settings
from mlosr.experiments.slan_run import run_slan

Point = tuple[float, ...]
Results = Mapping[tuple[Point, int], Scores]
"""By the swept values and the seed."""

_N_VALUES = 7
_N_SEEDS = 1_000_000


def method_of(parameter: str) -> str:
    return "slan" if parameter.startswith("slan.") else "lsmm"


def columns_of(method: str) -> dict[str, Column]:
    return (scoring.DETECTION_COLUMNS if method == "slan" else {}) | scoring.CLASSIFICATION_COLUMNS


def read_by(settings: Settings, method: str) -> Settings:
    return settings.only(*PROBLEM_SECTIONS, *(["slan"] if method == "slan" else ["lsmm", "knn"]))


def score(settings: Settings, method: str) -> Scores:
    """SLAN's scores, or ML-kNN's under the learned metric, as their pages show them for all test rows."""
    if method == "lsmm":
        return run_lsmm(settings).table("all")["ML-kNN, LSMM"]
    run = run_slan(settings)
    return run.recognition_table()["SLAN"] | run.classification_table()["SLAN, all rows"]


@dataclass(frozen=True)
class Sweep:
    base: Settings
    values: dict[str, list[float]]
    n_splits: int

    @classmethod
    def of(cls, settings: Settings) -> "Sweep":
        first, second = settings["sweep.x"], settings["sweep.y"]
        names = [first, second] if second in partners(first) else [first]
        # Without the swept values, so that applying a point leaves it the same sweep.
        base = read_by(settings, method_of(first)) | dict.fromkeys(names)
        if "lsmm.n_clusters" in names:
            base |= {"lsmm.partition": "cluster"}
        n_features = prepare(settings).X_train.shape[1]
        return cls(base, {name: _values(name, n_features) for name in names}, settings["sweep.splits"])

    @property
    def method(self) -> str:
        return method_of(next(iter(self.values)))

    def seeds(self, *, fresh: bool = False) -> list[int]:
        """The fresh ones are as far from the sweep's own as seeds can be."""
        first = self.base["seed"] + fresh * _N_SEEDS // 2
        return [(first + number) % _N_SEEDS for number in range(self.n_splits)]

    def steps(self) -> Iterator[tuple[Point, int]]:
        """For an early first picture: a whole curve on one split before the next, from its middle outwards.

        A range's far ends are often its slowest fits.
        """
        outwards = [_from_the_middle(values) for values in self.values.values()]
        for seed in self.seeds():
            yield from ((point, seed) for point in itertools.product(*outwards))

    def changes(self, point: Point) -> dict[str, float]:
        return dict(zip(self.values, point, strict=True))

    def run(self, point: Point, seed: int) -> Scores:
        return score(self.base | self.changes(point) | {"seed": seed}, self.method)

    def table(self, results: Results) -> pd.DataFrame:
        """A line for each step that is done."""
        done = sorted(step for step in self.steps() if step in results)
        lines = [self.changes(point) | {"seed": seed} | results[point, seed] for point, seed in done]
        return pd.DataFrame(lines, columns=[*self.values, "seed", *columns_of(self.method)])

    def summary(self, results: Results, metric: str) -> pd.DataFrame:
        """The swept values, and the metric's `mean` and `std` over the splits so far."""
        table = self.table(results).astype({metric: float})
        return (
            table.groupby(list(self.values))[metric].agg(["mean", "std"]).dropna(subset="mean").reset_index()
        )

    def best(self, results: Results, metric: str) -> tuple[Point, float] | None:
        summary = self.summary(results, metric)
        if summary.empty:
            return None
        means = summary["mean"]
        line = means.idxmax() if columns_of(self.method)[metric].higher_is_better else means.idxmin()
        return tuple(summary[name][line].item() for name in self.values), float(means[line])


def partners(parameter: str) -> list[str]:
    """The parameters that can be swept along with this one."""
    return [name for name in SWEEPABLE if name != parameter and method_of(name) == method_of(parameter)]


def _from_the_middle(values: list[float]) -> list[float]:
    return sorted(values, key=lambda value: abs(values.index(value) - len(values) // 2))


def _values(name: str, n_features: int) -> list[float]:
    parameter = PARAMETERS[name]
    assert isinstance(parameter, Number)
    if parameter.step is None:
        stops = np.array(parameter.log_stops())
        return stops[np.linspace(0, len(stops) - 1, _N_VALUES).round().astype(int)].tolist()
    if not parameter.whole:
        return np.linspace(parameter.low, parameter.high, 11).round(2).tolist()
    high = min(n_features, 128) if name == "lsmm.n_components" else parameter.high
    return np.unique(np.geomspace(1, high, _N_VALUES).round().astype(int)).tolist()
