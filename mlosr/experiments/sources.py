"""From settings to the data set that they name."""

from dataclasses import dataclass
from typing import Any

from mlosr._core.cache import stage
from mlosr.data.builtin import BUILT_IN
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.loading import load_dataset
from mlosr.data.slan_protocol import paper_subset
from mlosr.data.splits import subsample
from mlosr.experiments import uploads
from mlosr.experiments.parameters import UPLOAD
from mlosr.experiments.row_text import row_view_of
from mlosr.experiments.settings import Settings

DEPENDS_ON_DATA = (
    "data.rows",
    "data.noise",
    "data.sample",
    "split.unknown",
    "split.batch_labels",
    "view.label",
    "view.row",
)
"""The settings that start afresh when another data set is chosen."""


@dataclass(frozen=True)
class Source:
    title: str
    about: str
    credit: str
    row_view: str
    generated: bool


def describe_source(name: str) -> Source:
    if name in BUILT_IN:
        built_in = BUILT_IN[name]
        return Source(built_in.title, built_in.about, built_in.credit, built_in.row_view, built_in.generated)
    if name == UPLOAD:
        upload = uploads.held()
        return Source(upload.file_name, "Your own file.", "", row_view_of(upload.reading.data), False)
    entry = CATALOGUE[name]
    return Source(name, entry.about, f"{entry.credit}; licence: {entry.licence}", entry.row_view, False)


def load_data(settings: Settings) -> Dataset:
    if settings["data.name"] == UPLOAD:
        # Before the cache, which would otherwise answer anyone who knew the digest.
        uploads.check_held(settings["data.digest"])
    return _select(settings.only("data"), settings["split.protocol"])


@stage
def _load(name: str, n_rows: int | None, noise: float | None) -> Dataset:
    return load_dataset(name, n_rows=n_rows, noise=noise)


@stage
def _select(settings: Settings, protocol: bool) -> Dataset:
    name = settings["data.name"]
    data = (
        uploads.held().reading.data
        if name == UPLOAD
        else _load(name, settings["data.rows"], settings["data.noise"])
    )
    data = subsample(data, settings["data.sample"])
    return paper_subset(data) if protocol else data


def complete(settings: Settings) -> tuple[Settings, list[str]]:
    """Fills in the defaults that depend on the data. What does not fit it is passed over, and named."""
    name, complaints = settings["data.name"], []
    values: dict[str, Any] = {"data.rows": None, "data.noise": None}
    if name != UPLOAD:
        settings |= {"data.digest": None, "data.reading": ()}
    if describe_source(name).generated:
        opening = {"data.rows": BUILT_IN[name].n_rows, "data.noise": BUILT_IN[name].noise}
        values = {key: opening[key] if settings[key] is None else settings[key] for key in opening}
        values["data.sample"] = 0
    data = load_data(settings | values | {"split.protocol": False})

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


def _opening_labels(name: str, data: Dataset) -> tuple[str, ...]:
    if name in BUILT_IN:
        return BUILT_IN[name].unknown_labels
    # A label on very few rows leaves nothing to detect, and one on very many leaves little to train on.
    shares = data.Y.mean(axis=0)
    count = 3 if len(shares) >= 10 else 1
    nearest = sorted(abs(shares - 0.25 / count).argsort(kind="stable")[: count * (len(shares) > 2)])
    return tuple(data.label_names[column] for column in nearest)
