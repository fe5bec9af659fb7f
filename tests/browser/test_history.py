"""One action is one entry in the browser's history."""

from functools import partial

from mlosr.data.samples import tickets_file
from tests.browser import driver
from tests.browser.driver import choose, go_to, press, widget


def go_back(page):
    page.go_back()
    driver.settle(page)


def test_back_undoes_one_action_at_a_time(visit):
    def place():
        return page.url, page.locator("h1").inner_text(), widget(page, "answer").inner_text()

    def choose_stripes():
        press(page, "Data choices")
        choose(page, "data.name", "Stripes")
        page.keyboard.press("Escape")
        driver.settle(page)

    page = visit("?data.name=discs&slan.tau=0.6")
    actions = [
        partial(press, page, "SLAN works"),
        choose_stripes,
        partial(go_to, page, "Learn"),
        partial(press, page, "Open this in Data"),
        partial(press, page, "Back to my experiment"),
    ]
    places = []
    for action in actions:
        places.append(place())
        action()
    assert "data.name=stripes" in page.url
    # Back sends the widgets' values, so the browser must have taken the restored ones.
    widget(page, "data.rows").locator('[aria-valuenow="1000"], input[value="1000"]').wait_for(
        state="attached"
    )
    for expected in reversed(places):
        go_back(page)
        assert place() == expected


def test_a_folded_setting_that_was_undone_stays_undone(visit):
    page = visit("lsmm?data.name=discs&data.rows=200")
    before = page.url
    for fold, name in [("Data choices", "split.train_share"), ("More parameters", "lsmm.n_targets")]:
        press(page, fold)
        driver.nudge(page, name, 1)
        assert name in page.url
        page.keyboard.press("Escape")
        driver.settle(page)
        go_back(page)
        driver.nudge(page, "knn.n_neighbors", 1)
        driver.nudge(page, "knn.n_neighbors", -1)
        assert page.url == before


def test_back_does_not_undo_leaving_a_column_out(visit):
    page = visit("data?data.name=upload")
    driver.upload(page, "labelled", "old.csv", tickets_file("labelled").read_bytes())
    go_to(page, "Scan")
    driver.upload(page, "new", "new.csv", tickets_file("new").read_bytes())
    press(page, "Keep status")
    press(page, "Leave it out")
    go_to(page, "Data")
    go_back(page)
    go_back(page)
    assert "still read as you last chose" in page.get_by_test_id("stAlertContentWarning").inner_text()
    go_to(page, "Scan")
    assert widget(page, "answer").is_visible()
    assert page.get_by_text("Leave it out").or_(page.get_by_text("Keep status")).count() == 0


def test_a_link_to_another_page_carries_the_experiment(visit):
    page = visit("?data.name=discs&data.rows=200&slan.tau=0.6")
    driver.nudge(page, "split.train_share", 1)
    query, menu = page.url.split("?")[1], page.get_by_role("link", name="Data", exact=True)
    menu.hover()
    assert "split.train_share=0.65" in query
    assert menu.get_attribute("href").endswith(f"/data?{query}")
    assert page.get_by_role("link", name="New to this?").get_attribute("href").endswith(f"/learn?{query}")
    for how in ({"button": "middle"}, {"modifiers": ["ControlOrMeta"]}):
        with page.context.expect_page() as opened:
            menu.click(**how)
        opened.value.wait_for_url(f"**/data?{query}", wait_until="commit")
        opened.value.close()
