import pytest

from tests.browser import driver
from tests.conftest import unavailable


@pytest.fixture(scope="module")
def browser():
    if not driver.find_chromium():
        unavailable("needs Chromium or Chrome on the PATH")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with driver.serve(MLOSR_DATA=str(tmp_path_factory.mktemp("downloads"))) as (address, _):
        yield address


@pytest.fixture
def visit(browser, server):
    yield lambda path="", **options: driver.open_page(browser, f"{server}/{path}", **options)
    for context in browser.contexts:
        context.close()
