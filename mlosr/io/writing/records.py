"""Edits JSON and Parquet, whose rows are records."""

import contextlib
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from mlosr._core.wording import excerpt
from mlosr.io.cells import as_text, folded
from mlosr.io.notes import note
from mlosr.io.table import Table
from mlosr.io.writing.edit import Cells, Edit, Text

_DECODER = json.JSONDecoder(strict=False)
_START_OF_VALUE = re.compile(r"[^\s,\x1e]")
_START_OF_RECORDS = re.compile(r"\[(?=\s*(?:\{|null))")


def write_json(content: bytes, table: Table, edit: Edit) -> bytes:
    file = Text(content, table)
    text = file.body
    if not table.omits_gaps:
        note("The kept file is a list of records, as its own layout of JSON cannot be written.")
        names, *rows = edit.whole_table()
        lines = (
            json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=str) for row in rows
        )
        return file.encoded("[\n" + ",\n".join(lines) + "\n]\n")
    spans = list(_records(text, 0 if table.unit == "line" else _start_of_longest_list(text)))
    _, start, end = spans[-1]
    before = text[len(text[:start].rstrip()) : start]
    between = (before or file.line_end) if table.unit == "line" else f",{before}"
    margin = re.split(r"[\r\n]", before)[-1]
    inner = re.match(r"\{\r?\n([ \t]*)", text[start:end])
    is_ascii = (text.isascii() and "\\u" in text) or not (table.options.encoding or "").startswith("utf")

    def dumped(record: dict[str, Any]) -> str:
        indent = inner[1].removeprefix(margin) if inner else None
        lines = json.dumps(record, ensure_ascii=is_ascii, indent=indent, default=str)
        return lines.replace("\n", file.line_end + margin)

    pieces, done = [], 0
    for row, (record, first, last) in enumerate(spans):
        if row in edit.changed:
            pieces += [text[done:first], dumped(_with_cells(record, edit.changed[row], edit))]
            done = last
    added = (between + dumped(_with_cells({}, cells, edit)) for cells in edit.added)
    return file.encoded("".join([*pieces, text[done:end], *added, text[end:]]))


def _records(text: str, at: int) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each record from here to the end of its list, with where it starts and ends."""
    while (first := _START_OF_VALUE.search(text, at)) and first[0] != "]":
        record, at = _DECODER.raw_decode(text, first.start())
        if record:
            yield record, first.start(), at


def _start_of_longest_list(text: str) -> int:
    lengths, at = {}, 0
    while bracket := _START_OF_RECORDS.search(text, at):
        at = bracket.end()
        # The bracket may stand inside a string.
        with contextlib.suppress(ValueError):
            records, at = _DECODER.raw_decode(text, bracket.start())
            lengths[bracket.end()] = len(records)
    return max(lengths, key=lengths.__getitem__, default=0)


def _with_cells(record: dict[str, Any], cells: Cells, edit: Edit) -> dict[str, Any]:
    paths = [*edit.table.layout.keys, *edit.new_columns]
    for heading, cell in sorted(cells.items()):
        *parents, key = paths[heading]
        holder = record
        for parent in parents:
            holder[parent] = holder.get(parent) or {}
            holder = holder[parent]
        if key not in holder and (key,) not in edit.new_columns:
            key = next(
                (own for own in holder if folded(own) == folded(key) and (*parents, own) not in paths), key
            )
        holder[key] = cell
    return record


def write_parquet(content: bytes, table: Table, edit: Edit) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(content))
    stored = file.read(use_threads=False)
    records, metadata = stored.to_pylist(), dict(stored.schema.metadata or {})
    for row, cells in edit.changed.items():
        _with_cells(records[row], cells, edit)
    records += [_with_cells({}, cells, edit) for cells in edit.added]
    described = json.loads(metadata.get(b"huggingface", "{}"))
    features = described.get("info", {}).get("features", {})
    grown, columns = [keys[0] for keys in edit.new_columns], {}
    for name in dict.fromkeys([*stored.schema.names, *grown]):
        values = [record.get(name) for record in records]
        if name in features:
            values = _with_class_numbers(values, features, name)
        columns[name] = _array(values, None if name in grown else stored.schema.field(name).type, name)
    if described:
        metadata[b"huggingface"] = json.dumps(described).encode()
    compression = file.metadata.row_group(0).column(0).compression.replace("UNCOMPRESSED", "NONE")
    parquet.write_table(pa.table(columns, metadata=metadata), kept := io.BytesIO(), compression=compression)
    return kept.getvalue()


def _with_class_numbers(values: list[Any], features: dict[str, Any], name: str) -> list[Any]:
    """The values with Hugging Face's numbers for the names of classes, to which it adds any new name."""
    feature = features[name]
    inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
    if not isinstance(names := inner.get("names"), list):
        return values

    def numbered(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(numbered, value))
        if isinstance(value, str) and value not in names:
            names.append(value)
        return names.index(value) if isinstance(value, str) else value

    return list(map(numbered, values))


def _array(values: list[Any], kind: Any, name: str) -> Any:
    """The values in the column's own type, or else in one that holds them all."""
    import pyarrow as pa

    failures = (pa.ArrowException, TypeError, ValueError, OverflowError)
    has_fractions = any(isinstance(value, float) and value % 1 for value in values)
    if not (has_fractions and kind is not None and pa.types.is_integer(kind)):
        with contextlib.suppress(*failures):
            return pa.array(values, kind)
    try:
        array = pa.array(values)
    except failures:
        array = pa.array([None if value is None else as_text(value) for value in values])
        with contextlib.suppress(*failures):
            return array.cast(kind)
    note(f"{excerpt(name)} is now of type {array.type}, as its own type cannot hold the added values.")
    return array
