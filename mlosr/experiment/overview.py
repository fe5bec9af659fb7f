"""The example experiments that the Overview page offers."""

from dataclasses import dataclass

from mlosr.data.catalogue import CATALOGUE
from mlosr.data.download import is_downloaded
from mlosr.experiment.settings import Settings


@dataclass(frozen=True)
class StartingPoint:
    """An example experiment, and the page that it opens on."""

    page: str
    about: str
    settings: Settings

    def bytes_to_download(self) -> int:
        name = self.settings["data.name"]
        return CATALOGUE[name].n_bytes if name in CATALOGUE and not is_downloaded(name) else 0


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
