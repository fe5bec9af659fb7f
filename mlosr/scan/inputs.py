"""The two sets of rows that a scan compares, and the reading of their files."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.messages import Remedy
from mlosr._core.wording import listed
from mlosr.data.content_digest import content_digest
from mlosr.data.dataset import Dataset
from mlosr.data.feature_columns import as_strings, text_columns
from mlosr.data.loading import parse_path, read_path
from mlosr.data.reading import Reading, assign_roles
from mlosr.data.row_text import describe_row, row_view_of, shortened
from mlosr.data.splits import with_rows
from mlosr.io.content import read_bytes
from mlosr.io.fields import DATE
from mlosr.io.inference.roles import AS_LABELLED, CHOSEN
from mlosr.io.options import ReadOptions
from mlosr.scan import leaky_columns, review_file
from mlosr.scan.batch_tags import BatchTags, read_batch_tags
from mlosr.scan.decisions import ScannedFiles
from mlosr.scan.roles import Roles, roles_in, with_roles

_LONGEST_ID = 80
GIVES_THE_BATCH_AWAY = "gives the batch away"


def read_files(
    labelled: Any, new: Any, options: ReadOptions, new_sheet: str | None, review: str | Path | None
) -> tuple[Reading, Reading | None]:
    """The labelled file and the new one, from their paths. A saved review's roles yield to `options`."""
    if roles := review and review_file.from_json(read_bytes(Path(review)), Path(review).name).roles:
        options = with_roles(options, roles, parse_path(labelled, options))
    old = read_path(labelled, options, expect_blanks=new is None)
    return old, None if new is None else read_path(new, replace(options, sheet=new_sheet), like=old)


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

    @classmethod
    def of(cls, labelled: Reading, new: Reading | None) -> "Pair":
        """The rows of two files or, without `new`, those of one file that have a label and have none."""
        if new is None:
            has_label = labelled.data.Y.any(axis=1)
            if has_label.all():
                raise InputError(
                    f"Every row of {labelled.data.name} has a label, so none is new. "
                    "Give a second file instead."
                )
            rows, new_rows = np.flatnonzero(has_label), np.flatnonzero(~has_label)
        else:
            rows, new_rows = np.arange(len(labelled.data.Y)), np.arange(len(new.data.Y))
        pair = cls(labelled, new or labelled, rows, new_rows, labelled.given)
        pair._check_rows_differ()
        return pair._without_leaky_columns()

    def with_roles(self, roles: Roles) -> "Pair":
        """The same files with a saved review's roles, for the columns that the user has given none."""
        options = with_roles(self.given, roles, self.labelled_file.table)
        if roles_in(options) in (roles_in(self.given), roles_in(self.labelled_file.given)):
            return self
        labelled, new = self._read_again(options)
        return Pair.of(labelled, None if new is labelled else new)

    @cached_property
    def labelled(self) -> Dataset:
        return _part(self.labelled_file, self.labelled_rows)

    @cached_property
    def batch(self) -> Dataset:
        return _part(self.batch_file, self.batch_rows)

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
        return read_batch_tags(self.labelled_file, self.batch_file, self.batch_rows)

    @cached_property
    def batch_cells(self) -> pd.DataFrame:
        """The batch as its file has it."""
        return self.batch_file.original().iloc[self.batch_rows].reset_index(drop=True)

    @cached_property
    def id_column(self) -> str | None:
        """The batch's first column that is no feature, and gives each row a short name of its own."""
        dates = {column.name for column in self.labelled_file.columns if (column.role, column.why) == DATE}
        cells = self.batch_cells.select_dtypes(exclude=["floating", "datetime", "datetimetz"])
        for column in self.batch_file.columns:
            if column.role == "ignored" and column.name in cells and column.name not in dates:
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
        return ScannedFiles(labelled, batch, self.batch.name, len(self.batch_rows))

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


def _part(file: Reading, rows: Array) -> Dataset:
    return file.data if len(rows) == len(file.data.Y) else with_rows(file.data, rows)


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
