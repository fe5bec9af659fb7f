"""Each link of the running order, opened by a new visitor, shows what the manual says of it."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest

from tests.browser import driver
from tests.browser.driver import press, problems, table, widget
from tests.conftest import ROOT

MANUAL = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
LINKS = dict(re.findall(r"\[([^]]+)\]\(http://localhost:8501/([^)]*)\)", MANUAL))


def answer(page):
    return widget(page, "answer").inner_text()


def figures(page):
    """The numbers in bold in the leading sentence."""
    bold = widget(page, "answer").locator("strong").all_inner_texts()
    return [float(found[0]) for words in bold if (found := re.match(r"[\d.]+", words))]


def ellipse_shapes(page):
    """For each panel: how many times longer than wide its ellipse is, and at what angle it lies."""
    outlines = (
        widget(page, "ellipses")
        .locator(".js-plotly-plot")
        .evaluate(
            "chart => chart._fullData.filter(t => t.name == 'margin').map(t => [[...t.x].slice(1), "
            "[...t.y].slice(1)])"
        )
    )
    shapes = [np.linalg.eigh(np.cov(outline)) for outline in outlines]
    return np.transpose(
        [(np.sqrt(v[1] / v[0]), np.degrees(np.arctan2(*axes[::-1, 1]))) for v, axes in shapes]
    )


def the_problem(page):
    assert "Mixed" in widget(page, "problem").inner_text()


def hiding_in_company(page):
    alone, in_company = figures(page)
    assert alone > 50 > 10 > in_company
    page.get_by_text("kNN distance", exact=True).click()
    driver.settle(page)
    assert figures(page)[1] > 20


def rebuilding(page):
    n_rows, left_over = figures(page)
    press(page, "Known-only")
    assert n_rows < 40
    assert left_over > 10 > figures(page)[1]


def rebuilding_sparsely(page):
    n_rows, left_over = figures(page)
    driver.nudge(page, "learn.mu0", -9)
    assert figures(page)[0] > 3 * n_rows
    assert figures(page)[1] < left_over / 10


def voting_on_a_mixed_row(page):
    assert "the row is flagged" in answer(page)


def voting_on_a_known_row(page):
    assert "the row is passed" in answer(page)
    driver.click_slider(page, "learn.tau", 1)
    driver.settle(page)
    assert "the row is flagged" in answer(page)


def slan_near_chance(page):
    assert "about as well as chance" in answer(page)


def flattery(page):
    slan, idle = figures(page)
    assert slan > 0.8
    assert idle == pytest.approx(slan, abs=0.02)
    page.get_by_text("Class14, rare").click()
    driver.settle(page)
    assert figures(page)[1] > 0.97


def circles_turn_along_their_stripes(page):
    assert ellipse_shapes(page)[0] == pytest.approx(1, abs=0.01)
    page.get_by_role("button", name="Play").click()
    widget(page, "answer").get_by_text("At iteration 20").wait_for()
    driver.settle(page)
    elongations, angles = ellipse_shapes(page)
    assert elongations.min() > 1.3
    assert np.abs((angles - [0, 45, 90, 135] + 90) % 180 - 90).max() < 15
    assert figures(page)[1] > 0.85


def one_shape_for_all(page):
    assert np.ptp(ellipse_shapes(page)[0]) < 0.02
    assert figures(page)[1] < 0.8


def the_batch_adds(page):
    slan, batch = figures(page)
    assert batch > slan + 0.2
    press(page, "Open this in Detect")
    assert urlsplit(page.url).path == "/detect"
    rows = table(page, "detectors")
    assert float(rows["SLAN"][0]) == pytest.approx(slan, abs=0.0051)


def candidates(page):
    assert {row[3].split()[0] for row in table(page, "candidates").values()} == {"Galdine", "Hexorin"}


EFFECTS = {
    "The problem": the_problem,
    "Lesson 1": hiding_in_company,
    "Lesson 2": rebuilding,
    "Lesson 2, with a higher μ₀": rebuilding_sparsely,
    "Lesson 3": voting_on_a_mixed_row,
    "Lesson 3, on a known row": voting_on_a_known_row,
    "SLAN on real genes": slan_near_chance,
    "Lesson 4": flattery,
    "Lesson 5, at the start": circles_turn_along_their_stripes,
    "Lesson 5, with a high λ₁": one_shape_for_all,
    "Lesson 6": the_batch_adds,
    "Candidate labels": candidates,
}


def test_the_running_order_is_covered():
    assert list(LINKS) == list(EFFECTS)


@pytest.mark.parametrize("title", EFFECTS)
def test_a_link_shows_its_effect(visit, title):
    page = visit(LINKS[title])
    assert not problems(page)
    assert page.locator(".katex-error").count() == 0
    EFFECTS[title](page)


def test_a_lesson_leaves_the_visitors_experiment_alone(visit):
    page = visit("slan?data.name=discs&slan.tau=0.6")
    before = table(page, "recognition")
    driver.go_to(page, "Learn")
    press(page, "Next lesson")
    assert "learn.lesson=rebuild" in page.url
    driver.go_to(page, "SLAN")
    assert table(page, "recognition") == before
