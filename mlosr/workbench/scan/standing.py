"""A scan together with the decisions on it so far, and the files that follow from the two."""

from dataclasses import dataclass, replace

import pandas as pd

from mlosr._core.checks import InputError
from mlosr._core.wording import counted, listed
from mlosr.data import keeping
from mlosr.detection import summary
from mlosr.review import file, similar
from mlosr.review.decisions import Decisions, Remembered
from mlosr.workbench.scan.run import Findings, Pair


@dataclass(frozen=True, eq=False)
class Standing:
    """Where a review stands."""

    pair: Pair
    findings: Findings
    decisions: Decisions

    def dismissed_before(self) -> dict[int, Remembered]:
        """The groups that were dismissed in an earlier batch, by their numbers."""
        if not self.decisions.remembered:
            return {}
        groups = {number: group.rows for number, group in summary.groups(self.findings.scan).items()}
        pair, encoder = self.pair, self.findings.encoder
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
        statuses = self.statuses()
        return [
            number for number in summary.numbered(self.findings.scan)[0] if statuses[number] == "undecided"
        ]

    def labels_by_row(self) -> dict[int, list[str]]:
        """The labels that were accepted for each row that has any, in the batch's order."""
        labels: dict[int, list[str]] = {}
        for label, rows in self.decisions.accepted().items():
            for row in rows:
                labels.setdefault(row, []).append(label)
        return dict(sorted(labels.items()))

    def annotated(self, rate: float) -> pd.DataFrame:
        """The user's own rows and columns, in their order, and then ours, renamed if a name is taken."""
        own, added = self.pair.batch_cells, self.findings.columns(rate)
        if accepted := self.labels_by_row():
            added["accepted_labels"] = ["; ".join(accepted.get(row, ())) for row in range(len(added))]
        while added.columns.isin(own.columns).any():
            added.columns = [f"{name}_new" if name in own.columns else name for name in added.columns]
        return pd.concat([own, added], axis=1)

    def kept_file(self) -> keeping.KeptFile:
        """The labelled file with the accepted rows added."""
        pair, accepted = self.pair, self.labels_by_row()
        if not accepted:
            raise InputError("No row is accepted yet. Accept a candidate first.")
        additions = [
            keeping.Addition(
                int(pair.batch_rows[row]), tuple(labels), self.findings.predictions.beside(row, labels)
            )
            for row, labels in accepted.items()
        ]
        return keeping.with_rows_added(pair.labelled_file, pair.batch_file, additions)

    def review_file(self) -> bytes:
        batch = self.pair.batch
        dismissed = tuple(
            Remembered(batch.name, group.words, similar.examples_of(batch, group.rows))
            for group in self.decisions.groups
            if group.label is None
        )
        return file.to_json(file.ReviewFile(self.pair.origin, self.decisions, dismissed))

    def after_loading(self, content: bytes, file_name: str) -> tuple[Decisions, str]:
        """The decisions once a review file is loaded, and what loading it did."""
        saved, pair = file.from_json(content, file_name), self.pair
        origin = replace(saved.origin, batch_name=pair.origin.batch_name)
        if origin == pair.origin:
            for label in saved.decisions.accepted():
                keeping.spelled(label, pair.labelled_file, ())
            return saved.decisions, f"Restored the review in {file_name}."
        if origin.batch == pair.origin.batch:
            raise InputError(
                f"{file_name} is a review of this batch against another labelled file. Use that file to go "
                "on with it, or a later batch to go on with this one."
            )
        earlier = (*saved.decisions.remembered, *saved.dismissed)
        similar.check_columns(earlier, pair.batch, file_name)
        held = self.decisions.remembered
        remembered = (*held, *(group for group in earlier if group not in held))
        said = (
            f"{file_name} is a review of another batch, {saved.origin.batch_name}, so only what was "
            f"dismissed carries over: {counted(len(earlier), 'group')}."
        )
        if missing := [
            label for label in saved.decisions.accepted() if label not in pair.labelled.label_names
        ]:
            said += f" The labelled file lacks {listed(missing)}, accepted then: use the file that was kept."
        return replace(self.decisions, remembered=remembered), said
