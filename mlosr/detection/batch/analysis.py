"""The steps of a scan in order, from the distinct rows to the `Scan`."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.estimators import approximations_of
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread
from mlosr.detection.batch.candidates import GroupSimilarity, RowGroup, describe_groups, find_groups
from mlosr.detection.batch.evidence import find_regions, run_test, whole_batch_z
from mlosr.detection.batch.features import FeatureSteps, Rows
from mlosr.detection.batch.kernels import ExactSmoother, KernelUnits, Smoother
from mlosr.detection.batch.large_data import (
    Sketch,
    SketchedSmoother,
    check_size,
    describe_approximations,
    make_sketch,
    resolve_rank,
)
from mlosr.detection.batch.null_hypothesis import ShareModel, shuffled_draws
from mlosr.detection.batch.scores import (
    bound_new_share,
    novelty_components,
    quantiles_of_repeats,
    score_rows,
    sum_components,
    word_rarity,
)
from mlosr.detection.batch.shifts import find_shifts
from mlosr.detection.batch.terms import Terms, find_terms, is_mostly_zeros
from mlosr.detection.repeats import near_copy_caution
from mlosr.detection.scan import Scan, rank_among
from mlosr.detection.summary import EVIDENCE_LEVEL

_LEARNING = "Learning the known labels"
_COMPARING = "Comparing the batch with the training rows"
_ENOUGH_REFERENCE_ROWS = 99
_TOLERATED_OVERLAP = 0.25


class Analysis:
    """A batch compared with the training rows, and all that went into it. Rows are numbered as in `Rows`.

    `texts` are the pooled rows' own, if they have any. `naming_texts` only name the candidates.

    Attributes
    ----------
    rows : Rows
        The distinct rows, with their features and labels.
    projected : array or sparse matrix
        The rows after every step of the features, as the kernel sees them.
    words : array, sparse matrix or None
        The columns in which a word's rarity is measured. None unless they are mostly zeros.
    comparison : Comparison
        The label outputs, tests, groups and scores.
    """

    def __init__(
        self,
        rows: Rows,
        features: FeatureSteps,
        *,
        texts: Sequence[str] | None,
        naming_texts: Sequence[str],
        label_names: Sequence[str],
        kernel_rank: int | str | None,
        seed: int,
    ) -> None:
        self.rows, self.features, self.label_names, self.seed = rows, features, label_names, seed
        self.rank = resolve_rank(kernel_rank, rows.X.shape[0])
        check_size(rows, self.rank)

        set_aside = np.flatnonzero(~rows.is_compared)
        self.projected = features.fit_projection(rows.X, set_aside, rows.Y[set_aside])
        words = self.projected if features.projection else features.named_columns(rows.X)
        self.words = words if is_mostly_zeros(words) else None
        rarity = None if self.words is None else word_rarity(self.words, rows.n_training)
        terms = self._find_terms(texts)
        self.comparison = compare(
            self.projected, rows.Y, rows.in_batch, rows.is_compared, rarity, terms, seed, self.rank
        )
        self._naming_terms = self._find_terms(naming_texts) if naming_texts else terms

    @one_blas_thread()
    def to_scan(self, *, with_cautions: bool = True) -> Scan:
        """The result in terms of the user's batch rows, words and labels. The cautions cost a search."""
        rows, found = self.rows, self.comparison
        reference_scores, probabilities = found.scores[rows.reference], found.probabilities[rows.reference]
        scores = found.scores.copy()
        scores[: rows.n_training] = np.quantile(reference_scores, quantiles_of_repeats(rows))
        # Weighted by these odds, the training rows have the batch's mix of known labels.
        odds = probabilities / (1 - probabilities)
        p_values = rank_among(scores, reference_scores, odds)

        has_evidence, min_new_share = found.evidence_p_value <= EVIDENCE_LEVEL, 0.0
        if has_evidence:
            only_in_batch = p_values[rows.n_training :]
            bound = bound_new_share(only_in_batch, odds.sum() ** 2 / np.sum(odds**2))
            min_new_share = bound * len(only_in_batch) / len(np.unique(rows.of_batch))

        groups = describe_groups(found.groups, rows, self.features, self._naming_terms, self.label_names)
        n_candidates = sum(group.is_confirmed for group in found.groups)
        outside = _outside_candidates(found.groups, len(scores))
        of_features = [phrase for step in self.features.projection for phrase in approximations_of(step)]
        of_size = describe_approximations(self.rank, rows)
        return Scan(
            scores=scores[rows.of_batch],
            p_values=p_values[rows.of_batch],
            evidence_p_value=found.evidence_p_value,
            difference_p_value=found.difference_p_value,
            min_new_share=min_new_share,
            candidates=groups[:n_candidates],
            leads=groups[n_candidates:],
            shifts=find_shifts(
                rows, found.label_outputs, p_values, outside, self.label_names, has_evidence=has_evidence
            ),
            cautions=_cautions(rows) if with_cautions else (),
            approximations=(*of_features, *of_size),
        )

    @one_blas_thread()
    def without_untagged(self, is_untagged: Array) -> "Analysis":
        """A copy whose label outputs and shifts are learnt without these rows, of those given to `fit`."""
        rows, of_training = self.rows, np.where(is_untagged, -1, self.rows.of_training)
        is_tagged = np.isin(np.arange(len(rows.in_batch)), of_training)
        # Leave-one-out needs another row.
        if not is_untagged.any() or is_tagged.sum() < 2:
            return self
        inputs = kernel_inputs(KernelUnits(self.projected).convert(self.projected), self.rank, self.seed)
        Y, outputs = rows.Y[is_tagged[: rows.n_training]], np.empty_like(self.comparison.label_outputs)
        smoother = fit_smoother(inputs[is_tagged])
        outputs[is_tagged] = smoother.leave_one_out(Y)
        outputs[~is_tagged] = smoother.predict(inputs[~is_tagged], Y)[0]
        is_compared = rows.is_compared.copy()
        is_compared[: rows.n_training] &= is_tagged[: rows.n_training]
        shares = rows.label_shares * rows.n_training / len(Y)
        other = copy.copy(self)
        other.rows = replace(rows, of_training=of_training, is_compared=is_compared, label_shares=shares)
        other.comparison = replace(self.comparison, label_outputs=outputs)
        return other

    def _find_terms(self, pooled_texts: Sequence[str] | None) -> Terms:
        rows = self.rows
        texts = None if pooled_texts is None else [pooled_texts[at] for at in rows.first_copy]
        return find_terms(texts, self.features.named_columns(rows.X), self.features.names, rows.is_compared)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` finds. Each array but `slopes` has an entry for every row.

    Attributes
    ----------
    label_outputs : ndarray of shape (n_rows, n_labels)
        Kernel ridge predictions of the known labels, leave-one-out for the training rows.
    groups : tuple of RowGroup
        The candidates, and then the leads.
    scores, probabilities, residuals : ndarray of shape (n_rows,)
        As `score_rows` returns them. NaN for a row that was set aside.
    slopes : ndarray
        How much a score rises with each of the `novelty_components`.
    """

    label_outputs: Array
    evidence_p_value: float
    difference_p_value: float
    groups: tuple[RowGroup, ...]
    scores: Array
    probabilities: Array
    residuals: Array
    slopes: Array


@stage
def compare(
    X: Matrix,
    Y: Array,
    in_batch: Array,
    is_compared: Array,
    rarity: Array | None,
    terms: Terms,
    seed: int,
    rank: int | None,
) -> Comparison:
    """Runs the steps that need the kernel on the distinct rows X, of which the first have the labels Y."""
    report(_LEARNING)
    random, X = np.random.default_rng(seed), KernelUnits(X).convert(X)
    # Rows that were set aside train the label model, and no other step sees them.
    compared = np.flatnonzero(is_compared)
    X_compared = X if is_compared.all() else X[compared]
    in_batch, terms, is_training = in_batch[compared], terms.of_rows(compared), compared < len(Y)
    # The regions come first, so that their similarities and the kernel are not in memory together.
    regions = find_regions(X_compared, terms.presence, random)
    label_outputs, variances, pooled = _fit_models(kernel_inputs(X, rank, seed), Y, is_compared)
    outputs = label_outputs[compared]

    shares = ShareModel(outputs, in_batch)
    drifted, shuffled = shares.draws(random), shuffled_draws(in_batch, random)
    report(_COMPARING)
    z = whole_batch_z(pooled, drifted)
    test = run_test(regions, drifted, z, shares.margin())
    difference = run_test(regions, shuffled, whole_batch_z(pooled, shuffled))

    similarity = GroupSimilarity(X_compared, outputs, terms, is_training)
    groups = tuple(
        RowGroup(compared[group.rows], group.p_value)
        for group in find_groups(regions, similarity, shares, in_batch, test)
    )

    # A training row's outputs leave its own labels out, so the frequencies that they are compared with must.
    frequencies = np.tile(Y.mean(axis=0), (X.shape[0], 1))
    frequencies[: len(Y)] = (Y.sum(axis=0) - Y) / (len(Y) - 1)
    rarity = None if rarity is None else rarity[compared]
    components = novelty_components(outputs, variances[compared], rarity, frequencies[compared])
    novelty, slopes = sum_components(components, random)
    outside = _outside_candidates(groups, X.shape[0])[compared]
    scores, probabilities, residuals = by_row = np.full((3, X.shape[0]), np.nan)
    by_row[:, compared] = score_rows(novelty, pooled, shares, in_batch, outside, z[0])
    return Comparison(
        label_outputs=label_outputs,
        # Rows that are in both sets are no evidence.
        evidence_p_value=1.0 if is_training.all() else test.p_value,
        difference_p_value=difference.p_value,
        groups=groups,
        scores=scores,
        probabilities=probabilities,
        residuals=residuals,
        slopes=slopes,
    )


def kernel_inputs(X: Matrix, rank: int | None, seed: int) -> Matrix | Sketch:
    """Rows in kernel units, in the form that their smoothers take."""
    return X if rank is None else make_sketch(X, rank, seed)


def fit_smoother(inputs: Matrix | Sketch, task: str = _LEARNING) -> Smoother:
    return SketchedSmoother(inputs, task) if isinstance(inputs, Sketch) else ExactSmoother(inputs, task)


def pooled_smoother(
    inputs: Matrix | Sketch, of_labels: Smoother, n_training: int, is_compared: Array
) -> Smoother:
    """The model that tells the batch from the training rows. It reuses the label model's work if it can."""
    if is_compared.all():
        return of_labels.extended(inputs[n_training:], _COMPARING)
    return fit_smoother(inputs[is_compared], _COMPARING)


def _fit_models(inputs: Matrix | Sketch, Y: Array, is_compared: Array) -> tuple[Array, Array, Smoother]:
    """Every row's out-of-sample label outputs and predictive variance, and the pooled model."""
    of_labels = fit_smoother(inputs[: len(Y)])
    outputs, variances = of_labels.predict(inputs[len(Y) :], Y)
    outputs = np.vstack([of_labels.leave_one_out(Y), outputs])
    variances = np.concatenate([of_labels.leave_one_out_variance(), variances])
    return outputs, variances, pooled_smoother(inputs, of_labels, len(Y), is_compared)


def _outside_candidates(groups: Sequence[RowGroup], n_rows: int) -> Array:
    is_outside = np.ones(n_rows, bool)
    for group in groups:
        is_outside[group.rows] = not group.is_confirmed
    return is_outside


def _cautions(rows: Rows) -> tuple[str, ...]:
    cautions, n_reference = [near_copy_caution(rows.X)], len(rows.reference)
    if n_reference < _ENOUGH_REFERENCE_ROWS:
        cautions.append(
            f"The batch is ranked among only {n_reference} training rows, so the threshold is rough, and "
            f"no p-value is below 1/{n_reference + 1}. Train on more rows."
        )
    if (repeated := np.mean(rows.of_batch < rows.n_training)) > _TOLERATED_OVERLAP:
        cautions.append(
            f"{repeated:.0%} of the batch's rows have the same features as a training row, and get a "
            "middling score. Check whether the batch was meant to include them."
        )
    return tuple(filter(None, cautions))
