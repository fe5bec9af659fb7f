"""LIFT's classifier: a linear soft-margin SVM whose margins are turned into probabilities."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.special import expit

from mlosr._core.arrays import Array, row_blocks
from mlosr._core.progress import report

_TASK = "Fitting the support vector machines"
_N_FOLDS = 5
_MAX_ROUNDS = 100
_RELATIVE_GAP = 1e-7
_BLOCK_PRODUCTS = 2**31


def calibrated_svm(Phi: Array, y: Array, C: float, folds: Array) -> tuple[Array, float]:
    """The w and b for which expit(Φw + b) is the probability of y = +1.

    As in LIBSVM, the sigmoid is fitted to margins of held-out rows, and applied to the SVM of all the rows.
    """
    margins = np.empty(len(y))
    for fold in np.unique(folds):
        held_out = folds == fold
        w, b = linear_svm(Phi[~held_out], y[~held_out], C)
        margins[held_out] = Phi[held_out] @ w + b
    slope, offset = _platt_sigmoid(margins, y)
    w, b = linear_svm(Phi, y, C)
    return slope * w, slope * b + offset


def draw_folds(n_rows: int, random: np.random.Generator) -> Array:
    """Each row's fold, at random and in equal numbers."""
    return random.permutation(n_rows) % _N_FOLDS


def linear_svm(Phi: Array, y: Array, C: float) -> tuple[Array, float]:
    """Minimises ‖w‖²/2 + C Σ ξᵢ subject to sᵢ = yᵢ(w·φᵢ + b) + ξᵢ − 1 ≥ 0 and ξᵢ ≥ 0.

    Mehrotra's interior-point method, with multipliers α for s and ν for ξ. LIFT's few, unscaled and nearly
    collinear columns suit it and slow LIBSVM down, which also cannot be cancelled.
    """
    n, p = Phi.shape
    if (y == y[0]).all():
        return np.zeros(p), float(y[0])
    mean = Phi.mean(axis=0)
    A = y[:, None] * np.column_stack([Phi - mean, np.ones(n)])
    penalised = np.append(np.ones(p), 0.0)
    v = np.zeros(p + 1)
    positive = np.repeat([[1.0], [2.0], [C / 2], [C / 2]], n, axis=1)
    s, xi, alpha, nu = positive

    def newton(targets: Array) -> tuple[Array, Array, float]:
        """The move that changes (sα, ξν) by `targets`, and how much of it keeps all four positive."""
        g = targets[0] / alpha - targets[1] / nu - (A @ v + xi - 1 - s)
        dv = cho_solve(factor, A.T @ (D * g) - residual, check_finite=False)
        dalpha = D * (g - A @ dv)
        move = np.array([(targets[0] - s * dalpha) / alpha, (targets[1] + xi * dalpha) / nu, dalpha, -dalpha])
        return dv, move, 1 / max(1.0, -(move / positive).min())

    for _ in range(_MAX_ROUNDS):
        products = positive[:2] * positive[2:]
        residual = penalised * v - A.T @ alpha
        if products.sum() + abs(residual @ v) <= _RELATIVE_GAP * (v[:p] @ v[:p] / 2 + C * xi.sum()):
            break
        D = 1 / (xi / nu + s / alpha)
        system = np.diag(penalised)
        for rows in row_blocks(n, _BLOCK_PRODUCTS // (p + 1) ** 2):
            report(_TASK)
            scaled = A[rows] * np.sqrt(D[rows, None])
            system += scaled.T @ scaled
        # Repeated columns with large values would otherwise be singular after rounding.
        system.flat[:: p + 2] *= 1 + 1e-12
        factor = cho_factor(system, check_finite=False)
        _, move, reach = newton(-products)
        trial = positive + reach * move
        centring = (np.vdot(trial[:2], trial[2:]) / products.sum()) ** 3
        dv, move, reach = newton(centring * products.mean() - products - move[:2] * move[2:])
        v += 0.99 * reach * dv
        positive += 0.99 * reach * move
    return v[:p], float(v[p] - mean @ v[:p])


def _platt_sigmoid(margins: Array, y: Array) -> tuple[float, float]:
    """Slope and offset by maximum likelihood, with Platt's targets, which stop short of 0 and 1."""
    n_positive, n_negative = np.sum(y > 0), np.sum(y < 0)
    targets = np.where(y > 0, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    # Centred, so that margins which are all alike get no slope.
    mean = margins.mean()
    design = np.column_stack([margins - mean, np.ones(len(y))])

    def loss(line: Array) -> tuple[float, Array]:
        logits = design @ line
        return np.sum(np.logaddexp(0, logits) - targets * logits), design.T @ (expit(logits) - targets)

    start = [0.0, np.log((n_positive + 1) / (n_negative + 1))]
    slope, offset = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-12}).x
    return slope, offset - slope * mean
