"""At both ends of every slider, the figures that the pages show are scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from mlosr.experiment.detect import run_detectors
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings.kinds import Number
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.slan import run_slan
from tests.experiment import experiment

pytestmark = [
    pytest.mark.usefixtures("shared_fits"),
    pytest.mark.filterwarnings("ignore:The graph is nearly empty"),
]


def ends(*sections):
    return [
        (name, end)
        for name, parameter in PARAMETERS.items()
        if name.split(".")[0] in sections and isinstance(parameter, Number)
        for end in (parameter.low, parameter.high)
    ]


def assert_detection_scores(shown, is_unknown, scores, flagged):
    assert np.isfinite(scores).all()
    assert shown["false_alarm_rate"] == pytest.approx(flagged[~is_unknown].mean())
    if is_unknown.any():
        assert shown["auroc"] == pytest.approx(roc_auc_score(is_unknown, scores))
        assert shown["detection_rate"] == pytest.approx(recall_score(is_unknown, flagged))


@pytest.mark.parametrize(("name", "end"), ends("data", "split", "features", "seed", "slan"))
def test_slan(name, end):
    run = run_slan(experiment({"data.rows": 400, "split.protocol": name == "split.batch_labels", name: end}))
    split = run.problem.split
    assert split.is_unknown.any() != (name in ("split.new_share", "split.batch_labels") and end == 0)
    assert_detection_scores(run.recognition(), split.is_unknown, run.unknown_scores, run.flagged)
    np.testing.assert_array_equal(run.flagged, run.votes >= run.votes_needed)
    assert run.classification()["macro_auc"] == pytest.approx(roc_auc_score(split.Y_test, run.label_scores))


@pytest.mark.parametrize(("name", "end"), ends("lsmm", "knn"))
def test_lsmm(name, end):
    partition = "cluster" if name == "lsmm.n_clusters" else "semantic"
    run = run_lsmm(experiment({"data.rows": 200, "lsmm.partition": partition, name: end}))
    for (classifier, distance), decisions in run.decisions.items():
        expected = roc_auc_score(run.problem.split.Y_test, decisions)
        assert run.scores(distance, classifier=classifier)["macro_auc"] == pytest.approx(expected)
        assert expected > 0.5


@pytest.mark.parametrize(("name", "end"), ends("detect"))
def test_the_detectors(name, end):
    run = run_detectors(experiment({"data.rows": 400, name: end}))
    assert run.scans.keys() == run.methods.keys()
    for key, shown in run.scores().items():
        scan = run.scans[key]
        assert_detection_scores(shown, run.problem.split.is_unknown, scan.scores, scan.p_values <= end)
