"""The table of a folder of pictures: its own, with thumbnails, and colours if it has no embedding."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from mlosr._core.arrays import Array, dense
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.wording import excerpt, listed
from mlosr.io.content import unpacked_name
from mlosr.io.formats import TABLE_SUFFIXES, read_table
from mlosr.io.limits import check_limit
from mlosr.io.notes import collecting_notes, note
from mlosr.io.options import ReadOptions, option
from mlosr.io.picture import COLOUR_FEATURES, COLOUR_LIMITS, read_picture
from mlosr.io.picture_folder import PictureFolder
from mlosr.io.picture_names import PictureNames
from mlosr.io.table import Pictures, Table, table_of_columns

_FEWEST_COLUMNS_OF_AN_EMBEDDING = 8
_MOST_TABLES_TRIED = 10


def read_picture_table(folder: PictureFolder, options: ReadOptions, labelled: Table | None) -> Table:
    """The folder's table. With `labelled`, it is a new batch for that table, and need not have one."""
    with collecting_notes(guess=True) as notes:
        table, column, paths = _own_table(folder, options, is_batch=labelled is not None)
        embedding = _embedding(table, options)
        if labelled is None:
            by_colour = not embedding
        else:
            by_colour = labelled.pictures is not None and not labelled.pictures.embedding
            if labelled.pictures and not (by_colour or embedding):
                raise _lacks_embedding(folder, labelled)
        check_limit(folder.name, len(paths) * (len(table.names) + len(COLOUR_FEATURES)), "cells")
        thumbnails, colours = _read_pictures(folder, paths)
        pictures = Pictures(
            column, tuple(paths), thumbnails, () if by_colour else embedding, folder, table.file_name
        )
        if by_colour:
            note(f"The features were computed from the pictures. {COLOUR_LIMITS}")
            table = _with_colours(table, colours)
        elif labelled is None:
            note(f"The features are the embedding in {excerpt(_stem(table.names[embedding[0]]))}.")
    return replace(
        table, file_name=folder.name, naming="name", pictures=pictures, notes=(*table.notes, *notes)
    )


def _own_table(
    folder: PictureFolder, options: ReadOptions, *, is_batch: bool
) -> tuple[Table, int, list[str]]:
    """The one table that names the pictures, the column in which it does, and each row's picture."""
    files = sorted(path for path in folder.files if _suffix(path) in TABLE_SUFFIXES)
    # A text file is as often a licence or a note.
    sure_tables = [path for path in files if _suffix(path) != ".txt"]
    files = sure_tables or files
    if len(files) > _MOST_TABLES_TRIED:
        raise _several_tables(folder, files)
    found, errors = {}, []
    for path in files:
        try:
            found[path] = _naming_table(folder, path, options, is_batch)
        except InputError as error:
            errors.append(error)
    if len(found) > 1:
        raise _several_tables(folder, list(found))
    if not found and errors and (sure_tables or not is_batch):
        raise errors[0]
    if others := [path for path in files if path not in found]:
        note(f"Passed over {listed(others)}, in which no names of pictures were found.")
    if found:
        [(table, names, column)] = found.values()
        return table, column, names.paths(table, column)
    if not is_batch:
        raise InputError(
            f"{folder.name} holds pictures but no table. Add one, such as labels.csv, with a column of "
            "file names and a column of labels."
        )
    paths = sorted(folder.pictures, key=_natural_order)
    return table_of_columns(folder.name, ["file"], [paths]), 0, paths


def _naming_table(
    folder: PictureFolder, path: str, options: ReadOptions, is_batch: bool
) -> tuple[Table, PictureNames, int]:
    table = read_table(folder.files[path](), path, options, is_batch=is_batch)
    names = PictureNames(folder, path)
    among = sorted(table.fields.keys() - set(_embedding(table, ReadOptions())))
    column = names.column(table, among, _ignored(table, options))
    if column is None:
        raise InputError(
            f"No column of {path} names the pictures in {folder.name}. Give it a column of file names, "
            f"such as {excerpt(min(folder.pictures))}."
        )
    return table, names, column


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
def _read_pictures(folder: PictureFolder, paths: list[str]) -> tuple[tuple[bytes, ...], Array]:
    pictures = {}
    for done, path in enumerate(paths):
        report(f"Reading the pictures in {folder.name}", done / len(paths))
        if path not in pictures:
            pictures[path] = read_picture(folder.files[path](), f"{path} in {folder.name}")
    thumbnails, colours = zip(*(pictures[path] for path in paths), strict=True)
    return thumbnails, np.array(colours)


def _with_colours(table: Table, colours: Array) -> Table:
    return replace(
        table,
        names=table.names + COLOUR_FEATURES,
        numbers=np.hstack([dense(table.numbers), colours]),
        written=table.written or dict(zip(table.names, table.series(range(len(table.names))), strict=True)),
        n_computed=len(COLOUR_FEATURES),
    )


def _lacks_embedding(folder: PictureFolder, labelled: Table) -> InputError:
    assert labelled.pictures is not None
    name = _stem(labelled.names[labelled.pictures.embedding[0]])
    return InputError(
        f"{labelled.file_name} has an embedding, and {folder.name} has none. Give it a table with the same "
        f"embedding, or compare both by colour with {option('ignore', name)}."
    )


def _several_tables(folder: PictureFolder, paths: list[str]) -> InputError:
    return InputError(
        f"{folder.name} holds {len(paths):,} tables ({listed(paths)}). Keep one, with a row for each picture."
    )


def _suffix(path: str) -> str:
    return unpacked_name(PurePosixPath(path).name).suffix.lower()


def _stem(name: str) -> str:
    return re.sub(r"[\[ _.]?\d+\]?$", "", name)


def _natural_order(path: str) -> str:
    """Sorts 2.jpg before 10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)
