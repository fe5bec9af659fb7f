"""Figures and names as Markdown."""

import math
import re

from mlosr._core.wording import counted
from mlosr.workbench.settings import Settings


def plain(text: str) -> str:
    """Text from the data or the address, kept from being read as Markdown, HTML, a link or an emoji."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
    # Addresses are made into links even when escaped, unless something invisible breaks them.
    return re.sub(r"(\\:(?=\\/|\w+\\:)|\\@|(?<=www)\\\.)", "\\1\u2060", escaped, flags=re.IGNORECASE)


def figure(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3f}"


def sample(shown: int, total: int, noun: str) -> str:
    return (
        f"All {counted(total, noun)}"
        if shown == total
        else f"A sample of {shown:,} of the {counted(total, noun)}"
    )


def thinning(settings: Settings) -> str:
    """How the Data page's controls thin the test rows, or nothing if they do not."""
    changes = []
    if settings["split.new_share"] < 1:
        changes.append(f"at most {100 * settings['split.new_share']:g}% new")
    if settings["split.drift"]:
        changes.append(f"drift {settings['split.drift']:g}")
    if settings["split.protocol"] or not changes:
        return ""
    return f"Test rows: {', '.join(changes)}. Set on the Data page."
