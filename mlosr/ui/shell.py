"""What happens around every page: the address, the sidebar, the cache and errors."""

import warnings
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from mlosr._core.cache import caching
from mlosr.experiments.sources import complete
from mlosr.ui import display, sidebar, state
from mlosr.ui.work import CACHE, working


def run(page: Page) -> None:
    # Pages say a model's cautions in their own words; the console need not repeat them.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"mlosr\.|sklearn\.pipeline")
    st.html(Path(__file__).with_name("style.css"))
    state.read_address()
    with st.sidebar:
        sidebar.data_picker()
    with caching(CACHE), working():
        try:
            settings, complaints = complete(state.current())
            state.assign(settings)
            state.complaints().extend(complaints)
        finally:
            state.write_address()
        with st.sidebar:
            sidebar.experiment_choices(settings)
        display.cautions([f"Passed over in the address: {complaint}" for complaint in state.complaints()])
        page.run()
    state.write_address()
