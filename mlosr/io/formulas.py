"""Text that a spreadsheet would run as a formula, and the apostrophe that keeps it text in a CSV file."""

import re

from mlosr.io.cells import is_number


def is_formula(text: str) -> bool:
    start = re.match(r"\s*([=+\-@])\s*\S", text)
    return start is not None and (start[1] == "=" or not is_number(text.strip()))


def escaped(text: str) -> str:
    """The text with an apostrophe before a formula, even one that has some, so that it can be undone."""
    return f"'{text}" if is_formula(text.lstrip("'")) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and is_formula(text.lstrip("'")) else text
