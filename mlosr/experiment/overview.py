"""Experiments worth opening first."""

from dataclasses import dataclass

from mlosr.data.catalogue import CATALOGUE
from mlosr.data.download import is_at_hand
from mlosr.experiment.settings import Settings


@dataclass(frozen=True)
class StartingPoint:
    page: str
    about: str
    settings: Settings

    def bytes_to_download(self) -> int:
        name = self.settings["data.name"]
        return CATALOGUE[name].n_bytes if name in CATALOGUE and not is_at_hand(name) else 0


STARTING_POINTS = {
    "SLAN works": StartingPoint(
        "slan",
        "A spectrum is the sum of its compounds, so an unseen compound leaves a trace.",
        Settings({"data.name": "spectra"}),
    ),
    "Real photographs": StartingPoint(
        "slan",
        "Trained on landscapes by day, SLAN finds sunsets strange by their colours.",
        Settings({"data.name": "image"}),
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
