"""What a change in the known labels' shares explains about a batch, and which labels' shares changed."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from mlosr._core.arrays import Array
from mlosr._core.progress import report

N_DRAWS = 199
EVIDENCE_LEVEL = 0.05
"""A candidate, a shift or the evidence of a new label counts when its p-value is at most this."""

_PENALTY = 1.0
_MARGIN_PER_DRIFT = 0.4
_MOST_NEWTON_STEPS = 25
_EXTREME_CHANCE = 1e-4
_FEWEST_ROWS_OF_A_SHIFT = 5


@dataclass(frozen=True, eq=False)
class Draws:
    """Which rows are in the batch, and the chance of each: column 0 as observed, the others as drawn."""

    in_batch: Array
    chances: Array

    @property
    def residuals(self) -> Array:
        return self.in_batch - self.chances


class ShareModel:
    """The chance π that a row is in the batch, if only the known labels' shares have changed.

    It is a logistic regression on the predicted labels, scaled so that each row's sum to 1. A row that is
    like no known label then gets a middling chance, and its strangeness explains nothing away.
    """

    def __init__(self, label_outputs: Array, in_batch: Array) -> None:
        mixtures = label_outputs.clip(0, 1) ** 2
        mixtures /= np.maximum(mixtures.sum(axis=1, keepdims=True), 1e-9)
        self._design = np.column_stack([np.ones(len(mixtures)), mixtures])
        # The intercept's slight penalty keeps it finite when one of the sets is left with no row.
        self._penalties = np.append(1e-3, np.full(mixtures.shape[1], _PENALTY))
        self._in_batch, self._covariance = in_batch, np.cov(self._design, rowvar=False)
        start = np.zeros(self._design.shape[1])
        start[0] = special.logit(np.clip(in_batch.mean(), _EXTREME_CHANCE, 1 - _EXTREME_CHANCE))
        self._coefficients, self._hessian = self._fit(start, np.ones(len(in_batch)))

    def chances(self, weights: Array | None = None) -> Array:
        """π for every row. With `weights`, it is fitted again with the rows counting that much."""
        return self._chances(
            self._coefficients if weights is None else self._fit(self._coefficients, weights)[0]
        )

    def margin(self) -> float:
        """The log odds by which π may be too low in a pocket of rows that the label model knows poorly.

        Such a pocket may belong to a label that grew, so this follows how far the shares have moved.
        """
        variance, by_chance = self._spread(self._coefficients, self._hessian)
        return _MARGIN_PER_DRIFT * np.sqrt(max(variance - by_chance, 0))

    def clear_chances(self, weights: Array, strictness: float) -> Array:
        """π under these weights, made flat unless it varies over `strictness` times as much as by chance."""
        coefficients, hessian = self._fit(self._coefficients, weights)
        variance, by_chance = self._spread(coefficients, hessian)
        chances = self._chances(coefficients)
        kept = max(1 - (strictness * by_chance / max(variance, 1e-12)) ** 3, 0)
        return chances.mean() + kept * (chances - chances.mean())

    def draws(self, random: np.random.Generator) -> Draws:
        """Batches drawn from π, with π fitted to each by one Newton step."""
        chances = self.chances()[:, None]
        drawn = np.column_stack([self._in_batch, random.random((len(chances), N_DRAWS)) < chances])
        gradients = self._design.T @ (drawn - chances) - (self._penalties * self._coefficients)[:, None]
        refitted = self._coefficients[:, None] + linalg.cho_solve(self._hessian, gradients)
        return Draws(drawn, self._chances(refitted).astype(np.float32))

    def _chances(self, coefficients: Array) -> Array:
        return special.expit(self._design @ coefficients).clip(_EXTREME_CHANCE, 1 - _EXTREME_CHANCE)

    def _spread(self, coefficients: Array, hessian: tuple[Array, bool]) -> tuple[float, float]:
        """The variance of the rows' log odds, and how much of it chance would give."""
        return coefficients @ self._covariance @ coefficients, np.trace(
            linalg.cho_solve(hessian, self._covariance)
        )

    def _fit(self, coefficients: Array, weights: Array) -> tuple[Array, tuple[Array, bool]]:
        """The coefficients by Newton's method, and the Cholesky factor of the Hessian."""
        for _ in range(_MOST_NEWTON_STEPS):
            report("Allowing for the known labels' shares")
            chances = self._chances(coefficients)
            scaled = self._design * np.sqrt(weights * chances * (1 - chances))[:, None]
            hessian = linalg.cho_factor(scaled.T @ scaled + np.diag(self._penalties))
            gradient = (
                self._design.T @ (weights * (self._in_batch - chances)) - self._penalties * coefficients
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
    share = np.clip(in_batch.mean(), _EXTREME_CHANCE, 1 - _EXTREME_CHANCE)
    return Draws(drawn, np.full((len(in_batch), 1), share, dtype=np.float32))


def share_changes(
    Y: Array, training_outputs: Array, batch_outputs: Array, shares: Array
) -> tuple[Array, Array]:
    """The estimated change from each label's share in `shares`, and its p-value, allowing for all labels.

    The outputs are the label model's, leave-one-out for the training rows. They blur and confuse labels, so
    they are unmixed by their regression on the true ones (black-box shift estimation, Lipton et al. 2018).
    """
    changes, p_values = np.zeros(Y.shape[1]), np.ones(Y.shape[1])
    counts = Y.sum(axis=0)
    tested = np.flatnonzero(np.minimum(counts, len(Y) - counts) >= _FEWEST_ROWS_OF_A_SHIFT)
    if not len(tested) or len(batch_outputs) < 2 * _FEWEST_ROWS_OF_A_SHIFT:
        return changes, p_values
    centred = Y[:, tested] - Y[:, tested].mean(axis=0)
    blur = linalg.solve(
        centred.T @ centred + 0.1 * np.eye(len(tested)), centred.T @ training_outputs[:, tested]
    )
    unmix = linalg.solve(blur.T @ blur + 1e-3 * np.eye(len(tested)), blur.T)
    old, new = training_outputs[:, tested] @ unmix, batch_outputs[:, tested] @ unmix
    changes[tested] = new.mean(axis=0) - old.mean(axis=0) + (Y.mean(axis=0) - shares)[tested]
    # A rare label's variance is too small in whichever set happens to have few rows with it.
    pooled = np.vstack([old, new]).var(axis=0) * (1 / len(old) + 1 / len(new))
    variance = np.maximum(old.var(axis=0) / len(old) + new.var(axis=0) / len(new), pooled)
    z = np.abs(changes[tested]) / np.sqrt(np.maximum(variance, 1e-12))
    p_values[tested] = np.minimum(2 * special.ndtr(-z) * len(tested), 1)
    return changes, p_values


def explained_by_new_rows(
    changes: Array, shares: Array, p_values: Array, n_rows: int, has_evidence: bool
) -> Array:
    """Which changes could come from new rows among the `n_rows` outside the candidates.

    A share ε of new rows can add ε(1 − s) to a label's share s, or take εs from it. ε is Storey's estimate
    from the `p_values` of the rows that only the batch has. Where something is new it is doubled and given
    its standard error, as it misses new rows that look known, and unmixing can count one for more than a row.
    """
    n_rows = max(n_rows, 1)
    new_share = max(len(p_values) - 2 * int(np.sum(p_values > 0.5)), 0) / n_rows
    if has_evidence:
        new_share = 2 * new_share + 1 / np.sqrt(n_rows)
    return np.abs(changes) <= new_share * np.where(changes > 0, 1 - shares, shares)
