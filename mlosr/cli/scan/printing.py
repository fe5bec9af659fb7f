"""What `mlosr scan` prints."""

import json
import math
from dataclasses import asdict

from mlosr._core.wording import counted
from mlosr.cli.console import echo, printable, with_flags
from mlosr.detection import summary
from mlosr.detection.scan import Candidate
from mlosr.scan.check import TOP, HiddenLabelTrial
from mlosr.scan.report import as_dict
from mlosr.scan.state import ReviewState


def notes(state: ReviewState) -> None:
    pair = state.pair
    for reading in pair.files:
        for note in reading.notes:
            if note not in reading.warnings:
                echo(f"Note on {reading.data.name}: {with_flags(note)}", err=True)
    if state.findings.encoder and not pair.has_text:
        echo("Note: no feature is free text, so --encoder changes nothing.", err=True)
    if said := pair.compared.sentence():
        echo(f"Note: {said}", err=True)
    for way in state.findings.scan.approximations:
        echo(f"Note: approximated for size, with {way}.", err=True)


def result(state: ReviewState, rate: float) -> None:
    findings, scan = state.findings, state.findings.scan
    echo(f"{summary.headline(scan)} {summary.detail(scan)}")
    echo(f"{findings.flag_counts(rate)}.")
    leads = summary.numbered(scan)[1]
    _list_groups("Topic", summary.standing_out(scan))
    if usual := summary.usual(scan):
        echo("\nUsual for this file, the least explained by the known labels first:")
    _list_groups("Topic", usual)
    if scan.shifts:
        echo(f"\n{summary.SHIFTS}:")
    for shift in scan.shifts:
        echo(f"{printable(shift.label)} {summary.change(shift)} (p = {shift.p_value:.2g})")
    if said := state.pair.batch_tags.sentence():
        echo(f"\n{said}")
    if leads:
        echo(f"\n{summary.LEADS}. {summary.ABOUT_LEADS}")
    _list_groups("Lead", leads)
    if lines := [*_statuses(state), *filter(None, [findings.predictions.accuracy()])]:
        echo("\n".join(["", *lines]))


def next_step(state: ReviewState, *, is_kept: bool, is_remembered: bool) -> None:
    if undecided := state.undecided():
        number = next(number for number in summary.standing_out(state.findings.scan) if number in undecided)
        echo(f"Next: read the rows in a --report, then --accept {number}=NAME or --dismiss {number}.")
    elif state.needs_review():
        echo("Next: read the most unusual rows in a --report.")
    elif state.labels_by_row() and not is_kept:
        echo("Next: add the accepted rows to a copy of the labelled file, with --save-labelled OUT.")
    elif "dismissed" in state.statuses().values() and not is_remembered:
        echo("Next: --save-review OUT.json lets a later scan know what you dismissed.")
    elif is_kept:
        echo("Next: scan the next batch against the labelled file that was written.")


def trials(checked: list[HiddenLabelTrial]) -> None:
    echo(f"\nWith one of your own labels hidden:\n  found  top {TOP}  AUROC  label")
    for trial in checked:
        found = "yes" if trial.found else "no"
        echo(f"{found:>7}{trial.top_precision:>8.0%}{trial.auroc:>7.2f}  {trial.label!r}")


def as_json(state: ReviewState, rate: float, checked: list[HiddenLabelTrial] | None) -> None:
    values = as_dict(state, rate)
    if checked is not None:
        values["check"] = [
            asdict(trial) | {"auroc": None if math.isnan(trial.auroc) else trial.auroc} for trial in checked
        ]
    # In ASCII, which leaves nothing for `echo` or the terminal's encoding to spell in a way that is not JSON.
    echo(json.dumps(values, allow_nan=False))


def _list_groups(kind: str, groups: dict[int, Candidate]) -> None:
    for number, group in groups.items():
        names = ", ".join(map(printable, group.top_features))
        facts = [f"p = {group.p_value:.2g}", *([f"since {group.since}"] if group.since else [])]
        if label := group.story_under:
            facts.append(f"a new story under {printable(label)}")
        elif group.nearest_label:
            facts.append(f"most like {printable(group.nearest_label)}")
        if group.older_rows:
            facts.append(f"{counted(len(group.older_rows), 'older row')} like it")
        echo(f"{kind} {number}, {len(group.rows):,} rows: {names} ({'; '.join(facts)})")


def _statuses(state: ReviewState) -> list[str]:
    """A line for each status, with its groups' numbers."""
    groups, accepted = summary.groups(state.findings.scan), state.decisions.accepted()
    numbers: dict[str, list[str]] = {}
    for number, status in state.statuses().items():
        said, decided = status.capitalize(), state.decisions.of(groups[number].rows)
        if decided and decided.label is not None:
            said += f" as {decided.label!r} ({counted(len(accepted[decided.label]), 'row')})"
        numbers.setdefault(said, []).append(str(number))
    return [f"{said}: {', '.join(own)}" for said, own in numbers.items()]
