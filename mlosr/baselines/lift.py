"""LIFT: a classifier for each label, on distances to that label's own cluster centres."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.metrics.pairwise import euclidean_distances

from mlosr._core.arrays import Array, Matrix, by_density, dense, row_blocks, squared_norms
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.clustering import k_means
from mlosr._core.estimators import MultiLabelClassifier, draw_seed, label_classes
from mlosr._core.memory import check_memory
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread
from mlosr.baselines.linear_svm import calibrated_svm, draw_folds

_BLOCK_ROWS = 2048


class LabelModel(NamedTuple):
    """One label's centres, and the weights that turn distances to them into a logit."""

    centres: Array
    w: Array
    b: float


_LabelModel = LabelModel
"""The name by which pickles of the first release find it."""


class LIFT(MultiLabelClassifier):
    """Multi-label learning with label-specific features (Zhang and Wu, 2015).

    For each label, k-means finds m = ⌈r min(|P|, |N|)⌉ centres among the rows P that have it, and m among
    the rows N that do not. With φ(x) the 2m Euclidean distances from x to them, and y = ±1, it minimises::

        ‖w‖²/2 + C Σᵢ max(0, 1 − yᵢ (w·φ(xᵢ) + b))

    Platt's sigmoid, fitted to five-fold held-out margins, turns the margin into a probability, and the label
    is predicted above one half. A label with one class in training has the probability 0 or 1 throughout.

    Parameters
    ----------
    ratio : float, default=0.1
        r, the number of centres for each row of the smaller class.
    C : float, default=1.0
        The weight of the hinge loss.
    random_state : int, RandomState or None, default=0
        Seeds k-means and the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self, *, ratio: float = 0.1, C: float = 1.0, random_state: int | np.random.RandomState | None = 0
    ) -> None:
        self.ratio = ratio
        self.C = C
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        check_number("ratio", self.ratio, low=0, high=1, above=True)
        check_number("C", self.C, low=0, above=True)
        seed = draw_seed(self.random_state)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        n, d = X.shape
        # Rounding keeps a product such as 0.07 × 100 from counting as more than 7.
        counts = [math.ceil(self.ratio * min(size, n - size) * (1 - 1e-12)) for size in Y.sum(axis=0)]
        widest = 2 * max(counts)
        check_memory(
            type(self).__name__,
            8 * (2 * sum(counts) * d + widest * (5 * n + 3 * widest + 2 * d)),
            Remedy("lower {}", ratio=None),
            "train on a subsample of the rows",
        )
        X = by_density(X)
        # Rows far from the origin would lose their differences to rounding.
        self._origin = None if sparse.issparse(X) else X.mean(axis=0)
        self._models = self._fit_labels(self._shifted(X), Y, counts, seed)
        self.classes_ = label_classes(Y.shape[1])
        return self

    @one_blas_thread()
    def predict_proba(self, X: Any) -> Array:
        """The probability of each label for each row."""
        X = self._check_new_rows(X)
        logits = np.empty((X.shape[0], len(self.classes_)))
        for rows in row_blocks(X.shape[0], _BLOCK_ROWS):
            block = self._shifted(X[rows])
            norms = squared_norms(block)
            for label, (centres, w, b) in enumerate(self._models):
                report("Scoring rows", rows.start / X.shape[0])
                logits[rows, label] = _distances(block, norms, centres) @ w + b
        return expit(logits)

    def decision_function(self, X: Any) -> Array:
        """`predict_proba` less one half: above 0 for a predicted label."""
        return self.predict_proba(X) - 0.5

    def _fit_labels(self, X: Matrix, Y: Array, counts: list[int], seed: int) -> list[LabelModel]:
        return fit_labels(X, Y, counts, float(self.C), seed)

    def _shifted(self, X: Matrix) -> Matrix:
        return X if self._origin is None else dense(X) - self._origin


@stage
def fit_labels(X: Matrix, Y: Array, counts: list[int], C: float, seed: int) -> list[LabelModel]:
    return label_models(X, Y, counts, C, seed, cluster_centres)


def label_models(
    X: Matrix,
    Y: Array,
    counts: list[int],
    C: float,
    seed: int,
    centres_of: Callable[[Matrix, int, int], Array],
) -> list[LabelModel]:
    """A model for each label, with `counts` centres in each of its two classes."""
    norms, models = squared_norms(X), []
    for has_label, m in zip(Y.T == 1, counts, strict=True):
        if m == 0:
            models.append(
                LabelModel(np.empty((0, X.shape[1])), np.empty(0), np.inf if has_label[0] else -np.inf)
            )
            continue
        centres = np.vstack([centres_of(X[rows], m, seed) for rows in (has_label, ~has_label)])
        Phi = _distances(X, norms, centres)
        folds = draw_folds(len(Y), np.random.default_rng(seed))
        models.append(LabelModel(centres, *calibrated_svm(Phi, 2.0 * has_label - 1, C, folds)))
    return models


def cluster_centres(X: Matrix, m: int, seed: int) -> Array:
    """m centres by k-means. With fewer distinct rows than that, the centres repeat."""
    centres = k_means(X, m, seed, greedy_start=False).centres
    return centres[np.arange(m) % len(centres)]


def _distances(X: Matrix, norms: Array, centres: Array) -> Array:
    """φ(x) for each row. `norms` are the rows' squared lengths, which all labels share."""
    if len(centres) == 0:
        return np.empty((X.shape[0], 0))
    return euclidean_distances(X, centres, X_norm_squared=norms)
