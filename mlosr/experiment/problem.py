"""From settings to the numbers that the methods see: data set, split, features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.digest import digest
from mlosr._core.progress import report
from mlosr._core.wording import counted
from mlosr.data.cell_errors import naming_cells
from mlosr.data.dataset import Dataset
from mlosr.data.encoders import minilm
from mlosr.data.features import Features
from mlosr.data.slan_protocol import paper_split, paper_subset_and_rows
from mlosr.data.splits import OpenSetSplit, costliest_label, is_limited_by_share, open_set_split
from mlosr.detection.unfamiliar_patches import familiar_patches
from mlosr.drawing.cards import Deck
from mlosr.experiment.settings import Settings
from mlosr.experiment.sources import Source, as_network_sees

_THIN_TRAINING_ROWS = 100


@dataclass(frozen=True, eq=False)
class Problem:
    """A split of a data set, with its rows turned into numbers."""

    cache_key: object
    data: Dataset
    row_view: str
    split: OpenSetSplit
    features: Features
    X_train: Matrix
    X_test: Matrix
    row_numbers: Array
    """The number under which each row of `data` is shown: its row in the file, counted from 1."""
    train_share: float
    by_protocol: bool

    def label_index(self, name: str | None) -> int:
        """The position of a known label, or that of the commonest for any other name."""
        known = self.split.known_labels
        return known.index(name) if name in known else int(self.split.Y_train.sum(axis=0).argmax())

    def deck(self, *, is_shaded: bool = True) -> Deck:
        """The rows' cards, on which the test rows' photographs are shaded where they are unfamiliar."""
        patches, training = self.data.patches, self.split.train_rows
        familiar = familiar_patches([patches[row] for row in training]) if patches and is_shaded else None
        return Deck(
            self.data,
            self.row_view,
            self.row_numbers,
            self.split.unknown_labels,
            familiar=familiar,
            training_rows=training,
        )

    def row_counts(self) -> dict[str, int]:
        unknown, has_known = self.split.is_unknown, self.split.Y_test.any(axis=1)
        return {
            "training": len(self.split.train_rows),
            "known-only": int((~unknown).sum()),
            "mixed": int((unknown & has_known).sum()),
            "unknown-only": int((unknown & ~has_known).sum()),
            "left out": len(self.data.Y) - len(self.split.train_rows) - len(self.split.test_rows),
        }

    def cautions(self) -> list[str]:
        """A warning if there are few training rows, which names the cause."""
        split, n_rows = self.split, len(self.data.Y)
        if len(split.train_rows) >= min(_THIN_TRAINING_ROWS, n_rows / 10) or not split.unknown_labels:
            return []
        return [f"Only {len(split.train_rows)} of {n_rows:,} rows train. {self._why_few_train()}"]

    def _why_few_train(self) -> str:
        hidden = self.split.unknown_labels
        has_unknown = self.data.Y[:, np.isin(self.data.label_names, hidden)].sum(axis=1) > 0
        if is_limited_by_share(self.train_share, has_unknown):
            return f"The training share is {self.train_share:g}: raise it in the data choices."
        ruled_out = counted(has_unknown.sum(), "row")
        if self.by_protocol:
            return f"The protocol's labels are on {ruled_out}. Try another seed, or choose them yourself."
        label, n_freed = costliest_label(self.data, hidden)
        if not n_freed:
            return (
                f"The unknown labels are on {ruled_out}, and none stands alone. Make several of them known."
            )
        return (
            f"The unknown label {label!r} is most to blame: making it known frees {counted(n_freed, 'row')}."
        )


@dataclass(frozen=True, eq=False)
class _SplitData:
    """A split before its features are fitted. It is cached apart, so changing the features reuses it."""

    cache_key: object
    data: Dataset
    split: OpenSetSplit
    row_numbers: Array
    train_share: float
    by_protocol: bool


def make_problem(source: Source, settings: Settings) -> Problem:
    features = {"kind": settings["features.kind"], "n_components": settings["features.components"] or None}
    if settings["features.encoder"] and source.encoder is minilm.FILES:
        features["encoder"] = minilm.NAME
    elif settings["features.encoder"] and source.encoder:
        source = as_network_sees(source)
    return _featurised(_split_data(source, settings.only("split", "seed")), source.row_view, features)


def protocol_unknown_count(source: Source) -> int:
    """How many labels the SLAN paper's protocol hides."""
    return (len(_paper_subset(source)[0].label_names) + 1) // 2


def batch_label_count(source: Source, wanted: int | None) -> int | None:
    """The paper's #label, cut to what the data allows."""
    return wanted and min(wanted, protocol_unknown_count(source))


@stage
def _paper_subset(source: Source) -> tuple[Dataset, Array]:
    """The data that the SLAN paper's protocol keeps, and its rows' numbers."""
    data, rows = paper_subset_and_rows(source.data)
    return data, source.row_numbers[rows]


@stage
def _split_data(source: Source, settings: Settings) -> _SplitData:
    draw = {"train_size": settings["split.train_share"], "random_state": settings["seed"]}
    if settings["split.protocol"]:
        data, numbers = _paper_subset(source)
        split = paper_split(
            data, n_batch_labels=batch_label_count(source, settings["split.batch_labels"]), **draw
        )
    else:
        data, numbers = source.data, source.row_numbers
        thinning = {"new_share": settings["split.new_share"], "drift": settings["split.drift"]}
        split = open_set_split(data, unknown_labels=settings["split.unknown"], **thinning, **draw)
    key = digest((source, settings))
    return _SplitData(key, data, split, numbers, settings["split.train_share"], settings["split.protocol"])


@stage
def _featurised(division: _SplitData, row_view: str, arguments: dict[str, Any]) -> Problem:
    report("Preparing the features")
    features, split = Features(**arguments), division.split
    with naming_cells(division.data, division.row_numbers):
        X_train, X_test = features.fit_transform(split.X_train), features.transform(split.X_test)
    return Problem(
        cache_key=(division.cache_key, arguments),
        data=division.data,
        row_view=row_view,
        split=split,
        features=features,
        X_train=X_train,
        X_test=X_test,
        row_numbers=division.row_numbers,
        train_share=division.train_share,
        by_protocol=division.by_protocol,
    )
