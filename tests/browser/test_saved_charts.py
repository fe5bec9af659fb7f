from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from mlosr.data.samples import tickets_file
from mlosr.workbench.figures.style import KNOWN
from tests.browser import driver
from tests.browser.conftest import needs_chromium


@pytest.fixture
def dark(tab):
    tab.emulate_media(color_scheme="dark")
    yield
    tab.emulate_media(color_scheme="light")


def check_saved(page, key, name, words):
    saved = {}
    for kind in ("svg", "png"):
        with page.expect_download() as started:
            driver.widget(page, key).get_by_role("button", name=f"as {kind}").press("Enter")
        assert started.value.suggested_filename == f"{name}.{kind}"
        saved[kind] = started.value.path()
    source = saved["svg"].read_text(encoding="utf-8")
    assert not [outside for outside in ("var(", "class=", "currentcolor") if outside in source.lower()]
    root = ElementTree.fromstring(source)
    assert words <= set(root.itertext())

    pixels = np.asarray(Image.open(saved["png"]).convert("RGB"))
    assert pixels.shape[:2] == (3 * int(root.get("height")), 3 * int(root.get("width")))
    assert (pixels == 255).all(axis=2).mean() > 0.4
    assert (pixels < 60).all(axis=2).any()
    assert (np.abs(pixels - np.array(list(bytes.fromhex(KNOWN[1:])))) < 30).all(axis=2).any()


@needs_chromium
def test_both_kinds_of_chart_are_saved_whole_and_dark_on_white(dark, visit):
    page = visit("scan")
    check_saved(page, "map", "scan-map", {"New, flagged", "t-SNE 1"})
    page = visit("data?data.name=upload")
    tickets = tickets_file("labelled").read_bytes().replace(b"billing", b"<b>x</b>&\x07y")
    driver.upload(page, "labelled", "mine.csv", tickets)
    check_saved(page, "frequencies", "data-frequencies", {"known", "Rows with the label", "<b>x</b>&\ufffdy"})
