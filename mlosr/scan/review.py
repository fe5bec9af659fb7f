"""A scan of two files, and the decisions on it. The Scan page, the command and Python share it."""

import datetime
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from mlosr._core.checks import InputError, check_number
from mlosr._core.digest import digest
from mlosr.data.loading import options_of
from mlosr.data.reading import Reading
from mlosr.detection import summary
from mlosr.detection.scan import Candidate, Scan
from mlosr.io.content import read_bytes
from mlosr.io.options import PICTURE_ENCODERS
from mlosr.scan import kept_file, review_file, similar
from mlosr.scan.decisions import Decisions, GroupDecision
from mlosr.scan.findings import Findings, scan_pair
from mlosr.scan.inputs import Pair, read_files, saved_cut
from mlosr.scan.outputs import OutputPaths
from mlosr.scan.report import as_dict
from mlosr.scan.state import ReviewState


def scan_files(
    labelled: str | Path | Reading,
    new: str | Path | Reading | None = None,
    *,
    since: str | datetime.date | None = None,
    day_first: bool | None = None,
    encoder: Any = None,
    new_sheet: str | None = None,
    review: str | Path | None = None,
    warn: bool = True,
    **options: Any,
) -> "Review":
    """Scan a file of new rows for labels that a labelled file lacks, as `mlosr scan` does.

    Parameters
    ----------
    labelled, new : str or Path
        Files with the same features. Without `new` or `since`, the rows of `labelled` that have no label are
        the batch.
    since : str or date, optional
        Cuts one dated file in two: the rows from this date on are the batch. The option `date` names the
        column, where there are several.
    day_first : bool, optional
        Whether 01/02/2025 is in February, where the dates do not show it.
    encoder : {"minilm", "dinov2", "colours"}, optional
        "minilm" compares English texts by meaning as well as by words. Pictures are compared by what is in
        them ("dinov2", their default), or by their "colours".
    new_sheet : str, optional
        The sheet of `new`, if it is a workbook.
    review : str or Path, optional
        A saved review to load. Its columns' roles apply wherever `options` give none. If it is a review of
        this one file, so does its cut, and another `since` is refused.
    warn : bool, default=True
        Whether each of the review's `cautions` is also a `UserWarning`.
    **options
        How to read the files: the arguments of `load_dataset` from `labels` to `tag_separator`.

    Returns
    -------
    Review
    """
    if encoder in PICTURE_ENCODERS:
        options["encoder"], encoder = encoder, None
    paths = [one for one in (labelled, new) if isinstance(one, str | Path)]
    # The page and the command come with the files read, as they show how before the scan starts.
    if not (isinstance(labelled, Reading) and isinstance(new, Reading | None)):
        labelled, new = read_files(labelled, new, options_of(**options), new_sheet, review)
    if review and new is None and since is None and (cut := saved_cut(review, labelled)):
        since, day_first = cut.since, cut.day_first if day_first is None else day_first
    pair = Pair.of(labelled, new, since, day_first)
    result = Review(pair, scan_pair(pair, encoder), [Decisions()], inputs=paths)
    if review is not None:
        result.load(review)
    for caution in result.cautions if warn else ():
        warnings.warn(caution, UserWarning, stacklevel=2)
    return result


class Review:
    """A scanned batch, and what you have decided about it. `scan_files` makes one.

    Groups go by their numbers: topics count from 1, and leads go on from them. Rows are positions in
    the batch, from 0. No `save` method overwrites a file that was scanned, or one with decisions or rows
    that would be lost.

    Attributes
    ----------
    scan : Scan
    cautions : list of str
        The reasons to doubt the scan, and the columns that it left out for giving the batch away.
    accepted : dict of str to list of int
        Each accepted label's rows.
    accepted_older : dict of str to list of int
        The labelled rows that were given each label.
    undecided : list of int
        The topics that stand out and are neither accepted nor dismissed, now or in a loaded review.
    """

    def __init__(
        self,
        pair: Pair,
        findings: Findings,
        history: list[Decisions],
        inputs: Iterable[str | Path | None] = (),
    ) -> None:
        self._pair, self._findings = pair, findings
        self._history = history
        self._inputs = [Path(path) for path in inputs if path is not None]
        self._replaceable: set[str] = set()
        self._state = ReviewState(pair, findings, history[-1])

    @property
    def state(self) -> ReviewState:
        if self._state.decisions is not self._decisions or self._state.pair is not self._pair:
            self._state = ReviewState(self._pair, self._findings, self._decisions)
        return self._state

    @property
    def scan(self) -> Scan:
        return self._findings.scan

    @property
    def cautions(self) -> list[str]:
        return self.state.cautions

    @property
    def _decisions(self) -> Decisions:
        return self._history[-1]

    @property
    def accepted(self) -> dict[str, list[int]]:
        return self._decisions.accepted()

    @property
    def accepted_older(self) -> dict[str, list[int]]:
        return self._decisions.accepted_older()

    @property
    def undecided(self) -> list[int]:
        return self.state.undecided()

    def accept(self, groups: int | Iterable[int], label: str) -> None:
        """Gives the groups' rows a label, which may be a known one. Groups with one label are merged."""
        self._decide(groups, kept_file.spelled(label, self._pair.labelled_file, self.accepted))

    def dismiss(self, groups: int | Iterable[int]) -> None:
        """Says that the groups are no label. A saved review knows them again in a later batch."""
        self._decide(groups, None)

    def reopen(self, groups: int | Iterable[int] | str) -> None:
        """Takes back the decisions on the groups or, given an accepted label, all that give it."""
        if isinstance(groups, str):
            self._check_accepted(groups)
            self._step(self._decisions.without(groups))
            return
        decisions = self._decisions_by_group()
        for group in self._groups(groups):
            decisions = decisions.reopening(group.rows)
        self._step(decisions)

    def rename(self, label: str, new_label: str) -> None:
        """Gives all the rows of an accepted label another, whatever groups they are in."""
        self._check_accepted(label)
        others = self.accepted.keys() - {label}
        self._step(
            self._decisions.renaming(label, kept_file.spelled(new_label, self._pair.labelled_file, others))
        )

    def tick(self, rows: int | Iterable[int], label: str | None = None) -> None:
        """Gives rows a label or, without one, puts them back into their groups."""
        spelled = label and kept_file.spelled(label, self._pair.labelled_file, self.accepted)
        self._step(self._decisions.ticking(self._rows(rows), spelled or None))

    def untick(self, rows: int | Iterable[int], label: str | None = None) -> None:
        """Takes an accepted label from rows or, without one, takes them out of their groups and labels."""
        if label is not None:
            self._check_accepted(label)
        self._step(self._decisions.unticking(self._rows(rows), label))

    def tick_older(self, rows: int | Iterable[int], label: str) -> None:
        """Gives labelled rows a further label in the kept file. A topic's `older_rows` are likely ones."""
        spelled = kept_file.spelled(label, self._pair.labelled_file, self.accepted)
        self._step(self._decisions.ticking(self._older_rows(rows), spelled))

    def untick_older(self, rows: int | Iterable[int], label: str) -> None:
        """Takes back `tick_older`."""
        self._step(self._decisions.unticking(self._older_rows(rows), label))

    def undo(self) -> None:
        """Takes back the last step, if there is one."""
        if len(self._history) > 1:
            self._history.pop()

    def more_like(self, label: str, n_rows: int = 20) -> list[int]:
        """The rows most like those accepted for a label, the likeliest first. They are not ticked."""
        check_number("n_rows", n_rows, low=1, whole=True)
        self._check_accepted(label)
        if not (accepted := self.accepted[label]):
            return []
        pair, unticked = self._pair.compared, sorted(self._decisions.rows_of_groups(label) - set(accepted))
        order = similar.most_similar(pair.labelled, pair.batch, self._findings.encoder, accepted, unticked)
        return order[:n_rows].tolist()

    def search(self, words: str) -> list[int]:
        """The rows whose cells hold all of these words, in any case, the most suspicious first."""
        wanted, texts = words.casefold().split(), self._pair.searchable_texts
        return [
            row for row in summary.most_suspicious(self.scan) if all(word in texts[row] for word in wanted)
        ]

    def to_frame(self, false_alarm_rate: float = 0.1) -> pd.DataFrame:
        """The batch's own columns, and then those that `mlosr scan -o` adds."""
        return self.state.annotated(false_alarm_rate)

    def to_dict(self, false_alarm_rate: float = 0.1) -> dict[str, Any]:
        """What `mlosr scan --json` prints. Its rows count from 1 in the batch's file."""
        return as_dict(self.state, false_alarm_rate)

    def load(self, path: str | Path) -> str:
        """Restores a saved review of the same files. Of other files, it takes over the dismissed groups.

        If it gives a role to a column that you gave none, the files are scanned again with that role.
        Returns a sentence that says what it did. A file that does not fit raises `InputError`.
        """
        return self.load_content(read_bytes(Path(path)), Path(path).name)

    def load_content(self, content: bytes, file_name: str) -> str:
        """As `load`, for a review file's bytes."""
        saved = review_file.from_json(content, file_name)
        pair = self._pair.with_roles(saved.roles)
        findings = self._findings if pair is self._pair else scan_pair(pair, self._findings.encoder)
        decisions, said = ReviewState(pair, findings, self._decisions).after_loading(saved, file_name)
        self._pair, self._findings = pair, findings
        self._step(decisions)
        self._replaceable.add(digest(content))
        return said

    def save(self, path: str | Path) -> None:
        """Writes the decisions as a review file (.json), which holds the typical rows of dismissed groups."""
        self.save_all(review=path)

    def save_labelled(self, path: str | Path) -> None:
        """Writes the labelled file with the accepted rows added, as the next scan's input."""
        self.save_all(labelled=path)

    def save_report(self, path: str | Path, false_alarm_rate: float = 0.1) -> None:
        """Writes a report to pass on, as one .html file that opens offline."""
        self.save_all(report=path, false_alarm_rate=false_alarm_rate)

    def save_all(
        self,
        *,
        review: str | Path | None = None,
        labelled: str | Path | None = None,
        rows: str | Path | None = None,
        report: str | Path | None = None,
        false_alarm_rate: float = 0.1,
    ) -> list[Path]:
        """Writes several files, or none if one is refused, and returns their paths.

        `rows` is `to_frame` as .csv or .xlsx. If the disk fails one, the error says which were written.
        """
        paths = {"review": review, "labelled": labelled, "rows": rows, "report": report}
        outputs = OutputPaths(**{name: Path(path) for name, path in paths.items() if path is not None})
        outputs.check(self._inputs, self._pair.labelled_file)
        return outputs.write(self.state, false_alarm_rate, self._replaceable)

    def __repr__(self) -> str:
        name = self._pair.batch.name
        return f"<Review of {name!r}: accepted {list(self.accepted)}, undecided {self.undecided}>"

    def _decide(self, groups: int | Iterable[int], label: str | None) -> None:
        decisions = self._decisions_by_group()
        for group in self._groups(groups):
            decisions = decisions.deciding(
                GroupDecision(tuple(group.rows.tolist()), label, group.top_features)
            )
        self._step(decisions)

    def _decisions_by_group(self) -> Decisions:
        return self._decisions.split_among([one.rows.tolist() for one in summary.groups(self.scan).values()])

    def _step(self, decisions: Decisions) -> None:
        if decisions != self._decisions:
            self._history.append(decisions)

    def _groups(self, numbers: int | Iterable[int]) -> list[Candidate]:
        groups, wanted = summary.groups(self.scan), _listed(numbers)
        for number in wanted:
            if number not in groups:
                there_are = f"Use a number from 1 to {len(groups)}." if groups else "This scan has none."
                raise InputError(f"There is no topic or lead {number!r}. {there_are}")
        return [groups[number] for number in wanted]

    def _rows(self, rows: int | Iterable[int]) -> list[int]:
        for row in (wanted := _listed(rows)):
            check_number("A row", row, low=0, high=len(self.scan.scores) - 1, whole=True)
        return list(map(int, wanted))

    def _older_rows(self, rows: int | Iterable[int]) -> list[int]:
        for row in (wanted := _listed(rows)):
            check_number("A labelled row", row, low=0, high=len(self._pair.labelled_rows) - 1, whole=True)
        return [~int(row) for row in wanted]

    def _check_accepted(self, label: str) -> None:
        if label not in self.accepted:
            raise InputError(f"No rows are accepted as {label!r}. Accept a group or tick rows first.")


def _listed(numbers: Any) -> list[Any]:
    return list(numbers) if isinstance(numbers, Iterable) else [numbers]
