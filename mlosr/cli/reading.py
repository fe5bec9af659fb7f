"""The flags that say how a file is read."""

import csv
import functools
import inspect
from collections.abc import Callable
from typing import Any

import click

_NAME_LISTS = {
    "labels": "The label columns, or the one column of tags. Separate names with commas.",
    "text": "Columns to read as free text.",
    "ignore": "Columns to leave out.",
    "categorical": "Columns to read as categories.",
    "numeric": "Columns to read as numbers.",
    "date": "The column of the rows' dates, where several could be.",
}
_VALUES: dict[str, dict[str, Any]] = {
    "n_labels": {"type": int, "metavar": "N", "help": "The first N columns are labels; -N means the last N."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "header": {"default": None, "help": "Whether the first row names the columns."},
    "skip_rows": {"type": int, "metavar": "N", "help": "How many lines stand above the table."},
    "delimiter": {"metavar": "CHAR", "help": "The character between cells, or 'tab'."},
    "decimal": {"metavar": "CHAR", "help": "The decimal mark: '.' or ','."},
    "encoding": {"metavar": "NAME", "help": "The encoding of a text file, such as cp1251."},
    "tag_separator": {"metavar": "TEXT", "help": "What stands between tags, or 'space', or 'none'."},
}
_TEXT_ENCODER = "minilm"
_FOR_PICTURES = "Compare pictures by what is in them (dinov2, the default for your own) or by their colours."
_FOR_TEXTS = " With minilm, compare English texts by meaning as well as by words."


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags to a command, which gets them as one argument, `options: ReadOptions`.

    If the command has an argument `encoder`, --encoder may also name the one for texts, which goes there.
    """
    takes_texts = "encoder" in inspect.signature(command).parameters

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        from mlosr.io.options import ReadOptions

        given = {name: _split(values) for name in _NAME_LISTS if (values := arguments.pop(name))}
        encoder = arguments.pop("encoder")
        given["encoder"] = None if encoder == _TEXT_ENCODER else encoder
        if takes_texts:
            arguments["encoder"] = encoder if encoder == _TEXT_ENCODER else None
        command(options=ReadOptions(**given, **{name: arguments.pop(name) for name in _VALUES}), **arguments)

    lists = {name: {"multiple": True, "metavar": "NAMES", "help": text} for name, text in _NAME_LISTS.items()}
    flags: dict[str, dict[str, Any]] = {"labels": {}, "n_labels": {}} | lists | _VALUES
    flags["encoder"] = {
        "type": click.Choice(["dinov2", "colours", *[_TEXT_ENCODER] * takes_texts]),
        "help": _FOR_PICTURES + _FOR_TEXTS * takes_texts,
    }
    for name, settings in reversed(flags.items()):
        flag = "--header/--no-header" if name == "header" else f"--{name.replace('_', '-')}"
        click.option(flag, name, **settings)(with_options)
    return with_options


def _split(values: tuple[str, ...]) -> Any:
    rows = csv.reader((" ".join(value.splitlines()) for value in values), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row)
