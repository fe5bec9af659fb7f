"""`mlosr run`."""

import json
import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from mlosr.cli.console import echo, progress_bar, with_flags

if TYPE_CHECKING:
    from mlosr.experiment.settings import Settings
    from mlosr.experiment.uploads import Upload

_PARTS = ("slan", "lsmm", "detect")


@click.command()
@click.argument("file", type=click.File("rb"), metavar="SETTINGS.json")
@click.option(
    "--part",
    "parts",
    multiple=True,
    type=click.Choice(_PARTS),
    help="Run only this page. Repeat to run several.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, unrounded.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the per-row results, as .csv.",
)
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    help="The file or folder, if the settings are for an upload.",
)
def run(
    file: BinaryIO, data: Path | None, parts: tuple[str, ...], as_json: bool, output: Path | None
) -> None:
    """Print the app's tables for a settings file.

    SETTINGS.json is downloaded from the app, under Take it away.
    """
    import pandas as pd

    from mlosr._core.cache import StageCache, caching
    from mlosr._core.checks import InputError
    from mlosr._core.files import check_output, write_atomically
    from mlosr.experiment import Experiment
    from mlosr.experiment.export.tables import metric_tables, per_row
    from mlosr.experiment.settings.file import from_json
    from mlosr.experiment.settings.parameters import UPLOAD
    from mlosr.io.spreadsheets import to_csv

    if output:
        check_output(output, [".csv"], [Path(file.name), data])
    parts = parts or _PARTS
    settings = from_json(file.read(), file.name)
    if data and settings["data.name"] != UPLOAD:
        raise InputError(f"{file.name} is for {settings['data.name']}, not for an upload. Leave out --data.")
    upload = _as_upload(data, settings) if data else None
    # The models' warnings are among the remarks below.
    with (
        caching(StageCache(10**9)),
        progress_bar(),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        experiment = Experiment.open(settings, upload)
        if experiment.complaints:
            raise InputError(f"In {file.name}: {experiment.complaints[0]}")
        tables, remarks = metric_tables(experiment, parts)
        if output:
            write_atomically(output, to_csv(per_row(experiment, parts)))
    for remark in remarks:
        echo(f"Note: {with_flags(remark)}", err=True)
    if as_json:
        without_nan = {
            name: {
                row: {key: None if math.isnan(v) else v for key, v in scores.items()}
                for row, scores in table.items()
            }
            for name, table in tables.items()
        }
        echo(json.dumps(without_nan, indent=2))
        return
    for name, table in tables.items():
        echo(f"{name}\n{pd.DataFrame(table).T.to_string(float_format='{:.3f}'.format, na_rep='-')}\n")


def _as_upload(path: Path, settings: "Settings") -> "Upload":
    from mlosr.data.reading import read_file
    from mlosr.experiment.uploads import Upload, from_setting
    from mlosr.io.picture_folder import read_file_or_folder

    # With the app's guesses, as no option records some of them. The settings' digest vouches for the result.
    content = read_file_or_folder(path)
    options = from_setting(settings["data.reading"], content, path.name)
    return Upload(path.name, read_file(content, path.name, options, guess=True))
