"""What stands between the tags in a cell."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from mlosr._core.messages import Remedy
from mlosr._core.wording import listed
from mlosr.io.cells import folded
from mlosr.io.inference.tag_commas import MASK, with_masked_commas
from mlosr.io.notes import Notes

NO_SEPARATOR = "none"
USUAL_SEPARATORS = "|;\n\t,，；、"

_SHAREPOINT = ";#"
_RARE = "/+&#·• "
_FEWEST_CELLS_TO_JUDGE = 5


def split_tags(text: str, separator: str) -> list[str]:
    """The pieces of a cell. A space means any space, and several usual separators mean any one of them."""
    if separator == NO_SEPARATOR:
        return [text]
    if separator == " ":
        return text.split()
    if set(separator) <= set(USUAL_SEPARATORS):
        return re.split(f"[{re.escape(separator)}]", text)
    return text.split(separator)


def split_cells(
    cells: Mapping[str, int], separator: str | None, place: str, notes: Notes
) -> tuple[dict[str, list[str]], str]:
    """The pieces of each cell, which comes with the number of its rows, and the separator."""
    masked, inseparable = with_masked_commas(cells)
    if separator is None:
        counts: Counter[str] = Counter()
        for text, count in cells.items():
            counts[masked[text]] += count
        separator = _find_separator(counts, place, notes)
    if not set(separator) <= set(USUAL_SEPARATORS) or "," not in separator:
        pieces = {text: split_tags(text, separator) for text in cells}
        return _without_lookup_numbers(pieces) if separator == _SHAREPOINT else pieces, separator
    pieces = {
        text: [piece.replace(MASK, ",") for piece in split_tags(masked[text], separator)] for text in cells
    }
    if whole := sorted({piece.strip() for split in pieces.values() for piece in split if "," in piece}):
        notes.add(
            f"In {place}, the commas in {listed(whole)} were read as part of the tag.",
            Remedy("use {} to split there too", tag_separator=", "),
        )
    if inseparable:
        notes.add(
            f"In {place}, {listed(min(inseparable))} never occur apart, but were read as two tags.",
            "put a tag that holds a comma in double quotes",
        )
    return pieces, separator


def _without_lookup_numbers(pieces: dict[str, list[str]]) -> dict[str, list[str]]:
    """The pieces without the number that SharePoint writes beside each value from another list."""
    numbered = {text: split for text, split in pieces.items() if any(map(str.isdigit, split))}
    pairs = {
        tuple(sorted(split[at : at + 2], key=str.isdigit))
        for split in numbered.values()
        for at in range(0, len(split), 2)
    }
    are_pairs = all([*map(str.isdigit, pair)] == [False, True] for pair in pairs)
    if not are_pairs or not 1 < len(pairs) == len({number for _, number in pairs}):
        return pieces
    return pieces | {
        text: [piece for piece in split if not piece.isdigit()] for text, split in numbered.items()
    }


def _find_separator(cells: Mapping[str, int], place: str, notes: Notes) -> str:
    if any(_SHAREPOINT in text for text in cells) and not any(re.search("^#|;(?!#)", text) for text in cells):
        return _SHAREPOINT
    present = "".join(candidate for candidate in USUAL_SEPARATORS if any(candidate in text for text in cells))
    if present == "," and _have_commas_in_names(cells):
        _note_unclear(place, present, NO_SEPARATOR, notes)
        return NO_SEPARATOR
    if len(present) == 1:
        return present
    if not present:
        return _rare_separator(cells, place, notes)
    # A candidate separates tags if what it sets apart also turns up without it.
    chosen = "".join(candidate for candidate in present if _share_seen_apart(cells, candidate, present) > 0.5)
    if chosen == present:
        notes.add(f"The tags of {place} were split at each of {listed(present)}.")
    else:
        _note_unclear(place, present, chosen or present[0], notes)
    return chosen or present[0]


def _rare_separator(cells: Mapping[str, int], place: str, notes: Notes) -> str:
    for candidate in _RARE:
        if any(len(_pieces(text, candidate)) > 1 for text in cells):
            share = _share_seen_apart(cells, candidate, candidate)
            is_shorter = len(_cells_by_piece(cells, candidate)) < len(set(map(folded, cells)))
            if share > 0.8 and is_shorter:
                notes.add(f"The tags of {place} were split at {candidate!r}.")
                return candidate
            if share > 0.5 or is_shorter or _only_pieces_recur(cells, candidate):
                _note_unclear(place, candidate, candidate, notes)
                return candidate
    return NO_SEPARATOR


def _have_commas_in_names(cells: Mapping[str, int]) -> bool:
    """Whether the cells with commas recur whole, while their pieces never part."""
    with_commas = [text for text in cells if "," in text]
    never_part = max(_cells_by_piece(cells, ",").values(), default=0) == 1
    return never_part and all(", " in text and cells[text] > 1 for text in with_commas)


def _only_pieces_recur(cells: Mapping[str, int], candidate: str) -> bool:
    """Whether the pieces recur, in cells that seldom do or whose words are joined as in web_widget."""
    counts = _cells_by_piece(cells, candidate)
    recur = sum(count for count in counts.values() if count > 1) > counts.total() / 3
    are_joined = candidate == " " and any("_" in text and len(text.split()) > 1 for text in cells)
    seldom_recur = len(cells) > 0.7 * sum(cells.values()) and counts.total() > 1.5 * len(cells)
    return recur and len(cells) >= _FEWEST_CELLS_TO_JUDGE and (are_joined or seldom_recur)


def _pieces(text: str, separator: str) -> set[str]:
    return set(map(folded, split_tags(text, separator))) - {""}


def _cells_by_piece(cells: Iterable[str], separator: str) -> Counter[str]:
    return Counter(piece for text in cells for piece in _pieces(text, separator))


def _share_seen_apart(cells: Iterable[str], candidate: str, candidates: str) -> float:
    """The share of the pieces beside a `candidate` separator that also occur without it."""
    beside: set[str] = set()
    apart: set[str] = set()
    for text in cells:
        for part in split_tags(text, candidates.replace(candidate, "") or NO_SEPARATOR):
            (beside if len(split_tags(part, candidate)) > 1 else apart).update(_pieces(part, candidate))
    return len(beside & apart) / max(len(beside), 1)


def _note_unclear(place: str, present: str, chosen: str, notes: Notes) -> None:
    is_split = chosen != NO_SEPARATOR
    notes.add_ambiguity(
        f"The tags of {place} hold {listed(present)}, which may separate tags or be part of one.",
        f"They were split at {listed(chosen)}." if is_split else "Each cell was read as one tag.",
        Remedy("use {} or another", tag_separator=chosen if is_split else present),
        Remedy("use {} for one tag a cell", tag_separator=NO_SEPARATOR),
    )
