"""The choices that hold on every page: data, unknown labels, features and seed."""

from contextlib import suppress

import streamlit as st

from mlosr._core.checks import InputError
from mlosr._core.wording import counted
from mlosr.data.builtin import BUILT_IN
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.download import is_downloaded
from mlosr.data.row_text import shortened
from mlosr.data.splits import draw_unknown_labels
from mlosr.experiment import Experiment
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.experiment.sources import Source
from mlosr.experiment.uploads import are_allowed
from mlosr.workbench.shell import controls, protocol, state, text
from mlosr.workbench.shell.encoder import encoder_switch

TITLE = "Data choices"

_MOST_NAMED = 3
# What a set's rows are, in few enough words for the menu.
_ROWS = {
    "spectra": "invented mixtures",
    "digits": "handwriting",
    "stripes": "generated points",
    "discs": "generated points",
    "yeast": "genes",
    "tickets": "synthetic",
    "emotions": "music",
    "birds": "sounds",
    "medical": "radiology",
    "enron": "e-mails",
    "scene": "photos' colours",
    "slashdot": "tech news",
    "llog": "blog posts",
    "corel5k": "photos' regions",
    "arts": "web pages",
    "education": "web pages",
    "recreation": "web pages",
    "rcv1subset2": "news",
    "bibtex": "references",
    "banking": "requests",
    "goemotions": "comments",
    "banking77": "requests",
    "projects": "descriptions",
    "image": "photographs",
}


def data_picker() -> None:
    controls.menu("data.name", _described)


def source_choices(experiment: Experiment) -> None:
    """Draws the seed and the size alone, for a page that makes its own splits and features."""
    controls.number_box("seed")
    _size(experiment.source)


def experiment_choices(experiment: Experiment) -> Experiment:
    """Draws the choices, and returns the experiment to run: without the encoder, if that is unavailable."""
    settings, source = experiment.settings, experiment.source
    if settings["split.protocol"]:
        protocol.in_place_of_labels(settings)
    else:
        st.multiselect(
            options=source.data.label_names,
            placeholder="None",
            select_all=False,
            wrap=True,
            **controls.common("split.unknown"),
        )
        st.button(
            "Draw at random",
            icon=":material/casino:",
            on_click=_draw,
            args=(source.data, len(settings["split.unknown"])),
            width="stretch",
        )
    controls.control("split.train_share")
    if thinning := text.thinning(settings):
        st.caption(f"Test rows: {thinning}. Set on the Data page.")
    controls.menu("features.kind")
    chosen = st.empty()
    if source.encoder:
        experiment = experiment.varied({"features.encoder": encoder_switch(source.encoder) is not None})
    controls.number_box("seed")
    in_use = bool(settings["data.sample"] or settings["features.components"])
    with st.expander("Size, noise and PCA" if source.generated else "Size and PCA", expanded=in_use):
        _size(source)
        controls.number_box("features.components")
    # The page reports a failed split, after it has drawn the controls that can fix it.
    with suppress(InputError):
        features = experiment.problem.features
        if settings["features.kind"] == "auto":
            chosen.caption(
                f"Auto chose: {controls.words('features.kind', features.kind_)}",
                help=text.plain(features.description_),
            )
    return experiment


def summary(experiment: Experiment) -> str:
    """The choices in one line."""
    parts = [f"**{text.plain(shortened(experiment.source.title, 40))}**"]
    with suppress(InputError):
        problem = experiment.problem
        hidden, split = problem.split.unknown_labels, problem.split
        names = ", ".join(shortened(name, 20) for name in hidden)
        named = text.plain(names) if 0 < len(hidden) <= _MOST_NAMED else counted(len(hidden), "label")
        parts += [
            f":orange[{named}] unknown",
            f"{len(split.train_rows):,} training and {counted(len(split.test_rows), 'test row')}",
            f"features: {controls.words('features.kind', problem.features.kind_)}",
        ]
        if problem.row_view == "photo" and experiment.source.encoder:
            parts[-1] = f"features: {'DINOv2' if problem.data.patches else 'colours'}"
    if thinning := text.thinning(experiment.settings):
        parts.append(thinning)
    return " · ".join(parts)


def _size(source: Source) -> None:
    if source.generated:
        controls.control("data.rows")
        controls.control("data.noise")
    else:
        controls.number_box("data.sample")


def _described(name: str) -> str:
    if name == UPLOAD:
        return "Your own file…" if are_allowed() else "Your own file · turned off"
    if name not in CATALOGUE:
        return f"{BUILT_IN[name].title} · {_ROWS[name]}"
    download = "" if is_downloaded(name) else f" · ↓ {CATALOGUE[name].n_bytes / 1e6:.1f} MB"
    return f"{name} · {_ROWS[name]}{download}"


def _draw(data: Dataset, n_hidden: int) -> None:
    # As many as are hidden now, or fewer if that many leave too little to train on.
    for count in range(max(n_hidden, 1), 0, -1):
        try:
            state.assign({"split.unknown": draw_unknown_labels(data, count, random_state=None)})
        except InputError:
            continue
        return
    st.toast("Every label is too common to hide. Use more rows.")
