"""SciPy's L-BFGS, with cancellation and a record of the loss."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.progress import report


class Descent(NamedTuple):
    """The result of a minimisation: the solution, the loss curve, and whether it converged."""

    solution: Array
    curve: Array
    converged: bool


def descend(
    loss: Callable[[Array], tuple[float, Array]],
    start: Array,
    max_iter: int,
    task: str,
    *,
    low: float = -np.inf,
    tol: float = 1e-9,
) -> Descent:
    """Minimises `loss`, which gives a value and a gradient, over arrays with no entry below `low`."""

    def flat_loss(flat: Array) -> tuple[float, Array]:
        report(task)
        with np.errstate(over="ignore", invalid="ignore"):
            value, gradient = loss(flat.reshape(start.shape))
        if not (np.isfinite(value) and np.isfinite(gradient).all()):
            raise InputError("The loss overflows, as the features are too large. Standardise them.")
        return value, gradient.ravel()

    curve = [flat_loss(start)[0]]
    if max_iter == 0:
        return Descent(start, np.array(curve), False)
    result = minimize(
        flat_loss,
        start.ravel(),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(low, np.inf),
        callback=lambda intermediate_result: curve.append(intermediate_result.fun),
        options={"maxiter": max_iter, "ftol": tol, "gtol": tol},
    )
    return Descent(result.x.reshape(start.shape), np.array(curve), result.nit < max_iter)
