"""Commas that are part of a tag, as in a form's choice "Prices, fees and bills"."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from mlosr.io.cells import value_key

MASK = "\ue000"
"""Stands for such a comma while a cell is split."""

_ENCLOSED = re.compile(r'\([^()]*\)|\[[^\[\]]*\]|(?<![^\s,;])"([^",\s][^"]*,[^"]*)"(?=$|[,;])')
_BOUNDARY = re.compile(r"([,|;\n\t])")
_CONJUNCTION = re.compile(r"(?:^| )(?:and|or|&|und|oder|et|ou) |^etc$")
_MOST_CHOICES = 30
_FEWEST_ROWS_OF_A_PAIR = 3

Pairs = set[tuple[str, str]]


def with_masked_commas(cells: Mapping[str, int]) -> tuple[dict[str, str], Pairs]:
    """Each cell with `MASK` for the commas within its tags, and the pairs of tags that might be one.

    A cell comes with the number of its rows.
    """
    if not any("," in text for text in cells):
        return {text: text for text in cells}, set()
    masked = {
        text: _ENCLOSED.sub(lambda part: (part[1] or part[0]).replace(",", MASK), text) for text in cells
    }
    parts = {text: _BOUNDARY.split(masked[text]) for text in cells}
    pairs, doubtful = _pairs_within_tags(parts, cells)
    for text, split in parts.items():
        for at in range(1, len(split), 2):
            if _is_spaced_comma(split, at) and (_key(split[at - 1]), _key(split[at + 1])) in pairs:
                split[at] = MASK
        masked[text] = "".join(split)
    return masked, doubtful


def _pairs_within_tags(parts: Mapping[str, list[str]], cells: Mapping[str, int]) -> tuple[Pairs, Pairs]:
    """The neighbouring pieces that are one tag, and the others that never occur apart.

    `parts` are each cell's pieces and what stands between them.
    """
    after: defaultdict[str, set[str]] = defaultdict(set)
    before: defaultdict[str, set[str]] = defaultdict(set)
    n_rows: Counter[tuple[str, str]] = Counter()
    n_cells: Counter[tuple[str, str]] = Counter()
    for text, split in parts.items():
        keys = [""]
        for at in range(0, len(split), 2):
            keys += [_key(split[at])] if at == 0 or _is_spaced_comma(split, at - 1) else ["", _key(split[at])]
        for first, second in pairwise([*keys, ""]):
            after[first].add(second)
            before[second].add(first)
            n_rows[first, second] += cells[text]
            n_cells[first, second] += 1
    pieces = (piece.strip() for split in parts.values() for piece in split[::2])
    capitalised = {_key(piece) for piece in pieces if piece and not piece.split()[0].islower()}
    # If tags are capitalised, a lower-case piece that always follows the same piece continues that tag.
    continuing = {key for key, firsts in before.items() if key and len(firsts) == 1} - capitalised
    if not after[""] - {""} <= capitalised:
        continuing.clear()

    def never_part(first: str, second: str) -> bool:
        return after[first] == {second} and before[second] == {first} and len(after) <= _MOST_CHOICES

    def reads_as_one(first: str, second: str) -> bool:
        recurs = n_rows[first, second] > 1
        if re.match(r"(?:and|or|&) ", second) or (after[first] <= continuing and (recurs or " " in second)):
            return True
        series = (piece for piece in (second, *after[second]) if len(before[piece]) == 1)
        return recurs and never_part(first, second) and any(map(_CONJUNCTION.search, series))

    pairs = {pair for pair in n_rows if all(pair)}
    joined = {pair for pair in pairs if reads_as_one(*pair)}
    inseparable = {
        pair
        for pair in pairs - joined
        if never_part(*pair) and n_rows[pair] >= _FEWEST_ROWS_OF_A_PAIR and n_cells[pair] > 1
    }
    # Two tags may never occur apart either, so that counts only where ", " separates nothing else.
    if joined | inseparable == pairs and any(map(_has_other_separator, parts.values())):
        return pairs, set()
    return joined, inseparable


def _has_other_separator(split: list[str]) -> bool:
    return any(
        split[at - 1].strip() and split[at + 1].strip() and not _is_spaced_comma(split, at)
        for at in range(1, len(split), 2)
    )


def _is_spaced_comma(split: list[str], at: int) -> bool:
    return split[at] == "," and split[at + 1].startswith(" ")


def _key(piece: str) -> str:
    return value_key(piece.strip())
