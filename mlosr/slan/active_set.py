"""An exact lasso solver for sparse solutions: Goldfarb and Idnani's active-set method on the Gram matrix.

With c = b − Gs, s minimises sᵀGs − 2bᵀs + 2λ‖s‖₁ when c is λ·sign(s) on the support and at most λ in
size elsewhere. Each step raises the weight of a row that breaks that bound while holding c on the
support. Unlike coordinate descent it is not slowed by near-parallel rows, which few features guarantee.

The inverse of G on the support is kept as WᵀW, with W lower triangular. Products with W vectorise, where
solving with Cholesky's factor would not.
"""

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.compiling import compiled

_N_CANDIDATES = 32
_PADDING = 8
"""W's rows are filled with zeros up to a multiple of this, so that vector loops leave no remainder."""

_OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
# Only compiled code calls the helpers, and leaving out their wrappers shortens the first start.
_helper = compiled(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@compiled(**_OPTIONS)
def solve_lasso(G: Array, b: Array, bound: float, excluded: int, max_support: int) -> tuple[Array, Array]:
    """The support and the weights of one lasso. `bound` is λ, and `excluded` a row not to use, or −1."""
    m, room = len(b), max_support + _PADDING
    support, s, signs = np.empty(room, np.int64), np.empty(room), np.empty(room)
    W, column, direction = np.empty((room, room)), np.empty(room), np.empty(room)
    usable, c, largest = np.empty(m), np.empty(m + _N_CANDIDATES), 0.0
    for j in range(m):
        usable[j], largest = j != excluded, max(largest, abs(b[j]))
    limit = bound * (1 + 1e-6) + 1e-12 * largest
    # Computing c for all rows is the costly part, so each time it supplies candidates for several steps.
    candidates, candidate_c = np.empty(_N_CANDIDATES, np.int64), np.empty(_N_CANDIDATES)
    candidate_G, is_live = np.empty((room, _N_CANDIDATES)), np.empty(_N_CANDIDATES, np.bool_)
    for place in range(_N_CANDIDATES):
        candidates[place], is_live[place] = 0, False
    size, in_order = np.int64(0), np.arange(room)

    for _ in range(50 * max_support + 100):
        for place in range(_N_CANDIDATES):
            candidate_c[place] = b[candidates[place]]
        _subtract_rows(candidate_c, candidate_G, in_order, s, size)
        chosen, violation = -1, limit
        for place in range(_N_CANDIDATES):
            is_live[place] &= abs(candidate_c[place]) > limit
            if abs(candidate_c[place]) * is_live[place] > violation:
                chosen, violation = place, abs(candidate_c[place])
        if chosen < 0:
            for j in range(m):
                c[j] = b[j]
            _subtract_rows(c, G, support, s, size)
            if not _choose_candidates(c, usable, limit, candidates, is_live):
                break
            for a in range(size):
                _gather(G[support[a]], candidates, candidate_G[a])
            continue

        entering, sign = candidates[chosen], 1.0 if candidate_c[chosen] > 0 else -1.0
        excess, weight = violation - bound, 0.0
        while True:
            for a in range(_padded(size)):
                column[a] = candidate_G[a, chosen] if a < size else 0.0
            pivot = G[entering, entering] - _apply_inverse(W, size, column, direction)

            # A row in the span of the support can only enter by pushing another out.
            independent = pivot > 1e-12 * G[entering, entering]
            step, leaving = (excess / pivot if independent else np.inf), -1
            for a in range(size):
                shrinkage = sign * direction[a] * signs[a]
                if shrinkage > 0 and abs(s[a]) < step * shrinkage:
                    step, leaving = abs(s[a]) / shrinkage, a
            stuck = leaving < 0 and not independent
            if not stuck:
                for a in range(size):
                    s[a] -= step * sign * direction[a]
                weight += step * sign
                excess -= step * pivot
            if leaving < 0:
                break
            usable[support[leaving]] = 1.0
            size -= 1
            for a in range(np.uint64(leaving), np.uint64(size)):
                after = a + np.uint64(1)
                support[a], s[a], signs[a] = support[after], s[after], signs[after]
                for place in range(_N_CANDIDATES):
                    candidate_G[a, place] = candidate_G[after, place]
            _shrink_factor(W, np.int64(leaving), size, direction)

        support[size], s[size], signs[size] = entering, weight, sign
        usable[entering], is_live[chosen] = 0.0, False
        size += 1
        if stuck or size == max_support:
            break
        _gather(G[entering], candidates, candidate_G[size - 1])
        _grow_factor(W, size - 1, direction, pivot)
    return support[:size], s[:size]


@_helper
def _subtract_rows(c: Array, G: Array, rows: Array, s: Array, size: int) -> None:
    """c −= Σₐ sₐG[rowsₐ], four rows at a time, so that c is read and written a quarter as often."""
    for a in range(0, size - 3, 4):
        w0, w1, w2, w3 = s[a], s[a + 1], s[a + 2], s[a + 3]
        i0, i1, i2, i3 = rows[a], rows[a + 1], rows[a + 2], rows[a + 3]
        for j in range(G.shape[1]):
            c[j] -= w0 * G[i0, j] + w1 * G[i1, j] + w2 * G[i2, j] + w3 * G[i3, j]
    for a in range(size - size % 4, size):
        weight, i = s[a], rows[a]
        for j in range(G.shape[1]):
            c[j] -= weight * G[i, j]


@_helper
def _choose_candidates(c: Array, usable: Array, limit: float, candidates: Array, is_live: Array) -> bool:
    """Whether any usable row has |c| over the limit. Candidate p has the largest of rows p, p + 32, …"""
    for j in range(len(usable)):
        c[j] = abs(c[j]) * usable[j]
    largest, found = np.empty(_N_CANDIDATES), False
    for place in range(_N_CANDIDATES):
        largest[place], c[len(usable) + place] = limit, 0.0
    for first in range(0, len(usable), _N_CANDIDATES):
        for place in range(_N_CANDIDATES):
            value = c[np.uint64(first + place)]
            candidates[place] = first + place if value > largest[place] else candidates[place]
            largest[place] = max(value, largest[place])
    for place in range(_N_CANDIDATES):
        is_live[place] = largest[place] > limit
        found |= largest[place] > limit
    return found


@_helper
def _gather(row: Array, candidates: Array, gathered: Array) -> None:
    for place in range(_N_CANDIDATES):
        gathered[place] = row[np.uint64(candidates[place])]


@_helper
def _padded(length: int) -> int:
    return (length + _PADDING - 1) // _PADDING * _PADDING


@_helper
def _apply_inverse(W: Array, size: int, g: Array, result: Array) -> float:
    """Writes WᵀWg to `result`, and returns ‖Wg‖². It takes four of W's rows at a time."""
    for e in range(_padded(size)):
        result[e] = 0.0
    total = 0.0
    for a in range(0, size, 4):
        y0 = y1 = y2 = y3 = 0.0
        for e in range(_padded(a + 4)):
            y0 += W[a, e] * g[e]
            y1 += W[a + 1, e] * g[e]
            y2 += W[a + 2, e] * g[e]
            y3 += W[a + 3, e] * g[e]
        for e in range(_padded(a + 4)):
            result[e] += y0 * W[a, e] + y1 * W[a + 1, e] + y2 * W[a + 2, e] + y3 * W[a + 3, e]
        total += y0 * y0 + y1 * y1 + y2 * y2 + y3 * y3
    return total


@_helper
def _grow_factor(W: Array, a: int, direction: Array, pivot: float) -> None:
    """Adds row a to W."""
    if a % 4 == 0:
        for e in range(_padded(a + 4)):
            W[a, e] = W[a + 1, e] = W[a + 2, e] = W[a + 3, e] = 0.0
    W[a, a] = scale = 1 / np.sqrt(pivot)
    for e in range(a):
        W[a, e] = -scale * direction[e]


@_helper
def _shrink_factor(W: Array, dropped: int, size: int, carried: Array) -> None:
    """Removes a column of W. Givens rotations gather it in the row `carried`, which is then discarded."""
    for e in range(size + 1):
        carried[e] = W[dropped, e] if e <= dropped else 0.0
    length = carried[dropped]
    squares = length * length
    for a in range(dropped, size):
        squares += W[a + 1, dropped] * W[a + 1, dropped]
        previous, length = length, np.sqrt(squares)
        cosine, sine = previous / length, W[a + 1, dropped] / length
        below, row = W[a + 1], W[a]
        for e in range(a + 2):
            kept = carried[e]
            carried[e], below[e] = cosine * kept + sine * below[e], cosine * below[e] - sine * kept
        for e in range(dropped):
            row[e] = below[e]
        for e in range(np.uint64(dropped), np.uint64(a + 1)):
            row[e] = below[e + np.uint64(1)]
    for e in range(size + 1):
        W[size, e] = 0.0
