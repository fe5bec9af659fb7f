"""Figures and names as Markdown."""

import math
import re


def plain(text: str) -> str:
    """Text from the data or the address, kept from being read as Markdown, HTML, a link or an emoji."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Addresses are made into links even when escaped, unless something invisible breaks them.
    return re.sub(r"(\\:(?=\\/|\w+\\:)|\\@|(?<=www)\\\.)", "\\1\u2060", escaped, flags=re.IGNORECASE)


def figure(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sample(shown: int, total: int, noun: str) -> str:
    return (
        f"All {count(total, noun)}"
        if shown == total
        else f"A sample of {shown:,} of the {count(total, noun)}"
    )
