"""The SLAN page, offline."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlosr._core.arrays import Array, sample_rows
from mlosr.drawing import scripts
from mlosr.experiment import Experiment
from mlosr.experiment.slan import SlanRun, run_slan
from mlosr.frames import Frame, slan
from mlosr.frames.parts import Drawing, Group, Part, remark
from mlosr.frames.slan import words
from mlosr.frames.sliders import slider_data
from mlosr.offline.document import Menu, Page
from mlosr.offline.experiment import strips

_TAU, _PICTURE = "slan.tau", "picture"
_MOST_CARDS, _MOST_RESIDUALS = 600, 6000


def slan_page(experiment: Experiment) -> Page:
    problem, settings = experiment.problem, experiment.settings
    run, frames = run_slan(experiment), slan.slan_frames(experiment)
    labels = list(frames.present()["histograms"])
    positions = slan.photographs(problem)
    if not len(positions):
        positions = sample_rows(len(run.flagged), min(_MOST_CARDS, _MOST_RESIDUALS // len(labels)))
    rows = problem.split.test_rows[positions].tolist()

    def make(values: Mapping[str, float]) -> Frame:
        return _with_sample(run_slan(experiment.varied(values)), labels, positions)

    refitted = [] if frames.is_large else [name for name in frames.values if name != _TAU]
    saved = make(frames.values)
    del saved["sample"]["votes"]
    table = strips.table(frames, make, refitted)
    above: list[Part] = [
        Drawing(scripts.FOLDER / "deck.js", problem.deck(is_shaded=False).cards(rows), "deck"),
        slan.answer_part(replace(frames, is_large=False), saved, run, table=table),
        remark(frames, "cautions"),
    ]
    side: list[Part] = [
        Drawing(slan.SCRIPTS / "recognition.js", {}, "table_recognition"),
        Drawing(
            Path(__file__).with_name("brushed.js"), {"rows": rows, "positions": positions.tolist()}, "rows"
        ),
    ]
    if problem.data.pictures:
        side.append(Drawing(slan.SCRIPTS / "photographs.js", {}, "photographs"))
    if problem.split.is_unknown.any():
        side += slan.picture("roc", words.ROC, "roc", height="17rem")

    views = {"labels": ("labels", 0), "vote": ("vote", 0)} | {f"label {k}": ("label", k) for k in labels}
    titles = ["All labels", "The vote", *(f"Label: {problem.split.known_labels[k]}" for k in labels)]
    first = settings["view.slan"]
    if first not in views:
        first = f"label {problem.label_index(settings['view.label'])}"
    return Page(
        title=words.TITLE,
        menus=[Menu(_PICTURE, "Picture", list(zip(views, titles, strict=True)), first)],
        sliders=[slider_data(name, frames.values[name]) for name in (_TAU, *refitted)],
        scenes=[
            ({_PICTURE: name}, [*above, Group([_picture(run, *view), Group(side, "side")], "columns")])
            for name, view in views.items()
        ],
        note=strips.note(frames),
    )


def _picture(run: SlanRun, view: str, label: int) -> Group:
    how_to_read, labels = (
        f"{words.how_to_read(run, view, label)} {words.BRUSHING}",
        slan.labels_in(run.problem, view, label),
    )
    return Group(slan.picture(view, how_to_read, "residuals", labels=labels, can_brush=True), "main")


def _with_sample(run: SlanRun, labels: list[int], positions: Array) -> Frame:
    """The run's frame, with its cautions, and with where the rows that have cards lie in its histograms."""
    frame = slan.frame_of(run, labels)
    bins = {}
    for k, histogram in frame["histograms"].items():
        with np.errstate(divide="ignore"):
            places = np.ceil(histogram["perDecade"] * np.log10(run.residuals[positions, k]))
        bins[k] = places.clip(histogram["first"]).astype(int).tolist()
    return frame | {
        "sample": {"bins": bins, "votes": run.votes[positions].tolist()},
        "cautions": strips.cautions([*run.problem.cautions(), *run.cautions()], run.model.approximations_),
    }
