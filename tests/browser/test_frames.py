"""Sliders that follow the hand: a frame seen during a drag is the library's answer for its setting."""

import pytest

from mlosr import LSMM, SLAN, MLkNN, scoring
from mlosr.frames import text
from tests.browser import driver
from tests.browser.driver import table, widget
from tests.experiment import experiment


def hold(page, name, place):
    """Drags a slider to a share of its track, waits for that stop's own frame, and gives its value."""
    slider = widget(page, name).get_by_role("slider")
    track = slider.bounding_box()
    slider.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + 8 + place * (track["width"] - 16), track["y"] + track["height"] / 2, steps=3)
    driver.settle(page)
    assert name not in page.url
    return float(slider.get_attribute("aria-valuetext"))


def let_go(page, name, value):
    page.mouse.up()
    page.wait_for_url(f"**{name}={value:g}**")
    driver.settle(page)


def test_mu0_and_beta_move_the_bars_and_the_figures_but_not_the_axes(visit):
    page = visit("slan?data.name=discs&data.rows=200")
    problem, arguments = experiment({"data.name": "discs", "data.rows": 200}).problem, {}
    picture = widget(page, "residuals")

    def shown():
        bars = picture.locator(".bars-known").get_attribute("d")
        return table(page, "recognition"), widget(page, "answer").inner_text(), bars

    for argument, place in (("mu0", 0.25), ("beta", 0.5)):
        name, before, axes = f"slan.{argument}", shown(), picture.locator(".axes").text_content()
        arguments[argument] = hold(page, name, place)
        held = shown()
        scores = SLAN(**arguments).fit(problem.X_train, problem.split.Y_train).unknown_score(problem.X_test)
        expected = scoring.detection_scores(problem.split.is_unknown, scores, scores > 1)
        assert [cells[0] for cells in held[0].values()] == list(map(text.figure, expected.values()))
        assert f"catches {text.percent(expected['detection_rate'])} of" in held[1]
        assert held[2] != before[2]
        assert picture.locator(".axes").text_content() == axes
        assert "L" in widget(page, name).locator("path").get_attribute("d")
        let_go(page, name, arguments[argument])
        assert shown()[:2] == held[:2]

    picture.locator("svg").press("ArrowRight")
    widget(page, "brushed_count").wait_for()


def test_lambda1_moves_the_learned_map_alone(visit):
    page = visit("lsmm?data.name=stripes&data.rows=200&lsmm.max_iter=8")
    problem = experiment({"data.name": "stripes", "data.rows": 200}).problem

    def places():
        return page.locator(".glide .panel").evaluate_all("panels => panels.map(one => [...one.places])")

    before = places()
    value = hold(page, "lsmm.lambda1", 0.15)
    held = places(), table(page, "classification")
    knn = MLkNN(metric=LSMM(lambda1=value, max_iter=8, random_state=0))
    decisions = knn.fit(problem.X_train, problem.split.Y_train).decision_function(problem.X_test)
    expected = scoring.classification_scores(problem.split.Y_test, decisions, decisions > 0)
    assert held[1]["ML-kNN, LSMM"] == list(map(text.figure, expected.values()))
    assert held[0][0] == before[0]
    assert held[0][1] != before[1]
    let_go(page, "lsmm.lambda1", value)
    assert (places(), table(page, "classification")) == held

    page.locator(".glide .panel").last.press("ArrowRight")
    page.get_by_text("The chosen row").last.wait_for()


def test_a_stop_that_is_not_ready_shows_the_nearest_and_says_so(visit):
    page = visit("slan?data.name=discs&data.rows=200")
    answer, slider = widget(page, "answer").inner_text(), widget(page, "slan.mu0")
    with page.route("**/frames.json?*", lambda route: route.fulfill(status=503)):
        slider.get_by_role("slider").hover(position={"x": 10, "y": 8})
        page.mouse.down()
        page.get_by_text("The server is busy").wait_for()
        assert slider.get_attribute("data-showing") == "showing 0.1"
        assert widget(page, "answer").locator(".stand-in").inner_text() == answer
        value = float(slider.get_by_role("slider").get_attribute("aria-valuetext"))
        let_go(page, "slan.mu0", value)
    assert value == pytest.approx(0.001)
    assert slider.get_attribute("data-showing") == ""
