"""The by-hand lesson in Chromium: its steps, its sliders, and its fit to the window."""

from urllib.parse import parse_qs, urlsplit

from mlosr.experiment.settings.lessons import STEPS
from tests.browser import driver
from tests.browser.driver import problems, widget

LESSON = "learn?v=1&learn.lesson=by-hand"
SUB_LABELS = ["F-lime", "F-plum", "F-fig"]
HIGHLIGHTED = {
    "data": ["X", "Y"],
    "graph": ["S"],
    "kernel": ["K"],
    "start": ["Z", *SUB_LABELS, "O"],
    "soft-labels": ["Z"],
    "sub-labels": SUB_LABELS,
    "classifier": ["O"],
    "minimum": ["Z", *SUB_LABELS, "O"],
    "thresholds": ["r"],
    "test-rows": ["S", "Z", *SUB_LABELS, "O"],
    "vote": ["r", "vote"],
}


def overflow(page):
    """By how many pixels the board is too wide, and the page too tall."""
    return page.evaluate(
        """() => {
            const board = document.querySelector(".by-hand"), main = board.closest('[data-testid="stMain"]');
            return [board.scrollWidth - board.clientWidth, main.scrollHeight - main.clientHeight];
        }"""
    )


def step_in(url):
    return parse_qs(urlsplit(url).query).get("learn.step", ["vote"])[0]


def highlighted(page):
    return page.locator(".by-hand [aria-current]").evaluate_all("all => all.map(one => one.dataset.matrix)")


def test_every_step_has_a_link_highlights_its_matrices_and_fits_a_projector(visit):
    # With three sliders moved, the words are at their longest.
    page = visit(f"{LESSON}&learn.alpha=100&learn.beta=100&learn.gamma=0.01", size=(1280, 720))
    for step in STEPS:
        widget(page, "step_on").get_by_role("button").click()
        page.wait_for_url(lambda url, step=step: step_in(url) == step)
        driver.settle(page)
        assert highlighted(page) == HIGHLIGHTED[step]
        assert overflow(page) == [0, 0], step
        assert not problems(page)

    page.set_viewport_size({"width": 390, "height": 844})
    driver.settle(page)
    assert overflow(page)[0] == 0
    vote = page.locator('[data-matrix="vote"]').bounding_box()
    assert vote["y"] + vote["height"] < 844


def test_a_slider_pulls_on_its_gap_and_a_hidden_vote_is_withheld(visit):
    page = visit(LESSON)
    gap = page.locator('[data-matrix="objective"] tbody td').first
    before = float(gap.inner_text())
    assert "right about both" in widget(page, "answer").inner_text()
    driver.nudge(page, "learn.alpha", 1)
    assert float(gap.inner_text()) < before
    assert gap.evaluate("cell => getComputedStyle(cell, '::before').content") == '"↓"'
    assert "α\u00a0=\u00a00.2 in place of 0.1 narrows its gap" in widget(page, "pull").inner_text()

    page = visit(f"{LESSON}&learn.hide=true")
    assert widget(page, "answer").inner_text().endswith("which will be flagged?")
    assert page.locator('[data-matrix="vote"] .test td').all_inner_texts() == ["?", "?"]
    assert widget(page, "pull").count() == 0
