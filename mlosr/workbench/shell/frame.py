"""What happens around every page: the address, the data choices, the cache and errors."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from mlosr._core.cache import caching
from mlosr._core.memory import TooLargeError
from mlosr.drawing import scripts
from mlosr.experiment import Experiment
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.frames import FOLDER
from mlosr.workbench.shell import (
    controls,
    data_choices,
    display,
    downloads,
    encoder,
    examples,
    files,
    reviews,
    state,
    uploaded_data,
)
from mlosr.workbench.shell.waiting import CACHE, show_error, working

_PAGES_WITH_THEIR_OWN_DATA = ("learn", "scan")
_PAGES_OF_PICTURES = ("slan", "lsmm", "detect", "inspect", "sweep")
_EXPERIMENT = "_experiment"
_STYLES_OF_PAGES = sorted(
    sheet for sheet in Path(__file__).parents[1].glob("*/style.css") if sheet.parent.name != "shell"
)


def run(pages: list[Page]) -> None:
    """Draws the top bar, and runs the open page."""
    page = st.navigation(pages, position="top")
    # Pages say a model's cautions in their own words; the console need not repeat them.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"mlosr\.|sklearn\.pipeline")
    st.html(Path(__file__).with_name("style.css"))
    st.html(f"<style>{scripts.style_sheet(FOLDER / 'style.css', *_STYLES_OF_PAGES)}</style>")
    _add_scripts()
    state.read_address()
    if page.url_path == "learn":
        state.begin_with_story()
    controls.open_page(page.url_path)
    with caching(CACHE, files.cache_owner()), working():
        if page.url_path in _PAGES_WITH_THEIR_OWN_DATA:
            _begin_page(())
            page.run()
        else:
            _run_on_experiment(page)
    state.write_address()


def take_experiment() -> Experiment:
    """The experiment that the shell opened for this page. Streamlit gives a page's script no arguments."""
    return st.session_state.pop(_EXPERIMENT)


def _run_on_experiment(page: Page) -> None:
    """Draws the data choices and then the page. Outside a page, their widgets are the same on all."""
    if page.url_path in _PAGES_OF_PICTURES:
        choices, summary, buttons = display.folded_choices(data_choices.TITLE)
    else:
        choices, summary, buttons = st.sidebar, None, st.sidebar
        choices.subheader(data_choices.TITLE)
    with choices:
        data_choices.data_picker()
    is_upload = state.current()["data.name"] == UPLOAD
    upload = uploaded_data.open_upload() if is_upload else None
    if is_upload and upload is None:
        return
    experiment = Experiment.open(state.current(), upload)
    state.assign(experiment.settings)
    state.complain(experiment.complaints)
    try:
        with buttons:
            examples.restore_button()
        with choices:
            if page.url_path == "compare":
                data_choices.source_choices(experiment)
            else:
                experiment = data_choices.experiment_choices(experiment)
        if summary:
            summary.markdown(data_choices.summary(experiment))
        with buttons:
            downloads.take_it_away(experiment, page.url_path)
        cautions = list(upload.reading.warnings if upload else ())
        model = experiment.source.encoder
        if model and st.session_state["features.encoder"] and not experiment.settings["features.encoder"]:
            cautions.append(
                f"These results are {encoder.without(model)}. The data choices say how to add meaning."
            )
        _begin_page(cautions)
        st.session_state[_EXPERIMENT] = experiment
        page.run()
    except TooLargeError as error:
        show_error(error)
        controls.subsample_button(len(experiment.source.data.Y), type="primary")


def _add_scripts() -> None:
    """Adds the scripts that serve every page. Each starts only once in a tab."""
    with st.container(key="scripts"):
        for name in ("history.js", "save_charts.js", "leaving.js", "menu_links.js", "chart_touch.js"):
            script = Path(__file__).with_name(name).read_text(encoding="utf-8")
            st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        reviews.mark_unsaved()


def _begin_page(cautions: Iterable[str]) -> None:
    state.write_address()
    display.cautions([*state.complaints(), *cautions])
