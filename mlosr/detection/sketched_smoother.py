"""The smoother for large data, whose time and memory grow in step with the rows."""

import numpy as np
from scipy import linalg

from mlosr._core.arrays import Array, row_blocks, squared_norms
from mlosr._core.linalg import inverse_factor
from mlosr._core.progress import report
from mlosr.detection.sketch import Sketch
from mlosr.detection.smoother import Smoother, kernel_values

_TILE = 1000


class SketchedSmoother(Smoother):
    """A smoother on a sketched kernel. Leave-one-out under it is exact, so no row sees its own target.

    K + penalty I = D + ΦΦᵀ, where D is block-diagonal. With CCᵀ = (I + ΦᵀD⁻¹Φ)⁻¹ and V = D⁻¹ΦC, Woodbury's
    identity gives the inverse as D⁻¹ − VVᵀ.
    """

    def __init__(self, rows: Sketch, penalty: float, task: str) -> None:
        self._rows, self._penalty, self._task = rows, penalty, task
        self._members = rows.members()
        n_rows, rank = len(rows.positions), rows.features.shape[1]
        self._D_inverse, self._V = [], []
        inner = np.eye(rank)
        for block, members in enumerate(self._members):
            done = 0.8 * block / len(self._members)
            report(task, done)
            own, identity = rows[members], np.eye(len(members), dtype=np.float32)
            D = self._residual_kernel(own, own) + penalty * identity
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
        return SketchedSmoother(self._rows.followed_by(rows), self._penalty, task)

    def predict(self, rows: Sketch, targets: Array) -> tuple[Array, Array]:
        intercept = self._intercept(targets)
        centred = targets - intercept
        weights = self._solve(centred)
        # Φᵀweights is the same, but would add up the rounding of every weight.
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
        """What the low-rank kernel leaves out."""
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
