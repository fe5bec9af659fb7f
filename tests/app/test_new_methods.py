"""A method joins the pages and the benchmark through one row of the table."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge

from mlosr import methods, run_benchmark
from mlosr.methods import Method
from tests.app.driver import assert_finished, assert_shows_its_result, detectors, press, said, sent, words

TINY = {"data.name": "discs", "data.rows": "100", "sweep.splits": "2", "lsmm.max_iter": "2"}


class FarFromTheMean(BaseEstimator):
    def fit(self, X, y):
        self.mean_ = X.mean(axis=0)
        return self

    def score_samples(self, X):
        return -np.linalg.norm(X - self.mean_, axis=1)


class LeastSquares(BaseEstimator):
    def fit(self, X, y):
        self.ridge_ = Ridge().fit(X, 2 * y - 1)
        return self

    def decision_function(self, X):
        return self.ridge_.predict(X)

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


class FirstColumns(BaseEstimator):
    def __init__(self, n_components=32):
        self.n_components = n_components

    def fit(self, X, y):
        self.components_ = np.eye(X.shape[1])[: self.n_components]
        return self

    def transform(self, X):
        return X @ self.components_.T


@pytest.fixture(autouse=True)
def three_new_rows(monkeypatch):
    both = ("slan", "lsmm")
    for row in (
        Method("far", "Far", "detector", FarFromTheMean, protocols=("slan",)),
        Method("squares", "Squares", "classifier", LeastSquares, protocols=both),
        Method(
            "first",
            "First",
            "metric learner",
            FirstColumns,
            parameters=("lsmm.n_components",),
            protocols=both,
        ),
    ):
        monkeypatch.setitem(methods.METHODS, row.key, row)


def test_a_detector_is_ranked_and_inspected(visit):
    assert "Far" in detectors(visit("detect", TINY))
    app = visit("inspect_rows", TINY | {"detect.method": "far"})
    assert_shows_its_result(app, "inspect_rows")
    assert app.selectbox(key="detect.method.shown").value == "far"


@pytest.mark.parametrize("view", ["embeddings", "gains", "features", "convergence"])
def test_a_metric_learner_has_its_own_sliders_and_pictures(visit, view):
    app = visit("lsmm", TINY | {"metric.learner": "first", "view.lsmm": view})
    assert_shows_its_result(app, "lsmm")
    assert "First **makes little difference**" in said(app)
    assert list(sent(app, "answer")["values"]) == ["knn.n_neighbors", "lsmm.n_components"]


def test_a_metric_learner_is_swept_and_pinned(visit):
    app = press(
        visit("sweep", TINY | {"metric.learner": "first", "sweep.x": "lsmm.n_components"}), "Pin this run"
    )
    assert_finished(app)
    assert "ML-kNN under First's metric" in words(app.caption)
    assert "Rank = 2" in words(app.markdown)


def test_all_three_run_on_the_compare_page(visit):
    app = visit("compare", {"data.rows": "300", "compare.batch": "all"})
    app.multiselect(key="methods_slan").set_value(["Far", "Squares", "First"]).run().button(
        key="run"
    ).click().run()
    assert app.table[1].value["Method"].tolist() == ["Squares", "First"]
    assert (
        app.selectbox(key="compare.metric.shown").set_value("auroc").run().table[1].value["Method"][0]
        == "Far"
    )


@pytest.mark.parametrize(
    ("protocol", "name", "metric"),
    [
        ("slan", "Far", "auroc"),
        ("slan", "Squares", "macro_auc"),
        ("lsmm", "Squares", "macro_auc"),
        ("lsmm", "BR-KNN-First", "macro_auc"),
    ],
)
def test_each_runs_in_the_benchmark(protocol, name, metric):
    splits = run_benchmark(protocol, datasets=["spectra"], methods=[name], repeats=1)
    assert splits["error"].isna().all()
    assert splits[metric].min() > 0.6
