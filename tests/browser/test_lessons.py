"""Each link of the running order, opened by a new visitor, shows what the manual says of it."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest

from mlosr.frames.lessons import LESSONS
from tests.browser import driver
from tests.browser.driver import press, problems, table, widget
from tests.conftest import ROOT

PROJECTOR = (1280, 720)
MANUAL = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
LINKS = dict(re.findall(r"\[([^]]+)\]\(http://localhost:8501/([^)]*)\)", MANUAL))


def answer(page):
    return widget(page, "answer").inner_text()


def figures(page):
    """The numbers in bold in the leading sentence. "under 1%" counts as 1."""
    bold = widget(page, "answer").locator("strong").all_inner_texts()
    return [float(found[1]) for words in bold if (found := re.match(r"(?:under )?([\d.]+)", words))]


def margins(page):
    """For SE's two ellipses and then CL's: how many times longer than wide it is, and whether it is level."""
    shapes = page.locator("ellipse.margin").evaluate_all(
        """all => all.map(one => {
            const {a, b} = one.getCTM();
            return [one.rx.baseVal.value / one.ry.baseVal.value, Math.abs(a) > Math.abs(b)];
        })"""
    )
    return np.array([ratio for ratio, _ in shapes]), [is_level for _, is_level in shapes]


def bar_heights(page):
    return page.locator("rect.bar").evaluate_all("all => all.map(bar => bar.height.baseVal.value)")


def assert_fits(page):
    assert not problems(page)
    assert page.locator(".katex-error").count() == 0
    scrollers = page.locator('[data-testid="stMain"], [data-testid="stSidebarContent"], .katex-display')
    assert not scrollers.evaluate_all("all => all.some(one => one.scrollWidth > one.clientWidth + 2)")
    for name in ("stMain", "stSidebarContent"):
        assert page.get_by_test_id(name).evaluate("one => one.scrollHeight - one.clientHeight") == 0


def the_problem(page):
    assert "Mixed" in widget(page, "problem").inner_text()


def hiding_in_company(page):
    assert figures(page) == bar_heights(page) == []
    press(page, "Reveal")
    page.locator("rect.bar").first.wait_for()
    alone, in_company = figures(page)
    assert bar_heights(page)[0] > 5 * bar_heights(page)[2]
    assert alone > 50 > 10 > in_company
    page.get_by_text("kNN distance", exact=True).click()
    driver.settle(page)
    assert figures(page)[1] > 20


def rebuilding(page):
    n_rows, left_over = figures(page)
    assert "two peaks stand out" in widget(page, "lesson").inner_text()
    press(page, "Known-only")
    assert n_rows < 40
    assert left_over > 10 > figures(page)[1]


def rebuilding_sparsely(page):
    n_rows, left_over = figures(page)
    driver.click_slider(page, "learn.mu0", 0)
    driver.settle(page)
    assert figures(page)[0] > 3 * n_rows
    assert figures(page)[1] < left_over / 10
    assert "two peaks stand out" not in widget(page, "lesson").inner_text()


def voting_on_a_mixed_row(page):
    assert "the row is flagged" in answer(page)
    assert page.locator(".votes .votes-unknown").count() == figures(page)[0] >= 3


def voting_on_a_known_row(page):
    assert "the row is passed" in answer(page)
    driver.click_slider(page, "learn.tau", 1)
    driver.settle(page)
    assert "the row is flagged" in answer(page)


def slan_near_chance(page):
    assert "about as well as chance" in answer(page)


def trivial_baselines(page):
    slan, idle = figures(page)
    assert slan > 0.8
    assert idle == pytest.approx(slan, abs=0.02)
    page.get_by_text("Class14, rare").click()
    driver.settle(page)
    assert figures(page)[1] > 0.97


def se_pushes_the_imposters_out(page):
    assert margins(page)[0] == pytest.approx(1, abs=0.01)
    assert figures(page)[1] == 0
    page.get_by_role("button", name="Play").click()
    widget(page, "answer").get_by_text(re.compile("At iteration [2-9]")).wait_for()
    press(page, "Stop")
    driver.click_slider(page, "learn.iteration", 1)
    driver.settle(page)
    _, se_outside, se_inside, cl_outside, _ = figures(page)
    assert min(se_outside, se_inside) > 75 > 5 > cl_outside
    ratios, are_level = margins(page)
    assert ratios[:2].min() > 2
    assert are_level[:2] == [True, False]


def cl_wins(page):
    _, se_outside, _, cl_outside, cl_inside = figures(page)
    assert min(cl_outside, cl_inside) > 75 > 45 > se_outside
    assert margins(page)[1][2:] == [True, False]


def one_shape_for_all(page):
    ratios = margins(page)[0]
    assert ratios[0] == pytest.approx(ratios[1], rel=0.1)
    assert figures(page)[1] < 5


def the_batch_adds(page):
    slan, batch = figures(page)
    assert batch > slan + 0.2
    press(page, "Open this in Detect")
    assert urlsplit(page.url).path == "/detect"
    rows = table(page, "detectors")
    assert float(rows["SLAN"][0]) == pytest.approx(slan, abs=0.0051)


def a_label_that_grew(page):
    assert "no evidence of anything new" in answer(page)
    assert "label 0 grew" in answer(page)
    training, batch = np.reshape(bar_heights(page), (2, -1))
    assert batch[0] / training[0] == pytest.approx(2, abs=0.05)


def by_hand(page):
    assert page.locator("h1").inner_text().startswith("7.")


def playground(page):
    assert page.locator("h1").inner_text().startswith("8.")


def candidates(page):
    assert {row[3].split()[0] for row in table(page, "topics").values()} == {"Galdine", "Hexorin"}


EFFECTS = {
    "The problem": the_problem,
    "Lesson 1": hiding_in_company,
    "Lesson 2": rebuilding,
    "Lesson 2, with a higher μ₀": rebuilding_sparsely,
    "Lesson 3": voting_on_a_mixed_row,
    "Lesson 3, on a known row": voting_on_a_known_row,
    "SLAN on real genes": slan_near_chance,
    "Lesson 4": trivial_baselines,
    "Lesson 5, at the start": se_pushes_the_imposters_out,
    "Lesson 5, on two fields": cl_wins,
    "Lesson 5, with a high λ₁": one_shape_for_all,
    "Lesson 6": the_batch_adds,
    "Lesson 6, with a label that grew": a_label_that_grew,
    "New topics": candidates,
    "Lesson 7": by_hand,
    "Lesson 8": playground,
}


def test_the_running_order_is_covered():
    assert list(LINKS) == list(EFFECTS)


@pytest.mark.parametrize("title", EFFECTS)
def test_a_link_shows_its_effect(visit, title):
    page = visit(LINKS[title], size=PROJECTOR)
    assert not problems(page)
    if title.startswith("Lesson"):
        assert_fits(page)
    EFFECTS[title](page)


def test_learn_opens_on_the_story_whose_steps_fit_a_projector_and_lead_to_lesson_1(visit):
    page = visit("learn", size=PROJECTOR)
    for number in range(1, 6):
        assert page.locator("h1").inner_text().startswith(f"Step {number} of 5.")
        assert_fits(page)
        press(page, "Next step" if number < 5 else "Next lesson")
    assert page.locator("h1").inner_text().startswith("1.")


def test_each_lesson_opens_hidden_and_fits_a_projector_before_and_after_it_is_revealed(visit):
    page = visit("learn?learn.hide=true", size=PROJECTOR)
    assert widget(page, "learn.lesson").get_by_role("radio").count() == len(LESSONS) + 1
    for number in range(1, len(LESSONS) + 1):
        assert page.locator("h1").inner_text().startswith(f"{number}.")
        assert page.get_by_text("Try this.").count() == 0
        assert_fits(page)
        press(page, "Reveal")
        assert page.get_by_text("Try this.").count() == 1
        assert_fits(page)
        if number < len(LESSONS):
            press(page, "Next lesson")
