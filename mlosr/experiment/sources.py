"""From settings to the data set that they name."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, sample_rows
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.digest import digest as digest_of
from mlosr._core.lazy import cached_property
from mlosr._core.messages import Remedy
from mlosr.data.builtin import BUILT_IN
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.encoders import dinov2, minilm
from mlosr.data.encoders.hub import HubModel
from mlosr.data.feature_columns import has_text
from mlosr.data.loading import load_dataset
from mlosr.data.photographs import with_network_features
from mlosr.data.row_text import row_view_of
from mlosr.data.splits import subsample
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.experiment.uploads import Upload

_DEPENDS_ON_DATA = (
    "data.rows",
    "data.noise",
    "data.sample",
    "split.unknown",
    "split.batch_labels",
    "view.label",
    "view.row",
    "view.metric",
)


@dataclass(frozen=True, eq=False)
class Source:
    """A data set, and what the app says of it."""

    cache_key: object
    """Equal only for the same rows under the same name."""
    data: Dataset
    title: str
    about: str
    credit: str
    row_view: str
    """How a row is shown: as a curve, a picture, a photo, text, words or values."""
    generated: bool = False
    sampled_rows: Array | None = None
    """The positions in the whole set of a subsample's rows."""

    @property
    def row_numbers(self) -> Array:
        """Each row's number in the file or the whole set, counted from 1."""
        return (np.arange(len(self.data.Y)) if self.sampled_rows is None else self.sampled_rows) + 1

    @cached_property
    def has_text(self) -> bool:
        return has_text(self.data.X)

    @property
    def encoder(self) -> HubModel | None:
        """The model that the setting features.encoder turns on. An upload's pictures are encoded as read."""
        if self.row_view == "photo" and self.data.catalogue_name:
            return dinov2.FILES
        return minilm.FILES if self.has_text else None


def open_source(settings: Settings, upload: Upload | None) -> Source:
    name, sample = settings["data.name"], settings["data.sample"]
    if name == UPLOAD:
        return _subsampled(_uploaded(upload, settings["data.digest"]), sample)
    if size := _generated_size(settings):
        return _named(name, size["data.rows"], size["data.noise"])
    return _subsampled(_named(name, None, None), sample)


@stage
def as_network_sees(source: Source) -> Source:
    """A catalogue set of photographs with the network's features in place of its colours."""
    data = with_network_features(source.data, source.row_numbers - 1)
    return replace(source, cache_key=(source.cache_key, dinov2.NAME), data=data)


def fresh_settings(name: str) -> dict[str, Any]:
    """The settings that are reset when this data set is chosen. None stands for the default."""
    sample = CATALOGUE[name].opening_sample if name in CATALOGUE else 0
    return dict.fromkeys(_DEPENDS_ON_DATA) | {"data.sample": sample}


def complete(settings: Settings, source: Source) -> tuple[Settings, list[str]]:
    """The settings with data-dependent defaults filled in, and a warning for each that does not fit."""
    name, data, complaints = settings["data.name"], source.data, []
    values: dict[str, Any] = {"data.rows": None, "data.noise": None} | _generated_size(settings)
    if name != UPLOAD:
        values |= {"data.digest": None, "data.reading": ()}

    unknown = settings["split.unknown"]
    if unknown:
        stale = [label for label in unknown if label not in data.label_names]
        complaints += [
            f"{data.name} has no label {label!r} to hide. Choose one of its own." for label in stale
        ]
        unknown = [label for label in unknown if label not in stale] or None
    values["split.unknown"] = _opening_labels(name, data) if unknown is None else unknown

    if settings["view.label"] not in (None, *data.label_names):
        complaints.append(
            f"{data.name} has no label {settings['view.label']!r} to show. Choose one of its own."
        )
        values["view.label"] = None
    return settings | values, complaints


def _generated_size(settings: Settings) -> dict[str, Any]:
    """The size and noise of a generated set. Any other has none."""
    built_in = BUILT_IN.get(settings["data.name"])
    if built_in is None or not built_in.generated:
        return {}
    opening = {"data.rows": built_in.n_rows, "data.noise": built_in.noise}
    size = {name: default if settings[name] is None else settings[name] for name, default in opening.items()}
    return size | {"data.sample": 0}


@stage
def _named(name: str, n_rows: int | None, noise: float | None) -> Source:
    key, data = (name, n_rows, noise), load_dataset(name, n_rows=n_rows, noise=noise)
    if built_in := BUILT_IN.get(name):
        return Source(
            key, data, built_in.title, built_in.about, built_in.credit, built_in.row_view, built_in.generated
        )
    entry = CATALOGUE[name]
    return Source(key, data, name, entry.about, f"{entry.credit}; licence: {entry.licence}", entry.row_view)


def _uploaded(upload: Upload | None, digest: str | None) -> Source:
    if upload is None:
        raise InputError(
            "These settings are for an uploaded file.", Remedy("give that file with {}", data=None)
        )
    if upload.digest != digest:
        raise InputError(
            f"{upload.file_name} is not the data that these settings are for. Give the same file."
        )
    data = upload.reading.data
    # The digest leaves out the name, which messages quote, the storage, which Features goes by, and pictures.
    key = (UPLOAD, upload.reading.digest, upload.file_name, type(data.X).__name__, digest_of(data.pictures))
    return Source(key, data, upload.file_name, "Your own file.", "", row_view_of(data))


@stage
def _subsampled(source: Source, n_rows: int) -> Source:
    data = subsample(source.data, n_rows)
    rows = sample_rows(len(source.data.Y), len(data.Y))
    return replace(source, cache_key=(source.cache_key, n_rows), data=data, sampled_rows=rows)


def _opening_labels(name: str, data: Dataset) -> tuple[str, ...]:
    if name in BUILT_IN:
        return BUILT_IN[name].unknown_labels
    if name in CATALOGUE and CATALOGUE[name].unknown_labels:
        return CATALOGUE[name].unknown_labels
    # A label on very few rows leaves nothing to detect, and one on very many leaves little to train on.
    if len(data.label_names) <= 2:
        return ()
    count = 3 if len(data.label_names) >= 10 else 1
    nearest = sorted(abs(data.Y.mean(axis=0) - 0.25 / count).argsort(kind="stable")[:count])
    return tuple(data.label_names[column] for column in nearest)
