import re

import pytest

from mlosr import load_dataset
from tests.browser import driver
from tests.browser.driver import nudge, press, widget


def shown_row(page):
    return int(re.match(r"Row (\d+)", widget(page, "answer").inner_text())[1])


def n_listed(page):
    return int(re.search(r"(\d+) rows? listed", widget(page, "controls").inner_text())[1])


def pixel(page, x, y):
    return (
        widget(page, "map")
        .locator(".js-plotly-plot")
        .evaluate(
            """(chart, [x, y]) => {
            const box = chart.getBoundingClientRect(), {xaxis, yaxis} = chart._fullLayout;
            const scale = box.width / chart.offsetWidth;
            return [
                box.left + scale * (xaxis._offset + xaxis.d2p(x)),
                box.top + scale * (yaxis._offset + yaxis.d2p(y)),
            ];
        }""",
            [float(x), float(y)],
        )
    )


@pytest.fixture(params=[(1366, 768), (1920, 1080)], ids=["laptop", "projector"])
def page(visit, request):
    return visit("inspect?data.name=discs&split.train_share=0.9&detect.method=knn", size=request.param)


def test_a_clicked_point_is_the_row_inspected_and_stays_so_as_a_slider_moves(page):
    X = load_dataset("discs").X
    numbers = (
        widget(page, "map")
        .locator(".js-plotly-plot")
        .evaluate("chart => chart._fullData.flatMap(trace => [...trace.customdata ?? []])")
    )
    for number in (min(numbers, key=lambda n: X[n - 1, 0]), min(numbers, key=lambda n: X[n - 1, 1])):
        page.mouse.move(*pixel(page, *X[number - 1]), steps=3)
        page.locator(".hovertext", has_text=f"Row {number}").wait_for()
        # Plotly drops a click if a throttled hover comes due while the button is down.
        driver.settle(page)
        page.mouse.down()
        page.mouse.up()
        page.wait_for_url(f"**view.row={number}**", timeout=30_000)
        driver.settle(page)
        assert shown_row(page) == number
        assert f"x = {X[number - 1, 0]:.3g}, y = {X[number - 1, 1]:.3g}" in widget(page, "row").inner_text()
    nudge(page, "detect.false_alarms", 5)
    assert shown_row(page) == number
    assert f"view.row={number}" in page.url


def test_a_lasso_lists_the_rows_inside_it(page):
    total = n_listed(page)
    press(page, "Lasso")
    corners = [
        pixel(page, x, y) for x, y in [(-1.9, -1.7), (-1.9, 1.7), (-0.5, 1.7), (-0.5, -1.7), (-1.9, -1.7)]
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner, steps=5)
    page.mouse.up()
    driver.settle(page)
    inside, row = n_listed(page), shown_row(page)
    assert 1 < inside < total / 4
    assert load_dataset("discs").X[row - 1, 0] < -0.48
    nudge(page, "detect.false_alarms", 5)
    assert (n_listed(page), shown_row(page)) == (inside, row)


def test_a_cell_of_the_confusion_table_lists_its_rows(page):
    size = int(widget(page, "cell_missed").inner_text().split()[0])
    press(page, "missed")
    assert n_listed(page) == size
    assert "is missed" in widget(page, "answer").inner_text()
    first = shown_row(page)
    widget(page, "view.row.shown").get_by_role("combobox").click()
    page.get_by_role("option").nth(1).click()
    driver.settle(page)
    assert shown_row(page) != first
    assert "is missed" in widget(page, "answer").inner_text()
