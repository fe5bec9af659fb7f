"""Labels written as tags: several to a cell, between separators or in a list."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.cells import MISSING_VALUES, as_text, folded, usual_spellings
from mlosr.io.inference.separators import NO_SEPARATOR, USUAL_SEPARATORS, split_cells, split_tags
from mlosr.io.limits import LIMITS, check_label_count
from mlosr.io.notes import Notes
from mlosr.io.sequences import is_abridged, is_nested, items_of, numbers_in
from mlosr.io.table import Table, numbered

_INDICATORS = {"0": False, "-1": False, "false": False, "1": True, "true": True}
_MISSING_WORDS = frozenset({"null", "nan", "nat"})


def read_tags(
    table: Table, columns: Sequence[int], separator: str | None, notes: Notes
) -> tuple[Array, tuple[str, ...], str]:
    """The label matrix, the labels' names in alphabetical order, and the separator."""
    cells = [table.as_field(column).texts.tolist() for column in columns]
    counts = Counter(text for column in cells for text in column if text)
    name = excerpt(table.names[columns[0]])
    place = f"{name} in {table.file_name}"
    are_paths = table.names[columns[0]].endswith(".taxonomy")
    written = {text: f'{{"taxonomy": {text}}}' if are_paths and is_nested(text) else text for text in counts}
    lists = {text: items for text in counts if (items := items_of(written[text])) is not None}
    _check_lists(counts, lists, place)
    if len(columns) == 1 and (marks := _indicators(counts, lists)):
        size = len(next(iter(marks.values())))
        check_label_count(table.file_name, table.n_rows, size)
        notes.add(f"Each list in {name} was read as a 0 or 1 for each of {size:,} labels.")
        Y = np.array([marks.get(text, [False] * size) for text in cells[0]], dtype=np.int64)
        return Y, numbered("label", size), NO_SEPARATOR
    plain = {text: counts[text] for text in counts if text not in lists}
    split, separator = split_cells(plain, separator, place, notes)
    pieces = {text: _tags_in(lists.get(text), split.get(text, [])) for text in counts}
    if words := sorted(_MISSING_WORDS.intersection(tag for tags in pieces.values() for tag in tags)):
        notes.add(f"In {name}, read {listed(words)} as a tag, and not as a missing value.")
        for column, texts in zip(columns, cells, strict=True):
            for row, text in enumerate(map(as_text, table.as_field(column).cells)):
                if text in words:
                    texts[row], pieces[text] = text, [text]
                    counts[text] += 1
    if blanks := [text for text in counts if [tag.lower() for tag in pieces[text]] == ["none"]]:
        notes.add(f"In {name}, {listed(blanks)} was read as having no tags.")
        pieces |= {text: [] for text in blanks}
    spellings: Counter[str] = Counter()
    for text, count in counts.items():
        spellings.update(dict.fromkeys(pieces[text], count))
    usual = usual_spellings(spellings, name, notes)
    names = sorted(set(usual.values()), key=_natural_order)
    if len(names) > LIMITS["labels"]:
        raise InputError(
            f"{name} in {table.file_name} holds {len(names):,} different tags, over the limit of "
            f"{LIMITS['labels']:,} labels.",
            Remedy("check that {} names the right column", labels=None),
        )
    check_label_count(table.file_name, table.n_rows, len(names))
    positions = {tag: position for position, tag in enumerate(names)}
    Y = np.zeros((table.n_rows, len(names)), dtype=np.int64)
    for column in cells:
        for row, text in enumerate(column):
            for tag in pieces.get(text, ()):
                Y[row, positions[usual[tag]]] = 1
    if n_blank := int((~Y.any(axis=1)).sum()):
        notes.add(f"{name} is blank in {counted(n_blank, 'row')}, which therefore carry no tag.")
    if len(names) > max(20, table.n_rows / 2) and (Y.sum(axis=0) == 1).mean() > 0.8:
        text = f"Most of the {len(names):,} tags in {name} occur once. Check the column and its separator."
        notes.add(text, is_warning=True)
    return Y, tuple(names), separator


def likely_tags(text: str) -> list[str]:
    return _tags_in(items_of(text), split_tags(text, USUAL_SEPARATORS))


def _tags_in(items: list[str] | None, pieces: list[str]) -> list[str]:
    """A cell's tags. A word such as null is a tag in a list or among others, unless it pads the cell."""
    if items is not None:
        return [tag for tag in map(as_text, items) if tag.lower() not in MISSING_VALUES or tag.isalpha()]
    pieces = list(map(as_text, pieces))
    return [
        tag
        for tag in pieces
        if tag.lower() not in MISSING_VALUES
        or tag.lower() == "na"
        or (tag in _MISSING_WORDS and pieces.count(tag) == 1)
    ]


def _indicators(texts: Iterable[str], lists: dict[str, list[str]]) -> dict[str, list[bool]]:
    """Each text's yes or no for every label, if all are like [0, 1, 0] and not the numbers of labels."""
    marks = {}
    for text in texts:
        items = lists.get(text, numbers_in(text))
        marks[text] = [_INDICATORS.get(re.sub(r"\.0*(e\+00)?$", "", item.strip().lower())) for item in items]
        # Without brackets, 0,1 names two labels.
        if None in marks[text] or len(items) < (2 if text in lists else 3):
            return {}
    if len(set(map(len, marks.values()))) != 1:
        return {}
    return {text: list(map(bool, row)) for text, row in marks.items()}


def _check_lists(texts: Iterable[str], lists: dict[str, list[str]], place: str) -> None:
    nested = [text for text in texts if is_nested(text)]
    unread = [text for text in nested if text not in lists] if any(lists.values()) else nested
    if unread := unread or list(filter(is_abridged, lists)):
        raise InputError(
            f"{place} holds {excerpt(unread[0])}, which is not a plain list of tags. "
            'Write the tags like ["a", "b"].'
        )


def _natural_order(tag: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    parts = re.findall(r"[0-9]+|[^0-9]+", folded(tag))
    return [(len(part), part) if part[0] in "0123456789" else (10**6, part) for part in parts]
