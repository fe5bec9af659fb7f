"""The check of a kept file by reading it back, so that a wrong one is never handed out."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr._core.lazy import cached_property
from mlosr._core.wording import listed
from mlosr.data.dataset import Dataset
from mlosr.data.reading import Reading, read_file
from mlosr.data.splits import with_rows
from mlosr.io.cells import value_key
from mlosr.io.content import unpack
from mlosr.io.inference.roles import OPTION_OF_ROLE
from mlosr.io.inference.separators import NO_SEPARATOR
from mlosr.io.options import ReadOptions
from mlosr.io.writing import is_writable
from mlosr.scan.kept_file.label_cells import is_long, label_columns

_FORM_OPTIONS = ("sheet", "header", "skip_rows", "delimiter", "decimal", "encoding", "tag_separator")


@dataclass(frozen=True, eq=False)
class RoundTrip:
    """The check that a kept file gives the labelled rows and the added ones when it is read."""

    labelled: Reading
    additions: list[tuple[Reading, int, set[str]]]
    """Rows of a batch or of the labelled file, each with its labels."""

    def options_needed(self, content: bytes, file_name: str) -> dict[str, Any]:
        """The further options that the file needs to be read right. It is refused if none will do."""
        given = self._given
        if self._fault(content, file_name, given) is None:
            return {}
        needed = self._settled_options(content, file_name)
        if fault := self._fault(content, file_name, replace(given, **needed)):
            raise InputError(
                f"The rows cannot be added to {self.labelled.table.file_name} so that it reads back "
                f"the same. {fault} Save it as a plain CSV with a header and scan again, or download the "
                "scanned batch."
            )
        for name in list(needed):
            fewer = {other: value for other, value in needed.items() if other != name}
            if fewer and self._fault(content, file_name, replace(given, **fewer)) is None:
                needed = fewer
        return {name: list(value) if isinstance(value, tuple) else value for name, value in needed.items()}

    @property
    def _given(self) -> ReadOptions:
        given = self.labelled.given
        # Labels that came from a Mulan list look given, but no list goes with a CSV.
        return given if is_writable(self.labelled.table) else replace(given, labels=None)

    def _settled_options(self, content: bytes, file_name: str) -> dict[str, Any]:
        """The options that leave the reader nothing to work out anew."""
        labelled, given = self.labelled, self._given
        settled = {name: getattr(labelled.options, name) for name in _FORM_OPTIONS}
        if settled["tag_separator"] == NO_SEPARATOR and any(len(labels) > 1 for *_, labels in self.additions):
            del settled["tag_separator"]
        if labelled.table.pictures or unpack(content, file_name)[0].startswith(codecs.BOM_UTF8):
            settled["encoding"] = given.encoding and "utf-8"
        if given.labels is None and given.n_labels is None:
            settled |= self._label_option()
        needed = {name: value for name, value in settled.items() if value not in (None, getattr(given, name))}
        try:
            columns = _read(content, file_name, replace(given, **needed), guess=True).columns
        except InputError:
            return needed
        roles = {column.name: column.role for column in columns}
        for column in labelled.columns:
            if roles.get(column.name, column.role) != column.role and (
                name := OPTION_OF_ROLE.get(column.role)
            ):
                needed[name] = (*needed.get(name, getattr(given, name)), column.name)
        return needed

    def _label_option(self) -> dict[str, Any]:
        columns, n_columns = label_columns(self.labelled), self.labelled.table.n_own_columns
        if len(columns) > 3 and columns == list(range(len(columns))):
            return {"n_labels": len(columns)}
        if len(columns) > 3 and columns == list(range(n_columns - len(columns), n_columns)):
            return {"n_labels": -len(columns)}
        return {"labels": self.labelled.options.labels}

    def _fault(self, content: bytes, file_name: str, options: ReadOptions) -> str | None:
        try:
            kept = _read(content, file_name, options, guess=self.labelled.has_guesses).data
        except InputError as error:
            return f"It would be refused ({error.message.cause})"
        if kept.feature_names != self.labelled.data.feature_names:
            return f"Its features would be {listed(kept.feature_names)}."
        found, expected = _rows(kept, self._plain_text), self._rows
        # With a line for each label, rows that are alike are one.
        is_same = _pairs(found) == _pairs(expected) if is_long(self.labelled) else found == expected
        return None if is_same else "Its rows or their labels would differ."

    @cached_property
    def _plain_text(self) -> Callable[[str], str]:
        """A text as it is compared. Nearly every one is met in both files, so each is remembered."""
        # A text of the file's own that starts like an escaped formula loses its apostrophe too.
        return cache(lambda text: value_key(text.lstrip("'")))

    @cached_property
    def _rows(self) -> list[tuple[int, set[str]]]:
        rows = _rows(self.labelled.data, self._plain_text)
        for file in dict.fromkeys(file for file, *_ in self.additions):
            own = {row: set(map(value_key, labels)) for other, row, labels in self.additions if other is file}
            if file is self.labelled:
                rows = [(features, own.get(row, labels)) for row, (features, labels) in enumerate(rows)]
            else:
                added = _rows(with_rows(file.data, np.array(list(own))), self._plain_text)
                rows += [
                    (features, labels) for (features, _), labels in zip(added, own.values(), strict=True)
                ]
        return rows


def _read(content: bytes, file_name: str, options: ReadOptions, *, guess: bool) -> Reading:
    return read_file(content, file_name, options, guess=guess, expect_blanks=True)


def _rows(data: Dataset, plain_text: Callable[[str], str]) -> list[tuple[int, set[str]]]:
    """Each row's labels, and a hash of its features that passes over spacing, case and rounding."""
    X = data.X if isinstance(data.X, pd.DataFrame) else pd.DataFrame(dense(data.X))
    plain = {}
    for name, column in X.items():
        if pd.api.types.is_numeric_dtype(column):
            with np.errstate(over="ignore"):
                plain[name] = (column.to_numpy(np.float32) + 0).astype(float)
            plain[name][np.isnan(plain[name])] = np.inf
        else:
            plain[name] = column.astype(object).fillna("").map(plain_text).to_numpy(object)
    hashes = pd.util.hash_pandas_object(pd.DataFrame(plain), index=False).tolist()
    names = np.array(list(map(value_key, data.label_names)), dtype=object)
    return [(features, set(names[row == 1])) for features, row in zip(hashes, data.Y, strict=True)]


def _pairs(rows: list[tuple[int, set[str]]]) -> set[tuple[int, str]]:
    return {(features, label) for features, labels in rows for label in labels}
