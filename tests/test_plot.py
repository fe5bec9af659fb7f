"""mlosr.plot draws the pages' numbers."""

import datetime
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from mlosr import SLAN, Candidate, InputError, MLkNN, OpenSetSearchCV, Scan, plot
from mlosr.baselines import KNNDistance, RidgeMetric
from mlosr.detection.scan import Period
from mlosr.experiment import Experiment
from mlosr.experiment.export.tables import embedding_coordinates
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from mlosr.frames.slan import frame_of
from tests.conftest import ROOT

pytestmark = pytest.mark.usefixtures("shared_fits")


@pytest.fixture(scope="module")
def run():
    return run_slan(Experiment.open(Settings({"data.rows": 200, "features.kind": "standardise"})))


def pipeline(run):
    return make_pipeline(run.problem.features, run.model)


def test_the_bars_beyond_the_threshold_hold_the_rows_that_the_page_counts(run):
    split, frame = run.problem.split, frame_of(run, [])
    training, known, unknown, line = plot.residuals(pipeline(run), split, label=split.known_labels[2]).data
    assert line.x[0] == frame["rho"][2]
    for role, bars, rows in (("known", known, ~split.is_unknown), ("unknown", unknown, split.is_unknown)):
        assert bars.y.sum() == pytest.approx(1)
        assert bars.y[bars.x > line.x[0]].sum() * rows.sum() == pytest.approx(frame["above"][role][2])
    assert training.y[training.x > line.x[0]].sum() == pytest.approx(run.model.tau, abs=0.07)


def test_a_curves_area_is_the_auroc_and_its_dot_is_what_is_flagged(run):
    split, shown = run.problem.split, run.recognition()
    distance = KNNDistance().fit(split.X_train)
    scores = -distance.score_samples(split.X_test)
    scan = Scan(scores=scores, p_values=np.where(split.is_unknown, 0.2, 0.4))
    named = {"SLAN": pipeline(run), "<b>": distance, "scan": scan}
    slan, vote, knn, _, flags, _ = plot.roc(named, split, false_alarm_rate=0.3).data
    assert np.trapezoid(slan.y, slan.x) == pytest.approx(shown["auroc"])
    assert (*vote.x, *vote.y) == pytest.approx((shown["false_alarm_rate"], shown["detection_rate"]))
    assert knn.name == f"&lt;b&gt;: AUROC {roc_auc_score(split.is_unknown, scores):.3f}"
    assert (*flags.x, *flags.y) == (0, 1)


@pytest.mark.parametrize("view", ["pca", "label"])
def test_an_embedding_has_every_test_row_where_the_page_puts_its_sample(view):
    settings = {"data.name": "stripes", "data.rows": 1000, "split.train_share": 0.2, "lsmm.max_iter": 3}
    experiment = Experiment.open(Settings(settings | {"view.map": view}))
    problem, page = experiment.problem, Embeddings.of(experiment)
    split, exported = problem.split, embedding_coordinates(experiment).groupby("metric")
    assert len(page.rows) < len(split.test_rows)
    knn = make_pipeline(problem.features, run_lsmm(experiment).learned)
    traces = plot.embedding(knn, split, projection=view).data
    for title, (without, having, ringed) in {"Euclidean": traces[:3], "Global": traces[3:]}.items():
        rows = np.r_[without.customdata, having.customdata]
        points = np.c_[np.r_[without.x, having.x], np.r_[without.y, having.y]][rows.argsort()]
        assert sorted(rows) == split.test_rows.tolist()
        assert ringed.customdata.tolist() == split.test_rows[split.is_unknown].tolist()
        np.testing.assert_allclose(points[page.rows], page.panels()[title].test, atol=1e-9)
        np.testing.assert_allclose(points, exported.get_group(title)[["x", "y"]], atol=1e-9)


def test_topics_are_bars_or_with_dates_timelines():
    topics = [Candidate(np.arange(n), ("<i>", "word"), np.zeros(2)) for n in (30, 12)]
    scan = Scan(scores=np.zeros(50), p_values=np.ones(50), evidence_p_value=0.005, candidates=tuple(topics))
    figure = plot.topics(scan)
    assert figure.data[0].x == (30, 12)
    assert figure.layout.yaxis.ticktext[1] == "Topic 2: &lt;i&gt;, word"
    assert "2 topics in 50 rows, of which 1 drawn" in plot.topics(scan, n_topics=1).layout.title.text
    assert not plot.topics(replace(scan, candidates=())).data

    months = [datetime.date(2025, month, 1) for month in (1, 2, 3)]
    timeline = tuple(map(Period, months, (20, 20, 20), (0, 0.25, 0.5)))
    dated = replace(topics[0], timeline=timeline, since=datetime.date(2025, 2, 9))
    line, mark = plot.topics(replace(scan, candidates=(dated,))).data
    assert (line.y, mark.x[0]) == ((0, 0.25, 0.5), months[1])


def test_a_search_is_drawn_as_the_slan_that_it_chose(run):
    split = run.problem.split
    search = OpenSetSearchCV(SLAN(), {"beta": [1]}, n_hidden_labels=1).fit(split.X_train, split.Y_train)
    for draw in (plot.residuals, plot.roc):
        assert draw(search, split) == draw(search.best_estimator_, split)


def test_a_wrong_argument_is_named(run):
    split, slan = run.problem.split, pipeline(run)
    knn = MLkNN().fit(split.X_train, split.Y_train)
    other_rows = SLAN().fit(split.X_train[:40], split.Y_train[:40])
    narrow = RidgeMetric().fit(split.X_train[:, :3], split.Y_train)
    per_row = Scan(scores=np.zeros(3), p_values=np.ones(3))
    for draw, message in [
        (lambda: plot.residuals(slan, split, label=split.unknown_labels[0]), "Use one of"),
        (lambda: plot.residuals(knn, split), "MLkNN has no residuals"),
        (lambda: plot.residuals(other_rows, split), "fitted on other rows"),
        (lambda: plot.residuals(run.model, split), r"such as Features\(\), in a pipeline"),
        (lambda: plot.residuals(split, slan), "split is of type Pipeline"),
        (lambda: plot.roc(slan, run.problem.data), "split is of type Dataset"),
        (lambda: plot.roc(SLAN, split), "SLAN is a class"),
        (lambda: plot.roc([slan], split), "in a dict"),
        (lambda: plot.roc(slan, split, false_alarm_rate=10), "false_alarm_rate is 10"),
        (lambda: plot.embedding(narrow, split), "fitted on 3 features, but the split's rows have 48"),
        (lambda: plot.embedding(None, split), "has learned no metric"),
        (lambda: plot.roc(knn, split), "MLkNN is no detector"),
        (lambda: plot.roc(per_row, split), "of other rows"),
        (lambda: plot.roc(slan, replace(split, is_unknown=split.is_unknown & False)), "needs both"),
        (lambda: plot.embedding(knn, split), "has learned no metric"),
        (lambda: plot.topics(per_row), "Only a batch scan"),
    ]:
        with pytest.raises(InputError, match=message):
            draw()


def test_the_notebook_runs_and_draws_all_four(monkeypatch):
    path = ROOT / "docs" / "examples" / "plots.ipynb"
    monkeypatch.chdir(path.parent)
    names, figures = {}, []
    for cell in json.loads(path.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            *statements, last = cell["source"]
            exec("".join(statements), names)
            figures.append(eval(last, names))
    assert [len(figure.data) for figure in figures[1:]] == [4, 5, 6, 4]
