"""Free text as terms, in any script."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from mlosr._core.progress import report
from mlosr._core.text import token_pattern

_ASCII_WORD = re.compile("[a-z0-9]+")
_CHARACTERS_PER_REPORT = 20_000


def reporting(texts: Iterable[str]) -> Iterator[str]:
    """The same texts, with progress reported as they are read."""
    unreported = 0
    for text in texts:
        unreported += len(text) + 1
        if unreported >= _CHARACTERS_PER_REPORT:
            report("Reading texts")
            unreported = 0
        yield text


def terms(text: str) -> list[str]:
    """A text's words and emoji. In a script without spaces: each character, and each adjacent two."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found = []
    for unspaced, word in token_pattern().findall(unicodedata.normalize("NFKC", text).lower()):
        if word:
            found.append(word)
        else:
            found.extend(unspaced)
            found.extend(unspaced[start : start + 2] for start in range(len(unspaced) - 1))
    return found
