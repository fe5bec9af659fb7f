"""The public data sets that are known by name."""

import json
from collections.abc import Iterable, Sequence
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
    members: tuple[str, ...] = ()
    """For a zip that its server packs anew each time: the files that are needed, below its top folder.

    The checksum is then of their contents in this order, and the size is only roughly the zip's.
    """


@dataclass(frozen=True)
class PaperSteps:
    """What the papers' experiments do to one set alone. The SLAN paper's are inferred from its Table 1."""

    slan_label_dropped_first: str | None = None
    """It goes before the rare labels do, and with it the unlabelled rows and then the all-zero features."""
    slan_label_dropped_last: str | None = None
    """It goes after the rare labels, and with it the unlabelled rows."""
    slan_dropped_features: Sequence[str] = ()
    lsmm_dropped_features: Sequence[str] = ()
    lsmm_pca: bool = True
    has_papers_features: bool = True
    """False if we compute the features ourselves, so that the published figures are only a guide."""


@dataclass(frozen=True)
class Entry:
    """A public data set's description, shape and files."""

    about: str
    credit: str
    licence: str
    n_rows: int
    n_features: int
    n_labels: int
    row_view: Literal["words", "text", "values", "photo"]
    """How to show a row: as the words that name its non-zero features, raw text, numbers or a thumbnail."""
    files: tuple[RemoteFile, ...]
    labels_first: bool = False
    """Whether the labels are the first columns. The headers of llog and medical are wrong on this."""
    unknown_labels: tuple[str, ...] = ()
    """The labels that the app hides at first. Without any, it picks some by how common they are."""
    opening_sample: int = 0
    """The size of the subsample that the app takes when the set is chosen, or 0 for every row."""
    paper_steps: PaperSteps = PaperSteps()

    @property
    def n_bytes(self) -> int:
        return sum(file.n_bytes for file in self.files)


def _remote_file(members: Iterable[tuple[str, int]] = (), **fields: Any) -> RemoteFile:
    """In the listing, a member is a pattern of names and how many it stands for, numbered from 1."""
    names = (pattern.format(number + 1) for pattern, count in members for number in range(count))
    return RemoteFile(members=tuple(names), **fields)


def _entry(files: list[dict[str, Any]], unknown_labels: Iterable[str] = (), **fields: Any) -> Entry:
    remote_files = tuple(_remote_file(**file) for file in files)
    steps = PaperSteps(**fields.pop("paper_steps", {}))
    return Entry(files=remote_files, unknown_labels=tuple(unknown_labels), paper_steps=steps, **fields)


_LISTING = resources.files("mlosr.data").joinpath("catalogue.json").read_text(encoding="utf-8")
CATALOGUE: dict[str, Entry] = {name: _entry(**fields) for name, fields in json.loads(_LISTING).items()}


def paper_steps(catalogue_name: str | None) -> PaperSteps:
    """The steps for this entry. Data from anywhere else takes none."""
    return CATALOGUE[catalogue_name].paper_steps if catalogue_name in CATALOGUE else PaperSteps()
