"""Settings as a JSON file, in which a setting's dotted name is its path."""

import json
from collections.abc import Iterator
from typing import Any

from mlosr._core.checks import InputError
from mlosr.experiment.settings import Settings

VERSION = 1

_REMEDY = "Download the settings from the app, under Take it away."


def to_json(settings: Settings) -> str:
    content: dict[str, Any] = {"version": VERSION}
    for name, value in settings.items():
        section, _, key = name.rpartition(".")
        if section not in ("learn", "pins") and value is not None:
            (content.setdefault(section, {}) if section else content)[key] = value
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def from_json(content: bytes, file_name: str) -> Settings:
    """The settings in a file. One that it leaves out has its default."""
    try:
        tree = json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"{file_name} is not JSON: {error.msg} in line {error.lineno}. {_REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file_name} is not JSON. {_REMEDY}") from error
    if not isinstance(tree, dict) or "version" not in tree:
        raise InputError(f'{file_name} is not a settings file, as it has no "version". {_REMEDY}')
    if (version := tree.pop("version")) != VERSION:
        raise InputError(
            f"{file_name} has version {version!r}, but this mlosr reads {VERSION}. Upgrade mlosr."
        )
    try:
        return Settings(dict(_dotted(tree)))
    except InputError as error:
        raise InputError(f"In {file_name}: {error}") from error


def _dotted(tree: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value
