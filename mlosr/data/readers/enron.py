"""Readable names for the label codes of enron."""

import re
from collections.abc import Iterable
from pathlib import Path

_ITEM = re.compile(r"^([1-4])\.(\d+) (.+?)(?: \(.*\))? *$", re.MULTILINE)


def describe_codes(codes: Iterable[str], categories: Path) -> tuple[str, ...]:
    """C.C9 is taken to be item 3.9 of the categories: the 53 codes match its 53 items."""
    descriptions = {}
    for section, item, description in _ITEM.findall(categories.read_text(encoding="utf-8")):
        letter = "ABCD"[int(section) - 1]
        descriptions[f"{letter}.{letter}{item}"] = description
    return tuple(f"{code} {descriptions[code]}" for code in codes)
