"""A batch's rows as cells of the labelled file."""

import contextlib
import datetime
import itertools
import json
import math
import posixpath
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import dense
from mlosr._core.wording import listed
from mlosr.data.reading import Reading
from mlosr.io.cells import BOOLEANS, as_text, to_number
from mlosr.io.fields import UNUSED_ROLES
from mlosr.io.inference.matching import match_columns
from mlosr.io.notes import Notes
from mlosr.io.writing.edit import Cells, Edit, vector_cell
from mlosr.io.writing.workbook import as_number


def cells_of_rows(labelled: Reading, new: Reading, rows: list[int], edit: Edit) -> list[Cells]:
    """Each row's cells, but for its labels, in the types and with the decimal mark of their columns."""
    table = labelled.table
    batch, matched = match_columns(new.table, labelled.columns, table, Notes())
    used = {at: known for at, known in matched.items() if known.role not in ("label", "tags")}
    features = {name: at for at, name in enumerate(new.data.feature_names)}
    X = (
        new.data.X.iloc[rows]
        if isinstance(new.data.X, pd.DataFrame)
        else pd.DataFrame(dense(new.data.X[rows]))
    )
    result: list[Cells] = [{} for _ in rows]
    stored = dense(batch.numbers[new.rows[rows]])
    for at, known in used.items():
        if (column := table.find(known.name)) >= table.n_own_columns:
            continue
        heading = edit.heading_of(column)
        if at in batch.fields:
            own = batch.fields[at].cells.iloc[new.rows[rows]].tolist()
        else:
            own = stored[:, at].tolist()
        own = [None if cell is pd.NA or not as_text(cell) else cell for cell in own]
        if edit.own_headings[heading] != known.name:
            for cells, cell in zip(result, own, strict=True):
                cells.setdefault(heading, []).append(to_number(as_text(cell), "."))
            continue
        example = _example(labelled, column)
        numbers = X.iloc[:, features[known.name]].tolist() if known.role == "number" else [None] * len(own)
        for cells, cell, number in zip(result, own, numbers, strict=True):
            if known.role in UNUSED_ROLES and type(example) in (int, float):
                cells[heading] = as_number(cell, new.options.decimal or ".")
            elif number is None:
                cells[heading] = _like(cell, example)
            else:
                cells[heading] = _number(number, cell, example, _decimal(labelled, column))
    for heading, name in enumerate(edit.own_headings):
        for cells in result if name not in table.names and heading in result[0] else ():
            vector = vector_cell(cells[heading])
            cells[heading] = json.dumps(vector) if vector and name in table.written else vector
    own_names = batch.names[: batch.n_own_columns]
    named = batch.pictures.column if batch.pictures and table.pictures else None
    extra = [name for at, name in enumerate(own_names) if at not in matched and at != named]
    if extra and batch.naming == "name":
        edit.notes.add(f"The added rows are without {listed(extra)}, which the labelled file does not have.")
    return result


def _example(labelled: Reading, column: int) -> Any:
    """A cell that shows the column's type."""
    if column not in labelled.table.fields:
        return 0.0
    field = labelled.table.fields[column]
    filled = list(itertools.compress(field.cells, field.texts))
    return next((cell for cell in filled if not isinstance(cell, str)), filled[0] if filled else "")


def _decimal(labelled: Reading, column: int) -> str:
    field = labelled.table.fields.get(column)
    if field and len(field.numbers) == 1:
        return next(iter(field.numbers))
    return labelled.options.decimal or "."


def _number(number: float, cell: Any, example: Any, decimal: str) -> Any:
    if math.isnan(number):
        return None
    if isinstance(example, bool) and number in (0, 1):
        return bool(number)
    if not isinstance(example, str):
        return int(number) if isinstance(example, int) and number.is_integer() else number
    text = as_text(cell)
    if BOOLEANS.get(text.lower(), to_number(text, decimal)) != number:
        text = np.format_float_positional(number, trim="-").replace(".", decimal)
    # A last zero keeps 1,234 from being taken for a thousand.
    is_ambiguous = decimal == "," and to_number(text, ".") not in (None, number)
    return text + "0" if is_ambiguous and re.search(r",\d+$", text) else text


def _like(cell: Any, example: Any) -> Any:
    """The cell in the example's type, if it loses nothing by that."""
    if cell is None or type(cell) is type(example):
        return cell
    text = as_text(cell)
    if isinstance(example, datetime.date):
        with contextlib.suppress(ValueError):
            return type(example).fromisoformat(text)
    if type(example) in (int, float) and as_text(number := as_number(text, ".")) == text:
        return number
    return text


class PictureCopies:
    """The pictures of a batch's rows, under names that none of the labelled pictures has."""

    def __init__(self, labelled: Reading, new: Reading, rows: Sequence[int], notes: Notes) -> None:
        self.files: dict[str, bytes] = {}
        self._names: dict[int, str] = {}
        self._own, theirs = labelled.table.pictures, new.table.pictures
        if not (self._own and theirs) or new is labelled:
            return
        folder = posixpath.commonpath([posixpath.dirname(path) for path in self._own.paths])
        # A table may name a picture without its folders or its suffix.
        taken = {PurePosixPath(path).stem.casefold() for path in self._own.folder.files}
        has_folders = "/" in (labelled.picture_name(0) or "").replace("\\", "/")
        n_renamed = 0
        for row in rows:
            path = PurePosixPath(theirs.paths[new.rows[row]])
            stems = itertools.chain([path.stem], (f"{path.stem}_{copy}" for copy in itertools.count(2)))
            stem = next(stem for stem in stems if stem.casefold() not in taken)
            taken.add(stem.casefold())
            n_renamed += stem != path.stem
            copy = posixpath.join(folder, stem + path.suffix)
            self.files[copy] = theirs.folder.files[str(path)]()
            beside_table = copy.removeprefix(posixpath.dirname(self._own.table_path) + "/")
            self._names[row] = beside_table if has_folders else posixpath.basename(copy)
        if n_renamed:
            notes.add("An added picture whose name was taken has a number after it.")

    def cells(self, row: int, edit: Edit) -> Cells:
        return {edit.heading_of(self._own.column): self._names[row]} if self._own and self._names else {}
