"""From settings to the numbers that the methods see: data set, split, features."""

from dataclasses import dataclass

from mlosr._core.arrays import Matrix
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.slan_protocol import paper_split
from mlosr.data.splits import OpenSetSplit, label_to_blame, open_set_split
from mlosr.experiments.settings import Settings
from mlosr.experiments.sources import complete, load_data

PROBLEM_SECTIONS = ("data", "split", "features", "seed")

_THIN_TRAINING_ROWS = 100


@dataclass(frozen=True, eq=False)
class Problem:
    data: Dataset
    split: OpenSetSplit
    features: Features
    X_train: Matrix
    X_test: Matrix

    def label_index(self, name: str | None) -> int:
        """The position of a known label; that of the commonest for any other name."""
        known = self.split.known_labels
        return known.index(name) if name in known else int(self.split.Y_train.sum(axis=0).argmax())

    def row_counts(self) -> dict[str, int]:
        unknown, has_known = self.split.is_unknown, self.split.Y_test.any(axis=1)
        return {
            "training": len(self.split.train_rows),
            "known-only": int((~unknown).sum()),
            "mixed": int((unknown & has_known).sum()),
            "unknown-only": int((unknown & ~has_known).sum()),
        }

    def cautions(self) -> list[str]:
        """Names the label to blame if the unknown labels leave little to train on."""
        split, n_rows = self.split, len(self.data.Y)
        if len(split.train_rows) >= min(_THIN_TRAINING_ROWS, n_rows / 10) or not split.unknown_labels:
            return []
        label, n_freed = label_to_blame(self.data, split.unknown_labels)
        return [
            f"Only {len(split.train_rows)} of {n_rows:,} rows train. The unknown label {label!r} is most to "
            f"blame: making it known frees {n_freed:,} rows."
        ]


def make_features(settings: Settings) -> Features:
    return Features(kind=settings["features.kind"], n_components=settings["features.components"] or None)


def make_split(settings: Settings) -> OpenSetSplit:
    return _make_split(settings.only("data", "split", "seed"))


def prepare(settings: Settings) -> Problem:
    return _prepare(settings.only(*PROBLEM_SECTIONS))


def protocol_unknown_count(data: Dataset) -> int:
    return (len(data.label_names) + 1) // 2


def batch_label_count(settings: Settings) -> int | None:
    count = settings["split.batch_labels"]
    return count and min(count, protocol_unknown_count(load_data(settings)))


@stage
def _make_split(settings: Settings) -> OpenSetSplit:
    settings = complete(settings)[0]
    data = load_data(settings)
    draw = {"train_size": settings["split.train_share"], "random_state": settings["seed"]}
    if not settings["split.protocol"]:
        return open_set_split(data, unknown_labels=settings["split.unknown"], **draw)
    return paper_split(data, n_batch_labels=batch_label_count(settings), **draw)


@stage
def _prepare(settings: Settings) -> Problem:
    split = make_split(settings)
    report("Preparing the features")
    features = make_features(settings)
    X_train = features.fit_transform(split.X_train)
    return Problem(
        load_data(complete(settings)[0]), split, features, X_train, features.transform(split.X_test)
    )
