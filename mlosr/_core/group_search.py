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
    seen_by, order = np.full(len(references), -1), np.empty(n_listed + len(references), dtype=np.int64)
    of_four_queries = np.empty((4, len(references)))
    for i in range(start, stop):
        order[:n_listed] = shortlists[i]
        measured = of_four_queries[(i - start) % 4]
        if not exact:
            _measure_listed(queries, references, groups, i, shortlists[i], measured)
        elif (i - start) % 4 == 0:
            _measure_all(queries, references, groups, i, of_four_queries)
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


@compiled(fastmath={"reassoc", "contract"})
def _measure_listed(
    queries: Array, references: Array, groups: Array, i: int, listed: Array, measured: Array
) -> None:
    for j in listed:
        query, reference, distance = queries[np.uint32(groups[j]), i], references[np.uint32(j)], 0.0
        for column in range(len(query)):
            distance += (query[column] - reference[column]) ** 2
        measured[j] = distance


@compiled(fastmath={"reassoc", "contract"})
def _measure_all(queries: Array, references: Array, groups: Array, first: int, measured: Array) -> None:
    """The distances of four queries, from `first` on, which share each reading of a reference."""
    i0, i1, i2, i3 = np.minimum(np.arange(first, first + 4), queries.shape[1] - 1).astype(np.uint32)
    for j in range(len(references)):
        group = np.uint32(groups[j])
        d0 = d1 = d2 = d3 = 0.0
        for column in range(references.shape[1]):
            value = references[j, column]
            d0 += (queries[group, i0, column] - value) ** 2
            d1 += (queries[group, i1, column] - value) ** 2
            d2 += (queries[group, i2, column] - value) ** 2
            d3 += (queries[group, i3, column] - value) ** 2
        measured[0, j], measured[1, j], measured[2, j], measured[3, j] = d0, d1, d2, d3
