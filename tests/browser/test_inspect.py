import re

import numpy as np
import pytest

from mlosr.experiment.inspect.run import decide
from tests.browser import driver
from tests.browser.driver import nudge, press, widget
from tests.experiment import experiment

DISCS = {"data.name": "discs", "data.rows": 400, "detect.method": "knn"}


def address(settings):
    return "inspect?" + "&".join(f"{name}={value}" for name, value in settings.items())


def shown_row(page):
    """The explained row's position in the data set."""
    return int(re.match(r"Row (\d+)", widget(page, "answer").inner_text())[1]) - 1


def n_listed(page):
    return int(re.search(r"(\d+) rows? listed", widget(page, "controls").inner_text())[1])


def row_map(page):
    return widget(page, "row_map").locator(".drawing")


def count(page, cell):
    return int(widget(page, "counts").locator(f"[name={cell}] b").inner_text())


def test_a_row_is_chosen_by_a_click_a_lasso_a_cell_the_list_or_the_gallery(visit):
    page, split = visit(address(DISCS)), experiment(DISCS).problem.split
    plot = row_map(page).locator(".plot").bounding_box()
    assert 340 <= plot["height"] <= 768 - plot["y"]

    leftmost = int(split.test_rows[split.X_test[:, 0].argmin()])
    x, y = driver.place_of(row_map(page), leftmost)
    page.mouse.move(x, y)
    assert f"Row {leftmost + 1}" in page.get_by_role("tooltip").inner_text()
    page.mouse.click(x, y)
    page.wait_for_url(f"**view.row={leftmost + 1}**")
    driver.settle(page)
    assert shown_row(page) == leftmost
    assert f"Row {leftmost + 1}" in widget(page, "row").inner_text()

    order = split.test_rows[split.X_test[:, 0].argsort()]
    gaps = np.diff(np.sort(split.X_test[:, 0]))
    n_inside = 11 + int(gaps[10:40].argmax())
    edge = np.mean([driver.place_of(row_map(page), int(row))[0] for row in order[n_inside - 1 :][:2]])
    top, bottom = plot["y"] + 2, plot["y"] + plot["height"] - 2
    page.mouse.move(plot["x"], top)
    page.mouse.down()
    for corner in (edge, top), (edge, bottom), (plot["x"], bottom):
        page.mouse.move(*corner)
    page.mouse.up()
    driver.settle(page)
    row = shown_row(page)
    assert row in order[:n_inside]
    nudge(page, "detect.false_alarms", 1)
    assert (n_listed(page), shown_row(page)) == (n_inside, row)

    press(page, "missed")
    assert n_listed(page) == count(page, "missed")
    first = shown_row(page)
    widget(page, "view.row.shown").get_by_role("combobox").click()
    page.get_by_role("option").nth(1).click()
    driver.settle(page)
    assert shown_row(page) != first
    assert "is missed" in widget(page, "answer").inner_text()
    widget(page, "gallery").get_by_role("button").first.click()
    driver.settle(page)
    assert shown_row(page) == first


@pytest.mark.parametrize("key", ["knn", "vote"])
def test_the_counts_the_points_and_the_verdict_follow_a_slider_that_is_still_held(visit, key):
    # 49 rows are held out, so each of kNN's p-values up to 0.5 is a stop of the slider.
    settings = DISCS | {"detect.method": key, "data.rows": 320}
    chosen = experiment(settings)
    opening = decide(chosen, key)
    position = int(np.abs(opening.flagged_from - 0.3).argmin())
    rows = chosen.problem.split.test_rows
    page = visit(address(settings | {"view.row": rows[position] + 1}))
    slider, url = widget(page, opening.slider).get_by_role("slider"), page.url
    box, verdicts = slider.bounding_box(), set()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    n_ties = 0
    for share in (0, 0.4, 1):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        expected = decide(chosen.varied({opening.slider: float(slider.input_value())}), key)
        cells = expected.cells()
        n_ties += np.sum(opening.flagged_from == expected.level)
        assert {cell: count(page, cell) for cell in cells} == {cell: cells[cell].sum() for cell in cells}
        diamonds = row_map(page).evaluate("root => root.points.filter(p => p.group > 5).map(p => p.row)")
        assert diamonds == rows[expected.flagged].tolist()
        verdicts.add(verdict := expected.cell_of(position).replace("_", " "))
        answer = widget(page, "answer").inner_text()
        assert f"{verdict}:" in answer
        assert ("not flagged" in answer) != expected.flagged[position]
    assert n_ties
    assert (len(verdicts), page.url) == (2, url)
    page.mouse.up()
    page.wait_for_url(f"**{opening.slider}={expected.level:g}**")


def test_a_highlighted_mark_wins_over_the_faded_ones_around_it(visit):
    settings = DISCS | {"data.rows": 1500, "view.cell": "false_alarm"}
    page, decisions = visit(address(settings)), decide(experiment(settings), "knn")
    alarms = decisions.problem.split.test_rows[decisions.cells()["false_alarm"]][:15].tolist()
    numbers = decisions.problem.split.test_rows[decisions.cells()["false_alarm"]] + 1
    assert len(alarms) >= 5
    for row in alarms:
        x, y = driver.place_of(row_map(page), row)
        for across, down in (3, 0), (-2, 2), (0, -4):
            page.mouse.move(x + across, y + down)
            assert int(re.search(r"Row (\d+)", page.get_by_role("tooltip").inner_text())[1]) in numbers
    page.mouse.click(x + 3, y)
    driver.settle(page)
    assert shown_row(page) + 1 in numbers


def test_a_typed_number_opens_that_row_or_none(visit):
    settings = {"data.name": "yeast", "data.sample": 500, "detect.method": "knn", "view.cell": "caught"}
    page, problem = visit(address(settings)), experiment(settings).problem
    tested, trained = (
        problem.row_numbers[rows] for rows in (problem.split.test_rows, problem.split.train_rows)
    )
    box = widget(page, "row_number").locator("input")
    for typed, opened in (tested[0], tested[0]), (tested[-1], tested[-1]), (trained[5], tested[-1]):
        box.press_sequentially(str(typed))
        box.press("Enter")
        driver.settle(page)
        assert shown_row(page) + 1 == opened
    assert f"Row {trained[5]} is not a test row" in widget(page, "controls").inner_text()


def test_the_map_zooms_and_its_thumbnails_stand_for_their_rows(visit):
    page = visit(address({"data.name": "digits", "data.rows": 300, "detect.method": "knn"}))
    drawing, chosen = row_map(page), shown_row(page)
    thumbnail = drawing.locator(".thumbnail").first.bounding_box()
    page.mouse.move(thumbnail["x"] + thumbnail["width"] / 2, thumbnail["y"] + 3)
    row = int(re.search(r"Row (\d+)", page.get_by_role("tooltip").inner_text())[1]) - 1
    assert driver.place_of(drawing, row)[0] == pytest.approx(thumbnail["x"] + thumbnail["width"] / 2, abs=1)

    def places():
        return np.array([driver.place_of(drawing, one) for one in (chosen, row)])

    before = places()
    drawing.get_by_role("button", name="Zoom in").click()
    np.testing.assert_allclose(places(), before[0] + 2 * (before - before[0]), atol=1)
    zoomed, plot = places(), drawing.locator(".plot").bounding_box()
    middle = np.array([plot["x"] + plot["width"] / 2, plot["y"] + plot["height"] / 2])
    step = np.sign(middle - before[0]) * 20
    page.mouse.move(*middle)
    page.mouse.down()
    page.mouse.move(*(middle + step), steps=2)
    page.mouse.up()
    np.testing.assert_allclose(places(), zoomed + step, atol=1)
    drawing.get_by_role("button", name="Zoom out").click()
    np.testing.assert_allclose(places(), before, atol=1)
    drawing.get_by_role("button", name="Thumbnails").click()
    assert (drawing.locator(".thumbnail").count(), shown_row(page)) == (0, chosen)
