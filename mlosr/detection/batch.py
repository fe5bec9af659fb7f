"""The detector that sees a whole batch at once."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError, check_labels
from mlosr.data.splits import MIN_TRAINING_ROWS, random_generator
from mlosr.detection.batch_scores import contrast, least_new_share
from mlosr.detection.candidates import find_groups
from mlosr.detection.pooling import Readable, as_numbers, pool, project, readable_features
from mlosr.detection.repeats import as_rows, distinct_rows, near_copy_caution
from mlosr.detection.scan import Candidate, Scan, rank_among

EVIDENCE_LEVEL = 0.05
"""There is evidence of something new when `Scan.evidence_p_value` is at most this."""

_SUSPECT_LEVEL = 0.1
_N_NAMES = 8


class BatchDetector(BaseEstimator):
    """Finds the rows of a batch that carry a label which no training row has.

    Such rows occur only in the batch, so a model that tells the batch from the training rows learns what
    they look like. It learns any other difference between the two sets as well.

    Parameters
    ----------
    features : transformer or None, default=None
        A copy is fitted to the training rows and the batch together, without labels. A step that needs
        labels, such as `LSMM`, learns from half of the training rows, and the batch is compared with the
        other half. None uses X as it is.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    n_features_in_ : int
        1 for a sequence of texts.
    """

    def __init__(self, *, features: Any = None, random_state: Any = 0) -> None:
        self.features = features
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, feature_names: Sequence[str] | None = None) -> Self:
        """Keeps the training rows X and their label matrix y. The work is done by `scan`.

        `feature_names` names the columns of an array, for the candidates. A DataFrame has its own.
        """
        if not (self.features is None or hasattr(self.features, "fit_transform")):
            raise InputError(f"features is {self.features!r}. Use a transformer such as Features(), or None.")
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
        """Scores the batch X, tests whether anything in it is new, and proposes candidate labels."""
        check_is_fitted(self, "n_features_in_")
        pooled = pool(self._X, self._check_rows(X, "The batch"))
        readable = readable_features(self.features, pooled, self._names)
        first, inverse = distinct_rows(readable.X)
        n_training = len(self._Y)
        n_known = int(np.sum(first < n_training))
        if n_known < MIN_TRAINING_ROWS:
            raise InputError(
                f"Only {n_known} of the {n_training} training rows differ in their features. "
                f"Pass at least {MIN_TRAINING_ROWS} different rows."
            )
        batch = inverse[n_training:]
        Y = np.zeros((n_known, self._Y.shape[1]))
        np.maximum.at(Y, inverse[:n_training], self._Y)

        random = np.random.default_rng(self._seed)
        # A row found in both sets takes the side of one copy at random. Always giving it to one side
        # would make common rows a mark of that side.
        in_batch = random.random(len(first)) < np.bincount(batch, minlength=len(first)) / np.bincount(inverse)
        # Rows that a step has learnt from are unlike the batch for that reason alone.
        spent = np.sort(random.permutation(n_known)[: n_known // 2 if readable.needs_labels else 0])
        compared = np.setdiff1d(np.arange(len(first)), spent)
        distinct = readable.X[first]
        projected = project(readable.remaining_steps, distinct, spent, Y[spent].astype(np.int64))
        found = contrast(projected, Y, compared, in_batch[compared], self._seed)

        scores = np.full(len(first), found.scores.min())
        scores[n_known:] = found.scores[compared >= n_known]
        known_scores = found.scores[compared < n_known]
        p_values = rank_among(scores, known_scores)
        has_evidence = found.evidence_p_value <= EVIDENCE_LEVEL
        caution = near_copy_caution(distinct)
        return Scan(
            scores=scores[batch],
            p_values=p_values[batch],
            evidence_p_value=found.evidence_p_value,
            new_share=least_new_share(p_values[np.unique(batch)], len(known_scores)) if has_evidence else 0.0,
            candidates=self._candidates(readable, first, n_known, p_values, batch) if has_evidence else (),
            cautions=(caution,) if caution else (),
        )

    def _check_rows(self, X: Any, name: str) -> Any:
        X = as_rows(X)
        if X.shape[0] == 0:
            raise InputError(f"{name} has no rows. Pass at least one.")
        if self.features is None:
            as_numbers(X, name)
        return X

    def _candidates(
        self, readable: Readable, first: Array, n_known: int, p_values: Array, batch: Array
    ) -> tuple[Candidate, ...]:
        suspects = np.flatnonzero(p_values <= _SUSPECT_LEVEL)
        candidates = []
        for rows, profile in find_groups(
            readable.X[first[suspects]], readable.X[first[:n_known]], self._seed
        ):
            place = np.full(len(first), -1)
            place[suspects[rows]] = np.arange(len(rows))
            members = np.flatnonzero(place[batch] >= 0)
            names = tuple(readable.names[at] for at in np.argsort(-profile)[:_N_NAMES] if profile[at] > 0)
            members = members[np.argsort(place[batch[members]], kind="stable")]
            candidates.append(Candidate(members, names, profile.copy()))
        return tuple(candidates)
