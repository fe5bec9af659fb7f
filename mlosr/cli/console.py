"""Terminal output, with control characters escaped so that text from a file cannot act on the terminal."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from mlosr._core.messages import as_flag, worded

# Control characters except the line feed, and the marks that reorder the rest of a line.
_OBEYED = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def echo(text: str, *, err: bool = False) -> None:
    """Prints lines, on standard error if `err`. Every command prints through this."""
    click.echo(escaped(text), err=err)  # noqa: TID251


def warn(message: str) -> None:
    echo(f"Warning: {with_flags(message)}", err=True)


def with_flags(message: str) -> str:
    """An error or a note, with only the remedies for which the running command has flags or settings."""
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    flags = {
        flag for option in root.command.commands[root.invoked_subcommand or ""].params for flag in option.opts
    }

    def wording(option: str, value: Any) -> str | None:
        if as_flag(option, None) in flags:
            return as_flag(option, value)
        if root.invoked_subcommand != "run":
            return None
        from mlosr.experiment.settings.wording import SETTING_OF_ARGUMENT

        return SETTING_OF_ARGUMENT.get(option)

    return worded(message, wording)


def escaped(text: str) -> str:
    """The lines, with each control character written as a Python escape."""
    return _OBEYED.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Shows what the library reports, on standard error and only in a terminal."""
    if not (sys.stderr.isatty() or os.environ.get("FORCE_COLOR")):
        yield
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    from mlosr._core.progress import listening

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True) as progress:
        bar = progress.add_task("", total=1, visible=False)
        with listening(
            lambda task, done: progress.update(
                bar, description=escaped(task), completed=done or 0, visible=True
            )
        ):
            yield


def printable(text: str) -> str:
    """A name from a file, for a list: quoted with escapes if it holds a line break or anything unseen."""
    return text if text.isprintable() else repr(text)
