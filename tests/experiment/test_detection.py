from dataclasses import replace

import numpy as np
import pytest

from mlosr._core.cache import StageCache, caching
from mlosr.experiment import problem
from mlosr.experiment.detect import growing_runs, run_detectors
from mlosr.experiment.export.script import to_script
from mlosr.experiment.inspect.explanation import reconstruct_row
from mlosr.experiment.inspect.run import decide, rejected_region
from mlosr.scan.check import hidden_label_of
from tests.experiment import experiment

SMALL = {"data.rows": 400}


@pytest.fixture
def cache():
    cache = StageCache(10**8)
    with caching(cache):
        yield cache


@pytest.mark.parametrize("space", ["features", "lsmm"])
def test_shuffling_the_hidden_labels_changes_no_score(monkeypatch, space):
    chosen = experiment(SMALL | {"detect.space": space, "lsmm.max_iter": 3})
    honest = run_detectors(chosen)
    split = honest.problem.split
    order = np.random.default_rng(0).permutation(len(split.test_rows))
    hidden = {name: getattr(split, name)[order] for name in ("Y_unknown", "is_unknown", "Y_test")}
    Y = honest.problem.data.Y.copy()
    Y[split.test_rows] = Y[split.test_rows[order]]
    monkeypatch.setattr(problem, "open_set_split", lambda *_, **__: replace(split, **hidden))
    source = replace(chosen.source, data=replace(chosen.source.data, Y=Y))

    shuffled = run_detectors(replace(chosen, source=source))
    assert len(honest.scans) >= 8
    assert honest.scores()["slan"] != shuffled.scores()["slan"]
    for key, scan in honest.scans.items():
        np.testing.assert_array_equal(shuffled.scans[key].scores, scan.scores)
        np.testing.assert_array_equal(shuffled.scans[key].p_values, scan.p_values)


def test_the_false_alarm_slider_refits_nothing(cache):
    before, computed = run_detectors(experiment(SMALL)), cache.computed.copy()
    after = run_detectors(experiment(SMALL | {"detect.false_alarms": 0.4}))
    assert all(after.flags(key).sum() > before.flags(key).sum() for key in before.scans)
    assert cache.computed == computed


def test_detectors_come_one_at_a_time_and_cached_ones_at_once(cache):
    runs = list(growing_runs(experiment(SMALL)))
    assert [len(run.scans) for run in runs] == list(range(len(runs[0].methods) + 1))
    assert all({*run.scans, *run.pending} == set(run.methods) for run in runs)
    assert (list(runs[1].scans), runs[-2].pending) == (["knn"], ("slan",))
    assert next(growing_runs(experiment(SMALL | {"slan.mu0": 0.2}))).pending == ("reconstruction", "slan")
    (again,) = growing_runs(experiment(SMALL))
    assert (list(again.scans), again.cautions) == (list(runs[-1].scans), runs[-1].cautions)


def test_a_detector_that_is_too_large_does_not_take_the_others_with_it(cache, monkeypatch):
    monkeypatch.setattr("mlosr.slan.plan.memory_needed", lambda *_: 1e12)
    run = run_detectors(experiment(SMALL))
    assert set(run.methods) - set(run.scans) == {"slan"}
    assert run.is_too_large
    assert any("SLAN is left out" in caution for caution in run.cautions)


def test_the_table_is_ranked_and_the_groups_add_up(shared_fits):
    run = run_detectors(experiment(SMALL))
    table = run.scores()
    assert list(table) == sorted(table, key=lambda key: -table[key]["auroc"])
    groups = run.unknown_groups()
    assert [name for name, _ in groups] == ["Mixed rows", "Unknown-only rows", "Galdine", "Hexorin"]
    for key in table:
        overall = (
            sum(run.flags(key)[members].sum() for _, members in groups[:2])
            / run.problem.split.is_unknown.sum()
        )
        assert overall == pytest.approx(table[key]["detection_rate"])


def test_the_candidates_on_spectra_turn_out_to_be_the_hidden_compounds(shared_fits):
    run = run_detectors(experiment())
    found = {hidden_label_of(one, run.problem.split)[0] for one in run.scans["batch"].candidates}
    assert found == {"Galdine", "Hexorin"}


def test_the_script_names_the_topics_and_gives_the_cautions_that_the_page_does(shared_fits, capsys):
    opened, script = experiment({"data.rows": 200, "split.train_share": 0.3}), {}
    exec(to_script(opened, "detect"), script)
    run, printed = run_detectors(opened), capsys.readouterr().out
    shown, scripted = run.scans["batch"].candidates[0], script["scans"]["Batch detector"].candidates[0]
    assert (scripted.top_features, scripted.nearest_label) == (shown.top_features, shown.nearest_label)
    assert printed.count(run.scans["knn"].cautions[0]) == 1


def test_the_script_passes_no_names_of_features_that_the_protocol_dropped(catalogue_at_hand):
    opened = experiment({"data.name": "llog", "data.sample": 700, "split.protocol": True})
    assert "feature_names" not in to_script(opened, "detect")


def test_a_detector_that_fails_is_left_out_and_named(monkeypatch, tmp_path):
    source = "class Broken:\n  def fit(self, X, y): 1 / 0\n  def score_samples(self, X): pass\n"
    (tmp_path / "broken_detector.py").write_text(source, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MLOSR_DETECTORS", "broken_detector:Broken")
    run = run_detectors(experiment(SMALL))
    assert "slan" in run.scans
    assert any("Broken is left out" in caution and "ZeroDivisionError" in caution for caution in run.cautions)


def test_a_users_detector_with_the_name_of_ours_stands_beside_it(cache, monkeypatch, tmp_path):
    source = "class MaxLogit:\n  def fit(self, X, y): pass\n  def score_samples(self, X): return X[:, 0]\n"
    (tmp_path / "namesake.py").write_text(source, encoding="utf-8")
    ours = run_detectors(experiment(SMALL)).scores()["maxlogit"]
    monkeypatch.setenv("MLOSR_DETECTORS", f"{tmp_path / 'namesake.py'}:MaxLogit")
    run = run_detectors(experiment(SMALL))
    table = run.titled(run.scores())
    assert table["MaxLogit"] == ours
    assert table["MaxLogit (yours)"]["auroc"] < ours["auroc"] - 0.2


def test_what_is_left_of_a_spectrum_peaks_where_its_unknown_compound_does(shared_fits):
    run = decide(experiment(), "vote")
    data, split = run.problem.data, run.problem.split
    signature = data.X[(data.Y.sum(axis=1) == 1) & (data.Y[:, data.label_names.index("Galdine")] == 1)].mean(
        axis=0
    )
    mixed = np.flatnonzero((split.Y_unknown == [1, 0]).all(axis=1) & split.Y_test.any(axis=1))[:20]
    peaks = [reconstruct_row(experiment(), position, drawn=True).left_over.argmax() for position in mixed]
    assert (signature[peaks] > 0.4).all()


def test_a_drawn_reconstruction_undoes_standardising(shared_fits):
    chosen = experiment(SMALL | {"features.kind": "standardise"})
    drawn, scaled = (reconstruct_row(chosen, 0, drawn=drawn) for drawn in (True, False))
    np.testing.assert_allclose(drawn.left_over, scaled.left_over * chosen.problem.split.X_train.std(axis=0))


@pytest.mark.parametrize("method", ["batch", "vote", "knn"])
def test_the_rejected_region_covers_the_hidden_disc_and_not_the_one_opposite(shared_fits, method):
    region = rejected_region(experiment({"data.name": "discs"}), method)

    def rejected_near(x, y):
        near = region.flagged_from[np.ix_(abs(region.y - y) < 0.2, abs(region.x - x) < 0.2)]
        return np.mean(near <= (0.8 if method == "vote" else 0.1))

    assert rejected_near(0.55, 1) > 0.8
    assert rejected_near(-0.55, -1) < 0.3
