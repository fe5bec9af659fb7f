"""The two maps of glide.js: the test rows under Euclidean distance, and under a learned metric."""

import math
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.digest import digest
from mlosr.data.row_text import shortened
from mlosr.drawing import colours, scripts
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.embeddings import Embeddings, colour_groups
from mlosr.experiment.lsmm.run import GLOBAL, distinct_maps, group_names, run_lsmm
from mlosr.frames import FOLDER, Frames, text
from mlosr.frames.lsmm import sentences
from mlosr.frames.parts import Drawing

_LONGEST_NAME = 20
_PALETTES = {"label": (colours.NEUTRAL, colours.ACCENT), "unknown": (colours.KNOWN, colours.UNKNOWN)}
_VIEWS = {
    "label": "seen along directions that were fitted on the training rows",
    "pca": "by PCA",
    "tsne": "by t-SNE, in which a neighbour is placed among the test rows nearest to it",
    None: "as they are, with nothing to project",
}


class Maps:
    """An experiment's maps. `title` names the learned one, among the `titles` that visibly differ."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.problem = experiment, experiment.problem
        self.run, self.embeddings = run_lsmm(experiment), Embeddings.of(experiment)
        self.label = self.embeddings.label
        self.label_name = shortened(self.problem.split.known_labels[self.label], _LONGEST_NAME)
        self.titles = list(distinct_maps(self.problem, self.run.learner, self.label))
        wanted = experiment.settings["view.metric"]
        self.title = wanted if wanted in self.titles else self.titles[-1]
        self.kinds = ("euclidean", "global" if self.title == GLOBAL else "local")
        self.is_nearly_global = bool(group_names(self.run.metric)) and self.titles == [GLOBAL]
        self.fit = digest((self.problem, self.run.learner))

    def frame(self) -> dict[str, Any]:
        """What a slider changes: the maps' headings and AUROCs, and the learned map's points."""
        learned = f"{self.run.learner.title}, {sentences.metric_name(self.title, self.label_name)}"
        agreement, aurocs = self.run.agreement(self.label), self.embeddings.distance_aurocs(self.title)
        headings = [
            name if math.isnan(agreement[kind]) else f"{name} · {agreement[kind]:.0%} of neighbours agree"
            for name, kind in zip(("Euclidean", learned), self.kinds, strict=True)
        ]
        return {
            "headings": headings,
            "aurocs": [None if math.isnan(auroc) else f"{auroc:.2f}" for auroc in aurocs],
            "points": _rounded(self.embeddings.learned(self.title).test),
            "unknownRows": sentences.unknown_rows(*aurocs) if self.problem.split.is_unknown.any() else "",
        }

    def caption(self) -> str:
        split, embeddings = self.problem.split, self.embeddings
        return (
            f"{text.sample(len(embeddings.rows), len(split.test_rows), 'test row')}, "
            f"{_VIEWS[embeddings.learned(self.title).projection]}. Their labels only colour them. "
            + sentences.agreement(self.run.agreement(self.label))
            + (f" {sentences.DISTANCE_AUROC}" if split.is_unknown.any() else "")
        )

    def parts(self, frames: Frames) -> list[Drawing]:
        """The maps and their cards, for a page on which no row can be chosen."""
        rows = self.problem.split.test_rows[self.embeddings.rows]
        cards = self.problem.deck(is_shaded=False).cards(rows)
        data = self.data(with_iterations=True) | {"key": frames.key, "values": frames.values, "isFixed": True}
        return [
            Drawing(FOLDER / "lsmm" / "glide.js", data, "embeddings"),
            Drawing(scripts.FOLDER / "deck.js", cards, "deck"),
        ]

    def chosen(self) -> int | None:
        """The position of the chosen test row, if it is among those drawn."""
        numbers, wanted = self.problem.split.test_rows + 1, self.experiment.settings["view.row"]
        return next((int(row) for row in self.embeddings.rows if numbers[row] == wanted), None)

    def neighbours(self) -> dict[str, Array]:
        """The chosen row's nearest training rows, under each map's kind of distance."""
        if (chosen := self.chosen()) is None:
            return {kind: np.empty(0, dtype=int) for kind in self.kinds}
        found = self.run.neighbours(self.label)
        return {kind: found[kind][chosen] for kind in self.kinds}

    def data(self, *, with_iterations: bool) -> dict[str, Any]:
        """What all frames share, with this one's iterations and the chosen row's neighbours."""
        split, embeddings, chosen = self.problem.split, self.embeddings, self.chosen()
        layouts = embeddings.euclidean(), embeddings.learned(self.title)
        groups, group = self._colours()
        linked = [
            {
                "rows": split.train_rows[rows].tolist(),
                "points": _rounded(layout.training[rows]),
                "hasLabel": split.Y_train[rows, self.label].astype(int).tolist(),
            }
            for layout, rows in zip(layouts, self.neighbours().values(), strict=True)
        ]
        earlier = embeddings.earlier_layouts(self.title) if with_iterations else []
        return {
            "rows": split.test_rows[embeddings.rows].tolist(),
            "unknown": np.flatnonzero(split.is_unknown[embeddings.rows]).tolist(),
            "groups": groups,
            "group": group,
            "labelColour": colours.ACCENT
            if self.experiment.settings["view.colour"] == "label"
            else colours.NEUTRAL,
            "axes": [layout.axis_titles() for layout in layouts],
            "euclidean": _rounded(layouts[0].test),
            "stops": ["Euclidean", *(f"Iteration {n}" for n in embeddings.earlier_iterations()), "Learned"],
            "iterations": [_rounded(layout.test) for layout in earlier],
            "chosen": None if chosen is None else int(split.test_rows[chosen]),
            "linked": linked,
            "cards": self.problem.deck().cards({row for one in linked for row in one["rows"]}),
            "fit": self.fit,
        }

    def _colours(self) -> tuple[list[dict[str, Any]], list[int]]:
        """The groups of point_map.js, and each point's."""
        colour_by, lsmm = self.experiment.settings["view.colour"], self.experiment.method("LSMM")
        members = colour_groups(self.problem, self.embeddings.rows, colour_by, self.label, lsmm)
        # The ring's entry in the legend names the unknown rows.
        groups = [
            {"name": None if name == "unknown" else name, "colour": colour}
            for name, colour in zip(members, _PALETTES.get(colour_by, colours.CATEGORIES), strict=False)
        ]
        return groups, np.argmax(list(members.values()), axis=0).tolist()


def _rounded(points: Array) -> list[list[float]]:
    return points.round(3).tolist()
