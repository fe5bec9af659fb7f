"""Labels as cells, in the way that a file writes its own."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlosr._core.wording import excerpt
from mlosr.data.reading import Reading
from mlosr.io.cells import as_text
from mlosr.io.formats.fasttext import read_fasttext
from mlosr.io.inference.separators import NO_SEPARATOR, USUAL_SEPARATORS, split_tags
from mlosr.io.inference.tags import read_tags
from mlosr.io.notes import Notes
from mlosr.io.sequences import is_nested, items_of
from mlosr.io.table import numbered, repeated_name
from mlosr.io.writing.edit import Cells, Edit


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


class IndicatorCells:
    """Writes labels as a yes or no in a column each. New labels among `names` get new columns."""

    def __init__(self, labelled: Reading, edit: Edit, names: Sequence[str]) -> None:
        table, Y, columns = labelled.table, labelled.data.Y, label_columns(labelled)
        self._headings = dict(zip(labelled.data.label_names, map(edit.heading_of, columns), strict=True))
        self.read_as: dict[str, str] = {}
        """The names by which labels will be read, where the file has no place for their own."""
        cells = np.column_stack([series.to_numpy(object) for series in table.series(columns)])
        is_filled = np.array([not table.fields or any(map(as_text, row)) for row in cells])
        self._yes = _commonest(cells[Y == 1], 1)
        self._no = _commonest(cells[(Y == 0) & is_filled[:, None]], _commonest(cells[Y == 0], 0))
        prefix = table.names[columns[0]].removesuffix(labelled.data.label_names[0])
        for name in (name for name in names if name not in self._headings):
            heading = self._headings[name] = edit.add_column(edit.free_name(prefix + name))
            is_named = table.options.header is not False
            self.read_as[name] = (
                edit.headings[heading].removeprefix(prefix) if is_named else f"column {heading + 1}"
            )
            for row in np.flatnonzero(is_filled).tolist():
                edit.change(row, {heading: self._no})

    def cells(self, names: Sequence[str]) -> Cells:
        return {heading: self._yes if name in names else self._no for name, heading in self._headings.items()}


class TagCells:
    """Writes labels as tags. Any that the file holds in objects or as numbers are rewritten by name."""

    def __init__(self, labelled: Reading, edit: Edit, names: Sequence[str]) -> None:
        table, columns = labelled.table, label_columns(labelled)
        self._labelled, self._edit = labelled, edit
        self._headings = list(map(edit.heading_of, columns))
        self._separator = labelled.options.tag_separator or NO_SEPARATOR
        self.read_as: dict[str, str] = {}
        if table.reader is read_fasttext:
            self.read_as = {name: "_".join(name.split()).rstrip(",") for name in names}
        fields = [table.as_field(column) for column in columns]
        cells = {
            text: cell
            for field in fields
            for text, cell in zip(field.texts, field.cells, strict=True)
            if text
        }
        self._plain = [text for text in cells if items_of(text) is None]
        lists = [cell for text, cell in cells.items() if items_of(text) is not None]
        self._list = max(lists, key=lambda cell: len(items_of(as_text(cell)) or ()), default=None)
        """A list to write the tags like, unless the file mostly has separators between them."""
        if len(lists) < len(self._plain):
            self._list = None
        self._spaced_separator = self._usual_spaced_separator()
        if not _are_named(cells, labelled.data.label_names):
            self._name_the_tags()

    def cells(self, names: Sequence[str]) -> Cells:
        names = [self.read_as.get(name, name) for name in names]
        table, last = self._labelled.table, self._edit.headings[self._headings[-1]]
        is_repeated = len(self._headings) > 1 and self._separator == NO_SEPARATOR and table.layout.header_line
        while is_repeated and len(self._headings) < len(names):
            self._headings.append(self._edit.add_column(repeated_name(last) or last))
        n_single = len(self._headings) - 1
        parts = [*([name] for name in names[:n_single]), names[n_single:]]
        return {at: self._cell(part) for at, part in zip(self._headings, parts, strict=False) if part}

    def _cell(self, names: list[str]) -> Any:
        if isinstance(self._list, str):
            return _printed_like(as_text(self._list), names)
        if self._list is not None:
            return names
        if len(names) == 1 and names[0] in self._plain and len(split_tags(names[0], self._separator)) == 1:
            return names[0]
        # Only a list keeps a name whole that holds a separator.
        if any(map(self._would_be_split, names)) or (len(names) > 1 and not self._spaced_separator):
            return json.dumps(names, ensure_ascii=False)
        return self._spaced_separator.join(names)

    def _would_be_split(self, name: str) -> bool:
        has_usual = not set(USUAL_SEPARATORS).isdisjoint(name)
        return has_usual or len(split_tags(name, self._separator)) > 1 or items_of(name) is not None

    def _usual_spaced_separator(self) -> str:
        """What stands between tags, with its spaces, or nothing if only a list can hold several."""
        labelled, separator = self._labelled, self._separator
        if separator == NO_SEPARATOR:
            is_free = set(USUAL_SEPARATORS).isdisjoint("".join(self._plain))
            free = "|" if labelled.table.options.delimiter == ";" else "; "
            return free if is_free and not labelled.given.tag_separator else ""
        marks = separator if set(separator) <= set(USUAL_SEPARATORS) else [separator]
        pattern = re.compile(f" ?(?:{'|'.join(map(re.escape, marks))}) ?")
        return _commonest(
            [separator for text in self._plain for separator in pattern.findall(text)], marks[0]
        )

    def _name_the_tags(self) -> None:
        labelled, table = self._labelled, self._labelled.table
        name = excerpt(self._edit.headings[self._headings[0]])
        self._edit.notes.add(
            f"In the kept file, {name} holds each row's tags by name, and nothing else about them."
        )
        self._list = [] if table.layout.keys else None
        Y, names, _ = read_tags(table, label_columns(labelled), labelled.given.tag_separator, Notes())
        for line, row in enumerate(Y):
            tags = [names[at] for at in np.flatnonzero(row)]
            self._edit.change(line, dict.fromkeys(self._headings) | self.cells(tags))


def _are_named(cells: dict[str, Any], names: tuple[str, ...]) -> bool:
    """Whether these cells, by their texts, hold neither objects, stored numbers nor lists like [0, 1, 0]."""
    are_indicators = names == numbered("label", len(names)) and not any("label" in text for text in cells)
    items = (item for cell in cells.values() for item in (cell if isinstance(cell, list) else [cell]))
    are_words = all(item is None or isinstance(item, str) for item in items)
    return are_words and not are_indicators and not any(map(is_nested, cells))


def _commonest(cells: Any, default: Any) -> Any:
    return next((cell for cell, _ in Counter(cells).most_common(1)), default)


def _printed_like(example: str, names: Sequence[str]) -> str:
    if example.startswith("<") and set("<>").isdisjoint("".join(names)):
        return "".join(f"<{name}>" for name in names)
    if example.startswith("#") and all(re.fullmatch(r"#[^\s#,;|]+", name) for name in names):
        return " ".join(names)
    quoted = [repr(name) if "'" in example[:12] else json.dumps(name, ensure_ascii=False) for name in names]
    if not re.search("['\"]", example) and all(re.fullmatch(r"\w[\w -]*", name) for name in names):
        quoted = list(names)
    separator = found[0] if (found := re.search(r"(?<=['\"]),? ?(?=['\"])|, ?", example)) else ", "
    inner = (separator or ", ").join(quoted)
    return f"{{{inner}}}" if example.startswith("{") else f"[{inner}]"
