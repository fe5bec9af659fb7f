"""Whether a scan uses the exact kernel, and whether it fits in memory."""

from numbers import Integral
from typing import Any

from scipy import sparse

from mlosr._core.arrays import Matrix
from mlosr._core.checks import InputError
from mlosr._core.memory import MEMORY_LIMIT, check_memory
from mlosr.detection.batch_scores import N_PERMUTATIONS
from mlosr.detection.sketch import block_size
from mlosr.detection.smoother import stays_sparse

EXACT_ROWS = 8000
AUTO_RANK = 1000


def check_rank(kernel_rank: Any) -> None:
    is_auto = isinstance(kernel_rank, str) and kernel_rank == "auto"
    is_count = (
        isinstance(kernel_rank, Integral) and not isinstance(kernel_rank, bool) and int(kernel_rank) > 0
    )
    if not (kernel_rank is None or is_auto or is_count):
        raise InputError(
            f'kernel_rank is {kernel_rank!r}. Use "auto", a whole number of at least 1, or None for exact.'
        )


def resolve_rank(kernel_rank: int | str | None, n_rows: int) -> int | None:
    """None is exact."""
    if kernel_rank == "auto":
        return AUTO_RANK if n_rows > EXACT_ROWS else None
    return None if kernel_rank is None or int(kernel_rank) >= n_rows else int(kernel_rank)


def describe(rank: int | None) -> tuple[str, ...]:
    if rank is None:
        return ()
    blocks = f"blocks of up to {block_size(rank):,} similar rows"
    return (f"a low-rank kernel on {rank:,} landmarks, exact within {blocks}",)


def memory_needed(X: Matrix, n_known: int, n_labels: int, rank: int | None, share: float = 1) -> float:
    """The peak bytes of a scan of that share of the pooled rows X, erring high."""
    n, m = share * X.shape[0], share * n_known
    # The rows are held as given, pooled, without repeats, and in the forms that searches and kernels need.
    rows = share * (72.0 * X.nnz if sparse.issparse(X) else 5.0 * X.nbytes)
    if sparse.issparse(X) and not stays_sparse(X):
        rows += 20.0 * n * X.shape[1]
    targets = 48.0 * n * (N_PERMUTATIONS + n_labels)
    if rank is None:
        return rows + targets + 2.0 * (n**2 + m**2)
    return rows + targets + 4.0 * (n * rank + (n + m) * (rank + block_size(rank))) + 48.0 * rank**2


def check_size(X: Matrix, n_known: int, n_labels: int, rank: int | None) -> None:
    """Refuses a scan that would pass the memory limit, and offers what would help."""
    shares = (0.9**step for step in range(200))
    share = next((s for s in shares if memory_needed(X, n_known, n_labels, rank, s) <= MEMORY_LIMIT), 0)
    other = "use a lower rank (kernel_rank)" if rank else "use fewer features"
    if rank is None and X.shape[0] > EXACT_ROWS:
        other = 'set kernel_rank to "auto"'
    check_memory(
        f"The batch detector on {X.shape[0]:,} rows and {X.shape[1]:,} features",
        memory_needed(X, n_known, n_labels, rank),
        f"Take a subsample of at most {int(share * X.shape[0]):,} rows from the two sets, or {other}.",
    )
