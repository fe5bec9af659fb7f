"""`mlosr scan`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlosr.cli.console import echo, printable, progress_bar
from mlosr.cli.reading import reading_options

if TYPE_CHECKING:
    from mlosr.detection.scan import Candidate
    from mlosr.io.options import ReadOptions
    from mlosr.workbench.scan.run import Findings, Pair

_FILE = click.Path(dir_okay=False, path_type=Path)
_FILE_OR_FOLDER = click.Path(path_type=Path)


@click.command()
@click.argument("labelled", type=_FILE_OR_FOLDER)
@click.argument("new", type=_FILE_OR_FOLDER, required=False)
@reading_options
@click.option(
    "--blank-is-new", is_flag=True, help="With one file: the rows without a label are the new ones."
)
@click.option("--new-sheet", metavar="NAME", help="The sheet of NEW, if it is a workbook.")
@click.option(
    "--encoder", type=click.Choice(["minilm"]), help="Compare English texts by meaning as well as by words."
)
@click.option(
    "--false-alarm-rate",
    type=click.FloatRange(0, 1),
    default=0.1,
    show_default=True,
    metavar="SHARE",
    help="The share of known rows that may be flagged.",
)
@click.option(
    "--check",
    is_flag=True,
    help="Also hide some of LABELLED's own labels in turn, to see how well this works.",
)
@click.option("-o", "--output", type=_FILE, help="Write the new rows with their scores, as .csv or .xlsx.")
def scan(
    labelled: Path,
    new: Path | None,
    options: "ReadOptions",
    blank_is_new: bool,
    new_sheet: str | None,
    encoder: str | None,
    false_alarm_rate: float,
    check: bool,
    output: Path | None,
) -> None:
    """Find the rows of NEW that have a label which LABELLED lacks.

    LABELLED is a file of labelled rows, and NEW a file with the same features; or each is a folder or zip of
    pictures. The options for reading apply to both, except --sheet.
    """
    from mlosr._core.files import check_output, write_whole
    from mlosr.data.feature_columns import has_text
    from mlosr.io.spreadsheets import to_csv, to_excel
    from mlosr.review.decisions import Decisions
    from mlosr.workbench.scan.rehearsal import TOP, rehearse
    from mlosr.workbench.scan.run import scan_pair
    from mlosr.workbench.scan.standing import Standing

    if (new is None) != blank_is_new:
        raise click.UsageError("Give either a second file or --blank-is-new.")
    if blank_is_new and new_sheet is not None:
        raise click.UsageError("--new-sheet needs a second file. For the one file, use --sheet.")
    if output:
        check_output(output, [".csv", ".xlsx"], [labelled, new])
    with progress_bar():
        pair = _read(labelled, new, options, new_sheet)
        if encoder and not has_text(pair.labelled.X):
            echo("Note: no feature is free text, so --encoder changes nothing.", err=True)
        findings = scan_pair(pair, encoder)
        if output:
            convert = to_excel if output.suffix.lower() == ".xlsx" else to_csv
            write_whole(output, convert(Standing(pair, findings, Decisions()).annotated(false_alarm_rate)))
    _report(findings, false_alarm_rate)
    if check:
        with progress_bar():
            trials = rehearse(pair.labelled, encoder)
        echo(f"\nWith one of your own labels hidden:\n  found  top {TOP}  AUROC  label")
        for trial in trials:
            found = "yes" if trial.found else "no"
            echo(f"{found:>7}{trial.top_precision:>8.0%}{trial.auroc:>7.2f}  {trial.label!r}")


def _read(path: Path, new: Path | None, options: "ReadOptions", new_sheet: str | None) -> "Pair":
    from mlosr.workbench.scan.run import Pair

    pair = Pair.of_paths(path, new, options, new_sheet)
    for reading in dict.fromkeys([pair.labelled_file, pair.batch_file]):
        for note in reading.notes:
            echo(f"Note on {reading.data.name}: {note}", err=True)
    return pair


def _report(findings: "Findings", rate: float) -> None:
    from mlosr.detection import summary

    scan = findings.scan
    for column in findings.separating:
        echo(
            f"Warning: the column {column!r} alone tells the new rows from the labelled ones, "
            "which spoils the result. Unless it marks a new label, leave it out with --ignore.",
            err=True,
        )
    for caution in scan.cautions:
        echo(f"Warning: {caution}", err=True)
    for way in scan.approximations:
        echo(f"Note: approximated for size, with {way}.", err=True)
    echo(f"{summary.headline(scan)} {summary.detail(scan)}")
    echo(f"{findings.flag_counts(rate)}.")
    candidates, leads = summary.numbered(scan)
    _list_groups("Candidate", candidates)
    if scan.shifts:
        echo(f"\n{summary.SHIFTS}:")
    for shift in scan.shifts:
        echo(f"{printable(shift.label)} {summary.change(shift)} (p = {shift.p_value:.2g})")
    if leads:
        echo(f"\n{summary.LEADS}. {summary.ABOUT_LEADS}")
    _list_groups("Lead", leads)


def _list_groups(kind: str, groups: dict[int, "Candidate"]) -> None:
    for number, group in groups.items():
        names = ", ".join(map(printable, group.top_features))
        likeness = f"; most like {printable(group.nearest_label)}" if group.nearest_label else ""
        echo(f"{kind} {number}, {len(group.rows):,} rows: {names} (p = {group.p_value:.2g}{likeness})")
