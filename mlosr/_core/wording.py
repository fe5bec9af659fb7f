"""Numbers and names inside a sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: Sequence[str], at_most: int = 5) -> str:
    shown = ", ".join(map(excerpt, names[:at_most]))
    return shown if len(names) <= at_most else f"{shown} and {len(names) - at_most:,} more"
