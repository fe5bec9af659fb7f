import sys
from unittest.mock import patch

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.navigation.page import Page
from streamlit.testing.v1 import AppTest

from tests.conftest import ROOT


@pytest.fixture
def visit(tmp_path, monkeypatch):
    """Opens a page with these settings in its address. The app may show errors in words, but none other."""
    # Streamlit puts the script in this place, where a later test's child processes would run it again.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # Each AppTest would read every installed package's metadata, which takes as long as drawing a page.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", lambda *_, **__: None)
    entry = tmp_path / "entry.py"
    entry.write_text("from app import main\nmain()\n", encoding="utf-8")

    def open_page(page, settings=None):
        app = AppTest.from_file(str(entry), default_timeout=120)
        app.query_params.update(settings or {})
        # AppTest learns of the pages from a first run, which need not draw one.
        with patch.object(Page, "run"):
            app.run()
        app.switch_page(str(ROOT / "pages" / f"{page}.py")).run()
        assert not app.exception
        return app

    return open_page
