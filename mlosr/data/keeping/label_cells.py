"""Labels as cells, in the way that a file writes its own."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlosr._core.wording import listed
from mlosr.data.reading import Reading
from mlosr.io.cells import as_text
from mlosr.io.judgements import VERDICT
from mlosr.io.label_source import SOURCE_NAME, source_column
from mlosr.io.notes import note
from mlosr.io.separators import NO_SEPARATOR, USUAL_SEPARATORS, split_tags
from mlosr.io.sequences import NAME_KEYS, is_nested, items_of, literal, numbers_in
from mlosr.io.table import numbered, repeated_name
from mlosr.io.writing.edit import Cells, Edit

_OPPOSITES = {"1": "0", "1.0": "0.0", "1.": "0.", "True": "False", "true": "false"}
_KEYS_OF_EVERY_ANNOTATION = ("from_name", "to_name", "type")


def label_columns(labelled: Reading) -> list[int]:
    """The columns of the labels, in their order, or those of the tags."""
    if labelled.options.tag_separator is None:
        table, names = labelled.table, labelled.options.labels or ()
        return [
            column for name in names for column in table.family(name)[: 1 if name in table.names else None]
        ]
    return [at for at, column in enumerate(labelled.columns) if column.role == "tags"]


def is_long(labelled: Reading) -> bool:
    """Whether the file has a line for each row and label."""
    return len(labelled.rows) < labelled.table.n_rows


class LabelCells:
    """Gives the cells for a row's labels, once it has made room in the edit for all of these `names`."""

    def __init__(self, labelled: Reading, edit: Edit, names: Sequence[str]) -> None:
        self._labelled, self._edit, self._table = labelled, edit, labelled.table
        self._columns = label_columns(labelled)
        self._headings = list(map(edit.heading_of, self._columns))
        self._names = list(labelled.data.label_names)
        self.is_long = is_long(labelled)
        self.source = self._source_heading()
        self.read_as: dict[str, str] = {}
        """The names by which labels will be read, where the file has no place for their own."""
        new = [name for name in names if name not in self._names]
        if labelled.options.tag_separator is None:
            self._cells = self._marks
            self._add_columns(new)
        else:
            self._example = self._fullest_cell()
            if self._names == list(numbered("label", len(self._names))) and _marks_in(self._example):
                self._cells = self._list_of_marks
                self._lengthen_lists(new)
            else:
                self._cells = self._tags
                self._joint = self._usual_joint()
        for name, other in self.read_as.items():
            note(f"The file does not name its labels, so {listed([name])} will be read as {other!r}.")

    def cells(self, names: Sequence[str]) -> Cells:
        verdicts = (at for at, column in enumerate(self._labelled.columns) if column.why == VERDICT[1])
        return self._cells(names) | {self._edit.heading_of(at): "accept" for at in verdicts}

    def _source_heading(self) -> int:
        if (column := source_column(self._table)) is not None:
            return self._edit.heading_of(column)
        name = SOURCE_NAME
        while self._table.position(name) is not None:
            name += "_new"
        return self._edit.add_column(name)

    def _add_columns(self, new: list[str]) -> None:
        table, edit, Y = self._table, self._edit, self._labelled.data.Y
        cells = np.column_stack([series.to_numpy(object) for series in table.series(self._columns)])
        is_filled = (
            np.array([any(map(as_text, row)) for row in cells]) if table.fields else np.ones(len(Y), bool)
        )
        with_labels = Y.any(axis=1, keepdims=True)
        self._yes, self._no = _commonest(cells[Y == 1], 1), _commonest(cells[(Y == 0) & with_labels], 0)
        parent = table.names[self._columns[0]].removesuffix(self._names[0]).removesuffix(".")
        parents = table.layout.keys[self._headings[0]][:-1] if table.layout.keys else (parent,)
        added = [edit.add_column(*(parents if parent else ()), name) for name in new]
        if table.options.header is False:
            self.read_as = {name: f"column {heading + 1}" for name, heading in zip(new, added, strict=True)}
        self._names += new
        self._headings += added
        for row in np.flatnonzero(is_filled).tolist() if added else ():
            edit.change(row, dict.fromkeys(added, self._no))
        if added and table.omits_gaps and not parent and source_column(table) is None:
            # Keys become columns as they first appear, and the new labels must follow the source.
            edit.change(0, {self.source: None})

    def _marks(self, names: Sequence[str]) -> Cells:
        pairs = zip(self._headings, self._names, strict=True)
        return {heading: self._yes if name in names else self._no for heading, name in pairs}

    def _lengthen_lists(self, new: list[str]) -> None:
        self.read_as = dict(zip(new, numbered("label", len(new), len(self._names) + 1), strict=True))
        Y, self._names = self._labelled.data.Y, self._names + new
        for row in np.flatnonzero(self._table.as_field(self._columns[0]).texts != "").tolist() if new else ():
            self._edit.change(row, self._list_of_marks([self._names[at] for at in np.flatnonzero(Y[row])]))

    def _list_of_marks(self, names: Sequence[str]) -> Cells:
        example = self._example
        if not isinstance(example, str):
            return {self._headings[0]: [type(example[0])(name in names) for name in self._names]}
        marks = _marks_in(example)
        yes = next(mark[0] for mark in marks if mark[0].lower().startswith(("1", "t")))
        no = next((mark[0] for mark in marks if mark[0] != yes), _OPPOSITES.get(yes, "0"))
        inner = example[marks[0].end() : marks[1].start()].join(
            yes if name in names else no for name in self._names
        )
        return {self._headings[0]: example[: marks[0].start()] + inner + example[marks[-1].end() :]}

    def _fullest_cell(self) -> Any:
        field = self._table.as_field(self._columns[0])
        n_labels = self._labelled.data.Y.sum(axis=1) * (field.texts.to_numpy()[self._labelled.rows] != "")
        return field.cells.iloc[self._labelled.rows[n_labels.argmax()]]

    def _usual_joint(self) -> str | None:
        """What stands between tags, with its spaces, or None if only a list can hold several."""
        labelled, separator = self._labelled, self._labelled.options.tag_separator or NO_SEPARATOR
        if separator == NO_SEPARATOR:
            is_free = set(USUAL_SEPARATORS).isdisjoint("".join(self._names))
            free = "|" if self._table.options.delimiter == ";" else "; "
            return free if is_free and not labelled.given.tag_separator else None
        marks = separator if set(separator) <= set(USUAL_SEPARATORS) else [separator]
        pattern = re.compile(f" ?(?:{'|'.join(map(re.escape, marks))}) ?")
        texts = (text for column in self._columns for text in self._table.as_field(column).texts)
        return _commonest([joint for text in texts for joint in pattern.findall(text)], marks[0])

    def _tags(self, names: Sequence[str]) -> Cells:
        separator = self._labelled.options.tag_separator or NO_SEPARATOR
        if len(self._headings) == 1:
            return {self._headings[0]: self._tag_cell(names)}
        last = self._table.names[self._columns[-1]]
        can_repeat = (
            self._table.layout.header_line and len(split_tags(as_text(self._example), separator)) == 1
        )
        while can_repeat and len(self._headings) < len(names):
            self._headings.append(self._edit.add_column(repeated_name(last) or last))
        n_single = len(self._headings) - 1
        parts = [*([name] for name in names[:n_single]), names[n_single:]]
        return {
            heading: self._tag_cell(part)
            for heading, part in zip(self._headings, parts, strict=False)
            if part
        }

    def _tag_cell(self, names: Sequence[str]) -> Any:
        example = self._example
        if isinstance(example, list | dict):
            return _shaped_like(example, names)
        text = as_text(example)
        if is_nested(text):
            shaped = _shaped_like(literal(text), names)
            return json.dumps(shaped, ensure_ascii=False) if '"' in text else repr(shaped)
        if items_of(text) is not None:
            return _printed_like(text, names)
        if len(names) == 1:
            return int(names[0]) if isinstance(example, int) and names[0].isdecimal() else names[0]
        return self._joint.join(names) if self._joint else json.dumps(list(names), ensure_ascii=False)


def _commonest(cells: Any, default: Any) -> Any:
    return next((cell for cell, _ in Counter(cells).most_common(1)), default)


def _marks_in(cell: Any) -> list[re.Match[str]]:
    """The yes and no of a list such as [0, 1, 0]."""
    text = as_text(cell)
    if not numbers_in(" ".join(items_of(text) or [text]).title()):
        return []
    return list(
        re.finditer(r"(?<![\w.])(?:-?[01](?:\.0*(?:e\+00)?)?|true|false)(?![\w.])", text, re.IGNORECASE)
    )


def _printed_like(example: str, names: Sequence[str]) -> str:
    if example.startswith("<") and set("<>").isdisjoint("".join(names)):
        return "".join(f"<{name}>" for name in names)
    if example.startswith("#") and all(re.fullmatch(r"#[^\s#,;|]+", name) for name in names):
        return " ".join(names)
    quoted = [repr(name) if "'" in example[:12] else json.dumps(name, ensure_ascii=False) for name in names]
    if not re.search("['\"]", example):
        quoted = [
            name if re.fullmatch(r"\w[\w -]*", name) else each
            for name, each in zip(names, quoted, strict=True)
        ]
    joint = found[0] if (found := re.search(r"(?<=['\"]),? ?(?=['\"])|, ?", example)) else ", "
    inner = (joint or ", ").join(quoted)
    return f"{{{inner}}}" if example.startswith("{") else f"[{inner}]"


def _shaped_like(example: Any, names: Sequence[str]) -> Any:
    """A list or object like the example that names these labels, without what is particular to the example."""
    if isinstance(example, dict):
        if (key := _name_key(example)) is None:
            return dict.fromkeys(example, False) | dict.fromkeys(names, True)
        shared = {other: example[other] for other in _KEYS_OF_EVERY_ANNOTATION if other in example}
        return shared | {key: _shaped_like(example[key], names)}
    if not isinstance(example, list | tuple):
        return names[0] if len(names) == 1 else list(names)
    first = next(iter(example), "")
    if isinstance(first, dict):
        parts = [names] if _holds_list(first) else [[name] for name in names]
        return [_shaped_like(first, part) for part in parts]
    return [int(name) if isinstance(first, int) and name.isdecimal() else name for name in names]


def _name_key(example: dict[str, Any]) -> str | None:
    if all(mark in (0, 1) for mark in example.values()):
        return None
    return next((key for key in NAME_KEYS if example.get(key) is not None), None)


def _holds_list(example: Any) -> bool:
    if isinstance(example, dict) and (key := _name_key(example)):
        return _holds_list(example[key])
    return isinstance(example, list)
