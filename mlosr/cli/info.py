"""`mlosr info`."""

import dataclasses
import itertools
import json
from typing import TYPE_CHECKING, Any

import click

from mlosr.cli.console import echo, printable, progress_bar, warn, with_flags
from mlosr.cli.reading import reading_options

if TYPE_CHECKING:
    from mlosr.io.options import ReadOptions

_LONGEST_RUN_SHOWN = 12


@click.command()
@click.argument("source", metavar="DATA")
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def info(source: str, options: "ReadOptions", as_json: bool) -> None:
    """Show how a data set or a file is read.

    DATA is a set's name, such as yeast, a file, or a folder of pictures. A name takes no options,
    except --encoder for image.
    """
    from mlosr.data.content_digest import content_digest
    from mlosr.data.loading import is_named, load_named, read_path

    with progress_bar():
        reading = None if is_named(source) else read_path(source, options)
        data = reading.data if reading else load_named(source, options)
    summary: dict[str, Any] = {
        "rows": data.X.shape[0],
        "features": data.X.shape[1],
        "labels": dict(zip(data.label_names, data.Y.sum(axis=0).tolist(), strict=True)),
        "digest": reading.digest if reading else content_digest(data),
        "columns": [dataclasses.asdict(column) for column in reading.columns] if reading else [],
        "notes": list(map(with_flags, reading.notes)) if reading else [],
    }
    echo(json.dumps(summary, indent=2) if as_json else _as_text(data.name, summary))
    for warning in reading.warnings if reading else ():
        warn(warning)


def _as_text(name: str, summary: dict[str, Any]) -> str:
    labels = summary["labels"]
    lines = [
        f"{name}: {summary['rows']:,} rows, {summary['features']:,} features, {len(labels):,} labels",
        f"digest: {summary['digest']}",
    ]
    if summary["columns"]:
        lines += ["", f"{'role':<9}{'missing':>9}  column", *_column_lines(summary["columns"])]
    lines += ["", f"{'rows':>9}  label", *(f"{n:>9,}  {printable(label)}" for label, n in labels.items())]
    if summary["notes"]:
        lines += ["", *(f"Note: {note}" for note in summary["notes"])]
    return "\n".join(lines)


def _column_lines(columns: list[dict[str, Any]]) -> list[str]:
    """A long run of columns with one role takes one line."""
    lines = []
    for role, group in itertools.groupby(columns, key=lambda column: column["role"]):
        run = list(group)
        if len(run) > _LONGEST_RUN_SHOWN:
            name = f"{printable(run[0]['name'])} to {printable(run[-1]['name'])}"
            run = [{"name": name, "why": f"{len(run):,} columns", "n_gaps": sum(c["n_gaps"] for c in run)}]
        lines += [f"{role:<9}{c['n_gaps']:>9,}  {printable(c['name'])} ({c['why']})" for c in run]
    return lines
