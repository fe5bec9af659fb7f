"""Nearest neighbours under local metrics, where each group of references has a space of its own."""

import numpy as np

from mlosr._core.arrays import Array, read_only, row_blocks
from mlosr._core.compiling import compiled
from mlosr._core.threads import map_in_threads

_BLOCK_CELLS = 2**18


def nearest_by_group(
    queries: Array,
    references: Array,
    groups: Array,
    shortlists: Array,
    k: int,
    *,
    exact: bool,
    exclude_self: bool,
) -> tuple[Array, Array]:
    """Squared distances and indices as from `search.nearest`, with query i at `queries[c, i]` for group c.

    Query i is compared with the references in `shortlists[i]` and then, if `exact`, with all the others,
    few of which get past a good shortlist. There are no more columns than `shortlists` has.
    """
    n_queries, n_listed = shortlists.shape
    distances = np.empty((n_queries, min(k, n_listed)))
    indices = np.empty(distances.shape, dtype=np.int64)
    if distances.size:
        given = read_only(queries), read_only(references), read_only(groups), read_only(shortlists)

        def search(rows: slice) -> None:
            _rank_by_group(*given, rows.start, rows.stop, exact, exclude_self, distances, indices)

        block_size = _BLOCK_CELLS // (len(references) if exact else n_listed)
        map_in_threads(search, row_blocks(n_queries, block_size), "Finding neighbours")
    return distances, indices


@compiled(fastmath={"reassoc", "contract"})
def _rank_by_group(
    queries: Array,
    references: Array,
    groups: Array,
    shortlists: Array,
    start: int,
    stop: int,
    exact: bool,
    exclude_self: bool,
    distances: Array,
    indices: Array,
) -> None:
    n_listed, last = shortlists.shape[1], distances.shape[1] - 1
    seen_by, measured = np.full(len(references), -1), np.empty(len(references))
    everyone, order = np.arange(len(references)), np.empty(n_listed + len(references), dtype=np.int64)
    for i in range(start, stop):
        order[:n_listed] = shortlists[i]
        for j in everyone if exact else order[:n_listed]:
            query, reference, distance = queries[np.uint32(groups[j]), i], references[np.uint32(j)], 0.0
            for column in range(len(query)):
                difference = query[column] - reference[column]
                distance += difference * difference
            measured[j] = distance
        n_candidates, bound = n_listed, 0.0
        if exact:
            for j in order[:n_listed]:
                seen_by[j], bound = i, max(bound, measured[j])
            for j in range(len(references)):
                order[n_candidates] = j
                n_candidates += (measured[j] <= bound) & (seen_by[j] != i) & ((j != i) | (not exclude_self))
        found_distances, found = distances[i], indices[i]
        for turn in range(n_candidates):
            j = order[turn]
            distance, place = measured[j], min(turn, last + 1)
            while place > 0 and (
                distance < found_distances[place - 1]
                or (distance == found_distances[place - 1] and j < found[place - 1])
            ):
                if place <= last:
                    found_distances[place], found[place] = found_distances[place - 1], found[place - 1]
                place -= 1
            if place <= last:
                found_distances[place], found[place] = distance, j
