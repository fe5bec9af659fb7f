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
from mlosr.io.picture_layouts import (
    Listing,
    is_part,
    natural_order,
    of_class_folders,
    of_parts,
    several_tables,
)
from mlosr.io.picture_names import PictureNames
from mlosr.io.table import Pictures, Table, table_of_columns

_FEWEST_COLUMNS_OF_AN_EMBEDDING = 8
_MOST_TABLES_TRIED = 10


def read_picture_table(folder: PictureFolder, options: ReadOptions, labelled: Table | None) -> Table:
    """The folder's table. With `labelled`, it is a new batch for that table, and need not have one."""
    with collecting_notes(guess=True) as notes:
        (table, column, paths), folder = _listing(folder, options, is_batch=labelled is not None)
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


def _listing(folder: PictureFolder, options: ReadOptions, *, is_batch: bool) -> tuple[Listing, PictureFolder]:
    """The one table of the pictures, and the folder without any tables that were joined to make it."""
    found = _naming_tables(folder, options, is_batch)
    if not found and is_batch:
        paths = sorted(folder.pictures, key=natural_order)
        return Listing(table_of_columns(folder.name, ["file"], [paths]), 0, paths), folder
    if not found:
        return of_class_folders(folder), folder
    listing = next(iter(found.values()))
    if len(found) > 1:
        listing = of_parts(folder, found)
        for part in found.values():
            for each in part.table.notes:
                note(*each)
        folder = replace(
            folder, files={path: read for path, read in folder.files.items() if path not in found}
        )
    if unnamed := sorted(set(folder.pictures) - set(listing.paths)):
        note(f"Left out {listed(unnamed)}, which {' or '.join(found)} does not name.")
    return listing, folder


def _naming_tables(folder: PictureFolder, options: ReadOptions, is_batch: bool) -> dict[str, Listing]:
    """The tables that name pictures, by their paths."""
    files = sorted(path for path in folder.files if _suffix(path) in TABLE_SUFFIXES)
    # A text file is as often a licence or a note.
    sure_tables = [path for path in files if _suffix(path) != ".txt"]
    files = sure_tables or files
    if len(files) > _MOST_TABLES_TRIED:
        raise several_tables(folder, files)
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
    if not found and errors and (sure_tables or not (is_batch or all(map(_is_remark, files)))):
        raise next(iter(errors.values()))
    # Without one of its parts, the table would be short of rows.
    if parts := [path for path in errors if _suffix(path) in map(_suffix, found) and is_part(path)]:
        raise errors[parts[0]]
    if not found and sure_tables:
        raise InputError(
            f"No column of {files[0]} names the pictures in {folder.name}. Give it a column of file names, "
            f"such as {excerpt(min(folder.pictures))}, or remove it."
        )
    if others := [path for path in files if path not in found]:
        note(f"Passed over {listed(others)}, in which no names of pictures were found.")
    return {path: Listing(table, at, names.paths(table, at)) for path, (table, names, at) in found.items()}


def _is_remark(path: str) -> bool:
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


def _suffix(path: str) -> str:
    return unpacked_name(PurePosixPath(path).name).suffix.lower()


def _stem(name: str) -> str:
    return re.sub(r"[\[ _.]?\d+\]?$", "", name)
