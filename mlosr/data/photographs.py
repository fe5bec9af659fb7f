"""The catalogue's set of photographs, whose features and thumbnails are computed once and then kept."""

import contextlib
import io
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.files import write_atomically
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.download import cache_folder, fetch, needed_members
from mlosr.data.encoders.pictures import NETWORK
from mlosr.io.formats.picture import COLOURS, PictureFile

# The numbers go up with any change to the features or thumbnails.
_COMPUTED, _ENCODED = "computed-2.npz", "dinov2-1"
_UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


def read_photographs(name: str) -> Dataset:
    """A set whose zip holds a table of labels, and then a photograph for each of its rows."""
    kept = cache_folder() / name / _COMPUTED
    with contextlib.suppress(*_UNREADABLE):
        return _load(kept)
    labels, files = unpack(name)
    thumbnails, colours, _ = zip(*COLOURS.read_all(files, len(files), "Reading the photographs"), strict=True)
    data = Dataset(
        np.array(colours), labels.to_numpy(), COLOURS.feature_names, tuple(labels), name, thumbnails
    )
    _write(
        kept,
        X=data.X,
        Y=data.Y,
        label_names=data.label_names,
        thumbnails=np.frombuffer(b"".join(thumbnails), dtype=np.uint8),
        ends=np.cumsum([len(picture) for picture in thumbnails]),
    )
    return data


def with_network_features(data: Dataset, rows: Array) -> Dataset:
    """A catalogue set's photographs, which are these rows of the whole set, as the network sees them.

    Each has a file of its own, so that a sample costs only its share, and cancelling loses nothing.
    """
    assert data.catalogue_name is not None
    paths = {row: cache_folder() / data.catalogue_name / _ENCODED / f"{row}.npz" for row in rows.tolist()}
    encoded = {}
    for row, path in paths.items():
        with contextlib.suppress(*_UNREADABLE), np.load(io.BytesIO(path.read_bytes())) as arrays:
            encoded[row] = arrays["features"], arrays["patches"]
    if missing := [row for row in paths if row not in encoded]:
        _, files = unpack(data.catalogue_name)
        read = NETWORK.read_all((files[row] for row in missing), len(missing), "Looking at the photographs")
        for row, picture in zip(missing, read, strict=True):
            encoded[row] = picture.features, picture.patches
            _write(paths[row], features=picture.features, patches=picture.patches)
    features, patches = zip(*(encoded[row] for row in paths), strict=True)
    return replace(
        data, X=np.array(features, dtype=np.float64), feature_names=NETWORK.feature_names, patches=patches
    )


def unpack(name: str) -> tuple[pd.DataFrame, list[PictureFile]]:
    """The table of labels, and the file of each of its rows."""
    (archive,) = CATALOGUE[name].files
    table, *photographs = needed_members(fetch(name) / archive.name, archive)
    labels = pd.read_csv(io.BytesIO(table), index_col=0)
    return labels, [PictureFile(*file) for file in zip(labels.index, photographs, strict=True)]


def _write(path: Path, **arrays: Any) -> None:
    content = io.BytesIO()
    np.savez(content, **arrays)
    # A cache folder may be read-only.
    with contextlib.suppress(InputError, OSError):
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content.getvalue())


def _load(path: Path) -> Dataset:
    with np.load(io.BytesIO(path.read_bytes())) as arrays:
        pictures = tuple(part.tobytes() for part in np.split(arrays["thumbnails"], arrays["ends"][:-1]))
        label_names = tuple(arrays["label_names"].tolist())
        return Dataset(arrays["X"], arrays["Y"], COLOURS.feature_names, label_names, pictures=pictures)
