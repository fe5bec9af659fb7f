"""Inlining of JavaScript modules, style sheets and arrays, so that a page needs no other file."""

import base64
import re
from functools import cache
from pathlib import Path

import numpy as np

from mlosr._core.arrays import Array
from mlosr.drawing.colours import AS_CSS

FOLDER = Path(__file__).parent

_RELATIVE_IMPORT = re.compile(r'(?<=from ")\.[^"]+\.js(?=")')


@cache
def address(script: Path) -> str:
    """The module as a data URL. Scripts that import the same URL share its state."""
    source = _RELATIVE_IMPORT.sub(
        lambda found: address((script.parent / found[0]).resolve()), script.read_text(encoding="utf-8")
    )
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


def packed(values: Array) -> str:
    """An array encoded row by row for `unpack` in svg.js, losslessly, so that ties break as in Python."""
    return base64.b64encode(np.ascontiguousarray(values, dtype="<f8").tobytes()).decode()


@cache
def style_sheet(*own: Path) -> str:
    """The rules that all drawings share, and then those of these files."""
    return AS_CSS + "".join(sheet.read_text(encoding="utf-8") for sheet in (FOLDER / "style.css", *own))
