"""The detector that sees a whole batch at once. Its modules follow the steps of docs/detection.md.

`analysis` runs the steps in order: `features`, `null_hypothesis`, `evidence` (the test), `candidates`,
`scores` and `shifts`. They rest on `kernels`, `large_data` and `terms`. `explanation` rescores a changed row.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from mlosr._core.approximation import check_limit
from mlosr._core.checks import InputError, check_labels
from mlosr._core.threads import one_blas_thread
from mlosr.data.feature_columns import as_strings
from mlosr.data.splits import MIN_TRAINING_ROWS, random_generator
from mlosr.data.term_counts import remembering_terms
from mlosr.detection.batch.analysis import Analysis
from mlosr.detection.batch.features import FeatureSteps, as_numbers, find_rows, pool, texts_of
from mlosr.detection.repeats import as_rows
from mlosr.detection.scan import Scan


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

    # Defaults for older pickles, which lack these attributes.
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
            raise InputError(f"There are only {len(Y)} training rows. Use at least {MIN_TRAINING_ROWS}.")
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
        return self.analyse(X, texts=texts).to_scan()

    @one_blas_thread()
    @remembering_terms()
    def analyse(self, X: Any, *, texts: Sequence[str] | None = None) -> Analysis:
        """The working behind `scan`, with the same arguments. It serves mlosr's reports, and may change."""
        check_is_fitted(self, "n_features_in_")
        X = self._check_rows(X, "The batch", self._features)
        given_texts = self._given_texts(texts, X.shape[0])
        pooled, features = pool(self._X, X), FeatureSteps(self._features, self._names)
        random, may_sample = np.random.default_rng(self._seed), self._kernel_rank == "auto"
        rows = find_rows(
            features.fit_transform(pooled),
            self._Y,
            random,
            may_sample=may_sample,
            set_half_aside=features.needs_labels,
        )
        return Analysis(
            rows,
            features,
            texts=texts_of(pooled),
            naming_texts=given_texts,
            label_names=self._label_names or tuple(f"y{label}" for label in range(self._Y.shape[1])),
            kernel_rank=self._kernel_rank,
            seed=self._seed,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_X" in state and "_features" not in state:
            # Release 0.1.0 kept no copy of the arguments that it was fitted with.
            features = clone(state["features"], safe=False)
            state = state | {"_features": features, "_kernel_rank": state.get("kernel_rank", "auto")}
        super().__setstate__(state)

    def _given_texts(self, batch_texts: Sequence[str] | None, n_rows: int) -> tuple[str, ...]:
        """The `texts` given to `fit` and then those given to `scan`. Empty if there are none."""
        if (self._texts is None) != (batch_texts is None):
            raise InputError("Only one of fit and scan was given texts. Pass them to both, or to neither.")
        return (self._texts or ()) + (_one_each(batch_texts, "texts", n_rows, "batch rows") or ())

    def _check_rows(self, X: Any, name: str, features: Any) -> Any:
        X = as_rows(X)
        if X.shape[0] == 0:
            raise InputError(f"{name} has no rows. Use at least one.")
        if X.ndim > 2:
            raise InputError(f"{name} has shape {X.shape}. Pass a table with a row for each instance.")
        if features is None:
            as_numbers(X, name)
        return X.to_numpy() if isinstance(X, pd.Series) else X


def _one_each(values: Any, name: str, count: int, things: str) -> tuple[str, ...] | None:
    if values is None:
        return None
    if isinstance(values, str) or len(values) != count:
        raise InputError(f"{name} does not have one entry for each of the {count:,} {things}. Pass one each.")
    return tuple(as_strings(pd.Series(list(values), dtype=object)))
