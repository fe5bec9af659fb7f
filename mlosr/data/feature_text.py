"""Free text as terms, in any script."""

import unicodedata
from collections.abc import Iterable, Iterator

from mlosr._core.progress import report
from mlosr._core.text import token_pattern

_SIGNS_AS_SPACES = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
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
    lowered = unicodedata.normalize("NFKC", text).lower().encode(errors="replace")
    pieces = lowered.translate(_SIGNS_AS_SPACES).decode().split()
    if lowered.isascii():
        return pieces
    # The pattern is slow, and few pieces of a text in Latin letters need it.
    found = []
    for piece in pieces:
        if piece.isascii():
            found.append(piece)
        else:
            found.extend(_terms_of_any_script(piece))
    return found


def _terms_of_any_script(text: str) -> list[str]:
    found = []
    for unspaced, word in token_pattern().findall(text):
        if word:
            found.append(word)
        else:
            found.extend(unspaced)
            found.extend(unspaced[start : start + 2] for start in range(len(unspaced) - 1))
    return found
