"""The two maps of the LSMM page, their controls, and the chosen row's neighbours."""

import math
from pathlib import Path

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlosr._core.arrays import Array
from mlosr._core.digest import digest
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.embeddings import Embeddings, colour_groups
from mlosr.experiment.lsmm.run import (
    GLOBAL,
    LsmmRun,
    distinct_maps,
    group_names,
    lower_lambda1s,
    separating_lambda1,
)
from mlosr.workbench.lsmm.plots import panel
from mlosr.workbench.lsmm.view import sentences
from mlosr.workbench.shell import controls, live, state, text

_SCRIPT = Path(__file__).parents[1] / "glide.js"
_REPLAYED, _WANTS_PARTING = "_lsmm_replayed", "_lsmm_wants_parting"
_VIEWS = {
    "label": "seen along directions that were fitted on the training rows",
    "pca": "by PCA",
    "tsne": "by t-SNE, in which a neighbour is placed among the test rows nearest to it",
    None: "as they are, with nothing to project",
}


def show(run: LsmmRun, experiment: Experiment, toolbar: DeltaGenerator) -> None:
    problem, embeddings = run.problem, Embeddings.of(experiment)
    titles = list(distinct_maps(problem, run.learner, embeddings.label))
    is_nearly_global = bool(group_names(run.metric)) and titles == [GLOBAL]
    with toolbar:
        controls.menu(
            "view.map", lambda view: f"View: {controls.words('view.map', view)}", label_visibility="collapsed"
        )
        title = _metric_menu(run, titles, experiment.settings["view.metric"])

    places = problem.split.test_rows + 1
    chosen = next(
        (int(row) for row in embeddings.rows if places[row] == experiment.settings["view.row"]), None
    )
    found = run.neighbours(embeddings.label)
    neighbours = {
        kind: np.empty(0, dtype=int) if chosen is None else found[kind][chosen]
        for kind in ("euclidean", "global" if title == GLOBAL else "local")
    }
    has_unknown = problem.split.is_unknown.any()
    with st.container():
        if has_unknown:
            st.markdown(sentences.unknown_rows(*embeddings.distance_aurocs(title)))
    _draw(run, experiment, embeddings, title, is_nearly_global, chosen, neighbours)
    with st.container(gap="xsmall"):
        if is_nearly_global:
            st.markdown(sentences.nearly_global(run.learner))
        if chosen is not None:
            _neighbour_cards(run, embeddings.label, chosen, neighbours)
    st.caption(
        f"{text.sample(len(embeddings.rows), len(places), 'test row')}, "
        f"{_VIEWS[embeddings.learned(title).projection]}. Their labels only colour them. "
        + sentences.agreement(run.agreement(embeddings.label))
        + (f" {sentences.DISTANCE_AUROC}" if has_unknown else "")
    )
    controls.control("view.colour")


def separate_if_asked(experiment: Experiment) -> None:
    """Sets the λ₁ that the button asked for. Call it before the slider is drawn."""
    problem, learner = experiment.problem, experiment.metric_learner
    if st.session_state.pop(_WANTS_PARTING, False) and lower_lambda1s(learner):
        label = problem.label_index(experiment.settings["view.label"])
        state.assign({"lsmm.lambda1": separating_lambda1(problem, learner, label), "view.metric": None})
        st.rerun()


def _metric_menu(run: LsmmRun, titles: list[str], wanted: str | None) -> str:
    """A menu of the distinct maps or, if there is one, a button to separate them. Returns the map to draw."""
    title = wanted if wanted in titles else titles[-1]
    if len(titles) > 1:
        controls.menu_of("view.metric", titles, title, label_visibility="collapsed")
    elif lower := lower_lambda1s(run.learner):
        st.button(
            f"Part the metrics: λ₁ = {lower[0]:g}",
            help="The local metrics all but equal the global one. If a fit at this λ₁ does not part them, "
            "the lowest is taken.",
            on_click=state.assign,
            args=({_WANTS_PARTING: True},),
        )
    return title


def _draw(
    run: LsmmRun,
    experiment: Experiment,
    embeddings: Embeddings,
    title: str,
    is_nearly_global: bool,
    chosen: int | None,
    neighbours: dict[str, Array],
) -> None:
    problem, label, colour_by = run.problem, embeddings.label, experiment.settings["view.colour"]
    test_rows, fit = problem.split.test_rows, digest((problem, run.learner))
    iterations = embeddings.earlier_iterations()
    earlier = embeddings.earlier_layouts(title) if st.session_state.get(_REPLAYED) == fit else []
    layouts = [embeddings.euclidean()], [embeddings.euclidean(), *earlier, embeddings.learned(title)]
    names = "Euclidean", f"{run.learner.title}, {'global ≈ local' if is_nearly_global else title.lower()}"
    colours = colour_groups(problem, embeddings.rows, colour_by, label, experiment.method("LSMM"))
    agreement, aurocs = run.agreement(label), embeddings.distance_aurocs(title)
    panels = []
    for name, stops, (kind, rows), auroc in zip(names, layouts, neighbours.items(), aurocs, strict=True):
        heading = name if math.isnan(agreement[kind]) else f"{name} · agreement {agreement[kind]:.0%}"
        panels.append(panel(embeddings, stops, heading, colours, colour_by, rows, auroc))

    def choose(row: int | None) -> None:
        state.assign({"view.row": None if row is None else row + 1})

    data = {
        "panels": panels,
        "stops": ["Euclidean", *(f"Iteration {iteration}" for iteration in iterations), "Learned"],
        "chosen": None if chosen is None else int(test_rows[chosen]),
        "cards": problem.deck().cards({row for one in panels for row in one["linked"]}),
        "fit": fit,
    }
    live.draw(_SCRIPT, data, "embeddings", chosen=choose, replay=lambda sent: state.assign({_REPLAYED: sent}))
    live.deck(live.cards_as_json(problem, test_rows[embeddings.rows]))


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
