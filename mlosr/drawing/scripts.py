"""Inlining of JavaScript modules, style sheets and arrays, so that a page needs no other file."""

import base64
import re
from collections.abc import Callable, Iterable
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
    return _data_url(script, address)


def module_name(script: Path) -> str:
    """What the module is called in an `import_map`."""
    return script.resolve().relative_to(FOLDER.resolve().parents[1]).as_posix()


def import_map(modules: Iterable[Path]) -> dict[str, dict[str, str]]:
    """An import map of these modules and all that they import. It holds each once, unlike their addresses."""
    imports: dict[str, str] = {}

    def add(script: Path) -> str:
        if (name := module_name(script)) not in imports:
            imports[name] = _data_url(script, add)
        return name

    for module in modules:
        add(module)
    return {"imports": imports}


def _data_url(script: Path, name_of: Callable[[Path], str]) -> str:
    source = _RELATIVE_IMPORT.sub(
        lambda found: name_of((script.parent / found[0]).resolve()), script.read_text(encoding="utf-8")
    )
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


def packed(values: Array) -> str:
    """An array encoded row by row for `unpack` in svg.js, losslessly, so that ties break as in Python."""
    return base64.b64encode(np.ascontiguousarray(values, dtype="<f8").tobytes()).decode()


@cache
def style_sheet(*own: Path) -> str:
    """The rules that all drawings share, and then those of these files."""
    return AS_CSS + "".join(sheet.read_text(encoding="utf-8") for sheet in (FOLDER / "style.css", *own))
