"""`mlosr scan`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlosr.cli.console import echo, printable, progress_bar, warn, with_flags
from mlosr.cli.reading import reading_options
from mlosr.cli.scan.decisions import parse_decisions

if TYPE_CHECKING:
    from mlosr.io.options import ReadOptions

_NEEDS_REVIEW = 3
_WHICH_ROWS = "Give either a second file or --blank-is-new or --since."

_FILE = click.Path(dir_okay=False, path_type=Path)
_FILE_OR_FOLDER = click.Path(path_type=Path)


@click.command()
@click.argument("labelled", type=_FILE_OR_FOLDER)
@click.argument("new", type=_FILE_OR_FOLDER, required=False)
@reading_options
@click.option(
    "--blank-is-new", is_flag=True, help="With one file: the rows without a label are the new ones."
)
@click.option(
    "--since", metavar="DATE", help="With one dated file: the rows from this date on are the new ones."
)
@click.option(
    "--day-first/--no-day-first",
    default=None,
    help="Whether 01/02/2025 is in February, where the dates do not show it.",
)
@click.option("--new-sheet", metavar="NAME", help="The sheet of NEW, if it is a workbook.")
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
@click.option("--report", type=_FILE, help="Write a report to pass on, as one .html file.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option(
    "--review", "saved_review", type=_FILE, help="Load a saved review, of this batch or an earlier one."
)
@click.option(
    "--accept", multiple=True, metavar="N,N=LABEL", help="Give these groups' rows a label. Repeatable."
)
@click.option(
    "--dismiss", multiple=True, metavar="N,N", help="Say that these groups are no label. Repeatable."
)
@click.option(
    "--with-older",
    is_flag=True,
    help="Also give each accepted label to the older labelled rows that look like its topic.",
)
@click.option("--save-review", type=_FILE, help="Write the decisions, as .json.")
@click.option("--save-labelled", type=_FILE, help="Write LABELLED with the accepted rows added.")
@click.option(
    "--exit-code",
    is_flag=True,
    help="Exit with 3 if a topic that stands out is neither accepted nor dismissed.",
)
def scan(
    labelled: Path,
    new: Path | None,
    options: "ReadOptions",
    blank_is_new: bool,
    since: str | None,
    day_first: bool | None,
    new_sheet: str | None,
    encoder: str | None,
    false_alarm_rate: float,
    check: bool,
    output: Path | None,
    report: Path | None,
    as_json: bool,
    saved_review: Path | None,
    accept: tuple[str, ...],
    dismiss: tuple[str, ...],
    with_older: bool,
    save_review: Path | None,
    save_labelled: Path | None,
    exit_code: bool,
) -> None:
    """Find the topics in NEW that LABELLED lacks.

    LABELLED is a file of labelled rows, and NEW a file with the same features; or each is a folder or zip of
    pictures. The options for reading apply to both, except --sheet.
    """
    from mlosr.cli.scan import printing
    from mlosr.detection import summary
    from mlosr.scan.check import hide_labels_in_turn
    from mlosr.scan.inputs import read_files, saved_cut
    from mlosr.scan.outputs import OutputPaths
    from mlosr.scan.review import scan_files

    n_ways = (new is not None) + blank_is_new + (since is not None)
    if n_ways > 1 or not (n_ways or saved_review):
        raise click.UsageError(_WHICH_ROWS)
    if with_older and not accept:
        raise click.UsageError("--with-older needs a topic to go by. Give --accept.")
    if new is None and new_sheet is not None:
        raise click.UsageError("--new-sheet needs a second file. For the one file, use --sheet.")
    if save_labelled and not (accept or saved_review):
        raise click.UsageError("--save-labelled needs rows to add. Give --accept or --review.")
    decisions = parse_decisions(accept, dismiss)
    outputs = OutputPaths(review=save_review, labelled=save_labelled, rows=output, report=report)
    outputs.check([labelled, new])

    with progress_bar():
        files = read_files(labelled, new, options, new_sheet, saved_review)
        outputs.check([], files[0])
        if saved_review and not n_ways:
            if not (cut := saved_cut(saved_review, files[0])):
                raise click.UsageError(f"{saved_review.name} holds no cut of {labelled.name}. {_WHICH_ROWS}")
            since, day_first = cut.since, cut.day_first if day_first is None else day_first
        review = scan_files(*files, since=since, day_first=day_first, encoder=encoder, warn=False)
        printing.notes(review.state)
        if saved_review:
            echo(review.load(saved_review), err=True)
        for numbers, label in decisions:
            if label is None:
                review.dismiss(numbers)
            else:
                review.accept(numbers, label)
                for number in numbers if with_older else ():
                    review.tick_older(summary.groups(review.scan)[number].older_rows, label)
        state = review.state
        written = review.save_all(**vars(outputs), false_alarm_rate=false_alarm_rate)

    for note in state.kept_file.notes if save_labelled else ():
        echo(f"Note on the kept file: {with_flags(note)}", err=True)
    for caution in review.cautions:
        warn(caution)
    if not as_json:
        printing.result(state, false_alarm_rate)
    for path in written:
        echo(f"Wrote {printable(str(path))}.", err=as_json)
    if not as_json:
        printing.next_step(state, is_kept=bool(save_labelled), is_remembered=bool(save_review))
    with progress_bar():
        trials = hide_labels_in_turn(state.pair.tagged, encoder) if check else None
    if as_json:
        printing.as_json(state, false_alarm_rate, trials)
    elif trials:
        printing.trials(trials)
    if exit_code and state.needs_review():
        click.get_current_context().exit(_NEEDS_REVIEW)
