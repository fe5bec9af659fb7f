"""The map of labelled and new rows, as data for map.js, and those rows as cards.

A row's id is its position in the batch. The labelled rows are counted on from there.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, sample_rows, squared_distances
from mlosr._core.cache import stage
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.row_text import row_view_of, shortened
from mlosr.data.term_counts import remembering_terms
from mlosr.detection import summary
from mlosr.detection.batch.features import pool
from mlosr.detection.scan import Scan
from mlosr.detection.unfamiliar_patches import familiar_patches
from mlosr.drawing.cards import Card, Deck
from mlosr.drawing.scripts import packed
from mlosr.scan.batch_tags import BatchTags
from mlosr.scan.inputs import Pair
from mlosr.scan.layout import neighbour_layout

MAP_SCRIPT = Path(__file__).with_name("map.js")

_MOST_ROWS_OF_A_FILE = 1500
_MOST_ROWS_OF_GROUPS = 1200
_LONGEST_TEXT = 320
_LONGEST_FEATURE = 20
_CLUMP_RADIUS = 0.06
"""As a share of the map's width."""


@dataclass(frozen=True, eq=False)
class ScanMap:
    """The rows that are drawn, by ascending id, and their places."""

    ids: Array
    places: Array
    n_new: int
    n_labelled: int

    @classmethod
    def of(cls, pair: Pair, scan: Scan, encoder: str | None) -> "ScanMap":
        """Lays out a sample of the rows. The scan affects the sample, but not the coordinates."""
        n_new, n_labelled = len(scan.scores), len(pair.labelled.Y)
        new, labelled = _sample_of_batch(scan), sample_rows(n_labelled, _MOST_ROWS_OF_A_FILE)
        compared = pair.compared
        with remembering_terms(compared.labelled):
            places = _places(
                compared.labelled.X, compared.batch.X, np.append(n_labelled + new, labelled), encoder
            )
        return cls(np.append(new, n_new + labelled), places, n_new, n_labelled)

    def around(self, row_id: int, count: int) -> Array:
        """The ids of a drawn row and of those nearest to it on the map."""
        is_row = self.ids == row_id
        distances = np.linalg.norm(self.places - self.places[is_row], axis=1)
        return self.ids[np.lexsort((distances, ~is_row))[:count]]

    def how_to_read(self) -> str:
        words = "Rows that are alike lie together; sizes and gaps mean little. Point at a row, or click it."
        n_new = int((self.ids < self.n_new).sum())
        if len(self.ids) == self.n_new + self.n_labelled:
            return words
        favour = ", those of topics and leads first" if n_new < self.n_new else ""
        return (
            f"{words} Drawn are {len(self.ids) - n_new:,} of {self.n_labelled:,} labelled rows "
            f"and {n_new:,} of {self.n_new:,} new ones{favour}."
        )


def group_title(scan: Scan, number: int) -> str:
    return f"Topic {number}" if number <= len(scan.candidates) else f"Lead {number}"


def map_data(row_map: ScanMap, scan: Scan, rate: float) -> dict[str, Any]:
    """What map.js draws. `pValues` are those of the first points, which are the new rows."""
    x, y = row_map.places.round(2).T.tolist()
    return {
        "x": x,
        "y": y,
        "rows": row_map.ids.tolist(),
        "pValues": packed(scan.p_values[row_map.ids[row_map.ids < row_map.n_new]]),
        "rate": rate,
        "groups": [_named_group(row_map, scan, number) for number in summary.groups(scan)],
    }


def with_status(group: dict[str, Any], status: str, label: str | None) -> dict[str, Any]:
    """One of the groups in `map_data`, named by the decision on it."""
    if label is not None:
        return group | {"title": shortened(label, _LONGEST_FEATURE), "words": f"{group['number']}: ✓ {label}"}
    if status == "undecided":
        return group
    return group | {"words": f"{group['number']}: {status}", "colour": "var(--neutral)"}


def cards(pair: Pair, ids: Iterable[int], distinctive: Sequence[str] = ()) -> list[Card]:
    return _cards(*_files(pair), ids, distinctive)


def cards_as_json(pair: Pair, row_map: ScanMap) -> bytes:
    """The cards of the map's rows, for deck.js."""
    return _cards_as_json(*_files(pair), row_map.ids)


@dataclass(frozen=True, eq=False)
class _File:
    kind: str
    data: Dataset
    positions: Array
    texts: list[str] | None
    own_tags: BatchTags | None = None


def _files(pair: Pair) -> tuple[_File, _File]:
    return (
        _File("New", pair.batch, pair.batch_rows, pair.batch_texts, pair.batch_tags),
        _File("Labelled", pair.labelled, pair.labelled_rows, pair.labelled_texts),
    )


@stage
def _cards_as_json(new: _File, labelled: _File, ids: Array) -> bytes:
    return json.dumps(_cards(new, labelled, ids, is_shaded=False)).encode()


def _cards(
    new: _File,
    labelled: _File,
    ids: Iterable[int],
    distinctive: Sequence[str] = (),
    *,
    is_shaded: bool = True,
) -> list[Card]:
    decks = {
        file: Deck(file.data, row_view_of(file.data), file.positions + 1, telling_columns=distinctive)
        for file in (new, labelled)
    }
    if is_shaded and new.data.patches:
        decks[new] = replace(decks[new], familiar=familiar_patches(labelled.data.patches))
    n_new, made = len(new.positions), []
    for row_id in map(int, ids):
        file, row = (new, row_id) if row_id < n_new else (labelled, row_id - n_new)
        card = decks[file].cards([row])[0]
        if file.texts and "text" in card:
            card["text"] = shortened(file.texts[row], _LONGEST_TEXT)
        if tags := file.own_tags:
            card["labels"] = [[tag, "known" if tag in tags.known else "unknown"] for tag in tags.of_rows[row]]
        made.append(card | {"row": row_id, "title": f"{file.kind} row {file.positions[row] + 1}"})
    return made


@stage
def _places(X: Any, X_new: Any, rows: Array, encoder: str | None) -> Array:
    # Fitted to both files, so that the batch's new words count.
    return neighbour_layout(Features(encoder=encoder).fit_transform(pool(X, X_new))[rows])


def _sample_of_batch(scan: Scan) -> Array:
    """The groups' rows, and others at random. If the groups have too many rows, the largest are cut."""
    priority = 1 + np.random.default_rng(0).permutation(len(scan.scores))
    rank_in_group = np.full(len(priority), np.inf)
    for group in summary.groups(scan).values():
        rank_in_group[group.rows] = np.arange(len(group.rows))
    kept = np.argsort(rank_in_group, kind="stable")[:_MOST_ROWS_OF_GROUPS]
    priority[kept[np.isfinite(rank_in_group[kept])]] = 0
    return np.sort(np.argsort(priority, kind="stable")[:_MOST_ROWS_OF_A_FILE])


def _named_group(row_map: ScanMap, scan: Scan, number: int) -> dict[str, Any]:
    """A group's drawn rows, and its name, placed above their densest part."""
    group, is_lead = summary.groups(scan)[number], number > len(scan.candidates)
    is_member = np.isin(row_map.ids, group.rows)
    places = row_map.places[is_member]
    is_near = squared_distances(places, places) <= (_CLUMP_RADIUS * np.ptp(row_map.places)) ** 2
    np.fill_diagonal(is_near, True)
    clump = places[is_near[is_near.sum(axis=1).argmax()]]
    title = group_title(scan, number)
    features = ", ".join([name for name in group.top_features if len(name) <= _LONGEST_FEATURE][:2])
    return {
        "number": number,
        "title": title,
        "words": f"{title if is_lead else number}: {features}" if features else title,
        "rows": row_map.ids[is_member].tolist(),
        "x": clump[:, 0].mean(),
        "y": clump[:, 1].max(),
        **({"colour": "var(--neutral)"} if scan.drifts and not group.stands_out else {}),
    }
