"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.formats.records import NamedColumn, columns_of, table_of_nested
from mlosr.io.formats.text import decode
from mlosr.io.inference.grid import Row, table_of_rows
from mlosr.io.limits import check_limit, check_table, outside_quotes
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_BETWEEN_VALUES = re.compile(r"[\s,\x1e]*")
_PART_NAME = re.compile(r"train(ing)?|test|dev|val(id(ation)?)?|eval", re.IGNORECASE)
_ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.IGNORECASE)
_LAYOUT = 'Write a list of records, like [{"text": "...", "tags": ["a", "b"]}], or one record a line.'


def read_json(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    text, encoding = decode(content, file_name, options.encoding, notes)
    _check_size(text, file_name)
    # Half of a surrogate pair, as when a text is cut inside an emoji, is no character.
    text = _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    try:
        values, lines = _parse(text, file_name)
        if len(values) == 1:
            table = _table_of_document(values[0], file_name, options, notes)
        else:
            table = _table_of_list(values, lines, file_name, options, notes)
    except RecursionError:
        raise InputError(f"{file_name} is nested too deeply. {_LAYOUT}") from None
    return replace(table, options=ReadOptions(header=table.options.header, encoding=encoding))


def _check_size(text: str, file_name: str) -> None:
    check_limit(file_name, text.count("\n{"), "rows")
    n_values = n_containers = 0
    for stretch in outside_quotes(text.replace("\\\\", "").replace('\\"', "")):
        n_values += stretch.count(",")
        # Lists and objects take room even if they are empty.
        n_containers += stretch.count("[") + stretch.count("{")
        check_limit(file_name, max(n_values, n_containers), "cells of a table")


def _parse(text: str, file_name: str) -> tuple[list[Any], list[int]]:
    """The values that follow one another, and the line on which each starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, strict=False)
    values: list[Any] = []
    lines = []
    line, start, end = 1, 0, 0
    while (space := _BETWEEN_VALUES.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{file_name}, line {error.lineno}, column {error.colno}: this is not valid JSON "
                f"({error.msg.removesuffix(' at').lower()}). Correct it, or export the file again."
            ) from None
        except ValueError as error:
            cause = error if isinstance(error, InputError) else "a number is far too long. Shorten it."
            raise InputError(f"{file_name}, from line {line}: {cause}") from None
        values.append(value)
        lines.append(line)
        check_limit(file_name, len(values), "rows")
        if len(values) % 2000 == 0:
            report(f"Reading {file_name}", end / len(text))
    return values, lines


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"an object has the key {excerpt(key)} twice. Keep one, or rename one.")
    return record


def _table_of_document(document: Any, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    if isinstance(document, list):
        return _table_of_list(document, None, file_name, options, notes)
    if not isinstance(document, dict) or not document:
        raise InputError(f"{file_name} holds no table. {_LAYOUT}")
    if _is_coco(document):
        raise InputError(
            f"{file_name} is in the COCO format, which is not read. Make a table such as labels.csv, with a "
            "row for each picture: its file name in a column 'file', and the names of its categories in a "
            "column 'tags', as in cat;dog."
        )
    parts = list(document.values())
    if isinstance(names := document.get("columns"), list) and _is_list_of(document.get("data"), list):
        rows = [names, *document["data"]]
        return _table_of_list(rows, None, file_name, replace(options, header=True), notes)
    if holders := [key for key, part in document.items() if _is_list_of(part, dict)]:
        key = max(holders, key=lambda key: len(document[key]))
        if len(holders) > 1:
            cause = f"{file_name} has records under several keys: {listed(holders)}."
            notes.add_ambiguity(cause, f"Those under {excerpt(key)} were read.", "save one list by itself")
        elif len(document) > 1:
            notes.add(f"Read the records under {excerpt(key)}, and nothing beside them.")
        return _table_of_list(document[key], None, file_name, options, notes)
    if _holds_several_tables(document):
        raise InputError(f"{file_name} holds several tables: {listed([*document])}. Save one by itself.")
    if len(parts) == 1 and _is_list_of(parts[0], list):
        return _table_of_list(parts[0], None, file_name, options, notes)
    if (
        len(parts) == 1
        and isinstance(parts[0], dict)
        and any(_is_list_of(p, dict) for p in parts[0].values())
    ):
        return _table_of_document(parts[0], file_name, options, notes)
    if _is_list_of(parts, list):
        if len(set(map(len, parts))) > 1:
            sizes = ", ".join(f"{excerpt(key)} has {len(part):,}" for key, part in list(document.items())[:5])
            raise InputError(
                f"The lists in {file_name} differ in length: {sizes}. Give each one value a row."
            )
        return table_of_nested(file_name, list(document.items()), notes)
    if _is_list_of(parts, dict):
        return table_of_nested(file_name, _columns_of_objects(document, file_name, notes), notes)
    return _table_of_list([document], None, file_name, options, notes)


def _is_coco(document: dict[str, Any]) -> bool:
    images, annotations = document.get("images"), document.get("annotations")
    if not _is_list_of(images, dict):
        return False
    return "categories" in document or (
        _is_list_of(annotations, dict) and "image_id" in document["annotations"][0]
    )


def _holds_several_tables(document: dict[str, Any]) -> bool:
    parts = list(document.values())
    if len(parts) < 2 or not all(isinstance(part, list | dict) for part in parts):
        return False
    are_unequal_rows = all(_is_list_of(part, list) for part in parts) and len(set(map(len, parts))) > 1
    return are_unequal_rows or all(map(_PART_NAME.fullmatch, document))


def _columns_of_objects(document: dict[str, Any], file_name: str, notes: Notes) -> list[NamedColumn]:
    """The columns of an object of objects: pandas' columns of cells by row, or records under their keys."""
    inner = dict.fromkeys(key for part in document.values() for key in part)

    def are_row_keys(keys: Any) -> bool:
        return all(re.search(r"\d", key) for key in keys)

    if are_row_keys(inner) and not are_row_keys(document):
        check_table(file_name, len(inner), len(document))
        return [(name, [part.get(key) for key in inner]) for name, part in document.items()]
    notes.add("Each key at the top was read as one row, and is in the column 'row id'.")
    return [("row id", list(document)), *columns_of(list(document.values()), file_name, notes)]


def _table_of_list(
    items: list[Any], lines: list[int] | None, file_name: str, options: ReadOptions, notes: Notes
) -> Table:
    check_limit(file_name, len(items), "rows")
    unit = "line" if lines else "record"
    pairs = zip(lines or range(1, len(items) + 1), items, strict=True)
    numbered = [
        (place, item) for place, item in pairs if item or (options.keep_missing_rows and item in ("", {}))
    ]
    if n_empty := len(items) - len(numbered):
        notes.add(f"Skipped {counted(n_empty, 'empty record')}.")
    places, items = [place for place, _ in numbered], [item for _, item in numbered]
    if _is_list_of(items, list):
        rows = [Row(*pair) for pair in numbered]
        return table_of_rows(file_name, rows, replace(options, skip_rows=0), notes, unit=unit)
    if _is_list_of(items, str):
        items = [{"text": item} for item in items]
    for place, item in zip(places, items, strict=True):
        if not isinstance(item, dict):
            raise InputError(f"{file_name}, {unit} {place}: this is not an object with keys. {_LAYOUT}")
    table = table_of_nested(file_name, columns_of(items, file_name, notes), notes)
    return replace(table, lines=np.array(places), unit=unit, omits_empty_columns=True)


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)
