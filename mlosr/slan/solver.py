"""The joint objective (Eq. 6), and the residuals of its solution (Eq. 4)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, row_blocks
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import conjugate_gradients
from mlosr._core.progress import report
from mlosr._core.ridge import KernelModel, predict, prepare_ridge
from mlosr.slan.ablations import InterpolatedSubLabels, ZeroSubLabels
from mlosr.slan.graph import reconstruct
from mlosr.slan.iterative_sublabels import IterativeSubLabels
from mlosr.slan.sublabels import SubLabels, prepare_sublabels


@dataclass(frozen=True, eq=False)
class Solution:
    """The minimiser of Eq. 6, with the graph that it was solved on and the course of the fit."""

    S: sparse.csr_array
    Z: Array
    F: Array
    """The sub-labels, indexed [row, k, label]. The entries whose label is k mean nothing."""
    classifier: KernelModel
    training_residuals: Array
    loss_curve: Array
    converged: bool


@stage
def solve(
    X: Matrix,
    Y: Array,
    *,
    alpha: float,
    beta: float,
    gamma: float,
    mu0: float,
    mu1: float,
    kernel: Kernel,
    kernel_rank: int | None,
    dictionary_size: int | None,
    max_iter: int,
    tol: float,
) -> Solution:
    """Minimises Eq. 6 by conjugate gradients on Z, with the Fₖ and the classifier solved exactly for each Z.

    What remains of the objective is ½⟨Z, A(Z)⟩ − γ⟨Z, Y⟩ + ½γ‖Y‖², for
    A(Z) = (Z − O) + γZ + α Σₖ Bₖ∘(Z − Fₖ).
    """
    S = reconstruct(X, None, mu0, dictionary_size)
    ridge = prepare_ridge(X, kernel, mu1, kernel_rank)
    lacks = 1.0 - Y
    signs = 2.0 * Y - 1
    target = gamma * signs
    diagonal = 1 + gamma + alpha * (lacks.sum(axis=1, keepdims=True) - lacks)
    # A step along a direction is at most diagonal/γ long, which bounds the harm of solving it roughly.
    sublabels = _sublabels(S, Y, alpha, beta, exact=dictionary_size is None, scale=gamma / diagonal.max())
    solved: list[tuple[Array, Array]] = []

    def A(V: Array) -> Array:
        differences = sublabels.differences(V)
        solved.append((V, differences))
        return ridge.errors(V) + gamma * V - alpha * np.einsum("ik,ikj->ij", lacks, differences)

    losses: list[float] = []
    F, previous = np.zeros((*Y.shape, Y.shape[1])), np.zeros_like(signs)
    for Z, residual in conjugate_gradients(A, target, signs, diagonal):
        report("Solving the joint objective")
        _follow_step(F, Z - previous, *solved.pop())
        previous = Z
        losses.append(0.5 * (gamma * signs.size - np.vdot(Z, target + residual)))
        converged = bool(np.linalg.norm(residual) <= tol * np.linalg.norm(target))
        if converged or len(losses) > max_iter:
            break

    residuals = np.einsum("ikj,ikj->ik", F, F)
    F += Z[:, None, :]
    return Solution(S, Z, F, ridge.fit(Z), residuals, np.array(losses), converged)


def _sublabels(
    S: sparse.csr_array, Y: Array, alpha: float, beta: float, *, exact: bool, scale: float
) -> SubLabels | IterativeSubLabels | ZeroSubLabels | InterpolatedSubLabels:
    if alpha == 0 and beta > 0:
        return ZeroSubLabels()
    if beta == 0 and alpha > 0:
        return InterpolatedSubLabels(S, Y, exact=exact)
    # With both at 0, any Fₖ minimises Eq. 6. This is its limit along α = β, the defaults' ratio.
    smoothness = beta / alpha if alpha > 0 else 1.0
    return prepare_sublabels(S, Y, smoothness) if exact else IterativeSubLabels(S, Y, smoothness, scale)


def _follow_step(total: Array, step: Array, direction: Array, differences: Array) -> None:
    """Adds the change in Fₖ − Z, which is linear in Z: each column's step is a multiple of its direction."""
    differences *= (step * direction).sum(axis=0) / np.maximum((direction**2).sum(axis=0), 1e-300)
    total += differences


@stage
def new_residuals(
    X_train: Matrix, X_new: Matrix, F: Array, classifier: KernelModel, mu0: float, dictionary_size: int | None
) -> Array:
    """The residuals of new rows: rₖ = ‖sFₖ − o(x)‖² over the labels other than k."""
    S = reconstruct(X_train, X_new, mu0, dictionary_size)
    scores = predict(classifier, X_new)
    m, q, _ = F.shape
    residuals = np.empty_like(scores)
    for rows in row_blocks(len(scores), min(1000, 100_000_000 // (q**2 * max(50, S.nnz // len(scores))))):
        report("Computing residuals", rows.start / len(scores))
        differences = (S[rows] @ F.reshape(m, q * q)).reshape(-1, q, q) - scores[rows, None, :]
        differences[:, np.arange(q), np.arange(q)] = 0
        residuals[rows] = np.einsum("ikj,ikj->ik", differences, differences)
    return residuals
