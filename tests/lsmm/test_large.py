import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import literal_lsmm
from benchmarks.lsmm_speed import stack_of
from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.lsmm.estimator import LSMM
from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import NO_ROW, find_pairs
from mlosr.lsmm.start import principal_axes
from mlosr.metrics import average_precision, macro_auc
from mlosr.neighbors import BRkNN, MLkNN
from tests.lsmm.reference import AWKWARD_DATA, literal_partners

COUNTS, LABELS = make_multilabel_classification(1000, 100, n_classes=4, random_state=0)
X, Y, X_TEST, Y_TEST = COUNTS[:500], LABELS[:500], COUNTS[500:], LABELS[500:]

AXES = "local corrections limited to 64 principal axes"
SHORTLIST = "neighbours chosen from the 200 nearest under the global metric"

both_forms = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


@both_forms
def test_pairs_are_exact_whether_or_not_they_are_near_neighbours(form):
    labels = np.random.default_rng(0).random((200, 4)) < [0.01, 0.1, 0.3, 0.5]
    pairs = find_pairs(form(X[:200]), labels, 3, 4)
    for i, p in np.ndindex(20, 4):
        found = [part[part != NO_ROW].tolist() for part in np.split(pairs.partners[p, 10 * i], [3])]
        assert tuple(found) == literal_partners(X[:200], labels, p, 10 * i, 3, 4)


@both_forms
def test_in_a_subspace_the_objective_is_the_full_one_and_the_gradient_its_projection(form):
    labels = np.column_stack([Y[:, 0], np.arange(500) < 5])
    given = form(X), find_pairs(X, labels, 3, 3), labels, 2, Hyperparameters(0.5, 0.01, 0.4, 2.0)
    rng, basis = np.random.default_rng(0), principal_axes(X, 5)
    L0, A = rng.normal(size=(100, 3)) / 10, rng.normal(size=(4, 5, 3)) / 10
    J, gradient = Objective(*given, basis)(np.vstack([L0, *A]))
    full_J, full_gradient = Objective(*given)(np.stack([L0, *(basis @ A)]))
    assert J == pytest.approx(full_J, rel=1e-12)
    assert_allclose(gradient, np.vstack([full_gradient[0], *(basis.T @ full_gradient[1:])]), atol=1e-12)


def test_sampled_anchors_keep_their_exact_partners():
    exact, sampled = (find_pairs(X, Y, 3, 4, n_anchors).partners for n_anchors in (None, 100))
    is_anchor = (sampled != NO_ROW).any(axis=(0, 2))
    assert is_anchor.sum() == 100
    assert_array_equal(sampled[:, is_anchor], exact[:, is_anchor])


def test_a_metric_from_sampled_anchors_nearly_minimises_the_exact_objective():
    rows, labels = make_multilabel_classification(3000, 8, n_classes=2, random_state=0)
    exact, sampled = (LSMM(approximate=on, max_iter=20).fit(rows, labels) for on in (False, True))
    assert sampled.approximations_ == ("pairs formed around a sample of 1,500 rows",)
    objective = Objective(
        rows, find_pairs(rows, labels, 20, 20), labels, 2, Hyperparameters(100, 0.001, 0.4, 2)
    )
    assert objective(stack_of(sampled))[0] == pytest.approx(exact.loss_curve_[-1], rel=0.02)


def test_the_fitted_corrections_are_those_that_were_learned_in_the_subspace():
    lsmm = LSMM(max_iter=5, approximate=True).fit(X, Y)
    objective = Objective(X, find_pairs(X, Y, 20, 20), Y, 2, Hyperparameters(100, 0.001, 0.4, 2))
    assert objective(stack_of(lsmm))[0] == pytest.approx(lsmm.loss_curve_[-1], rel=1e-10)


@pytest.mark.parametrize(("partition", "C"), [("semantic", 2), ("cluster", 3)])
def test_the_baseline_gives_our_maps_the_same_objective(partition, C):
    lsmm = LSMM(partition=partition, max_iter=5).fit(X[:100], Y[:100])
    J, _ = literal_lsmm.objective(
        stack_of(lsmm), literal_lsmm.pair_sets(X[:100], Y[:100], lsmm.groups_), 4, C
    )
    assert J == pytest.approx(lsmm.loss_curve_[-1], rel=1e-10)


def test_a_short_approximate_fit_is_an_iterate_of_a_longer_one():
    short, long = (LSMM(approximate=True, max_iter=count).fit(X, Y) for count in (3, 6))
    assert_array_equal(short.loss_curve_, long.loss_curve_[:4])


@pytest.mark.parametrize("classifier", [MLkNN, BRkNN])
def test_approximations_are_named_and_cost_little_accuracy(classifier):
    exact, rough = (classifier(metric=LSMM(approximate=on), approximate=on).fit(X, Y) for on in (False, True))
    assert (exact.approximations_, rough.approximations_) == ((), (AXES, SHORTLIST))
    for score in (average_precision, macro_auc):
        assert score(Y_TEST, rough.predict_proba(X_TEST)) >= score(Y_TEST, exact.predict_proba(X_TEST)) - 0.01


@pytest.mark.parametrize("queries", [None, X_TEST], ids=["training rows", "new rows"])
def test_the_shortlist_is_reranked_under_the_local_metrics(queries):
    metric = LSMM(lambda1=0.001, max_iter=10)
    with caching(StageCache(10**8)):
        distances, found = BRkNN(metric=metric, approximate=True).fit(X, Y).kneighbors(queries, label=1)
        everyone = BRkNN(n_neighbors=500, metric=metric).fit(X, Y)
        listed = everyone.kneighbors(queries)[1][:, :200]
        all_distances, ranked = everyone.kneighbors(queries, label=1)
    for i in range(500):
        kept = np.flatnonzero(np.isin(ranked[i], listed[i]))[:10]
        assert_array_equal((found[i], distances[i]), (ranked[i, kept], all_distances[i, kept]))


@pytest.mark.parametrize(
    ("shape", "rank", "expected"),
    [
        ((5000, 3), 2, ()),
        ((5001, 3), 2, (SHORTLIST,)),
        ((10_001, 3), 2, ("pairs formed around a sample of 5,000 rows", SHORTLIST)),
        ((100, 3900), 32, ()),
        ((100, 4000), 32, (AXES,)),
        ((100, 400), None, ()),
    ],
)
def test_size_switches_the_approximations_on(shape, rank, expected):
    rng = np.random.default_rng(0)
    rows = sparse.random_array(shape, density=min(1, 10 / shape[1]), rng=rng)
    knn = BRkNN(metric=LSMM(n_components=rank, max_iter=0)).fit(rows, rng.integers(2, size=(shape[0], 4)))
    assert knn.approximations_ == expected


def test_a_metric_in_a_pipeline_has_its_approximations_named():
    metric = make_pipeline(StandardScaler(), LSMM(approximate=True, max_iter=0))
    assert BRkNN(metric=metric).fit(X, Y).approximations_ == (AXES,)


def test_an_approximation_that_would_change_nothing_is_not_named():
    assert BRkNN(approximate=True).fit(X, Y).approximations_ == ()
    knn = BRkNN(metric=LSMM(approximate=True, max_iter=0), approximate=True).fit(X[:200, :64], Y[:200])
    assert knn.approximations_ == ()


@pytest.mark.parametrize("case", AWKWARD_DATA)
def test_awkward_data_gives_sound_approximate_scores(case):
    rows, labels = AWKWARD_DATA[case]
    knn = MLkNN(metric=LSMM(approximate=True, max_iter=3), approximate=True)
    scores = knn.fit(np.tile(rows, (5, 65)), np.tile(labels, (5, 1))).predict_proba(np.tile(rows, 65))
    assert AXES in knn.approximations_
    assert ((scores >= 0) & (scores <= 1)).all()


def test_too_many_pairs_are_refused_at_once_and_the_subsample_offered_is_accepted():
    def stop(*_):
        raise KeyboardInterrupt

    rows, labels = np.zeros((100_000, 1)), np.zeros((100_000, 10))
    lsmm = LSMM(n_targets=500, n_imposters=500)
    with listening(stop):
        with pytest.raises(InputError, match=r"8\.1 GB.*Train on a subsample") as refusal:
            lsmm.fit(rows, labels)
        offered = int(re.search(r"at most ([\d,]+) rows", str(refusal.value))[1].replace(",", ""))
        with pytest.raises(InputError, match="subsample"):
            lsmm.fit(rows[: offered + 1], labels[: offered + 1])
        with pytest.raises(KeyboardInterrupt):
            lsmm.fit(rows[:offered], labels[:offered])


@pytest.mark.parametrize("estimator", [LSMM, MLkNN, BRkNN])
def test_a_bad_choice_of_approximation_is_named(estimator):
    with pytest.raises(InputError, match=r"approximate is 'yes'\. Use"):
        estimator(approximate="yes").fit(X, Y)


def test_corrections_on_principal_axes_are_kept_small_and_multiplied_out_on_request():
    random = np.random.default_rng(0)
    rows, labels = random.normal(size=(60, 1000)), random.random((60, 20)) < 0.3
    lsmm = LSMM(approximate=True, n_components=4, lambda1=0.01, max_iter=3).fit(rows, labels)
    assert len(pickle.dumps(lsmm)) < 0.6 * lsmm.local_components_.nbytes
    correction = lsmm.local_transform(rows, label=7, group=1) - lsmm.transform(rows)
    assert correction.any()
    np.testing.assert_allclose(correction, rows @ lsmm.local_components_[7, 1].T, atol=1e-12)
