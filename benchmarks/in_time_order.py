"""Scans in time order: a random cut through a dated collection, with or without a hidden tag.

Run as `python -m benchmarks.in_time_order FOLDER [FIRST_SEED [N_SEEDS]]`.
"""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.preprocessing import MultiLabelBinarizer

from mlosr import BatchDetector, Features, Review, scan_files
from mlosr.detection import summary

COLLECTIONS = ("jser_ja", "sigma_rules", "simonw_links")

_N_LABELLED, _N_BATCH, _N_WORDS = 1200, 500, 80
_FEWEST_ROWS_OF_A_KNOWN_TAG = 5


@dataclass(frozen=True, eq=False)
class Period:
    """Labelled rows and the batch that follows them, each with `date`, `text` and a set of `tags`."""

    labelled: pd.DataFrame
    batch: pd.DataFrame
    hidden: str | None
    new_tags: frozenset[str]
    """The batch's tags that under two labelled rows have."""

    def is_known(self) -> np.ndarray:
        return self.batch["tags"].map(self.new_tags.isdisjoint).to_numpy(bool)

    def new_tags_of(self, rows: np.ndarray) -> set[str]:
        """The new tags that most of these batch rows have. A group that has one is true."""
        counts = self.batch["tags"].iloc[rows].explode().value_counts()
        return set(counts.index[counts > len(rows) / 2]) & self.new_tags


@cache
def collection(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str, keep_default_na=False).drop_duplicates("text")
    table["text"] = [" ".join(text.split()[:_N_WORDS]) for text in table["text"]]
    table["tags"] = [frozenset(filter(None, tags.split("|"))) for tags in table["tags"]]
    return table.sort_values("date", kind="stable", ignore_index=True)


def draw(path: Path, seed: int) -> Period:
    table, random = collection(path), np.random.default_rng(seed)
    cut = random.integers(_N_LABELLED, len(table) - _N_BATCH)
    earlier, batch, hidden = table[:cut], table[cut : cut + _N_BATCH], None
    in_batch = batch["tags"].explode().value_counts()
    if seed % 3:
        hidden = str(random.choice(sorted(in_batch.index[in_batch.between(15, 60)])))
        earlier = earlier[[hidden not in tags for tags in earlier["tags"]]]
    labelled = earlier[-_N_LABELLED:]
    counts = labelled["tags"].explode().value_counts()
    known = frozenset(counts.index[counts >= _FEWEST_ROWS_OF_A_KNOWN_TAG])
    new_tags = frozenset(in_batch.index) - frozenset(counts.index[counts >= 2])
    return Period(labelled.assign(tags=labelled["tags"].map(known.intersection)), batch, hidden, new_tags)


def scan_period(period: Period) -> Review:
    """The scan that a user gets from two files, with every default."""
    with TemporaryDirectory() as folder:
        old, new = Path(folder, "old.csv"), Path(folder, "new.csv")
        tags = ["|".join(sorted(own)) for own in period.labelled["tags"]]
        period.labelled.assign(tags=tags).to_csv(old, index=False)
        period.batch.drop(columns="tags").to_csv(new, index=False)
        return scan_files(old, new, labels="tags", tag_separator="|", warn=False)


def measure(period: Period) -> dict[str, float]:
    scan = scan_period(period).scan
    topics = list(summary.ranked(scan).values())
    true_tags = [period.new_tags_of(topic.rows) for topic in topics]
    are_true = [bool(tags) for tags, topic in zip(true_tags, topics, strict=True) if topic.stands_out]
    is_listed = any(period.hidden in tags for tags in true_tags)

    # The detector alone, on the texts as they are, with no backtest.
    Y = MultiLabelBinarizer().fit_transform(period.labelled["tags"])
    plain = BatchDetector(features=Features()).fit(period.labelled["text"], Y).scan(period.batch["text"])
    plain_tags = [period.new_tags_of(topic.rows) for topic in plain.candidates]
    is_ordinary = period.hidden is None
    return {
        "known flagged": scan.flagged(0.1)[period.is_known()].mean(),
        "ordinary": is_ordinary,
        "false one stands out": is_ordinary and not all(are_true),
        "stand out": len(are_true),
        "of those, true": sum(are_true),
        "hidden": not is_ordinary,
        "hidden listed": is_listed,
        "hidden among several": is_listed and len(topics) > 1,
        "hidden first": len(topics) > 1 and period.hidden in true_tags[0],
        "alone: known flagged": plain.flagged(0.1)[period.is_known()].mean(),
        "alone: false topic": is_ordinary and not all(plain_tags),
        "alone: topics": len(plain_tags),
        "alone: true": sum(map(bool, plain_tags)),
        "alone: hidden listed": any(period.hidden in tags for tags in plain_tags),
    }


def main(folder: str, first_seed: str = "0", n_seeds: str = "18") -> None:
    seeds = range(int(first_seed), int(first_seed) + int(n_seeds))
    lines = {
        (name, seed): measure(draw(Path(folder, f"{name}.csv"), seed))
        for name in COLLECTIONS
        for seed in seeds
    }
    table = pd.DataFrame(lines.values(), pd.MultiIndex.from_tuples(lines)).astype(float)
    ways = {name: "mean" if "flagged" in name else "sum" for name in table}
    print(table.groupby(level=0).agg(ways).T.assign(all=table.agg(ways)).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
