"""Numbers and names inside a sentence."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 row", "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def excerpt(text: str) -> str:
    """The text in quotes, cut to 40 characters."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: Sequence[str], at_most: int = 5) -> str:
    """The first few names in quotes, and how many more there are."""
    shown = ", ".join(map(excerpt, names[:at_most]))
    return shown if len(names) <= at_most else f"{shown} and {len(names) - at_most:,} more"
