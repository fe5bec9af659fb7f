"""The LSMM page, offline."""

from collections.abc import Mapping
from dataclasses import replace

from mlosr.experiment import Experiment
from mlosr.frames import FOLDER, Frame, lsmm
from mlosr.frames.lsmm import sentences
from mlosr.frames.lsmm.maps import Maps
from mlosr.frames.parts import Answer, Drawing, Part, Words, remark
from mlosr.frames.sliders import slider_data
from mlosr.offline.document import Page
from mlosr.offline.experiment import strips


def lsmm_page(experiment: Experiment) -> Page:
    experiment = experiment.varied({"view.lsmm": "embeddings", "view.row": None})
    frames, ends = lsmm.lsmm_frames(experiment), lsmm.highest(experiment)

    def make(values: Mapping[str, float]) -> Frame:
        moved = {name: value for name, value in values.items() if value != frames.values[name]}
        return frames.make(values) | {"caption": Maps(experiment.varied(moved)).caption()}

    refitted = [] if frames.is_large else list(frames.values)
    maps = Maps(experiment)
    table = strips.table(frames, make, refitted)
    parts: list[Part] = [
        Answer(replace(frames, is_large=False), make(frames.values), more={"table": table}),
        Words(strips.cautions(maps.problem.cautions(), maps.run.learned.approximations_), "cautions"),
        Drawing(FOLDER / "lsmm" / "classification.js", {}, "table_classification"),
        remark(frames, "unknownRows"),
        *maps.parts(frames),
        remark(frames, "caption"),
    ]
    sliders = [slider_data(name, frames.values[name], ends.get(name)) for name in refitted]
    return Page(sentences.TITLE, [], sliders, [({}, parts)], strips.note(frames))
