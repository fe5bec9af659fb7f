"""Labels written as tags: several to a cell, between separators or in a list."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.arff_syntax import QUOTED
from mlosr.io.cells import GAPS, as_text, folded, usual_spellings
from mlosr.io.limits import LIMITS, check_label_count
from mlosr.io.notes import note, note_ambiguity
from mlosr.io.options import option
from mlosr.io.table import Table, numbered

NO_SEPARATOR = "none"

_USUAL = "|;\n\t,，；、"
_INDICATORS = {"0": 0, "0.0": 0, "false": 0, "1": 1, "1.0": 1, "true": 1}
_RARE = "/+& "
_ITEM = re.compile(rf"({QUOTED})|([^,\s][^,]*)")
_NESTED = re.compile(r"""\[\s*[\[{]|\{\s*["'][^"']*["']\s*:""")
_LIST = re.compile(
    r"\[([^\[\]]*|\s*['\"].*['\"],?\s*)\]|\{([^{}]*)\}|c?\((\s*['\"].*['\"],?\s*|)\)", re.DOTALL
)


def read_tags(
    table: Table, columns: Sequence[int], separator: str | None
) -> tuple[Array, tuple[str, ...], str]:
    """The label matrix, the labels' names in alphabetical order, and the separator."""
    cells = [table.as_field(column).texts.tolist() for column in columns]
    counts = Counter(text for column in cells for text in column if text)
    name = excerpt(table.names[columns[0]])
    lists = {text: items for text in counts if (items := _list_items(text)) is not None}
    plain = [text for text in counts if text not in lists]
    if nested := next(filter(_NESTED.match, counts), ""):
        raise InputError(
            f"{name} in {table.file_name} holds {excerpt(nested)}, which is not a plain list of tags. "
            'Write the tags like ["a", "b"].'
        )
    if len(columns) == 1 and not plain and _are_indicators(list(lists.values())):
        size = len(next(iter(lists.values())))
        check_label_count(table.file_name, table.n_rows, size)
        note(f"Each list in {name} was read as a 0 or 1 for each of {size:,} labels.")
        ticks = [
            [_INDICATORS[item.strip().lower()] for item in lists.get(text, "0" * size)] for text in cells[0]
        ]
        return np.array(ticks, dtype=np.int64), numbered("label", size), NO_SEPARATOR
    separator = separator or _find_separator(plain, f"{name} in {table.file_name}")
    pieces = {text: _tidy(lists[text] if text in lists else _split(text, separator)) for text in counts}
    if blanks := [text for text in counts if [tag.lower() for tag in pieces[text]] == ["none"]]:
        note(f"In {name}, {listed(blanks)} was read as having no tags.")
        pieces |= {text: [] for text in blanks}
    spellings: Counter[str] = Counter()
    for text, count in counts.items():
        spellings.update(dict.fromkeys(pieces[text], count))
    usual = usual_spellings(spellings, name)
    names = sorted(set(usual.values()), key=_natural_order)
    if len(names) > LIMITS["labels"]:
        raise InputError(
            f"{name} in {table.file_name} holds {len(names):,} different tags, over the limit of "
            f"{LIMITS['labels']:,} labels. Check that {option('labels')} names the right column."
        )
    check_label_count(table.file_name, table.n_rows, len(names))
    positions = {tag: position for position, tag in enumerate(names)}
    Y = np.zeros((table.n_rows, len(names)), dtype=np.int64)
    for column in cells:
        for row, text in enumerate(column):
            for tag in pieces.get(text, ()):
                Y[row, positions[usual[tag]]] = 1
    if n_blank := int((~Y.any(axis=1)).sum()):
        note(f"{name} is blank in {counted(n_blank, 'row')}, which therefore carry no label.")
    if len(names) > max(20, table.n_rows / 2) and (Y.sum(axis=0) == 1).mean() > 0.8:
        text = f"Most of the {len(names):,} tags in {name} occur once. Check the column and its separator."
        note(text, is_warning=True)
    return Y, tuple(names), separator


def _split(text: str, separator: str) -> list[str]:
    """The pieces of a cell. A `separator` made of several usual ones means any one of them."""
    if separator == NO_SEPARATOR:
        return [text]
    if set(separator) <= set(_USUAL):
        return re.split(f"[{re.escape(separator)}]", text)
    return text.split(separator)


def likely_tags(text: str) -> list[str]:
    items = _list_items(text)
    return _tidy(_split(text, _USUAL) if items is None else items)


def _list_items(text: str) -> list[str] | None:
    """The items of a list as JSON, Python, R or PostgreSQL writes it, or of <a><b> or #a #b."""
    if re.fullmatch(r"(<[^<>]+>\s*)+", text):
        return re.findall(r"<([^<>]+)>", text)
    if re.fullmatch(r"#[^\s#,;|]+(\s+#[^\s#,;|]+)+", text):
        return text.split()
    if not (match := _LIST.fullmatch(text)):
        return None
    inner = match[1] or match[2] or match[3] or ""
    if re.fullmatch(r"[\d\s]+", inner):
        return inner.split()
    return [_unquoted(quoted) if quoted else bare for quoted, bare in _ITEM.findall(inner)]


def _are_indicators(lists: list[list[str]]) -> bool:
    """Whether the lists are like [0, 1, 0], rather than the numbers of a row's labels."""
    sizes = set(map(len, lists))
    is_binary = all(item.strip().lower() in _INDICATORS for items in lists for item in items)
    return is_binary and len(sizes) == 1 and min(sizes) > 1


def _unquoted(item: str) -> str:
    try:
        return json.loads(item).encode("utf-8").decode("utf-8")
    except ValueError:
        return re.sub(r"\\(['\"\\])", r"\1", item[1:-1])


def _tidy(pieces: Iterable[str]) -> list[str]:
    return [tag for tag in map(as_text, pieces) if tag.lower() not in GAPS or tag.lower() == "na"]


def _find_separator(cells: list[str], place: str) -> str:
    present = "".join(candidate for candidate in _USUAL if any(candidate in text for text in cells))
    if len(present) == 1:
        return present
    if present:
        # A candidate separates tags if what it sets apart also turns up without it.
        chosen = "".join(
            candidate for candidate in present if _share_seen_apart(cells, candidate, present) > 0.5
        )
        if chosen == present:
            note(f"The tags of {place} were split at each of {listed(present)}.")
            return chosen
        chosen = chosen or present[0]
        _note_unclear_separator(place, present, chosen)
        return chosen
    for candidate in _RARE:
        if any(candidate in text for text in cells):
            share = _share_seen_apart(cells, candidate, candidate)
            n_pieces = len({folded(piece) for text in cells for piece in text.split(candidate)})
            is_shorter = n_pieces < len(set(map(folded, cells)))
            if share > 0.8 and is_shorter:
                note(f"The tags of {place} were split at {candidate!r}.")
                return candidate
            if share > 0.5 or is_shorter:
                _note_unclear_separator(place, candidate, candidate)
                return candidate
    return NO_SEPARATOR


def _note_unclear_separator(place: str, present: str, chosen: str) -> None:
    note_ambiguity(
        f"The tags of {place} hold {listed(present)}, which may separate tags or be part of one.",
        f"They were split at {listed(chosen)}.",
        f"Pass {option('tag_separator', chosen)}, or another, or {NO_SEPARATOR!r} for one tag a cell.",
    )


def _share_seen_apart(cells: list[str], candidate: str, candidates: str) -> float:
    """The share of the pieces beside a `candidate` separator that also occur without it."""
    beside: set[str] = set()
    apart: set[str] = set()
    for text in cells:
        for part in _split(text, candidates.replace(candidate, "") or NO_SEPARATOR):
            pieces = {folded(piece) for piece in part.split(candidate)} - {""}
            (beside if candidate in part else apart).update(pieces)
    return len(beside & apart) / max(len(beside), 1)


def _natural_order(tag: str) -> list[tuple[int, str]]:
    """A sort key that puts 2 before 10."""
    parts = re.findall(r"[0-9]+|[^0-9]+", folded(tag))
    return [(len(part), part) if part[0] in "0123456789" else (10**6, part) for part in parts]
