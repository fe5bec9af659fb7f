"""Figures and names in the Markdown of a sentence. drawing/formats.js writes figures alike."""

import math
import re
from collections.abc import Mapping


def plain(text: str) -> str:
    """Text from the data or the address, kept from being read as Markdown, HTML, a link or an emoji."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Addresses are made into links even when escaped, unless something invisible breaks them.
    return re.sub(r"(\\:(?=\\/|\w+\\:)|\\@|(?<=www)\\\.)", "\\1\u2060", escaped, flags=re.IGNORECASE)


def percent(share: float) -> str:
    """A whole percentage, which is 0% only for none and 100% only for all."""
    shown = f"{share:.0%}"
    if shown == "0%" and share > 0:
        return "under 1%"
    return "over 99%" if shown == "100%" and share < 1 else shown


def figure(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3f}"


def filled(template: str, words: Mapping[str, str]) -> str:
    """The template with each {field} replaced. Braces in a name are no field, as `plain` escapes them."""
    return re.sub(r"\{(\w+)\}", lambda field: words[field[1]], template)
