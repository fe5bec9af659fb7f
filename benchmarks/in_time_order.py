"""The protocol for batches in time order: a random cut through a dated collection, perhaps with a tag hidden."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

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
