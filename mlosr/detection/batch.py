"""The detector that sees a whole batch at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from mlosr._core.approximation import check_limit
from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError, check_labels
from mlosr._core.estimators import approximations_of
from mlosr._core.progress import report
from mlosr.data.splits import MIN_TRAINING_ROWS, random_generator
from mlosr.detection.batch_plan import check_size, describe, resolve_rank
from mlosr.detection.batch_scores import bound_new_share, contrast
from mlosr.detection.candidates import find_groups
from mlosr.detection.pooling import Readable, as_numbers, pool, project, readable_features
from mlosr.detection.repeats import as_rows, distinct_rows, merge_labels, near_copy_caution
from mlosr.detection.scan import Candidate, Scan, rank_among

EVIDENCE_LEVEL = 0.05
"""There is evidence of something new when `Scan.evidence_p_value` is at most this."""

_SUSPECT_LEVEL = 0.1
_ENOUGH_REFERENCE_ROWS = 99
_TOLERATED_OVERLAP = 0.25


class BatchDetector(BaseEstimator):
    """Finds the rows of a batch that carry a label which no training row has.

    Such rows occur only in the batch, so a model that tells the batch from the training rows learns what
    they look like. It learns any other difference between the two sets as well.

    Parameters
    ----------
    features : transformer or None, default=None
        A copy is fitted to the training rows and the batch together, without labels. A step that needs
        labels, such as `LSMM`, learns from half of the training rows, and the batch is compared with the
        other half. None uses X as it is, which must then be finite numbers.
    kernel_rank : "auto", int or None, default="auto"
        The number of landmarks of a low-rank (Nyström) kernel, which stays exact within blocks of similar
        rows. None, or at least the number of distinct rows in both sets together, is exact. "auto" is
        exact up to 8,000 such rows, and 1,000 beyond.
    random_state : int, RandomState or None, default=0
        Draws the permutations of the test, that half, the landmarks and the start of the candidates.

    Attributes
    ----------
    n_features_in_ : int
        1 for a sequence of texts.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> X[250:, 4] += 8
    >>> scan = BatchDetector().fit(X[:200], X[:200, :2] > 0).scan(X[200:])
    >>> scan.evidence_p_value, scan.candidates[0].top_features[0]
    (0.005, 'x4')
    """

    def __init__(
        self, *, features: Any = None, kernel_rank: int | str | None = "auto", random_state: Any = 0
    ) -> None:
        self.features = features
        self.kernel_rank = kernel_rank
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, feature_names: Sequence[str] | None = None) -> Self:
        """Keeps a copy of the training rows and their labels. The work is done by `scan`.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            At least 10 distinct rows, in a form that `features` takes.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The known labels, as 0/1, ±1 or booleans.
        feature_names : sequence of str, optional
            The columns' names, for the candidates; "x0" onwards by default. A DataFrame keeps its own.
        """
        is_transformer = hasattr(self.features, "fit_transform") and not isinstance(self.features, type)
        if not (self.features is None or is_transformer):
            raise InputError(f"features is {self.features!r}. Use a transformer such as Features(), or None.")
        check_limit("kernel_rank", self.kernel_rank)
        X = self._check_rows(X, "X")
        Y = check_labels(y, X.shape[0])
        if len(Y) < MIN_TRAINING_ROWS:
            raise InputError(f"X has only {len(Y)} training rows. Pass at least {MIN_TRAINING_ROWS}.")
        n_features = X.shape[1] if X.ndim == 2 else 1
        if feature_names is not None and len(feature_names) != n_features:
            raise InputError(
                f"X has {n_features} columns but feature_names has {len(feature_names)}. Pass one each."
            )
        names = X.columns if isinstance(X, pd.DataFrame) else feature_names
        self._seed = int(random_generator(self.random_state).randint(2**31 - 1))
        self._names = None if names is None else tuple(map(str, names))
        self._X, self._Y, self.n_features_in_ = X.copy(), Y, n_features
        return self

    def scan(self, X: Any) -> Scan:
        """Scores the batch X, tests whether anything in it is new, and proposes candidate labels.

        Identical rows count once. One that is also a training row gets the lowest score. A row's score
        depends on the rest of the batch, and the p-values are approximate. The detector is left unchanged.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            One row or more, with the training rows' columns. Two DataFrames are matched by column name.

        Returns
        -------
        Scan

        Raises
        ------
        InputError
            If the rows are invalid, or the scan would need over 4 GB. The message gives a remedy.
        """
        check_is_fitted(self, "n_features_in_")
        pooled = pool(self._X, self._check_rows(X, "The batch"))
        readable = readable_features(self.features, pooled, self._names)
        report("Looking for repeated rows")
        rows = _collapse(readable.X, self._Y)
        rank = resolve_rank(self.kernel_rank, rows.X.shape[0])
        check_size(rows.X, len(rows.Y), rows.Y.shape[1], rank)
        scores, known_scores, evidence = self._score(rows, readable, rank)
        p_values = rank_among(scores, known_scores)
        min_new_share, candidates = 0.0, []
        if evidence <= EVIDENCE_LEVEL:
            batch = np.unique(rows.batch)
            min_new_share = bound_new_share(p_values[batch], len(known_scores))
            suspects = np.flatnonzero(p_values[batch] <= _SUSPECT_LEVEL)
            for group in find_groups(rows.X[batch], suspects, rows.X[: len(rows.Y)], self._seed):
                names = tuple(readable.names[column] for column in group.top_columns)
                candidates.append(Candidate(rows.copies_of(batch[group.rows]), names, group.profile.copy()))
        of_features = [way for step in readable.remaining_steps for way in approximations_of(step)]
        return Scan(
            scores=scores[rows.batch],
            p_values=p_values[rows.batch],
            evidence_p_value=evidence,
            min_new_share=min_new_share,
            candidates=tuple(candidates),
            cautions=_cautions(rows, len(known_scores)),
            approximations=(*of_features, *describe(rank)),
        )

    def _check_rows(self, X: Any, name: str) -> Any:
        X = as_rows(X)
        if X.shape[0] == 0:
            raise InputError(f"{name} has no rows. Pass at least one.")
        if X.ndim > 2:
            raise InputError(f"{name} has shape {X.shape}. Pass a table with a row for each instance.")
        if self.features is None:
            as_numbers(X, name)
        return X.to_numpy() if isinstance(X, pd.Series) else X

    def _score(
        self, rows: "_DistinctRows", readable: Readable, rank: int | None
    ) -> tuple[Array, Array, float]:
        """Every distinct row's score, the scores to rank them among, and the evidence's p-value."""
        n_rows, n_known = rows.X.shape[0], len(rows.Y)
        random = np.random.default_rng(self._seed)
        # A row found in both sets joins that of one of its copies, at random. Always giving it to the
        # same set would make being common a sign of that set.
        in_batch = random.random(n_rows) < rows.share_in_batch
        # Rows whose labels a step has learnt from would differ from the batch for that reason alone.
        spent = np.sort(random.permutation(n_known)[: n_known // 2 if readable.needs_labels else 0])
        compared = np.setdiff1d(np.arange(n_rows), spent)
        X = project(readable.remaining_steps, rows.X, spent, rows.Y[spent])
        found = contrast(X, rows.Y, compared, in_batch[compared], self._seed, rank)
        is_known = compared < n_known
        scores = np.concatenate([np.full(n_known, found.scores.min()), found.scores[~is_known]])
        return scores, found.scores[is_known], found.evidence_p_value


@dataclass(frozen=True, eq=False)
class _DistinctRows:
    X: Matrix
    """The training rows, then the rows that only the batch has."""
    Y: Array
    """For each training row, the labels of all its copies."""
    batch: Array
    """Each batch row's position in X."""
    share_in_batch: Array
    """For each row, the share of its copies that are in the batch."""

    def copies_of(self, positions: Array) -> Array:
        """The batch rows that are at these positions in X, in the same order."""
        places = np.full(self.X.shape[0], -1)
        places[positions] = np.arange(len(positions))
        copies = np.flatnonzero(places[self.batch] >= 0)
        return copies[np.argsort(places[self.batch[copies]], kind="stable")]


def _collapse(pooled: Matrix, Y: Array) -> _DistinctRows:
    first, inverse = distinct_rows(pooled)
    training, batch = inverse[: len(Y)], inverse[len(Y) :]
    n_known = training.max() + 1
    if n_known < MIN_TRAINING_ROWS:
        raise InputError(
            f"Without repeats, the {len(Y)} training rows come to {n_known}. "
            f"Pass at least {MIN_TRAINING_ROWS} rows whose features differ."
        )
    share_in_batch = np.bincount(batch, minlength=len(first)) / np.bincount(inverse)
    return _DistinctRows(pooled[first], merge_labels(Y, training), batch, share_in_batch)


def _cautions(rows: _DistinctRows, n_reference: int) -> tuple[str, ...]:
    cautions = [near_copy_caution(rows.X)]
    if n_reference < _ENOUGH_REFERENCE_ROWS:
        cautions.append(
            f"The batch is ranked among only {n_reference} training rows, so the threshold is rough, and "
            f"no p-value is below 1/{n_reference + 1}. Train on more rows."
        )
    if (repeated := np.mean(rows.batch < len(rows.Y))) > _TOLERATED_OVERLAP:
        cautions.append(
            f"{repeated:.0%} of the batch's rows have the same features as a training row, and are taken "
            "to be known. Check whether the batch was meant to include them."
        )
    return tuple(filter(None, cautions))
