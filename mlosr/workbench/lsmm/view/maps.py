"""The two maps of the LSMM page, their controls, and the chosen row's neighbours."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlosr._core.arrays import Array
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.run import LsmmRun, lower_lambda1s, separating_lambda1
from mlosr.frames import FOLDER, Frames
from mlosr.frames.lsmm import sentences
from mlosr.frames.lsmm.maps import Maps
from mlosr.frames.parts import remark
from mlosr.workbench.shell import controls, live, parts, state, text

_SCRIPT = FOLDER / "lsmm" / "glide.js"
_REPLAYED, _WANTS_SEPARATING = "_lsmm_replayed", "_lsmm_wants_separating"


def show(experiment: Experiment, frames: Frames, toolbar: DeltaGenerator) -> None:
    maps = Maps(experiment)
    problem, chosen = maps.problem, maps.chosen()
    has_unknown = problem.split.is_unknown.any()
    with toolbar:
        controls.menu(
            "view.map", lambda view: f"View: {controls.words('view.map', view)}", label_visibility="collapsed"
        )
        _metric_menu(maps)
    with st.container():
        if has_unknown:
            parts.draw([remark(frames, "unknownRows")])
    _draw(maps, frames)
    with st.container(gap="xsmall"):
        if maps.is_nearly_global:
            st.markdown(sentences.nearly_global(maps.run.learner))
        if chosen is not None:
            _neighbour_cards(maps.run, maps.label, chosen, maps.neighbours())
    st.caption(maps.caption())
    controls.control("view.colour")


def separate_if_asked(experiment: Experiment) -> None:
    """Sets the λ₁ that the button asked for. Call it before the slider is drawn."""
    problem, learner = experiment.problem, experiment.metric_learner
    if st.session_state.pop(_WANTS_SEPARATING, False) and lower_lambda1s(learner):
        label = problem.label_index(experiment.settings["view.label"])
        state.assign({"lsmm.lambda1": separating_lambda1(problem, learner, label), "view.metric": None})
        st.rerun()


def _metric_menu(maps: Maps) -> None:
    """A menu of the distinct maps or, if there is one, a button to separate them."""
    if len(maps.titles) > 1:
        names = {
            title: f"Metric: {sentences.group_words(title, 'the label') or title.lower()}"
            for title in maps.titles
        }
        controls.menu_of(
            "view.metric", maps.titles, maps.title, format_func=names.get, label_visibility="collapsed"
        )
    elif lower := lower_lambda1s(maps.run.learner):
        st.button(
            "Give each label its own metric",
            help=f"Lowers λ₁ to {lower[0]:g}, or further if this label's metrics still equal the global one.",
            on_click=state.assign,
            args=({_WANTS_SEPARATING: True},),
        )


def _draw(maps: Maps, frames: Frames) -> None:
    def choose(row: int | None) -> None:
        state.assign({"view.row": None if row is None else row + 1})

    data = maps.data(with_iterations=st.session_state.get(_REPLAYED) == maps.fit)
    data |= {"key": frames.key, "values": frames.values}
    live.draw(_SCRIPT, data, "embeddings", chosen=choose, replay=lambda sent: state.assign({_REPLAYED: sent}))
    live.deck(live.cards_as_json(maps.problem, maps.problem.split.test_rows[maps.embeddings.rows]))


def _neighbour_cards(run: LsmmRun, label: int, chosen: int, neighbours: dict[str, Array]) -> None:
    split, deck = run.problem.split, run.problem.deck()
    own = deck.cards([split.test_rows[chosen]])[0] | {"note": "The chosen row"}
    for column, (kind, rows) in zip(st.columns(2), neighbours.items(), strict=True):
        cards = deck.cards(split.train_rows[rows])
        with column:
            st.markdown(
                f"Nearest training rows by {sentences.METRIC_NAMES[kind]} distance: "
                f"**{split.Y_train[rows, label].sum()} of {len(rows)}** with "
                f"{text.plain(split.known_labels[label])}"
            )
            ranked = [card | {"note": f"Neighbour {rank}"} for rank, card in enumerate(cards, start=1)]
            live.gallery([own, *ranked], f"neighbours_{kind}")
