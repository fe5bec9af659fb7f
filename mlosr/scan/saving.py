"""The checks that keep an output from replacing a file whose decisions or rows it lacks."""

import contextlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr.data.reading import Reading, assign_roles, parse_file
from mlosr.io.cells import as_text, value_key
from mlosr.io.content import read_bytes
from mlosr.io.inference.label_source import LABEL_SOURCE, source_column
from mlosr.io.options import ReadOptions
from mlosr.scan import review_file
from mlosr.scan.decisions import Decisions

_OTHER_NAME = "Choose another name, or delete it first."


def check_review(path: Path, content: bytes) -> None:
    """Refuses to replace `path` with a review that lacks any of its decisions."""
    try:
        earlier = review_file.read(path)
    except InputError as error:
        raise InputError(
            f"{path} is no review that this mlosr reads, and would be lost. {_OTHER_NAME}"
        ) from error
    if not review_file.from_json(content, path.name).holds(earlier):
        raise InputError(
            f"{path} holds decisions that would be lost.",
            Remedy("load it first with {}", review=str(path)),
            "choose another name",
        )


def check_kept_file(path: Path, content: bytes, labelled: Reading) -> None:
    """Refuses to replace `path` with a kept file that lacks any of its sheets, columns, rows or labels."""
    given = labelled.given
    options = given if given.labels or given.n_labels else replace(given, labels=labelled.options.labels)
    if (existing := read_bytes(path)) == content:
        return
    for way in (options, ReadOptions()):
        with contextlib.suppress(InputError):
            if _holds(_read(content, path.name, way), _read(existing, path.name, way)):
                return
    raise InputError(
        f"{path} holds rows or labels that would be lost. To add to them, scan against it as the labelled "
        "file, and save under another name."
    )


def check_scanned_rows(path: Path, decisions: Decisions) -> None:
    """Refuses to replace a kept file, or scanned rows with accepted labels that `decisions` lack."""
    try:
        table = parse_file(read_bytes(path), path.name, ReadOptions(), None)
    except InputError:
        return
    if (column := table.position("accepted_labels")) is not None:
        cells = table.as_field(column).texts
        held = {(row, label) for row, text in enumerate(cells) for label in text.split("; ") if label}
        batches = (decisions, *(earlier for _, earlier in decisions.earlier))
        accepted = (pair for one in batches for pair in one.accepted().items())
        if held - {(row, part) for label, rows in accepted for row in rows for part in label.split("; ")}:
            raise InputError(f"{path} holds accepted labels that would be lost. {_OTHER_NAME}")
    elif source_column(table) is not None and table.position("unknown_score") is None:
        raise InputError(f"{path} is a kept file, whose rows would be lost. {_OTHER_NAME}")


def _read(content: bytes, file_name: str, options: ReadOptions) -> Reading:
    return assign_roles(
        parse_file(content, file_name, options, None), options, guess=True, expect_blanks=True
    )


def _holds(file: Reading, other: Reading) -> bool:
    names = [
        one.name for one in other.columns if one.role not in ("label", "tags") and one.why != LABEL_SOURCE[1]
    ]
    if not (set(other.sheets) <= set(file.sheets) and set(names) <= set(file.table.names)):
        return False
    mine, theirs = _labels_by_cells(file, names), _labels_by_cells(other, names)
    return all(
        len(mine[cells]) >= len(copies) and set().union(*mine[cells]) >= set().union(*copies)
        for cells, copies in theirs.items()
    )


def _labels_by_cells(file: Reading, columns: list[str]) -> dict[tuple[str, ...], list[set[str]]]:
    """The labels of each copy of a row, by the row's cells in these columns."""
    series = file.table.series([file.table.find(name) for name in columns])
    cells = zip(*(map(as_text, column.iloc[file.rows]) for column in series), strict=True)
    names = list(map(value_key, file.data.label_names))
    rows = defaultdict(list)
    for own, labels in zip(cells, file.data.Y, strict=True):
        rows[own].append({names[at] for at in labels.nonzero()[0]})
    return rows
