"""The `mlosr` command. Each command imports what it needs, so that --help is quick."""

import csv
import io
import json
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from mlosr.data.dataset import Dataset


class _Commands(click.Group):
    """Ends every failure that the user can mend with one line."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            raise click.UsageError(f"{error.format_message()} See '{command} --help'.") from None
        except MemoryError:
            raise click.ClickException("The data does not fit in memory. Use a smaller file.") from None
        except ValueError as error:
            from mlosr._core.checks import InputError

            if isinstance(error, InputError):
                raise click.ClickException(" ".join(str(error).splitlines())) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mlosr")
def main() -> None:
    """A workbench for multi-label data in which new labels turn up."""


@main.command()
@click.option("--address", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--detector",
    "own_detectors",
    multiple=True,
    metavar="MODULE:CLASS",
    help="Add your own detector. MODULE may be a file in this folder. Repeat to add several.",
)
def app(address: str, port: int | None, no_browser: bool, own_detectors: tuple[str, ...]) -> None:
    """Start the workbench."""
    from mlosr._core.locations import app_folder

    if not address.strip():
        raise click.BadParameter("it is empty, which would listen everywhere.", param_hint="--address")
    if own_detectors:
        from mlosr.experiments.detectors import OWN_DETECTORS_VARIABLE, own_methods

        own_methods(own_detectors)
        os.environ[OWN_DETECTORS_VARIABLE] = "\n".join(own_detectors)
    options = {
        "server.address": address,
        "browser.gatherUsageStats": "false",
        "server.showEmailPrompt": "false",
    }
    if address in ("0.0.0.0", "::"):
        # Streamlit would otherwise ask an outside service for this machine's public address.
        options["browser.serverAddress"] = "localhost"
    if port is not None:
        options["server.port"] = str(port)
    if no_browser:
        options["server.headless"] = "true"
    flags = [f"--{name}={value}" for name, value in options.items()]
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    try:
        # `python -m streamlit` in this very process: however mlosr is ended, no server outlives it.
        runpy.run_module("streamlit", run_name="__main__")
    except OSError as error:
        raise click.ClickException(
            f"The app cannot listen on {address} ({error.strerror}). Choose another --address or --port."
        ) from None


@main.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--all", "everything", is_flag=True, help="Fetch every set in the catalogue.")
def fetch(names: tuple[str, ...], everything: bool) -> None:
    """Download data sets for use offline.

    They go to the folder that MLOSR_DATA names, or else to your cache folder.
    """
    from mlosr._core.checks import InputError, check_choice
    from mlosr.data import download
    from mlosr.data.builtin import BUILT_IN
    from mlosr.data.catalogue import CATALOGUE

    if not names and not everything:
        raise click.ClickException(f"Pass --all, or name some of: {', '.join(CATALOGUE)}.")
    for name in names:
        if name not in BUILT_IN:
            check_choice("The data set", name, CATALOGUE)
    failed = False
    for name in dict.fromkeys([*names, *(CATALOGUE if everything else ())]):
        try:
            with _progress_bar():
                place = "built in" if name in BUILT_IN else download.fetch(name)
        except InputError as error:
            click.ClickException(str(error)).show()
            failed = True
        else:
            click.echo(f"{name}: {place}")
    if failed:
        sys.exit(1)


@main.command()
@click.argument("source", metavar="DATA")
@click.option("--labels", multiple=True, metavar="NAMES", help="The label columns, separated by commas.")
@click.option(
    "--n-labels", type=int, metavar="N", help="The first N columns are labels; -N means the last N."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(source: str, labels: tuple[str, ...], n_labels: int | None, as_json: bool) -> None:
    """Show how a data set or a file is read."""
    from mlosr.data.loading import load_dataset

    names = [name.strip() for row in csv.reader(labels, skipinitialspace=True) for name in row]
    with _progress_bar():
        data = load_dataset(source, labels=names if labels else None, n_labels=n_labels)
    counts = dict(zip(data.label_names, data.Y.sum(axis=0).tolist(), strict=True))
    n_rows, n_features = data.X.shape
    content = _content_digest(data)
    if as_json:
        summary = {"rows": n_rows, "features": n_features, "labels": counts, "digest": content}
        click.echo(json.dumps(summary, indent=2))
        return
    click.echo(f"{data.name}: {n_rows:,} rows, {n_features:,} features, {len(counts):,} labels")
    click.echo(f"digest: {content}\n\n{'rows':>9}  label")
    for label, count in counts.items():
        click.echo(f"{count:>9,}  {label if label.isprintable() else repr(label)}")


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Shows what the library reports, on standard error and only in a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    from mlosr._core.progress import listening

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=1, visible=False)
        with listening(
            lambda task, done: progress.update(bar, description=task, completed=done or 0, visible=True)
        ):
            yield


def _content_digest(data: "Dataset") -> str:
    """Covers names and values, but not the file's name or whether the numbers are stored densely."""
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from mlosr._core.digest import digest

    numbers, words = data.X, {}
    if isinstance(numbers, pd.DataFrame):
        for name, column in numbers.select_dtypes(exclude=["number", "bool"]).items():
            words[name] = [None if pd.isna(value) else str(value) for value in column]
        numbers = numbers.drop(columns=list(words)).to_numpy(dtype=np.float64)
    cells = sparse.csr_array(numbers, dtype=np.float64, copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    # NaN has many bit patterns.
    values = np.where(np.isnan(cells.data), np.nan, cells.data)
    layout = cells.indptr.astype(np.int64), cells.indices.astype(np.int64)
    return digest((data.feature_names, data.label_names, layout, values, words, data.Y))
