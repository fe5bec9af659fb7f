"""A review as a JSON file. Rows count from 1 there, as they do in the app."""

import json
from dataclasses import dataclass
from typing import Any

from mlosr._core.checks import InputError
from mlosr.review.decisions import Cells, Decided, Decisions, Remembered

FORMAT, VERSION = "mlosr review", 1

_REMEDY = "Download the review from the Scan page, or write it with --save-review."


@dataclass(frozen=True)
class Origin:
    """The rows that were scanned."""

    labelled: str
    batch: str
    """Digests of the files' cells, whatever roles their columns were given."""
    batch_name: str
    n_rows: int


@dataclass(frozen=True)
class ReviewFile:
    origin: Origin
    decisions: Decisions
    dismissed: tuple[Remembered, ...]
    """This batch's dismissed groups, for the next."""


def to_json(review: ReviewFile) -> bytes:
    origin, decisions = review.origin, review.decisions
    content = {
        "format": FORMAT,
        "version": VERSION,
        "labelled": {"digest": origin.labelled},
        "batch": {"name": origin.batch_name, "digest": origin.batch, "rows": origin.n_rows},
        "groups": [
            {"label": group.label, "words": group.words, "rows": [row + 1 for row in group.rows]}
            for group in decisions.groups
        ],
        "unticked": [row + 1 for row in sorted(decisions.unticked)],
        "ticked": [{"row": row + 1, "label": label} for row, label in decisions.ticked],
        "dismissed": [vars(group) for group in review.dismissed],
        "dismissed_before": [vars(group) for group in decisions.remembered],
    }
    return f"{json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)}\n".encode()


def from_json(content: bytes, file_name: str) -> ReviewFile:
    try:
        tree = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file_name} is not JSON, or is cut short. {_REMEDY}") from error
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise InputError(f'{file_name} is not a review file, as its "format" is not "{FORMAT}". {_REMEDY}')
    if tree.get("version") != VERSION:
        raise InputError(
            f"{file_name} has version {tree.get('version')!r}, but this mlosr reads {VERSION}. Upgrade mlosr."
        )
    try:
        return _review(tree)
    except InputError as error:
        raise InputError(f"{file_name} is damaged: {error}. {_REMEDY}") from error


def _review(tree: dict[str, Any]) -> ReviewFile:
    labelled, batch = _entry(tree, "labelled", dict), _entry(tree, "batch", dict)
    origin = Origin(
        _entry(labelled, "digest", str),
        _entry(batch, "digest", str),
        _entry(batch, "name", str),
        _entry(batch, "rows", int),
    )

    def position(number: int) -> int:
        if not 1 <= number <= origin.n_rows:
            raise InputError(f"it names row {number}, but its batch has {origin.n_rows:,}")
        return number - 1

    decisions = Decisions(
        groups=tuple(
            Decided(
                tuple(map(position, _entries(group, "rows", int))),
                _entry(group, "label", str | None),
                _entries(group, "words", str),
            )
            for group in _entries(tree, "groups", dict)
        ),
        unticked=frozenset(map(position, _entries(tree, "unticked", int))),
        ticked=tuple(
            (position(_entry(tick, "row", int)), _entry(tick, "label", str))
            for tick in _entries(tree, "ticked", dict)
        ),
        remembered=tuple(map(_remembered, _entries(tree, "dismissed_before", dict))),
    )
    return ReviewFile(origin, decisions, tuple(map(_remembered, _entries(tree, "dismissed", dict))))


def _remembered(group: dict[str, Any]) -> Remembered:
    examples: tuple[Cells, ...] = _entries(group, "examples", dict)
    for example in examples:
        for name in example:
            _entry(example, name, str | int | float | None)
    if not examples:
        raise InputError("a dismissed group has no examples")
    return Remembered(_entry(group, "batch", str), _entries(group, "words", str), examples)


def _entry(parent: dict[str, Any], name: str, kind: Any) -> Any:
    if name not in parent or not isinstance(parent[name], kind):
        raise InputError(f'"{name}" is missing, or holds the wrong kind of value')
    return parent[name]


def _entries(parent: dict[str, Any], name: str, kind: type) -> tuple[Any, ...]:
    return tuple(_entry({name: value}, name, kind) for value in _entry(parent, name, list))
