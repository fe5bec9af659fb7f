"""The detector that sees a whole batch at once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from mlosr._core.approximation import check_limit
from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError, check_labels
from mlosr._core.estimators import approximations_of
from mlosr._core.progress import report
from mlosr.data.feature_columns import as_strings
from mlosr.data.splits import MIN_TRAINING_ROWS, random_generator
from mlosr.detection.batch_plan import check_size, describe, resolve_rank
from mlosr.detection.batch_rows import DistinctRows, collapse
from mlosr.detection.batch_scores import word_rarity
from mlosr.detection.comparison import compare
from mlosr.detection.label_outputs import LabelOutputs
from mlosr.detection.pooling import Readable, as_numbers, pool, project, readable_features, texts_of
from mlosr.detection.repeats import as_rows, near_copy_caution
from mlosr.detection.rescoring import ComparedBatch, Rescorer
from mlosr.detection.scan import Scan
from mlosr.detection.terms import Terms, column_terms, has_words, text_terms
from mlosr.detection.translation import Translation

_ENOUGH_REFERENCE_ROWS = 99
_TOLERATED_OVERLAP = 0.25


class BatchDetector(BaseEstimator):
    """Finds the rows of a batch that carry a label which no training row has.

    Such rows occur only in the batch, so a model that tells the batch from the training rows learns what
    they look like. What a change in the known labels' shares explains is reported apart, and is not new.

    Parameters
    ----------
    features : transformer or None, default=None
        A copy is fitted to the training rows and the batch together, without labels. A step that needs
        labels, such as `LSMM`, learns from half of the training rows, and the batch is compared with the
        other half. None uses X as it is, which must then be finite numbers.
    kernel_rank : "auto", int or None, default="auto"
        The number of landmarks of a low-rank (Nyström) kernel, which stays exact within blocks of similar
        rows. None, or at least the number of distinct rows in both sets together, is exact. "auto" is
        exact up to 8,000 such rows, and 1,000 beyond. It also compares a small batch with a sample of the
        training rows: 4,000 of them, or 20 for each batch row.
    random_state : int, RandomState or None, default=0
        Draws the tests' batches, that half, the landmarks and that sample.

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

    # For detectors that were pickled without these.
    _label_names: tuple[str, ...] | None = None
    _texts: tuple[str, ...] | None = None

    def __init__(
        self, *, features: Any = None, kernel_rank: int | str | None = "auto", random_state: Any = 0
    ) -> None:
        self.features = features
        self.kernel_rank = kernel_rank
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        feature_names: Sequence[str] | None = None,
        label_names: Sequence[str] | None = None,
        texts: Sequence[str] | None = None,
    ) -> Self:
        """Keeps a copy of the training rows and their labels. The work is done by `scan`.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            At least 10 distinct rows, in a form that `features` takes.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The known labels, as 0/1, ±1 or booleans.
        feature_names : sequence of str, optional
            The columns' names, for the candidates; "x0" onwards by default. A DataFrame keeps its own.
        label_names : sequence of str, optional
            The labels' names, for the shifts and `nearest_label`. By default y's columns, or "y0" onwards.
        texts : sequence of str, optional
            Each row's text, where X is your own embedding of it. It serves only to name the candidates.
            Give `scan` the batch's.
        """
        is_transformer = hasattr(self.features, "fit_transform") and not isinstance(self.features, type)
        if not (self.features is None or is_transformer):
            raise InputError(f"features is {self.features!r}. Use a transformer such as Features(), or None.")
        check_limit("kernel_rank", self.kernel_rank)
        X = self._check_rows(X, "X", self.features)
        Y = check_labels(y, X.shape[0])
        if len(Y) < MIN_TRAINING_ROWS:
            raise InputError(f"X has only {len(Y)} training rows. Pass at least {MIN_TRAINING_ROWS}.")
        n_features = X.shape[1] if X.ndim == 2 else 1
        if feature_names is not None and len(feature_names) != n_features:
            raise InputError(
                f"X has {n_features} columns but feature_names has {len(feature_names)}. Pass one each."
            )
        names = X.columns if isinstance(X, pd.DataFrame) else feature_names
        if label_names is None and isinstance(y, pd.DataFrame):
            label_names = y.columns
        self._label_names = _one_each(label_names, "label_names", Y.shape[1], "labels")
        self._texts = _one_each(texts, "texts", len(Y), "training rows")
        self._seed = int(random_generator(self.random_state).randint(2**31 - 1))
        self._names = None if names is None else tuple(map(str, names))
        self._features, self._kernel_rank = clone(self.features, safe=False), self.kernel_rank
        self._X, self._Y, self.n_features_in_ = X.copy(), Y, n_features
        return self

    def scan(self, X: Any, *, texts: Sequence[str] | None = None) -> Scan:
        """Scores the batch X, and tells new labels from known ones whose share has changed.

        Identical rows count once. One that is also a training row gets a middling score. A row's score
        depends on the rest of the batch, and the p-values are approximate. The detector is left unchanged.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            One row or more, with the training rows' columns. Two DataFrames are matched by column name.
        texts : sequence of str, optional
            Each row's text, if `fit` was given the training rows'.

        Returns
        -------
        Scan

        Raises
        ------
        InputError
            If the rows are invalid, or the scan would need over 4 GB. The message gives a remedy.
        """
        return self._scan(X, texts)[0]

    def _scan(self, X: Any, texts: Sequence[str] | None) -> tuple[Scan, ComparedBatch]:
        check_is_fitted(self, "n_features_in_")
        X = self._check_rows(X, "The batch", self._features)
        given_texts = self._given_texts(texts, X.shape[0])
        batch = self._compare(X)
        rows, readable, compared = batch.rows, batch.readable, batch.compared

        naming = _terms(given_texts, readable, rows.positions[compared]) if given_texts else batch.terms
        label_names = self._label_names or tuple(f"y{label}" for label in range(rows.Y.shape[1]))
        scan = Translation(batch.found, rows, compared, readable, naming, label_names).to_scan()
        of_features = [way for step in readable.remaining_steps for way in approximations_of(step)]
        scan = replace(
            scan,
            cautions=_cautions(rows, readable.X[rows.positions], int(np.sum(compared < len(rows.Y)))),
            approximations=(
                *of_features,
                *describe(batch.rank, len(compared), len(rows.Y), rows.n_unsampled),
            ),
        )
        return scan, batch

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_X" in state and "_features" not in state:
            # Release 0.1.0 kept no copy of the arguments that it was fitted with.
            features = clone(state["features"], safe=False)
            state = state | {"_features": features, "_kernel_rank": state.get("kernel_rank", "auto")}
        super().__setstate__(state)

    def _compare(self, X: Any) -> ComparedBatch:
        pooled, random = pool(self._X, X), np.random.default_rng(self._seed)
        readable = readable_features(self._features, pooled, self._names)
        report("Looking for repeated rows")
        rows = collapse(readable.X, self._Y, random, may_sample=self._kernel_rank == "auto")
        distinct, n_known = readable.X[rows.positions], len(rows.Y)
        rank = resolve_rank(self._kernel_rank, len(rows.positions))
        check_size(distinct, n_known, rows.Y.shape[1], rank)

        # A row found in both sets joins that of one of its copies, at random. Always giving it to the
        # same set would make being common a sign of that set.
        in_batch = random.random(len(rows.positions)) < rows.chances_of_batch()
        # Rows whose labels a step has learnt from would differ from the batch for that reason alone.
        spent = np.sort(random.permutation(n_known)[: n_known // 2 if readable.needs_labels else 0])
        compared = np.setdiff1d(np.arange(len(rows.positions)), spent)
        projected = project(readable.remaining_steps, distinct, spent, rows.Y[spent])
        words = projected if readable.remaining_steps else readable.nameable(rows.positions)
        words = words if has_words(words) else None
        rarity = None if words is None else word_rarity(words, n_known)[compared]
        terms = _terms(texts_of(pooled), readable, rows.positions[compared])
        found = compare(projected, rows.Y, compared, in_batch[compared], rarity, terms, self._seed, rank)
        return ComparedBatch(found, readable, rows, compared, projected, words, terms, self._seed, rank)

    def _given_texts(self, batch_texts: Sequence[str] | None, n_rows: int) -> tuple[str, ...]:
        """The texts that came beside the training rows and the batch, if any did."""
        if (self._texts is None) != (batch_texts is None):
            raise InputError("Only one of fit and scan was given texts. Pass them to both, or to neither.")
        return (self._texts or ()) + (_one_each(batch_texts, "texts", n_rows, "batch rows") or ())

    def _check_rows(self, X: Any, name: str, features: Any) -> Any:
        X = as_rows(X)
        if X.shape[0] == 0:
            raise InputError(f"{name} has no rows. Pass at least one.")
        if X.ndim > 2:
            raise InputError(f"{name} has shape {X.shape}. Pass a table with a row for each instance.")
        if features is None:
            as_numbers(X, name)
        return X.to_numpy() if isinstance(X, pd.Series) else X


def rescorer(detector: BatchDetector, X: Any) -> Rescorer:
    """What it takes to explain the scores of `detector.scan(X)`."""
    return Rescorer(detector._compare(as_rows(X)))  # noqa: SLF001 (kept out of the detector's public methods)


def scan_with_outputs(
    detector: BatchDetector, X: Any, texts: Sequence[str] | None
) -> tuple[Scan, LabelOutputs]:
    """`detector.scan(X)`, and its outputs for the known labels. The features must not learn from labels."""
    scan, batch = detector._scan(X, texts)  # noqa: SLF001 (kept out of the detector's public methods)
    rows = batch.rows
    return scan, LabelOutputs(
        batch.found.label_outputs, rows.positions[: len(rows.Y)], rows.training, rows.batch
    )


def _one_each(values: Any, name: str, count: int, things: str) -> tuple[str, ...] | None:
    if values is None:
        return None
    if isinstance(values, str) or len(values) != count:
        raise InputError(f"{name} does not have one entry for each of the {count:,} {things}. Pass one each.")
    return tuple(as_strings(pd.Series(list(values), dtype=object)))


def _terms(texts: Sequence[str] | None, readable: Readable, positions: Array) -> Terms:
    if texts is None:
        return column_terms(readable.nameable(positions), readable.names)
    return text_terms([texts[position] for position in positions])


def _cautions(rows: DistinctRows, distinct: Matrix, n_reference: int) -> tuple[str, ...]:
    cautions = [near_copy_caution(distinct)]
    if n_reference < _ENOUGH_REFERENCE_ROWS:
        cautions.append(
            f"The batch is ranked among only {n_reference} training rows, so the threshold is rough, and "
            f"no p-value is below 1/{n_reference + 1}. Train on more rows."
        )
    if (repeated := np.mean(rows.batch < len(rows.Y))) > _TOLERATED_OVERLAP:
        cautions.append(
            f"{repeated:.0%} of the batch's rows have the same features as a training row, and get a "
            "middling score. Check whether the batch was meant to include them."
        )
    return tuple(filter(None, cautions))
