"""A drawing's rows, and the text that holds them in a link.

A row is three whole numbers: x, y, and its labels as bits. A, B and C are 1, 2 and 4, and the unknown label
is 8. The text is the number of rows, by which a link that was cut short is noticed, then a letter a number.
"""

import re
from string import ascii_letters

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr.experiment.settings.lessons import PLANE_SIZE

KNOWN_LABELS = ("A", "B", "C")
UNKNOWN_BIT = 1 << len(KNOWN_LABELS)
MAX_ROWS = 300

_COORDINATE, _LABELS = ascii_letters[:PLANE_SIZE], ascii_letters[1 : 2 * UNKNOWN_BIT]
_DRAWING = re.compile(rf"([0-9]{{1,9}})((?:[{_COORDINATE}]{{2}}[{_LABELS}])*)")


def to_text(rows: Array) -> str:
    return f"{len(rows)}{''.join(ascii_letters[number] for number in np.ravel(rows))}"


def from_text(text: str) -> Array:
    """The rows, of shape (n_rows, 3), or an InputError."""
    found = _DRAWING.fullmatch(text)
    if not found or len(found[2]) != 3 * int(found[1]):
        raise InputError("The link's drawing was cut short or altered. Copy the whole link again.")
    if int(found[1]) > MAX_ROWS:
        raise InputError(
            f"The link's drawing has {int(found[1]):,} rows, but the plane holds {MAX_ROWS}. "
            "Paint a smaller one."
        )
    return np.array([ascii_letters.index(letter) for letter in found[2]], dtype=np.int64).reshape(-1, 3)
