"""Groups of batch rows that may each be a new label: how they are found, grown and described."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from sklearn.preprocessing import normalize

from mlosr._core.arrays import Array, Matrix, dense, sample_rows, squared_norms
from mlosr._core.clustering import k_means
from mlosr._core.progress import report
from mlosr.data.embeddings import is_dimension
from mlosr.detection.batch.evidence import EvidenceTest, Regions, row_evidence
from mlosr.detection.batch.features import FeatureSteps, Rows
from mlosr.detection.batch.null_hypothesis import ShareModel
from mlosr.detection.batch.terms import Terms, distinctive_columns
from mlosr.detection.scan import Candidate
from mlosr.detection.summary import EVIDENCE_LEVEL

_FEWEST_ROWS_OF_A_CANDIDATE = 10
_FEWEST_ROWS_OF_A_LEAD = 4
_N_LEADS = 3
_MOST_SEARCHES = 40
_GROWING_ROUNDS = 6
_PURITY_AT_THE_EDGE = 0.75
_LEAST_SIMILARITY = 0.3
_LEAST_ADDED_EVIDENCE = 1.5
_TERMS_OF_A_GROUP = 10
_FEWEST_ROWS_OF_A_PART = 25


@dataclass(frozen=True, eq=False)
class RowGroup:
    """Batch rows that are alike."""

    rows: Array
    """The most typical first."""
    p_value: float

    @property
    def is_confirmed(self) -> bool:
        return self.p_value <= EVIDENCE_LEVEL and len(self.rows) >= _FEWEST_ROWS_OF_A_CANDIDATE


class GroupSimilarity:
    """Measures of each row's similarity to a group. A member is measured against the other members."""

    def __init__(self, rows: Matrix, label_outputs: Array, terms: Terms, is_training: Array) -> None:
        self._rows, self._terms, self._norms = rows, terms, squared_norms(rows)
        self.training = np.flatnonzero(is_training)
        # rows ≈ design @ coefficients is what the known labels account for, as learnt on the training rows.
        self._design = np.column_stack([np.ones(len(label_outputs)), label_outputs]).astype(np.float32)
        known = self._design[self.training]
        inverse = np.linalg.inv(known.T @ known + 0.1 * np.eye(known.shape[1], dtype=np.float32))
        # In this order, a product of sparse rows with the transpose needs no copy.
        self._coefficients = ((rows[self.training].T @ known) @ inverse.T).T
        self._centre = rows[self.training].mean(axis=0)
        # With few dimensions, unrelated rows often point the same way.
        sample = self.training[sample_rows(len(self.training), 200)]
        cosines = _cosine_distances(dense(rows[sample]) - self._centre)
        self._same_direction = np.clip(0.05 + 1 - np.nanquantile(cosines, 0.02), 0.15, 0.75)
        self._gram = self._coefficients @ self._coefficients.T

    def to(self, group: Array) -> list[Array]:
        """Every row's similarity to the group, by each measure that applies."""
        measures = [self.by_distance, self.by_residual, *([self.by_terms] if self._terms.names else [])]
        return [measure(group) for measure in measures]

    def by_distance(self, group: Array) -> Array:
        """Minus the squared distance to the group's centre. It suits a label that occurs alone."""
        total = self._rows[group].sum(axis=0)
        products, n, square = self._rows @ total, len(group), total @ total
        distances = self._norms - 2 * products / n + square / n**2
        if n > 1:
            distances[group] *= (n / (n - 1)) ** 2
        return -distances

    def by_residual(self, group: Array) -> Array:
        """The dot product of what the known labels leave unexplained. It suits a label found with them."""
        members, design = self._rows[group], self._design[group]
        total = members.sum(axis=0) - design.sum(axis=0) @ self._coefficients
        products = self._rows @ total - self._design @ (self._coefficients @ total)
        own = (
            self._norms[group]
            - 2 * np.sum((members @ self._coefficients.T) * design, axis=1)
            + np.sum((design @ self._gram) * design, axis=1)
        )
        products[group] = (products[group] - own) * len(group) / max(len(group) - 1, 1)
        return products

    def by_terms(self, group: Array) -> Array:
        """The total weight of the group's most distinctive terms that a row has."""
        weights = self._terms.distinctiveness(group, self.training)
        weights[np.argsort(-weights, kind="stable")[_TERMS_OF_A_GROUP:]] = 0
        return self._terms.presence @ weights

    def same_label(self, group: Array, others: list[Array]) -> int | None:
        """Which other group departs from the training rows in the same direction as this one, if any."""
        cosines = self._cosines(group, others)
        return int(cosines.argmax()) if others and cosines.max() >= self._same_direction else None

    def parts(self, group: Array) -> list[Array]:
        """The group, split by 2-means for as long as the halves point in different directions."""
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


def _cosine_distances(X: Array) -> Array:
    """One for each pair of rows, and NaN if either is zero. SciPy's `pdist` is slow on many columns."""
    products = X @ X.T
    lengths = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), np.nan))
    return 1 - (products / np.outer(lengths, lengths))[np.triu_indices(len(X), 1)]


def find_groups(
    regions: Regions, similarity: GroupSimilarity, shares: ShareModel, in_batch: Array, test: EvidenceTest
) -> list[RowGroup]:
    """The candidates and then a few leads, no two with a row in common.

    A group's p-value is that of the evidence which is left once the groups before it are taken out.
    """
    groups: list[RowGroup] = []
    is_free, weights, p_value = np.ones(len(in_batch), bool), np.ones(len(in_batch)), 0.0
    probabilities, margin = shares.probabilities(), shares.margin()
    for search in range(_MOST_SEARCHES):
        report("Looking for new topics", search / _MOST_SEARCHES)
        of_rows = np.where(is_free, row_evidence(in_batch, probabilities, margin), 0).astype(np.float32)
        of_regions = regions.members @ of_rows + regions.log_priors
        p_value = max(p_value, test.p_value_of(special.logsumexp(of_regions)))
        n_leads = sum(not group.is_confirmed for group in groups)
        region = regions.members[[of_regions.argmax()]].indices
        seed = region[of_rows[region] > 0]
        if not len(seed) or (p_value > EVIDENCE_LEVEL and n_leads >= _N_LEADS):
            break
        at_the_edge = row_evidence(in_batch, probabilities, purity=_PURITY_AT_THE_EDGE)
        rows = _grown(seed, np.where(is_free, at_the_edge, 0), similarity)
        is_free[seed] = is_free[rows] = False
        # A row that equals a training row is taken to have that row's labels.
        if len(unlabelled := np.setdiff1d(rows, similarity.training)):
            for part in similarity.parts(unlabelled):
                _add(groups, RowGroup(part, p_value), similarity)
        if p_value <= EVIDENCE_LEVEL:
            # Refit π without these rows, which made the nearest known label seem to grow.
            weights[rows] = 0
            probabilities = shares.probabilities(weights)
    candidates = sorted((group for group in groups if group.is_confirmed), key=lambda group: -len(group.rows))
    leads = [
        group for group in groups if not group.is_confirmed and len(group.rows) >= _FEWEST_ROWS_OF_A_LEAD
    ]
    return [_typical_first(group, similarity) for group in (*candidates, *leads[:_N_LEADS])]


def _typical_first(group: RowGroup, similarity: GroupSimilarity) -> RowGroup:
    order = np.argsort(-similarity.by_residual(group.rows)[group.rows], kind="stable")
    return RowGroup(group.rows[order], group.p_value)


def _grown(group: Array, of_rows: Array, similarity: GroupSimilarity) -> Array:
    """The group with the rows most like it, for as long as those are mostly in the batch."""
    of_rows = of_rows.copy()
    for _ in range(_GROWING_ROUNDS):
        of_rows[group] = 0
        cuts = (_best_cut(values, group, of_rows, similarity.training) for values in similarity.to(group))
        evidence, rows = max(cuts, key=lambda cut: cut[0])
        if evidence < _LEAST_ADDED_EVIDENCE:
            break
        group = np.concatenate([group, rows])
    return group[~_are_outliers(group, similarity)]


def _are_outliers(group: Array, similarity: GroupSimilarity) -> Array:
    """The members that are far less similar than the rest, which a region's fixed size can let in."""
    nearness, residuals = similarity.by_distance(group)[group], similarity.by_residual(group)[group]
    median, upper = np.quantile(residuals, [0.5, 0.84])
    return (residuals < median - 3 * (upper - median)) & (nearness < np.median(nearness))


def _best_cut(values: Array, group: Array, of_rows: Array, training: Array) -> tuple[float, Array]:
    """The most evidence that a cut through a ranking adds, and the free batch rows above that cut."""
    order = np.argsort(-values, kind="stable")
    ranked, totals = values[order], np.cumsum(of_rows[order])
    # Without a floor, the rows of another new label would join, as they are in the batch too.
    in_group, in_training = np.median(values[group]), np.median(values[training])
    floor = _LEAST_SIMILARITY * in_group + (1 - _LEAST_SIMILARITY) * in_training
    # Never cut within a tie, where the training rows come before the batch's.
    totals[(ranked <= floor) | np.append(ranked[:-1] == ranked[1:], True)] = -np.inf
    above = order[: totals.argmax() + 1]
    return float(totals.max()), above[of_rows[above] > 0]


def _add(groups: list[RowGroup], new: RowGroup, similarity: GroupSimilarity) -> None:
    """Merges a group into an earlier one that seems to have the same label, or else appends it."""
    at = similarity.same_label(new.rows, [group.rows for group in groups])
    if at is not None:
        groups[at] = RowGroup(np.concatenate([groups[at].rows, new.rows]), groups[at].p_value)
    else:
        groups.append(new)


def describe_groups(
    groups: Sequence[RowGroup], rows: Rows, features: FeatureSteps, terms: Terms, label_names: Sequence[str]
) -> tuple[Candidate, ...]:
    """Each group as the user sees it: its batch rows, names, profile and nearest known label."""
    X, Y = rows.X, rows.Y
    training_mean = X[rows.reference].mean(axis=0)
    sums = dense(sparse.csr_array(Y).T @ X[: len(Y)])
    # A label that every row has points nowhere, and rounding must not give it a direction.
    label_directions = normalize(sums - np.outer(Y.sum(axis=0), X[: len(Y)].mean(axis=0)), copy=False)
    label_directions[Y.all(axis=0)] = 0

    def describe(group: RowGroup) -> Candidate:
        profile = X[group.rows].mean(axis=0) - training_mean
        names = terms.describe(group.rows, rows.reference)
        if not names:
            named = features.named_columns(X[rows.is_compared])
            names = tuple(features.names[at] for at in distinctive_columns(named, profile[: named.shape[1]]))
            names = tuple(name for name in names if not is_dimension(name))
        nearest = np.where(Y.any(axis=0), label_directions @ profile, -np.inf).argmax()
        nearest_label = label_names[int(nearest)] if Y.any() else None
        return Candidate(rows.positions_in_batch(group.rows), names, profile, group.p_value, nearest_label)

    return tuple(map(describe, groups))
