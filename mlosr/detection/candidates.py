"""Candidate labels: groups of suspicious rows that share the features which make them suspicious."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import non_negative_factorization
from sklearn.preprocessing import normalize

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.progress import report

_TASK = "Looking for candidate labels"
_N_PARTS = 8
_N_ROUNDS = 10
_STEPS_PER_ROUND = 10
_FEWEST_ROWS = 10
_MOST_FEATURES = 2000
_N_TOP_COLUMNS = 8
_SAME_DIRECTION = 0.9


@dataclass(frozen=True, eq=False)
class Group:
    """Suspicious rows that are alike, and the features that they share."""

    rows: Array
    """Positions in the batch, the most typical first."""
    top_columns: Array
    """The columns that set the group apart, the most distinctive first."""
    profile: Array
    """The group's mean less that of the known rows."""


@stage
def find_groups(batch: Matrix, suspects: Array, known: Matrix, seed: int) -> tuple[Group, ...]:
    """Groups of the batch rows at the positions `suspects`, the largest first. A row is in one at most."""
    report(_TASK, 0.0)
    if len(suspects) < _FEWEST_ROWS:
        return ()
    amounts, usual = _as_amounts(batch, known)
    means = amounts[suspects].mean(axis=0)
    weights = _excess(means, usual) ** 2
    telling = _largest(weights * means, _MOST_FEATURES)
    if not telling.size:
        return ()
    weighted = amounts[suspects][:, telling] * weights[telling]
    weighted = (weighted.tocsr() if sparse.issparse(weighted) else weighted) / weighted.max()
    batch_surplus = amounts.sum(axis=0) - amounts.shape[0] * usual

    groups = []
    for members in _merge_alike(_split(weighted, seed), weighted):
        rows = suspects[members]
        means = amounts[rows].mean(axis=0)
        distinctness = _excess(means, usual) * (means - usual)
        top_columns = _largest(distinctness, _N_TOP_COLUMNS)
        # False alarms form groups too, but their features are no more common in the batch than before.
        own_surplus = len(rows) * (means - usual)
        is_surplus = distinctness[top_columns] @ (batch_surplus - own_surplus / 2)[top_columns] > 0
        if len(rows) >= _FEWEST_ROWS and is_surplus:
            typical_first = rows[np.argsort(-(normalize(amounts[rows]) @ distinctness), kind="stable")]
            columns = np.array(list(dict.fromkeys(top_columns % known.shape[1])))
            groups.append(Group(typical_first, columns, batch[rows].mean(axis=0) - known.mean(axis=0)))
    return tuple(sorted(groups, key=lambda group: -len(group.rows)))


def _as_amounts(batch: Matrix, known: Matrix) -> tuple[Matrix, Array]:
    """The batch as amounts of at least zero, and the known rows' mean amounts.

    Unless the features are amounts already, each becomes two: how far it is high, and how far low.
    """
    is_signed = min(batch.min(), known.min()) < 0
    if sparse.issparse(known):
        if is_signed:
            batch, known = (sparse.hstack([X, -X], format="csr").maximum(0) for X in (batch, known))
    elif is_signed or np.median(known.min(axis=0)) > 0:
        centre = known.mean(axis=0)
        batch, known = (np.hstack([X - centre, centre - X]).clip(0) for X in (batch, known))
    return batch, known.mean(axis=0)


def _excess(means: Array, usual: Array) -> Array:
    """From 0, for an amount that is no more than usual, to 1, for one that no known row has."""
    return np.divide(means - usual, means + usual, out=np.zeros_like(means), where=means > usual)


def _largest(values: Array, count: int) -> Array:
    order = np.argsort(-values, kind="stable")[:count]
    return order[values[order] > 0]


def _split(weighted: Matrix, seed: int) -> list[Array]:
    """Factorises the rows into additive parts, and gives each part the rows in which it is strongest."""
    n_parts = min(_N_PARTS, *weighted.shape)
    strengths: Any = None
    parts: Any = None
    for done in range(_N_ROUNDS):
        report(_TASK, done / _N_ROUNDS)
        strengths, parts, _ = non_negative_factorization(
            weighted,
            strengths,
            parts,
            n_parts,
            init="custom" if done else "nndsvd",
            tol=0,
            max_iter=_STEPS_PER_ROUND,
            random_state=seed,
        )
    strengths = strengths * np.linalg.norm(parts, axis=1)
    strongest = strengths.argmax(axis=1)
    return [
        np.flatnonzero((strongest == part) & (strength > strength.max() / 4))
        for part, strength in enumerate(strengths.T)
    ]


def _merge_alike(groups: list[Array], weighted: Matrix) -> list[Array]:
    """Joins groups that look the same, as one label is cut up when there are parts to spare."""
    merged: list[Array] = []
    for rows in sorted(filter(len, groups), key=len, reverse=True):
        directions = normalize([weighted[members].mean(axis=0) for members in [rows, *merged]])
        likeness = directions[1:] @ directions[0]
        if merged and likeness.max() > _SAME_DIRECTION:
            merged[likeness.argmax()] = np.union1d(merged[likeness.argmax()], rows)
        else:
            merged.append(rows)
    return merged
