"""The controls that correct how a file is read, and the wording of options as controls."""

from collections.abc import Mapping
from typing import Any

from mlosr._core.wording import listed
from mlosr.experiment.settings.wording import SETTING_OF_ARGUMENT
from mlosr.io.inference.roles import ROLE_OPTIONS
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
    "encoder": ("Pictures by", {"dinov2": "Content", "colours": "Colours"}),
}
"""Each option's menu: its title, and the words for each value."""
SHEET_MENU = "Sheet"
LABELS_MENU = "Label columns, or one column of tags"
COLUMN_MENU = "Read the column"
DATE_MENU, ORDER_MENU, CUT_BOX = "Date column", "Order in dates", "New from"
DATE_ORDERS = {True: "Day first", False: "Month first"}


def as_control(option: str, value: Any) -> str | None:
    """The control that sets an option to this value, if the app has one."""
    # Only a scan of a file with several columns of dates proposes one, and then the page has this menu.
    if option == "date" and value:
        return f"“{DATE_MENU}”"
    if option in ROLE_OPTIONS:
        return f"“{COLUMN_MENU} {listed(value) if value else '…'} as {ROLE_OPTIONS[option]}”"
    if option in FORMAT_MENUS:
        title, words = FORMAT_MENUS[option]
        if value is not None and value not in words:
            return None
        choice = f"“{words[value]}”" if value is not None else ""
    elif option in ("sheet", "new_sheet"):
        title, choice = SHEET_MENU, value and f"“{value}”"
    elif option == "day_first":
        title, choice = ORDER_MENU, "" if value is None else f"“{DATE_ORDERS[value]}”"
    elif option == "since":
        title, choice = CUT_BOX, ""
    elif option == "labels":
        title, choice = LABELS_MENU, value and listed(value)
    elif option == "n_labels" and value:
        title, choice = LABELS_MENU, f"the {'first' if value > 0 else 'last'} {abs(value)} columns"
    else:
        return SETTING_OF_ARGUMENT.get(option)
    return f"{choice} under “{title}”" if choice else f"“{title}”"
