"""`mlosr lessons`."""

import warnings
from pathlib import Path

import click

from mlosr.cli.console import progress_bar


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file, as .html.",
)
@click.option(
    "--photographs", is_flag=True, help="Tell the story with photographs, which are downloaded once."
)
def lessons(output: Path, photographs: bool) -> None:
    """Write the story and the lessons as one HTML file.

    It opens in any browser, with no server and no network.
    """
    from mlosr._core.cache import StageCache, caching
    from mlosr._core.files import check_output, write_atomically
    from mlosr.offline.lessons import lessons_html

    check_output(output, [".html"], [])
    with (
        caching(StageCache(10**9)),
        progress_bar(),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        write_atomically(output, lessons_html(photographs=photographs))
