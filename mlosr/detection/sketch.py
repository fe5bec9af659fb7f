"""A kernel for large data: exact within blocks of similar rows, and of low rank between them.

Landmarks and blocks come from the pooled rows with no regard to their labels, or to which are in the batch.
The kernel is then as blind to both as the exact one, which keeps the p-values and the permutation test valid.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, row_blocks, squared_norms, stack_rows
from mlosr._core.kernels import Kernel
from mlosr._core.nystrom import NystromMap, nystrom_map
from mlosr._core.progress import report

_LARGEST_BLOCK = 1000
_WORD_SHARE = 0.75
_WORD_LENGTH = 0.5
_POWER_STEPS = 5
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class Sketch:
    """The approximate kernel of all the rows X, seen through the rows at `positions`."""

    X: Matrix
    features: Array
    """Nyström's φ for every row of X."""
    blocks: Array
    """The block of every row of X."""
    positions: Array
    n_blocks: int
    feature_map: NystromMap

    def __getitem__(self, rows: slice | Array) -> "Sketch":
        return replace(self, positions=self.positions[rows])

    def followed_by(self, other: "Sketch") -> "Sketch":
        return replace(self, positions=np.concatenate([self.positions, other.positions]))

    def in_place_of(self, position: int, rows: Matrix) -> "Sketch":
        """Other rows under the same kernel, all in the block of the row of X at `position`."""
        features = self.feature_map.transform(rows.astype(np.float64))
        blocks = np.full(len(features), self.blocks[position])
        return replace(self, X=rows, features=features, blocks=blocks, positions=np.arange(len(blocks)))

    def members(self) -> list[Array]:
        """For each block, the places in `positions` of its rows. Some may be empty."""
        blocks = self.blocks[self.positions]
        sizes = np.bincount(blocks, minlength=self.n_blocks)
        return np.split(np.argsort(blocks, kind="stable"), np.cumsum(sizes)[:-1])


def block_size(rank: int) -> int:
    """The most rows in a block within which the kernel is exact."""
    return min(rank, _LARGEST_BLOCK)


def make_sketch(rows: Matrix, rank: int, seed: int) -> Sketch:
    """The sketch of `rows`, which are in `KernelUnits`, on `rank` landmarks."""
    random = np.random.default_rng(seed)
    n_rows = rows.shape[0]
    blocks = np.empty(n_rows, dtype=np.int64)
    for block, members in enumerate(similar_blocks(rows, block_size(rank), random)):
        blocks[members] = block
    landmarks = _landmarks(rows, rank, random).astype(np.float64)
    feature_map = nystrom_map(landmarks, Kernel(1.0), rank)
    features = feature_map.transform(rows.astype(np.float64))
    for part in row_blocks(n_rows, _LARGEST_BLOCK):
        report("Building the low-rank kernel")
        # Values that are all but zero would underflow in products, which is very slow.
        features[part] *= np.abs(features[part]) > _NEGLIGIBLE
    return Sketch(rows, features, blocks, np.arange(n_rows), int(blocks.max()) + 1, feature_map)


def similar_blocks(rows: Matrix, size: int, random: np.random.Generator) -> list[Array]:
    """The rows' positions, cut into blocks of at most `size` similar rows."""
    # Shuffled, or ties would be broken by position, which tells the training rows from the batch.
    return _cut(rows, random.permutation(rows.shape[0]), -(-rows.shape[0] // size), random)


def _landmarks(rows: Matrix, rank: int, random: np.random.Generator) -> Matrix:
    """Random rows and, for sparse data, made-up rows of one common word each.

    A real text blurs the word that signals a label with a dozen that do not.
    """
    drawn = random.permutation(rows.shape[0])[:rank]
    if not sparse.issparse(rows):
        return rows[drawn]
    words = np.argsort(-squared_norms(rows.T), kind="stable")[: int(_WORD_SHARE * rank)]
    single_words = _WORD_LENGTH * sparse.eye_array(rows.shape[1], format="csr")[words]
    return stack_rows(single_words, rows[drawn[len(words) :]])


def _cut(rows: Matrix, members: Array, n_blocks: int, random: np.random.Generator) -> list[Array]:
    """Blocks of equal size, from cutting the members again and again across their widest direction."""
    if n_blocks == 1:
        return [members]
    part, along = rows[members], random.standard_normal(len(members), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        report("Grouping similar rows")
        along = part @ (part.T @ (along - along.mean()))
        along /= np.abs(along).max() or 1
    del part
    n_low = n_blocks // 2
    low, high = np.split(members[np.argsort(along, kind="stable")], [len(members) * n_low // n_blocks])
    return _cut(rows, low, n_low, random) + _cut(rows, high, n_blocks - n_low, random)
