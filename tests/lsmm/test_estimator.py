import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_multilabel_classification
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.lsmm.estimator import LSMM, PRESETS
from tests.lsmm.reference import AWKWARD_DATA, X_TEST, X, Y

PAIRS, CLUSTERS = "lsmm.pairs.find_pairs", "lsmm.clusters.find_clusters"
AXES, METRICS = "lsmm.start.principal_axes", "lsmm.solver.learn_metrics"

SLIDER_ENDS = {
    "lambda1": (1e-3, 1e4),
    "lambda2": (1e-5, 10),
    "alpha": (0.01, 10),
    "gamma": (0.1, 20),
    "n_targets": (1, 50),
    "n_imposters": (1, 50),
    "n_clusters": (1, 8),
    "n_components": (1, 4),
    "partition": ("semantic", "cluster"),
    "init": ("pca", "random"),
}


def assert_sound(lsmm):
    assert np.isfinite(lsmm.components_).all()
    assert np.isfinite(lsmm.local_components_).all()
    assert lsmm.loss_curve_[-1] >= 0
    assert (np.diff(lsmm.loss_curve_) < 0).all()
    assert lsmm.converged_ or lsmm.n_iter_ == lsmm.max_iter


def test_the_defaults_are_the_fast_preset():
    assert LSMM(**PRESETS["fast"]).get_params() == LSMM().get_params()
    assert PRESETS["fast"].keys() == PRESETS["paper"].keys()


def test_maps_are_the_global_matrix_plus_a_correction():
    lsmm = LSMM(n_components=2, lambda1=0.1).fit(X, Y)
    assert lsmm.local_components_.shape == (3, 2, 2, 4)
    assert_allclose(lsmm.transform(X_TEST), X_TEST @ lsmm.components_.T)
    correction = lsmm.local_transform(X_TEST, label=2, group=1) - lsmm.transform(X_TEST)
    assert_allclose(correction, X_TEST @ lsmm.local_components_[2, 1].T)
    assert np.abs(correction).max() > 0.1
    assert lsmm.get_feature_names_out().tolist() == ["lsmm0", "lsmm1"]


def test_groups_are_label_values_or_one_clustering():
    assert_array_equal(LSMM().fit(X, 2 * Y - 1).groups_, Y)
    groups = LSMM(partition="cluster").fit(X, Y).groups_
    assert set(groups.ravel()) == {0, 1, 2}
    assert_array_equal(groups, groups[:, [0, 0, 0]])


@pytest.mark.parametrize("n_components", [None, 4, 99])
def test_rank_is_at_most_the_number_of_features(n_components):
    assert LSMM(n_components=n_components).fit(X, Y).components_.shape == (4, 4)


def test_a_large_lambda1_leaves_one_metric():
    loose, tight = (np.abs(LSMM(lambda1=value).fit(X, Y).local_components_).max() for value in (0.01, 1e4))
    assert tight < 1e-3 < 0.1 < loose


def test_noise_features_are_played_down():
    rows = np.random.default_rng(0).normal(size=(200, 5))
    weights = np.linalg.norm(LSMM().fit(rows, rows[:, :1] > 0).components_, axis=0)
    assert weights[0] > 1.5 * weights[1:].max()


@pytest.mark.parametrize("init", ["pca", "random"])
@pytest.mark.parametrize("n", [0, 1, 7])
def test_a_short_fit_is_an_iterate_of_a_longer_one(n, init):
    short, long = (LSMM(init=init, max_iter=count).fit(X, Y) for count in (n, 12))
    assert (short.n_iter_, short.converged_) == (n, False)
    assert_array_equal(short.loss_curve_, long.loss_curve_[: n + 1])


def test_tol_ends_a_fit_early():
    rough, fine = (LSMM(max_iter=1000, tol=tol).fit(X, Y) for tol in (1e-3, 1e-9))
    assert rough.converged_
    assert fine.converged_
    assert rough.n_iter_ < fine.n_iter_ < 1000


def test_random_state_decides_the_start():
    def start(random_state):
        return LSMM(init="random", max_iter=0, random_state=random_state).fit(X, Y).components_

    with caching(StageCache(10**8)):
        assert_array_equal(start(np.random.RandomState(1)), start(np.random.RandomState(1)))
        assert not np.array_equal(start(1), start(2))
        assert not np.array_equal(start(None), start(None))


def test_fits_that_overlap_in_threads_are_identical():
    rows, labels = make_multilabel_classification(300, 40, random_state=0)
    alone = LSMM(max_iter=5).fit(rows, labels)
    with ThreadPoolExecutor(3) as pool:
        for lsmm in pool.map(lambda _: LSMM(max_iter=5).fit(rows, labels), range(3)):
            assert_array_equal(lsmm.local_components_, alone.local_components_)


@pytest.mark.parametrize("partition", ["semantic", "cluster"])
def test_sparse_rows_give_the_same_metric(partition):
    lsmm = LSMM(partition=partition, max_iter=10)
    assert_allclose(clone(lsmm).fit(sparse.csc_matrix(X), Y).loss_curve_, lsmm.fit(X, Y).loss_curve_)


def test_neither_dense_rows_nor_all_distances_are_held():
    rng = np.random.default_rng(0)
    rows = sparse.random_array((5000, 5000), density=0.002, format="csr", rng=rng)
    labels = rng.random((5000, 1)) < 0.5
    lsmm = LSMM(partition="cluster", n_components=4, max_iter=1)
    lsmm.fit(rows[:50], labels[:50])
    tracemalloc.start()
    try:
        lsmm.fit(rows, labels)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5000 * 5000 * 8 / 2


def test_survives_clone_pickle_and_pipeline():
    pipeline = make_pipeline(StandardScaler(), LSMM(partition="cluster")).fit(X, Y)
    expected = pipeline.transform(X_TEST)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline)).transform(X_TEST), expected)
    assert_array_equal(clone(pipeline).fit(X, Y).transform(X_TEST), expected)


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({}, set()),
        ({"lambda1": 100, "n_components": None}, set()),
        ({"lambda1": 1.0}, {METRICS}),
        ({"alpha": 1.0, "gamma": 3.0, "lambda2": 0.1, "max_iter": 5}, {METRICS}),
        ({"partition": "semantic"}, {METRICS}),
        ({"n_components": 2}, {AXES, METRICS}),
        ({"n_targets": 3}, {PAIRS, METRICS}),
        ({"n_clusters": 2}, {CLUSTERS, METRICS}),
    ],
)
def test_a_parameter_reruns_only_its_own_stages(change, stages):
    cache, lsmm = StageCache(10**8), LSMM(partition="cluster")
    with caching(cache):
        lsmm.fit(X, Y)
        cache.computed.clear()
        lsmm.set_params(**change).fit(X, Y)
    assert cache.computed == dict.fromkeys(stages, 1)
    assert_array_equal(lsmm.components_, clone(lsmm).fit(X, Y).components_)


@pytest.mark.parametrize("task", ["Clustering", "Pairing", "Finding the principal", "Learning"])
def test_a_cancelled_fit_stores_no_metric(task):
    def cancel(name, _):
        if name.startswith(task):
            raise KeyboardInterrupt

    rows, labels = make_multilabel_classification(300, 40, random_state=0)
    cache, lsmm = StageCache(10**8), LSMM(partition="cluster", max_iter=2)
    with caching(cache):
        with listening(cancel), pytest.raises(KeyboardInterrupt):
            lsmm.fit(rows, labels)
        assert cache.computed[METRICS] == 0
        assert_sound(lsmm.fit(rows, labels))


def test_progress_rises_through_the_iterations():
    reports = []
    with listening(lambda *report: reports.append(report)):
        LSMM(max_iter=9).fit(X, Y)
    shares = [done for task, done in reports if task == "Learning the metrics"]
    assert shares == sorted(shares)
    assert sorted(set(shares)) == pytest.approx(np.arange(10) / 10)


@pytest.mark.parametrize("init", ["pca", "random"])
@pytest.mark.parametrize("partition", ["semantic", "cluster"])
@pytest.mark.parametrize("case", AWKWARD_DATA)
def test_awkward_data_gives_a_sound_metric(case, partition, init):
    assert_sound(LSMM(partition=partition, init=init, max_iter=15).fit(*AWKWARD_DATA[case]))


@pytest.mark.parametrize("scale", [1e-100, 1e90])
def test_the_first_step_suits_the_scale_of_the_features(scale):
    assert LSMM().fit(X * scale, Y).n_iter_ > 0


@given(st.fixed_dictionaries({name: st.sampled_from(ends) for name, ends in SLIDER_ENDS.items()}))
def test_the_ends_of_the_sliders_give_a_sound_metric(parameters):
    lsmm = LSMM(**parameters).fit(X, Y)
    assert_sound(lsmm)
    assert lsmm.n_iter_ > 0


@pytest.mark.parametrize(
    "parameter",
    [
        {"partition": "SE"},
        {"init": "identity"},
        {"lambda1": -1},
        {"lambda2": np.nan},
        {"alpha": 0},
        {"gamma": "2"},
        {"n_targets": 0},
        {"n_imposters": 1.5},
        {"n_clusters": 0},
        {"n_components": 0},
        {"max_iter": -1},
        {"tol": -1},
        {"random_state": -1},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(parameter):
    with pytest.raises(InputError, match=f"{next(iter(parameter))} is .* Use"):
        LSMM(**parameter).fit(X, Y)


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        (np.where(X > 2, np.nan, X), Y, "NaN in row 25.*Replace or drop"),
        (X[:1], Y[:1], "pairs of rows.*at least two"),
        (X, Y[:, 0], "reshape"),
        (X * 1e99, Y, "too large.*Standardise"),
        (sparse.eye_array(len(Y), 10_000), Y, r"GB.*Lower n_components to 231 "),
    ],
    ids=["NaN", "one row", "flat labels", "overflow", "memory"],
)
def test_unusable_data_gets_a_cause_and_a_remedy(rows, labels, message):
    with pytest.raises(InputError, match=message):
        LSMM(**PRESETS["paper"]).fit(rows, labels)


@pytest.mark.parametrize(("label", "group", "name"), [(3, 0, "label"), (-1, 0, "label"), (0, 2, "group")])
def test_a_local_map_that_does_not_exist_is_named(label, group, name):
    with pytest.raises(InputError, match=f"{name} is .* at most"):
        LSMM(max_iter=0).fit(X, Y).local_transform(X, label=label, group=group)
