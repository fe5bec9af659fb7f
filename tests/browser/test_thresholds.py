"""Thresholds that follow the hand, and the rows behind a histogram."""

from urllib.parse import urlsplit

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from mlosr import scoring
from mlosr.drawing import scripts
from mlosr.experiment.detect import run_detectors
from mlosr.experiment.slan import run_slan
from mlosr.frames import FOLDER, verdicts
from mlosr.slan import vote
from mlosr.workbench.shell import text
from tests.browser import driver
from tests.browser.driver import table, widget
from tests.experiment import experiment

SMALL = {"data.name": "discs", "data.rows": 300}
QUERY = "data.name=discs&data.rows=300"


def call(tab, script, function, argument):
    tab.goto("about:blank")
    code = f"async ([address, given]) => ({function})(await import(address), given)"
    return tab.evaluate(code, [scripts.address(script), argument])


@pytest.mark.parametrize("unknown_share", [0, 0.4, 1])
def test_the_browser_counts_votes_as_python_does_where_rows_tie(tab, unknown_share):
    rng = np.random.default_rng(0)
    training, residuals = rng.integers(0, 5, (41, 5)) / 3, rng.integers(0, 5, (90, 5)) / 3
    Y = rng.random((41, 5)) < [0.5, 0.2, 0, 0.9, 0.3]
    is_unknown, taus = rng.random(90) < unknown_share, np.arange(101) / 100
    data = {
        "labels": list("abcde"),
        "isUnknown": is_unknown.astype(int).tolist(),
        "residuals": scripts.packed(residuals),
        "taus": taus.tolist(),
        "thresholds": scripts.packed(vote.thresholds(training, Y, taus)),
    }
    words = {"template": verdicts.template("SLAN", is_unknown), "qualities": verdicts.QUALITIES}
    function = "({Vote}, data) => data.taus.map(tau => ({...new Vote(data).at(tau), curve: 0}))"
    counted = call(
        tab, FOLDER / "slan" / "vote.js", function, data | words | {"photographs": [], "ifNoneFlagged": ""}
    )
    for tau, frame in zip(taus, counted, strict=True):
        scores, chance = frame["scores"], frame["chance"]
        rho = vote.thresholds(training, Y, tau)
        ratios = vote.deciding_ratio(residuals, rho)
        says = (residuals > rho)[is_unknown]
        assert frame["votes"]["unknown"] == np.bincount(says.sum(axis=1), minlength=5).tolist()
        assert frame["above"]["unknown"] == says.sum(axis=0).tolist()
        expected = scoring.detection_scores(is_unknown, ratios, ratios > 1)
        assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-12, nan_ok=True)
        if unknown_share < 1:
            assert frame["answer"] == verdicts.detection("SLAN", expected, is_unknown)
        expected = scoring.chance(is_unknown, (ratios > 1).mean())
        assert chance == pytest.approx({name: expected[name] for name in chance}, abs=1e-12, nan_ok=True)
    if 0 < unknown_share < 1:
        assert scores["auroc"] == pytest.approx(roc_auc_score(is_unknown, ratios))
        assert scores["aupr"] == pytest.approx(average_precision_score(is_unknown, ratios))


def test_the_browser_rounds_as_python_does(tab):
    shares = [count / total for total in (16, 200, 800, 2000) for count in range(total + 1)]
    function = "({figure, percent}, shares) => shares.map(share => [figure(share), percent(share)])"
    written = call(tab, scripts.FOLDER / "formats.js", function, shares)
    assert written == [[text.figure(share), text.percent(share)] for share in shares]


def test_a_name_in_a_sentence_stays_text(tab):
    name = "<b>**a**</b> ] :blue[{caught}] \\ 😀"
    function = """({drawSentence, filled}, template) => {
        drawSentence(document.body, filled(template, {caught: "3%"}));
        return [...document.querySelectorAll("p *")].map(part => [part.localName, part.textContent]);
    }"""
    drawn = call(tab, scripts.FOLDER / "sentence.js", function, f":orange[{text.plain(name)}] **{{caught}}**")
    assert drawn == [["span", name], ["strong", "3%"]]


def test_dragging_the_line_moves_everything_before_it_is_let_go(visit):
    page = visit(f"slan?{QUERY}")
    dot = page.locator(".st-key-roc .dot").get_attribute("cy")
    grip = page.locator(".grip").bounding_box()
    page.mouse.move(grip["x"] + grip["width"] / 2, grip["y"] + 100)
    page.mouse.down()
    page.mouse.move(grip["x"] + 90, grip["y"] + 100, steps=3)
    driver.settle(page)
    tau = float(widget(page, "slan.tau").get_by_role("slider", name="τ").input_value())
    held = table(page, "recognition"), widget(page, "answer").inner_text()
    run = run_slan(experiment(SMALL | {"slan.tau": tau}))
    assert tau < 0.8
    assert "slan.tau" not in page.url
    assert [cells[0] for cells in held[0].values()] == list(map(text.figure, run.recognition().values()))
    assert page.locator(".st-key-roc .dot").get_attribute("cy") != dot
    above = run.residuals[run.problem.split.is_unknown] > run.model.thresholds_
    share = text.percent(above[:, run.problem.label_index(None)].mean())
    assert page.locator(".shares text").last.text_content().endswith(f"{share} of unknown")

    page.mouse.up()
    page.wait_for_url(f"**slan.tau={tau:g}")
    driver.load(page, page.url)
    assert (table(page, "recognition"), widget(page, "answer").inner_text()) == held
    assert page.locator(".st-key-residuals .plot").bounding_box()["height"] >= 340


def test_the_detectors_follow_the_false_alarm_rate_while_it_is_held(visit):
    page = visit(f"detect?{QUERY}")
    track = widget(page, "detect.false_alarms").get_by_role("slider").bounding_box()
    page.mouse.move(track["x"] + 0.6 * track["width"], track["y"] + track["height"] / 2)
    page.mouse.down()
    driver.settle(page)
    rate = float(widget(page, "detect.false_alarms").get_by_role("slider").input_value())
    run = run_detectors(experiment(SMALL | {"detect.false_alarms": rate}))
    expected = [*run.scores().values(), *run.trivial_answers().values()]
    assert rate > 0.2
    assert "false_alarms" not in page.url
    assert list(table(page, "detectors").values()) == [
        list(map(text.figure, one.values())) for one in expected
    ]
    page.mouse.up()
    page.wait_for_url(f"**false_alarms={rate:g}")


def test_a_brush_lists_the_rows_under_it_one_click_from_inspect(visit):
    page = visit(f"slan?{QUERY}&view.slan=vote")
    run, plot = run_slan(experiment(SMALL)), page.locator(".st-key-residuals .plot").bounding_box()
    bar = plot["width"] / (len(run.voters) + 1)
    page.mouse.move(plot["x"] + 1.5 * bar, plot["y"] + 100)
    page.mouse.down()
    page.mouse.move(plot["x"] + 2.5 * bar, plot["y"] + 100, steps=2)
    page.mouse.up()
    cards = widget(page, "brushed_rows").get_by_role("button")
    cards.first.wait_for()
    numbers = run.problem.row_numbers[run.problem.split.test_rows[np.isin(run.votes, [1, 2])]]
    assert widget(page, "brushed_count").inner_text().startswith(f"{len(numbers)} test rows")
    titles = cards.locator("b").all_inner_texts()
    assert set(titles) <= {f"Row {number}" for number in numbers}
    cards.last.click()
    page.wait_for_url(lambda address: urlsplit(address).path == "/inspect")
    driver.settle(page)
    assert widget(page, "answer").inner_text().startswith(f"{titles[-1]} ")
