"""Words in any script, and whether a column holds free text."""

import functools
import re
import unicodedata
from collections.abc import Iterable

TEXT_COLUMNS = "text_columns"
"""The key in a DataFrame's `attrs` that lists the columns that are text, however short."""

# Scripts that put no spaces between words, and Korean, which joins particles to them.
_UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"  # Thai, Lao, Myanmar, Khmer
    r"\u3005\u3041-\u30fa\u30fc-\u30ff"  # kana
    r"\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"  # Han
    r"\uac00-\ud7a3"  # Hangul
)
_EMOJI = r"\u2600-\u27bf\U0001f300-\U0001faff"
_WORDS_OF_A_NAME = 1.5
_WORDS_OF_A_SENTENCE = 4


def reads_as_text(examples: Iterable[str], n_distinct: int, n_filled: int) -> bool:
    """Whether a column's values are like sentences, or like phrases that seldom repeat.

    `examples` are its distinct values, or a sample of them.
    """
    counts = list(map(_count_words, examples))
    words = sum(counts) / max(len(counts), 1)
    return words >= _WORDS_OF_A_SENTENCE or (words > _WORDS_OF_A_NAME and n_distinct > n_filled / 2)


def _count_words(text: str) -> float:
    """Roughly: two characters of an unspaced script count as a word."""
    return sum(len(unspaced) / 2 if unspaced else 1 for unspaced, _ in token_pattern().findall(text))


@functools.cache
def token_pattern() -> re.Pattern[str]:
    """The pattern of a run of unspaced script (first group), or of a word or emoji (second)."""
    # \w leaves out combining marks, and so would cut a Hindi or Tamil word at every vowel.
    marks = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(rf"([{_UNSPACED}]+)|({letter}(?:{letter}|[{marks}])*|[{_EMOJI}])")
