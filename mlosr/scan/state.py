"""A scan together with the decisions on it so far, and the files that follow from the two."""

from dataclasses import dataclass, replace

import pandas as pd

from mlosr._core.checks import InputError
from mlosr._core.lazy import cached_property
from mlosr._core.messages import Remedy
from mlosr._core.wording import counted, listed
from mlosr.data.row_text import label_names
from mlosr.detection import summary
from mlosr.scan import review_file, similar
from mlosr.scan.cautions import cautions_of
from mlosr.scan.decisions import Cut, Decisions, DismissedGroup
from mlosr.scan.findings import Findings
from mlosr.scan.inputs import Pair
from mlosr.scan.kept_file import Addition, KeptFile, spelled, with_rows_added
from mlosr.scan.review_file import ReviewFile
from mlosr.scan.roles import roles_in


@dataclass(frozen=True, eq=False)
class ReviewState:
    """A review at one moment."""

    pair: Pair
    findings: Findings
    decisions: Decisions

    @property
    def cautions(self) -> list[str]:
        return cautions_of(self.pair, self.findings)

    def dismissed_before(self) -> dict[int, DismissedGroup]:
        """The groups that were dismissed in an earlier batch, by their numbers."""
        if not self.decisions.remembered:
            return {}
        groups = {number: group.rows for number, group in summary.groups(self.findings.scan).items()}
        pair, encoder = self.pair.compared, self.findings.encoder
        return similar.recognised(pair.labelled, pair.batch, encoder, self.decisions.remembered, groups)

    def statuses(self) -> dict[int, str]:
        """Each group's "accepted", "dismissed", "dismissed before" or "undecided"."""
        before, statuses = self.dismissed_before(), {}
        for number, group in summary.groups(self.findings.scan).items():
            if decided := self.decisions.of(group.rows):
                statuses[number] = "dismissed" if decided.label is None else "accepted"
            else:
                statuses[number] = "dismissed before" if number in before else "undecided"
        return statuses

    def undecided(self) -> list[int]:
        statuses, topics = self.statuses(), summary.standing_out(self.findings.scan)
        return [number for number in sorted(topics) if statuses[number] == "undecided"]

    def needs_review(self) -> bool:
        """Whether something is new that is neither accepted nor dismissed.

        Where there is evidence but no candidate, the leads stand in, and without leads nothing can settle it.
        """
        scan = self.findings.scan
        if not summary.is_new(scan):
            return False
        if scan.candidates:
            return bool(self.undecided())
        return not scan.leads or "undecided" in self.statuses().values()

    def labels_by_row(self) -> dict[int, list[str]]:
        """The labels that were accepted for each row that has any, in the batch's order."""
        return _by_row(self.decisions.accepted())

    def annotated(self, rate: float) -> pd.DataFrame:
        """The user's own rows and columns, in their order, and then ours, renamed if a name is taken."""
        own, added = self.pair.batch_cells, self.findings.columns(rate)
        if accepted := self.labels_by_row():
            added["accepted_labels"] = ["; ".join(accepted.get(row, ())) for row in range(len(added))]
        while added.columns.isin(own.columns).any():
            added.columns = [f"{name}_new" if name in own.columns else name for name in added.columns]
        return pd.concat([own, added], axis=1)

    @cached_property
    def kept_file(self) -> KeptFile:
        """The labelled file with the accepted rows added."""
        pair, accepted = self.pair, self.labels_by_row()
        older = _by_row(self.decisions.accepted_older())
        if not (accepted or older):
            raise InputError("No row is accepted yet. Accept a topic first.")
        if pair.batch_tags.error:
            raise InputError(pair.batch_tags.error)
        additions = []
        for row, labels in accepted.items():
            own = pair.batch_tags.of_rows[row]
            predicted = () if own else self.findings.predictions.beside(row, labels)
            additions.append(Addition(int(pair.batch_rows[row]), tuple(labels), predicted, own))
        names, Y = pair.labelled.label_names, pair.labelled.Y
        relabelled = [
            Addition(int(pair.labelled_rows[row]), tuple(labels), (), tuple(label_names(Y[row], names)))
            for row, labels in older.items()
        ]
        return with_rows_added(pair.labelled_file, pair.batch_file, additions, relabelled)

    def review_file(self) -> bytes:
        batch = self.pair.compared.batch
        dismissed = tuple(
            DismissedGroup(batch.name, group.words, similar.examples_of(batch, group.rows))
            for group in self.decisions.groups
            if group.label is None
        )
        # With the columns that gave the batch away, which the examples lack.
        roles = roles_in(self.pair.labelled_file.given)
        return review_file.to_json(ReviewFile(self.pair.origin, self.decisions, dismissed, roles))

    def after_loading(self, saved: ReviewFile, file_name: str) -> tuple[Decisions, str]:
        """The decisions once a review file is loaded, and what loading it did."""
        pair, batches = self.pair, saved.batches()
        dismissed = saved.decisions.remembered if saved.origin == pair.origin else saved.all_dismissed()
        if pair.origin in batches:
            decisions, said = batches.pop(pair.origin), f"Restored the review in {file_name}."
            if pair.since is not None:
                said = f"Restored the review in {file_name}, of the {pair.origin.cut}."
            for label in decisions.accepted():
                spelled(label, pair.labelled_file, ())
            if any(~row >= len(pair.labelled_rows) for row, _ in decisions.ticked):
                raise InputError(f"{file_name} is damaged: it names a labelled row that the file lacks.")
        elif pair.origin.cut and (cut := saved.cut_of(pair.origin.cut.file)):
            raise _other_cut(cut, pair.origin.cut, file_name)
        elif saved.origin.batch == pair.origin.batch:
            raise InputError(
                f"{file_name} is a review of this batch against another labelled file. Use that file to go "
                "on with it, or a later batch to go on with this one."
            )
        else:
            similar.check_columns(dismissed, pair.batch, file_name)
            decisions, said = self.decisions, self._what_carries_over(saved, file_name)
        if other := next(filter(None, (similar.other_encoder(one, pair.batch) for one in dismissed)), None):
            said += f" Pictures that were dismissed under the encoder {other} are recognised only under it."
        held = self.decisions.remembered
        remembered = (*held, *(group for group in dismissed if group not in held))
        earlier = {origin: one for origin, one in batches.items() if one != Decisions()}
        earlier = dict(self.decisions.earlier) | earlier
        return replace(decisions, remembered=remembered, earlier=tuple(earlier.items())), said

    def _what_carries_over(self, saved: ReviewFile, file_name: str) -> str:
        said = (
            f"{file_name} is a review of another batch, {saved.origin.batch_name}, so only what was "
            f"dismissed applies to this one: {counted(len(saved.all_dismissed()), 'group')}."
        )
        known = self.pair.labelled.label_names
        if missing := [label for label in saved.decisions.accepted() if label not in known]:
            said += f" The labelled file lacks {listed(missing)}, accepted then: use the file that was kept."
        return said


def _other_cut(saved: Cut, present: Cut, file_name: str) -> InputError:
    cause = f"{file_name} is a review of this file's {saved}, and fits no other cut."
    if saved.since is None:
        return InputError(cause, "scan those rows to go on with it")
    options: dict[str, object] = {"since": saved.since} if saved.since != present.since else {}
    if present.column not in (None, saved.column):
        options["date"] = [saved.column]
    return InputError(
        cause, Remedy("go on with it by setting {}", **options or {"day_first": saved.day_first})
    )


def _by_row(rows_of_labels: dict[str, list[int]]) -> dict[int, list[str]]:
    labels: dict[int, list[str]] = {}
    for label, rows in rows_of_labels.items():
        for row in rows:
            labels.setdefault(row, []).append(label)
    return dict(sorted(labels.items()))
