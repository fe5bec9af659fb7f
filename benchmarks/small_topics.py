"""The small-topics protocol: a new label is a few dozen rows, and the known labels' shares have moved."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mlosr import Dataset, load_dataset
from mlosr._core.arrays import Array
from mlosr.data.drift import drifted_sample
from mlosr.data.splits import take_rows

DRIFT = 0.7


@dataclass(frozen=True, eq=False)
class Draw:
    """Training rows, a batch, and which batch rows have each of two hidden labels."""

    X_train: Any
    Y_train: Array
    X_batch: Any
    hidden: Array

    def judge(self, groups: list[Array]) -> tuple[float, int]:
        """The share of the hidden labels that are on most rows of a group, and how many groups are extra."""
        shares = [self.hidden[rows].mean(axis=0) for rows in groups]
        found = {int(share.argmax()) for share in shares if share.max(initial=0) > 0.5}
        return len(found) / 2, len(groups) - len(found)


@cache
def prepared(name: str) -> Dataset:
    """The set without repeated texts and unlabelled rows."""
    data = load_dataset(name, n_rows={"spectra": 4000, "digits": 4000, "goemotions": 6000}.get(name))
    labels = np.flatnonzero(data.Y.sum(axis=0) >= (30 if name == "projects" else 1))
    is_kept = data.Y[:, labels].any(axis=1)
    if isinstance(data.X, pd.DataFrame):
        is_kept &= ~data.X.duplicated().to_numpy()
    rows, names = np.flatnonzero(is_kept), tuple(data.label_names[label] for label in labels)
    return replace(data, X=take_rows(data.X, rows), Y=data.Y[np.ix_(rows, labels)], label_names=names)


def draw(name: str, seed: int, n_new: int, drift: float) -> Draw:
    """`n_new` is the number of batch rows with each hidden label."""
    data, random = prepared(name), np.random.default_rng(seed)
    Y = data.Y[:, random.choice(data.Y.shape[1], 36, replace=False)] if name == "banking77" else data.Y
    rows = np.flatnonzero(Y.any(axis=1))
    counts = Y.sum(axis=0)
    eligible = np.flatnonzero((counts >= 40) & (counts <= 0.12 * len(rows)))
    # A set whose labels are all common serves only for batches with nothing new, and hides none.
    unknown = random.choice(eligible, 2, replace=False) if len(eligible) >= 2 else eligible[:0]
    hidden, known = Y[:, unknown], np.delete(Y, unknown, axis=1)
    free = random.permutation(rows[~hidden[rows].any(axis=1)])
    training, rest = np.split(free, [min(1200, int(0.6 * len(free)))])
    old = rest[drifted_sample(known[rest], 800, drift, random)] if drift else rest[:800]
    new = [random.permutation(np.flatnonzero(column))[:n_new] for column in hidden.T]
    batch = random.permutation(np.unique(np.concatenate([old, *new])))
    return Draw(take_rows(data.X, training), known[training], take_rows(data.X, batch), hidden[batch])
