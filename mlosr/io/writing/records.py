"""Writes JSON and Parquet as flat tables."""

import contextlib
import io
import json
import re
from typing import Any

from mlosr._core.wording import excerpt
from mlosr.io.cells import as_text
from mlosr.io.content import unpacked_name
from mlosr.io.notes import Notes
from mlosr.io.writing.edit import Edit, TextFile


def write_json(content: bytes, edit: Edit) -> bytes:
    table, file = edit.table, TextFile(content, edit)
    _note_flattening(edit)
    headings = edit.headings
    records = [dict(zip(headings, row, strict=True)) for row in edit.rows()]
    style: dict[str, Any] = {"ensure_ascii": not (table.options.encoding or "").startswith("utf")}
    is_named_lines = unpacked_name(table.file_name).suffix.lower() in (".jsonl", ".ndjson")
    if table.lines is not None and (table.unit == "line" or is_named_lines):
        text = "\n".join(json.dumps(record, default=str, **style) for record in records)
    else:
        indent = re.match(r"\s*[\[{]\r?\n([ \t]*)", file.body)
        document = _in_place_of_records(
            json.JSONDecoder(strict=False).raw_decode(file.body.strip())[0], records
        )
        if not table.omits_empty_columns:
            edit.notes.add("The kept file is a list of records, as its own layout of JSON cannot be written.")
            document = records
        text = json.dumps(document, indent=indent[1] if indent else None, default=str, **style)
    return file.encoded(f"{text}\n".replace("\n", file.line_end))


def _in_place_of_records(document: Any, records: list[dict[str, Any]]) -> Any:
    """The records under the key at which the document has its own, if it has them under one."""
    parts = document.items() if isinstance(document, dict) else ()
    sizes = {key: len(part) for key, part in parts if isinstance(part, list) and {*map(type, part)} == {dict}}
    return document | {max(sizes, key=sizes.__getitem__): records} if sizes else records


def write_parquet(content: bytes, edit: Edit) -> bytes:
    import pyarrow as pa
    from pyarrow import parquet

    _note_flattening(edit)
    file = parquet.ParquetFile(pa.BufferReader(content))
    stored = file.read(use_threads=False)
    # Any other description, such as Hugging Face's names of class numbers, would no longer be true.
    metadata = {key: value for key, value in (stored.schema.metadata or {}).items() if key == b"pandas"}
    while any(map(pa.types.is_struct, stored.schema.types)):
        stored = stored.flatten()
    own = dict(zip(stored.column_names, stored.columns, strict=True))
    columns = {}
    for at, (name, *values) in enumerate(zip(edit.headings, *edit.rows(), strict=True)):
        kind = own[name].type if name in own else None
        if kind in (pa.binary(), pa.large_binary()):
            # The table holds bytes as text, which does not give them back.
            for row, value in enumerate(own[name].to_pylist()):
                values[row] = values[row] if at in edit.changed.get(row, ()) else value
        columns[name] = _array(values, kind, name, edit.notes)
    compression = file.metadata.row_group(0).column(0).compression.replace("UNCOMPRESSED", "NONE")
    parquet.write_table(pa.table(columns, metadata=metadata), kept := io.BytesIO(), compression=compression)
    return kept.getvalue()


def _array(values: list[Any], kind: Any, name: str, notes: Notes) -> Any:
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
    notes.add(f"{excerpt(name)} is now of type {array.type}, as its own type cannot hold the kept values.")
    return array


def _note_flattening(edit: Edit) -> None:
    if nested := [".".join(keys) for keys in edit.table.layout.keys if len(keys) > 1]:
        edit.notes.add(
            f"The kept file is a flat table, with a column such as {excerpt(nested[0])} for each nested key."
        )
