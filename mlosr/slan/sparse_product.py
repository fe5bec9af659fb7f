"""The product of a sparse matrix and a narrow dense one, in which large fits spend much of their time."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, read_only
from mlosr._core.compiling import compiled


def add_product(M: sparse.csr_array, V: Array, result: Array) -> None:
    """result += MV. It sums in the order that SciPy does, but uses the processor's widest vectors."""
    _add_product(
        read_only(M.indptr),
        read_only(M.indices.view(f"u{M.indices.itemsize}")),
        read_only(M.data),
        read_only(V),
        result,
    )


@compiled()
def _add_product(starts: Array, columns: Array, values: Array, V: Array, result: Array) -> None:
    """Rows of V are short, so four at a time share a loop's overhead."""
    for i in range(len(result)):
        at, end = starts[i], starts[i + 1]
        while at + 4 <= end:
            j0, j1, j2, j3 = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            v0, v1, v2, v3 = values[at], values[at + 1], values[at + 2], values[at + 3]
            for c in range(np.uint64(V.shape[1])):
                result[i, c] = result[i, c] + v0 * V[j0, c] + v1 * V[j1, c] + v2 * V[j2, c] + v3 * V[j3, c]
            at += 4
        for rest in range(at, end):
            j, value = columns[rest], values[rest]
            for c in range(np.uint64(V.shape[1])):
                result[i, c] += value * V[j, c]
