"""`mlosr fetch`."""

import sys

import click

from mlosr.cli.console import echo, progress_bar, with_flags


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--all", "everything", is_flag=True, help="Fetch every set in the catalogue.")
def fetch(names: tuple[str, ...], everything: bool) -> None:
    """Download data sets, or the encoders dinov2 (pictures) and minilm (texts), for use offline.

    They go to the folder that MLOSR_DATA names, or else to your cache folder.
    """
    from mlosr._core.checks import InputError, check_choice
    from mlosr.data import download
    from mlosr.data.builtin import BUILT_IN
    from mlosr.data.catalogue import CATALOGUE
    from mlosr.data.encoders import dinov2, minilm

    encoders = {dinov2.NAME: dinov2.FILES.fetch, minilm.NAME: minilm.fetch}
    if not names and not everything:
        raise click.ClickException(f"Pass --all, or name some of: {', '.join([*CATALOGUE, *encoders])}.")
    for name in names:
        if name not in BUILT_IN:
            check_choice("The data set", name, [*CATALOGUE, *encoders])
    failed = False
    for name in dict.fromkeys([*names, *(CATALOGUE if everything else ())]):
        try:
            with progress_bar():
                if name in BUILT_IN:
                    place = "built in"
                else:
                    place = str(encoders[name]() if name in encoders else download.fetch(name))
        except InputError as error:
            echo(f"Error: {with_flags(error.message)}", err=True)
            failed = True
        else:
            echo(f"{name}: {place}")
    if failed:
        sys.exit(1)
