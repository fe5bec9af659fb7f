"""A visitor's own file. Settings name it by its digest, and only the visitor who holds it can open it."""

import dataclasses
import json
import os
from collections.abc import Iterable
from typing import Any

import pandas as pd
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr._core.messages import prefixed
from mlosr.data.reading import Reading, read_file
from mlosr.io.formats.picture import COLOURS
from mlosr.io.inference.roles import COLUMN_OPTIONS
from mlosr.io.options import ReadOptions
from mlosr.io.picture_folder import PictureFolder, zipped_pictures

UPLOADS_VARIABLE = "MLOSR_UPLOADS"

_DIGEST_LENGTH = 20


@dataclasses.dataclass(frozen=True, eq=False)
class Upload:
    """An uploaded file's name, and what was read from it."""

    file_name: str
    reading: Reading

    @property
    def digest(self) -> str:
        return self.reading.digest[:_DIGEST_LENGTH]

    def explicit_options(self) -> ReadOptions:
        """The options that spell out the app's guesses, for a reader that makes none."""
        data, options = self.reading.data, self.reading.options
        if sparse.issparse(data.X):
            return options
        n_missing = dict(zip(data.feature_names, pd.isna(data.X).sum(axis=0), strict=True))
        # More missing values than the file has: a non-numeric cell was read as missing.
        with_strays = [
            column.name
            for column in self.reading.columns
            if column.role == "number" and n_missing.get(column.name, 0) > column.n_gaps
        ]
        return dataclasses.replace(options, numeric=tuple(dict.fromkeys([*options.numeric, *with_strays])))

    def check_explicit_options(self, content: bytes) -> None:
        """Refuses if reading the file needed a guess that no option can express."""
        try:
            read_file(content, self.file_name, self.explicit_options(), guess=False, expect_blanks=True)
        except InputError as error:
            raise InputError(
                prefixed("A script makes no guesses, and would stop at this: ", error.message)
            ) from error


def are_allowed() -> bool:
    return os.environ.get(UPLOADS_VARIABLE, "").lower() not in ("off", "0", "false", "no")


def to_setting(options: ReadOptions) -> tuple[str, ...]:
    """The options that are not at their defaults, each as name=JSON."""
    return tuple(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in chosen(options).items())


def from_setting(texts: Iterable[str], content: bytes | PictureFolder, file_name: str) -> ReadOptions:
    """The options that settings give for reading this file."""
    kinds = {"header": bool, "n_labels": int, "skip_rows": int}
    kinds |= dict.fromkeys(["sheet", "delimiter", "decimal", "encoding", "tag_separator", "encoder"], str)
    kinds |= dict.fromkeys(COLUMN_OPTIONS, list)
    values: dict[str, Any] = {}
    for text in texts:
        name, _, written = text.partition("=")
        try:
            value = json.loads(written)
        except (ValueError, RecursionError):
            value = None
        if type(value) is not kinds.get(name) or (isinstance(value, list) and {*map(type, value)} - {str}):
            raise InputError(f"data.reading has {text!r}, which is no way to read a file. Remove it.")
        values[name] = tuple(value) if isinstance(value, list) else value
    if isinstance(content, PictureFolder) or zipped_pictures(content, file_name):
        # Settings name the encoder, except those from when colours were the only one.
        values.setdefault("encoder", COLOURS.name)
    return ReadOptions(**values)


def chosen(options: ReadOptions) -> dict[str, object]:
    return {name: value for name, value in vars(options).items() if value not in (None, ())}
