"""The joint objective (Eq. 6), and the residuals of its solution (Eq. 4)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import conjugate_gradients
from mlosr._core.progress import report
from mlosr._core.ridge import KernelModel, predict, prepare_ridge
from mlosr.slan.ablations import interpolated_sublabels, zero_sublabels
from mlosr.slan.direct_solver import DirectSolver, direct_solver
from mlosr.slan.graph import reconstruct
from mlosr.slan.iterative_solver import IterativeSolver
from mlosr.slan.plan import solves_directly
from mlosr.slan.sublabels import SubLabels


@dataclass(frozen=True, eq=False)
class Solution:
    """The minimiser of Eq. 6, with the graph that it was solved on and the course of the fit."""

    S: sparse.csr_array
    Z: Array
    sublabels: SubLabels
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
    is_direct = solves_directly(Y, dictionary_size)
    solver: DirectSolver | IterativeSolver | None = None
    # With α and β both 0, any Fₖ minimises Eq. 6. We take its limit along α = β, the defaults' ratio.
    if (alpha > 0) == (beta > 0):
        smoothness = beta / alpha if alpha > 0 else 1.0
        # A step is at most diagonal/γ times its direction, so smaller directions need less accuracy.
        scale = gamma / diagonal.max()
        solver = direct_solver(S, Y, smoothness) if is_direct else IterativeSolver(S, Y, smoothness, scale)
    solved: list[tuple[Array, Array]] = []

    def A(V: Array) -> Array:
        image = ridge.errors(V) + gamma * V
        if solver is not None:
            solved.append((V, solver.solve(V)))
            image += alpha * solver.coupling_gradient(*solved[-1])
        return image

    losses: list[float] = []
    solution, previous = np.empty(0), np.zeros_like(signs)
    for Z, residual in conjugate_gradients(A, target, signs, diagonal):
        report("Solving the joint objective")
        if solved:
            change = _scaled_to_step(*solved.pop(), Z - previous)
            solution = np.add(solution, change, out=solution) if losses else change
            del change  # It can be as large as all the sub-labels, and the next round makes another.
        previous = Z
        losses.append(0.5 * (gamma * signs.size - np.vdot(Z, target + residual)))
        converged = bool(np.linalg.norm(residual) <= tol * np.linalg.norm(target))
        if converged or len(losses) > max_iter:
            break

    if solver is not None:
        sublabels = solver.sublabels(Z, solution)
    else:
        sublabels = zero_sublabels(Z) if alpha == 0 else interpolated_sublabels(S, Y, Z, exact=is_direct)
    residuals = sublabels.residuals(sparse.eye_array(len(Z), format="csr"), Z)
    return Solution(S, Z, sublabels, ridge.fit(Z), residuals, np.array(losses), converged)


def _scaled_to_step(direction: Array, solution: Array, step: Array) -> Array:
    """The sub-label solver's solution for a step, from that for its direction, which it overwrites.

    A solution is linear in each column of Z, and each column's step is a multiple of its direction.
    """
    solution *= (step * direction).sum(axis=0) / np.maximum((direction**2).sum(axis=0), 1e-300)
    return solution


@stage
def new_residuals(
    X_train: Matrix,
    X_new: Matrix,
    sublabels: SubLabels,
    classifier: KernelModel,
    mu0: float,
    dictionary_size: int | None,
) -> Array:
    """The residuals of new rows: rₖ = ‖sFₖ − o(x)‖² over the labels other than k."""
    return sublabels.residuals(reconstruct(X_train, X_new, mu0, dictionary_size), predict(classifier, X_new))
