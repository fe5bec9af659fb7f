"""Writes a table's file again, with an edit."""

from collections.abc import Callable
from pathlib import Path

from mlosr.io.content import packed_like, unpack, unpacked_name
from mlosr.io.formats.delimited import read_delimited
from mlosr.io.formats.excel import read_excel
from mlosr.io.formats.fasttext import read_fasttext
from mlosr.io.formats.json_records import read_json
from mlosr.io.formats.parquet import read_parquet
from mlosr.io.table import Table
from mlosr.io.writing.delimited import write_delimited, write_new_csv
from mlosr.io.writing.edit import Edit
from mlosr.io.writing.fasttext import write_fasttext
from mlosr.io.writing.records import write_json, write_parquet
from mlosr.io.writing.workbook import write_workbook

_WRITERS: dict[object, Callable[[bytes, Edit], bytes]] = {
    read_delimited: write_delimited,
    read_excel: write_workbook,
    read_fasttext: write_fasttext,
    read_json: write_json,
    read_parquet: write_parquet,
}


def is_writable(table: Table) -> bool:
    return table.reader in _WRITERS


def written_suffix(table: Table, file_name: str) -> str:
    if not is_writable(table):
        return ".csv"
    name, unpacked = Path(file_name), unpacked_name(file_name)
    return name.suffix if name == unpacked else unpacked.suffix + name.suffix


def edited_file(edit: Edit) -> bytes:
    """The table's file with the edit, or a CSV if its format cannot be written. It notes what it changes."""
    table = edit.table
    if not is_writable(table):
        return write_new_csv(edit)
    content, _ = unpack(table.content, table.file_name)
    return packed_like(_WRITERS[table.reader](content, edit), table.content)
