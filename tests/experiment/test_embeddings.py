"""The LSMM page's maps, against answers worked out from the fitted matrices."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from mlosr import LSMM
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.lsmm.layouts import clearest_view, label_axes, lay_out
from mlosr.experiment.lsmm.run import distinct_maps, run_lsmm, separating_lambda1
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.file import from_json, to_json
from mlosr.experiment.settings.links import from_query, to_query
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

STRIPES = experiment({"data.name": "stripes", "lsmm.lambda1": 0.01})


def assert_same_shape(points, expected):
    np.testing.assert_allclose(
        pdist(points) / pdist(points).mean(), pdist(expected) / pdist(expected).mean(), atol=1e-7
    )


def test_local_neighbours_are_the_nearest_in_the_full_space():
    run, problem = run_lsmm(STRIPES), STRIPES.problem
    maps = run.metric.components_ + run.metric.local_components_[1]
    without, with_it = (cdist(problem.X_test @ one.T, problem.X_train @ one.T) for one in maps)
    distances = np.where(problem.split.Y_train[:, 1] == 1, with_it, without)
    np.testing.assert_array_equal(run.neighbours(1)["local"], distances.argsort(axis=1)[:, :10])


def test_a_stop_of_the_player_is_the_shorter_fit_with_the_training_rows_in_the_same_plane():
    problem = STRIPES.problem
    embeddings = Embeddings(problem, STRIPES.metric_learner, 0, "pca")
    iteration = embeddings.earlier_iterations()[2]
    assert 0 < iteration < 10
    layout = embeddings.earlier_layouts("Local: rows with it")[2]
    shorter = LSMM(lambda1=0.01, max_iter=iteration).fit(problem.X_train, problem.split.Y_train)
    mapped = shorter.local_transform(np.vstack([problem.X_test, problem.X_train]), label=0, group=1)
    expected = PCA(2).fit(mapped[: len(problem.X_test)]).transform(mapped)
    assert_same_shape(np.vstack([layout.test, layout.training]), expected)


@pytest.mark.parametrize("learner", ["LIMIC", "LJE"])
def test_the_other_learners_replay_too(learner):
    small = STRIPES.varied({"metric.learner": learner, "lsmm.max_iter": 4})
    embeddings = Embeddings.of(small)
    assert embeddings.earlier_iterations() == [0, 1, 2]
    shorter = Embeddings.of(small.varied({"lsmm.max_iter": 2, "view.map": embeddings.view}))
    assert_same_shape(embeddings.earlier_layouts("Global")[2].test, shorter.learned("Global").test)


@pytest.mark.parametrize("view", ["pca", "label"])
def test_no_test_label_moves_a_point_or_chooses_the_view(view):
    problem = experiment({"data.rows": 150}).problem
    flipped = replace(
        problem, cache_key="flipped", split=replace(problem.split, Y_test=1 - problem.split.Y_test)
    )
    one, other = (Embeddings(each, STRIPES.metric_learner, 0, view).panels() for each in (problem, flipped))
    for title, layout in one.items():
        np.testing.assert_array_equal(layout.test, other[title].test)
    assert clearest_view(problem, 0) == clearest_view(flipped, 0)


@pytest.mark.parametrize("n_labels", [1, 2])
def test_the_labels_axes_pass_over_a_wide_direction_that_separates_nothing(n_labels):
    random = np.random.default_rng(0)
    Y = random.integers(2, size=(20_000, 2))
    X = np.column_stack([random.normal(0, 3, len(Y)), Y + random.normal(0, 0.1, Y.shape)])
    axes = label_axes(X, Y[:, :n_labels], 0)
    np.testing.assert_allclose(axes.T @ axes, np.eye(2), atol=1e-12)
    assert axes[1, 0] > 0.98
    assert abs(axes[2 if n_labels == 2 else 0, 1]) > 0.98


def test_digits_open_on_which_digit_and_stripes_on_pca():
    digits = experiment({"data.name": "digits", "data.rows": 800, "lsmm.max_iter": 5})
    embeddings = Embeddings.of(digits)
    truth = digits.problem.split.Y_test[embeddings.rows, embeddings.label]
    assert roc_auc_score(truth, embeddings.learned("Global").test[:, 0]) > 0.8
    assert roc_auc_score(truth, lay_out(digits.problem, None, "pca", None).test[:, 0]) < 0.7
    assert Embeddings.of(STRIPES).view == "pca"


def test_no_slider_changes_the_view_or_the_euclidean_panel():
    digits = experiment({"data.name": "digits", "data.rows": 200, "lsmm.max_iter": 3})
    low, high = (Embeddings.of(digits.varied({"lsmm.lambda2": value})) for value in (1e-5, 10))
    assert low.view == high.view
    np.testing.assert_array_equal(low.euclidean().test, high.euclidean().test)


def test_a_link_or_file_that_names_a_projection_keeps_it():
    assert from_query({"view.projection": ["pca"]})[0]["view.map"] == "pca"
    assert Embeddings.of(STRIPES.varied({"view.projection": "tsne"})).view == "tsne"
    assert from_json(to_json(Settings()).encode(), "saved.json")["view.map"] == "auto"
    assert from_query(to_query(Settings({"view.map": "pca"})))[0]["view.map"] == "pca"


def test_panels_do_not_flip_as_a_slider_moves():
    before, after = (
        Embeddings.of(STRIPES.varied({"lsmm.lambda1": value})).learned("Global").test
        for value in (0.01, 0.02)
    )
    assert np.vdot(before, after) / len(before) > 0.9


def test_the_offered_lambda1_parts_metrics_that_were_alike():
    alike = STRIPES.varied({"lsmm.lambda1": 100})
    assert list(distinct_maps(alike.problem, alike.metric_learner, 0)) == ["Global"]
    parted = alike.varied({"lsmm.lambda1": separating_lambda1(alike.problem, alike.metric_learner, 0)})
    metric, X = run_lsmm(parted).metric, alike.problem.X_train
    ratios = pdist(metric.local_transform(X, label=0, group=1)) / pdist(metric.transform(X))
    assert np.ptp(ratios) > 0.2
    assert len(distinct_maps(parted.problem, parted.metric_learner, 0)) == 3


def test_each_labels_gain_is_scikit_learns_and_the_largest_comes_first():
    run, split = run_lsmm(STRIPES), STRIPES.problem.split
    aucs, known = run.auc_by_label("known"), ~split.is_unknown
    for side, distance in enumerate(("euclidean", "learned")):
        expected = roc_auc_score(split.Y_test[known], run.decisions["mlknn", distance][known], average=None)
        assert [aucs[name][side] for name in split.known_labels] == pytest.approx(expected)
    assert (np.diff([after - before for before, after in aucs.values()]) <= 0).all()


def test_each_panel_gives_the_auroc_of_distance_in_its_own_full_space():
    spectra = experiment({"data.rows": 300, "lsmm.lambda1": 0.01, "lsmm.max_iter": 10})
    problem, metric = spectra.problem, run_lsmm(spectra).metric

    def expected(transform):
        distances = np.sort(cdist(transform(problem.X_test), transform(problem.X_train)), axis=1)
        return roc_auc_score(problem.split.is_unknown, distances[:, :5].mean(axis=1))

    local = metric.components_ + metric.local_components_[2, 1]
    for title, transform in (("Global", metric.transform), ("Local: rows with it", lambda X: X @ local.T)):
        aurocs = Embeddings(problem, spectra.metric_learner, 2, "pca").distance_aurocs(title)
        assert aurocs == pytest.approx((expected(np.asarray), expected(transform)), abs=1e-4)
