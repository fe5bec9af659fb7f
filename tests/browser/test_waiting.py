"""What a visitor sees while a long fit runs."""

from tests.browser import driver
from tests.browser.driver import table, widget


def test_a_long_fit_shows_a_first_picture_and_progress_and_ends_for_a_slider_but_not_a_fold(tab, server):
    page = tab
    long = "data.name=digits&data.rows=5000&lsmm.max_iter=300&lsmm.n_components=192&lsmm.init=random"
    page.goto(f"{server}/lsmm?{long}")
    page.get_by_text("A first picture, after 4 of 300").wait_for()
    widget(page, "embeddings").locator(".points").first.wait_for()
    widget(page, "status").get_by_text("out of date").wait_for()
    assert len(table(page, "classification")) == 2

    # A fit that began again would show its own progress.
    page.locator("button:visible", has_text="More parameters").click()
    widget(page, "status").get_by_text("already under way").wait_for()
    page.keyboard.press("Escape")

    driver.click_slider(page, "lsmm.max_iter", 0)
    page.wait_for_url(lambda url: "max_iter=300" not in url)
    driver.settle(page)
    assert "A first picture" not in page.inner_text("body")
    assert widget(page, "status").locator('[data-testid="stProgress"]').count() == 0


def test_cancel_ends_the_tuning_and_changes_nothing(visit):
    page = visit("slan?data.name=yeast")
    address, bar = page.url, widget(page, "status").get_by_text("Hiding known labels")
    page.locator("button:visible", has_text="Tune for me").click()
    bar.wait_for()
    driver.press(page, "Cancel")
    assert (page.url, bar.count(), widget(page, "tuning").count()) == (address, 0, 0)
    assert page.locator("button:visible", has_text="Tune for me").count() == 1
