from urllib.parse import urlsplit

import pytest

from tests.browser import driver
from tests.browser.driver import choose, go_to, nudge, press, problems, table, widget


@pytest.mark.parametrize("path", ["compare", "scan"])
def test_a_page_that_shows_no_experiment_keeps_it_in_its_address(visit, path):
    page = visit(f"{path}?v=1&data.name=discs&seed=7")
    assert not problems(page)
    assert widget(page, "answer").is_visible()
    assert "seed=7" in page.url


def test_the_keyboard_moves_the_table_and_the_lines_and_back_restores_them(visit):
    def lines():
        return page.locator(".threshold").evaluate_all("lines => lines.map(line => line.x1.baseVal.value)")

    page = visit("slan?view.slan=labels")
    opening = table(page, "recognition")
    nudge(page, "slan.mu0", 1)
    assert table(page, "recognition") != opening
    page.go_back()
    driver.settle(page)
    assert table(page, "recognition") == opening

    before, caught = lines(), table(page, "recognition")["Caught\u00a0↑"][0]
    nudge(page, "slan.tau", -5)
    assert len(before) == 6
    assert all(now > then for then, now in zip(before, lines(), strict=True))
    assert float(table(page, "recognition")["Caught\u00a0↑"][0]) < float(caught)
    assert "slan.tau=0.75" in page.url


def test_settings_survive_a_trip_and_a_lesson_and_give_the_same_numbers_on_a_fresh_server(tab, visit):
    page = visit("slan")
    press(page, "Data choices")
    choose(page, "data.name", "Discs")
    nudge(page, "split.train_share", 2)
    page.keyboard.press("Escape")
    choose(page, "view.label.shown", "South-west")
    nudge(page, "slan.alpha", 2)
    numbers, address = table(page, "recognition"), page.url
    assert all(part in address for part in ("discs", "slan.alpha=0.5", "train_share=0.7", "South-west"))
    go_to(page, "LSMM")
    assert urlsplit(page.url).query == urlsplit(address).query
    go_to(page, "SLAN")
    assert (table(page, "recognition"), page.url) == (numbers, address)
    go_to(page, "Learn")
    press(page, "Next step")
    assert "learn.story=unknown" in page.url
    go_to(page, "SLAN")
    assert table(page, "recognition") == numbers
    # A server's very first request is the one that could skip app.py.
    with driver.serve() as (fresh, _):
        cold = driver.load(tab, f"{fresh}/slan?{urlsplit(address).query}")
        assert table(cold, "recognition") == numbers
        assert cold.url.removeprefix(fresh) == f"/slan?{urlsplit(address).query}"


def test_text_from_the_address_stays_text_and_a_starting_point_replaces_its_settings(visit):
    markup = "**bold** <b>x</b> [a](b) http://example.invalid a@example.invalid :smile: $x$"
    page = visit(f"?slan.tau=0.3&split.unknown={markup}")
    warning = page.get_by_test_id("stAlertContentWarning")
    assert "**bold** <b>x</b> [a](b)" in warning.inner_text()
    assert ":smile: $x$" in warning.inner_text().replace("\u2060", "")
    assert warning.locator("a, strong, b, img, .katex").count() == 0

    press(page, "LSMM helps")
    assert urlsplit(page.url).path == "/lsmm"
    assert "slan.tau" not in page.url
    rows = table(page, "classification")
    assert float(rows["ML-kNN, LSMM"][1]) >= float(rows["ML-kNN, Euclidean"][1]) + 0.15


def test_every_page_is_in_the_top_bar_and_no_empty_sidebar_takes_room(visit):
    page = visit("data?data.name=discs", size=(1280, 720))
    assert page.get_by_test_id("stSidebar").is_visible()
    assert page.get_by_test_id("stTopNav").get_by_role("link").filter(visible=True).count() == 10
    go_to(page, "SLAN")
    assert page.get_by_test_id("stMain").bounding_box()["x"] == 0


def test_a_control_that_pages_share_shows_its_setting_on_each(visit):
    def slider(name):
        return widget(page, name).locator("output").inner_text()

    page = visit(
        "slan?data.name=stripes&data.rows=100&slan.tau=0.6&view.label=Stripes+at+90°&view.projection=tsne"
        "&lsmm.max_iter=1&detect.method=vote&detect.false_alarms=0.2"
    )
    go_to(page, "LSMM")
    assert widget(page, "view.label.shown").locator("input").input_value() == "Label: Stripes at 90°"
    go_to(page, "Inspect")
    assert slider("slan.tau") == "0.60"
    assert widget(page, "view.projection").get_by_role("radio", checked=True).inner_text() == "t-SNE"
    for title in ("Detect", "Scan"):
        go_to(page, title)
        assert slider("detect.false_alarms") == "20%"


def test_an_axis_of_small_shares_repeats_no_tick(visit):
    page = visit("lsmm?data.name=yeast&data.sample=200&lsmm.max_iter=1&view.lsmm=features")
    ticks = page.locator(".st-key-features .ytick text").all_text_contents()
    assert len(set(ticks)) == len(ticks) > 2
