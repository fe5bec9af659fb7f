import re

import pandas as pd

from tests.browser import driver
from tests.browser.driver import download, press, widget


def test_a_sweep_draws_as_it_goes_and_keeps_what_it_has_when_stopped(tab, server):
    page = tab
    page.goto(f"{server}/sweep?data.name=yeast&sweep.y=slan.alpha&sweep.splits=10")
    widget(page, "sweep").locator(".main-svg").first.wait_for()
    page.get_by_role("button", name="Stop", exact=True).last.click()
    page.get_by_text("Stopped.").wait_for()
    driver.settle(page)
    done = int(re.search(r"(\d+) of 490 fits", page.inner_text("body"))[1])
    assert 0 < done < 490
    assert len(pd.read_csv(download(page, "Sweep (CSV)"))) == done


def test_a_click_applies_a_point_and_pins_compare_it(visit):
    page = visit("sweep?data.name=discs&data.rows=300&sweep.x=slan.tau&sweep.splits=2")
    page.get_by_text("On fresh splits it scores").wait_for()
    driver.settle(page)
    press(page, "Pin this run")
    box = widget(page, "sweep").locator(".point").nth(3).bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*centre)
    page.locator(".hovertext").wait_for()
    driver.settle(page)
    page.mouse.click(*centre, delay=50)
    page.wait_for_url("**slan.tau=0.3**", timeout=30_000)
    driver.settle(page)
    press(page, "Pin this run")
    assert driver.table(page, "pins")["τ: share above ρₖ"] == ["0.8", "0.3"]
    assert pd.read_csv(download(page, "Pinned runs"))["detection_rate change"][1] < 0
