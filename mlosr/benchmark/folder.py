"""A benchmark's folder, format version 1: its settings, a file for each finished cell, and the tables."""

import dataclasses
import json
import math
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.files import looking_at, write_atomically, writing
from mlosr.benchmark.cells import Cell
from mlosr.data.catalogue import CATALOGUE

VERSION = 1

_SETTINGS = "benchmark.json"


def read_settings(folder: Path) -> dict[str, Any] | None:
    """The folder's settings, or None if it is new or empty."""
    path = folder / _SETTINGS
    with looking_at(folder):
        if not path.is_file():
            is_in_use = folder.is_dir() and any(one.suffix != ".part" for one in folder.iterdir())
            if is_in_use or folder.is_file():
                raise InputError(
                    f"{folder} holds something other than a benchmark. Choose a new or empty folder."
                )
            return None
        content = path.read_bytes()
    try:
        settings = json.loads(content)
        found = settings["version"]
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged. Restore it, or choose a new folder.") from error
    if found != VERSION:
        raise InputError(
            f"{folder} has format version {found!r}, but this mlosr reads {VERSION}. Upgrade mlosr."
        )
    return settings


def open_folder(folder: Path, wanted: dict[str, Any]) -> list[Cell]:
    """Starts the folder, or checks that it is the same experiment. Returns the cells that it holds."""
    if (settings := read_settings(folder)) is None:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        _write(folder / _SETTINGS, {"version": VERSION, **wanted})
        return []
    remedy = "Only methods can be added to a folder; choose a new one."
    for name in ("protocol", "repeats", "seed"):
        if settings[name] != wanted[name]:
            raise InputError(f"{folder} was run with {name} {settings[name]}, not {wanted[name]}. {remedy}")
    for name, content in wanted["datasets"].items():
        if settings["datasets"].get(name) != content:
            difference = "other content in" if name in settings["datasets"] else "no data set"
            raise InputError(f"{folder} was run with {difference} {name}. {remedy}")
    cells = {path: cell for path in sorted(folder.glob("cells/*.json")) if (cell := _read_cell(path))}
    redefined = _redefined(folder, settings.get("methods", {}), wanted.get("methods", {}), cells.values())
    for path in [path for path, cell in cells.items() if cell.method in redefined]:
        with writing(path):
            path.unlink()
        del cells[path]
    # A file may have moved since.
    changes: dict[str, Any] = {
        name: settings.get(name, {}) | wanted[name]
        for name in ("files", "methods", "catalogue_names")
        if name in wanted
    }
    if "reference" in wanted:
        changes["reference"] = wanted["reference"]
    if settings | changes != settings:
        _write(folder / _SETTINGS, settings | changes)
    return list(cells.values())


def catalogue_names(settings: dict[str, Any]) -> dict[str, str | None]:
    """The entry with whose steps each data set was begun, so that all its cells stay comparable."""
    # Release 0.1.0 recorded none, and went by the name.
    by_name = {name: name if name in CATALOGUE else None for name in settings.get("datasets", {})}
    return by_name | settings.get("catalogue_names", {})


def methods_in(folder: Path) -> set[str]:
    return {cell.method for cell in map(_read_cell, folder.glob("cells/*.json")) if cell}


def _redefined(folder: Path, kept: dict[str, Any], wanted: dict[str, Any], cells: Iterable[Cell]) -> set[str]:
    """The names that come back as other methods. That is refused unless all their cells have failed."""
    with_figures = {cell.method for cell in cells if not cell.error}
    redefined = set()
    for name, method in wanted.items():
        # Release 0.1.0 kept no definitions, and ran only our methods and classes without arguments.
        before = [kept[name]["definition"]] if name in kept else [name, f"{name}()"]
        if method["definition"] in before:
            continue
        if name in with_figures:
            raise InputError(
                f"In {folder}, {name} was run as {before[0]}, not {method['definition']}. "
                "Give this one another name, or choose a new folder."
            )
        redefined.add(name)
    return redefined


def save_cell(folder: Path, cell: Cell) -> None:
    # The digest keeps names apart that differ only in case, or in what a file's name cannot hold.
    name = re.sub(r"[^A-Za-z0-9-]+", "-", f"{cell.dataset[:40]}--{cell.method[:40]}--{cell.split}")
    lines = [
        {metric: None if math.isnan(value) else value for metric, value in line.items()}
        for line in cell.lines
    ]
    with writing(folder / "cells"):
        (folder / "cells").mkdir(exist_ok=True)
    path = folder / "cells" / f"{name}--{digest((cell.dataset, cell.method))[:8]}.json"
    _write(path, dataclasses.asdict(cell) | {"lines": lines, "mlosr": version("mlosr")})


def _read_cell(path: Path) -> Cell | None:
    """A stored cell, or None if a power cut left it unreadable, so that it is run again."""
    try:
        content = json.loads(path.read_bytes())
        lines = [
            {name: math.nan if v is None else v for name, v in line.items()} for line in content["lines"]
        ]
        return Cell(
            content["dataset"],
            content["method"],
            content["split"],
            lines,
            content["seconds"],
            content["error"],
        )
    except (ValueError, TypeError, KeyError):
        return None


def _write(path: Path, content: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(content, indent=1).encode())
