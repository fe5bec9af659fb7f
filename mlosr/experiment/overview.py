"""The example experiments that the Overview page offers."""

from dataclasses import dataclass

from mlosr.data.catalogue import CATALOGUE
from mlosr.data.download import is_downloaded
from mlosr.data.encoders import dinov2
from mlosr.data.encoders.hub import HubModel
from mlosr.experiment.settings import Settings


@dataclass(frozen=True)
class StartingPoint:
    """An example experiment, and the page that it opens on."""

    page: str
    about: str
    settings: Settings
    encoder: HubModel | None = None
    """The model that the settings need."""

    def bytes_to_download(self) -> int:
        name = self.settings["data.name"]
        of_data = CATALOGUE[name].n_bytes if name in CATALOGUE and not is_downloaded(name) else 0
        return of_data + (self.encoder.n_bytes if self.encoder and not self.encoder.is_downloaded() else 0)


STARTING_POINTS = {
    "SLAN works": StartingPoint(
        "slan",
        "A spectrum is the sum of its compounds, so an unseen compound leaves a trace.",
        Settings({"data.name": "spectra"}),
    ),
    "Real photographs": StartingPoint(
        "slan",
        "A network tells what is in each landscape, and SLAN looks for trees, which it has never met.",
        Settings(
            {"data.name": "image", "data.sample": 400, "split.unknown": ["trees"], "features.encoder": True}
        ),
        dinov2.FILES,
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
