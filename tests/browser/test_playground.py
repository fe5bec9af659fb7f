"""The Playground under the hand: dragging, painting, and the link that holds it all."""

import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

from mlosr import SLAN
from mlosr.experiment.learn.painted_rows import from_text
from mlosr.experiment.learn.playground import on_sphere
from mlosr.experiment.learn.presets import PRESETS
from tests.browser import driver
from tests.browser.driver import problems, settle, widget
from tests.browser.playground import LINK, boxes, hold, pixel, stroke, use


def setting(page, name):
    return parse_qs(urlsplit(page.url).query).get(f"learn.{name}", [None])[0]


def fits(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")


def numbers(words):
    return [float(number) for number in re.findall(r"[\d.]+(?:e-\d+)?", words.replace(". ", " "))]


def assert_shows_slan(page, rows, place, tau=0.8):
    known = rows[rows[:, 2] < 8]
    Y = np.column_stack([known[:, 2] & bit > 0 for bit in (1, 2, 4)])
    slan = SLAN(tau=tau).fit(on_sphere(known[:, :2]), Y[:, Y.any(axis=0)])
    x, plane = on_sphere(np.array([place])), page.locator(".playground")
    shown = np.array([numbers(words) for words in plane.locator(".voter").all_text_contents()])
    assert shown == pytest.approx(np.column_stack([slan.residuals(x)[0], slan.thresholds_]), rel=0.006)

    is_flagged = slan.predict_unknown(x)[0]
    assert plane.locator(".outcome").text_content().startswith("Flagged" if is_flagged else "Passed")
    is_shaded = page.evaluate(
        """([x, y]) => {
            const area = document.querySelector(".fitted .rejected");
            return area.isPointInFill(new DOMPoint(x, y).matrixTransform(area.getScreenCTM().inverse()));
        }""",
        pixel(page, *place),
    )
    assert is_shaded == is_flagged

    ringed = [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes(page, ".part")]
    s = slan.reconstruction_weights(x)
    expected = [pixel(page, *row[:2]) for row in known[s.indices[np.argsort(-s.data)]]]
    np.testing.assert_allclose(ringed, expected, atol=1.5)

    flagged = slan.predict_unknown(on_sphere(rows[:, :2]))
    counts = [int(words) for words in widget(page, "answer").locator("strong").all_inner_texts()]
    assert counts == [flagged[rows[:, 2] >= 8].sum(), flagged[rows[:, 2] < 8].sum()]


def test_the_vote_follows_the_hand_the_keys_and_tau(visit):
    page, rows = visit(LINK, size=(1280, 720)), PRESETS["apart"].rows()
    assert fits(page)
    assert_shows_slan(page, rows, (31, 19))
    assert page.locator(".playground").locator(".outcome").text_content().startswith("Flagged")

    hold(page, (31, 19), (12, 35))
    assert setting(page, "test_x") is None
    assert_shows_slan(page, rows, (12, 35))
    assert page.locator(".playground").locator(".outcome").text_content().startswith("Passed")
    page.mouse.up()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowDown")
    page.wait_for_url(re.compile(r"test_x=13&learn.test_y=30"))
    settle(page)
    assert setting(page, "drawing") is None

    slider = widget(page, "learn.tau").get_by_role("slider")
    slider.evaluate("input => { input.value = 0.95; input.dispatchEvent(new Event('input')); }")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert_shows_slan(page, rows, (13, 30), tau=0.95)


def test_a_drawing_is_painted_refitted_and_kept_in_the_link(visit):
    page = visit(f"{LINK}&learn.drawing=2aVd", size=(1280, 720))
    assert "cut short or altered" in page.get_by_test_id("stAlertContentWarning").inner_text()
    assert fits(page)
    stroke(page, "Move", (31, 19), (30, 20))
    settle(page)
    assert (setting(page, "drawing"), setting(page, "test_x")) == ("2aVd", "30")
    use(page, "Clear")
    settle(page)
    assert "The plane is empty" in widget(page, "answer").inner_text()

    # No stroke waits for the answer to the one before.
    stroke(page, "A", (5, 30), (25, 30))
    stroke(page, "C", (15, 42), (15, 20))
    stroke(page, "Unknown", (36, 8), (44, 8))
    stroke(page, "Erase", (5, 33), (5, 27))
    settle(page)
    rows = from_text(setting(page, "drawing"))
    assert set(rows[:, 2]) == {1, 4, 1 | 4, 8}
    assert np.abs(rows[rows[:, 2] == 1 | 4, :2] - (15, 30)).max() <= 3
    assert rows[:, 0].min() > 7
    assert_shows_slan(page, rows, (30, 20))

    assert_shows_slan(driver.load(page, page.url), rows, (30, 20))
    use(page, "Back to the preset")
    settle(page)
    assert setting(page, "drawing") is None
    assert_shows_slan(page, PRESETS["apart"].rows(), (31, 19))

    stroke(page, "B", (40, 40), (44, 44))
    settle(page)
    painted = setting(page, "drawing")
    driver.choose(page, "learn.preset", "Islands")
    assert_shows_slan(page, PRESETS["islands"].rows(), (27, 21))
    page.go_back()
    settle(page)
    assert_shows_slan(page, from_text(painted), (31, 19))
    assert not problems(page)


def test_a_hidden_answer_leaves_only_the_drawing_until_it_is_revealed(visit):
    page = visit(f"{LINK}&learn.hide=true", size=(390, 844))
    plane = page.locator(".playground")
    assert widget(page, "answer").inner_text().endswith("?")
    assert not plane.locator(".fitted *, .ballot").count()
    assert not re.search("Flagged|Passed|rebuilt", plane.text_content())
    driver.press(page, "Reveal")
    assert plane.locator(".outcome").text_content().startswith("Flagged")
    assert plane.locator(".part").count() == plane.locator(".fitted .margin").count() == 3
    (box,) = boxes(page, ".plot")
    assert 320 < box["width"] < 390 - box["x"]
