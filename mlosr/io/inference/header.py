"""Whether the first row of a table holds names or data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mlosr.io.cells import BOOLEANS, MISSING_AMONG_NUMBERS, folded, is_number, to_number
from mlosr.io.dates import is_date
from mlosr.io.fields import are_codes

_VOTERS_AT_EACH_END = 500
_USUAL_NAMES = re.compile(r"id|texts?|tags?|labels?|title|name|description|category|class|comment|message")


def kind_of(text: str) -> str:
    if text.lower() in MISSING_AMONG_NUMBERS:
        return "missing"
    if is_number(text) or (len(text) > 1 and text.lower() in BOOLEANS):
        return "number"
    return "date" if is_date(text) else "words"


def usual_kind(texts: Sequence[str]) -> str:
    kinds = Counter(kind for kind in map(kind_of, texts) if kind != "missing")
    return next((kind for kind, count in kinds.items() if count > 0.7 * kinds.total()), "words")


def judge_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> tuple[bool, bool]:
    """Whether `first` is a header, and whether that is certain."""
    below = [row for row in below if not _repeats(row, first)]
    voters = [at for at in range(len(first)) if min(at, len(first) - at) < _VOTERS_AT_EACH_END]
    votes = Counter(
        _vote(first[at], [row[at] for row in below if at < len(row) and row[at]]) for at in voters
    )
    numbers = [number for cell in first if (number := to_number(cell, ".")) is not None]
    steps = {round(after - before, 6) for before, after in pairwise(numbers)}
    # Columns are often named 0, 1, 2, or by year or wavelength.
    are_counted = len(numbers) > 2 and steps == {1}
    are_ordered = len(numbers) > 2 and (min(steps) > 0 or max(steps) < 0)
    if votes["name"]:
        is_clear = votes["name"] + votes["short"] > votes["data"] or are_ordered
        return is_clear or 2 * votes["name"] >= votes["data"], is_clear
    if are_counted:
        return True, len(numbers) > 4
    if votes["data"]:
        looks_named = votes["short"] > votes["data"] + votes["sentence"]
        return looks_named, not looks_named
    return not votes["sentence"], not votes["sentence"]


def _repeats(row: Sequence[str], first: Sequence[str]) -> bool:
    return len(row) == len(first) and all(folded(a) == folded(b) for a, b in zip(row, first, strict=True))


def _vote(cell: str, column: list[str]) -> str:
    """What a first cell looks like above its column: a "name", "data", or just "short" or a "sentence"."""
    kind, usual = kind_of(cell), usual_kind(column)
    if kind == "missing":
        return "none"
    if usual != "words":
        is_binary = len(column) >= 20 and set(column) <= {"0", "1", "-1"}
        return "data" if kind == usual and not (is_binary and cell not in ("0", "1", "-1")) else "name"
    if set(pieces_of(cell)) & {piece for text in column for piece in pieces_of(text)}:
        return "short" if _USUAL_NAMES.fullmatch(cell.lower()) else "data"
    if _USUAL_NAMES.fullmatch(cell.lower()):
        return "name"
    if kind != "words":
        return "data"
    if are_codes(list(set(column))):
        return "data" if _shape(cell) in map(_shape, column) else "name"
    if len(cell.split()) >= 4 or len(cell) > 40:
        return "sentence" if not column or len(cell) < 3 * max(map(len, column)) else "name"
    return "short"


def pieces_of(text: str) -> list[str]:
    return [folded(piece) for piece in re.split("[,;|]", text) if piece.strip()]


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)
