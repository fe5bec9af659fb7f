"""Which rows have which words and phrases, and the names that a group of rows takes from them."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from mlosr._core.arrays import Array, Matrix, dense, squared_norms
from mlosr._core.cache import stage
from mlosr._core.text import token_pattern
from mlosr.data.feature_text import reporting, terms

N_NAMES = 8

_FEWEST_ROWS = 4
_MOST_FILLED = 0.25
_CHARACTERS_READ = 2000
_LEAST_RATIO = 2
_PHRASE_BONUS = 1.15
_SLIGHT_WORD_WEIGHT = 0.3
_LEAST_SHARE_OF_THE_BEST = 0.2


@dataclass(frozen=True, eq=False)
class Terms:
    """The words and phrases of texts, or the columns of data that is mostly zeros."""

    presence: Matrix
    """A sparse 0/1 matrix, with a line for each row and a column for each term."""
    names: tuple[str, ...]
    are_words: bool = False

    def of_rows(self, rows: Array) -> "Terms":
        return Terms(self.presence[rows], self.names, self.are_words)

    def distinctness(self, group: Array, training: Array) -> Array:
        """For each term, p log(p/q), for its share p of the group and q of the training rows.

        It is 0 for a term that is not clearly commoner in the group.
        """
        counts = self.presence[group].sum(axis=0)
        shares = counts / len(group)
        ratios = (
            shares * (len(training) + 1) / (self.presence[training].sum(axis=0) + 1 + len(training) / 500)
        )
        return np.where((counts >= 2) & (ratios >= _LEAST_RATIO), shares * np.log(ratios.clip(1)), 0)

    def describe(self, group: Array, training: Array) -> tuple[str, ...]:
        """The terms that set the group apart, the most telling first. No word comes twice."""
        distinctness = self.distinctness(group, training)
        telling = {self.names[column]: distinctness[column] for column in np.flatnonzero(distinctness)}
        if not self.are_words:
            return tuple(sorted(telling, key=lambda name: -telling[name])[:N_NAMES])
        weights = {
            term: value * _weight(term)
            for term, value in telling.items()
            if set(_parts(term)) <= set(telling)
        }
        chosen: list[str] = []
        floor = _LEAST_SHARE_OF_THE_BEST * max(weights.values(), default=0)
        for term in sorted(
            (term for term in weights if weights[term] > floor), key=lambda term: -weights[term]
        ):
            if len(chosen) < N_NAMES and not any(set(_parts(term)) & set(_parts(other)) for other in chosen):
                chosen.append(term)
        return tuple(chosen)


def has_words(X: Matrix) -> bool:
    """Whether X is mostly zeros, as counts of words are."""
    return bool((X != 0).sum() < _MOST_FILLED * X.shape[0] * X.shape[1])


@stage
def text_terms(texts: Sequence[str]) -> Terms:
    """The words and pairs of words that several texts have."""
    vectorizer = CountVectorizer(
        analyzer=_words_and_phrases, binary=True, min_df=_FEWEST_ROWS, dtype=np.float32
    )
    try:
        presence = sparse.csr_array(vectorizer.fit_transform(reporting(texts)))
    except ValueError:  # No term is on enough rows.
        return no_terms(len(texts))
    return Terms(presence, tuple(vectorizer.get_feature_names_out().tolist()), are_words=True)


def column_terms(X: Matrix, names: Sequence[str]) -> Terms:
    """The columns that several rows fill, if X is mostly zeros."""
    if not has_words(X):
        return no_terms(X.shape[0])
    presence = sparse.csr_array(X != 0, dtype=np.float32)
    columns = np.flatnonzero(presence.sum(axis=0) >= _FEWEST_ROWS).tolist()
    return Terms(presence[:, columns], tuple(names[column] for column in columns))


def no_terms(n_rows: int) -> Terms:
    return Terms(sparse.csr_array((n_rows, 0), dtype=np.float32), ())


def distinct_columns(X: Matrix, profile: Array) -> Array:
    """The columns in which a group's profile is largest, both as it is and for the column's spread."""
    variances = (
        np.maximum(squared_norms(X.T) / X.shape[0] - dense(X.mean(axis=0)) ** 2, 0)
        if sparse.issparse(X)
        else X.var(axis=0)
    )
    distances = profile**2 / np.sqrt(np.where(variances > 0, variances, np.inf))
    order = np.argsort(-distances, kind="stable")[:N_NAMES]
    return order[distances[order] > distances[order[0]] / 10]


def _words_and_phrases(text: str) -> list[str]:
    found = terms(text[:_CHARACTERS_READ])
    return found + [
        f"{a} {b}" for a, b in itertools.pairwise(found) if not (_is_unspaced(a) or _is_unspaced(b))
    ]


def _is_unspaced(term: str) -> bool:
    """Whether the term is in a script without spaces, where `terms` has already paired the characters."""
    match = not term.isascii() and token_pattern().match(term)
    return bool(match and match[1])


def _parts(term: str) -> list[str]:
    return list(term) if _is_unspaced(term) else term.split()


def _weight(term: str) -> float:
    """How well a term serves as a name."""
    parts = _parts(term)
    if len(parts) == 1:
        return _SLIGHT_WORD_WEIGHT if _says_little(term) else 1
    if _is_unspaced(term) or not any(map(_says_little, parts)):
        return _PHRASE_BONUS
    is_fragment = min(map(len, parts)) == 1 or max(map(len, parts)) == 2
    return 0 if is_fragment else 2 * _SLIGHT_WORD_WEIGHT


def _says_little(word: str) -> bool:
    """Whether it is an English function word or, in any language, very short."""
    return word in ENGLISH_STOP_WORDS or len(word) <= 2
