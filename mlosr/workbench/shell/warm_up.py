"""Compiling the solvers while the server starts, so that the first visitor does not wait for it."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mlosr._core.cache import caching
from mlosr.experiment import Experiment
from mlosr.experiment.detect import run_detectors
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from mlosr.scan.layout import neighbour_layout
from mlosr.workbench.shell.waiting import CACHE

# Dense rows first, as the app opens on them, and then sparse ones.
_TINY_DATA = ({"data.rows": 100}, {"data.name": "tickets", "data.sample": 100})


@asynccontextmanager
async def in_background(app: object) -> AsyncIterator[None]:
    """The server's lifespan."""
    threading.Thread(target=compile_solvers, name="warm-up", daemon=True).start()
    yield


def compile_solvers() -> None:
    """Fits each method on a few rows. Numba compiles on first use, and keeps the result on disk."""
    # Arrays from the cache are read-only, which Numba compiles for separately.
    with caching(CACHE):
        for data in _TINY_DATA:
            experiment = Experiment.open(Settings({**data, "lsmm.max_iter": 1}))
            run_slan(experiment)
            run_lsmm(experiment)
            run_detectors(experiment)
            neighbour_layout(experiment.problem.X_train)
