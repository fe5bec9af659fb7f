"""What happens around every page: the address, the sidebar, the cache and errors."""

import warnings
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from mlosr._core.cache import caching
from mlosr.experiments.parameters import UPLOAD
from mlosr.experiments.sources import complete
from mlosr.experiments.uploads import holding
from mlosr.ui import controls, display, downloads, own_data, sidebar, state
from mlosr.ui.work import CACHE, errors_in_words, working

_PAGES_WITH_THEIR_OWN_DATA = ("learn", "scan")


def run(sections: dict[str, list[Page]]) -> None:
    """`sections` are the navigation's menus. The first has no name, and its pages stand on their own."""
    page = st.navigation(sections, position="top")
    # Pages say a model's cautions in their own words; the console need not repeat them.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"mlosr\.|sklearn\.pipeline")
    st.html(Path(__file__).with_name("style.css"))
    _mark_menu(sections, page)
    state.read_address()
    controls.open_page(page.url_path)
    with caching(CACHE), working():
        if page.url_path in _PAGES_WITH_THEIR_OWN_DATA:
            _show(page)
        else:
            _show_experiment(page)
    state.write_address()


def _mark_menu(sections: dict[str, list[Page]], page: Page) -> None:
    """Streamlit marks the open page, but not the menu that it is folded into."""
    alone, *menus = sections.values()
    for place, menu in enumerate(menus, start=len(alone) + 1):
        if any(one.url_path == page.url_path for one in menu):
            button = f'[data-testid="stTopNav"] > :nth-child({place}) button'
            st.html(f"<style>{button} {{ background: #8883; }} {button} p {{ font-weight: 600; }}</style>")


def _show_experiment(page: Page) -> None:
    with st.sidebar:
        sidebar.data_picker()
    is_upload = state.current()["data.name"] == UPLOAD
    upload = own_data.open_upload() if is_upload else None
    if is_upload and upload is None:
        return
    with holding(upload), errors_in_words(offer_subsample=True):
        settings, complaints = complete(state.current())
        state.assign(settings)
        state.complain(complaints)
        with st.sidebar:
            sidebar.experiment_choices(settings)
            downloads.take_it_away(settings, page.url_path)
        _show(page, upload.reading.warnings if upload else ())


def _show(page: Page, warnings_of_file: tuple[str, ...] = ()) -> None:
    state.write_address()
    display.cautions([*state.complaints(), *warnings_of_file])
    page.run()
