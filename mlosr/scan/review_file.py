"""A review as a JSON file. Rows count from 1 there, as they do in the app."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mlosr._core.checks import InputError
from mlosr.io.content import read_bytes
from mlosr.io.inference.roles import COLUMN_OPTIONS
from mlosr.scan.decisions import Cells, Cut, Decisions, DismissedGroup, GroupDecision, ScannedFiles
from mlosr.scan.roles import Roles

FORMAT, VERSION = "mlosr review", 1

_REMEDY = "use a review that the Scan page or the scan command saved"


@dataclass(frozen=True)
class ReviewFile:
    """The content of a review file."""

    origin: ScannedFiles
    decisions: Decisions
    dismissed: tuple[DismissedGroup, ...]
    """This batch's dismissed groups, for the next."""
    roles: Roles

    def batches(self) -> dict[ScannedFiles, Decisions]:
        """The decisions on each batch, the earliest first."""
        return dict([*self.decisions.earlier, (self.origin, self.decisions.on_this_batch())])

    def all_dismissed(self) -> tuple[DismissedGroup, ...]:
        return (*self.decisions.remembered, *self.dismissed)

    def cut_of(self, file: str) -> Cut | None:
        """The latest cut through the file that has this digest."""
        cuts = (origin.cut for origin in reversed(self.batches()))
        return next((cut for cut in cuts if cut and cut.file == file), None)

    def holds(self, other: "ReviewFile") -> bool:
        """Whether no decision in `other` is missing here."""
        mine, dismissed = self.batches(), self.all_dismissed()
        return all(group in dismissed for group in other.decisions.remembered) and all(
            mine.get(origin, Decisions()).holds(theirs) for origin, theirs in other.batches().items()
        )


def to_json(review: ReviewFile) -> bytes:
    content = {
        "format": FORMAT,
        "version": VERSION,
        **_written(review.origin, review.decisions),
        "dismissed": [vars(group) for group in review.dismissed],
        "dismissed_before": [vars(group) for group in review.decisions.remembered],
        "earlier": [_written(*batch) for batch in review.decisions.earlier],
        "roles": review.roles,
    }
    return f"{json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)}\n".encode()


def _written(origin: ScannedFiles, decisions: Decisions) -> dict[str, Any]:
    return {
        "labelled": {"digest": origin.labelled},
        "batch": {"name": origin.batch_name, "digest": origin.batch, "rows": origin.n_rows},
        "cut": origin.cut and vars(origin.cut),
        "groups": [
            {"label": group.label, "words": group.words, "rows": [row + 1 for row in group.rows]}
            for group in decisions.groups
        ],
        "unticked": [row + 1 for row in sorted(decisions.unticked)],
        "ticked": [{"row": row + 1, "label": label} for row, label in decisions.ticked if row >= 0],
        "ticked_older": [{"row": -row, "label": label} for row, label in decisions.ticked if row < 0],
    }


def read(path: str | Path) -> ReviewFile:
    return from_json(read_bytes(Path(path)), Path(path).name)


def from_json(content: bytes, file_name: str) -> ReviewFile:
    try:
        tree = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file_name} is not JSON, or is cut short.", _REMEDY) from error
    if not isinstance(tree, dict) or tree.get("format") != FORMAT:
        raise InputError(f'{file_name} is not a review file, as its "format" is not "{FORMAT}".', _REMEDY)
    if tree.get("version") != VERSION:
        raise InputError(
            f"{file_name} has version {tree.get('version')!r}, but this mlosr reads {VERSION}. Upgrade mlosr."
        )
    try:
        return _review(tree)
    except InputError as error:
        raise InputError(f"{file_name} is damaged: {error}.", _REMEDY) from error


def _review(tree: dict[str, Any]) -> ReviewFile:
    tree = {"earlier": [], "roles": {}} | tree
    origin, decisions = _batch(tree)
    decisions = replace(
        decisions,
        remembered=tuple(map(_remembered, _entries(tree, "dismissed_before", dict))),
        earlier=tuple(map(_batch, _entries(tree, "earlier", dict))),
    )
    given = _entry(tree, "roles", dict)
    roles = {name: _entries(given, name, str) for name in COLUMN_OPTIONS if name in given}
    return ReviewFile(origin, decisions, tuple(map(_remembered, _entries(tree, "dismissed", dict))), roles)


def _batch(tree: dict[str, Any]) -> tuple[ScannedFiles, Decisions]:
    tree = {"cut": None, "ticked_older": []} | tree
    labelled, batch = _entry(tree, "labelled", dict), _entry(tree, "batch", dict)
    origin = ScannedFiles(
        _entry(labelled, "digest", str),
        _entry(batch, "digest", str),
        _entry(batch, "name", str),
        _entry(batch, "rows", int),
        None if tree["cut"] is None else _cut(_entry(tree, "cut", dict)),
    )

    def position(number: int) -> int:
        if not 1 <= number <= origin.n_rows:
            raise InputError(f"it names row {number}, but its batch has {origin.n_rows:,}")
        return number - 1

    def older(number: int) -> int:
        if number < 1:
            raise InputError(f"it names labelled row {number}")
        return -number

    return origin, Decisions(
        groups=tuple(
            GroupDecision(
                tuple(map(position, _entries(group, "rows", int))),
                _entry(group, "label", str | None),
                _entries(group, "words", str),
            )
            for group in _entries(tree, "groups", dict)
        ),
        unticked=frozenset(map(position, _entries(tree, "unticked", int))),
        ticked=tuple(
            (number(_entry(tick, "row", int)), _entry(tick, "label", str))
            for key, number in (("ticked", position), ("ticked_older", older))
            for tick in _entries(tree, key, dict)
        ),
    )


def _cut(cut: dict[str, Any]) -> Cut:
    return Cut(
        _entry(cut, "file", str),
        _entry(cut, "since", str | None),
        _entry(cut, "column", str | None),
        _entry(cut, "day_first", bool | None),
    )


def _remembered(group: dict[str, Any]) -> DismissedGroup:
    examples: tuple[Cells, ...] = _entries(group, "examples", dict)
    for example in examples:
        for name in example:
            _entry(example, name, str | int | float | None)
    if not examples:
        raise InputError("a dismissed group has no examples")
    return DismissedGroup(_entry(group, "batch", str), _entries(group, "words", str), examples)


def _entry(parent: dict[str, Any], name: str, kind: Any) -> Any:
    if name not in parent or not isinstance(parent[name], kind):
        raise InputError(f'"{name}" is missing, or holds the wrong kind of value')
    return parent[name]


def _entries(parent: dict[str, Any], name: str, kind: type) -> tuple[Any, ...]:
    return tuple(_entry({name: value}, name, kind) for value in _entry(parent, name, list))
