from urllib.parse import urlsplit

import pytest

from tests.browser import driver
from tests.conftest import unavailable

# A test's page is gone before optimising its scripts, or collecting its garbage, has paid off.
NO_OPTIMISING = "--no-opt --no-maglev"
LARGE_HEAP = "--min-semi-space-size=64 --max-semi-space-size=64 --initial-old-space-size=512"
ORIGINS_LOADED = "performance.getEntriesByType('resource').map(entry => new URL(entry.name).origin)"

needs_chromium = pytest.mark.skipif(
    bool(driver.FIREFOX),
    reason="Firefox's driver has no finger, and misses websockets and scripts' downloads",
)


@pytest.fixture(scope="package")
def only_tab():
    """A new tab would compile Streamlit's and plotly's scripts again, which takes longer than most tests."""
    if not (driver.FIREFOX or driver.find_chromium()):
        unavailable("needs Chromium or Chrome on the PATH")
    flags = f"--js-flags={NO_OPTIMISING} {LARGE_HEAP} --no-flush-bytecode"
    with driver.firefox() if driver.FIREFOX else driver.chromium(flags) as browser:
        page = browser.new_context().new_page()
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture
def tab(only_tab):
    only_tab.set_viewport_size({"width": 1366, "height": 768})
    # Without a GPU, Streamlit's animations take a quarter of a page load's work.
    only_tab.emulate_media(reduced_motion="reduce")
    return only_tab


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with driver.serve(MLOSR_DATA=str(tmp_path_factory.mktemp("downloads"))) as (address, _):
        yield address


@pytest.fixture
def visit(tab, server):
    """Opens a page from its own address. It must stay there, and load nothing from another host."""

    def open_page(path="", **options):
        page = driver.load(tab, f"{server}/{path}", **options)
        assert urlsplit(page.url).path == f"/{urlsplit(path).path}"
        assert set(page.evaluate(ORIGINS_LOADED)) == {server}
        return page

    return open_page
