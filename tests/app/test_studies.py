"""The Sweep and Compare pages."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mlosr import LSMM, SLAN, Features, MLkNN, load_dataset, open_set_split
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings.parameters import SWEEPABLE
from mlosr.experiment.slan import run_slan
from mlosr.experiment.sweep.run import Sweep
from tests.app.driver import assert_finished, press, settings_of, words
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

TINY = {"data.name": "discs", "data.rows": "100", "sweep.splits": "2", "lsmm.max_iter": "2"}


@pytest.mark.filterwarnings("ignore:The graph is nearly empty")
@pytest.mark.parametrize("name", SWEEPABLE)
def test_both_ends_of_a_sweep_give_the_librarys_scores(name):
    sweep = Sweep.of(
        experiment({"data.name": "stripes", "data.rows": 100, "lsmm.max_iter": 2, "sweep.x": name})
    )
    values = sweep.values[name]
    assert values == sorted(set(values))
    split = open_set_split(load_dataset("stripes", n_rows=100), unknown_labels=["Spot"], random_state=4)
    features = Features().fit(split.X_train)
    X, X_test = features.transform(split.X_train), features.transform(split.X_test)
    section, argument = name.split(".")
    lsmm = LSMM(max_iter=2, partition="cluster" if argument == "n_clusters" else "semantic", random_state=4)
    for value in (values[0], values[-1]):
        model = SLAN() if section == "slan" else MLkNN(metric=lsmm)
        model.set_params(**{f"metric__{argument}" if section == "lsmm" else argument: value})
        scores = sweep.run((value,), 4)
        label_scores = model.fit(X, split.Y_train).decision_function(X_test)
        assert scores["macro_auc"] == pytest.approx(roc_auc_score(split.Y_test, label_scores))
        if section == "slan":
            assert scores["auroc"] == pytest.approx(
                roc_auc_score(split.is_unknown, model.unknown_score(X_test))
            )


def test_a_sweep_starts_in_the_middle_and_lists_its_points_in_order():
    sweep = Sweep.of(experiment({"data.name": "discs", "data.rows": 100, "sweep.splits": 2}))
    steps = list(sweep.steps())
    assert [point for (point,), _ in steps] == [0.1, 0.02, 0.5, 0.005, 2, 0.001, 10] * 2
    assert sweep.table({step: {} for step in steps})["slan.mu0"].is_monotonic_increasing


def test_the_best_point_is_scored_again_on_splits_that_did_not_choose_it(visit):
    data = {"data.name": "spectra", "data.rows": "200"}
    app = visit("sweep", TINY | data | {"sweep.x": "slan.tau", "sweep.metric": "f_unknown"})
    base = experiment({"data.name": "spectra", "data.rows": 200})

    def mean(tau, seeds):
        runs = (run_slan(base.varied({"slan.tau": tau, "seed": seed})) for seed in seeds)
        return np.mean([run.recognition()["f_unknown"] for run in runs])

    best = max(np.arange(11) / 10, key=lambda tau: mean(tau, [0, 1]))
    expected = [
        f"**{mean(best, [0, 1]):.3f}**",
        f"τ = {best:g}",
        f"it scores **{mean(best, [500_000, 500_001]):.3f}**",
    ]
    for part in [*expected, "flatters itself"]:
        assert part in words(app.markdown)
    assert press(app, "Apply the best point").session_state["slan.tau"] == best


@pytest.mark.parametrize(
    "settings",
    [
        {"sweep.x": "knn.n_neighbors", "sweep.y": "lsmm.n_components"},
        {"sweep.y": "lsmm.alpha", "sweep.metric": "macro_auc"},
    ],
    ids=str,
)
def test_other_sweeps_finish_and_give_the_figure_on_the_visitors_split(visit, settings):
    app = visit("sweep", TINY | settings)
    assert_finished(app)
    own = experiment(settings_of(app))
    is_slan = own.settings["sweep.x"].startswith("slan.")
    scores = run_slan(own).label_scores if is_slan else run_lsmm(own).decisions["mlknn", "learned"]
    said = words(app.markdown).partition("Your setting, ")[2]
    assert f"**{roc_auc_score(own.problem.split.Y_test, scores):.3f}** on your split" in said


def test_with_no_label_hidden_a_sweep_of_auroc_has_only_the_estimate(visit):
    app = visit("sweep", TINY | {"split.unknown": ""})
    assert_finished(app)
    sweep = Sweep.of(experiment(settings_of(app)))
    best = max(sweep.estimate(point, "auroc") for point in sweep.points())
    assert "on your split" not in words(app.markdown)
    assert " yet" not in words(app.markdown)
    assert f"estimates **{best:.3f}** there" in words(app.markdown)


def test_pinned_runs_show_what_differs_and_each_change(visit):
    app = press(visit("sweep", TINY | {"sweep.x": "slan.tau"}), "Pin this run")
    app.number_input(key="seed").set_value(9).run()
    table = press(app, "Pin this run").table[0].value.set_index("Run")
    assert table.iloc[0].tolist() == ["0", "9"]
    assert table.index[0] == "Seed"
    base = experiment({"data.name": "discs", "data.rows": 100})
    first, second = (run_slan(base.varied({"seed": seed})).recognition()["auroc"] for seed in (0, 9))
    assert f"({second - first:+.3f})" in table.iloc[1, 1]


@pytest.mark.parametrize(
    ("paper", "absent", "added"), [("slan", "SENCE", "Always known"), ("lsmm", "WRAP", "ML-KNN-standardised")]
)
def test_compare_opens_on_stored_results_and_runs_a_small_one(visit, paper, absent, added):
    app = visit("compare", TINY | {"compare.paper": paper, "data.rows": "200"})
    table = app.table[0].value.set_index("Method")
    assert table["enron"].iloc[0].count("±") == 2
    assert table["arts"][rf"{absent} \(our reading\)"].startswith(":gray[")
    assert f"mlosr benchmark {paper}" in app.code[0].value
    assert len(app.button(key="run").click().run().table) == 2
    assert not app.warning
    if paper == "slan":
        app.selectbox(key="compare.metric.shown").set_value("f_measure").run()
    for shown in app.table:
        assert added in shown.value["Method"].str.replace("\\", "").tolist()
