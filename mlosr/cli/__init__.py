"""The `mlosr` command. Each command imports what it needs, so that --help is quick."""

import io
import sys
import warnings
from typing import Any

import click

from mlosr.cli import app, benchmark, fetch, info, lessons, run, scan
from mlosr.cli.console import escaped, warn, with_flags


class _Commands(click.Group):
    """The group of commands. It prints a user's mistake as one line, without a traceback."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            raise click.UsageError(f"{escaped(error.format_message())} See '{command} --help'.") from None
        except click.ClickException as error:
            raise click.ClickException(escaped(error.format_message())) from None
        except MemoryError:
            raise click.ClickException("The data does not fit in memory. Use a smaller file.") from None
        except ValueError as error:
            from mlosr._core.checks import InputError

            if isinstance(error, InputError):
                lines = with_flags(error.message).splitlines()
                raise click.ClickException(escaped(" ".join(lines))) from None
            raise


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    warn(str(message))


@click.group(
    cls=_Commands,
    commands=[
        app.app,
        fetch.fetch,
        info.info,
        lessons.lessons,
        run.run,
        scan.scan,
        benchmark.benchmark,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mlosr")
def main() -> None:
    """A workbench for multi-label data in which new labels turn up."""
