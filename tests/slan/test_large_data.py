"""The approximate paths against the exact ones, the memory limit, and cancelling."""

import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from mlosr import SLAN
from mlosr._core import kernels, linalg
from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr._core.kernels import Kernel, mean_distance
from mlosr._core.progress import listening
from mlosr._core.ridge import LowRankRidge, Ridge, predict
from mlosr.slan import plan
from mlosr.slan.direct_solver import DirectSolver
from mlosr.slan.graph import reconstruct
from mlosr.slan.iterative_solver import IterativeSolver
from mlosr.slan.sublabels import as_array
from tests.slan.samples import assert_sound, sample

X, Y = sample(400)
X, X_NEW, Y = X[:300], X[300:], Y[:300]
APPROXIMATE = {"kernel_rank": 100, "dictionary_size": 64}


def test_the_tiled_inverse_is_the_inverse(monkeypatch):
    monkeypatch.setattr(linalg, "_TILE", 70)
    matrix = X @ X.T + np.eye(300)
    np.testing.assert_allclose(
        linalg.invert_positive_definite(matrix.copy()) @ matrix, np.eye(300), atol=1e-9
    )


@pytest.mark.parametrize("largest_untiled", [0, 300])
def test_a_factored_matrix_solves_its_system(largest_untiled, monkeypatch):
    monkeypatch.setattr(linalg, "_LARGEST_UNTILED", largest_untiled)
    matrix = X @ X.T + np.eye(300)
    np.testing.assert_allclose(linalg.Factored(matrix.copy(), "").solve(matrix @ Y), Y, atol=1e-9)


def test_the_sampled_distance_is_near_the_mean(monkeypatch):
    monkeypatch.setattr(kernels, "DISTANCE_SAMPLE", 150)
    assert mean_distance(X) == pytest.approx(pdist(X).mean())
    assert 0 < abs(mean_distance(X, True) / mean_distance(X) - 1) < 0.05


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("rank", "tolerance"), [(300, 1e-4), (200, 0.05)])
def test_the_low_rank_ridge_approaches_the_exact_one(form, rank, tolerance):
    kernel, Z = Kernel(2 * mean_distance(X) ** 2), 2.0 * Y - 1
    exact, low = Ridge(X, kernel, 0.1), LowRankRidge(form(X), kernel, 0.1, rank)
    np.testing.assert_allclose(low.errors(Z), exact.errors(Z), atol=tolerance)
    np.testing.assert_allclose(predict(low.fit(Z), form(X_NEW)), predict(exact.fit(Z), X_NEW), atol=tolerance)
    np.testing.assert_allclose(low.variances(form(X_NEW)), exact.variances(X_NEW), atol=tolerance / 10)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("new", [False, True])
def test_small_dictionaries_come_within_a_percent_of_the_best_graph(form, new):
    words = sparse.random_array((400, 200), density=0.04, rng=0).toarray()
    train, targets = words[:300], words[300:] if new else words[:300]
    exact, limited = (
        reconstruct(form(train), form(targets) if new else None, 0.3, size) for size in (None, 80)
    )
    best, found = (np.sum((targets - S @ train) ** 2) + 0.3 * abs(S).sum() for S in (exact, limited))
    assert best * (1 - 1e-9) <= found <= 1.01 * best
    assert new or not limited.diagonal().any()


@pytest.mark.parametrize("smoothness", [1e-6, 1, 1e6])
def test_iterative_sublabels_are_the_exact_ones(smoothness):
    S, Z = reconstruct(X, None, 0.1), 2.0 * Y - 1
    solvers = DirectSolver(S, Y, smoothness), IterativeSolver(S, Y, smoothness)
    exact, found = (as_array(one.sublabels(Z, one.solve(Z)), Y.shape[1]) for one in solvers)
    counted = ~np.eye(Y.shape[1], dtype=bool)
    np.testing.assert_allclose(found[:, counted], exact[:, counted], atol=0.01)


def test_an_approximate_fit_scores_like_the_exact_one_and_says_what_it_did():
    exact, model = SLAN().fit(X, Y), pickle.loads(pickle.dumps(SLAN(**APPROXIMATE).fit(X, Y)))
    assert np.corrcoef(exact.unknown_score(X_NEW), model.unknown_score(X_NEW))[0, 1] > 0.95
    assert np.mean(exact.predict(X_NEW) == model.predict(X_NEW)) > 0.99
    assert model.approximations_ == (
        "a low-rank kernel on 100 landmark rows",
        "each row rebuilt from a shortlist of 64 rows",
    )
    assert exact.approximations_ == SLAN(kernel_rank=300, dictionary_size=300).fit(X, Y).approximations_ == ()


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("size", [1, 20, 179])
def test_approximations_take_duplicate_and_zero_rows(kernel, size):
    rows, labels = sample()
    rows[:5] = 0
    model = SLAN(kernel=kernel, kernel_rank=size, dictionary_size=size)
    assert_sound(model.fit(np.tile(rows, (3, 1)), np.tile(labels, (3, 1))), sparse.csr_array(rows))


@pytest.mark.parametrize("parameters", [{}, APPROXIMATE], ids=["exact", "approximate"])
def test_memory_grows_no_faster_than_the_number_of_labels(parameters):
    def peak(n_labels):
        labels = np.random.default_rng(0).random((len(X), n_labels)) < 3 / n_labels
        tracemalloc.start()
        try:
            SLAN(**parameters).fit(X, labels).residuals(X_NEW)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(400) < 4 * peak(100)


def test_size_switches_the_approximations_on():
    assert plan.make_plan(4000, "auto", "auto") == plan.make_plan(4001, None, None) == plan.Plan(None, None)
    assert plan.make_plan(4001, "auto", "auto") == plan.Plan(2000, plan.AUTO_DICTIONARY_SIZE)


@pytest.mark.parametrize("name", APPROXIMATE)
@pytest.mark.parametrize("value", [0, 2.5, True, "exact"])
def test_bad_sizes_are_named(name, value):
    with pytest.raises(InputError, match=f'{name} is .*Use "auto"'):
        SLAN(**{name: value}).fit(X, Y)


@pytest.mark.parametrize(
    ("n_rows", "n_labels", "parameters", "remedy"),
    [
        (30_000, 2, {"kernel_rank": None}, "kernel_rank='auto' and dictionary_size='auto'"),
        (30_000, 2, {"dictionary_size": None}, "kernel_rank='auto' and dictionary_size='auto'"),
        (30_000, 2, {"kernel_rank": 20_000}, "lower kernel_rank"),
        (1000, 1000, {}, "fewer labels"),
        (4000, 40, {}, "subsample"),
    ],
)
def test_a_fit_too_large_is_refused_before_any_work(n_rows, n_labels, parameters, remedy):
    reports = []
    with listening(lambda *said: reports.append(said)), pytest.raises(InputError, match=f"GB.*{remedy}"):
        SLAN(**parameters).fit(np.ones((n_rows, 2)), np.ones((n_rows, n_labels)))
    assert not reports


class CancelledError(Exception):
    pass


@pytest.mark.parametrize("parameters", [{}, APPROXIMATE], ids=["exact", "approximate"])
def test_every_task_can_be_cancelled_and_leaves_the_cache_sound(parameters):
    def run():
        return SLAN(**parameters).fit(X, Y).residuals(X_NEW)

    seen = set()

    def cancel_new_tasks(task, _):
        if task not in seen:
            seen.add(task)
            raise CancelledError

    result = None
    with caching(StageCache(10**8)), listening(cancel_new_tasks):
        while result is None:
            try:
                result = run()
            except CancelledError:
                continue
    assert len(seen) >= 8
    np.testing.assert_allclose(result, run())


@pytest.mark.parametrize("parameters", [{}, APPROXIMATE], ids=["exact", "approximate"])
def test_shares_never_fall_within_a_task(parameters, monkeypatch):
    monkeypatch.setattr(kernels, "_BLOCK_CELLS", 3000)
    reports = []
    with listening(lambda *said: reports.append(said)):
        SLAN(**parameters).fit(X, Y).residuals(X_NEW)
    known = [(task, share) for task, share in reports if share is not None]
    steps = [(a, b) for (task, a), (same, b) in itertools.pairwise(known) if task == same]
    assert len(steps) > 20
    assert all(0 <= a <= b <= 1 for a, b in steps)
