"""An exact lasso solver for sparse solutions: Goldfarb and Idnani's active-set method on the Gram matrix.

With c = b − Gs, s minimises sᵀGs − 2bᵀs + 2λ‖s‖₁ when c is λ·sign(s) on the support and at most λ in
size elsewhere. Each step raises the weight of a row that breaks that bound while holding c on the
support. Unlike coordinate descent it is not slowed by near-parallel rows, which few features guarantee.
"""

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.compiling import compiled

_N_CANDIDATES = 32
_FAST_SUMS = {"reassoc", "contract"}


@compiled(fastmath=_FAST_SUMS, error_model="numpy")
def solve_lasso(
    G: Array, b: Array, bound: float, excluded: int, support: Array, s: Array, L: Array, work: Array
) -> int:
    """Solves one lasso into `support` and the weights `s`, and returns their number: at most len(s).

    `bound` is λ and `excluded` a row that may not be used, or −1. L (len(s) square) and `work`
    (4 × len(b) + 1) are scratch space; L holds the Cholesky factor of G on the support.
    """
    m = len(b)
    c, signs, direction, usable = work[0], work[1], work[2], work[3]
    largest = 0.0
    for j in range(m):
        usable[j] = 1.0
        largest = max(largest, abs(b[j]))
    if excluded >= 0:
        usable[excluded] = 0.0
    limit = bound * (1 + 1e-6) + 1e-12 * largest
    candidates = np.empty(_N_CANDIDATES, np.int64)
    size = n_candidates = 0

    for _ in range(50 * len(s) + 100):
        # Looking at all rows is the dear part, so one look supplies several steps.
        entering, violation, n_kept = -1, limit, 0
        for position in range(n_candidates):
            j = candidates[position]
            if usable[j]:
                value = b[j]
                for a in range(size):
                    value -= G[np.uint64(j), np.uint64(support[a])] * s[a]
                c[j] = value
                if abs(value) > limit:
                    candidates[n_kept] = j
                    n_kept += 1
                if abs(value) > violation:
                    entering, violation = j, abs(value)
        n_candidates = n_kept
        if entering < 0:
            for j in range(m):
                c[j] = b[j]
            # Four rows at a time, so that c is read and written a quarter as often.
            for a in range(0, size - 3, 4):
                w0, w1, w2, w3 = s[a], s[a + 1], s[a + 2], s[a + 3]
                g0, g1, g2, g3 = G[support[a]], G[support[a + 1]], G[support[a + 2]], G[support[a + 3]]
                for j in range(m):
                    c[j] -= w0 * g0[j] + w1 * g1[j] + w2 * g2[j] + w3 * g3[j]
            for a in range(size - size % 4, size):
                weight, row = s[a], G[support[a]]
                for j in range(m):
                    c[j] -= weight * row[j]
            for first in range(min(m, _N_CANDIDATES)):
                best, violation = -1, limit
                for j in range(first, m, _N_CANDIDATES):
                    if abs(c[j]) * usable[j] > violation:
                        best, violation = j, abs(c[j])
                if best >= 0:
                    candidates[n_candidates] = best
                    n_candidates += 1
            if n_candidates == 0:
                break
            continue

        sign = 1.0 if c[entering] > 0 else -1.0
        excess, weight = violation - bound, 0.0
        while True:
            pivot = G[entering, entering]
            for a in range(size):
                value = G[entering, np.uint64(support[a])]
                for e in range(a):
                    value -= L[a, e] * direction[e]
                direction[a] = value = value / L[a, a]
                pivot -= value * value
            for a in range(size):
                L[size, a] = direction[a]
            for a in range(size - 1, -1, -1):
                last = np.uint64(a)
                direction[last] = value = direction[last] / L[last, last]
                for e in range(last):
                    direction[e] -= value * L[last, e]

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
            for a in range(leaving, size):
                support[a], s[a], signs[a] = support[a + 1], s[a + 1], signs[a + 1]
            _drop_from_factor(L, leaving, size)

        support[size], s[size], signs[size], usable[entering] = entering, weight, sign, 0.0
        size += 1
        if stuck or size == len(s):
            break
        L[size - 1, size - 1] = np.sqrt(pivot)
    return size


@compiled(error_model="numpy")
def _drop_from_factor(L: Array, dropped: int, size: int) -> None:
    """Removes a row of L, and rotates the columns until it is triangular again."""
    for a in range(dropped, size):
        for e in range(a + 2):
            L[a, e] = L[a + 1, e]
    for a in range(dropped, size):
        length = np.sqrt(L[a, a] ** 2 + L[a, a + 1] ** 2)
        cosine, sine = L[a, a] / length, L[a, a + 1] / length
        for e in range(a, size):
            left, right = L[e, a], L[e, a + 1]
            L[e, a], L[e, a + 1] = cosine * left + sine * right, cosine * right - sine * left
