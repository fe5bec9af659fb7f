import json

import pandas as pd

from tests.browser import driver
from tests.browser.conftest import needs_chromium
from tests.browser.driver import download, press, table


def test_downloads_hold_the_pages_experiment_and_the_settings_load_again(visit):
    page = visit("lsmm?data.name=stripes&data.rows=200&lsmm.lambda1=0.5&seed=4")
    numbers = table(page, "classification")
    press(page, "Take it away")
    page.get_by_role("button", name="Embeddings (CSV)").wait_for()
    menu = page.get_by_test_id("stPopoverBody").bounding_box()
    assert 250 < menu["height"] <= menu["y"] + menu["height"] <= page.viewport_size["height"]
    settings = download(page, "Settings")
    assert json.loads(settings.read_bytes())["lsmm"]["lambda1"] == 0.5
    assert "LSMM(lambda1=0.5, random_state=4)" in download(page, "Python script").read_text(encoding="utf-8")
    rows, points = (pd.read_csv(download(page, label)) for label in ("Per-row results", "Embeddings"))
    assert points.groupby("metric").size().tolist() == [len(rows)] * 4

    other = visit("lsmm?data.name=discs&data.rows=200")
    press(other, "Take it away")
    file = {"name": "settings.json", "mimeType": "application/json", "buffer": settings.read_bytes()}
    driver.widget(other, "settings_file").locator("input").set_input_files(file)
    other.wait_for_url("**seed=4**")
    driver.settle(other)
    assert table(other, "classification") == numbers


@needs_chromium
def test_a_download_says_why_it_failed_and_starts_no_run_that_could_drop_its_file(tab, visit):
    frames = []
    tab.once("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page = visit("data?data.name=discs&data.rows=100&features.kind=tfidf")
    press(page, "Take it away")
    frames.clear()
    press(page, "Per-row results")
    page.get_by_text("The file could not be made. Row").wait_for()
    assert download(page, "Settings").stat().st_size
    sent = b"".join(frames)
    assert b"The file could not be made" in sent
    assert b"Take it away" not in sent
