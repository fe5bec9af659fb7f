"""Which rows have which words and phrases, and the names that a group of rows takes from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from mlosr._core.arrays import Array, Matrix, dense, squared_norms
from mlosr._core.cache import stage
from mlosr._core.text import token_pattern
from mlosr.data.term_counts import NumberedTexts, number_terms

_N_NAMES = 8
_FEWEST_ROWS = 4
_MOST_FILLED = 0.25
_CHARACTERS_READ = 2000
_LEAST_RATIO = 2
_PHRASE_BONUS = 1.15
_STOP_WORD_WEIGHT = 0.3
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

    def distinctiveness(self, group: Array, training: Array) -> Array:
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
        """The terms that set the group apart, the most distinctive first. No word comes twice."""
        distinctiveness = self.distinctiveness(group, training)
        distinctive = {
            self.names[column]: distinctiveness[column] for column in np.flatnonzero(distinctiveness)
        }
        if not self.are_words:
            return tuple(sorted(distinctive, key=lambda name: -distinctive[name])[:_N_NAMES])
        weights = {
            term: value * _weight(term)
            for term, value in distinctive.items()
            if set(_parts(term)) <= distinctive.keys()
        }
        chosen: list[str] = []
        floor = _LEAST_SHARE_OF_THE_BEST * max(weights.values(), default=0)
        for term in sorted(
            (term for term in weights if weights[term] > floor), key=lambda term: -weights[term]
        ):
            if len(chosen) < _N_NAMES and not any(set(_parts(term)) & set(_parts(other)) for other in chosen):
                chosen.append(term)
        return tuple(chosen)


def is_mostly_zeros(X: Matrix) -> bool:
    """Whether X is sparse enough to treat its columns as words."""
    return bool((X != 0).sum() < _MOST_FILLED * X.shape[0] * X.shape[1])


def find_terms(texts: Sequence[str] | None, X: Matrix, names: Sequence[str], is_compared: Array) -> Terms:
    """The terms that several of the compared rows have: from their texts if any, or else from X's columns."""
    if texts is not None:
        return _text_terms(
            [text if is_used else "" for text, is_used in zip(texts, is_compared, strict=True)]
        )
    if not is_mostly_zeros(X[is_compared]):
        return _no_terms(X.shape[0])
    presence = sparse.csr_array(X != 0, dtype=np.float32)
    columns = np.flatnonzero(presence[is_compared].sum(axis=0) >= _FEWEST_ROWS).tolist()
    return Terms(presence[:, columns], tuple(names[column] for column in columns))


@stage
def _text_terms(texts: Sequence[str]) -> Terms:
    """The words and pairs of words that several texts have."""
    words = number_terms(text[:_CHARACTERS_READ] for text in texts)
    presence = sparse.hstack([words.counts(), (pairs := _pairs(words)).counts()], format="csc") > 0
    names = [*words.names, *pairs.names]
    columns = sorted(np.flatnonzero(presence.sum(axis=0) >= _FEWEST_ROWS).tolist(), key=names.__getitem__)
    if not columns:
        return _no_terms(len(texts))
    presence = sparse.csr_array(presence[:, columns], dtype=np.float32)
    return Terms(presence, tuple(names[column] for column in columns), are_words=True)


def _pairs(words: NumberedTexts) -> NumberedTexts:
    """The texts as pairs of adjacent words, without the pairs that are too rare to be terms."""
    numbers, names, n_texts = words.numbers.astype(np.int64), words.names, len(words.starts) - 1
    rows = np.repeat(np.arange(n_texts), np.diff(words.starts))
    is_spaced = ~np.fromiter(map(_is_unspaced, names), bool)[numbers]
    firsts = np.flatnonzero((rows[:-1] == rows[1:]) & is_spaced[:-1] & is_spaced[1:])
    codes = numbers[firsts] * len(names) + numbers[firsts + 1]
    distinct, inverse, counts = np.unique(codes, return_inverse=True, return_counts=True)
    is_common = counts >= _FEWEST_ROWS
    is_kept = is_common[inverse]
    return NumberedTexts(
        (np.cumsum(is_common) - 1)[inverse[is_kept]],
        np.searchsorted(firsts[is_kept], words.starts),
        [f"{names[code // len(names)]} {names[code % len(names)]}" for code in distinct[is_common].tolist()],
    )


def _no_terms(n_rows: int) -> Terms:
    return Terms(sparse.csr_array((n_rows, 0), dtype=np.float32), ())


def distinctive_columns(X: Matrix, profile: Array) -> Array:
    """The columns that best name a group: those with the largest profile² / standard deviation."""
    variances = (
        np.maximum(squared_norms(X.T) / X.shape[0] - dense(X.mean(axis=0)) ** 2, 0)
        if sparse.issparse(X)
        else X.var(axis=0)
    )
    distances = profile**2 / np.sqrt(np.where(variances > 0, variances, np.inf))
    order = np.argsort(-distances, kind="stable")[:_N_NAMES]
    return order[distances[order] > distances[order[0]] / 10]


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
        return _STOP_WORD_WEIGHT if _is_stop_word(term) else 1
    if _is_unspaced(term) or not any(map(_is_stop_word, parts)):
        return _PHRASE_BONUS
    is_fragment = min(map(len, parts)) == 1 or max(map(len, parts)) == 2
    return 0 if is_fragment else 2 * _STOP_WORD_WEIGHT


def _is_stop_word(word: str) -> bool:
    """Whether it is an English function word or, in any language, very short."""
    return word in ENGLISH_STOP_WORDS or len(word) <= 2
