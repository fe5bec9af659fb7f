"""Small data sets, and a feature step, that the tests of the batch detector share."""

from functools import cache

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from mlosr import open_set_split
from mlosr.data.builtin import BUILT_IN


@cache
def split_of(name, n_rows=600):
    data = BUILT_IN[name].load(n_rows)
    return open_set_split(data, unknown_labels=BUILT_IN[name].unknown_labels)


def clouds(n_rows, seed=0):
    random = np.random.default_rng(seed)
    Y = (random.random((n_rows, 3)) < 0.4).astype(int)
    return 2 * Y @ np.eye(3, 12) + random.normal(size=(n_rows, 12)), Y


def word_counts(topics, seed):
    """Each row has five of its topic's 30 words and five from the whole vocabulary."""
    random = np.random.default_rng(seed)
    own = 30 * topics[:, None] + random.integers(30, size=(len(topics), 5))
    words = np.hstack([own, random.integers(150, size=own.shape)])
    return sparse.csr_array((words[:, :, None] == np.arange(150)).sum(axis=1))


class Memoriser(TransformerMixin, BaseEstimator):
    """As overfitted as a step can be: it marks the rows that it learnt from."""

    def fit(self, X, y):
        assert y.shape == (len(X), 3)
        self.seen_ = X[:, 0]
        return self

    def transform(self, X):
        return np.column_stack([X, 5 * np.isin(X[:, 0], self.seen_)])

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
