"""Whether a scan uses the exact kernel, and whether it fits in memory."""

from functools import partial

from scipy import sparse

from mlosr._core.approximation import resolve_limit
from mlosr._core.arrays import Matrix
from mlosr._core.memory import affordable_share, check_memory
from mlosr.detection.regions import CELL_ROWS
from mlosr.detection.shares import N_DRAWS
from mlosr.detection.sketch import block_size
from mlosr.detection.smoother import stays_sparse

EXACT_ROWS = 8000
AUTO_RANK = 1000


def resolve_rank(kernel_rank: int | str | None, n_rows: int) -> int | None:
    """The kernel's rank for that many pooled rows, or None for the exact kernel."""
    return resolve_limit(kernel_rank, n_rows, automatic=AUTO_RANK, exact_rows=EXACT_ROWS)


def describe(rank: int | None, n_rows: int, n_sampled: int, n_training: int) -> list[str]:
    """A phrase for each approximation in use."""
    ways = []
    if n_sampled < n_training:
        ways.append(f"a sample of {n_sampled:,} of the {n_training:,} distinct training rows")
    if rank is not None:
        blocks = f"blocks of up to {block_size(rank):,} similar rows"
        ways.append(f"a low-rank kernel on {rank:,} landmarks, exact within {blocks}")
    if n_rows > CELL_ROWS:
        ways.append(f"neighbours sought within cells of up to {CELL_ROWS:,} similar rows")
    return ways


def memory_needed(X: Matrix, n_known: int, n_labels: int, rank: int | None, share: float = 1) -> float:
    """The peak bytes of a scan of that share of the pooled rows X, erring high."""
    n, m = share * X.shape[0], share * n_known
    # The rows are held as given, pooled, without repeats, and in the forms that searches and kernels need.
    rows = share * (72.0 * X.nnz if sparse.issparse(X) else 5.0 * X.nbytes)
    if sparse.issparse(X) and not stays_sparse(X):
        rows += 20.0 * n * X.shape[1]
    targets = 48.0 * n * (N_DRAWS + n_labels)
    regions = 4000.0 * n
    similarities = 4.5 * min(n, CELL_ROWS) ** 2
    if rank is None:
        kernels = 2.0 * (n**2 + m**2)
    else:
        kernels = 4.0 * (n * rank + (n + m) * (rank + block_size(rank))) + 48.0 * rank**2
    return rows + regions + max(similarities, targets + kernels)


def check_size(X: Matrix, n_known: int, n_labels: int, rank: int | None) -> None:
    """Refuses a scan that would pass the memory limit, and offers what would help."""
    share = affordable_share(partial(memory_needed, X, n_known, n_labels, rank))
    other = "use a lower rank (kernel_rank)" if rank else "use fewer features"
    if rank is None and X.shape[0] > EXACT_ROWS:
        other = 'set kernel_rank to "auto"'
    check_memory(
        f"The batch detector on {X.shape[0]:,} rows and {X.shape[1]:,} features",
        memory_needed(X, n_known, n_labels, rank),
        f"Take a subsample of at most {int(share * X.shape[0]):,} rows from the two sets, or {other}.",
    )
