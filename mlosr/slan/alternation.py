"""Algorithm 1 as the paper prints it, one block of Eq. 6 at a time, for showing its iterates.

`solver.solve` reaches the same minimum in far fewer rounds, with the same solvers for Fₖ and the classifier.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.ridge import KernelModel, LowRankRidge, Ridge, predict
from mlosr.slan.direct_solver import direct_solver
from mlosr.slan.sublabels import JITTER, as_array


@dataclass(frozen=True, eq=False)
class Iterate:
    """The variables of Eq. 6."""

    Z: Array
    F: Array
    """The sub-labels, indexed [row, k, label]. The entries whose label is k mean nothing."""
    classifier: KernelModel

    def differences(self) -> Array:
        """Fₖ − Z for every k, indexed as F is, with 0 where the label is k."""
        return (self.F - self.Z[:, None, :]) * (1 - np.eye(self.Z.shape[1]))


def alternate(
    X: Array,
    Y: Array,
    S: sparse.csr_array,
    ridge: Ridge | LowRankRidge,
    *,
    alpha: float,
    beta: float,
    gamma: float,
) -> Iterator[Iterate]:
    """Yields the start, and then without end the iterates after lines 6, 7 and 8. α and β must be above 0.

    Each line minimises its block exactly. The paper gives the classifier no start, so it starts at 0.
    """
    signs = 2.0 * Y - 1
    B = (1.0 - Y)[:, :, None] * (1 - np.eye(Y.shape[1]))
    solver = direct_solver(S, Y, beta / alpha)
    now = Iterate(signs, np.stack([signs] * Y.shape[1], axis=1), ridge.fit(np.zeros_like(signs)))
    yield now
    while True:
        pull = predict(now.classifier, X) + gamma * signs + alpha * (B * now.F).sum(axis=1)
        Z = pull / (1 + gamma + alpha * B.sum(axis=1))
        yield (now := replace(now, Z=Z))
        yield (now := replace(now, F=as_array(solver.sublabels(Z, solver.solve(Z)), Y.shape[1])))
        yield (now := replace(now, classifier=ridge.fit(Z)))


def gaps(X: Array, Y: Array, S: sparse.csr_array, iterate: Iterate) -> dict[str, float]:
    """The five squared norms of Eq. 6, by the name of their weight. That of "fit", ‖Z − O‖², is 1."""
    model = iterate.classifier
    F = iterate.F[:, ~np.eye(Y.shape[1], dtype=bool)]
    return {
        "alpha": float(np.sum((1 - Y)[:, :, None] * iterate.differences() ** 2)),
        "beta": float(np.sum((F - S @ F) ** 2) + JITTER * np.sum(F**2)),
        "gamma": float(np.sum((iterate.Z - (2 * Y - 1)) ** 2)),
        "fit": float(np.sum((iterate.Z - predict(model, X)) ** 2)),
        "mu1": float(np.vdot(model.weights, model.kernel(model.centres, model.centres) @ model.weights)),
    }
