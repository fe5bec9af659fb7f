"""Experiments worth opening first."""

from dataclasses import dataclass

from mlosr.workbench.settings import Settings


@dataclass(frozen=True)
class StartingPoint:
    page: str
    about: str
    settings: Settings


STARTING_POINTS = {
    "SLAN works": StartingPoint(
        "slan",
        "A spectrum is the sum of its compounds, so an unseen compound leaves a trace.",
        Settings({"data.name": "spectra"}),
    ),
    "SLAN struggles": StartingPoint(
        "slan",
        "On real genes, with function Class11 hidden, its vote is close to chance.",
        Settings({"data.name": "yeast", "split.unknown": ["Class11"]}),
    ),
    "LSMM helps": StartingPoint(
        "lsmm",
        "Each label runs in its own direction, so each gains from its own distance.",
        Settings({"data.name": "stripes", "lsmm.lambda1": 0.01}),
    ),
}
