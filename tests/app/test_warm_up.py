import asyncio
import threading

from mlosr._core.cache import StageCache
from mlosr.workbench.shell import warm_up


def test_the_server_runs_every_solver_in_a_thread_as_it_starts(monkeypatch):
    monkeypatch.setattr(warm_up, "CACHE", cache := StageCache(10**8))

    async def start():
        async with warm_up.in_background(None):
            return next(thread for thread in threading.enumerate() if thread.name == "warm-up")

    asyncio.run(start()).join()
    assert {"slan.graph.reconstruct", "lsmm.solver.learn_metrics", "neighbors.find_neighbours"} <= {
        *cache.computed
    }
