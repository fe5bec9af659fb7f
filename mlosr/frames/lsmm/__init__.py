"""A metric learner's frames: its verdict and scores, and the test rows under its metric."""

from collections.abc import Mapping
from typing import Any

from mlosr import scoring
from mlosr._core.digest import digest
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings.parameters import NUMBERS
from mlosr.frames import Frame, Frames, is_large, number, numbers, sliders, table_columns
from mlosr.frames.lsmm import sentences
from mlosr.frames.lsmm.maps import Maps

FOLDED = ("lsmm.alpha", "lsmm.gamma", "lsmm.n_targets", "lsmm.n_imposters", "lsmm.init")
"""The parameters that are not among the main sliders."""

_PLACED_LAST = ("lsmm.n_clusters", "knn.n_neighbors", "lsmm.n_components", "lsmm.max_iter")
_VIEW = ("view.lsmm", "view.rows", "view.label", "view.map", "view.projection", "view.metric")


def lsmm_frames(experiment: Experiment) -> Frames:
    problem, settings, learner = experiment.problem, experiment.settings, experiment.metric_learner
    ends = highest(experiment)
    own = {name: min(settings[name], ends.get(name, settings[name])) for name in sliders_in_use(experiment)}
    fixed = {name: settings[name] for name in (*learner.parameters, *_VIEW) if name not in own}

    def make(values: Mapping[str, float]) -> Frame:
        # A rank past the number of features is shown as that number, but its fit is cached under its own.
        return frame_of(experiment.varied({name: values[name] for name in own if values[name] != own[name]}))

    return Frames(
        kind="lsmm",
        key=digest((problem, learner.key, learner.seed, fixed, list(own))),
        values=own,
        stops={name: sliders.stops(name, value, ends.get(name)) for name, value in own.items()},
        make=make,
        headline="macro AUC on the test rows",
        headline_range=(0.5, 1),
        shared={"columns": table_columns(scoring.CLASSIFICATION_COLUMNS)},
        is_large=is_large(problem),
    )


def sliders_in_use(experiment: Experiment) -> list[str]:
    learner = experiment.metric_learner
    names = [name for name in learner.parameters if name in NUMBERS]
    first = [name for name in names if name not in (*FOLDED, *_PLACED_LAST)]
    is_clustered = (
        learner.arguments.get("partition") == "cluster" or experiment.settings["view.colour"] == "cluster"
    )
    wanted = {name: name in names for name in _PLACED_LAST} | {
        "lsmm.n_clusters": is_clustered,
        "knn.n_neighbors": True,
    }
    return first + [name for name, is_wanted in wanted.items() if is_wanted]


def highest(experiment: Experiment) -> dict[str, int]:
    """The upper ends that the data sets to sliders."""
    return {"lsmm.n_components": experiment.problem.X_train.shape[1]}


def frame_of(experiment: Experiment, *, with_maps: bool = True) -> Frame:
    run, settings = run_lsmm(experiment), experiment.settings
    before, after = (run.scores(distance, settings["view.rows"]) for distance in ("euclidean", "learned"))
    frame: dict[str, Any] = {
        "answer": sentences.verdict(run.learner.title, before, after, settings),
        "headline": number(after["macro_auc"]),
        "rows": [
            {"title": run.title("mlknn", "euclidean"), "scores": numbers(before)},
            {"title": run.title("mlknn", "learned"), "scores": numbers(after)},
        ],
    }
    if with_maps and settings["view.lsmm"] == "embeddings":
        frame |= Maps(experiment).frame()
    return frame
