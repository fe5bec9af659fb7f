"""A six-row example, and SLAN's matrices for it after each step of Algorithm 1."""

from dataclasses import dataclass
from itertools import islice
from math import isclose

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.kernels import rbf_kernel
from mlosr._core.ridge import predict, prepare_ridge
from mlosr.experiment.settings.lessons import STEPS
from mlosr.slan import vote
from mlosr.slan.alternation import Iterate, alternate, gaps
from mlosr.slan.estimator import SLAN
from mlosr.slan.graph import reconstruct
from mlosr.slan.solver import new_residuals, solve
from mlosr.slan.sublabels import as_array

LABELS = ("lime", "plum", "fig")
FEATURES = ("sour", "red", "sweet", "cool")
TRAINING_ROWS = ("x₁", "x₂", "x₃", "x₄", "x₅", "x₆")
TEST_ROWS = ("x₇", "x₈")
X = np.array([[2.0, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 0], [3, 3, 0, 0], [4, 0, 4, 0], [0, 2, 3, 0]])
"""Amounts for which Eq. 2 has no tie, so that any solver finds the same graph."""
Y = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])
X_TEST = np.array([[3.0, 0, 3, 0], [3, 0, 3, 5]])
"""Lime and fig, and the same with mint: the unknown label."""

PAPER = SLAN()
_ROUND = ("start", "soft-labels", "sub-labels", "classifier")


@dataclass(frozen=True, eq=False)
class StepValues:
    """SLAN's matrices after a step. Those of later steps hold placeholders, which must not be shown.

    S, K, Z, F, O and `residuals` have the training rows and then the test rows.
    """

    step: str
    weights: dict[str, float]
    gaps: dict[str, float]
    """The squared norms of Eq. 6, under the same names as their `weights`."""
    S: Array
    K: Array
    Z: Array
    F: Array
    """Indexed [row, k, label]."""
    O: Array  # noqa: E741 (the symbol in Eq. 6)
    residuals: Array
    tau: float
    rho: Array
    votes: Array
    """Whether each label says "unknown" of each test row."""
    flagged: Array

    @property
    def terms(self) -> dict[str, float]:
        return {name: self.weights[name] / 2 * gap for name, gap in self.gaps.items()}

    @property
    def objective(self) -> float:
        return sum(self.terms.values())

    def has_reached(self, step: str) -> bool:
        return list(STEPS).index(self.step) >= list(STEPS).index(step)


def solve_to_step(step: str, *, alpha: float, beta: float, gamma: float, tau: float) -> StepValues:
    """Runs SLAN up to that step, with the paper's μ₀ and μ₁."""
    weights = {"alpha": alpha, "beta": beta, "gamma": gamma}
    kernel = rbf_kernel(X, PAPER.kernel_width, sampled=False)
    # The smallest gaps are compared, so the usual tolerance is too coarse.
    solution = solve(
        X,
        Y,
        **weights,
        mu0=PAPER.mu0,
        mu1=PAPER.mu1,
        kernel=kernel,
        kernel_rank=None,
        dictionary_size=None,
        max_iter=PAPER.max_iter,
        tol=1e-10,
    )
    iterate = Iterate(solution.Z, as_array(solution.sublabels, Y.shape[1]), solution.classifier)
    if step in _ROUND:
        iterates = alternate(X, Y, solution.S, prepare_ridge(X, kernel, PAPER.mu1, None), **weights)
        iterate = next(islice(iterates, _ROUND.index(step), None))

    s = reconstruct(X, X_TEST, PAPER.mu0).toarray()
    rows = np.vstack([X, X_TEST])
    scores = predict(iterate.classifier, rows)
    residuals = new_residuals(X, X_TEST, solution.sublabels, solution.classifier, PAPER.mu0, None)
    rho = vote.thresholds(solution.training_residuals, Y, tau)
    return StepValues(
        step=step,
        weights=weights | {"fit": 1.0, "mu1": PAPER.mu1},
        gaps=gaps(X, Y, solution.S, iterate),
        S=np.vstack([solution.S.toarray(), s]),
        K=kernel(rows, X),
        Z=np.vstack([iterate.Z, scores[len(X) :]]),
        F=np.vstack([iterate.F, np.tensordot(s, iterate.F, axes=1)]),
        O=scores,
        residuals=np.vstack([solution.training_residuals, residuals]),
        tau=tau,
        rho=rho,
        votes=residuals > rho,
        flagged=vote.deciding_ratio(residuals, rho) > 1,
    )


@dataclass(frozen=True)
class WeightEffect:
    """The effect of α, β or γ on the squared distance that it weighs, relative to the paper's value."""

    name: str
    before: float
    after: float

    @property
    def effect(self) -> str:
        if isclose(self.before, self.after, abs_tol=1e-16):
            return "leaves"
        return "narrows" if self.after < self.before else "widens"


def weight_effects(step_values: StepValues) -> list[WeightEffect]:
    """The effect at this step of each weight that differs from the paper's."""
    chosen = {name: step_values.weights[name] for name in ("alpha", "beta", "gamma")}
    found = []
    for name, weight in chosen.items():
        if weight != getattr(PAPER, name):
            usual = solve_to_step(
                step_values.step, **chosen | {name: getattr(PAPER, name)}, tau=step_values.tau
            )
            found.append(WeightEffect(name, usual.gaps[name], step_values.gaps[name]))
    return found
