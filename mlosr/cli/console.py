"""What the commands show while they work."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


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
            lambda task, done: progress.update(bar, description=task, completed=done or 0, visible=True)
        ):
            yield


def printable(text: str) -> str:
    """Text from a file, quoted with escapes if it holds a character that a terminal would obey."""
    return text if text.isprintable() else repr(text)
