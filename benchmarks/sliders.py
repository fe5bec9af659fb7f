"""The wait for a page's numbers when one slider moves and all else is cached, beside the released code."""

import time
import warnings
from collections.abc import Callable, Iterator
from statistics import median

from benchmarks.release import IS_RELEASED, measure_both
from mlosr._core.cache import StageCache, caching

if IS_RELEASED:
    from mlosr.workbench.experiment import Experiment
    from mlosr.workbench.lsmm.run import run_lsmm
    from mlosr.workbench.settings import Settings
    from mlosr.workbench.slan.run import run_slan
else:
    from mlosr.experiment import Experiment
    from mlosr.experiment.lsmm.run import run_lsmm
    from mlosr.experiment.settings import Settings
    from mlosr.experiment.slan import run_slan

Rows = Iterator[dict[str, str]]

_SETS = ("digits", "yeast")


def beta() -> Rows:
    return _rows("β", "slan.beta", (0.02, 0.05, 0.2, 0.5), ("0.05 s", "0.2 s"))


def mu0() -> Rows:
    return _rows("μ₀", "slan.mu0", (0.02, 0.05, 0.2, 0.5), ("a third of the release's",) * 2)


def lambda1() -> Rows:
    return _rows("λ₁", "lsmm.lambda1", (0.01, 1, 10), ("half of the release's",) * 2)


def _rows(symbol: str, setting: str, values: tuple[float, ...], goals: tuple[str, ...]) -> Rows:
    ours, released = measure_both(_moves, setting, values)
    for name, goal, now, before in zip(_SETS, goals, ours.result, released.result, strict=True):
        yield {
            "What": f"A new {symbol} on {name}, median of {len(values)} values",
            "Goal": goal,
            "Measured": f"{now[0]:.3f} s ({now[1]:.3f} s of CPU), "
            f"against the release's {before[0]:.3f} s ({before[1]:.3f} s)",
        }


def _moves(setting: str, values: tuple[float, ...]) -> Callable[[], list[tuple[float, float]]]:
    run = run_slan if setting.startswith("slan") else run_lsmm

    def median_wait(name: str) -> tuple[float, float]:
        seconds, cpu_seconds = [], []
        with caching(StageCache(10**9)), warnings.catch_warnings(action="ignore"):
            experiment = Experiment.open(Settings() | {"data.name": name})
            run(experiment)
            for value in values:
                started, cpu_started = time.perf_counter(), time.process_time()
                run(experiment.varied({setting: value}))
                seconds.append(time.perf_counter() - started)
                cpu_seconds.append(time.process_time() - cpu_started)
        return median(seconds), median(cpu_seconds)

    return lambda: [median_wait(name) for name in _SETS]
