"""The catalogue's set of photographs, whose features and thumbnails are computed once and then kept."""

import contextlib
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from mlosr._core.checks import InputError
from mlosr._core.files import write_atomically
from mlosr._core.progress import report
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.dataset import Dataset
from mlosr.data.download import cache_folder, fetch, needed_members
from mlosr.io.formats.picture import COLOUR_FEATURES, Picture, read_picture

# The number goes up with any change to the features or thumbnails.
_COMPUTED = "computed-2.npz"


def read_photographs(name: str) -> Dataset:
    """A set whose zip holds a table of labels, and then a photograph for each of its rows."""
    kept = cache_folder() / name / _COMPUTED
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _load(kept)
    (archive,) = CATALOGUE[name].files
    table, *photographs = needed_members(fetch(name) / archive.name, archive)
    labels = pd.read_csv(io.BytesIO(table), index_col=0)
    pictures: list[Picture] = []
    for file_name, content in zip(labels.index, photographs, strict=True):
        report("Reading the photographs", len(pictures) / len(photographs))
        pictures.append(read_picture(content, file_name))
    thumbnails, colours = zip(*pictures, strict=True)
    data = Dataset(np.array(colours), labels.to_numpy(), COLOUR_FEATURES, tuple(labels), name, thumbnails)
    # A cache folder may be read-only.
    with contextlib.suppress(InputError):
        _save(data, kept)
    return data


def _save(data: Dataset, path: Path) -> None:
    assert data.pictures is not None
    content = io.BytesIO()
    np.savez(
        content,
        X=data.X,
        Y=data.Y,
        label_names=data.label_names,
        thumbnails=np.frombuffer(b"".join(data.pictures), dtype=np.uint8),
        ends=np.cumsum([len(picture) for picture in data.pictures]),
    )
    write_atomically(path, content.getvalue())


def _load(path: Path) -> Dataset:
    with np.load(io.BytesIO(path.read_bytes())) as arrays:
        pictures = tuple(part.tobytes() for part in np.split(arrays["thumbnails"], arrays["ends"][:-1]))
        label_names = tuple(arrays["label_names"].tolist())
        return Dataset(arrays["X"], arrays["Y"], COLOUR_FEATURES, label_names, pictures=pictures)
