"""Detect as its detectors finish, and the ways from a poor verdict to its reasons."""

from mlosr.methods import detectors
from mlosr.workbench.detect.view import progress
from tests.app.driver import assert_shows_its_result, press, words

SMALL = {"data.rows": "200"}


def test_the_page_is_drawn_after_each_slow_detector_even_one_that_fails(visit, monkeypatch, tmp_path):
    source = "class {}:\n  def fit(self, X, y): 1 / 0\n  def score_samples(self, X): pass\n"
    (tmp_path / "failing.py").write_text(source.format("A") + source.format("B"), encoding="utf-8")
    monkeypatch.setenv("MLOSR_DETECTORS", f"{tmp_path / 'failing.py'}:A\n{tmp_path / 'failing.py'}:B")
    monkeypatch.setattr(progress, "_SECONDS_WORTH_A_DRAWING", -1)
    drawn, rerun = [], progress.rerun_if_unfinished
    monkeypatch.setattr(progress, "rerun_if_unfinished", lambda runs: (drawn.append(runs[0]), rerun(runs)))
    app = visit("detect", SMALL | {"seed": "9071"})
    assert [len(run.pending) for run in drawn] == list(reversed(range(len(detectors()))))
    assert_shows_its_result(app, "detect")
    assert "Still to run" not in words(app.caption)


def test_the_table_is_under_one_tab_only(visit):
    for view in ("roc", "labels"):
        drawn = [one.proto.id for one in visit("detect", SMALL | {"view.detect": view}).get("bidi_component")]
        assert any(key.endswith("table_detectors") for key in drawn) == (view == "roc")


def test_only_a_poor_verdict_leads_to_the_diagnosis(visit):
    button = "See why the vote is weak here"
    assert button not in [one.label for one in visit("slan", SMALL).button]
    app = press(
        visit("slan", {"data.name": "yeast", "data.sample": "400", "split.unknown": "Class11"}), button
    )
    assert "The labels' votes" in words(app.markdown)


def test_only_a_missed_row_is_said_to_look_known(visit):
    query = {"data.name": "tickets", "detect.method": "vote"}
    for cell in ("missed", "passed"):
        said = words(visit("inspect_rows", query | {"view.cell": cell}).markdown)
        assert ("What made it look known" in said) == ("known test rows" in said) == (cell == "missed")
