import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from mlosr import SLAN, Features, load_dataset, metrics, open_set_split, scoring
from mlosr.experiment.lsmm.features import top_features
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.overview import STARTING_POINTS
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

STRIPES = experiment(STARTING_POINTS["LSMM helps"].settings)


def test_a_run_gives_the_numbers_of_the_public_interface():
    run = run_slan(experiment({"data.name": "discs", "seed": 3, "slan.tau": 0.6, "split.train_share": 0.5}))
    split = open_set_split(
        load_dataset("discs"), unknown_labels=["North-east"], train_size=0.5, random_state=3
    )
    model = make_pipeline(Features(), SLAN(tau=0.6)).fit(split.X_train, split.Y_train)
    np.testing.assert_allclose(run.unknown_scores, -model.score_samples(split.X_test))
    np.testing.assert_array_equal(run.predicted, model.predict(split.X_test))
    np.testing.assert_array_equal(run.flagged, run.votes >= run.votes_needed)


def test_the_starting_points_show_what_they_promise():
    def auroc(title):
        return run_slan(experiment(STARTING_POINTS[title].settings)).recognition()["auroc"]

    assert auroc("SLAN works") >= 0.85
    assert auroc("SLAN struggles") < 0.6
    table = run_lsmm(STRIPES).table("all")
    assert table["ML-kNN, LSMM"]["macro_auc"] >= table["ML-kNN, Euclidean"]["macro_auc"] + 0.15


def test_chance_is_what_random_flags_give():
    random = np.random.default_rng(0)
    is_unknown, scores = random.random(200_000) < 0.3, random.random(200_000)
    measured = scoring.detection_scores(is_unknown, scores, scores > 0.8)
    assert scoring.chance(is_unknown, 0.2) == pytest.approx(measured, abs=0.005)


def test_rows_are_counted_by_the_labels_that_they_hold():
    problem = experiment().problem
    Y = problem.data.Y[problem.split.test_rows]
    known, unknown = Y[:, :6].any(axis=1), Y[:, 6:].any(axis=1)
    expected = [1200 - len(Y), sum(~unknown), sum(known & unknown), sum(~known & unknown)]
    assert list(problem.row_counts().values()) == [*expected, 0]


def test_a_thin_split_names_the_label_to_blame():
    settings = Settings({"data.name": "yeast", "split.unknown": ["Class1", "Class12", "Class3", "Class6"]})
    assert "'Class12' is most to blame" in experiment(settings).problem.cautions()[0]
    assert experiment().problem.cautions() == []


def test_agreement_is_measured_in_the_full_space():
    run = run_lsmm(STRIPES)
    problem, split = run.problem, run.problem.split
    neighbours = cdist(problem.X_test, problem.X_train).argsort(axis=1)[:, :10]
    votes = split.Y_train[neighbours, 1].ravel()
    truth = np.repeat(split.Y_test[:, 1], 10)
    balanced = (metrics.detection_rate(truth, votes) + 1 - metrics.false_alarm_rate(truth, votes)) / 2
    agreement = run.agreement(1)
    assert agreement["euclidean"] == pytest.approx(balanced)
    assert agreement["euclidean"] < agreement["global"] < agreement["local"]


def test_a_local_metric_stresses_the_direction_across_its_stripes():
    for label, across in ((0, "y"), (2, "x")):
        names, shares = top_features(run_lsmm(STRIPES), label)
        assert names[shares["Local: rows with it"].argmax()] == across
