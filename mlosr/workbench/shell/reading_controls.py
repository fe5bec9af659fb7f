"""The controls that correct how a file is read, and the readers' messages in terms of them."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from mlosr.io.inference.labels import HOW_TO_CHOOSE
from mlosr.io.inference.separators import NO_SEPARATOR

_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
FORMAT_MENUS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "delimiter": ("Between columns", _SEPARATORS),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "header": ("First row", {True: "Names", False: "Data"}),
    "skip_rows": ("Rows to skip above it", {count: str(count) for count in range(21)}),
    "encoding": (
        "Encoding",
        {name: name for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "shift_jis")},
    ),
    "tag_separator": (
        "Between tags",
        _SEPARATORS | {"/": "Slash", "#": "Hash", NO_SEPARATOR: "One tag a cell"},
    ),
}
"""Each option's menu: its title, and the words for each value."""
SHEET_MENU = "Sheet"
LABELS_MENU = "Label columns, or one column of tags"
COLUMN_MENU = "Read the column"
ROLE_OPTIONS = {"number": "numeric", "category": "categorical", "text": "text", "ignored": "ignore"}

_VALUE = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+|True|False"""
_NAMES = "|".join([*FORMAT_MENUS, *ROLE_OPTIONS.values(), "sheet", "new_sheet", "labels", "n_labels"])
# What `mlosr.io.options.option` writes, with the verb before it.
_OPTION = re.compile(rf"\b([Pp]ass )?({_NAMES})(?:=({_VALUE}))? \(--[a-z-]+(?: (?:{_VALUE}))?\)")
_FROM_ZERO = re.compile(r"row (\d+)(?:, column (\d+))? \(counting from 0\)")


def for_page(message: str) -> str:
    """The message with a control in place of each keyword and flag, and with rows counted from 1."""
    message = message.replace(HOW_TO_CHOOSE, f"“{LABELS_MENU}”")
    return _FROM_ZERO.sub(_from_one, _OPTION.sub(_as_control, message))


def _as_control(match: re.Match[str]) -> str:
    verb = {"Pass ": "Choose ", "pass ": "choose "}.get(match[1], "")
    name, value = match[2], ast.literal_eval(match[3] or "None")
    if name in ROLE_OPTIONS.values():
        role = next(role for role, option in ROLE_OPTIONS.items() if option == name)
        column = "…" if value is None else repr(value)
        return f"{verb}“{COLUMN_MENU} {column} as {role}”"
    title, words = FORMAT_MENUS.get(name, (SHEET_MENU if name.endswith("sheet") else LABELS_MENU, {}))
    if value is None:
        return f"{verb}“{title}”"
    if name == "n_labels":
        return f"{verb}the {'first' if value > 0 else 'last'} {abs(value)} columns under “{title}”"
    return f"{verb}“{words.get(value, value)}” under “{title}”"


def _from_one(match: re.Match[str]) -> str:
    row = f"row {int(match[1]) + 1}"
    return f"{row}, column {int(match[2]) + 1}" if match[2] else row
