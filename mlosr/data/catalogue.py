"""The public data sets that are known by name."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from typing import Any, Literal


@dataclass(frozen=True)
class RemoteFile:
    """One file of a data set: where it is, and its checksum and size."""

    name: str
    url: str
    sha256: str
    n_bytes: int


@dataclass(frozen=True)
class Entry:
    """A public data set's description, shape and files."""

    about: str
    credit: str
    licence: str
    n_rows: int
    n_features: int
    n_labels: int
    row_view: Literal["words", "text", "values"]
    """How to show a row: as the words that name its non-zero features, as raw text, or as numbers."""
    files: tuple[RemoteFile, ...]
    labels_first: bool = False
    """Whether the labels are the first columns. The headers of llog and medical are wrong on this."""
    unknown_labels: tuple[str, ...] = ()
    """The labels that the app hides at first. Without any, it picks some by how common they are."""
    opening_sample: int = 0
    """The size of the subsample that the app takes when the set is chosen, or 0 for every row."""

    @property
    def n_bytes(self) -> int:
        return sum(file.n_bytes for file in self.files)


def _entry(files: list[dict[str, Any]], unknown_labels: Iterable[str] = (), **fields: Any) -> Entry:
    remote_files = tuple(RemoteFile(**file) for file in files)
    return Entry(files=remote_files, unknown_labels=tuple(unknown_labels), **fields)


_LISTING = resources.files("mlosr.data").joinpath("catalogue.json").read_text(encoding="utf-8")
CATALOGUE: dict[str, Entry] = {name: _entry(**fields) for name, fields in json.loads(_LISTING).items()}
