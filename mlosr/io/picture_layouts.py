"""One table for pictures that are sorted into class folders, or whose table is split into parts."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.progress import report
from mlosr._core.wording import counted, listed
from mlosr.io.cells import as_text
from mlosr.io.formats import read_table
from mlosr.io.notes import note
from mlosr.io.options import ReadOptions
from mlosr.io.picture_folder import PictureFolder
from mlosr.io.sequences import PATH_SEPARATOR
from mlosr.io.table import Table

_TABLE_NAME = "labels.csv"
_PART = re.compile(
    r"(?<![a-z])(?:(train)(?:ing)?|(val)(?:id(?:ation)?)?|dev|eval|test(?:ing)?)(?:set|data)?(?![a-z])",
    re.IGNORECASE,
)


class Listing(NamedTuple):
    """A table, the column in which it names pictures, and each row's picture."""

    table: Table
    column: int
    paths: list[str]


def of_class_folders(folder: PictureFolder) -> Listing:
    """The pictures with their folders' names as tags. Copies of a picture are one row."""
    paths = sorted(folder.pictures, key=natural_order)
    classes = _classes(paths)
    if len(set(classes.values())) < 2:
        raise InputError(
            f"{folder.name} holds pictures but no table. Add one, such as labels.csv, with a column of "
            "file names and a column of labels, or put the pictures in a folder for each label."
        )
    copies: dict[str, list[str]] = {}
    for done, path in enumerate(classes):
        report(f"Comparing the pictures in {folder.name}", done / len(classes))
        copies.setdefault(digest(folder.files[path]()), []).append(path)
    note("There is no table, so each picture's folder is its label.")
    if n_copies := len(classes) - len(copies):
        note(f"Merged {counted(n_copies, 'repeated picture')}: copies are one row with all their labels.")
    if loose := [path for path in paths if path not in classes]:
        note(f"Left out {listed(loose)}, which no label's folder holds.", is_warning=True)
    rows = [(same[0], sorted({classes[path] for path in same})) for same in copies.values()]
    return Listing(_table_of([("file", "tags"), *rows], True, ","), 0, [same[0] for same in copies.values()])


def _classes(paths: list[str]) -> dict[str, str]:
    """The class of each picture that has one. Levels of folders that tell no classes apart do not count."""
    folders = {path: PurePosixPath(path).parts[:-1] for path in paths}
    levels = []
    for level in range(max(map(len, folders.values()))):
        names = {parts[level] for parts in folders.values() if level < len(parts)}
        if len(names) > 1 and not _are_parts(names):
            levels.append(level)
    named = {
        path: [parts[level] for level in levels if level < len(parts)] for path, parts in folders.items()
    }
    return {path: PATH_SEPARATOR.join(parts) for path, parts in named.items() if parts}


def _are_parts(names: Iterable[str]) -> bool:
    """Whether names are like train and test, and not like "blood test" and "eye test"."""
    found = [_PART.search(name) for name in names]
    return all(found) and len({part[0].lower() for part in found if part}) > 1


def of_parts(folder: PictureFolder, parts: Mapping[str, Listing]) -> Listing:
    """The tables of parts such as train and test, by their paths, as one with the training rows first."""
    order = sorted(parts, key=lambda path: (_rank(path), natural_order(path)))
    first = parts[order[0]]
    are_parts = all(map(is_part, order)) or len({PurePosixPath(path).name for path in order}) == 1
    n_pictures = len({path for part in parts.values() for path in part.paths})
    if not are_parts or n_pictures < sum(len(set(part.paths)) for part in parts.values()):
        raise several_tables(folder, order)
    headings = list(first.table.written)
    if not headings:
        raise several_tables(folder, order)
    rows: list[Sequence[Any]] = []
    for path in order:
        table, column, paths = parts[path]
        if differing := sorted(set(headings) ^ set(table.written)):
            raise InputError(
                f"{order[0]} and {path} in {folder.name} differ in their columns "
                f"({listed(differing)}). Give them the same columns, or keep one table."
            )
        cells = {**table.written, table.names[column]: paths}
        rows += zip(*(cells[heading] for heading in headings), strict=True)
    note(f"Joined the tables {listed(order)}.")
    has_header = first.table.naming == "name"
    joined = _table_of(
        [headings, *rows] if has_header else rows, has_header, first.table.options.delimiter or ","
    )
    return Listing(joined, first.column, [path for name in order for path in parts[name].paths])


def is_part(path: str) -> bool:
    return _PART.search(path) is not None


def _rank(path: str) -> int:
    parts = list(_PART.finditer(path))
    return (parts[-1].lastindex if parts else None) or 3


def several_tables(folder: PictureFolder, paths: list[str]) -> InputError:
    return InputError(
        f"{folder.name} holds {len(paths):,} tables ({listed(paths)}). Keep one, with a row for each picture."
    )


def natural_order(path: str) -> str:
    """Sorts 2.jpg before 10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def _table_of(rows: Iterable[Sequence[Any]], header: bool, delimiter: str) -> Table:
    """The rows as if the folder held them in a CSV file, which is how a kept file gives them back."""
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(map(as_text, row) for row in rows)
    options = ReadOptions(header=header, skip_rows=0, delimiter=delimiter, encoding="utf-8")
    return read_table(file.getvalue().encode(errors="replace"), _TABLE_NAME, options)
