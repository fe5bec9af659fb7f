"""Large data: when a scan approximates, whether it fits in memory, and the approximate kernel.

That kernel is exact within blocks of similar rows, and of low rank between them. Its landmarks and blocks
ignore the rows' labels and which set they are in, as the exact kernel does, so the p-values stay valid.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import linalg, sparse

from mlosr._core.approximation import resolve_limit
from mlosr._core.arrays import Array, Matrix, row_blocks, squared_norms, stack_rows
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import inverse_factor
from mlosr._core.memory import affordable_share, check_memory
from mlosr._core.messages import Remedy
from mlosr._core.nystrom import NystromMap, nystrom_map
from mlosr._core.progress import report
from mlosr.detection.batch.features import Rows
from mlosr.detection.batch.kernels import PENALTY, Smoother, kernel_values, stays_sparse
from mlosr.detection.batch.null_hypothesis import N_DRAWS

EXACT_ROWS = 8000
AUTO_RANK = 1000
CELL_ROWS = 10_000
"""Neighbours are sought within cells of at most this many similar rows, which keeps the time linear."""

_LARGEST_BLOCK = 1000
_WORD_SHARE = 0.75
_WORD_LENGTH = 0.5
_POWER_STEPS = 5
_NEGLIGIBLE = 1e-10
_TILE = 1000


def resolve_rank(kernel_rank: int | str | None, n_rows: int) -> int | None:
    """The kernel's rank for that many distinct rows, or None for the exact kernel."""
    return resolve_limit(kernel_rank, n_rows, automatic=AUTO_RANK, exact_rows=EXACT_ROWS)


def describe_approximations(rank: int | None, rows: Rows) -> list[str]:
    """A phrase for each approximation in use."""
    ways, n_training = [], rows.n_before_sampling
    if rows.n_training < n_training:
        ways.append(f"a sample of {rows.n_training:,} of the {n_training:,} distinct training rows")
    if rank is not None:
        blocks = f"blocks of up to {block_size(rank):,} similar rows"
        ways.append(f"a low-rank kernel on {rank:,} landmarks, exact within {blocks}")
    if rows.is_compared.sum() > CELL_ROWS:
        ways.append(f"neighbours sought within cells of up to {CELL_ROWS:,} similar rows")
    return ways


def memory_needed(rows: Rows, rank: int | None, share: float = 1) -> float:
    """The peak bytes of a scan of that share of the rows, erring high."""
    X = rows.X
    n, m = share * X.shape[0], share * rows.n_training
    # The rows are held as given, pooled, without repeats, and in the forms that searches and kernels need.
    features = share * (72.0 * X.nnz if sparse.issparse(X) else 5.0 * X.nbytes)
    if sparse.issparse(X) and not stays_sparse(X):
        features += 20.0 * n * X.shape[1]
    targets = 48.0 * n * (N_DRAWS + rows.Y.shape[1])
    regions = 4000.0 * n
    similarities = 4.5 * min(n, CELL_ROWS) ** 2
    if rank is None:
        kernels = 2.0 * (n**2 + m**2)
    else:
        kernels = 4.0 * (n * rank + (n + m) * (rank + block_size(rank))) + 48.0 * rank**2
    return features + regions + max(similarities, targets + kernels)


def check_size(rows: Rows, rank: int | None) -> None:
    """Refuses a scan that would pass the memory limit, and offers what would help."""
    n_rows, n_features = rows.X.shape
    share = affordable_share(partial(memory_needed, rows, rank))
    other = Remedy("lower {}", kernel_rank=None) if rank else "use fewer features"
    if rank is None and n_rows > EXACT_ROWS:
        other = Remedy("use {}", kernel_rank="auto")
    check_memory(
        f"The batch detector on {n_rows:,} rows and {n_features:,} features",
        memory_needed(rows, rank),
        f"take a subsample of at most {int(share * n_rows):,} rows from the two sets",
        other,
    )


@dataclass(frozen=True, eq=False)
class Sketch:
    """The approximate kernel of the rows X. Indexing it selects rows, which `positions` lists."""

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

    def in_place_of(self, position: int, rows: Matrix) -> "Sketch":
        """Other rows under the same kernel, all in the block of the row of X at `position`."""
        features = self.feature_map.transform(rows.astype(np.float64))
        blocks = np.full(len(features), self.blocks[position])
        return replace(self, X=rows, features=features, blocks=blocks, positions=np.arange(len(blocks)))

    def members(self) -> list[Array]:
        """For each block, which of the selected rows it holds. Some blocks may hold none."""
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
    # Shuffled, so that ties are not broken by position: the training rows come first.
    return _cut(rows, random.permutation(rows.shape[0]), -(-rows.shape[0] // size), random)


def _landmarks(rows: Matrix, rank: int, random: np.random.Generator) -> Matrix:
    """Random rows and, for sparse data, made-up rows of one common word each.

    In a real text, the word that signals a label is mixed with a dozen that do not.
    """
    drawn = random.permutation(rows.shape[0])[:rank]
    if not sparse.issparse(rows):
        return rows[drawn]
    words = np.argsort(-squared_norms(rows.T), kind="stable")[: int(_WORD_SHARE * rank)]
    single_words = _WORD_LENGTH * sparse.eye_array(rows.shape[1], format="csr")[words]
    return stack_rows(single_words, rows[drawn[len(words) :]])


def _cut(rows: Matrix, members: Array, n_blocks: int, random: np.random.Generator) -> list[Array]:
    """Blocks of equal size, by splitting the members recursively along their first principal axis."""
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


class SketchedSmoother(Smoother):
    """A smoother on a sketched kernel. Leave-one-out under it is exact, so no row sees its own target.

    K + penalty I = D + ΦΦᵀ, where D is block-diagonal. With CCᵀ = (I + ΦᵀD⁻¹Φ)⁻¹ and V = D⁻¹ΦC, Woodbury's
    identity gives the inverse as D⁻¹ − VVᵀ.
    """

    def __init__(self, rows: Sketch, task: str) -> None:
        self._rows, self._task = rows, task
        self._members = rows.members()
        n_rows, rank = len(rows.positions), rows.features.shape[1]
        self._D_inverse, self._V = [], []
        inner = np.eye(rank)
        for block, members in enumerate(self._members):
            done = 0.8 * block / len(self._members)
            report(task, done)
            own, identity = rows[members], np.eye(len(members), dtype=np.float32)
            D = self._residual_kernel(own, own) + PENALTY * identity
            self._D_inverse.append(_inverse(D))
            features = rows.features[own.positions]
            self._V.append(self._D_inverse[-1] @ features)
            for part in row_blocks(rank, _TILE):
                report(task, done)
                inner[part] += features.T[part] @ self._V[-1]
        self._C = inverse_factor(inner, task).T.astype(np.float32)
        self._inverse_diagonal = np.empty(n_rows)
        for block, members in enumerate(self._members):
            report(task, 0.8 + 0.2 * block / len(self._members))
            V = self._V[block] = self._V[block] @ self._C
            self._inverse_diagonal[members] = self._D_inverse[block].diagonal() - squared_norms(V)
        self._inverse_sums = self._solve(np.ones((n_rows, 1)))[:, 0]

    def extended(self, rows: Sketch, task: str) -> "SketchedSmoother":
        positions = np.concatenate([self._rows.positions, rows.positions])
        return SketchedSmoother(replace(self._rows, positions=positions), task)

    def predict(self, rows: Sketch, targets: Array) -> tuple[Array, Array]:
        intercept = self._intercept(targets)
        centred = targets - intercept
        weights = self._solve(centred)
        # This equals Φᵀ weights, with less rounding error.
        coefficients = self._C @ self._project(centred)
        outputs, variances = np.empty((len(rows.positions), targets.shape[1])), np.empty(len(rows.positions))
        for block, (members, asked) in enumerate(zip(self._members, rows.members(), strict=True)):
            report(self._task, block / len(self._members))
            features = rows.features[rows.positions[asked]]
            residual = self._residual_kernel(rows[asked], self._rows[members])
            outputs[asked] = features @ coefficients + residual @ weights[members] + intercept
            within = 1 - squared_norms(features) - np.sum(residual @ self._D_inverse[block] * residual, 1)
            variances[asked] = within + squared_norms(features @ self._C - residual @ self._V[block])
        return outputs, np.maximum(variances, 0)

    @staticmethod
    def _residual_kernel(A: Sketch, B: Sketch) -> Array:
        """The exact kernel minus the low-rank one."""
        rows = A.X[A.positions]
        values = kernel_values(rows, squared_norms(rows), B.X[B.positions])
        return values - A.features[A.positions] @ B.features[B.positions].T

    def _project(self, targets: Array) -> Array:
        """Vᵀ targets."""
        total = np.zeros((len(self._C), targets.shape[1]))
        for members, V in zip(self._members, self._V, strict=True):
            report(self._task)
            total += V.T @ targets[members].astype(np.float32)
        return total

    def _solve(self, targets: Array) -> Array:
        projected, solution = self._project(targets).astype(np.float32), np.empty(targets.shape)
        for members, D_inverse, V in zip(self._members, self._D_inverse, self._V, strict=True):
            report(self._task)
            solution[members] = D_inverse @ targets[members].astype(np.float32) - V @ projected
        return solution


def _inverse(D: Array) -> Array:
    if not D.size:
        return D
    lower = np.tril(linalg.lapack.spotri(linalg.cholesky(D, lower=True), lower=True)[0])
    return lower + np.tril(lower, -1).T
