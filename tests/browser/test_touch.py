"""On a phone, a finger that scrolls changes nothing, and one that drags or taps does."""

import pytest

from tests.browser import driver
from tests.browser.conftest import needs_chromium

pytestmark = needs_chromium

PHONE = (390, 700)
SMALL = "data.name=discs&data.rows=200"


def spot(page, selector, across=0.5):
    """Brings an element to the middle of the screen, and gives a place on it."""
    element = page.locator(selector).locator("visible=true").first
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = element.bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def shown(page):
    return page.url, page.evaluate(
        """() => [
            [...document.querySelectorAll("input[type=range]")].map(input => input.value),
            [...document.querySelectorAll(".brush")].map(brush => brush.outerHTML),
            [...document.querySelectorAll(".js-plotly-plot")].map(chart => chart.layout.xaxis.range),
        ]"""
    )


@pytest.mark.parametrize(
    ("path", "scrolled", "used"),
    [
        (
            f"slan?{SMALL}",
            [".grip", ".st-key-residuals .plot"],
            [
                (".st-key-residuals .plot", 0.1, 60),
                (".grip", 0.5, -40),
                (".slider input", 0.1, 0),
                (".slider input", 0.3, 90),
            ],
        ),
        (f"lsmm?{SMALL}&lsmm.max_iter=2", [".glide .plot", ".player input"], [(".player input", 0.9, -60)]),
        ("learn?learn.lesson=playground", [".playground .plot"], [(".playground .plot", 0.1, 0)]),
        (f"sweep?{SMALL}&sweep.x=slan.tau&sweep.splits=2", [".nsewdrag"], [(".scatterlayer .point", 0.5, 0)]),
    ],
    ids=["slan", "lsmm", "playground", "sweep"],
)
def test_scrolling_changes_nothing_and_a_drag_or_tap_does(visit, path, scrolled, used):
    page = visit(path, size=PHONE)
    main = page.get_by_test_id("stMain")
    with driver.finger(page) as swipe:
        for selector in scrolled:
            place = spot(page, selector, 0.15)
            before, top = shown(page), main.evaluate("main => main.scrollTop")
            swipe(*place, 25, 130 if top else -130)
            assert shown(page) == before, selector
            assert main.evaluate("main => main.scrollTop") != top, selector
        for selector, start, across in used:
            before = shown(page)
            swipe(*spot(page, selector, start), across)
            assert shown(page) != before, selector
            if "slider" in selector or selector == ".grip":
                assert page.url != before[0], selector


def test_a_finger_drags_the_test_row_and_paints_in_any_direction(visit):
    page = visit("learn?learn.lesson=playground&learn.test_x=24&learn.test_y=24", size=PHONE)
    with driver.finger(page) as swipe:
        swipe(*spot(page, ".playground .plot"), 0, 80)
        assert "learn.test_y=24" not in page.url
        page.get_by_role("button", name="A", exact=True).click()
        swipe(*spot(page, ".playground .plot", 0.1), 0, 80)
        assert "learn.drawing" in page.url
