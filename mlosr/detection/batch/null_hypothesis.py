"""The null hypothesis, that only the known labels' shares have changed, and batches drawn under it."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from mlosr._core.arrays import Array
from mlosr._core.progress import report

N_DRAWS = 199

_PENALTY = 1.0
_MANY_LABELS = 100
_MARGIN_PER_DRIFT = 0.4
_MOST_NEWTON_STEPS = 25
_LEAST_PROBABILITY = 1e-4


@dataclass(frozen=True, eq=False)
class Draws:
    """Which rows are in the batch, and each one's π. Column 0 is observed, and the others are simulated."""

    in_batch: Array
    probabilities: Array


class ShareModel:
    """The probability π that a row is in the batch, if only the known labels' shares have changed.

    It is a logistic regression on the predicted labels, scaled so that each row's sum to 1. A row that is
    like no known label then gets a middling π, so a new label cannot pass for a change in shares.
    """

    def __init__(self, label_outputs: Array, in_batch: Array) -> None:
        mixtures = label_outputs.clip(0, 1) ** 2
        mixtures /= np.maximum(mixtures.sum(axis=1, keepdims=True), 1e-9)
        self._design = np.column_stack([np.ones(len(mixtures)), mixtures])
        # The intercept's slight penalty keeps it finite when one of the sets is left with no row.
        self._penalties = np.append(1e-3, np.full(mixtures.shape[1], _PENALTY))
        # With many labels the Hessian is most of the work, and its rounding does not move the minimum.
        self._precision = np.float32 if mixtures.shape[1] > _MANY_LABELS else np.float64
        self._in_batch, self._covariance = in_batch, np.cov(self._design, rowvar=False)
        start = np.zeros(self._design.shape[1])
        start[0] = special.logit(np.clip(in_batch.mean(), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
        self._coefficients, self._hessian = self._fit(start, np.ones(len(in_batch)))

    def probabilities(self, weights: Array | None = None) -> Array:
        """π for every row. With `weights`, it is fitted again with the rows counting that much."""
        return self._probabilities(
            self._coefficients if weights is None else self._fit(self._coefficients, weights)[0]
        )

    def margin(self) -> float:
        """A safety margin for the log odds of π, which grows with the change in the labels' shares.

        Rows that the label model predicts poorly may belong to a label that grew, and get too low a π.
        """
        variance, by_chance = self._variances(self._coefficients, self._hessian)
        return _MARGIN_PER_DRIFT * np.sqrt(max(variance - by_chance, 0))

    def shrunk_probabilities(self, weights: Array, strictness: float) -> Array:
        """π under these weights, shrunk to its mean unless its variance is over `strictness` times chance."""
        coefficients, hessian = self._fit(self._coefficients, weights)
        variance, by_chance = self._variances(coefficients, hessian)
        probabilities = self._probabilities(coefficients)
        kept = max(1 - (strictness * by_chance / max(variance, 1e-12)) ** 3, 0)
        return probabilities.mean() + kept * (probabilities - probabilities.mean())

    def draws(self, random: np.random.Generator) -> Draws:
        """Batches drawn from π, with π fitted to each by one Newton step."""
        probabilities = self.probabilities()[:, None]
        drawn = np.column_stack(
            [self._in_batch, random.random((len(probabilities), N_DRAWS)) < probabilities]
        )
        gradients = self._design.T @ (drawn - probabilities) - (self._penalties * self._coefficients)[:, None]
        refitted = self._coefficients[:, None] + linalg.cho_solve(self._hessian, gradients)
        return Draws(drawn, self._probabilities(refitted).astype(np.float32))

    def _probabilities(self, coefficients: Array) -> Array:
        return special.expit(self._design @ coefficients).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)

    def _variances(self, coefficients: Array, hessian: tuple[Array, bool]) -> tuple[float, float]:
        """The variance of the rows' log odds, and how much of it chance would give."""
        by_chance = np.trace(linalg.cho_solve(hessian, self._covariance))
        return coefficients @ self._covariance @ coefficients, by_chance

    def _fit(self, coefficients: Array, weights: Array) -> tuple[Array, tuple[Array, bool]]:
        """The coefficients by Newton's method, and the Cholesky factor of the Hessian."""
        for _ in range(_MOST_NEWTON_STEPS):
            report("Allowing for the known labels' shares")
            probabilities = self._probabilities(coefficients)
            roots = np.sqrt(weights * probabilities * (1 - probabilities))
            scaled = np.multiply(self._design, roots[:, None], dtype=self._precision)
            hessian = linalg.cho_factor(scaled.T @ scaled + np.diag(self._penalties))
            gradient = (
                self._design.T @ (weights * (self._in_batch - probabilities)) - self._penalties * coefficients
            )
            step = linalg.cho_solve(hessian, gradient)
            # A full step overshoots where one set is far smaller than the other.
            coefficients = coefficients + step / max(1, np.abs(step).max() / 2)
            if np.abs(step).max() < 1e-3:
                break
        return coefficients, hessian


def shuffled_draws(in_batch: Array, random: np.random.Generator) -> Draws:
    """Batches of the same size drawn at random, as if nothing at all had changed."""
    drawn = np.column_stack([in_batch, *(random.permutation(in_batch) for _ in range(N_DRAWS))])
    share = np.clip(in_batch.mean(), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return Draws(drawn, np.full((len(in_batch), 1), share, dtype=np.float32))
