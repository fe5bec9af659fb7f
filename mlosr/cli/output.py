"""The file that -o names."""

from collections.abc import Sequence
from pathlib import Path

import click


def check_output(output: Path, suffixes: Sequence[str], inputs: Sequence[Path | None]) -> None:
    """Call it before the work, so that a slip costs neither the wait nor one of the `inputs`."""
    from mlosr._core.files import looking_at

    if output.suffix.lower() not in suffixes:
        raise click.ClickException(
            f"{output} is not a kind of file that -o writes. End its name in {' or '.join(suffixes)}."
        )
    with looking_at(output):
        if not output.parent.is_dir():
            raise click.ClickException(
                f"There is no folder {output.parent}. Make it, or choose another for -o."
            )
        is_there = output.exists()
    for path in filter(None, inputs):
        with looking_at(path):
            if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
                raise click.ClickException(
                    f"{output} is inside {path}, which must hold one table at most. Choose another folder."
                )
            if is_there and path.exists() and output.samefile(path):
                raise click.ClickException(
                    f"{output} is one of the files being read. Choose another name for -o."
                )
