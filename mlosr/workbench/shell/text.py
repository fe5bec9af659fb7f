"""Figures and names as Markdown."""

from mlosr._core.messages import worded
from mlosr._core.wording import counted
from mlosr.experiment.settings import Settings
from mlosr.frames.text import figure, percent, plain
from mlosr.workbench.shell.reading_controls import as_control

__all__ = ["beside", "figure", "message", "percent", "plain", "sample", "thinning"]


def message(text: str) -> str:
    """An error or a caution, in the app's terms and as plain text."""
    return plain(worded(text, as_control))


def beside(value: float, threshold: float, decimals: int, *, as_percent: bool = False) -> str:
    """The value as text, with enough decimals to tell it from zero and from the threshold."""
    for places in range(decimals, 16):
        rounded = round(float(value), places + 2 if as_percent else places)
        if (rounded > threshold) == (value > threshold) and (rounded or not as_percent):
            break
    return f"{rounded:.{places}{'%' if as_percent else 'f'}}"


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
    return "" if settings["split.protocol"] else ", ".join(changes)
