"""Each slider reruns only its own solvers, and no order of moves or cancelling changes a result."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mlosr._core.cache import StageCache, caching
from mlosr._core.progress import listening
from mlosr.experiment.lsmm.run import preview_iterations, run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from tests.experiment import experiment

START = Settings({"data.rows": 300, "lsmm.max_iter": 5})
SOLVERS = {
    "slan.graph.reconstruct": "graph",
    "slan.direct_solver.direct_solver": "sub-labels",
    "_core.ridge.prepare_ridge": "kernel",
    "slan.solver.solve": "joint",
    "lsmm.pairs.find_pairs": "pairs",
    "lsmm.solver.learn_metrics": "metric",
}


def results(settings):
    chosen = experiment(settings)
    return np.column_stack([run_slan(chosen).unknown_scores, *run_lsmm(chosen).decisions.values()])


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ({"slan.tau": 0.5}, set()),
        ({"view.label": "Elvol"}, set()),
        ({"knn.n_neighbors": 30}, set()),
        ({"slan.gamma": 1}, {"joint"}),
        ({"slan.alpha": 1}, {"sub-labels", "joint"}),
        ({"slan.beta": 1}, {"sub-labels", "joint"}),
        ({"slan.mu1": 1}, {"kernel", "joint"}),
        ({"slan.kernel_width": 2}, {"kernel", "joint"}),
        ({"slan.mu0": 0.2}, {"graph", "sub-labels", "joint"}),
        ({"lsmm.lambda1": 1}, {"metric"}),
        ({"lsmm.n_targets": 5}, {"pairs", "metric"}),
        ({"seed": 1}, set(SOLVERS.values())),
    ],
    ids=lambda value: ", ".join(sorted(value)),
)
def test_a_slider_reruns_only_its_own_solvers(change, rerun):
    cache = StageCache(10**8)
    with caching(cache):
        results(START)
        before = cache.computed.copy()
        moved = results(START | change)
        assert {SOLVERS[name] for name in cache.computed - before if name in SOLVERS} == rerun
        before = cache.computed.copy()
        results(START)
        assert cache.computed == before
    np.testing.assert_allclose(moved, results(START | change), rtol=1e-9)


class Superseded(BaseException):
    pass


def test_a_run_can_be_cancelled_anywhere_and_leaves_nothing_wrong_behind():
    expected, stopped_in = results(START), set()
    for patience in range(1, 400, 13):
        countdown = iter(range(patience))

        def listener(task, done, countdown=countdown):
            if next(countdown, None) is None:
                stopped_in.add(task)
                raise Superseded

        with caching(StageCache(10**8)):
            try:
                with listening(listener):
                    results(START)
            except Superseded:
                np.testing.assert_allclose(results(START), expected, rtol=1e-9)
            else:
                break
    assert len(stopped_in) >= 3


def test_visitors_who_share_a_small_cache_each_get_their_own_results():
    cache, everyone = (
        StageCache(2 * 10**6),
        [START | {"seed": seed % 3, "slan.tau": seed / 10} for seed in range(8)],
    )

    def visit(settings):
        with caching(cache):
            return results(settings)

    with ThreadPoolExecutor(8) as pool:
        for settings, found in zip(everyone, pool.map(visit, everyone), strict=True):
            np.testing.assert_allclose(found, results(settings), rtol=1e-9)
    assert 0 < cache.n_bytes <= cache.max_bytes


def test_only_a_long_fit_that_is_not_yet_done_gets_previews():
    def previews(chosen):
        return preview_iterations(chosen.problem, chosen.metric_learner)

    long = experiment({"lsmm.max_iter": 300, "lsmm.n_components": 48})
    with caching(StageCache(10**8)):
        assert previews(experiment(START)) == []
        assert previews(long) == [4, 25]
        run_lsmm(long)
        assert previews(long.varied({"knn.n_neighbors": 3})) == []
