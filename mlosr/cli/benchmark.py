"""`mlosr benchmark`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlosr.cli.console import echo, progress_bar, warn
from mlosr.cli.reading import reading_options

if TYPE_CHECKING:
    from mlosr.io.options import ReadOptions


@click.command()
@click.argument("protocol", type=click.Choice(["slan", "lsmm"]))
@click.option(
    "--datasets",
    metavar="LIST",
    help="Names or files, separated by commas. By default the folder's, or else the paper's.",
)
@click.option(
    "--methods",
    metavar="LIST",
    help="Names or module:Class, separated by commas, as in 'SLAN,tight=SLAN(tau=0.5),mine.py:Mine(k=5)'. "
    "By default the paper's.",
)
@click.option(
    "--reference",
    metavar="NAME",
    help="The method that the others are tested against. By default the folder's, or else the paper's.",
)
@click.option(
    "--repeats",
    type=int,
    help="SLAN's random splits, or how many of LSMM's ten folds. By default the folder's, or else 10.",
)
@click.option("--seed", type=int, help="The random seed. By default the folder's, or else 0.")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder to fill or resume.",
)
@click.option("--retry-failed", is_flag=True, help="Run the folder's failed cells again.")
@click.option("--jobs", type=int, default=-1, help="Processes to use. By default one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
@reading_options
def benchmark(
    protocol: str,
    datasets: str | None,
    methods: str | None,
    reference: str | None,
    repeats: int | None,
    seed: int | None,
    output: Path,
    retry_failed: bool,
    jobs: int,
    scheduler: str | None,
    options: "ReadOptions",
) -> None:
    """Run the SLAN or the LSMM paper's experiment.

    A cell is one method on one split of one data set. Finished cells are kept in DIR and are not run again.
    The options for reading apply to the files among --datasets.
    """
    from mlosr.benchmark.notation import split_methods
    from mlosr.benchmark.runner import run_benchmark

    with progress_bar():
        splits = run_benchmark(
            protocol,
            datasets=_with_files_read(_split(datasets), options),
            methods=split_methods(methods or ""),
            reference=reference,
            repeats=repeats,
            random_state=seed,
            folder=output,
            retry_failed=retry_failed,
            n_jobs=jobs,
            scheduler=scheduler,
        )
    echo(f"The results are in {output / 'results.csv'}, and beside the published ones in comparison.md.")
    failed = splits[splits["error"].notna()]
    for (dataset, method), cells in failed.groupby(["dataset", "method"]):
        error = " ".join(cells["error"].iloc[0].split())
        echo(f"Error: {method} failed on {len(cells)} split(s) of {dataset}: {error}", err=True)
    if len(failed):
        sys.exit(1)


def _with_files_read(sources: list[str], options: "ReadOptions") -> list[Any]:
    from mlosr.benchmark.sources import read_source
    from mlosr.data.loading import is_named
    from mlosr.io.options import ReadOptions

    if all(map(is_named, sources)) and options != ReadOptions():
        raise click.UsageError("The options for reading need a file among --datasets.")
    return [source if is_named(source) else read_source(source, options, warn) for source in sources]


def _split(names: str | None) -> list[str]:
    return [name.strip() for name in (names or "").split(",") if name.strip()]
