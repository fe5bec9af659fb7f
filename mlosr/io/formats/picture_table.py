"""The table of a folder of pictures: its own, one joined from parts, or one made from its class folders.

Each row gains a thumbnail, and an encoder's features unless the table has an embedding.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from mlosr._core.arrays import Array, dense
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.cells import as_text
from mlosr.io.content import unpacked_name
from mlosr.io.formats.picture import COLOURS, Picture, PictureEncoder, PictureFile
from mlosr.io.formats.picture_names import PictureNames
from mlosr.io.formats.readers import TABLE_SUFFIXES, read_table
from mlosr.io.limits import check_limit
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.picture_folder import PictureFolder
from mlosr.io.sequences import PATH_SEPARATOR
from mlosr.io.table import Pictures, Table, table_of_columns

_FEWEST_COLUMNS_OF_AN_EMBEDDING = 8
_MOST_TABLES_TRIED = 10
_TABLE_NAME = "labels.csv"
_PART = re.compile(
    r"(?<![a-z])(?:(train)(?:ing)?|(val)(?:id(?:ation)?)?|dev|eval|test(?:ing)?)(?:set|data)?(?![a-z])",
    re.IGNORECASE,
)


class PictureList(NamedTuple):
    """A table, the column in which it names pictures, and each row's picture."""

    table: Table
    column: int
    paths: list[str]


def read_picture_table(
    folder: PictureFolder, options: ReadOptions, labelled: Table | None, encoder: PictureEncoder
) -> Table:
    """The folder's table. With `labelled`, it is a new batch for that table, and need not have one."""
    notes = Notes()
    (table, column, paths), folder = _picture_list(folder, options, notes, is_batch=labelled is not None)
    embedding = _embedding(table, options)
    if labelled is None:
        is_encoded = not embedding
    else:
        is_encoded = labelled.pictures is not None and not labelled.pictures.embedding
        if labelled.pictures and not (is_encoded or embedding):
            raise _lacks_embedding(folder, labelled)
    # Beside a table's own embedding, only the thumbnails are needed.
    encoder = encoder if is_encoded else COLOURS
    check_limit(folder.name, len(paths) * (len(table.names) + len(encoder.feature_names)), "cells")
    thumbnails, features, patches = zip(*_read_pictures(folder, paths, encoder), strict=True)
    pictures = Pictures(
        column,
        tuple(paths),
        thumbnails,
        None if patches[0] is None else patches,
        () if is_encoded else embedding,
        folder,
        table.file_name,
    )
    if is_encoded:
        notes.add(encoder.note)
        table = _with_features(table, np.array(features, dtype=np.float64), encoder)
    elif labelled is None:
        notes.add(f"The features are the embedding in {excerpt(_stem(table.names[embedding[0]]))}.")
    return replace(
        table, file_name=folder.name, naming="name", pictures=pictures, notes=(*table.notes, *notes)
    )


def _picture_list(
    folder: PictureFolder, options: ReadOptions, notes: Notes, *, is_batch: bool
) -> tuple[PictureList, PictureFolder]:
    """The one table of the pictures, and the folder without any tables that were joined to make it."""
    found = _naming_tables(folder, options, is_batch, notes)
    if not found and is_batch:
        paths = sorted(folder.pictures, key=_natural_order)
        return PictureList(table_of_columns(folder.name, ["file"], [paths], notes), 0, paths), folder
    if not found:
        return _of_class_folders(folder, notes), folder
    listing = next(iter(found.values()))
    if len(found) > 1:
        listing = _of_parts(folder, found, notes)
        notes.extend(note for part in found.values() for note in part.table.notes)
        folder = replace(
            folder, files={path: read for path, read in folder.files.items() if path not in found}
        )
    if unnamed := sorted(set(folder.pictures) - set(listing.paths)):
        notes.add(f"Left out {listed(unnamed)}, which {' or '.join(found)} does not name.")
    return listing, folder


def _naming_tables(
    folder: PictureFolder, options: ReadOptions, is_batch: bool, notes: Notes
) -> dict[str, PictureList]:
    """The tables that name pictures, by their paths."""
    files = sorted(path for path in folder.files if _suffix(path) in TABLE_SUFFIXES)
    # A text file is as often a licence or a note.
    sure_tables = [path for path in files if _suffix(path) != ".txt"]
    files = sure_tables or files
    if len(files) > _MOST_TABLES_TRIED:
        raise _several_tables(folder, files)
    found, errors = {}, {}
    for path in files:
        try:
            table = read_table(folder.files[path](), path, options, is_batch=is_batch)
            names = PictureNames(folder, path)
            among = sorted(table.fields.keys() - set(_embedding(table, ReadOptions())))
            if (column := names.column(table, among, _ignored(table, options))) is not None:
                found[path] = table, names, column
        except InputError as error:
            errors[path] = error
    if not found and errors and (sure_tables or not (is_batch or all(map(_is_readme, files)))):
        raise next(iter(errors.values()))
    # Without one of its parts, the table would be short of rows.
    if parts := [path for path in errors if _suffix(path) in map(_suffix, found) and _is_part(path)]:
        raise errors[parts[0]]
    if not found and sure_tables:
        raise InputError(
            f"No column of {files[0]} names the pictures in {folder.name}. Give it a column of file names, "
            f"such as {excerpt(min(folder.pictures))}, or remove it."
        )
    if others := [path for path in files if path not in found]:
        notes.add(f"Passed over {listed(others)}, in which no names of pictures were found.")
    return {
        path: PictureList(table, at, names.paths(table, at)) for path, (table, names, at) in found.items()
    }


def _is_readme(path: str) -> bool:
    return bool(
        re.search(r"read.?me|licen[cs]e|copying|notes?\b|about|info|source|credit", path, re.IGNORECASE)
    )


def _embedding(table: Table, options: ReadOptions) -> tuple[int, ...]:
    """The columns of measurements that are numbered under one name, unless the user leaves them out."""
    families, ignored = defaultdict(list), _ignored(table, options)
    for column, name in enumerate(table.names):
        field = table.fields.get(column)
        if _stem(name) != name and column not in ignored and (field is None or field.numbers):
            families[_stem(name)].append(column)
    return tuple(
        column
        for family in families.values()
        if len(family) >= _FEWEST_COLUMNS_OF_AN_EMBEDDING
        and not all(table.as_field(column).is_binary for column in family)
        for column in family
    )


def _ignored(table: Table, options: ReadOptions) -> set[int]:
    return {column for name in options.ignore for column in table.family(name)}


@stage
def _read_pictures(folder: PictureFolder, paths: list[str], encoder: PictureEncoder) -> list[Picture]:
    distinct = list(dict.fromkeys(paths))
    files = (PictureFile(f"{path} in {folder.name}", folder.files[path]()) for path in distinct)
    read = encoder.read_all(files, len(distinct), f"Reading the pictures in {folder.name}")
    pictures = dict(zip(distinct, read, strict=True))
    return [pictures[path] for path in paths]


def _with_features(table: Table, features: Array, encoder: PictureEncoder) -> Table:
    return replace(
        table,
        names=table.names + encoder.feature_names,
        numbers=np.hstack([dense(table.numbers), features]),
        written=table.as_written(),
        n_computed=len(encoder.feature_names),
        options=replace(table.options, encoder=encoder.name),
    )


def _lacks_embedding(folder: PictureFolder, labelled: Table) -> InputError:
    assert labelled.pictures is not None
    name = _stem(labelled.names[labelled.pictures.embedding[0]])
    return InputError(
        f"{labelled.file_name} has an embedding, and {folder.name} has none.",
        "give it a table with the same embedding",
        Remedy("compare the pictures themselves with {}", ignore=[name]),
    )


def _suffix(path: str) -> str:
    return unpacked_name(PurePosixPath(path).name).suffix.lower()


def _stem(name: str) -> str:
    return re.sub(r"[\[ _.]?\d+\]?$", "", name)


def _of_class_folders(folder: PictureFolder, notes: Notes) -> PictureList:
    """The pictures with their folders' names as tags. Copies of a picture are one row."""
    paths = sorted(folder.pictures, key=_natural_order)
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
    notes.add("There is no table, so each picture's folder is its label.")
    if n_copies := len(classes) - len(copies):
        notes.add(
            f"Merged {counted(n_copies, 'repeated picture')}: copies are one row with all their labels."
        )
    if loose := [path for path in paths if path not in classes]:
        notes.add(f"Left out {listed(loose)}, which no label's folder holds.", is_warning=True)
    rows = [(same[0], sorted({classes[path] for path in same})) for same in copies.values()]
    return PictureList(
        _table_of([("file", "tags"), *rows], True, ","), 0, [same[0] for same in copies.values()]
    )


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


def _of_parts(folder: PictureFolder, parts: Mapping[str, PictureList], notes: Notes) -> PictureList:
    """The tables of parts such as train and test, by their paths, as one with the training rows first."""
    order = sorted(parts, key=lambda path: (_rank(path), _natural_order(path)))
    first = parts[order[0]]
    are_parts = all(map(_is_part, order)) or len({PurePosixPath(path).name for path in order}) == 1
    n_pictures = len({path for part in parts.values() for path in part.paths})
    if not are_parts or n_pictures < sum(len(set(part.paths)) for part in parts.values()):
        raise _several_tables(folder, order)
    headings = list(first.table.written)
    if not headings:
        raise _several_tables(folder, order)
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
    notes.add(f"Joined the tables {listed(order)}.")
    has_header = first.table.naming == "name"
    joined = _table_of(
        [headings, *rows] if has_header else rows, has_header, first.table.options.delimiter or ","
    )
    return PictureList(joined, first.column, [path for name in order for path in parts[name].paths])


def _is_part(path: str) -> bool:
    return _PART.search(path) is not None


def _rank(path: str) -> int:
    parts = list(_PART.finditer(path))
    return (parts[-1].lastindex if parts else None) or 3


def _several_tables(folder: PictureFolder, paths: list[str]) -> InputError:
    return InputError(
        f"{folder.name} holds {len(paths):,} tables ({listed(paths)}). Keep one, with a row for each picture."
    )


def _natural_order(path: str) -> str:
    """Sorts 2.jpg before 10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def _table_of(rows: Iterable[Sequence[Any]], header: bool, delimiter: str) -> Table:
    """The rows as if the folder held them in a CSV file, which is how a kept file gives them back."""
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(map(as_text, row) for row in rows)
    options = ReadOptions(header=header, skip_rows=0, delimiter=delimiter, encoding="utf-8")
    return read_table(file.getvalue().encode(errors="replace"), _TABLE_NAME, options)
