"""What happens around every page: the address, the sidebar, the cache and errors."""

import warnings
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from mlosr._core.cache import caching
from mlosr.experiments.sources import complete
from mlosr.ui import display, downloads, sidebar, state
from mlosr.ui.work import CACHE, working

_PAGES_WITH_THEIR_OWN_DATA = ("learn",)


def run(page: Page) -> None:
    # Pages say a model's cautions in their own words; the console need not repeat them.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"mlosr\.|sklearn\.pipeline")
    st.html(Path(__file__).with_name("style.css"))
    state.read_address()
    with caching(CACHE), working():
        try:
            if page.url_path not in _PAGES_WITH_THEIR_OWN_DATA:
                _open_experiment(page.url_path)
        finally:
            state.write_address()
        display.cautions(state.complaints())
        page.run()
    state.write_address()


def _open_experiment(page: str) -> None:
    with st.sidebar:
        sidebar.data_picker()
        settings, complaints = complete(state.current())
        state.assign(settings)
        state.complain(complaints)
        sidebar.experiment_choices(settings)
        downloads.take_it_away(settings, page)
