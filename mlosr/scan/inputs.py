"""The two sets of rows that a scan compares, and the reading of their files."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.lazy import cached_property
from mlosr._core.messages import Remedy, prefixed
from mlosr._core.wording import listed
from mlosr.data.content_digest import content_digest
from mlosr.data.dataset import Dataset
from mlosr.data.feature_columns import as_strings, text_columns
from mlosr.data.loading import parse_path, read_path
from mlosr.data.reading import Reading, assign_roles
from mlosr.data.row_text import describe_row, row_view_of, shortened
from mlosr.data.splits import with_rows
from mlosr.io.inference.label_source import source_column
from mlosr.io.inference.roles import AS_LABELLED, CHOSEN
from mlosr.io.options import ReadOptions
from mlosr.scan import leaky_columns, review_file
from mlosr.scan.batch_tags import BatchTags, read_batch_tags
from mlosr.scan.boilerplate import Compared, without_boilerplate
from mlosr.scan.dates import RowDates, date_columns, is_later, read_cut, read_dates
from mlosr.scan.decisions import Cut, ScannedFiles
from mlosr.scan.roles import Roles, roles_in, with_roles

_LONGEST_ID = 80
GIVES_THE_BATCH_AWAY = "gives the batch away"


def read_files(
    labelled: Any, new: Any, options: ReadOptions, new_sheet: str | None, review: str | Path | None
) -> tuple[Reading, Reading | None]:
    """The labelled file and the new one, from their paths. A saved review's roles yield to `options`."""
    if roles := review and review_file.read(review).roles:
        options = with_roles(options, roles, parse_path(labelled, options))
    old = read_path(labelled, options, expect_blanks=new is None)
    return old, None if new is None else read_path(new, replace(options, sheet=new_sheet), like=old)


def saved_cut(review: str | Path, file: Reading) -> Cut | None:
    """The cut at which a saved review left off, if it is a review of this very file."""
    return review_file.read(review).cut_of(_cells_digest(file, np.arange(len(file.rows))))


@dataclass(frozen=True, eq=False)
class Pair:
    """Labelled rows, and a batch with the same columns."""

    labelled_file: Reading
    batch_file: Reading
    """The same object as `labelled_file`, if one file holds both sets."""
    labelled_rows: Array
    batch_rows: Array
    """The rows' positions in their files."""
    given: ReadOptions
    """The labelled file's options as the user gave them."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """The columns that are no features because they give the batch away, each with the role that it had."""
    since: object = None
    day_first: bool | None = None

    @classmethod
    def of(
        cls, labelled: Reading, new: Reading | None, since: object = None, day_first: bool | None = None
    ) -> "Pair":
        """The rows of two files, or of one that is cut at a date or else by which rows have a label."""
        if new is not None and since is not None:
            raise InputError(
                "A date cuts one file in two, but there are two files.", Remedy("leave out {}", since=None)
            )
        if new is None:
            is_new = _is_unlabelled(labelled) if since is None else is_later(labelled, since, day_first)
            rows, new_rows = np.flatnonzero(~is_new), np.flatnonzero(is_new)
        else:
            rows, new_rows = np.arange(len(labelled.data.Y)), np.arange(len(new.data.Y))
        pair = cls(
            labelled, new or labelled, rows, new_rows, labelled.given, since=since, day_first=day_first
        )
        pair._check_rows_differ()
        return pair._without_leaky_columns()

    def with_roles(self, roles: Roles) -> "Pair":
        """The same files with a saved review's roles, for the columns that the user has given none."""
        options = with_roles(self.given, roles, self.labelled_file.table)
        if roles_in(options) in (roles_in(self.given), roles_in(self.labelled_file.given)):
            return self
        labelled, new = self._read_again(options)
        return Pair.of(labelled, None if new is labelled else new, self.since, self.day_first)

    @property
    def files(self) -> list[Reading]:
        """The one file, or the two."""
        return list(dict.fromkeys([self.labelled_file, self.batch_file]))

    @cached_property
    def labelled(self) -> Dataset:
        data = _part(self.labelled_file.data, self.labelled_rows)
        if self.since is None:
            return data
        # A tag that only the later rows have is no known label.
        known = np.flatnonzero(data.Y.any(axis=0))
        return replace(data, Y=data.Y[:, known], label_names=tuple(data.label_names[at] for at in known))

    @cached_property
    def batch(self) -> Dataset:
        return _part(self.batch_file.data, self.batch_rows)

    @cached_property
    def compared(self) -> Compared:
        """The two sets as the scan sees them, without the texts' boilerplate."""
        return without_boilerplate(self.labelled, self.batch)

    @cached_property
    def dates(self) -> RowDates:
        if not date_columns(self.labelled_file):
            return RowDates()
        try:
            found = read_dates(self.files, self.day_first)
        except InputError as error:
            return RowDates(
                refusal=prefixed("The rows were taken in the files' order, without dates. ", error.message)
            )
        old, new = found.of_files[0][self.labelled_rows], found.of_files[-1][self.batch_rows]
        return RowDates(found.column, np.concatenate([old, new]), unread=found.unread)

    @cached_property
    def is_added(self) -> Array:
        """Which labelled rows an earlier review added or changed."""
        file = self.labelled_file
        if (column := source_column(file.table)) is None:
            return np.zeros(len(self.labelled_rows), bool)
        return (file.table.fields[column].texts_at(file.rows[self.labelled_rows]) != "").to_numpy()

    @cached_property
    def is_untagged(self) -> Array:
        """Which rows before a cut have only blanks for labels, so that nobody knows which they have.

        A labelled file vouches for all of its rows, so there a blank means no label.
        """
        file, is_blank = self.labelled_file, np.zeros(len(self.labelled_rows), bool)
        if self.since is not None:
            is_blank = np.asarray(~self.labelled.Y.any(axis=1))
            for at, column in enumerate(file.columns):
                if column.role in ("label", "tags") and is_blank.any():
                    cells = file.table.as_field(at).texts_at(file.rows[self.labelled_rows[is_blank]])
                    is_blank[np.flatnonzero(is_blank)] = cells == ""
        return is_blank

    @cached_property
    def tagged(self) -> Dataset:
        """The labelled rows whose labels are known, without boilerplate."""
        return _part(self.compared.labelled, np.flatnonzero(~self.is_untagged))

    @property
    def has_text(self) -> bool:
        return self.labelled_file.has_text

    @property
    def labelled_texts(self) -> list[str] | None:
        """Each labelled row's text, where the features are the user's own embedding of it."""
        return self._embedded_texts and self._embedded_texts[0]

    @property
    def batch_texts(self) -> list[str] | None:
        return self._embedded_texts and self._embedded_texts[1]

    @cached_property
    def batch_tags(self) -> BatchTags:
        """The tags that the batch's rows already have."""
        return read_batch_tags(
            self.labelled_file, self.batch_file, self.batch_rows, self.labelled.label_names
        )

    @cached_property
    def batch_cells(self) -> pd.DataFrame:
        """The batch as its file has it."""
        return self.batch_file.original().iloc[self.batch_rows].reset_index(drop=True)

    @cached_property
    def id_column(self) -> str | None:
        """The batch's first column that is no feature, and gives each row a short name of its own."""
        cells = self.batch_cells.select_dtypes(exclude=["floating", "datetime", "datetimetz"])
        for column in self.batch_file.columns:
            if column.role == "ignored" and column.name in cells:
                names = cells[column.name].astype("string").fillna("")
                if names.is_unique and names.str.len().between(1, _LONGEST_ID).all():
                    return column.name
        return None

    @cached_property
    def searchable_texts(self) -> list[str]:
        cells = self.batch_cells
        words = cells.select_dtypes(exclude="floating").astype("string").fillna("").to_numpy().tolist()
        if row_view_of(self.batch) == "words":
            names = np.array(self.batch.feature_names)
            words = [[*own, *names[row.indices]] for own, row in zip(words, self.batch.X, strict=True)]
        return [" ".join(row).casefold() for row in words]

    @cached_property
    def origin(self) -> ScannedFiles:
        labelled = _cells_digest(self.labelled_file, self.labelled_rows)
        batch = _cells_digest(self.batch_file, self.batch_rows)
        return ScannedFiles(labelled, batch, self.batch.name, len(self.batch_rows), self._cut())

    def describe(self, row: int, limit: int, distinctive: Sequence[str] = ()) -> str:
        """A batch row in a line."""
        if name := self.batch_file.picture_name(self.batch_rows[row]):
            return name
        if self.batch_texts:
            return shortened(self.batch_texts[row], 40 * limit)
        return describe_row(self.batch, row, row_view_of(self.labelled), limit, distinctive)

    @cached_property
    def _embedded_texts(self) -> tuple[list[str], list[str]] | None:
        old, new = _texts_beside_numbers(self.labelled_file), _texts_beside_numbers(self.batch_file)
        if not (old and new):
            return None
        return [old[row] for row in self.labelled_rows], [new[row] for row in self.batch_rows]

    def _cut(self) -> Cut | None:
        if (file := self.labelled_file) is not self.batch_file:
            return None
        whole = _cells_digest(file, np.arange(len(file.rows)))
        if self.since is None:
            return Cut(whole, None, None, self.day_first)
        since = str(read_cut(self.since, self.day_first)).removesuffix("T00:00:00")
        return Cut(whole, since, self.dates.column, self.day_first)

    def _check_rows_differ(self) -> None:
        old, new = self.labelled_file, self.batch_file
        if new is old or not leaky_columns.are_the_same_rows(self.labelled.X, self.batch.X):
            return
        remedy: Remedy | str = "give a file of later rows as the new one"
        if others := [sheet for sheet in new.sheets if sheet != new.options.sheet]:
            remedy = Remedy(
                "use {} if they are on another sheet " + f"({listed(others)})", new_sheet=others[0]
            )
        raise InputError(
            f"{new.table.file_name} has the same rows as the labelled file, so none is new.", remedy
        )

    def _without_leaky_columns(self) -> "Pair":
        if not (self.has_text or self.labelled_texts):
            return self
        by_default = {one.name: one.role for one in self.labelled_file.columns if one.why != CHOSEN}
        texts = [column.name for column in self.labelled_file.columns if column.role == "text"]
        found = leaky_columns.columns_beside_text(
            self.labelled.X, self.batch.X, self.labelled.feature_names, texts
        )
        if not (left_out := {name: by_default[name] for name in found if name in by_default}):
            return self
        labelled, new = self._read_again(
            replace(self.given, ignore=(*self.given.ignore, *left_out)), left_out
        )
        return replace(self, labelled_file=labelled, batch_file=new, left_out=left_out)

    def _read_again(self, options: ReadOptions, left_out: Collection[str] = ()) -> tuple[Reading, Reading]:
        old, new = self.labelled_file, self.batch_file
        labelled = assign_roles(old.table, options, guess=old.may_guess, expect_blanks=new is old)
        columns = (
            replace(column, why=GIVES_THE_BATCH_AWAY) if column.name in left_out else column
            for column in labelled.columns
        )
        labelled = replace(labelled, columns=tuple(columns))
        if new is old:
            return labelled, labelled
        return labelled, assign_roles(
            new.parsed, new.given, guess=new.may_guess, labelled=False, like=labelled
        )


def _is_unlabelled(file: Reading) -> Array:
    is_unlabelled = np.asarray(~file.data.Y.any(axis=1))
    if not is_unlabelled.any():
        raise InputError(
            f"Every row of {file.data.name} has a label, so none is new.",
            "give a second file",
            *([Remedy("cut it at a date with {}", since=None)] if date_columns(file) else []),
        )
    return is_unlabelled


def _part(data: Dataset, rows: Array) -> Dataset:
    return data if len(rows) == len(data.Y) else with_rows(data, rows)


def _cells_digest(file: Reading, rows: Array) -> str:
    """A digest of the rows as they are written. Review files hold it, so it must never change."""
    cells = file.original().iloc[rows]
    if list(cells.columns) == ["row"]:
        return content_digest(with_rows(file.data, rows))
    numbers = cells.select_dtypes("floating")
    others = cells.drop(columns=numbers.columns).astype("string").fillna("")
    return digest((others.to_numpy().tolist(), np.nan_to_num(numbers.to_numpy(dtype=np.float64))))


def _texts_beside_numbers(file: Reading) -> list[str] | None:
    """The free text that a file of many numbers has beside its features, if any."""
    left_out = [
        column.name
        for column in file.columns
        if column.role == "ignored" and column.why in (CHOSEN, AS_LABELLED)
    ]
    if not left_out or file.has_text or file.data.X.shape[1] < leaky_columns.FEWEST_COLUMNS_OF_AN_EMBEDDING:
        return None
    table = file.original().filter(items=left_out)
    positions = text_columns(table)
    return as_strings(table.iloc[:, positions[0]]) if positions else None
