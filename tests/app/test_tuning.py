"""Tune for me, and the Sweep page's estimates and ranking."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mlosr import LSMM, MLkNN
from mlosr._core.cache import StageCache, caching
from mlosr._core.progress import listening
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sweep.run import Sweep, score
from mlosr.experiment.tuning import Search, tune
from mlosr.tuning.cross_validation import clear_winner, draw_folds
from mlosr.tuning.side_effects import GUARDED_METRICS
from tests.app.driver import press, sent, settings_of, words
from tests.experiment import experiment

TINY = {"data.name": "stripes", "data.rows": 100, "lsmm.max_iter": 2, "sweep.splits": 2}


def open_page(visit, page, settings):
    return visit(page, {name: str(value) for name, value in settings.items()})


def labels(app):
    return [button.label for button in app.button]


def traces(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"]


def test_tuning_finds_the_low_lambda1_of_stripes_and_can_be_undone(visit):
    app = open_page(visit, "lsmm", {"data.name": "stripes"})
    before = settings_of(app)
    after = settings_of(press(app, "Tune for me"))
    assert after["lsmm.lambda1"] < 1
    assert float(np.ravel(app.query_params["lsmm.lambda1"])[0]) == after["lsmm.lambda1"]
    assert all(after[name] in PARAMETERS[name].log_stops() for name in ("lsmm.lambda1", "lsmm.lambda2"))
    table = app.table[0].value.set_index("What")[["Before", "After"]].T
    assert table["λ₁"].tolist() == ["100", f"{after['lsmm.lambda1']:g}"]
    tested = [score(one, one.metric_learner)["macro_auc"] for one in map(experiment, (before, after))]
    page = sent(app, "answer")
    assert [page["earlier"]["frame"]["headline"], page["frame"]["headline"]] == tested
    assert settings_of(press(app, "Undo")) == before
    assert "Undo" not in labels(app)

    press(press(app, "Tune for me"), "Tune for me")
    assert "Nothing was clearly better" in words(app.markdown)
    assert settings_of(press(app, "Close")) == after
    assert "Nothing was clearly better" not in words(app.markdown)


def test_tuning_the_opening_data_holds_the_false_alarms():
    opening = experiment({})
    tuning = tune(opening, opening.method("slan"))
    before, after = tuning.before.test_scores, tuning.after.test_scores
    assert after["auroc"] > before["auroc"]
    assert after["false_alarm_rate"] < before["false_alarm_rate"] + 0.02


def test_the_summary_shows_losses(visit, monkeypatch):
    tried = [{"slan.tau": 0.8, "slan.mu1": 0.1}, {"slan.tau": 1.0, "slan.mu1": 1000.0}]
    monkeypatch.setattr("mlosr.experiment.tuning._search_slan", lambda *_: Search(tried, [0.5, 0.7], 1, 2))
    app = press(open_page(visit, "slan", {"data.rows": 200}), "Tune for me")
    changes = app.table[0].value.set_index("What")["Change"]
    assert changes["Macro-F1, on test rows"] == "**worse**"
    page = sent(app, "answer")
    assert (
        page["earlier"]["frame"]["scores"]["false_alarm_rate"] < page["frame"]["scores"]["false_alarm_rate"]
    )
    assert "refused 2 settings" in words(app.markdown)


def test_penalties_that_raise_macro_auc_but_harm_another_metric_are_refused(monkeypatch):
    def fold_scores(problem, method, n_neighbors):
        gain = 0.1 * (method.arguments["lambda1"] != 100)
        return [dict.fromkeys(GUARDED_METRICS, 0.5) | {"macro_auc": 0.5 + gain, "macro_f1": 0.5 - gain}] * 3

    monkeypatch.setattr("mlosr.experiment.estimates._fold_scores", fold_scores)
    small = experiment(TINY)
    tuning = tune(small, small.method("LSMM"))
    assert not tuning.after.moved
    assert tuning.n_refused > 0


@pytest.mark.parametrize(("name", "value"), [("seed", 1), ("slan.beta", 0.5)])
def test_the_summary_lasts_while_it_describes_the_page(visit, monkeypatch, name, value):
    tried = [{"slan.mu0": 0.1, "slan.kernel_width": 1.0}, {"slan.mu0": 0.02, "slan.kernel_width": 0.5}]
    monkeypatch.setattr("mlosr.experiment.tuning._search_slan", lambda *_: Search(tried, [0.5, 0.7], 1, 0))
    app = press(open_page(visit, "slan", TINY | {"slan.kernel": "linear"}), "Tune for me")
    assert [app.session_state[name] for name in tried[0]] == [0.02, 1.0]
    assert app.table[0].value.iloc[1].tolist() == [
        "AUROC, estimated on training rows",
        "0.500",
        "0.700",
        "better",
    ]
    app.session_state["view.slan"], app.session_state["slan.tau"] = "vote", 0.5
    assert "Undo" in labels(app.run())
    app.session_state[name] = value
    assert "Undo" not in labels(app.run())


def test_too_few_rows_are_named_and_a_learner_with_nothing_to_tune_has_no_button(visit):
    app = press(open_page(visit, "lsmm", TINY | {"split.train_share": 0.2}), "Tune for me")
    assert "**Not tuned.** Cross-validation takes 30 distinct training rows" in words(app.markdown)
    app.selectbox(key="metric.learner").set_value("LJE").run()
    assert not {"Tune for me", "Close"} & {*labels(app)}


@pytest.mark.parametrize("key", ["slan", "LSMM"])
def test_the_test_rows_take_no_part(monkeypatch, key):
    """With no test rows at all, only the scoring of the choice is lost."""
    whole = experiment(TINY)
    expected = tune(whole, whole.method(key))
    split = whole.problem.split
    blind = replace(
        whole.problem, X_test=None, data=None, split=type("Split", (), {"Y_train": split.Y_train})
    )
    monkeypatch.setattr("mlosr.experiment.make_problem", lambda *_: blind)
    monkeypatch.setattr("mlosr.experiment.tuning.score", lambda *_: {})
    found = tune(experiment(TINY), whole.method(key))
    assert (found.after.moved, found.after.estimate) == (expected.after.moved, expected.after.estimate)
    sweep = Sweep.of(experiment(TINY | {"sweep.x": "slan.mu0" if key == "slan" else "lsmm.lambda1"}))
    metric = "auroc" if key == "slan" else "macro_auc"
    assert sweep.estimate(sweep.current, metric) == pytest.approx(expected.before.estimate)


def test_a_cancelled_search_fits_no_further_setting():
    def cancel(task, _):
        if "setting 3" in task:
            raise KeyboardInterrupt

    small, cache = experiment(TINY), StageCache(10**8)
    with caching(cache), listening(cancel), pytest.raises(KeyboardInterrupt):
        tune(small, small.method("LSMM"))
    assert cache.computed["experiment.estimates._fold_scores"] == 2


def test_folds_part_the_distinct_rows():
    X = np.repeat(np.arange(40.0)[:, None], 2, axis=0)
    folds = draw_folds(X, seed=0)
    assert sorted(np.concatenate([X[held_out, 0] for _, held_out in folds])) == list(range(40))
    assert not any(np.isin(X[fitted], X[held_out]).any() for fitted, held_out in folds)


@pytest.mark.parametrize(("gains", "winner"), [([0.3, 0.3, -0.01], 0), ([0.005] * 3, 0), ([0.02] * 3, 1)])
def test_a_winner_gains_in_every_fold_and_by_enough(gains, winner):
    assert clear_winner(0.5 + np.array([[0, 0, 0], gains])) == winner


def test_a_sweep_draws_the_estimate_and_applies_its_choice(visit):
    app = open_page(visit, "sweep", TINY | {"sweep.x": "knn.n_neighbors", "knn.n_neighbors": 1})
    problem = experiment(TINY).problem
    X, Y = problem.X_train, problem.split.Y_train

    def cross_validated(k):
        knn = MLkNN(n_neighbors=k, metric=LSMM(max_iter=2))
        folds = draw_folds(X, seed=0)
        return np.mean([roc_auc_score(Y[b], knn.fit(X[a], Y[a]).decision_function(X[b])) for a, b in folds])

    with caching(StageCache(10**8)):
        expected = {k: cross_validated(k) for k in (1, 2, 4, 7, 14, 26, 50)}
    assert traces(app)[-1]["y"] == pytest.approx(list(expected.values()))
    press(app, "Apply the estimate's choice")
    assert app.session_state["knn.n_neighbors"] == max(expected, key=expected.get)


def test_a_lower_loss_is_preferred_and_a_tie_moves_the_least():
    sweep = Sweep.of(experiment(TINY | {"sweep.x": "slan.tau", "sweep.y": "slan.mu1"}))
    losses = {point: abs(point[1] - 10) for point in sweep.points()}
    assert sweep.preferred(losses, "ranking_loss") == (0.8, 10)
    assert sweep.preferred(dict.fromkeys(losses, 0.5), "ranking_loss") is None


def test_the_ranking_gives_each_parameter_in_use_its_span(visit):
    settings = TINY | {"slan.kernel": "linear", "sweep.metric": "detection_rate"}
    (bars,) = traces(open_page(visit, "sweep", settings | {"view.sweep": "ranking"}))
    assert sorted(title.partition(":")[0] for title in bars["y"]) == sorted(["τ", "μ₀", "α", "β", "γ", "μ₁"])
    ends = [experiment(settings | {"slan.tau": tau}) for tau in (0, 1)]
    low, high = (score(end, end.method("slan"))["detection_rate"] for end in ends)
    assert bars["text"][bars["y"].index("τ: share above ρₖ")] == f"{low:.3f} to {high:.3f}"
