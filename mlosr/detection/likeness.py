"""How like a group of rows any other row or group is."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.preprocessing import normalize

from mlosr._core.arrays import Array, Matrix, dense, sample_rows, squared_norms
from mlosr._core.clustering import k_means
from mlosr.detection.terms import Terms

_TERMS_OF_A_GROUP = 10
_FEWEST_ROWS_OF_A_PART = 25


class Likeness:
    """Ways to rank all the rows by how like a group they are. No member counts as like itself."""

    def __init__(self, rows: Matrix, label_outputs: Array, terms: Terms, is_training: Array) -> None:
        self._rows, self._terms, self._norms = rows, terms, squared_norms(rows)
        self.training = np.flatnonzero(is_training)
        # rows ≈ design @ coefficients is what the known labels account for, as learnt on the training rows.
        self._design = np.column_stack([np.ones(len(label_outputs)), label_outputs]).astype(np.float32)
        known = self._design[self.training]
        inverse = np.linalg.inv(known.T @ known + 0.1 * np.eye(known.shape[1], dtype=np.float32))
        self._coefficients = inverse @ (rows[self.training].T @ known).T
        self._centre = rows[self.training].mean(axis=0)
        # With few dimensions, unrelated rows often point the same way.
        sample = self.training[sample_rows(len(self.training), 200)]
        cosines = pdist(dense(rows[sample]) - self._centre, "cosine")
        self._same_direction = np.clip(0.05 + 1 - np.nanquantile(cosines, 0.02), 0.15, 0.75)
        self._gram = self._coefficients @ self._coefficients.T

    def ways(self) -> list[Callable[[Array], Array]]:
        return [self.by_distance, self.by_remainder, *([self.by_terms] if self._terms.names else [])]

    def by_distance(self, group: Array) -> Array:
        """Nearness to the group's centre, which suits a label that is a topic of its own."""
        total = self._rows[group].sum(axis=0)
        products, n, square = self._rows @ total, len(group), total @ total
        distances = self._norms - 2 * products / n + square / n**2
        if n > 1:
            distances[group] *= (n / (n - 1)) ** 2
        return -distances

    def by_remainder(self, group: Array) -> Array:
        """Likeness in what the known labels leave unexplained, which suits a label that comes beside them."""
        total = self._rows[group].sum(axis=0) - self._design[group].sum(axis=0) @ self._coefficients
        products = self._rows @ total - self._design @ (self._coefficients @ total)
        design = self._design[group]
        own = (
            self._norms[group]
            - 2 * np.sum((self._rows[group] @ self._coefficients.T) * design, axis=1)
            + np.sum((design @ self._gram) * design, axis=1)
        )
        products[group] = (products[group] - own) * len(group) / max(len(group) - 1, 1)
        return products

    def by_terms(self, group: Array) -> Array:
        """The sum of the group's most telling terms that a row has."""
        weights = self._terms.distinctness(group, self.training)
        weights[np.argsort(-weights, kind="stable")[_TERMS_OF_A_GROUP:]] = 0
        return self._terms.presence @ weights

    def same_label(self, group: Array, others: list[Array]) -> int | None:
        """Which other group departs from the training rows in the same direction as this one, if any."""
        cosines = self._cosines(group, others)
        return int(cosines.argmax()) if others and cosines.max() >= self._same_direction else None

    def parts(self, group: Array) -> list[Array]:
        """The group, or its parts if they have hardly anything in common, as two labels that rows mix."""
        if len(group) < 2 * _FEWEST_ROWS_OF_A_PART:
            return [group]
        in_second = k_means(self._rows[group], 2, seed=0).clusters == 1
        first, second = group[~in_second], group[in_second]
        if (
            min(len(first), len(second)) < _FEWEST_ROWS_OF_A_PART
            or self._cosines(first, [second])[0] > self._same_direction / 2
        ):
            return [group]
        return [*self.parts(first), *self.parts(second)]

    def _cosines(self, group: Array, others: list[Array]) -> Array:
        directions = normalize(
            np.array([self._rows[rows].mean(axis=0) for rows in (group, *others)]) - self._centre
        )
        return directions[1:] @ directions[0]
