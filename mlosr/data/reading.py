"""The one way from a file's bytes to a data set, for the app, the library and the command line."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.lazy import cached_property
from mlosr.data.content_digest import content_digest
from mlosr.data.dataset import Dataset
from mlosr.data.encoders.pictures import NETWORK, picture_encoder
from mlosr.io.content import unpacked_name
from mlosr.io.fields import Role
from mlosr.io.formats.picture_table import read_picture_table
from mlosr.io.formats.readers import read_table
from mlosr.io.inference.features import build_features
from mlosr.io.inference.label_choice import label_columns, object_of_labels
from mlosr.io.inference.labels import hold_tags, label_matrix, label_values, nothing_to_learn
from mlosr.io.inference.long_format import VERDICT, rows_and_labels, verdict_column
from mlosr.io.inference.matching import match_columns, with_kinds_of
from mlosr.io.inference.roles import ROLE_OPTIONS, Column, batch_roles, describe_columns, own_roles
from mlosr.io.inference.tags import read_tags
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.picture_folder import PictureFolder, zipped_pictures
from mlosr.io.table import Table

_HOLDS_LABELS: tuple[Role, str] = ("ignored", "holds labels")


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as it was read."""

    data: Dataset
    columns: tuple[Column, ...]
    """In the file's order."""
    options: ReadOptions
    """With each None replaced by what was in effect, unless it does not apply to this file."""
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
    """Everything that was skipped, merged or guessed, and the warnings."""
    warnings: tuple[str, ...]
    """The notes that suggest that the result is wrong."""
    table: Table = field(repr=False)
    rows: Array = field(repr=False)
    """The row of `table` on which each row of `data` starts."""
    given: ReadOptions = field(repr=False)
    """The options as they were given."""
    has_guesses: bool = field(repr=False)
    may_guess: bool = field(repr=False)
    parsed: Table = field(repr=False)
    """The table before it was fitted to a labelled file's columns."""

    @cached_property
    def digest(self) -> str:
        if not (self.table.pictures and self.data.patches):
            return content_digest(self.data)
        # The network's last digits differ between processors, and a link must hold on all of them.
        pictures, data = self.table.pictures, self.data
        files = [digest(pictures.folder.files[pictures.paths[row]]()) for row in self.rows]
        own = ~np.isin(data.feature_names, self.table.names[self.table.n_own_columns :])
        X = data.X.loc[:, own] if isinstance(data.X, pd.DataFrame) else data.X[:, own]
        return digest((files, content_digest(replace(data, X=X))))

    @property
    def has_text(self) -> bool:
        """Whether free text is among the features."""
        return any(column.role == "text" for column in self.columns)

    def picture_name(self, row: int) -> str | None:
        """The file name of a row's picture as the table gives it, if the rows are pictures."""
        pictures = self.table.pictures
        return self.table.fields[pictures.column].texts.iloc[self.rows[row]] if pictures else None

    def original(self) -> pd.DataFrame:
        """The file's own columns and cells, a row for each of `data`. A bare matrix gives row numbers."""
        table = self.table
        if not table.fields and (table.naming != "name" or sparse.issparse(table.numbers)):
            return pd.DataFrame({"row": np.arange(1, table.n_rows + 1)})
        columns = dict(table.as_written())
        # The digests in review files leave out the empty columns that end a table without a header.
        if table.naming == "position":
            for column in takewhile(table.is_empty, range(table.n_own_columns - 1, 0, -1)):
                columns.pop(table.names[column], None)
        return pd.DataFrame(columns).iloc[self.rows].reset_index(drop=True)


def read_file(
    content: bytes | PictureFolder,
    file_name: str,
    options: ReadOptions,
    *,
    guess: bool,
    labelled: bool = True,
    like: Reading | None = None,
    expect_blanks: bool = False,
    may_download: bool = True,
) -> Reading:
    """The reading of a file's bytes. Parsing is cached, so a change of roles is quick.

    With `guess`, an ambiguity is settled and noted; without, it is an InputError that names the option to
    pass. Unless `labelled`, any label columns are passed over and Y has no columns. With `like`, the reading
    of a labelled file, X gets that file's columns and roles, whatever roles `options` gives, and its
    encoder. Unless `may_download`, pictures that need a network which is not at hand are refused.
    """
    table = parse_file(content, file_name, options, like, may_download=may_download)
    return assign_roles(
        table, options, guess=guess, labelled=labelled, like=like, expect_blanks=expect_blanks
    )


def parse_file(
    content: bytes | PictureFolder,
    file_name: str,
    options: ReadOptions,
    like: Reading | None,
    *,
    may_download: bool = True,
) -> Table:
    """The table in a file, or that of a folder or zip of pictures."""
    encoder = picture_encoder((like.options if like else options).encoder, may_download=may_download)
    options = replace(options, encoder=None)
    if isinstance(content, bytes):
        content = zipped_pictures(content, file_name) or content
    if isinstance(content, PictureFolder):
        return read_picture_table(content, options, like.table if like else None, encoder)
    if like and like.table.pictures:
        raise InputError(
            f"{like.table.file_name} holds pictures, and {file_name} holds none. "
            "Give the new pictures too, in a folder or a zip."
        )
    return read_table(content, file_name, options, is_batch=like is not None)


def assign_roles(
    table: Table,
    options: ReadOptions,
    *,
    guess: bool,
    labelled: bool = True,
    like: Reading | None = None,
    expect_blanks: bool = False,
) -> Reading:
    """The reading of a parsed table, with the arguments of `read_file`.

    With `expect_blanks`, it is no guess that a row whose label columns are all blank has no label.
    """
    parsed = table
    notes = Notes(guess=guess)
    notes.extend(table.notes)
    if options.encoder == NETWORK.name and not table.pictures and like is None:
        notes.add(f"There are no pictures, so the encoder {NETWORK.name} changes nothing.", is_warning=True)
    if like is None:
        roles, labels, features = own_roles(table, options, labelled, notes)
    else:
        table, matched = match_columns(table, like.columns, like.table, notes)
        roles, labels, features = batch_roles(table, matched, labelled, notes)
    label_names = chosen_labels = tuple(table.names[column] for column in labels)
    separator, rows = None, np.arange(table.n_rows)
    if not labelled:
        Y, label_names = np.zeros((table.n_rows, 0), dtype=np.int64), ()
        roles |= dict.fromkeys(labels, _HOLDS_LABELS)
    elif hold_tags(table, labels):
        Y, label_names, separator = read_tags(table, labels, options.tag_separator, notes)
        roles |= dict.fromkeys(labels, ("tags", "names the labels"))
        rows, Y = rows_and_labels(table, roles, Y, notes)
    else:
        Y = label_matrix(table, labels, notes, expect_blanks=expect_blanks)
        if parent := object_of_labels(table, labels, options):
            chosen_labels = (parent,)
            label_names = tuple(name.removeprefix(f"{parent}.") for name in label_names)
    if labelled and not label_names:
        raise nothing_to_learn(table)
    X, decimal = build_features(table, features, roles, options.decimal, notes)
    if len(rows) < table.n_rows:
        X = X.iloc[rows].reset_index(drop=True) if isinstance(X, pd.DataFrame) else X[rows]
    if like is not None:
        X = with_kinds_of(X, like.data.X, table.file_name)
    chosen = {name: getattr(options, name) for name in ROLE_OPTIONS}
    own = table.pictures
    pictures = tuple(own.thumbnails[row] for row in rows) if own else None
    patches = tuple(own.patches[row] for row in rows) if own and own.patches else None
    name = unpacked_name(table.file_name).stem
    return Reading(
        data=Dataset(X, Y, tuple(features.values()), label_names, name, pictures, patches=patches),
        columns=describe_columns(table, roles),
        options=replace(
            table.options, labels=chosen_labels or None, decimal=decimal, tag_separator=separator, **chosen
        ),
        sheets=table.sheets,
        notes=tuple(each.text for each in notes),
        warnings=tuple(each.text for each in notes if each.is_warning),
        table=table,
        rows=rows,
        given=options,
        has_guesses=any(each.refusal for each in notes),
        may_guess=guess,
        parsed=parsed,
    )


def labels_of_batch(batch: Reading, labelled: Reading) -> tuple[Array, tuple[str, ...]]:
    """The label matrix that a batch's reading passed over, and its labels' names."""
    table, separator = batch.table, labelled.options.tag_separator
    columns = {at for at, column in enumerate(batch.columns) if (column.role, column.why) == _HOLDS_LABELS}
    notes = Notes()
    if table.naming == labelled.table.naming == "name":
        named = ReadOptions(labels=labelled.options.labels)
        columns |= set(label_columns(table, named, set(), notes, labelled=False))
    filled = [at for at in sorted(columns) if batch.columns[at].n_gaps < table.n_rows]
    if not filled:
        return np.zeros((table.n_rows, 0), dtype=np.int64), ()
    if separator is None:
        Y, own = label_values(table, filled) == 1, [table.names[at] for at in filled]
        known = labelled.data.label_names
        if table.naming != "name" and len(columns) == len(known):
            own = [known[sorted(columns).index(at)] for at in filled]
        parent = f"{(labelled.options.labels or ('',))[0]}."
        names = tuple(name.removeprefix(parent) for name in own)
    else:
        # A batch may come from another export, with another separator.
        ways = [read_tags(table, filled, one, notes) for one in (separator, labelled.given.tag_separator)]
        is_known = set(labelled.data.label_names).__contains__
        Y, names, _ = max(ways, key=lambda way: way[0][:, list(map(is_known, way[1]))].sum())
    if (verdict := verdict_column(table)) is not None:
        rows_and_labels(table, {verdict: VERDICT}, Y, notes)
    return Y, names
