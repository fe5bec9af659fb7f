"""The paper's lasso solver, for solutions with hundreds of weights: ADMM, on many rows at once."""

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.linalg import invert_positive_definite
from mlosr._core.progress import report

_N_ROUNDS = 40
_RELAXATION = 1.8
_THRESHOLD = 0.01
"""μ₀/ρ. ADMM is fastest when its soft threshold is about the size of a weight."""


class Admm:
    """A lasso solver that minimises sᵀGs − 2bᵀs + μ₀‖s‖₁ for each row b.

    Every round is one product with P = ρ(2G + ρI)⁻¹.
    """

    def __init__(self, G: Array, mu0: float) -> None:
        rho = mu0 / _THRESHOLD
        shifted = G * (2 / rho)
        shifted[np.diag_indices_from(shifted)] += 1
        self._P = invert_positive_definite(shifted, "Preparing to rebuild the rows")
        self._single_P = self._P.astype(np.float32)
        self._rho = rho

    def solve(self, b: Array, excluded: Array | None, task: str, done: float) -> Array:
        """The weights s for each row of b. `excluded` gives for each row the weight that must stay 0."""
        offset = (b @ self._P * (2 / self._rho)).astype(np.float32)
        P = self._single_P
        rows = np.arange(len(b))
        if excluded is not None:
            correction = P[excluded] / P[excluded, excluded][:, None]
        z, u = np.zeros_like(offset), np.zeros_like(offset)
        for _ in range(_N_ROUNDS):
            report(task, done)
            s = (z - u) @ P
            s += offset
            if excluded is not None:
                s -= s[rows, excluded][:, None] * correction
            s -= z
            s *= _RELAXATION
            z += s
            z += u
            np.clip(z, -_THRESHOLD, _THRESHOLD, out=u)
            z -= u
        if excluded is not None:
            z[rows, excluded] = 0
        return z.astype(np.float64)
