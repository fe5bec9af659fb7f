"""The Data page's controls for the share of new rows and for drift."""

import re

import pytest

from mlosr.experiment import Experiment
from mlosr.experiment.pins import differing_settings, make_pin
from mlosr.experiment.settings import Settings
from mlosr.experiment.sweep.run import Sweep
from mlosr.methods import METHODS
from tests.app.driver import assert_shows_its_result, said

SMALL = {"data.rows": "200", "lsmm.max_iter": "2"}


def words(block):
    return " ".join(element.value for element in [*block.markdown, *block.caption])


def test_the_counts_account_for_every_row(visit):
    said = words(visit("data", {"split.new_share": "0.05", "split.drift": "0.7"}).main)
    counts = re.search(r"\*\*(\d+)\*\* rows train. Of the (\d+) test rows.*?leaves out (\d+) rows", said)
    assert sum(map(int, counts.groups())) == 1200
    assert "Moved most" in said
    assert "out of reach" not in said


@pytest.mark.parametrize(
    ("settings", "remark"),
    [
        ({"split.new_share": "0.95"}, "95% is out of reach"),
        ({"split.new_share": "0.01"}, "Even one new row would be over 1%"),
        ({"split.new_share": "0.1", "split.unknown": ""}, "No label is hidden"),
    ],
)
def test_the_page_says_why_fewer_rows_are_new(visit, settings, remark):
    assert remark in words(visit("data", SMALL | settings).main)


def test_the_papers_protocol_sets_both_controls_aside(visit):
    app = visit("data", {"split.protocol": "true", "split.new_share": "0", "split.drift": "2"})
    assert app.slider(key="split.drift").disabled
    assert "do not apply" in words(app.main)
    assert "leaves out" not in words(app.main)
    assert "Each dot" not in words(app.main)
    assert "Test rows:" not in words(app.sidebar)


@pytest.mark.parametrize("share", ["0", "0.06"])
@pytest.mark.parametrize("page", ["slan", "lsmm", "detect", "inspect_rows"])
def test_a_page_works_on_a_drifted_batch_with_one_new_row_or_none(visit, page, share):
    app = visit(page, SMALL | {"split.new_share": share, "split.drift": "2", "view.detect": "labels"})
    assert_shows_its_result(app, page)
    assert f"at most {float(share):.0%} new, drift 2" in words(app.main)
    if page in ("slan", "detect"):
        assert ("Data page lets its rows be tested" in said(app)) == (share == "0")


def test_pins_and_sweeps_keep_both_settings():
    whole = Experiment.open(Settings({"data.rows": 200}))
    thinned = whole.varied({"split.new_share": 0.2, "split.drift": 0.7})
    pins = [make_pin(experiment, METHODS["slan"]) for experiment in (whole, thinned)]
    assert differing_settings(pins) == {"split.new_share": ["1", "0.2"], "split.drift": ["0", "0.7"]}
    assert (
        Sweep.of(thinned).run((0.1,), seed=0)["auroc"] == pins[1].scores["auroc"] != pins[0].scores["auroc"]
    )


def test_the_drift_plot_waits_for_drift_and_the_menu_says_what_each_set_is(visit):
    app = visit("data", SMALL)
    assert "Each dot" not in words(app.main)
    assert {"Yeast · genes", "enron · e-mails · ↓ 0.9 MB"} <= set(app.selectbox(key="data.name").options)
