"""The frames along every slider of a page, made beforehand."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.progress import reporting_as
from mlosr.frames import Frame, Frames
from mlosr.frames.text import plain
from mlosr.offline.document import ONE_AT_A_TIME, one_at_a_time

_TOO_LARGE = "On data this large, the sliders that need a new fit are left out of the file."


def table(
    frames: Frames, make: Callable[[Mapping[str, float]], Frame], names: Collection[str]
) -> list[list[Any]]:
    """The frames at these sliders' other stops, as store.js takes them. A fit that fails has none."""
    _, *wanted = one_at_a_time(frames.values, {name: frames.stops[name] for name in names})
    entries: list[list[Any]] = []
    for values in wanted:
        with reporting_as("Fitting along the sliders", len(entries) / len(wanted)):
            try:
                entries.append([values, make(values)])
            except InputError:
                entries.append([values, None])
    return entries


def cautions(said: Collection[str], approximations: Collection[str]) -> str:
    return plain(" ".join([*said, *(f"Approximated for size: {way}." for way in approximations)]))


def note(frames: Frames) -> str:
    return _TOO_LARGE if frames.is_large else ONE_AT_A_TIME
